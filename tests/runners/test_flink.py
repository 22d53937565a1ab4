"""A job manager and two task manager processes, each with Python workers in processes of their own."""

from collections import Counter

import pytest
from cluster import Flink, wait_until


@pytest.fixture(scope="module")
def flink(tmp_path_factory):
    with Flink(tmp_path_factory.mktemp("flink")) as cluster:
        yield cluster


def latest_job(flink):
    return max(flink.get("jobs/overview")["jobs"], key=lambda job: job["start-time"])["jid"]


def test_open_corpora(flink, open_job, same_as_local):
    assert same_as_local(open_job, flink.flags).counts["rejected"] == 3


def test_ten_thousand_articles(flink, large_job, same_as_local):
    try:
        assert same_as_local(large_job, flink.flags).counts["read"] == 10_000
    finally:
        job = latest_job(flink)
        for vertex in flink.get(f"jobs/{job}")["vertices"]:
            print(
                vertex["name"][:400],
                [
                    (
                        t["taskmanager-id"][-1],
                        t["duration"],
                        *[t["metrics"][k] for k in ("read-records", "write-records", "write-bytes")],
                    )
                    for t in flink.get(f"jobs/{job}/vertices/{vertex['id']}")["subtasks"]
                ],
            )

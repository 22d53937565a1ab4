"""A job manager and two task manager processes, each with Python workers in processes of their own."""

from collections import Counter

import pytest
from cluster import Flink
from downloads import CHECKOUT
from grow import write_grown

NIGHT = CHECKOUT / "examples" / "news" / "night-1.jsonl"
HEAVY_BYTES = 20e6


@pytest.fixture(scope="module")
def flink(tmp_path_factory):
    with Flink(tmp_path_factory.mktemp("flink")) as cluster:
        yield cluster


def assert_reading_was_shared(flink):
    """The step that reads the parts of the file, and splits their text, ran on two task managers."""
    steps = flink.steps_of_last_job()
    reading = next(step for step in steps if "ReadDocuments" in step["name"] and is_summarizing(step))
    parts = {task["taskmanager-id"]: task["metrics"]["read-records"] for task in reading["subtasks"]}
    shuffles = [step for step in steps if "GroupReduce" in step["name"] or step["name"] == "Partition"]
    shuffled = sum(task["metrics"]["read-bytes"] for step in shuffles for task in step["subtasks"])
    print(f"Parts of the file read: {parts}. Shuffled: {shuffled:,} bytes.")
    assert len(parts) == 2
    assert min(parts.values()) >= sum(parts.values()) / 4 > 0


def is_summarizing(step):
    return "Summarize" in step["name"] or "SplitSentences" in step["name"]


def test_mixed_input(flink, mixed_job, same_as_local):
    assert same_as_local(mixed_job, flink.flags).counts["rejected"] == 3


@pytest.mark.parametrize(
    "job",
    ["per-document", *(pytest.param(job, marks=pytest.mark.everything) for job in ("grouped", "digest"))],
)
def test_ten_thousand_articles_in_one_file(flink, job, large_jobs, same_as_local):
    assert same_as_local(large_jobs[job], flink.flags).counts["read"] == 10_000
    assert_reading_was_shared(flink)


@pytest.mark.everything
def test_a_second_night_of_fifty_thousand(flink, corpora, start, same_as_local, tmp_path):
    """Of its articles, 2,500 were in the first night too, and some stories go on."""
    write_grown(corpora / "multiling2011_en", 57_500, tmp_path / "grown.jsonl")
    lines = (tmp_path / "grown.jsonl").read_bytes().splitlines(keepends=True)
    first, second = lines[:15_000:2] + lines[15_000:17_500], lines[1:15_000:2] + lines[15_000:]
    for name, night in {"first": first, "second": second}.items():
        (tmp_path / f"{name}.jsonl").write_bytes(b"".join(night))
    start("digest", "--input", tmp_path / "first.jsonl", output=tmp_path / "night-1").succeeds()
    job = ("digest", "--input", tmp_path / "second.jsonl", "--previous", tmp_path / "night-1")
    counts = same_as_local(job, flink.flags).counts
    assert counts["read"] == 50_000 and counts["seen"] > 2_000

    shares = []
    for step in flink.steps_of_last_job():
        read = Counter()
        for task in step["subtasks"]:
            read[task["taskmanager-id"]] += task["metrics"]["read-bytes"]
        if read.total() > HEAVY_BYTES:
            shares.append(1 - max(read.values()) / read.total())
            print(f"{read.total() / 1e6:5.0f} MB, {shares[-1]:.0%} on the less busy: {step['name'][:150]}")
    assert len(shares) > 10 and min(shares) > 0.25


def test_a_task_manager_is_killed_while_rows_are_written(flink, large_jobs, start, start_locally):
    local = start_locally(*large_jobs["grouped"])
    command = start(*large_jobs["grouped"], *flink.flags)
    command.await_first_rows()
    flink.kill("task-manager-1")
    flink.add_task_manager("task-manager-3")

    command.result().assert_equals(local.result())
    assert local.result().counts["used"] == 10_000
    tasks = [task for step in flink.steps_of_last_job() for task in step["subtasks"]]
    assert any(task["attempt"] > 0 for task in tasks)
    assert_reading_was_shared(flink)


def test_enrich(flink, enriches_as_local, mixed_input):
    enriches_as_local(mixed_input, flink.flags)


def test_a_roundup(flink, start, same_as_local, tmp_path):
    start("digest", "--input", NIGHT, output=tmp_path / "night-1").succeeds()
    assert "digest.html" in same_as_local(("roundup", "--digests", tmp_path), flink.flags).pages


def test_a_flag_that_the_job_server_does_not_know_is_refused(flink, start):
    command = start("summarize", "--input", NIGHT, *flink.flags, "--checkpointing_intervall=5")
    assert command.status() == 2
    assert "Did you mean --checkpointing_interval?" in command.log.read_text()


@pytest.mark.everything
def test_a_workers_error_reaches_the_user(flink, start):
    command = start("summarize", "--input", NIGHT, "--max-record-bytes", 10, *flink.flags)
    assert command.status() == 1
    [message] = command.log.read_text().splitlines()
    assert "12 of 12 records were rejected" in message
    assert not (command.output / "_manifest.json").exists()

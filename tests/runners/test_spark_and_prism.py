"""Spark through Beam's job server, and Prism."""

import pytest
from cluster import CLUSTERS


@pytest.fixture(scope="module", params=["spark", "prism"])
def runner(request, tmp_path_factory):
    with CLUSTERS[request.param](tmp_path_factory.mktemp(request.param)) as cluster:
        yield cluster


def test_mixed_input(runner, mixed_job, same_as_local):
    assert same_as_local(mixed_job, runner.flags).counts["rejected"] == 3


@pytest.mark.everything
@pytest.mark.parametrize("job", ["per-document", "grouped", "digest"])
def test_ten_thousand_articles(runner, job, large_jobs, same_as_local):
    assert same_as_local(large_jobs[job], runner.flags).counts["read"] == 10_000

"""`--workers N`, and the direct engine when it repeats bundles."""

import gzip
import json
import signal
import subprocess

import downloads
import psutil
import pytest
from cluster import wait_until

NIGHT = downloads.CHECKOUT / "examples" / "news" / "night-1.jsonl"
PROBE = """
import json, os
import apache_beam as beam
from beamsum.pipelines._runner import pipeline_options

def probe(_):
    import scipy.linalg, threadpoolctl
    return json.dumps([os.getpid(), [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]])

with beam.Pipeline(options=pipeline_options([], workers=2)) as pipeline:
    pipeline | beam.Create(range(20)) | beam.Map(probe) | beam.io.WriteToText("probes")
"""


def workers_of(command):
    """Both worker processes, once they have started."""

    def both():
        assert command.is_running(), command.log.read_text()
        children = psutil.Process(command.process.pid).children()
        return children if len(children) == 2 else None

    return wait_until(both, "two workers")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_workers_enrich_to_the_same_files(enriches_as_local, mixed_input, tmp_path):
    lines = b"".join(path.read_bytes() for path in sorted(mixed_input.iterdir()))
    (tmp_path / "all.jsonl.gz").write_bytes(gzip.compress(lines))  # which the workers must share
    enriches_as_local(tmp_path, ["--workers", 2])


def test_workers_are_quiet_and_change_no_row(start, start_locally, mixed_input):
    job = ("digest", "--input", mixed_input)
    command = start(*job, "--workers", 2)
    command.result().assert_equals(start_locally(*job).result())
    by_chance = ("Progress after", "beamsum is compiling")  # on a slow machine, and on a first run
    ours, theirs = (
        [line for line in run.log.read_text().splitlines() if not line.startswith(by_chance)]
        for run in (command, start_locally(*job))
    )
    assert len(ours) == len(theirs), ours


def test_each_worker_has_one_blas_thread(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    subprocess.run([downloads.BIN / "python", "-c", PROBE], cwd=tmp_path, check=True, timeout=600)
    probes = [json.loads(line) for path in tmp_path.glob("probes*") for line in path.read_text().splitlines()]
    assert len({process for process, _ in probes}) == 2
    assert {count for _, counts in probes for count in counts} == {1}


@pytest.mark.parametrize(
    ("how", "status", "message"),
    [(signal.SIGKILL, 1, "a worker process died"), (signal.SIGINT, 130, "interrupted")],
)
def test_the_end_of_a_worker_ends_the_run(start, large_jsonl, how, status, message):
    command = start("summarize", "--input", large_jsonl, "--workers", 2)
    command.await_first_rows()
    victim, survivor = workers_of(command)
    victim.send_signal(how)
    assert command.status() == status
    assert message in command.log.read_text()
    assert not (command.output / "_manifest.json").exists()
    wait_until(lambda: has_ended(survivor), "the other worker to end")


def test_workers_end_with_a_command_that_is_killed_as_they_start(start, large_jsonl):
    command = start("summarize", "--input", large_jsonl, "--workers", 2)
    workers = workers_of(command)
    command.process.kill()
    assert wait_until(lambda: all(map(has_ended, workers)), "the workers to end", seconds=60)


def test_repeated_bundles_change_no_row_count_or_page(start):
    once = start("digest", "--input", NIGHT)
    twice = start("digest", "--input", NIGHT, "--direct_runner_bundle_repeat=1")
    twice.result().assert_equals(once.result())

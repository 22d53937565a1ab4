"""`--workers N`."""

import json
import subprocess

import downloads
import psutil
from cluster import wait_until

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


def busy_workers(command, seconds):
    """The command's worker processes that have used this much CPU time."""
    assert command.process.poll() is None, command.log.read_text()
    children = psutil.Process(command.process.pid).children(recursive=True)
    return [
        child for child in children if child.name().startswith("python") and child.cpu_times().user > seconds
    ]


def test_workers_are_quiet_and_change_no_row(start, start_locally, open_corpora):
    job = ("digest", "--input", open_corpora)
    command = start(*job, "--workers", 2)
    command.result().assert_equals(start_locally(*job).result())
    assert command.log.read_text().splitlines()[:-1] == start_locally(*job).log.read_text().splitlines()[:-1]


def test_each_worker_has_one_blas_thread(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    subprocess.run([downloads.BIN / "python", "-c", PROBE], cwd=tmp_path, check=True, timeout=600)
    probes = [json.loads(line) for path in tmp_path.glob("probes*") for line in path.read_text().splitlines()]
    assert len({process for process, _ in probes}) == 2
    assert {count for _, counts in probes for count in counts} == {1}


def test_a_killed_worker_fails_the_run(start, large_jsonl):
    command = start("summarize", "--input", large_jsonl, "--workers", 2)
    victim, survivor = wait_until(
        lambda: (found := busy_workers(command, 4))[1:] and found, "two busy workers"
    )
    victim.kill()
    assert command.status() == 1
    assert "a worker process died" in command.log.read_text()
    assert not (command.output / "_manifest.json").exists()
    wait_until(lambda: has_ended(survivor), "the other worker to end")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True

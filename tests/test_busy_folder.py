"""One run at a time in a folder, and no cleaning after one that died."""

import errno
import os
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.runner import PipelineResult, PipelineRunner, PipelineState
from storage_support import only_on

from beamsum.core.inputs import DataError
from beamsum.schemas import Summary
from beamsum.transforms import Digest, Summarize, WriteDigest, WriteSummaries, storage
from beamsum.transforms.storage import _leases, _locks
from beamsum.transforms.writing import OutputFolder, _while_running
from beamsum.transforms.writing._folder import CLAIM

RECORD = {"id": "ferry", "text": "The ferry stopped. Buses ran instead."}
BUSY = "another run is writing to"
RIVAL = "a" * 32


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """This machine's temporary folder, where a lease has its lock."""
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr(_leases, "BEAT_SECONDS", 0.05)
    monkeypatch.setattr(_leases, "LOOK_SECONDS", 0.02)
    return tmp_path / "temporary"


def is_busy(folder):
    try:
        with folder.claimed():
            return False
    except DataError as error:
        assert BUSY in str(error)
        return True


def test_a_command_is_refused_and_harms_nothing(beamsum, store, save, monkeypatch):
    monkeypatch.setattr(_leases, "BEAT_SECONDS", 600)  # on one machine, the answer needs no beat
    folder = OutputFolder(store.root)
    with folder.claimed():
        storage.write_bytes(folder.locate("_beamsum_staging", "first", "rows.jsonl"), b"{}")
        before = folder.sizes()
        paths = ["--input", save(b'{"text": "The ferry stopped."}'), "--output", store.root]
        result = beamsum("summarize", *paths, "--overwrite", *store.flags)
        assert result.status == 1 and f"{BUSY} {folder.path}" in result.stderr
        with pytest.raises(DataError, match=BUSY):
            folder.add_file("report.html", b"page")
        assert folder.sizes() == before
    assert not is_busy(folder)


def test_of_runs_that_start_together_exactly_one_gets_the_folder(store, temporary):
    folder, together = OutputFolder(store.root), threading.Barrier(3, timeout=60)

    def attempt(_):
        with ExitStack() as held:
            together.wait()
            try:
                held.enter_context(folder.claimed())
            except DataError:
                return False
            finally:
                together.wait()
            return True

    with ThreadPoolExecutor(3) as threads:
        for _ in range(3):
            assert sum(threads.map(attempt, range(3))) == 1
    assert not folder.sizes() and not os.listdir(temporary)


@only_on("s3", "hdfs")
def test_a_run_on_another_machine_is_known_by_its_beats(store, temporary, monkeypatch):
    folder = OutputFolder(store.root)
    with folder.claimed():
        monkeypatch.setattr(tempfile, "tempdir", str(temporary.parent))
        assert is_busy(folder)


@only_on("s3", "hdfs")
@pytest.mark.parametrize("machine", ["this", "another"])
def test_the_lease_of_a_dead_run_is_taken_over(store, temporary, monkeypatch, machine):
    folder = OutputFolder(store.root)
    storage.write_bytes(folder.locate(CLAIM, f"{RIVAL}.7"), b"x")
    if machine == "this":
        (temporary / f"beamsum-{RIVAL}.lock").touch()
        monkeypatch.setattr(_leases, "LOOK_SECONDS", None)  # to wait would be an error
    else:
        monkeypatch.setattr(_leases, "SILENCE_SECONDS", 0.1)
    assert not is_busy(folder)
    assert not folder.sizes() and not os.listdir(temporary)


def test_a_disk_without_locks_gets_a_lease(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(_locks, "lock_descriptor", refuse)
    folder = OutputFolder(tmp_path / "out")
    with folder.claimed():
        assert is_busy(folder)
    assert not is_busy(folder) and not os.path.exists(folder.path)


def test_a_pipeline_has_the_folder_only_while_it_runs(new_pipeline, tmp_path):
    folder = OutputFolder(tmp_path / "out")

    def build(step):
        pipeline = new_pipeline()
        rows = pipeline | beam.Create([RECORD]) | beam.Map(step) | Summarize(language="en")
        _ = rows | WriteSummaries(folder.path)
        return pipeline

    failing, probing = build(lambda _: 1 / 0), build(lambda record: record | {"id": f"{is_busy(folder)}"})
    assert not os.path.exists(folder.path)
    with folder.claimed(), pytest.raises(DataError, match=BUSY):
        probing.run()
    with pytest.raises(Exception, match="division by zero"):
        failing.run()
    probing.run()
    assert [row["group"] for row in folder.rows("summaries")] == ["True"]
    assert not is_busy(folder)


class Submitted(PipelineResult):
    def wait_until_finish(self, duration=None):
        if duration is None:
            self._state = PipelineState.DONE
        return self._state


class Cluster(PipelineRunner):
    """Stands for a runner that gives its result while the job still runs."""

    def is_fnapi_compatible(self):
        return True

    def run_pipeline(self, pipeline, options):
        return Submitted(PipelineState.RUNNING)


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_submitted_job_has_the_folder_until_it_ends(tmp_path, dry_run):
    folder = OutputFolder(tmp_path / "out")
    pipeline = beam.Pipeline(Cluster(), PipelineOptions(["--dry_run=True"] * dry_run))
    _ = pipeline | beam.Create([]).with_output_types(Summary) | WriteSummaries(folder.path)
    result = pipeline.run()
    result.wait_until_finish(duration=1)
    assert is_busy(folder) != dry_run
    result.wait_until_finish()
    assert not is_busy(folder)


def test_a_job_that_nobody_waits_for_frees_the_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(_while_running, "_SECONDS_PER_POLL", 0.01)
    folder, pipeline = OutputFolder(tmp_path / "out"), beam.Pipeline(Cluster(), PipelineOptions([]))
    _ = pipeline | beam.Create([]).with_output_types(Summary) | WriteSummaries(folder.path)
    result = pipeline.run()
    assert is_busy(folder)
    result._state = PipelineState.FAILED
    assert any(time.sleep(0.01) or not is_busy(folder) for _ in range(6000))


def night(pipeline, previous, output):
    _ = pipeline | beam.Create([RECORD]) | Digest(previous=previous, language="en") | WriteDigest(output)
    return pipeline


@only_on("disk", "s3")
def test_a_night_is_refused_while_another_adds_to_its_folder_of_runs(beamsum, store, save):
    pipeline = beam.Pipeline(Cluster(), PipelineOptions(store.flags))
    running = night(pipeline, store.root, f"{store.root}/mon").run()
    paths = ["--input", save(b'{"text": "The ferry stopped."}'), "--previous", store.root]
    result = beamsum("digest", *paths, "--output", f"{store.root}/tue", "--json", *store.flags)
    running.wait_until_finish()
    assert result.status == 1 and '"cause": "busy"' in result.stdout
    assert not storage.list_files(store.root)


@pytest.mark.parametrize("previous", ["", "mon"], ids=["the folder of runs", "last night's folder"])
def test_a_night_is_refused_if_another_has_finished_since_it_chose_its_runs(new_pipeline, tmp_path, previous):
    runs = tmp_path / "runs"
    overtaken = night(new_pipeline(), runs / previous, runs / "tue")
    night(new_pipeline(), None, runs / "mon").run()
    with pytest.raises(Exception, match="since this one began; run this night again"):
        overtaken.run()
    assert os.listdir(runs) == ["mon"]
    night(new_pipeline(), runs / previous, runs / "tue").run()
    assert OutputFolder(runs / "tue").manifest().counts["seen"] == 1

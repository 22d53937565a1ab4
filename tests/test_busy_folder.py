"""One run at a time in a folder, and no cleaning after one that died."""

import errno
import os
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from storage_support import only_on

from beamsum.core.inputs import DataError
from beamsum.transforms import Digest, Summarize, WriteDigest, WriteSummaries, storage
from beamsum.transforms.digest._previous import as_only_night, history_of
from beamsum.transforms.stages import _stages
from beamsum.transforms.storage import _claims
from beamsum.transforms.writing import OutputFolder
from beamsum.transforms.writing._folder import CLAIM

RECORD = {"id": "ferry", "text": "The ferry stopped. Buses ran instead."}
BUSY = "another run is writing to"
RIVAL = "a" * 32


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """This machine's temporary folder, where a lease has its lock."""
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr(_claims, "_BEAT_SECONDS", 0.05)
    monkeypatch.setattr(_claims, "_LOOK_SECONDS", 0.02)
    return tmp_path / "temporary"


def is_busy(folder):
    try:
        with folder.claimed():
            return False
    except DataError as error:
        assert BUSY in str(error)
        return True


def test_a_command_is_refused_and_harms_nothing(beamsum, store, save, monkeypatch):
    monkeypatch.setattr(_claims, "_BEAT_SECONDS", 600)  # on one machine, the answer needs no beat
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
        monkeypatch.setattr(_claims, "_LOOK_SECONDS", None)  # to wait would be an error
    else:
        monkeypatch.setattr(_claims, "_SILENCE_SECONDS", 0.1)
    assert not is_busy(folder)
    assert not folder.sizes() and not os.listdir(temporary)


def test_a_disk_without_locks_gets_a_lease(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(_claims, "lock_descriptor", refuse)
    folder = OutputFolder(tmp_path / "out")
    with folder.claimed():
        assert is_busy(folder)
    assert not is_busy(folder) and not os.path.exists(folder.path)


def summarizing(pipeline, folder, step=lambda record: record):
    _ = (
        pipeline
        | beam.Create([RECORD])
        | beam.Map(step)
        | Summarize(language="en")
        | WriteSummaries(folder.path)
    )
    return pipeline


def test_a_pipeline_is_refused_a_busy_folder_when_it_is_built_and_when_it_commits(new_pipeline, tmp_path):
    folder = OutputFolder(tmp_path / "out")
    built = summarizing(new_pipeline(), folder)
    assert "run" not in vars(built) and not os.path.exists(folder.path)
    with folder.claimed():
        with pytest.raises(DataError, match=BUSY):
            summarizing(new_pipeline(), folder)
        with pytest.raises(Exception, match=BUSY):
            built.run()
    assert not folder.is_finished()
    summarizing(new_pipeline(), folder).run()
    assert len(list(folder.rows("summaries"))) == 1 and not is_busy(folder)
    assert sorted(os.listdir(folder.path)) == ["_manifest.json", "rejects", "summaries"]


def test_of_two_pipelines_that_overlap_the_first_to_commit_keeps_the_folder(new_pipeline, tmp_path):
    folder = OutputFolder(tmp_path / "out")
    first, second = (
        summarizing(new_pipeline(), folder, lambda record, id=id: record | {"id": id}) for id in "ab"
    )
    first.run()
    with pytest.raises(Exception, match="already holds a finished run"):
        second.run()
    assert [row["group"] for row in folder.rows("summaries")] == ["a"]


def test_a_command_has_its_folder_all_the_time_that_it_runs(beamsum, save, tmp_path, monkeypatch):
    folder, found, split = OutputFolder(tmp_path / "out"), [], _stages.split_documents
    monkeypatch.setattr(
        _stages, "split_documents", lambda *given: found.append(is_busy(folder)) or split(*given)
    )
    assert (
        beamsum(
            "summarize", "--input", save(b'{"text": "The ferry stopped."}'), "--output", folder.path
        ).status
        == 0
    )
    assert found and all(found) and not is_busy(folder)


def night(pipeline, previous, output):
    _ = pipeline | beam.Create([RECORD]) | Digest(previous=previous, language="en") | WriteDigest(output)
    return pipeline


@only_on("disk", "s3")
def test_a_night_is_refused_while_another_adds_to_its_folder_of_runs(beamsum, store, save):
    beam.Pipeline("FnApiRunner", PipelineOptions(store.flags))  # gives the file systems their options
    paths = ["--input", save(b'{"text": "The ferry stopped."}'), "--previous", store.root]
    with as_only_night(history_of(store.root, None, None), f"{store.root}/mon"):
        result = beamsum("digest", *paths, "--output", f"{store.root}/tue", "--json", *store.flags)
    assert result.status == 1 and '"cause": "busy"' in result.stdout
    assert not storage.list_files(store.root)


@pytest.mark.parametrize("previous", ["", "mon"], ids=["the folder of runs", "last night's folder"])
def test_a_night_is_refused_if_another_has_finished_since_it_chose_its_runs(new_pipeline, tmp_path, previous):
    runs = tmp_path / "runs"
    overtaken = night(new_pipeline(), runs / previous, runs / "tue")
    night(new_pipeline(), None, runs / "mon").run()
    with pytest.raises(Exception, match="since this one began; run this night again"):
        overtaken.run()
    assert not OutputFolder(runs / "tue").is_finished()
    night(new_pipeline(), runs / previous, runs / "tue").run()
    assert OutputFolder(runs / "tue").manifest().counts["seen"] == 1

"""The commit: a folder with a manifest is whole, whatever stops a run and however often a step is tried."""

import itertools
import json
import os
import shutil

import pytest

from beamsum.core.inputs import DataError
from beamsum.transforms import storage
from beamsum.transforms.plumbing import Tally
from beamsum.transforms.writing import Manifest, Output, OutputFolder
from beamsum.transforms.writing._commit import Attempt, clear_staged_files
from beamsum.transforms.writing._shards import Shard, stage_file

OLD = {"summaries": ["old 1", "old 2", "old 3"], "rejects": ["old"], "state": ["old"], "page": "old.html"}
NEW = {"summaries": ["new 1", "new 2"], "rejects": [], "state": [], "page": "new.html"}
USERS_FILES = {"notes.txt", "summaries/part-00000.jsonl", "copy/beamsum-00000.jsonl"}


class Killed(BaseException):
    pass


def stage(path, content, overwrite=True):
    """Stages one shard for each value, and gives the step that commits them."""
    run = Attempt(Output(path, "jsonl", overwrite, 0, holds_claim=True), Manifest())
    files = stage_file((content["page"], b"page"), run.staging).files
    for table in ("summaries", "rejects", "state"):
        for value in content[table]:
            shard = Shard(run.staging, table, dict)
            shard.add({"value": value})
            files += shard.close().files
    return lambda: run.commit(Tally(files=files))


def content_of(path):
    folder = OutputFolder(path)
    [page] = [name for name in folder.manifest().files if name.endswith(".html")]
    assert (path / page).read_bytes() == b"page"
    tables = {
        table: sorted(row["value"] for row in folder.rows(table))
        for table in ("summaries", "rejects", "state")
    }
    return {**tables, "page": page}


def assert_holds_exactly(path, content):
    assert content_of(path) == content
    folder = OutputFolder(path)
    assert set(folder.sizes()) == {"_manifest.json", *folder.manifest().files, *USERS_FILES}


@pytest.fixture
def out(tmp_path):
    """A finished run beside the user's own files, at a path that Beam would take for a pattern."""
    path = tmp_path / "out [1]"
    for name in USERS_FILES:
        storage.write_bytes(str(path / name), b"mine")
    stage(path, OLD)()
    return path


def run_until(commit, steps, monkeypatch):
    """Lets the commit change that many files, and says whether it got to its end."""
    left = itertools.count(steps, -1)

    def counted(change):
        def call(*arguments, **options):
            if next(left) <= 0:
                raise Killed
            return change(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("replace", "remove", "unlink", "rmdir"):
            patch.setattr(os, name, counted(getattr(os, name)))
        try:
            commit()
        except Killed:
            return False
    return True


@pytest.mark.parametrize("then", ["the bundle is retried", "the command is run again", "killed twice"])
def test_a_kill_at_every_step_of_the_commit(out, monkeypatch, then):
    states = set()
    for steps in itertools.count():
        path = shutil.copytree(out, out.with_name(f"out [{steps}] killed"))
        commit = stage(path, NEW)
        finished = run_until(commit, steps, monkeypatch)
        folder = OutputFolder(path)
        state = content_of(path) if folder.is_finished() else None
        assert state in (OLD, NEW, None)
        states.add(state and state["page"])
        if state:
            shards = {name for name in folder.sizes() if name.startswith("summaries/")} - USERS_FILES
            assert len(shards) == len(state["summaries"])

        if then == "the bundle is retried":
            commit()
            assert_holds_exactly(path, NEW)
        else:
            clear_staged_files(folder)
            if then == "killed twice":
                run_until(stage(path, {**OLD, "page": "second.html"}), steps, monkeypatch)
            last = {**NEW, "summaries": ["last"], "page": "last.html"}
            stage(path, last)()
            assert_holds_exactly(path, last)
        if finished:
            break
    assert states == {"old.html", None, "new.html"}


def test_a_finished_run_stays_without_overwrite(out):
    with pytest.raises(DataError, match="--overwrite"):
        stage(out, NEW, overwrite=False)()
    assert content_of(out) == OLD


def test_a_users_file_is_not_replaced(out):
    (out / "new.html").write_text("mine")
    with pytest.raises(DataError, match=r"new\.html was not written by beamsum"):
        stage(out, NEW)()
    with pytest.raises(DataError, match="not written by beamsum"):
        OutputFolder(out).add_file("new.html", b"page")
    assert (content_of(out), (out / "new.html").read_text()) == (OLD, "mine")


def test_an_added_file_goes_with_its_run(out):
    for _ in range(2):
        OutputFolder(out).add_file("report.txt", b"about the old run")
    stage(out, NEW)()
    assert_holds_exactly(out, NEW)


def test_a_run_whose_manifest_was_deleted_is_replaced(out):
    (out / "_manifest.json").unlink()
    again = {**OLD, "summaries": ["again"]}
    stage(out, again, overwrite=False)()
    assert_holds_exactly(out, again)


def test_of_two_runs_at_once_the_later_fails_and_harms_nothing(out):
    first, second = stage(out, NEW), stage(out, OLD)
    first()
    with pytest.raises(DataError, match="another run"):
        second()
    assert_holds_exactly(out, NEW)


def change_manifest(path, change):
    manifest = path / "_manifest.json"
    is_raw = isinstance(change, bytes)
    manifest.write_bytes(change if is_raw else json.dumps(json.loads(manifest.read_text()) | change).encode())


def test_a_newer_run_is_neither_read_nor_replaced(out):
    change_manifest(out, {"format_version": 2})
    for use in (OutputFolder(out).manifest, stage(out, NEW)):
        with pytest.raises(DataError, match="newer than this beamsum"):
            use()


@pytest.mark.parametrize(
    "change",
    [
        b"",
        b'{"format_version": 1, "fil',
        b"\xff\x00",
        b"{}",
        {"format_version": "one"},
        {"counts": []},
        {"files": ["../elsewhere.txt"]},
        {"files": ["/elsewhere.txt"]},
    ],
)
def test_a_damaged_manifest_is_not_read_but_can_be_replaced(out, change):
    (out.parent / "elsewhere.txt").write_text("mine")
    change_manifest(out, change)
    again = {**NEW, "page": OLD["page"]}
    with pytest.raises(DataError, match="damaged"):
        OutputFolder(out).manifest()
    with pytest.raises(DataError, match="--overwrite"):
        stage(out, again, overwrite=False)()
    stage(out, again)()
    assert_holds_exactly(out, again)
    assert (out.parent / "elsewhere.txt").exists()


def test_a_kill_while_a_damaged_run_is_replaced(out, monkeypatch):
    change_manifest(out, b"{")
    again = {**NEW, "page": OLD["page"]}
    for steps in itertools.count():
        path = shutil.copytree(out, out.with_name(f"killed {steps}"))
        finished = run_until(stage(path, again), steps, monkeypatch)
        stage(path, again)()
        assert_holds_exactly(path, again)
        if finished:
            break


def test_another_programs_manifest_is_not_replaced(tmp_path):
    (tmp_path / "_manifest.json").write_text('{"tables": []}')
    with pytest.raises(DataError, match="not written by beamsum"):
        stage(tmp_path, NEW)()


def test_a_folder_that_is_not_whole_is_refused(out):
    shard = out / "summaries/beamsum-00001.jsonl"
    for damage, cause in (
        (lambda: shard.write_bytes(b"{}\n"), "has changed"),
        (shard.unlink, "is missing"),
        ((out / "_manifest.json").unlink, "has no _manifest.json"),
    ):
        damage()
        with pytest.raises(DataError, match=cause):
            OutputFolder(out).rows("summaries")

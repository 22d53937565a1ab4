"""What a second run of `beamsum enrich` does, after a change or a kill."""

import json
import multiprocessing
import os
import shutil
import signal
from itertools import count
from pathlib import Path

import pytest
from enrich_support import BUDGET, contents, data_files, enriched, records, rows_in
from reading_support import jsonl

from beamsum.pipelines import main
from beamsum.transforms import storage
from beamsum.transforms.enrich import _values
from beamsum.transforms.reading.base import _lines
from beamsum.transforms.writing import OutputFolder

STORED = Path(__file__).parent / "enrich-1"


@pytest.fixture
def summarized(monkeypatch):
    """Every text that is summarized from now on."""
    texts, summarize_batch = [], _values.summarize_batch

    def noting(documents, options):
        texts.extend(document.text for document in documents)
        return summarize_batch(documents, options)

    monkeypatch.setattr(_values, "summarize_batch", noting)
    return texts


def texts_of(*numbers):
    return sorted(row["text"] for row in records(*numbers))


def changes(status):
    return [status["counts"][f"files_{what}"] for what in ("enriched", "unchanged", "removed")]


def test_only_what_is_new_or_changed_is_done(enrich, save, summarized):
    for day, numbers in enumerate([(1, 2, 3), (4,), (5,)], 1):
        save(jsonl(records(*numbers)), f"in/dt={day}/a.jsonl")
    assert changes(enrich("--rows-per-file", 2)) == [3, 0, 0]
    written = {path: path.stat().st_mtime_ns for path in enrich.output.rglob("*") if path.is_file()}
    assert enrich("--rows-per-file", 2)["status"] == "skipped"
    assert {path: path.stat().st_mtime_ns for path in enrich.output.rglob("*") if path.is_file()} == written

    summarized.clear()
    save(jsonl(records(6)), "in/dt=1/a.jsonl")
    shutil.rmtree(enrich.input / "dt=2")
    save(jsonl(records(7)), "in/dt=4/a.jsonl")
    status = enrich("--rows-per-file", 2)
    assert (changes(status), sorted(summarized)) == ([2, 1, 1], texts_of(6, 7))
    assert enrich.rows() == enriched(records(6, 5, 7)) and not (enrich.output / "dt=2").exists()
    manifest = OutputFolder(enrich.output).manifest()
    assert (manifest.counts["used"], list(manifest.sizes)) == (3, list(data_files(enrich.output)))
    assert [Path(one["path"]).parent.name for one in manifest.inputs] == ["dt=1", "dt=3", "dt=4"]


def test_a_change_that_keeps_the_size_is_seen(enrich, save):
    path = save(jsonl(records(1)), "in/a.jsonl")
    os.utime(path, (0, 0))
    enrich()
    path.write_bytes(path.read_bytes().replace(b'"n": 1', b'"n": 2'))
    enrich()
    assert [row["n"] for row in enrich.rows()] == [2]


@pytest.mark.parametrize("smallest_part", [300, 1 << 20])
def test_an_output_file_that_is_lost_or_cut_is_made_again(
    enrich, save, summarized, monkeypatch, smallest_part
):
    monkeypatch.setattr(_lines, "SMALLEST_PART", smallest_part)
    save(jsonl(records(*range(8))), "in/a.jsonl")
    enrich("--rows-per-file", 2)
    whole = contents(enrich.output)
    summarized.clear()
    (enrich.output / "a-00000.jsonl").unlink()
    (enrich.output / "a-00002.jsonl").write_bytes(b"")
    enrich("--rows-per-file", 2)
    assert (contents(enrich.output), sorted(summarized)) == (whole, texts_of(0, 1, 4, 5))


def test_other_options_need_overwrite(enrich, save):
    save(jsonl(records(1, 2)), "in/a.jsonl")
    enrich("--rows-per-file", 1)
    before = contents(enrich.output)
    message = enrich.fails("output_exists", "--rows-per-file", 2, "--method", "lead")
    assert "another method, rows_per_file; --overwrite" in message and contents(enrich.output) == before
    assert enrich("--rows-per-file", 1, "--method", "coverage", "--workers", 1)["status"] == "skipped"
    enrich("--format", "parquet", "--overwrite")
    assert list(data_files(enrich.output)) == ["a.jsonl-00000.parquet"]
    assert changes(enrich("--format", "parquet", "--overwrite")) == [1, 0, 0]
    assert enrich("--format", "parquet", "--overwrite", "--skip-if-done")["status"] == "skipped"


def test_another_input_does_not_wipe_the_table(enrich, save):
    monday, tuesday = (save(jsonl(records(day)), f"in/dt={day}/a.jsonl") for day in (1, 2))
    enrich(input=[monday.parent])
    assert f"{monday}, which --input leaves out" in enrich.fails("output_exists", input=[tuesday.parent])
    assert enrich.rows() == enriched(records(1))
    enrich()
    assert list(data_files(enrich.output)) == ["dt=1/a-00000.jsonl", "dt=2/a-00000.jsonl"]


def test_an_input_that_has_vanished_does_not_wipe_the_table(enrich, save):
    path = save(jsonl(records(1)), "in/a.jsonl")
    enrich()
    path.unlink()
    enrich.fails("no_input")
    assert enrich.rows() == enriched(records(1))


def test_both_folders_may_move(enrich, save, tmp_path):
    save(jsonl(records(1)), "in/a.jsonl")
    enrich()
    enrich.input = enrich.input.rename(tmp_path / "in2")
    enrich.output = enrich.output.rename(tmp_path / "out2")
    assert changes(enrich()) == [0, 1, 0]


def test_a_folder_of_other_files_is_refused_even_with_overwrite(enrich, save, beamsum):
    save(jsonl(records(1)), "in/a.jsonl")
    theirs = save(b"theirs", "out/a-00000.jsonl")
    assert "did not write, such as a-00000.jsonl" in enrich.fails("output_exists", "--overwrite")
    assert list(enrich.output.iterdir()) == [theirs]
    enrich.output = enrich.input / "more"
    assert "overlaps the input" in enrich.fails("bad_data")


def test_a_second_run_is_kept_out(enrich, save):
    save(jsonl(records(1)), "in/a.jsonl")
    with OutputFolder(enrich.output).claimed():
        enrich.fails("busy")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda ledger: ledger | {"version": 99}, "a later release"),
        (lambda ledger: [], "is damaged"),
        (lambda ledger: json.loads(json.dumps(ledger).replace("a-00000", "../in/a")), "is damaged"),
    ],
)
def test_a_ledger_that_cannot_be_trusted_deletes_nothing(enrich, save, change, words):
    path = save(jsonl(records(1)), "in/a.jsonl")
    enrich()
    ledger = enrich.output / "_enrich/ledger"
    ledger.write_text(json.dumps(change(json.loads(ledger.read_text()))))
    assert words in enrich.fails("bad_data", "--overwrite")
    assert path.exists() and len(enrich.rows()) == 1


def run_and_die(command, changes_left):
    """In a process of its own: the command, killed just before one of its changes to the output folder."""
    changes = count(changes_left, -1)

    def dying(change):
        return lambda *arguments: (
            change(*arguments) if next(changes) else os.kill(os.getpid(), signal.SIGKILL)
        )

    os.replace, os.remove = dying(os.replace), dying(os.remove)
    os._exit(main(command))


@pytest.mark.slow
def test_a_kill_at_any_moment_leaves_whole_files_and_costs_no_finished_piece(
    enrich, save, summarized, tmp_path
):
    save(jsonl(records(10, 11, 12)), "in/a.jsonl")
    enrich("--rows-per-file", 2)
    yesterday = enrich.output.rename(tmp_path / "yesterday")
    save(jsonl(records(11)) + b"{\n" + jsonl(records(1, 2)), "in/a.jsonl")
    enrich("--rows-per-file", 2)
    expected, rejects = contents(enrich.output), enrich.rejects()

    command = ["enrich", "--input", enrich.input, "--output", enrich.output, *BUDGET, "--rows-per-file", 2]
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["beamsum.pipelines._job"])
    for moment in count():
        shutil.rmtree(enrich.output)
        shutil.copytree(yesterday, enrich.output)
        process = processes.Process(target=run_and_die, args=(list(map(str, command)), moment))
        process.start()
        process.join(120)
        if process.exitcode != -signal.SIGKILL:
            break
        left = contents(enrich.output)
        assert left.items() <= contents(yesterday).items() or left.items() <= expected.items()
        assert not (enrich.output / "_manifest.json").exists() or left in (contents(yesterday), expected)
        assert set(enrich.output.rglob("*.jsonl")) == set(data_files(enrich.output).values())
        summarized.clear()
        enrich("--rows-per-file", 2)
        assert (contents(enrich.output), enrich.rejects()) == (expected, rejects)
        if left.items() <= expected.items():
            assert len(summarized) == 3 - sum(len(data.splitlines()) for data in left.values())
    assert process.exitcode == 0 and moment > 10


def test_a_killed_overwrite_resumes(enrich, save, summarized, monkeypatch):
    save(jsonl(records(1, 2, 3)), "in/a.jsonl")
    enrich("--rows-per-file", 1)
    create_file = storage.create_file

    def until_full(path):
        if (enrich.output / "a-00001.jsonl").exists() and len(summarized) > 5:
            raise OSError(28, "No space left on device")
        return create_file(path)

    with monkeypatch.context() as patch:
        patch.setattr(storage, "create_file", until_full)
        assert "No space left" in enrich.fails("storage", "--rows-per-file", 1, "--overwrite")
    summarized.clear()
    enrich("--rows-per-file", 1, "--overwrite")
    assert (enrich.rows(), summarized) == (enriched(records(1, 2, 3)), texts_of(3))


def test_on_every_file_system(store, beamsum):
    def run():
        paths = ["--input", f"{store.root}/in", "--output", f"{store.root}/out"]
        result = beamsum("enrich", *paths, *BUDGET, "--rows-per-file", 2, "--json", *store.flags)
        assert result.status == 0, result.stderr
        return json.loads(result.stdout)

    root = storage.absolute(store.root)
    storage.write_bytes(f"{root}/in/dt=1/a.jsonl", jsonl(records(1, 2, 3)))
    storage.write_bytes(f"{root}/in/dt=2/a.jsonl", jsonl(records(4)))
    assert changes(run()) == [2, 0, 0] and run()["status"] == "skipped"
    storage.delete_files([f"{root}/in/dt=2/a.jsonl"])
    storage.write_bytes(f"{root}/in/dt=3/a.jsonl", jsonl(records(5)))
    assert changes(run()) == [1, 1, 1]
    folder = OutputFolder(f"{root}/out")
    names = sorted(name for name in folder.sizes() if not name.startswith("_"))
    lines = b"".join(storage.read_bytes(folder.locate(name)) for name in names).splitlines()
    assert list(map(json.loads, lines)) == enriched(records(1, 2, 3, 5))
    assert folder.sizes().keys() - names == {"_manifest.json", "_enrich/ledger"}


def test_a_table_of_ledger_version_1_goes_on(enrich, save, summarized):
    """The stored table, of invented text, has one file in its ledger and a loose receipt of another."""
    shutil.copytree(STORED / "in", enrich.input)
    shutil.copytree(STORED / "table", enrich.output)
    for path in enrich.input.rglob("*.jsonl"):
        os.utime(path, (0, 0))
    kept = contents(enrich.output)
    enrich("--rows-per-file", 2, "--format", "parquet")
    assert kept.items() < contents(enrich.output).items() and summarized == texts_of(5)
    assert [row["n"] for row in rows_in(enrich.output)] == [1, 2, 3, 4, 5]

"""What a second run of `beamsum enrich` does, after a change or a kill."""

import json
import multiprocessing
import os
import shutil
import signal
from itertools import count
from pathlib import Path

import pyarrow as pa
import pytest
from enrich_support import BUDGET, contents, data_files, enriched, records, rows_in, run_and_die, typed_table
from model_support import toy_model
from reading_support import jsonl, parquet

from beamsum.transforms import storage
from beamsum.transforms.enrich import _pieces
from beamsum.transforms.reading.base import _lines
from beamsum.transforms.writing import OutputFolder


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


def as_parquet(rows):
    return parquet(pa.Table.from_pylist(rows), compression="none")


def as_csv(rows):
    lines = [rows[0], *(row.values() for row in rows)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines).encode()


WRITERS = {"a.jsonl": jsonl, "a.parquet": as_parquet, "a.csv": as_csv}


def rewrite(path, content):
    """Changes a file's content, but neither its size nor its time."""
    before = path.stat()
    assert len(content) == before.st_size and content != path.read_bytes()
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("name", WRITERS)
def test_only_the_content_tells_whether_a_source_has_changed(enrich, save, name):
    def content(middle):
        rows = [{"text": "Buses ran.", "n": n, "notes": f"{n}" * 300_000} for n in (1, 2, middle, 8, 9)]
        return WRITERS[name]([row | {"notes": "5"} if row["n"] == middle else row for row in rows])

    path = save(content(4), f"in/{name}")
    enrich()
    rewrite(path, content(5))
    enrich()
    assert [int(row["n"]) for row in enrich.rows()] == [1, 2, 5, 8, 9]
    os.utime(path, (0, 0))
    assert enrich()["status"] == "skipped"


def test_a_rewritten_list_of_stop_words_is_another_option(enrich, save):
    save(jsonl(records(1)), "in/a.jsonl")
    words = save(b"ferry\n", "words.txt")
    enrich("--stop-words", words)
    rewrite(words, b"buses\n")
    assert "another stop_words" in enrich.fails("output_exists", "--stop-words", words)


def test_a_rewritten_model_redoes_the_table(enrich, save, monkeypatch):
    monkeypatch.setattr("beamsum.core.models._encoder.find_spec", lambda name: True)
    monkeypatch.setattr("beamsum.core.models._encoder.load_model", lambda name: toy_model)
    save(jsonl(records(1)), "in/a.jsonl")
    weights = save(b"1", "model/weights")
    enrich("--model", weights.parent)
    save(b"fetched today", "model/.cache/log")
    assert enrich("--model", weights.parent)["status"] == "skipped"
    rewrite(weights, b"2")
    assert changes(enrich("--model", weights.parent)) == [1, 0, 0]


def test_a_partition_that_is_read_counts_even_above_the_input(enrich, save):
    path = save(jsonl(records(1)), "ask=ferry/a.jsonl")
    enrich("--query-field", "ask", input=[path.parent])
    moved = path.parent.rename(path.parent.with_name("ask=frost"))
    assert changes(enrich("--query-field", "ask", input=[moved])) == [1, 0, 0]


def test_a_skipped_file_is_read_once_it_is_named(enrich, save):
    paths = [save(jsonl(records(1)), "in/a.jsonl"), save(jsonl(records(2)), "in/b.log")]
    enrich()
    assert len(enrich.rows()) == 1
    enrich(input=paths)
    assert enrich.rows() == enriched(records(1, 2))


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
    os.truncate(enrich.output / "a-00003.jsonl", 50)
    enrich("--rows-per-file", 2)
    assert (contents(enrich.output), sorted(summarized)) == (whole, texts_of(0, 1, 4, 5, 6, 7))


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
    monday, tuesday = (save(jsonl(records(day)), f"in/day-{day}/a.jsonl") for day in (1, 2))
    enrich(input=[monday.parent])
    assert f"{monday}, which --input leaves out" in enrich.fails("output_exists", input=[tuesday.parent])
    assert enrich.rows() == enriched(records(1))
    enrich()
    assert list(data_files(enrich.output)) == ["day-1/a-00000.jsonl", "day-2/a-00000.jsonl"]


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


@pytest.mark.parametrize("name", ["b-00000.jsonl", "b-00001.jsonl", "_rejects/b.jsonl-00001.ndjson"])
def test_a_users_file_with_the_name_of_a_new_piece_is_kept(enrich, save, name):
    save(jsonl(records(1)), "in/a.jsonl")
    enrich("--rows-per-file", 2)
    save(jsonl(records(2, 3, 4)) + b"{\n", "in/b.jsonl")
    theirs, beside = save(b"", f"out/{name}"), save(b"", "out/b-00002.jsonl")
    for flags in ((), ("--overwrite",)):
        assert f"{theirs} is in the way" in enrich.fails("output_exists", "--rows-per-file", 2, *flags)
        assert theirs.read_bytes() == b""
    theirs.unlink()
    enrich("--rows-per-file", 2)
    assert enrich.rows() == enriched(records(1, 2, 3, 4)) and beside.exists()


@pytest.mark.parametrize("edit", [bytes.upper, lambda old: b"{}\n", lambda old: old + b"{}\n"])
@pytest.mark.parametrize("change", [Path.touch, Path.unlink])
def test_a_piece_that_the_user_has_edited_is_neither_replaced_nor_deleted(enrich, save, edit, change):
    source, _ = (save(jsonl(records(1)), f"in/{name}.jsonl") for name in "ab")
    enrich()
    piece = enrich.output / "a-00000.jsonl"
    piece.write_bytes(theirs := edit(piece.read_bytes()))
    change(source)
    assert f"{piece} is in the way" in enrich.fails("output_exists", "--overwrite")
    enrich.run()
    assert piece.read_bytes() == theirs


def test_a_task_that_the_runner_repeats_replaces_its_own_files(enrich, save, monkeypatch):
    plan_tasks = _pieces.plan_tasks
    monkeypatch.setattr(_pieces, "plan_tasks", lambda *arguments: [*plan_tasks(*arguments)] * 2)
    save(jsonl(records(1, 2)), "in/a.jsonl")
    enrich()
    assert enrich.rows() == enriched(records(1, 2))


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
        done = {row["text"] for data in left.values() for row in map(json.loads, data.splitlines())}
        assert sorted(summarized) == sorted(set(texts_of(1, 2)) - done)  # 11 is reused at every moment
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
    for digit in (b"6", b"5"):
        storage.delete_files([f"{root}/in/dt=3/a.jsonl"])
        storage.write_bytes(f"{root}/in/dt=3/a.jsonl", jsonl(records(5)).replace(b"5", digit, 1))
        assert changes(status := run()) == [1, 1, 0] and status["counts"]["reused"] == 1
    folder = OutputFolder(f"{root}/out")
    names = sorted(name for name in folder.sizes() if not name.startswith("_"))
    lines = b"".join(storage.read_bytes(folder.locate(name)) for name in names).splitlines()
    assert list(map(json.loads, lines)) == enriched(records(1, 2, 3, 5))
    others = sorted(name.removeprefix("_enrich/").partition("/")[0] for name in folder.sizes().keys() - names)
    assert others == ["_manifest.json", "keys", "keys", "keys", "ledger"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_table_goes_on(enrich, summarized, version):
    """Each stored table, of invented text, has one file in its ledger and a loose receipt of another."""
    stored = Path(__file__).parent / f"enrich-{version}"
    shutil.copytree(stored / "in", enrich.input)
    shutil.copytree(stored / "table", enrich.output)
    kept = contents(enrich.output)
    enrich("--rows-per-file", 2, "--format", "parquet")
    assert kept.items() < contents(enrich.output).items() and summarized == texts_of(5)
    assert [row["n"] for row in rows_in(enrich.output)] == [1, 2, 3, 4, 5]
    (enrich.input / "a.jsonl").rename(enrich.input / "c.jsonl")
    assert enrich("--rows-per-file", 2, "--format", "parquet")["counts"]["reused"] == 2


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_version_1_keeps_just_the_pieces_that_have_their_sources_rows(enrich, save, summarized, format):
    def write(last):
        rows = [{"text": f"Bus {n} ran.", "n": n} for n in (1, 2, 3)] + [{"text": "Bus 4 ran.", "n": last}]
        for name, as_bytes in WRITERS.items():
            save(as_bytes(rows), f"in/{name}")

    flags = ("--rows-per-file", 2, "--format", format)
    write(last=4)
    save(parquet(typed_table(range(6)).append_column("odd", [[float("nan")] * 6])), "in/typed.parquet")
    grown = save(jsonl([{"text": "Tram 1 ran.", "n": 1}] * 2), "in/grown.jsonl")
    enrich(*flags)
    path = enrich.output / "_enrich/ledger"
    ledger = json.loads(path.read_text()) | {"version": 1}
    for receipt in ledger["receipts"]:
        for name in ("hashes", "partition", "keys", "schema"):
            del receipt[name]
        receipt["stamp"] = "100 0.0 "
    path.write_text(json.dumps(ledger))
    shutil.rmtree(enrich.output / "_enrich/keys")

    write(last=5)
    grown.write_bytes(jsonl([{"text": "Tram 1 ran.", "n": 1}] * 3))
    summarized.clear()
    status = enrich(*flags)
    # The header of CSV takes a place in the first piece, so its changed row is alone in the last.
    assert (changes(status), status["counts"]["reused"], summarized) == ([4, 1, 0], 2 + 2 + 1 + 3, [])
    assert [int(row["n"]) for row in enrich.rows()] == [*[1, 2, 3, 5] * 3, 1, 1, 1, *range(6)]
    assert enrich(*flags)["status"] == "skipped"

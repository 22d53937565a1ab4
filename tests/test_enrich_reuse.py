"""Results that follow their rows, and tables that are made a partition at a time. All texts are invented."""

import random
import shutil
import subprocess
import sys

import pytest
from enrich_support import BUDGET, as_parquet, data_files, enriched, records, text_of
from invented import FERRY
from reading_support import jsonl

from beamsum.transforms import storage
from beamsum.transforms.enrich import _reuse


@pytest.mark.parametrize(("extension", "as_bytes"), [("jsonl", jsonl), ("parquet", as_parquet)])
def test_results_follow_rows_that_are_shuffled_among_files(
    enrich, save, summarized, monkeypatch, extension, as_bytes
):
    monkeypatch.setattr(_reuse, "_RUN_ROWS", 4)
    monkeypatch.setattr(_reuse, "_MOST_MAPPED", 0)
    rows = [*records(*range(12)), {"n": 12, "text": None}]
    for start in (0, 5, 10):
        save(as_bytes(rows[start : start + 5]), f"in/{start}.{extension}")
    assert enrich("--rows-per-file", 3)["counts"]["reused"] == 0
    shutil.rmtree(enrich.input)
    rows = [row | {"more": 1} for row in [*rows[1:], *records(20)]]
    random.Random(0).shuffle(rows)
    save(as_bytes(rows), f"in/all.{extension}")
    summarized.clear()
    status = enrich("--rows-per-file", 3)
    assert (enrich.rows(), summarized) == (enriched(rows), [text_of(20)])
    assert status["counts"]["reused"] == 11 and "12 with a summary (11 reused)" in status["message"]
    assert {path.name for path in (enrich.output / "_enrich").iterdir()} <= {"keys", "ledger", "schema"}
    assert len(list(enrich.output.glob("_enrich/keys/*"))) == len(data_files(enrich.output))
    assert enrich("--rows-per-file", 3)["counts"]["reused"] == 0


def test_a_text_is_summarized_once_in_a_batch_and_then_in_no_other_format(enrich, save, summarized):
    save(jsonl(records(1, 2, 1, 1)), "in/a.jsonl")
    enrich()
    save(as_parquet(records(2)), "in/b.parquet")
    assert enrich()["counts"]["reused"] == 1
    assert (enrich.rows(), summarized) == (enriched(records(1, 2, 1, 1, 2)), [text_of(1), text_of(2)])


@pytest.mark.parametrize(
    "changed", [{"head": "Buses"}, {"ask": "parts"}, {"lang": "fr"}, {"head": "Ferrybuses", "ask": ""}]
)
def test_another_title_query_or_language_is_another_result(enrich, save, summarized, changed):
    flags = ["--title-field", "head", "--query-field", "ask", "--language-field", "lang"]
    row = {"text": FERRY, "head": "Ferry", "ask": "buses", "lang": "en"}
    save(jsonl([row]), "in/a.jsonl")
    enrich(*flags)
    save(jsonl([row | changed, row | {"n": 1}]), "in/a.jsonl")
    assert (enrich(*flags)["counts"]["reused"], len(summarized)) == (1, 2)


@pytest.mark.slow
def test_the_result_of_a_mail_is_reused_by_another_process(enrich, save):
    mail = save(
        f"From: ann@example.org\nTo: bo@example.org\nSubject: Ferry\n\n{FERRY}\n".encode(), "in/a.eml"
    )
    command = map(str, ["enrich", "--input", enrich.input, "--output", enrich.output, *BUDGET])
    subprocess.run([sys.executable, "-m", "beamsum.pipelines", *command], check=True)
    mail.rename(mail.with_name("b.eml"))
    assert enrich()["counts"]["reused"] == 1


def test_overwrite_reuses_nothing(enrich, save, summarized):
    save(jsonl(records(1)), "in/a.jsonl")
    enrich()
    assert (enrich("--overwrite")["counts"]["reused"], len(summarized)) == (0, 2)


def test_an_edited_piece_lends_no_result(enrich, save):
    save(jsonl(records(1, 2)), "in/a.jsonl")
    enrich()
    piece = enrich.output / "a-00000.jsonl"
    piece.write_bytes(b"".join(reversed(piece.read_bytes().splitlines(keepends=True))))
    save(jsonl(records(1)), "in/b.jsonl")
    assert enrich()["counts"]["reused"] == 0 and enrich.rows()[-1:] == enriched(records(1))


@pytest.mark.parametrize("is_lost", [True, False])
def test_lost_keys_are_made_again_and_damaged_ones_ignored(enrich, save, is_lost):
    save(jsonl(records(1, 2)), "in/a.jsonl")
    enrich()
    [keys] = enrich.output.glob("_enrich/keys/*")
    keys.write_bytes(keys.read_bytes()[16:] + keys.read_bytes()[:16])
    if is_lost:
        keys.unlink()
    save(jsonl(records(2, 1)), "in/a.jsonl")
    assert enrich()["counts"]["reused"] == 2 * is_lost and enrich.rows() == enriched(records(2, 1))


def test_results_outlive_a_run_that_fails(enrich, save, summarized):
    save(as_parquet(records(1)), "in/a.parquet")
    enrich()
    save(as_parquet(records(1))[:-9], "in/a.parquet")
    enrich.fails("bad_data")
    save(as_parquet(records(1, 1)), "in/a.parquet")
    assert (enrich()["counts"]["reused"], len(summarized)) == (2, 1)


@pytest.fixture
def days(enrich, save):
    """The folders of three partitions, each with the row of its number."""
    return [save(jsonl(records(day)), f"in/dt={day}/a.jsonl").parent for day in (1, 2, 3)]


def numbers(enrich):
    return [row["n"] for row in enrich.rows()]


def test_partitions_are_given_one_at_a_time(enrich, days, save, summarized):
    for day in days:
        enrich(input=[day])
    assert list(data_files(enrich.output)) == [f"dt={day}/a-00000.jsonl" for day in (1, 2, 3)]
    assert enrich()["status"] == enrich(input=[days[0]])["status"] == "skipped"
    shutil.rmtree(days[0])
    (days[1] / "a.jsonl").unlink()
    save(jsonl(records(4)), "in/dt=2/b.jsonl")
    enrich(input=[days[1]])
    summarized.clear()
    enrich("--overwrite", input=[days[2]])
    assert (numbers(enrich), summarized) == ([1, 4, 3], [text_of(3)])
    assert "would drop dt=1" in enrich.fails(
        "output_exists", "--overwrite", "--method", "lead", input=[days[2]]
    )
    enrich(input=[enrich.input / "dt=*"])
    assert numbers(enrich) == [4, 3]


def test_an_output_that_names_the_partition_does_not_repeat_it(enrich, save):
    path = save(jsonl(records(1)), "in/dt=1/hour=2/a.jsonl")
    enrich.output /= "dt=1"
    enrich(input=[path.parent])
    assert list(data_files(enrich.output)) == ["hour=2/a-00000.jsonl"]


def test_a_table_of_one_partition_goes_on_as_it_was_made(enrich, days):
    enrich.output /= "dt=1"
    enrich(input=[days[0]])
    enrich.output = enrich.output.rename(enrich.output.with_name("monday"))
    assert enrich(input=[days[0]])["status"] == "skipped"


def test_expired_partitions_are_kept_until_that_is_taken_back(enrich, days, save):
    save(jsonl(records(4)), "in/dt=3/b.jsonl")
    enrich("--keep-expired")
    shutil.rmtree(days[0])
    (days[2] / "b.jsonl").unlink()
    assert enrich()["counts"]["files_removed"] == 1 and numbers(enrich) == [1, 2, 3]
    assert "would drop dt=1" in enrich.fails("output_exists", "--overwrite", "--method", "lead")
    enrich("--no-keep-expired")
    assert numbers(enrich) == [2, 3]


def test_other_partitions_are_not_taken_for_expired_ones(enrich, days):
    enrich("--keep-expired")
    for number, day in enumerate(days):
        day.rename(day.with_name(f"desk={number}"))
    assert "no longer partitioned by dt" in enrich.fails("output_exists")
    assert enrich("--no-keep-expired")["counts"]["reused"] == 3 and numbers(enrich) == [1, 2, 3]


def test_a_table_with_an_unfinished_partition_has_no_manifest(enrich, days, save):
    bad = save(b"PAR1 and no more", "in/dt=1/b.parquet")
    enrich.fails("bad_data", input=[days[0]])
    assert "did not finish dt=1" in enrich(input=[days[1]])["warnings"][-1]
    assert not (enrich.output / "_manifest.json").exists()
    bad.unlink()
    enrich(input=[days[0]])
    assert (enrich.output / "_manifest.json").exists()


def test_an_expired_piece_survives_a_fault_while_it_gains_a_column(enrich, save, monkeypatch):
    old = save(as_parquet(records(1)), "in/dt=1/a.parquet")
    enrich("--keep-expired")
    old.unlink()
    save(as_parquet([records(2)[0] | {"late": True}]), "in/dt=2/a.parquet")
    move = storage.move

    def until_the_widened_piece(pairs):
        if any("/waiting/" in source for source, _ in pairs):
            raise storage.failure("write", pairs[0][1], OSError(28, "No space left on device"))
        move(pairs)

    with monkeypatch.context() as patch:
        patch.setattr(storage, "move", until_the_widened_piece)
        enrich.fails("storage")
    enrich()
    assert enrich.rows() == enriched([records(1)[0] | {"late": None}, records(2)[0] | {"late": True}])

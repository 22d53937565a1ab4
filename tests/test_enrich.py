"""What an enriched table holds."""

import gzip
import json
import random
from datetime import datetime
from itertools import pairwise

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from enrich_support import (
    NEW,
    added_to,
    contents,
    data_files,
    enriched,
    lines_of,
    records,
    text_of,
    typed_table,
    write_lake,
)
from invented import FERRY
from reading_support import jsonl, parquet

from beamsum.core import summarize
from beamsum.schemas import Document
from beamsum.transforms.enrich._job import Source
from beamsum.transforms.enrich._tasks import plan_tasks
from beamsum.transforms.reading.base import InputFile, Part, _lines


def test_a_lake_equals_its_input_but_for_the_new_columns(enrich):
    write_lake(enrich.input)
    counts = enrich("--rows-per-file", 10)["counts"]
    assert (counts["used"], counts["summaries"], counts["null_empty_text"]) == (60, 42, 18)
    assert list(data_files(enrich.output))[:4] == [
        *(f"dt=2031-03-01/part-0-0000{piece}.parquet" for piece in range(3)),
        "dt=2031-03-01/part-1-00000.parquet",
    ]
    given, made = (ds.dataset(path, partitioning="hive").to_table() for path in (enrich.input, enrich.output))
    assert made.drop_columns(NEW).schema.equals(given.schema, check_metadata=True)
    assert made.to_pylist() == enriched(given.to_pylist())
    assert [made.schema.field(name).type for name in NEW] == [pa.string(), pa.list_(pa.string())]

    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    given, made = (database.read_parquet(f"{path}/**/*.parquet") for path in (enrich.input, enrich.output))
    kept = made.select(", ".join(f'"{name}"' for name in given.columns))
    assert kept.types == given.types and len(kept) == 60 and len(given.except_(kept)) == 0
    assert set(made.columns) - set(given.columns) == set(NEW)


def test_pandas_gets_its_index_and_types_back(enrich):
    frame = pd.DataFrame(records(*range(6))).set_index(pd.Index(list("fedcba"), name="key"))
    frame = frame.assign(n=frame.n.astype("Int8"), desk=pd.Categorical(["port", "farm"] * 3))
    frame.to_parquet(enrich.input, partition_cols=["desk"])
    enrich("--rows-per-file", 2)
    made = pd.read_parquet(enrich.output)
    pd.testing.assert_frame_equal(made.drop(columns=NEW), pd.read_parquet(enrich.input))
    assert list(made.summary) == [added_to(text)["summary"] for text in made.text]


def test_old_timestamps_stay_as_they_were_stored(enrich, save):
    table = pa.table({"text": [FERRY], "at": [datetime(2031, 3, 1, 6)]})
    path = save(parquet(table, use_deprecated_int96_timestamps=True, store_schema=False), "in/a.parquet")
    enrich()
    made = enrich.output / "a-00000.parquet"
    assert pq.ParquetFile(made).schema.column(1).physical_type == "INT96"
    assert pq.read_table(made).drop_columns(NEW).equals(pq.read_table(path))


def test_a_file_with_no_rows_keeps_its_partition(enrich, save):
    save(parquet(typed_table([])), "in/dt=1/a.parquet")
    save(parquet(typed_table([1])), "in/dt=2/a.parquet")
    enrich()
    empty, full = map(pq.read_schema, data_files(enrich.output).values())
    assert empty == full and len(enrich.rows()) == 1


def test_json_lines_keep_their_own_spelling(enrich, save):
    lines = [
        '{"id": 12345678901234567890123, "price": 1.10, "odd": "\\ud800", "text": %s }' % json.dumps(FERRY),  # noqa: UP031
        '{"text": null}',
        '{"text": 7}',
        "{}",
    ]
    save("\ufeff".encode() + "\r\n\r\n".join(lines).encode(), "in/a.jsonl")
    status = enrich()
    made = (enrich.output / "a-00000.jsonl").read_text(encoding="utf-8").splitlines()
    assert [line.startswith(given[:-1]) for line, given in zip(made, lines, strict=True)] == [True] * 4
    assert [json.loads(line)["summary"] for line in made] == [added_to(FERRY)["summary"], None, None, None]
    nulls = {name: count for name, count in status["counts"].items() if name.startswith("null_")}
    assert nulls == {"null_empty_text": 1, "null_wrong_type": 1, "null_no_text_field": 1}
    assert "a.jsonl:7: there is no text field 'text'" in status["warnings"][0]


def test_a_line_that_cannot_be_parsed_is_a_reject(enrich, save):
    save(jsonl(records(1)) + b'{"text": "cut\n[1]\n' + jsonl(records(2, 3)), "in/dt=1/a.jsonl")
    assert enrich()["counts"]["rejected"] == 2
    assert enrich.rows() == enriched(records(1, 2, 3))
    assert [(one["position"], one["reason"], one["record"]) for one in enrich.rejects()] == [
        (2, "invalid_json", '{"text": "cut'),
        (3, "wrong_type", "[1]"),
    ]
    assert sorted(path.name for path in enrich.output.iterdir()) == [
        "_enrich",
        "_manifest.json",
        "_rejects",
        "dt=1",
    ]
    assert list(enrich.output.rglob("*.jsonl")) == list(data_files(enrich.output).values())


def test_too_many_rejects_fail_until_they_are_allowed(enrich, save):
    save(jsonl(records(1)) + b"{\n{\n", "in/a.jsonl")
    assert "2 of 3 records were rejected" in enrich.fails("too_many_rejects")
    assert not (enrich.output / "_manifest.json").exists()
    assert enrich("--max-rejects", 1)["counts"]["files_enriched"] == 0


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.parquet"])
def test_pieces_are_the_same_however_a_file_is_read(enrich, save, monkeypatch, name):
    monkeypatch.setattr(_lines, "SMALLEST_PART", 700)
    rows = records(*range(23))
    data = parquet(pa.Table.from_pylist(rows), row_group_size=3) if "parquet" in name else jsonl(rows)
    save(gzip.compress(data) if name.endswith(".gz") else data, f"in/{name}")
    enrich("--rows-per-file", 5, "--format", "jsonl")
    pieces = [lines_of(path) for path in data_files(enrich.output).values()]
    assert pieces == [enriched(rows[start : start + 5]) for start in range(0, 23, 5)]


def test_blank_lines_may_fill_whole_pieces(enrich, save, monkeypatch):
    monkeypatch.setattr(_lines, "SMALLEST_PART", 100)
    save(b"\n" * 7 + jsonl(records(1)) + b"\n" * 7 + jsonl(records(2)) + b"\n" * 120, "in/a.jsonl")
    enrich("--rows-per-file", 3)
    assert enrich.rows() == enriched(records(1, 2)) and len(data_files(enrich.output)) == 2
    assert enrich("--rows-per-file", 3)["status"] == "skipped"


def test_every_row_is_in_the_parts_of_exactly_one_task():
    rng = random.Random(0)
    source = Source(InputFile("a", 1, named=True), "")
    for _ in range(300):
        size, rows = rng.randint(1, 6), rng.randint(1, 40)
        starts = [1, *sorted(rng.choices(range(1, rows + 2), k=rng.randint(0, 8))), rows + 1]
        parts = [Part("a", start, end, first=start) for start, end in pairwise(starts)]
        made = [
            position
            for task in plan_tasks(source, parts, size, workers=rng.choice([1, 2, None]))
            for part in task.parts
            for position in range(part.start, part.end)
            if task.first <= (position - 1) // size < (rows if task.end is None else task.end)
        ]
        assert made == list(range(1, rows + 1))


def test_files_without_types_get_one_schema(enrich, save):
    first = [{"id": 1, "text": FERRY, "score": 1, "note": None, "tags": [], "odd": 1}]
    second = [{"text": FERRY, "id": 2, "score": 0.5, "note": 3, "tags": ["a"], "odd": {"b": 2}, "more": True}]
    save(jsonl(first), "in/a.jsonl")
    save(jsonl(second), "in/b.jsonl")
    [warning] = enrich("--format", "parquet")["warnings"]
    assert "written as JSON text" in warning and "'odd'" in warning
    one, other = map(pq.read_schema, data_files(enrich.output).values())
    assert one == other and one.names == [*first[0], "more", *NEW]
    assert enrich.rows() == enriched([first[0] | {"odd": "1", "more": None}, second[0] | {"odd": '{"b":2}'}])


def test_later_files_may_add_fields_but_not_change_a_type(enrich, save):
    save(jsonl([{"text": FERRY, "n": 1, "by": {"name": "A"}}]), "in/a.jsonl")
    enrich("--format", "parquet")
    save(jsonl([{"text": FERRY, "by": {"desk": "port"}, "late": True}]), "in/b.jsonl")
    enrich("--format", "parquet")
    assert pq.read_schema(enrich.output / "b.jsonl-00000.parquet").field("n").type == pa.int64()
    before = contents(enrich.output)
    save(jsonl([{"text": FERRY, "n": 1.5}]), "in/c.jsonl")
    assert "'n' is int64 in the files that are written" in enrich.fails("bad_data", "--format", "parquet")
    assert contents(enrich.output) == before
    enrich("--format", "parquet", "--overwrite")
    assert [row["n"] for row in enrich.rows()] == [1.0, None, 1.5]


def test_a_feed_becomes_parquet(enrich, save):
    item = f"<item><title>Ferry</title><guid>a</guid><description>{FERRY}</description></item>"
    save(f'<rss version="2.0"><channel><title>Post</title>{item}</channel></rss>'.encode(), "in/post.xml")
    enrich("--text-field", "body")  # which is for the run's other files
    assert list(data_files(enrich.output)) == ["post.xml-00000.parquet"]
    [row] = enrich.rows()
    assert (row["title"], row["summary"]) == ("Ferry", added_to(FERRY)["summary"])


def test_the_columns_that_are_read_and_added_can_be_named(enrich, save):
    rows = [{"page": {"body": f"<p>{FERRY}</p>"}, "ask": ask, "head": "Ferry"} for ask in ("buses", "parts")]
    save(parquet(pa.Table.from_pylist(rows)), "in/a.parquet")
    read = ["--text-field", "page.body", "--html", "--query-field", "ask", "--title-field", "head"]
    added = ["--output-field", "gist", "--keyphrases-field", "topics", "--relevance-field", "match"]
    status = enrich(*read, *added, "--language-field", "lang")
    assert status["warnings"] == ["no row has the field 'lang'"]
    for given, made in zip(rows, enrich.rows(), strict=True):
        document = Document("", FERRY, title="Ferry", query=given["ask"])
        row = summarize(document, max_sentences=1, keyphrases=2, language="en")
        topics = [phrase.text for phrase in row.keyphrases]
        assert made == given | {"gist": row.summary, "topics": topics, "match": row.relevance}
        assert given["ask"] in made["gist"]


def test_a_partition_is_a_field_that_can_be_read(enrich, save):
    save(jsonl([{"text": FERRY}]), "in/topic=buses/a.jsonl")
    enrich("--query-field", "topic", "--keyphrases", 0)
    assert enrich.rows() == [{"text": FERRY, "summary": "The council hired buses to replace the ferry."}]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl", jsonl([{"text": FERRY}, {"text": FERRY, "Summary": "theirs"}])),
        ("a.parquet", parquet(pa.table({"text": [FERRY], "keyphrases": ["theirs"]}))),
        ("summary=theirs/a.jsonl", jsonl([{"text": FERRY}])),
    ],
    ids=["jsonl", "parquet", "partition"],
)
def test_a_column_is_never_replaced(enrich, save, name, data):
    save(data, f"in/{name}")
    assert "already has a column" in enrich.fails("bad_data", "--reject-bad-files")
    assert enrich.rows() == []
    enrich("--output-field", "gist", "--keyphrases-field", "topics")


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_a_mistyped_text_field_fails_and_can_be_corrected(enrich, save, name):
    rows = [{"body": text_of(1)}]
    save(jsonl(rows) if name == "a.jsonl" else parquet(pa.Table.from_pylist(rows)), f"in/{name}")
    assert "no text field 'text'; the fields are: body" in enrich.fails("bad_data")
    enrich("--text-field", "body")
    assert enrich.rows() == [rows[0] | added_to(text_of(1))]


def test_an_oversized_text_keeps_its_typed_row(enrich, save):
    save(parquet(pa.table({"text": [FERRY * 3, FERRY]})), "in/a.parquet")
    assert enrich("--max-record-bytes", 300)["counts"]["null_too_large"] == 1
    assert [row["summary"] is None for row in enrich.rows()] == [True, False]


def test_a_bad_file_does_not_hold_up_the_others(enrich, save):
    whole = parquet(pa.Table.from_pylist(records(1)))
    save(whole[:-20], "in/a.parquet")
    save(jsonl(records(2, 3)), "in/b.jsonl")
    save(b"Made up for a test.", "in/README.md")
    message = enrich.fails("bad_data")
    assert "a.parquet: truncated or damaged Parquet" in message and "--reject-bad-files" in message
    assert enrich.rows() == enriched(records(2, 3)) and not (enrich.output / "_manifest.json").exists()

    status = enrich("--reject-bad-files")
    assert (
        "0 enriched, 1 unchanged, 0 removed, 2 skipped." in status["message"] and len(status["warnings"]) == 2
    )
    assert [reject["reason"] for reject in enrich.rejects()] == ["bad_file"]
    save(whole, "in/a.parquet")
    enrich()
    assert enrich.rows() == enriched(records(1, 2, 3)) and not (enrich.output / "_rejects").exists()


def test_a_file_that_is_cut_short_is_never_taken_for_done(enrich, save):
    save(gzip.compress(jsonl(records(*range(12))))[:-8], "in/a.jsonl.gz")
    for _ in range(2):
        assert "truncated or damaged gzip" in enrich.fails("bad_data", "--rows-per-file", 5)


def test_empty_input_fails_unless_it_is_allowed(enrich, save):
    enrich.fails("no_input")
    save(b"", "in/a.jsonl")
    enrich.fails("no_input")
    assert enrich("--allow-empty")["counts"]["read"] == 0


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        (["in/dt=1/a.jsonl"], ["dt=1/a-00000.jsonl"]),
        (["in/dt=1"], ["dt=1/a-00000.jsonl"]),
        (["in/dt=*/a.jsonl"], ["dt=1/a-00000.jsonl", "dt=10/a-00000.jsonl"]),
        (["in/dt=10*"], ["dt=10/a-00000.jsonl"]),
        (["in/dt=1", "in/dt=10/"], ["dt=1/a-00000.jsonl", "dt=10/a-00000.jsonl"]),
        (["in/[2]"], ["a-00000.jsonl"]),
        (["in/dt=1", "in/_raw/_a.jsonl"], ["dt=1/a-00000.jsonl", "raw/a-00000.jsonl"]),
    ],
)
def test_the_output_mirrors_the_paths_as_typed(enrich, save, tmp_path, typed, names):
    for name in ("dt=1/a.jsonl", "dt=10/a.jsonl", "[2]/a.jsonl", "_raw/_a.jsonl"):
        save(jsonl(records(1)), f"in/{name}")
    enrich(input=[f"{tmp_path}/{path}" for path in typed])
    assert list(data_files(enrich.output)) == names


def test_two_files_never_share_an_output(enrich, save):
    paths = [save(jsonl(records(1)), f"in/{name}") for name in ("a.jsonl", "_a.jsonl")]
    assert "same output file" in enrich.fails("bad_data", input=paths)


@pytest.mark.parametrize(
    "flags",
    [
        ["--output-field", "keyphrases"],
        ["--relevance-field", "match"],
        ["--query", "ferry", "--query-field", "ask"],
        ["--input-format", "ledger"],
        ["--keep", "id"],
    ],
)
def test_wrong_usage_writes_nothing(enrich, save, flags):
    save(jsonl(records(1)), "in/a.jsonl")
    enrich.fails("usage", *flags)
    assert not enrich.output.exists()

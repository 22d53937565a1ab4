"""Parquet as it really comes. All texts are invented."""

import json
import tracemalloc
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading_support import EXPECTED, RECORDS, Reading, parquet, seeded

from beamsum.core.inputs import DataError
from beamsum.schemas import Document
from beamsum.transforms.reading._lakehouse import only_live
from beamsum.transforms.reading.base import InputFile, Part, ReadSettings
from beamsum.transforms.reading.formats import _parquet


def test_parquet_types_and_only_the_needed_columns(save, monkeypatch):
    table = pa.table(
        {
            "ID": pa.array([Decimal(1), Decimal(2)], pa.decimal128(10, 0)),
            "body": pa.array([{"text": "One.", "html": "<p>"}, {"text": None, "html": ""}]),
            "title": pa.array(["A", None], pa.large_string()),
            "source": pa.array(["Post", "Post"]).dictionary_encode(),
            "published": pa.array([1772721000123456789] * 2, pa.timestamp("ns", "Asia/Tokyo")),
            "tags": pa.array([[("desk", "port")], []], pa.map_(pa.string(), pa.string())),
            "image": [b"\xff", b"\xfe"],
        }
    )
    reading = Reading(
        save(parquet(table), "a.parquet"), text_field="Body.Text", keep=["tags.desk", "published"]
    )
    kept = {"tags.desk": "port", "published": datetime(2026, 3, 5, 14, 30, 0, 123456, UTC)}
    assert reading.documents == [
        Document("1", "One.", "A", published="2026-03-05T14:30:00Z", source="Post", fields=kept)
    ]
    [reject] = reading.rejects
    assert (reject.position, reject.id, reject.reason) == (2, "2", "empty_text")
    assert json.loads(reject.record)["body"] == {"text": None} and "image" not in reject.record


@pytest.mark.parametrize(("time", "zone"), [(2**62, None), (0, "Nowhere/Land")])
def test_parquet_values_that_python_cannot_hold_cost_only_themselves(save, time, zone):
    texts = pa.array([b"One.", b"\xff"]).view(pa.string())
    table = pa.table({"text": texts, "published": pa.array([time, 0], pa.timestamp("us", zone))})
    reading = Reading(save(parquet(table), "a.parquet"))
    assert [(document.text, document.published) for document in reading.documents] == [("One.", None)]
    assert [reject.reason for reject in reading.rejects] == ["wrong_type"]
    assert reading.tally.counts["unreadable_dates"] == 1


@seeded
@given(rows=st.integers(1, 60), per_group=st.integers(1, 60))
def test_parquet_parts_give_each_row_once_with_its_number(save, monkeypatch, rows, per_group):
    monkeypatch.setattr(_parquet, "ROWS_PER_PART", 3)
    monkeypatch.setattr(_parquet, "_BATCH_ROWS", 4)
    table = pa.table({"id": range(1, rows + 1), "text": ["Text."] * rows})
    reading = Reading(save(parquet(table, row_group_size=per_group), "a.parquet"))
    assert [(int(d.id), d.position) for d in reading.placed] == [(row, row) for row in range(1, rows + 1)]
    assert len(reading.parts) > 1 or rows <= 3


def test_strings_that_are_not_marked_as_such(save):
    table = pa.Table.from_pylist(RECORDS)
    table = table.cast(pa.schema((name, pa.binary()) for name in table.column_names))
    assert Reading(save(parquet(table), "a.parquet")).documents == EXPECTED


def test_a_file_without_the_sentences_column_is_split_as_usual(save):
    reading = Reading(save(parquet(pa.Table.from_pylist(RECORDS)), "a.parquet"), sentences_field="parts")
    assert (reading.documents, reading.tally.warnings) == (EXPECTED, ["no record has the field 'parts'"])


@pytest.mark.parametrize("keeps_type", [False, True])
@pytest.mark.parametrize("column", ["text", "title"])
def test_an_oversized_value_that_many_rows_repeat_is_not_held_for_each(save, monkeypatch, column, keeps_type):
    monkeypatch.setattr(_parquet, "_WORST_BATCH_BYTES", 1 << 20)
    values = pa.DictionaryArray.from_arrays([0] * 300 + [1] * 100, ["Buses ran.", "a" * 400_000])
    table = pa.table({"id": range(400), "text": ["Buses ran."] * 400} | {column: values})
    path = save(parquet(table, compression="zstd", store_schema=keeps_type), "a.parquet")
    tracemalloc.start()
    reading = Reading(path, max_record_bytes=100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(reading.documents) == 300 and peak < 8_000_000
    assert [(row.id, row.reason, row.record) for row in reading.rejects] == [
        (str(key), "too_large", "a" * 1000) for key in range(300, 400)
    ]


def test_a_huge_column_of_oversized_rows_is_refused_unread(save, monkeypatch):
    monkeypatch.setattr(_parquet, "_LARGEST_OVERSIZED_COLUMN", 10_000)
    table = pa.table({"text": ["a" * 2000] * 10, "image": [b"a" * 9000] * 10})
    path = save(parquet(table, use_dictionary=False, write_statistics=False), "a.parquet")
    with pytest.raises(DataError, match=r"a\.parquet: a row group unpacks to .*--max-record-bytes"):
        Reading(path, max_record_bytes=1000)
    assert len(Reading(path, max_record_bytes=3000).documents) == 10


DATA = "lake/news/data/day=1/part-0.parquet"


@pytest.mark.parametrize("given", [".", "lake/news", "lake/news/data/day=1", DATA, "**/*.parquet", "link"])
@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/00000000000000000000.json", "a Delta Lake"),
        (".hoodie/hoodie.properties", "a Hudi"),
        ("metadata/v3.metadata.json", "an Iceberg"),
        ("metadata/00001-5f1c-77aa.gz.metadata.json", "an Iceberg"),
    ],
)
def test_a_table_with_a_log_is_refused_by_name(save, tmp_path, log, kind, given):
    (tmp_path / "link").symlink_to(save(parquet(pa.Table.from_pylist(RECORDS)), DATA))
    save(b"{}", f"lake/news/{log}")
    with pytest.raises(DataError, match=f"lake/news is {kind} table"):
        Reading(tmp_path / given)


def test_parquet_beside_a_table_or_other_metadata_is_read(save):
    save(b"{}", "table/_delta_log/0.json")
    save(b"{}", "metadata/crawl.metadata.json")
    assert Reading(save(parquet(pa.Table.from_pylist(RECORDS)), "export/a.parquet")).documents == EXPECTED


def test_a_remote_table_is_found_without_a_request_for_each_partition(monkeypatch):
    asked = []

    def list_files(folder):
        asked.append(folder)
        if folder.startswith("s3://lake/_"):
            raise DataError("access denied")
        return {f"{folder}/v1.metadata.json": 2} if folder == "s3://lake/news/metadata" else {}

    monkeypatch.setattr("beamsum.transforms.storage.list_files", list_files)
    only_live([InputFile(f"s3://lake/plain/day={day}/a.parquet", 1, False) for day in range(99)], [], [])
    assert len(asked) == 12
    with pytest.raises(DataError, match="s3://lake/news is an Iceberg table"):
        only_live([InputFile("s3://lake/news/data/a.avro", 1, True)], [], [])


def log_batch(save, name, *files):
    """Logs files as Spark does, under the address that the stream's folder had then."""
    entries = [{"path": f"s3a://lake/then/{file}", "size": 1, "action": "add"} for file in files]
    return save("\n".join(["v1", *map(json.dumps, entries)]).encode(), f"stream/_spark_metadata/{name}")


@pytest.mark.parametrize("extension", ["parquet", "json"])
def test_only_the_files_that_a_spark_stream_committed_are_read(save, tmp_path, extension):
    paths = {}
    for key in ("expired", "old", "failed", "new"):
        row = {"id": key, "text": "Buses ran."}
        data = parquet(pa.Table.from_pylist([row])) if extension == "parquet" else json.dumps(row).encode()
        paths[key] = save(data, f"stream/desk=a b/{key}.{extension}")
    log_batch(save, "8", f"desk=a%20b/expired.{extension}")
    log_batch(save, "9.compact", f"desk=a%20b/old.{extension}")
    last = log_batch(save, "10", f"desk=a%20b/new.{extension}")
    log_batch(save, ".11.f3a1.tmp", f"desk=a%20b/failed.{extension}")
    for path in (".", "stream", "stream/desk=a b", f"**/*.{extension}"):
        assert [each.id for each in Reading(tmp_path / path).documents] == ["new", "old"]
    with pytest.raises(DataError, match="never committed"):
        Reading(paths["failed"])
    last.write_bytes(last.read_bytes()[:-5])
    with pytest.raises(DataError, match="10, in the log of a Spark stream, is damaged"):
        Reading(tmp_path / "stream")


@pytest.mark.parametrize("nest", [lambda value: value, lambda value: value and [{"part": value}]])
def test_a_long_value_that_rows_repeat_makes_the_batches_short(save, monkeypatch, nest):
    monkeypatch.setattr(_parquet, "_WORST_BATCH_BYTES", 1 << 20)
    values = [None] * 100 + ["a"] * 100 + ["a" * 100_000] * 100
    path = save(parquet(pa.table({"text": list(map(nest, values))})), "a.parquet")
    sizes = [len(batch) for _, batch in _parquet.read_columns(Part(str(path)), ReadSettings())]
    assert (max(sizes), sum(sizes)) == (10, 300)

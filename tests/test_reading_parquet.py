"""Parquet as it really comes. All texts are invented."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading_support import EXPECTED, RECORDS, Reading, parquet, seeded

from beamsum.schemas import Document
from beamsum.transforms.reading.formats import _parquet


def test_parquet_types_and_only_the_needed_columns(save, monkeypatch):
    table = pa.table(
        {
            "ID": pa.array([Decimal(1), Decimal(2)], pa.decimal128(10, 0)),
            "body": pa.array([{"text": "One.", "html": "<p>"}, {"text": None, "html": ""}]),
            "title": pa.array(["A", "B"], pa.large_string()),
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

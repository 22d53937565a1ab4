"""Avro files. All texts are invented."""

import io
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reading_support import EXPECTED, RECORDS, Reading, avro

from beamsum.core.inputs import DataError
from beamsum.transforms.reading.base import _lines

FIELDS = dict.fromkeys(RECORDS[0], ["null", "string"])  # noqa: RUF024
MANY = avro(
    {"text": "string"}, [{"text": f"Bus {number} ran."} for number in range(1, 701)], sync_interval=4000
)


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"])
def test_each_codec_under_any_name(save, codec):
    assert Reading(save(avro(FIELDS, RECORDS, codec=codec), "part-0").parent).documents == EXPECTED


def test_workers_share_the_blocks(save, monkeypatch):
    monkeypatch.setattr(_lines, "SMALLEST_PART", 4)
    reading = Reading(save(MANY, "a.avro"), workers=2)
    assert len(reading.parts) == 2
    found = sorted((document.position, document.text) for document in reading.placed)
    assert found == [(number, f"Bus {number} ran.") for number in range(1, 701)]


def test_a_cut_within_a_block_is_never_taken_for_the_end(save):
    second = list(fastavro.block_reader(io.BytesIO(MANY)))[1].offset
    for cut in (0, 3, 40, second - 1, second + 1, second + 2, second + 3, len(MANY) - 30):
        with pytest.raises(DataError, match=r"a\.avro: truncated or damaged Avro"):
            Reading(save(MANY[:cut], "a.avro"))


def test_enrich_keeps_the_types(enrich, save):
    time = datetime(2031, 3, 1, 6, tzinfo=UTC)
    decimal = {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}
    author = {"type": "record", "name": "a.Author", "fields": [{"name": "fee", "type": ["null", decimal]}]}
    fee, nested = {"fee": Decimal("1.50")}, pa.struct({"fee": pa.decimal128(9, 2)})
    columns = {  # the Avro type and value, then the Arrow type and value
        "text": ("string", "Buses ran.", pa.string(), "Buses ran."),
        "at": ({"type": "long", "logicalType": "timestamp-millis"}, time, pa.timestamp("ms", "UTC"), time),
        "day": ({"type": "int", "logicalType": "date"}, date(2031, 3, 1), pa.date32(), date(2031, 3, 1)),
        "author": (author, fee, nested, fee),
        "others": ({"type": "array", "items": "a.Author"}, [fee], pa.list_(nested), [fee]),
        "n": ({"type": "map", "values": "int"}, {"a": 1}, pa.map_(pa.string(), pa.int32()), [("a", 1)]),
        "key": ({"type": "string", "logicalType": "uuid"}, UUID(int=1), pa.string(), str(UUID(int=1))),
        "desk": ({"type": "enum", "name": "Desk", "symbols": ["port"]}, "port", pa.string(), "port"),
        "wide": (["int", "long"], 2**40, pa.int64(), 2**40),
        "mixed": (["string", "int"], 7, pa.string(), "7"),
        "parent": (["null", "Row"], None, pa.string(), None),
    }
    fields, given, types, expected = ({name: each[at] for name, each in columns.items()} for at in range(4))
    path = save(avro(fields, [given]), "in/a.avro")
    save(avro(fields, []), "in/b.avro")
    enrich()
    made = pq.read_table(enrich.output).drop_columns(["summary", "keyphrases"])
    assert made.schema.equals(pa.schema(types)) and made.to_pylist() == [expected]
    reading = Reading(path, date_field="at", keep=["author.fee"])
    [document] = reading.documents
    assert (document.published, document.fields) == ("2031-03-01T06:00:00Z", {"author.fee": fee["fee"]})
    assert reading.tally.declared_types == {"author.fee": {pa.decimal128(9, 2)}}


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ({"type": "int", "logicalType": "date"}, -800_000),
        (["null", {"type": "long", "logicalType": "timestamp-micros"}], 2**62),
        ({"type": "array", "items": {"type": "string", "logicalType": "uuid"}}, [""]),
        ({"type": "fixed", "name": "Span", "size": 12, "logicalType": "duration"}, bytes(12)),
    ],
)
def test_a_value_that_python_cannot_hold_spoils_no_file(save, monkeypatch, kind, value):
    for name in list(fastavro.write.LOGICAL_WRITERS):
        monkeypatch.delitem(fastavro.write.LOGICAL_WRITERS, name)
    data = avro({"text": "string", "other": kind}, [{"text": "One.", "other": value}])
    assert [document.text for document in Reading(save(data, "a.avro")).documents] == ["One."]

"""From ledger version 1, whose stamps were a size and a time, and so prove nothing about a source's rows.

But a piece holds the rows that it was made from. Where they are still the source's, the piece gets a receipt
of this version, and nothing is summarized again. Any other piece is left to be found stale.
"""

import io
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq

from beamsum.core.inputs import BadRecord, parse_json
from beamsum.transforms import storage
from beamsum.transforms.enrich._job import Job, Source, hash_of
from beamsum.transforms.enrich._ledger import Receipt
from beamsum.transforms.enrich._tasks import Row, Task, TaskReader
from beamsum.transforms.enrich._writers import JsonWriter, ParquetWriter, has_only_int96_times
from beamsum.transforms.reading import PlanParts, to_records
from beamsum.transforms.reading.base import Format, Part
from beamsum.transforms.reading.formats import JSON_LINES, PARQUET
from beamsum.transforms.writing import ARROW_ERRORS

Unproven = dict[str, tuple[Source, list[Receipt]]]  # by the source's path


@dataclass(eq=False, repr=False)
class RenewReceipts(beam.PTransform):
    """Compares the pieces of old receipts with their sources, and leaves a new receipt where they agree."""

    unproven: Unproven
    job: Job

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[None]:
        files = [source.file for source, _ in self.unproven.values()]
        return (
            begin
            | PlanParts(files, self.job.reading, shares=1)
            | "Compare" >> beam.Map(_renew, self.unproven, self.job)
        )


def _renew(parts: list[Part], unproven: Unproven, job: Job) -> None:
    source, receipts = unproven[parts[0].path]
    reader = TaskReader(Task(source, parts, 0, None), job)
    for receipt, rows in _with_rows(receipts, reader):
        ends_alike = reader.has_ended or not receipt.is_last
        if ends_alike and not reader.problem and _holds(receipt, rows, source, parts[0].format, job):
            hashes = {name: hash_of(job.folder.locate(name)) for name in receipt.files}
            replace(receipt, stamp=source.stamp, hashes=hashes).save(job.folder)


def _with_rows(receipts: list[Receipt], reader: TaskReader) -> Iterator[tuple[Receipt, list[Row]]]:
    by_piece = {receipt.piece: receipt for receipt in receipts}
    for number, rows in reader.pieces():
        if number in by_piece:
            yield by_piece.pop(number), list(rows)
    yield from ((receipt, []) for receipt in by_piece.values())  # a source may end with an empty piece


def _holds(receipt: Receipt, rows: list[Row], source: Source, format: Format | None, job: Job) -> bool:
    """Whether writing these rows again, with the piece's own summaries, gives the piece."""
    good = [row for row in rows if not isinstance(row.record, BadRecord)]
    if (len(good), len(rows) - len(good)) != (
        receipt.counts.get("used", 0),
        receipt.counts.get("rejected", 0),
    ):
        return False
    if not (good and format):
        return not receipt.files  # such a piece costs nothing to make again
    name = source.output(receipt.piece, job.format_for(format))
    if name not in receipt.files:
        return False
    stored, again, new = storage.read_bytes(job.folder.locate(name)), io.BytesIO(), list(job.columns.types)
    try:
        if job.format_for(format) == "jsonl":
            records = map(parse_json, map(bytes.decode, stored.split(b"\n")[:-1]))
            added = [{column: record[column] for column in new} for record in records]
            JsonWriter(again, keeps_lines=format == JSON_LINES).write(good, added)
            return again.getvalue() == stored
        old = _table_in(stored)
        schema = old.drop_columns(new).schema if good[0].batch is None else good[0].batch.schema
        as_int96 = format == PARQUET and has_only_int96_times(source.file.path)
        with closing(ParquetWriter(again, schema, job.columns, as_int96)) as writer:
            writer.write(good, old.select(new).to_pylist())
        has_every_column = all(row.record.keys() <= set(schema.names) for row in good)
        return has_every_column and _are_equal(_table_in(again.getvalue()), old)
    except (ValueError, KeyError, *ARROW_ERRORS):
        return False


def _table_in(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read()


def _are_equal(one: pa.Table, other: pa.Table) -> bool:
    """Arrow's quick test fails on NaN, and on the same values under different dictionaries."""
    if one.schema != other.schema:
        return False
    unlike = [name for name in one.schema.names if one[name] != other[name]]
    return _spelled(one.select(unlike)) == _spelled(other.select(unlike))


def _spelled(table: pa.Table) -> list[str]:
    return [repr(record) for batch in table.to_batches() for record in to_records(batch)]

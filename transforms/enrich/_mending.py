"""Work on pieces that are done, in which nothing is summarized.

A piece of ledger version 1 has no keys, and its stamp was a size and a time, which prove nothing about its
source. But it holds the rows that it was made from. These give its keys, and where they are still the
source's, it gets the source's stamp. Any other piece is left to be found stale, and its results are reused.

A piece that is older than the table's schema gets the columns that it lacks.
"""

import io
from collections.abc import Container, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq

from beamsum.core.inputs import BadRecord, content_id
from beamsum.transforms import storage
from beamsum.transforms.enrich._delta import name_in_delta
from beamsum.transforms.enrich._job import Job, Source, hash_of
from beamsum.transforms.enrich._ledger import RETYPED, Receipt, in_the_way
from beamsum.transforms.enrich._reuse import NO_KEY, keys_of, save_keys, stored_records, stored_results
from beamsum.transforms.enrich._schema import TableSchema, has_only_int96_times
from beamsum.transforms.enrich._tasks import Batch, Row, Task, TaskReader, batch_of
from beamsum.transforms.enrich._writers import JsonWriter, ParquetWriter, piece_schema
from beamsum.transforms.reading import PlanParts, open_parquet, to_records
from beamsum.transforms.reading.base import Format, Part, partition_fields
from beamsum.transforms.reading.formats import JSON_LINES, PARQUET
from beamsum.transforms.writing import ARROW_ERRORS

# A widened piece waits here while its receipt is replaced, so that the next run can finish the move.
WAITING = "_enrich/waiting"

_UNREADABLE = (ValueError, KeyError, *ARROW_ERRORS)


@dataclass(eq=False, repr=False)
class RenewReceipts(beam.PTransform):
    """Leaves a new receipt for each old one. `receipts` are by the name of a source, which may be gone."""

    receipts: dict[str, list[Receipt]]
    sources: list[Source]
    root: str
    job: Job

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[None]:
        known = [source for source in self.sources if source.name in self.receipts]
        names = {source.name for source in known}
        others = [one for name, receipts in self.receipts.items() if name not in names for one in receipts]
        _ = begin | "Others" >> beam.Create(others) | "AddKeys" >> beam.Map(_renew, self.root, None, self.job)
        pairs = {source.file.path: (source, self.receipts[source.name]) for source in known}
        return (
            begin
            | PlanParts([source.file for source in known], self.job.reading, shares=1)
            | "Compare" >> beam.Map(_compare, pairs, self.root, self.job)
        )


def _renew(receipt: Receipt, root: str, format: Format | None, job: Job) -> None:
    """Saves a receipt with the hashes of its files, and with keys if their rows can be read."""
    hashes = receipt.hashes or {name: hash_of(job.folder.locate(name)) for name in receipt.files}
    keys = None
    if receipt.data:
        content = storage.read_bytes(job.folder.locate(receipt.data))
        with suppress(*_UNREADABLE):
            results = stored_results(content, receipt.data, job.columns.schema)
            fields = job.columns_for(format).read
            if receipt.data.endswith(".jsonl"):
                batch = Batch([], fields, [Row(0, record) for record in stored_records(content)])
            else:
                batch = Batch([], fields, [], _table_in(content))
            made = keys_of(batch, partition_fields(root + receipt.source) | receipt.partition, job, format)
            pairs = zip(made, results[job.columns.written_field or 0].is_valid().to_pylist(), strict=True)
            keys = save_keys([key if has_result else NO_KEY for key, has_result in pairs], job.folder)
    replace(receipt, hashes=hashes, keys=keys).save(job.folder)


def _compare(parts: list[Part], pairs: dict[str, tuple[Source, list[Receipt]]], root: str, job: Job) -> None:
    (source, receipts), format = pairs[parts[0].path], parts[0].format
    reader = TaskReader(Task(source, parts, 0, None), job)
    for receipt, rows in _with_rows(receipts, reader):
        is_unproven = receipt.hashes is None and not reader.problem
        ends_alike = reader.has_ended or not receipt.is_last
        if is_unproven and ends_alike and _holds(receipt, rows, source, format, job):
            receipt = replace(receipt, stamp=source.stamp)
        _renew(receipt, root, format, job)


def _with_rows(receipts: list[Receipt], reader: TaskReader) -> Iterator[tuple[Receipt, list[Any]]]:
    by_piece = {receipt.piece: receipt for receipt in receipts}
    for number, rows in reader.pieces():
        if number in by_piece:
            yield by_piece.pop(number), list(rows)
    yield from ((receipt, []) for receipt in by_piece.values())  # a source may end with an empty piece


def _holds(receipt: Receipt, rows: list[Any], source: Source, format: Format | None, job: Job) -> bool:
    """Whether writing these rows again, with the piece's own summaries, gives the piece."""
    good = [row for row in rows if not (isinstance(row, Row) and isinstance(row.record, BadRecord))]
    if len(rows) - len(good) != receipt.counts.get("rejected", 0):
        return False
    if not (good and format):
        return not receipt.files  # such a piece costs nothing to make again
    if receipt.data != source.output(receipt.piece, job.format_for(format)):
        return False
    stored, again, batch = (
        storage.read_bytes(job.folder.locate(receipt.data)),
        io.BytesIO(),
        batch_of(good, []),
    )
    try:
        added = stored_results(stored, receipt.data, job.columns.schema)
        if job.format_for(format) == "jsonl":
            JsonWriter(again, keeps_lines=format == JSON_LINES).write(batch, added)
            return again.getvalue() == stored
        old = _table_in(stored)
        table = TableSchema(old.drop_columns(added.schema.names).schema)
        own = None if batch.table is None else batch.table.schema
        as_int96 = format == PARQUET and has_only_int96_times(source.file.path)
        with closing(ParquetWriter(again, own, table, job, as_int96)) as writer:
            writer.write(batch, added)
        return _are_equal(_table_in(again.getvalue()), old)
    except _UNREADABLE:
        return False


def _table_in(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content), coerce_int96_timestamp_unit="us").read(use_threads=False)


def _are_equal(one: pa.Table, other: pa.Table) -> bool:
    """Arrow's quick test fails on NaN, and on the same values under different dictionaries."""
    if one.schema != other.schema:
        return False
    unlike = [name for name in one.schema.names if one[name] != other[name]]
    return _spelled(one.select(unlike)) == _spelled(other.select(unlike))


def _spelled(table: pa.Table) -> list[str]:
    return [repr(record) for batch in table.to_batches() for record in to_records(batch)]


@dataclass(eq=False, repr=False)
class WidenPieces(beam.PTransform):
    """Brings some pieces to the table's schema. It reads no source, since those may have expired."""

    receipts: list[Receipt]
    table: TableSchema
    job: Job

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[None]:
        return begin | beam.Create(self.receipts) | "Widen" >> beam.Map(_widen, self.table, self.job)


def _widen(receipt: Receipt, table: TableSchema, job: Job) -> None:
    folder, path, new = job.folder, job.folder.locate(receipt.data), job.columns.schema
    if (earlier := receipt.earlier_try(folder)) and earlier.schema == table.id:  # the runner repeats this
        finish_moves([earlier], storage.list_files(folder.locate(WAITING)), job)
        return
    receipt = replace(receipt, schema=table.id)
    with open_parquet(path) as parquet:
        stored = parquet.schema_arrow
    own = pa.schema([column for column in stored if column.name not in new.names], stored.metadata)
    if not job.is_delta and piece_schema(own, table, job) == stored:
        receipt.save(folder)
        return
    content = storage.read_bytes(path)
    if sha256(content).hexdigest() != receipt.hash:
        raise in_the_way(receipt.data, folder)
    with closing(ParquetWriter(again := io.BytesIO(), own, table, job, has_only_int96_times(path))) as writer:
        writer.write(Batch([], [], [], _table_in(content)), stored_results(content, receipt.data, new))
    hash = sha256(again.getvalue()).hexdigest()
    name = name_in_delta(receipt, hash) if job.is_delta else receipt.data
    sizes = {other: size for other, size in receipt.files.items() if other != receipt.data}
    hashes = {other: (receipt.hashes or {})[other] for other in sizes}
    examples = {
        RETYPED + column: (storage.shown(receipt.source), 0, f"the column {column!r} {change}")
        for column, change in writer.retyped.items()
    }
    receipt = replace(
        receipt,
        files=sizes | {name: again.tell()},
        hashes=hashes | {name: hash},
        examples=examples | receipt.examples,
    )
    folder.replace(_waiting(receipt), again.getvalue())
    receipt.save(folder)
    storage.move([(folder.locate(_waiting(receipt)), folder.locate(name))])


def _waiting(receipt: Receipt) -> str:
    return f"{WAITING}/{content_id(receipt.hash, receipt.data)}"


def finish_moves(receipts: list[Receipt], waiting: Container[str], job: Job) -> None:
    """Moves each widened piece into place that has its receipt, but is still among the `waiting` paths."""
    moves = [(job.folder.locate(_waiting(one)), job.folder.locate(one.data)) for one in receipts]
    storage.move([move for move in moves if move[0] in waiting])

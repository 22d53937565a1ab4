"""Tasks that each make whole pieces of a source, and their rows with all their columns.

    rows    1 . . . . . . . . . . . . . . . . . . . . . . . . . . . ?
    parts   |    A    |    B    |    C    |    D    |       E       |
    pieces  |       0       |       1       |       2       |  3 ...
    tasks   | reads A and B | reads B to D  | reads D and E | reads E to its end

A task starts with the first piece that starts in a part. Pieces depend only on the positions of rows, so the
output is the same whatever the runner and the number of workers.
"""

import io
import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, pairwise, zip_longest
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from beamsum.core.inputs import BadRecord, DataError, Lookup, attempt, clean_value, kind_of
from beamsum.core.summary import size_of, size_of_row
from beamsum.transforms.enrich._job import Job, Partition, Source
from beamsum.transforms.reading import file_problem, open_parquet
from beamsum.transforms.reading.base import Format, Part, only_fields, to_records
from beamsum.transforms.reading.formats import PARQUET

_SMALLEST_SHARED = 1 << 18  # bytes; a smaller file has too few pieces to be worth reading twice
_MOST_SHARES = 8  # each of them reads the whole file
_OFFSETS = {pa.string(): np.int32, pa.large_string(): np.int64}
_BATCH_BYTES = 1 << 23  # a usual piece, so that its equal texts meet
_SAID_OTHERWISE = ("NONE", "INT", "ENUM")  # logical types that Arrow spells in another way


@dataclass(frozen=True)
class Task:
    """The pieces from `first` up to `end`, which is None for all the rest, and the parts that hold them.

    A source that can only be read from its start has `shares` tasks, which take its pieces in turn.
    """

    source: Source
    parts: list[Part]
    first: int
    end: int | None
    share: int = 0
    shares: int = 1


def _piece_of(position: int, rows_per_piece: int) -> int:
    return (position - 1) // rows_per_piece


def plan_tasks(source: Source, parts: list[Part], rows_per_piece: int, workers: int | None) -> Iterator[Task]:
    """Gives the tasks that make a source's missing pieces. `parts` are numbered, and in order.

    A task decodes a row group from its start, so there are no more than `workers`. None is for a cluster.
    """
    if len(parts) == 1:
        is_shared = parts[0].format and source.file.size >= _SMALLEST_SHARED
        shares = min(workers or 1, _MOST_SHARES) if is_shared else 1
        yield from (Task(source, parts, 0, None, share, shares) for share in range(shares))
        return
    starts = [part.first for part in parts]
    first_missing = next(piece for piece in count() if piece not in source.done)
    firsts = {_piece_of(start - 1, rows_per_piece) + 1 for start in starts[1:]}
    pieces = sorted({max(piece, first_missing) for piece in firsts} | {first_missing})
    pieces = pieces[:: math.ceil(len(pieces) / (workers or len(pieces)))]
    for first, end in zip_longest(pieces, pieces[1:]):
        if end is None or not source.done.issuperset(range(first, end)):
            start = max(bisect_right(starts, first * rows_per_piece + 1) - 1, 0) if first else 0
            stop = None if end is None else bisect_right(starts, end * rows_per_piece)
            yield Task(source, _joined(parts[start:stop]), first, end)


def _joined(parts: list[Part]) -> list[Part]:
    """Makes one part of those that follow each other in a row group."""
    joined = parts[:1]
    for part in parts[1:]:
        last = joined[-1]
        if part.format and part.format.batches and (last.block, last.end) == (part.block, part.start):
            joined[-1] = replace(last, end=part.end)
        else:
            joined.append(part)
    return joined


class Row(NamedTuple):
    """One record of a source, or a `BadRecord`, with its text in the file where the format has that."""

    position: int
    record: Any
    line: str | None = None


class TypedRows(NamedTuple):
    """Rows that follow each other, and that pass through as Arrow."""

    position: int
    batch: pa.RecordBatch


@dataclass(frozen=True)
class Batch:
    """Some of a piece's rows: a `table` of typed ones, or else `rows`. `fields` are those that are read."""

    positions: list[int]
    fields: list[str]
    rows: list[Row]
    table: pa.Table | None = None

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """Of typed rows, these have only the fields that are read."""
        if self.table is None:
            return [row.record for row in self.rows]
        return to_records(only_fields(self.table, self.fields)) or [{}] * len(self.table)

    @property
    def names(self) -> set[str]:
        return set().union(*self.records) if self.table is None else set(self.table.schema.names)

    def values(self, name: str, partition: Partition) -> list[Any]:
        """Each row's value of a field. Plain text stays Arrow's bytes, since a reused row needs no more."""
        if self.table is not None and self.table.schema.names.count(name) == 1:
            column = self.table[name]
            if column.type in _OFFSETS and not column.null_count:
                return [value for chunk in column.chunks for value in _bytes_of(chunk)]
        return [attempt(Lookup(partition | record).get, name) for record in self.records]


def _bytes_of(texts: pa.Array) -> list[memoryview]:
    _, offsets, data = texts.buffers()
    ends = np.frombuffer(offsets, _OFFSETS[texts.type], texts.offset + len(texts) + 1)[texts.offset :]
    view = memoryview(data or b"")
    return [view[start:end] for start, end in pairwise(ends.tolist())]


def in_batches(rows: Iterable[Row | TypedRows], fields: list[str]) -> Iterator[Batch]:
    held: list[Any] = []
    size = 0
    for row in rows:
        held.append(row)
        size += _size_of(row)
        if size >= _BATCH_BYTES:
            yield batch_of(held, fields)
            held, size = [], 0
    if held:
        yield batch_of(held, fields)


def _size_of(row: Row | TypedRows) -> int:
    if isinstance(row, TypedRows):
        return int(row.batch.get_total_buffer_size())
    return size_of(row.line) if row.line else size_of_row(row.record)


def batch_of(rows: list[Any], fields: list[str]) -> Batch:
    if isinstance(rows[0], Row):
        return Batch([row.position for row in rows], fields, rows)
    positions = [at for first, batch in rows for at in range(first, first + len(batch))]
    return Batch(positions, fields, [], pa.Table.from_batches(each.batch for each in rows))


class TaskReader:
    """Reads a task's parts once, from start to end. A fault in the file ends the rows, and sets `problem`.

    Attributes:
        schema: The types that the file declares, once a row or the end has been read.
        warnings: What the format said of faults that it read past.
    """

    def __init__(self, task: Task, job: Job) -> None:
        self.problem = task.parts[0].problem
        self.schema: pa.Schema | None = None
        self.warnings: list[str] = []
        self.task, self.job, self.format = task, job, task.parts[0].format
        self._rows = self._read()
        self._next = next(self._rows, None)

    @property
    def has_ended(self) -> bool:
        return self._next is None

    @cached_property
    def as_int96(self) -> bool:
        return self.format == PARQUET and has_only_int96_times(self.task.source.file.path)

    @cached_property
    def lost_types(self) -> dict[str, str]:
        """Says by column what a Parquet file declares, but Arrow cannot write again, such as an INTERVAL."""
        if self.format != PARQUET:
            return {}
        with open_parquet(self.task.source.file.path) as parquet:
            pq.ParquetWriter(again := io.BytesIO(), parquet.schema_arrow).close()
            leaves = list(zip(parquet.schema, pq.read_metadata(again).schema, strict=True))
        return {
            old.path: f"loses its Parquet type {old.logical_type}, and keeps the stored values"
            for old, new in leaves
            if old.logical_type.type not in _SAID_OTHERWISE and _meaning(old) != _meaning(new)
        }

    def pieces(self) -> Iterator[tuple[int, Iterator[Row | TypedRows]]]:
        """Gives each piece that the task must make, with its rows. One with only blank lines has none."""
        task = self.task
        for piece in count(task.first) if task.end is None else range(task.first, task.end):
            if piece % task.shares == task.share and piece not in task.source.done:
                yield piece, self._take(piece)
            for _ in self._take(piece):
                pass
            if self.has_ended and (self.problem or task.end is None):
                return

    def _take(self, piece: int) -> Iterator[Row | TypedRows]:
        """Reads to the end of a piece. A task's first part may start with rows of the piece before."""
        while self._next and (found := _piece_of(self._next.position, self.job.rows_per_file)) <= piece:
            if found == piece:
                yield self._next
            self._next = next(self._rows, None)

    def _read(self) -> Iterator[Row | TypedRows]:
        try:
            for part in self.task.parts:
                if part.format and part.format.batches:
                    for first, batch in part.format.batches(part, self.job.reading):
                        self.schema = batch.schema
                        yield from self._typed_rows(first, batch, part.format)
                elif part.format:
                    yield from untyped_rows(part, part.format, self.job, self.warnings)
        except DataError as error:
            self.problem = file_problem(error, self.task.source.file.path, self.job.reading)

    def _typed_rows(self, first: int, batch: pa.RecordBatch, format: Format) -> Iterator[Row | TypedRows]:
        """Gives records for JSON lines, and else the batch, cut where a piece ends."""
        if self.job.format_for(format) == "jsonl":
            yield from (Row(at, record) for at, record in enumerate(to_records(batch), first))
            return
        while len(batch):
            room = self.job.rows_per_file - (first - 1) % self.job.rows_per_file
            yield TypedRows(first, batch.slice(0, room))
            first, batch = first + room, batch.slice(min(room, len(batch)))


def _meaning(column: pq.ColumnSchema) -> tuple[str, bool]:
    return column.logical_type.type, "isAdjustedToUTC=true" in str(column.logical_type)


def has_only_int96_times(path: str) -> bool:
    """Whether a file stores its timestamps in the old way of Spark and Hive. Arrow writes all in one way."""
    with open_parquet(path) as parquet:
        stored = list(parquet.schema)
    is_modern = any(column.logical_type.type == "TIMESTAMP" for column in stored)
    return not is_modern and any(column.physical_type == "INT96" for column in stored)


def untyped_rows(part: Part, format: Format, job: Job, warnings: list[str]) -> Iterator[Row]:
    """Gives the rows of a part whose format declares no types, and adds its warnings to the list."""
    for position, record, line in format.records(part, job.reading, lambda _, what: warnings.append(what)):
        if position is None:  # a feed is parsed whole, or not at all
            raise DataError(record.message)
        if not isinstance(record, dict | BadRecord):
            record = BadRecord("wrong_type", f"the record is {kind_of(record)}, not an object with fields")
        elif isinstance(record, dict) and job.format_for(format) == "parquet":
            record = attempt(clean_value, record)
        yield Row(position, record, line)

"""Tasks that each make whole pieces of a source, and their rows with all their columns.

    rows    1 . . . . . . . . . . . . . . . . . . . . . . . . . . . ?
    parts   |    A    |    B    |    C    |    D    |       E       |
    pieces  |       0       |       1       |       2       |  3 ...
    tasks   | reads A and B | reads B to D  | reads D and E | reads E to its end

A task starts with the first piece that starts in a part. Pieces depend only on the positions of rows, so the
output is the same whatever the runner and the number of workers.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from beamsum.core.inputs import BadRecord, DataError, Lookup, attempt, clean_value, kind_of
from beamsum.core.summary import size_of, size_of_row
from beamsum.transforms.enrich._job import Job, Partition, Source
from beamsum.transforms.reading import file_problem
from beamsum.transforms.reading.base import Format, Part, only_fields, to_records

_SMALLEST_SHARED = 1 << 18  # bytes; a smaller file has too few pieces to be worth reading twice
_MOST_SHARES = 8  # each of them reads the whole file
_OFFSETS = {pa.string(): np.int32, pa.large_string(): np.int64}
_BATCH_BYTES = 1 << 23  # a usual piece, so that its equal texts meet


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

    def makes(self, piece: int) -> bool:
        """Whether one of the task's pieces is neither done already nor another share's."""
        return piece % self.shares == self.share and piece not in self.source.done


def _piece_of(position: int, rows_per_piece: int) -> int:
    return (position - 1) // rows_per_piece


def plan_tasks(source: Source, parts: list[Part], rows_per_piece: int, workers: int | None) -> Iterator[Task]:
    """Gives the tasks that make a source's missing pieces. `parts` are numbered, and in order.

    A task decodes a row group from its start, so there are no more than `workers`. None is for a cluster.
    """
    if len(parts) == 1:
        shares = (
            min(workers or 1, _MOST_SHARES) if parts[0].format and source.file.size >= _SMALLEST_SHARED else 1
        )
        yield from (Task(source, parts, 0, None, share, shares) for share in range(shares))
        return
    starts = [part.first for part in parts]
    first_missing = next(piece for piece in count() if piece not in source.done)
    pieces = sorted({max(_piece_of(start - 1, rows_per_piece) + 1, first_missing) for start in starts[1:]})
    pieces = [first_missing, *(piece for piece in pieces if piece > first_missing)]
    ends: list[int | None] = [*pieces[:: -(-len(pieces) // (workers or len(pieces)))], None]
    for first, end in pairwise(ends):
        assert first is not None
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
        self._task, self._job = task, job
        self._rows = self._read()
        self._next = next(self._rows, None)

    @property
    def has_ended(self) -> bool:
        return self._next is None

    def pieces(self) -> Iterator[tuple[int, Iterator[Row | TypedRows]]]:
        """Gives each piece that the task must make, with its rows. One with only blank lines has none."""
        for piece in count(self._task.first):
            if piece == self._task.end:
                return
            if self._task.makes(piece):
                yield piece, self._take(piece)
            for _ in self._take(piece):
                pass
            if self.has_ended and (self.problem or self._task.end is None):
                return

    def _take(self, piece: int) -> Iterator[Row | TypedRows]:
        """Reads to the end of a piece. A task's first part may start with rows of the piece before."""
        while self._next and (found := _piece_of(self._next.position, self._job.rows_per_file)) <= piece:
            if found == piece:
                yield self._next
            self._next = next(self._rows, None)

    def _read(self) -> Iterator[Row | TypedRows]:
        try:
            for part in self._task.parts:
                if part.format:
                    yield from self._rows_of(part, part.format)
        except DataError as error:
            self.problem = file_problem(error, self._task.source.file.path, self._job.reading)

    def _rows_of(self, part: Part, format: Format) -> Iterator[Row | TypedRows]:
        if format.batches is None:
            yield from untyped_rows(part, format, self._job, self.warnings)
            return
        stays_typed = self._job.format_for(format) == "parquet"
        for first, batch in format.batches(part, self._job.reading):
            self.schema = batch.schema
            if stays_typed:
                yield from _by_piece(first, batch, self._job.rows_per_file)
            else:
                yield from (Row(at, record) for at, record in enumerate(to_records(batch), first))


def _by_piece(first: int, batch: pa.RecordBatch, rows_per_piece: int) -> Iterator[TypedRows]:
    while len(batch):
        room = rows_per_piece - (first - 1) % rows_per_piece
        yield TypedRows(first, batch.slice(0, room))
        first, batch = first + room, batch.slice(min(room, len(batch)))


def untyped_rows(part: Part, format: Format, job: Job, warnings: list[str]) -> Iterator[Row]:
    """Gives the rows of a part whose format declares no types, and adds its warnings to the list."""
    for position, record, line in format.records(part, job.reading, lambda _, what: warnings.append(what)):
        if position is None:  # a feed is parsed whole, or not at all
            raise DataError(record.message)
        yield Row(position, _checked(record, for_arrow=job.needs_inferred_types(format)), line)


def _checked(record: Any, for_arrow: bool) -> Any:
    if isinstance(record, BadRecord):
        return record
    if not isinstance(record, dict):
        return BadRecord("wrong_type", f"the record is {kind_of(record)}, not an object with fields")
    try:
        return clean_value(record) if for_arrow else record
    except BadRecord as error:
        return error

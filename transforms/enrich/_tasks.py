"""Tasks that each make whole pieces of a source, and their rows with all their columns.

    rows    1 . . . . . . . . . . . . . . . . . . . . . . . . . . . ?
    parts   |    A    |    B    |    C    |    D    |       E       |
    pieces  |       0       |       1       |       2       |  3 ...
    tasks   | reads A and B | reads B to D  | reads D and E | reads E to its end

A piece belongs to the task of the part in which it starts. Pieces depend only on the positions of rows, so
the output is the same whatever the runner and the number of workers.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Any

import pyarrow as pa

from beamsum.core.inputs import BadRecord, DataError, clean_value, kind_of
from beamsum.transforms.enrich._job import Job, Source
from beamsum.transforms.reading import file_problem
from beamsum.transforms.reading.base import Format, Part, find_columns, to_records

_SMALLEST_SHARED = 1 << 18  # bytes; a smaller file has too few pieces to be worth reading twice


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


def plan_tasks(source: Source, parts: list[Part], rows_per_piece: int, workers: int) -> Iterator[Task]:
    """Gives the tasks that make a source's missing pieces. `parts` are numbered, and in order."""
    if len(parts) == 1:
        shares = workers if parts[0].format and source.file.size >= _SMALLEST_SHARED else 1
        yield from (Task(source, parts, 0, None, share, shares) for share in range(shares))
        return
    starts = [part.first for part in parts]
    first_pieces = [0, *(_piece_of(start - 1, rows_per_piece) + 1 for start in starts[1:])]
    for index, (first, end) in enumerate(pairwise(first_pieces)):
        if not source.done.issuperset(range(first, end)):
            yield Task(source, parts[index : bisect_right(starts, end * rows_per_piece)], first, end)
    yield Task(source, parts[-1:], first_pieces[-1], None)


@dataclass(frozen=True)
class Row:
    """One record of a source.

    Attributes:
        record: Its fields, or a `BadRecord`. Of a typed row that stays typed, only the fields that are read.
        line: Its text in the file, where the format has that.
        batch, index: Where a typed row has all its columns.
    """

    position: int
    record: Any
    line: str | None = None
    batch: pa.RecordBatch | None = None
    index: int = 0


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

    def pieces(self) -> Iterator[tuple[int, Iterator[Row]]]:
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

    def _take(self, piece: int) -> Iterator[Row]:
        """Reads to the end of a piece. A task's first part may start with rows of the piece before."""
        while self._next and (found := _piece_of(self._next.position, self._job.rows_per_file)) <= piece:
            if found == piece:
                yield self._next
            self._next = next(self._rows, None)

    def _read(self) -> Iterator[Row]:
        try:
            for part in self._task.parts:
                if part.format:
                    yield from self._rows_of(part, part.format)
        except DataError as error:
            self.problem = file_problem(error, self._task.source.file.path, self._job.reading)

    def _rows_of(self, part: Part, format: Format) -> Iterator[Row]:
        if format.batches is None:
            yield from untyped_rows(part, format, self._job, self.warnings)
            return
        stays_typed = self._job.format_for(format) == "parquet"
        for first, batch in format.batches(part, self._job.reading):
            self.schema = batch.schema
            needed = _only(batch, self._job.columns.read) if stays_typed else batch
            records = to_records(needed) or [{}] * len(batch)
            yield from (Row(first + at, record, None, batch, at) for at, record in enumerate(records))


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


def _only(batch: pa.RecordBatch, fields: list[str]) -> pa.RecordBatch:
    """Keeps the columns that hold the fields, since turning the others into Python's values is slow."""
    names = {*fields, *(name.partition(".")[0] for name in fields)}
    columns = {column for name in names for column, _ in find_columns(batch.schema, name)}
    return batch.select([name for name in batch.schema.names if name in columns])

"""Tables that are stored as a schema and then blocks of rows: Avro, and Arrow's own files and streams."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa

from beamsum.core.inputs import DataError
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import Batches, Format, Head, InputFile, Part, ReadSettings, Records
from beamsum.transforms.storage import explained, faults, one_line, open_file, shown

_ARROW_FILE, _ARROW_STREAM = b"ARROW1\0\0", b"\xff\xff\xff\xff"
_BATCH_ROWS = 256

# A file's schema, and for each block its number of rows and those rows, which are decoded only if asked for.
_Opened = tuple[pa.Schema, Iterator[tuple[int, Iterable[pa.RecordBatch]]]]


def _open_avro(stream: io.BufferedReader, path: str) -> _Opened:
    import fastavro  # slow to import

    reader = fastavro.block_reader(stream)
    row = base.arrow_type(fastavro.parse_schema(reader.writer_schema), {})
    if not pa.types.is_struct(row.kind):
        raise DataError(f"{shown(path)}: its Avro values are not records with fields")
    _keep_stored_values(reader.writer_schema)
    schema = pa.schema(row.kind)

    def batches(records: Iterator[Any]) -> Iterator[pa.RecordBatch]:
        while rows := [row.of(record) for record in islice(records, _BATCH_ROWS)]:
            yield pa.RecordBatch.from_pylist(rows, schema)

    return schema, ((block.num_records, batches(iter(block))) for block in _to_the_end(reader, stream))


def _keep_stored_values(schema: Any) -> None:
    """Takes the logical types out of a schema, since Arrow takes values that Python cannot, such as year 0.

    Decimals still need converting, and so do the values of a union that becomes text.
    """
    if isinstance(schema, list) and sum(branch != "null" for branch in schema) == 1:
        for branch in schema:
            _keep_stored_values(branch)
    elif isinstance(schema, dict):
        if schema.get("logicalType") != "decimal":
            schema.pop("logicalType", None)
        for inner in (*schema.get("fields", ()), *map(schema.get, ("type", "items", "values"))):
            _keep_stored_values(inner)


def _to_the_end(blocks: Iterator[Any], stream: io.BufferedReader) -> Iterator[Any]:
    """fastavro takes a file that is cut within a block's first bytes for a whole one."""
    end = stream.tell()
    for block in blocks:
        end = stream.tell()
        yield block
    if stream.tell() != end:
        raise EOFError("it ends too early")


def _open_arrow(stream: io.BufferedReader, path: str) -> _Opened:
    is_file = stream.peek(len(_ARROW_FILE)).startswith(_ARROW_FILE)
    reader = pa.ipc.open_file(stream) if is_file else pa.ipc.open_stream(stream)
    blocks = map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader

    def batches(block: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        block.validate(full=True)  # Arrow would follow a damaged offset out of its buffer
        yield from (block.slice(start, _BATCH_ROWS) for start in range(0, len(block), _BATCH_ROWS))

    return reader.schema, ((len(block), batches(block)) for block in blocks)


@dataclass(frozen=True)
class _Blocks:
    """Workers take a file's blocks in turn."""

    title: str
    marks: tuple[bytes, ...]
    suffixes: frozenset[str]
    start: Callable[[io.BufferedReader, str], _Opened]

    def as_format(self) -> Format:
        return Format(
            name=self.title.lower(),
            title=self.title,
            suffixes=self.suffixes,
            recognises=self.recognises,
            plan=self.plan,
            read=self.read,
            batches=self.batches,
            estimate=self.estimate,
            column_types=self.column_types,
        )

    @contextmanager
    def opened(self, path: str) -> Iterator[tuple[_Opened, io.BufferedReader]]:
        """Damage that shows later becomes a `DataError` too."""
        with explained("read", path), open_file(path) as stream:
            try:
                yield self.start(stream, path), stream
            except Exception as error:  # the libraries and their codecs have no common class of error
                is_arrows = type(error) is OSError and error.errno is None
                if isinstance(error, (DataError, *faults())) and not is_arrows:
                    raise
                cause = one_line(error) or type(error).__name__
                raise DataError(f"{shown(path)}: truncated or damaged {self.title} ({cause})") from error

    def recognises(self, head: Head) -> bool:
        return any(head.is_marked_or_named(mark, self.suffixes) for mark in self.marks)

    def plan(self, head: Head, settings: ReadSettings, workers: int) -> list[Part]:
        path = head.file.path
        if head.compressed:
            raise DataError(
                f"{shown(path)}: {self.title} inside a compressed file cannot be read; unpack it first"
            )
        with self.opened(path) as ((schema, blocks), _):
            if any(rows for rows, _ in blocks):
                base.require_columns(path, schema, settings.names)
        return base.plan_shares(head, settings, workers)

    def batches(self, part: Part, settings: ReadSettings) -> Batches:
        with self.opened(part.path) as ((schema, blocks), _):
            rows_before = 0
            for number, (rows, batches) in enumerate(blocks):
                for place, batch in enumerate(batches if number % part.shares == part.share else ()):
                    yield rows_before + place * _BATCH_ROWS + 1, batch
                rows_before += rows
            if not rows_before:
                yield 1, pa.RecordBatch.from_pylist([], schema)

    def read(self, part: Part, settings: ReadSettings) -> Records:
        batches = self.batches(part, settings)
        if self.start is _open_arrow:  # the other columns may hold pictures or vectors
            batches = ((first, _only(batch, settings.names.wanted())) for first, batch in batches)
        return base.records_of(batches, settings.max_record_bytes)

    def column_types(self, part: Part, keep: tuple[str, ...]) -> dict[str, set[pa.DataType]]:
        with self.opened(part.path) as ((schema, _), _):
            return base.kept_types(schema, keep)

    def estimate(self, file: InputFile) -> float:
        with self.opened(file.path) as ((_, blocks), stream):
            rows, _ = next(blocks, (0, ()))
            return rows * file.size / max(stream.tell(), 1)


def _only(batch: pa.RecordBatch, names: list[str]) -> pa.RecordBatch:
    forms = {form for name in names for form in (name, name.partition(".")[0])}
    needed = {column for form in forms for column, _ in base.find_columns(batch.schema, form)}
    return batch.select([place for place, name in enumerate(batch.schema.names) if name in needed])


AVRO = _Blocks("Avro", (b"Obj\x01",), frozenset({".avro"}), _open_avro).as_format()
_ARROW_SUFFIXES = frozenset({".arrow", ".arrows", ".feather", ".ipc"})
ARROW = _Blocks("Arrow", (_ARROW_FILE, _ARROW_STREAM), _ARROW_SUFFIXES, _open_arrow).as_format()

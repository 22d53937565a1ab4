"""Tables that are stored as a schema and then blocks of rows: Avro, and Arrow's own files and streams."""

import io
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa

from beamsum.core.inputs import DataError, to_json
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import Batches, Format, Head, InputFile, Part, ReadSettings
from beamsum.transforms.reading.formats._parquet import refuse_oversized
from beamsum.transforms.storage import explained, faults, one_line, open_file, shown

_ARROW_FILE, _ARROW_STREAM = b"ARROW1\0\0", b"\xff\xff\xff\xff"
_MESSAGE_START = re.compile(rb"\xff{4}[^\xff].\0\0", re.DOTALL)  # the mark of a stream, and a length
_BEFORE_STREAM = 1 << 16  # bytes. A file holds a stream, after padding or, from Polars, a bare schema
_BATCH_ROWS = 256

_PLAIN = {
    "null": pa.null(),
    "boolean": pa.bool_(),
    "int": pa.int32(),
    "long": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "bytes": pa.binary(),
    "string": pa.string(),
    "enum": pa.string(),
}
_LOGICAL = {
    ("int", "date"): pa.date32(),
    ("int", "time-millis"): pa.time32("ms"),
    ("long", "time-micros"): pa.time64("us"),
    ("long", "timestamp-millis"): pa.timestamp("ms", "UTC"),
    ("long", "timestamp-micros"): pa.timestamp("us", "UTC"),
    ("long", "timestamp-nanos"): pa.timestamp("ns", "UTC"),
    ("long", "local-timestamp-millis"): pa.timestamp("ms"),
    ("long", "local-timestamp-micros"): pa.timestamp("us"),
    ("long", "local-timestamp-nanos"): pa.timestamp("ns"),
}
_WIDENED = {
    frozenset({pa.int32(), pa.int64()}): pa.int64(),
    frozenset({pa.float32(), pa.float64()}): pa.float64(),
}
_DECIMAL128_DIGITS, _DECIMAL256_DIGITS = 38, 76

# A file's schema, and for each block its number of rows and those rows, which are decoded only if asked for.
_Opened = tuple[pa.Schema, Iterator[tuple[int, Iterable[pa.RecordBatch]]]]


@dataclass(frozen=True)
class _ArrowType:
    """An Arrow type, and what turns a value that is not null into one that Arrow takes for it."""

    kind: pa.DataType
    convert: Callable[[Any], Any] | None = None

    def of(self, value: Any) -> Any:
        return self.convert(value) if self.convert and value is not None else value


# For what Parquet has no type for: a union of unlike types, and a record within itself.
_AS_TEXT = _ArrowType(pa.string(), lambda value: value if isinstance(value, str) else to_json(value).decode())


def _arrow_type(schema: Any, named: dict[str, _ArrowType]) -> _ArrowType:
    """Translates a schema that fastavro has parsed. `named` collects the types that have a name."""
    if isinstance(schema, str):
        return _ArrowType(_PLAIN[schema]) if schema in _PLAIN and schema not in named else named[schema]
    if isinstance(schema, list):
        return _union([_arrow_type(branch, named) for branch in schema])
    if "name" not in schema:
        return _defined(schema, named)
    named[schema["name"]] = _AS_TEXT  # until its definition ends
    named[schema["name"]] = _defined(schema, named)
    return named[schema["name"]]


def _union(branches: list[_ArrowType]) -> _ArrowType:
    branches = [branch for branch in branches if branch.kind != pa.null()] or [_ArrowType(pa.null())]
    if len(branches) == 1:
        return branches[0]
    widened = _WIDENED.get(frozenset(branch.kind for branch in branches))
    return _AS_TEXT if widened is None else _ArrowType(widened)


def _defined(schema: dict[str, Any], named: dict[str, _ArrowType]) -> _ArrowType:
    base, logical = schema["type"], schema.get("logicalType", "")
    if (base, logical) in _LOGICAL:
        return _ArrowType(_LOGICAL[base, logical])
    if (base, logical) == ("string", "uuid"):
        return _ArrowType(pa.string(), str)
    if logical == "decimal" and base in ("bytes", "fixed"):
        digits = schema["precision"]
        if digits > _DECIMAL256_DIGITS:
            return _AS_TEXT
        decimal = pa.decimal128 if digits <= _DECIMAL128_DIGITS else pa.decimal256
        return _ArrowType(decimal(digits, schema.get("scale", 0)))
    if base == "fixed":
        return _ArrowType(pa.binary(schema["size"]))
    if base == "array":
        item = _arrow_type(schema["items"], named)
        return _ArrowType(pa.list_(item.kind), lambda values: [item.of(value) for value in values])
    if base == "map":
        item = _arrow_type(schema["values"], named)
        kind = pa.map_(pa.string(), item.kind)
        return _ArrowType(kind, lambda values: [(key, item.of(value)) for key, value in values.items()])
    if base in ("record", "error"):
        fields = {field["name"]: _arrow_type(field["type"], named) for field in schema["fields"]}
        kind = pa.struct({name: field.kind for name, field in fields.items()})
        record = _ArrowType(kind, lambda row: {name: field.of(row[name]) for name, field in fields.items()})
        return record if fields else _AS_TEXT
    return _ArrowType(_PLAIN[base])


def _open_avro(stream: io.BufferedReader, path: str) -> _Opened:
    import fastavro  # slow to import

    reader = fastavro.block_reader(stream)
    row = _arrow_type(fastavro.parse_schema(reader.writer_schema), {})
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
    schema = pa.schema(map(_with_plain_categories, reader.schema), reader.schema.metadata)

    def batches(block: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        block.validate(full=True)  # Arrow would follow a damaged offset out of its buffer
        block = block if schema == block.schema else block.cast(schema)
        yield from (block.slice(start, _BATCH_ROWS) for start in range(0, len(block), _BATCH_ROWS))

    return schema, ((len(block), batches(block)) for block in blocks)


def _with_plain_categories(field: pa.Field) -> pa.Field:
    """Polars stores categories as a dictionary of views, which Arrow cannot decode."""
    is_of_views = pa.types.is_dictionary(field.type) and pa.types.is_string_view(field.type.value_type)
    return field.with_type(pa.dictionary(field.type.index_type, pa.large_string())) if is_of_views else field


def _arrow_sizes(stream: io.BufferedReader) -> Iterator[tuple[str, int, int]]:
    """Gives each block's kind, its rows, and the bytes that it unpacks to if it is compressed.

    pyarrow tells these only by unpacking the block. So they are read as Arrow's Message.fbs lays them out.
    """
    stream.seek(0)
    found = _MESSAGE_START.search(stream.read(_BEFORE_STREAM))
    stream.seek(found.start() if found else 0)
    with suppress(pa.ArrowInvalid, OSError, struct.error):  # at the footer, or at damage that reading reports
        for message in pa.ipc.MessageReader.open_stream(stream):
            if message.type == "schema":
                continue
            data = message.metadata.to_pybytes()
            header = _field(data, 0, 2)
            batch = _field(data, header, 1) if message.type == "dictionary" else header
            rows, buffers, codec = (_field(data, batch, number) for number in (0, 2, 3))
            first = buffers + _number("<I", data, buffers) + 4
            spans = data[first : first + 16 * _number("<I", data, first - 4)] if codec else b""
            sizes = (
                _number("<q", message.body, at) for at, length in struct.iter_unpack("<qq", spans) if length
            )
            yield message.type, rows and _number("<q", data, rows), sum(size for size in sizes if size > 0)


def _field(data: bytes, pointer: int, number: int) -> int:
    """Finds a field of the FlatBuffers table to which the offset at `pointer` leads. It is 0 if absent."""
    table = pointer + _number("<I", data, pointer)
    index, slot = table - _number("<i", data, table), 4 + 2 * number
    offset = _number("<H", data, index + slot) if slot < _number("<H", data, index) else 0
    return offset and table + offset


def _number(layout: str, data: bytes, place: int) -> int:
    return int(struct.unpack_from(layout, data, place)[0])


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
            read=base.read_rows,
            batches=self.batches,
            estimate=self.estimate,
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
        if self.start is _open_arrow:
            with self.opened(path) as (_, stream):
                for kind, rows, size in _arrow_sizes(stream):
                    refuse_oversized(path, f"a {kind}", size, rows, settings.max_record_bytes)
        with self.opened(path) as ((schema, blocks), _):
            if any(rows for rows, _ in blocks):
                base.require_columns(path, schema, settings.names)
        return base.plan_shares(head, settings, workers)

    def batches(self, part: Part, settings: ReadSettings, names: Sequence[str] | None = None) -> Batches:
        with self.opened(part.path) as ((schema, blocks), _):
            rows_before = 0
            for number, (rows, batches) in enumerate(() if part.end == 0 else blocks):
                for place, batch in enumerate(batches if number % part.shares == part.share else ()):
                    if names and self.start is _open_arrow:  # the other columns may hold pictures or vectors
                        batch = base.only_fields(batch, names)
                    yield rows_before + place * _BATCH_ROWS + 1, batch
                rows_before += rows
            if not rows_before:
                yield 1, pa.RecordBatch.from_pylist([], schema)

    def estimate(self, file: InputFile) -> float:
        with self.opened(file.path) as ((_, blocks), stream):
            if self.start is _open_arrow:
                blocks = ((rows, ()) for kind, rows, _ in _arrow_sizes(stream) if kind == "record batch")
            rows, _ = next(blocks, (0, ()))
            return rows * file.size / max(stream.tell(), 1)


AVRO = _Blocks("Avro", (b"Obj\x01",), frozenset({".avro"}), _open_avro).as_format()
_ARROW_SUFFIXES = frozenset({".arrow", ".arrows", ".feather", ".ipc"})
ARROW = _Blocks("Arrow", (_ARROW_FILE, _ARROW_STREAM), _ARROW_SUFFIXES, _open_arrow).as_format()

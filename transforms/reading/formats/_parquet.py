"""Parquet, a few rows at a time: alone, or as a file of a Delta table, which has the columns of its log.

Rows that a table's log has deleted take no position, so the file's other rows are numbered without a gap.
Beam's `ReadFromParquet` is not used: it gives no row numbers, and loads a whole row group at once.
"""

import zlib
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from beamsum.core.inputs import DataError, fold_name
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import Batches, Format, Head, InputFile, Part, ReadSettings, TableEntry
from beamsum.transforms.storage import explained, one_line, open_file, shown

_SUFFIXES = frozenset({".parquet", ".pq"})
_BATCH_BYTES = 1 << 20
_BATCH_ROWS = 256
_WORST_BATCH_BYTES = 1 << 26
_ENOUGH_ROWS = 64  # in a batch, for its own cost not to matter
_LARGEST_OVERSIZED_COLUMN = 1 << 28
ROWS_PER_PART = 500
# A part must decode its row group from the start, so more parts would cost more than they gain.
_PARTS_PER_ROW_GROUP = 8
_PHYSICAL_NAME, _ID = b"delta.columnMapping.physicalName", b"delta.columnMapping.id"


@contextmanager
def open_parquet(path: str, **options: Any) -> Iterator[pq.ParquetFile]:
    """Opens a Parquet file. Damage that shows while it is open becomes a `DataError`."""
    with explained("read", path), open_file(path) as stream:
        try:
            yield pq.ParquetFile(
                stream,
                buffer_size=_BATCH_BYTES,
                pre_buffer=False,
                coerce_int96_timestamp_unit="us",
                page_checksum_verification=True,
                **options,
            )
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise DataError(f"{shown(path)}: truncated or damaged Parquet ({one_line(error)})") from error


def _recognises(head: Head) -> bool:
    # Alone, a table's file may lack columns.
    return not _is_delta(head) and head.is_marked_or_named(b"PAR1", _SUFFIXES)


def _plan(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    path = head.file.path
    with open_parquet(path) as parquet:
        if parquet.metadata.num_rows:
            base.require_columns(path, parquet.schema_arrow, settings.names)
        return _row_ranges(path, parquet)


def _row_ranges(path: str, parquet: pq.ParquetFile) -> list[Part]:
    """Cuts each row group into ranges of rows."""
    parts, rows_before = [], 0
    for index in range(parquet.num_row_groups):
        rows = parquet.metadata.row_group(index).num_rows
        step = max(ROWS_PER_PART, -(-rows // _PARTS_PER_ROW_GROUP))
        for start in range(0, rows, step):
            end = min(start + step, rows)
            parts.append(Part(path, start, end, first=rows_before + start + 1, block=index))
        rows_before += rows
    return parts or [Part(path, end=0)]  # a file with no rows still has columns


def read_columns(part: Part, settings: ReadSettings, names: Sequence[str] | None = None) -> Batches:
    """Gives a part's rows with those of the named fields that the file has, or with all its columns."""
    with open_parquet(part.path) as parquet:
        stored, schema = parquet.schema_arrow, _schema_of(parquet)
        if part.end == 0:
            yield part.first, pa.record_batch([pa.nulls(0, kind) for kind in schema.types], schema=schema)
            return
        columns = schema.names
        if names is not None:
            columns = sorted({column for name in names for column, _ in base.find_columns(schema, name)})
        enums = [(old, new) for old, new in zip(stored, schema, strict=True) if old != new]
        for first, batch in _slices(parquet, part, columns, settings.max_record_bytes):
            for old, new in enums:
                if (at := batch.schema.get_field_index(old.name)) >= 0 and batch.field(at) == old:
                    batch = batch.set_column(at, new, batch[at].cast(new.type))
            yield first, batch


def _schema_of(parquet: pq.ParquetFile) -> pa.Schema:
    """The file's schema with each ENUM as text. Arrow alone takes it for bytes."""
    schema, is_enum = parquet.schema_arrow, [leaf.logical_type.type == "ENUM" for leaf in parquet.schema]
    if not any(is_enum):
        return schema
    leaves = iter(is_enum)
    return pa.schema([_with_enums(field, leaves) for field in schema], schema.metadata)


def _with_enums(field: pa.Field, is_enum: Iterator[bool]) -> pa.Field:
    kind = field.type
    if pa.types.is_struct(kind):
        return field.with_type(pa.struct([_with_enums(inner, is_enum) for inner in kind]))
    if pa.types.is_map(kind):
        key, item = (_with_enums(inner, is_enum) for inner in (kind.key_field, kind.item_field))
        return field.with_type(pa.map_(key, item))
    if hasattr(kind, "value_field"):
        item = _with_enums(kind.value_field, is_enum)
        return field if item == kind.value_field else field.with_type(pa.list_(item))
    return field.with_type(pa.string()) if next(is_enum) else field


def _slices(parquet: pq.ParquetFile, part: Part, columns: list[str], limit: int) -> Batches:
    """Gives the columns in so few rows at a time that memory stays flat."""
    stored = parquet.metadata.row_group(part.block)
    chunks = _chunks_of(stored, set(columns))
    sizes = [chunk.total_uncompressed_size for chunk in chunks]
    refuse_oversized(part.path, "a row group", max(sizes, default=0), stored.num_rows, limit)
    on_average = _BATCH_BYTES * stored.num_rows // max(sum(sizes), 1)
    at_worst = _WORST_BATCH_BYTES // max(_most_repeated(parquet, part, chunks, limit), 1)
    rows = max(1, min(_BATCH_ROWS, on_average, at_worst))
    end = stored.num_rows if part.end is None else part.end
    offset = 0
    for batch in parquet.iter_batches(rows, [part.block], columns, use_threads=False):
        if (first := max(part.start, offset)) < offset + len(batch):
            yield part.first + first - part.start, batch.slice(first - offset, end - first)
        offset += len(batch)
        if offset >= end:
            return


def _chunks_of(stored: pq.RowGroupMetaData, columns: Container[str]) -> list[pq.ColumnChunkMetaData]:
    """What a row group stores of the columns, and of all that is nested in them."""
    chunks = map(stored.column, range(stored.num_columns))
    return [
        chunk
        for chunk in chunks
        if any(path in columns for path in accumulate(chunk.path_in_schema.split("."), "{}.{}".format))
    ]


def _most_repeated(parquet: pq.ParquetFile, part: Part, chunks: list[Any], limit: int) -> int:
    """The most bytes that every row may have, since a value is stored once however many rows repeat it.

    At worst a column is one such value. Where that would allow too few rows, its dictionary is measured.
    """
    strings = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    prefixed = [chunk for chunk in strings if "DELTA_BYTE_ARRAY" in chunk.encodings]  # by the value before
    coded = {
        chunk.path_in_schema: chunk.total_uncompressed_size
        for chunk in strings
        if "DELTA_BYTE_ARRAY" not in chunk.encodings and "_DICTIONARY" in " ".join(chunk.encodings)
    }
    if sum(coded.values()) * _ENOUGH_ROWS > _WORST_BATCH_BYTES:
        with open_parquet(part.path, metadata=parquet.metadata, read_dictionary=list(coded)) as again:
            coded = {path: _longest_value(again, part.block, path) or size for path, size in coded.items()}
    return sum([*coded.values(), *(min(chunk.total_uncompressed_size, limit) for chunk in prefixed)])


def _longest_value(parquet: pq.ParquetFile, block: int, path: str) -> int | None:
    """Measures the dictionary of a column that is read as one. Arrow loads it with the first value."""
    for batch in parquet.iter_batches(_ENOUGH_ROWS, [block], [path], use_threads=False):
        values = batch[0]
        while values.type.num_fields:
            values = values.field(0) if pa.types.is_struct(values.type) else values.values
        if not pa.types.is_dictionary(values.type):  # as for a decimal
            return None
        if len(values.dictionary):
            return max(int(pc.max(pc.binary_length(values.dictionary)).as_py()), 1)
    return None


def refuse_oversized(path: str, what: str, size: int, rows: int, limit: int) -> None:
    """Arrow unpacks a block or a page whole, and one page may hold all of a column's rows."""
    if size > max(_LARGEST_OVERSIZED_COLUMN, limit * rows):
        raise DataError(
            f"{shown(path)}: {what} unpacks to {size:,} bytes, and its rows are on average "
            f"over the limit of {limit:,} bytes (--max-record-bytes)"
        )


def _estimate(file: InputFile) -> float:
    with open_parquet(file.path) as parquet:
        return float(parquet.metadata.num_rows)


PARQUET = Format(
    name="parquet",
    title="Parquet",
    suffixes=_SUFFIXES,
    recognises=_recognises,
    plan=_plan,
    read=base.read_rows,
    batches=read_columns,
    estimate=_estimate,
)


def _is_delta(head: Head) -> bool:
    return head.file.entry is not None


def _entry(file: InputFile) -> TableEntry:
    assert file.entry
    return file.entry


def _plan_delta(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    path, entry = head.file.path, _entry(head.file)
    base.require_columns(path, entry.schema, settings.names)
    with open_parquet(path) as parquet:
        _check_is_mapped_by_name(path, parquet.schema_arrow, entry.schema)
        parts = _row_ranges(path, parquet)
        if not entry.deleted:
            return parts
        is_live = _is_live(entry, parquet)
    before = np.concatenate([[0], np.cumsum(is_live)])
    ranges = pairwise([*(before[part.first - 1] for part in parts), before[-1]])
    live = [
        replace(part, first=int(start) + 1)
        for part, (start, end) in zip(parts, ranges, strict=True)
        if start < end
    ]
    return live or [Part(path, end=0)]


def _is_live(entry: TableEntry, parquet: pq.ParquetFile) -> np.ndarray:
    bits = np.frombuffer(zlib.decompress(entry.deleted), np.uint8)
    return np.logical_not(np.unpackbits(bits, count=parquet.metadata.num_rows))


def _stored_name(field: pa.Field) -> str:
    """With column mapping, files have a name for each field that no renaming changes."""
    return str((field.metadata or {}).get(_PHYSICAL_NAME, field.name.encode()).decode())


def _check_is_mapped_by_name(path: str, stored: pa.Schema, table: pa.Schema) -> None:
    by_id = {field.metadata[_ID]: field for field in table if _ID in (field.metadata or {})}
    for column in stored:
        field = by_id.get((column.metadata or {}).get(b"PARQUET:field_id"))
        if field and fold_name(_stored_name(field)) != fold_name(column.name):
            raise DataError(
                f"{shown(path)}: only an id ties its column {column.name!r} to the Delta table's "
                f"{field.name!r}, which beamsum cannot follow; rewrite the table's files"
            )


def _delta_columns(part: Part, settings: ReadSettings, wanted: Sequence[str] | None = None) -> Batches:
    entry = _entry(part.input)
    forms = {
        fold_name(form) for name in wanted or entry.schema.names for form in (name, name.partition(".")[0])
    }
    fields = [field for field in entry.schema if fold_name(field.name) in forms]
    schema = pa.schema(map(_without_mapping, fields))
    names = [_stored_name(field) for field in fields]
    folded = list(map(fold_name, names))
    for first, batch in _live_rows(part, settings, names):
        stored = dict(zip(map(fold_name, batch.schema.names), batch.columns, strict=True))
        try:
            columns = [
                _column(stored.get(name), field, entry, len(batch))
                for name, field in zip(folded, fields, strict=True)
            ]
        except pa.ArrowException as error:
            problem = f"its columns do not fit the Delta table's ({one_line(error)})"
            raise DataError(f"{shown(part.path)}: {problem}") from error
        yield first, pa.RecordBatch.from_arrays(columns, schema=schema)


def _live_rows(part: Part, settings: ReadSettings, names: list[str]) -> Batches:
    entry = _entry(part.input)
    if not entry.deleted or part.end == 0:
        yield from read_columns(part, settings, names)
        return
    with open_parquet(part.path) as parquet:
        is_live = _is_live(entry, parquet)
        before = sum(parquet.metadata.row_group(index).num_rows for index in range(part.block))
    position = part.first
    for offset, batch in read_columns(replace(part, first=before + part.start), settings, names):
        if len(live := batch.filter(is_live[offset : offset + len(batch)])):
            yield position, live
            position += len(live)


def _column(stored: pa.Array | None, field: pa.Field, entry: TableEntry, rows: int) -> pa.Array:
    """A column in the table's type. One that the table gained after the file was written is null."""
    if stored is None or field.name in entry.partition:
        return pa.repeat(pa.scalar(entry.partition.get(field.name), field.type), rows)
    if stored.type == field.type and not field.type.num_fields:
        return stored
    return stored.view(_renamed(stored.type, field.type)).cast(field.type)


def _renamed(stored: pa.DataType, table: pa.DataType) -> pa.DataType:
    """A stored type with the table's names for its fields, by which Arrow casts."""
    if pa.types.is_struct(stored) and pa.types.is_struct(table):
        known = {fold_name(_stored_name(field)): field for field in table}
        pairs = [(inner, known.get(fold_name(inner.name))) for inner in stored]
        return pa.struct(
            inner.with_name(field.name).with_type(_renamed(inner.type, field.type))
            if field
            else inner.with_name(f"dropped {inner.name}")  # since a new field may have taken its name
            for inner, field in pairs
        )
    if pa.types.is_map(stored) and pa.types.is_map(table):
        return pa.map_(_renamed(stored.key_type, table.key_type), _renamed(stored.item_type, table.item_type))
    if (pa.types.is_list(stored) or pa.types.is_large_list(stored)) and pa.types.is_list(table):
        item = stored.value_field.with_type(_renamed(stored.value_type, table.value_type))
        return pa.list_(item) if pa.types.is_list(stored) else pa.large_list(item)
    return stored


def _without_mapping(field: pa.Field) -> pa.Field:
    """A field with its comment, but with none of Delta's own notes, which hold only in its table."""
    kind = field.type
    if pa.types.is_struct(kind):
        kind = pa.struct(map(_without_mapping, kind))
    elif pa.types.is_map(kind):
        kind = pa.map_(_without_mapping(kind.key_field), _without_mapping(kind.item_field))
    elif pa.types.is_list(kind):
        kind = pa.list_(_without_mapping(kind.value_field))
    comment = {key: value for key, value in (field.metadata or {}).items() if key == b"comment"}
    return pa.field(field.name, kind, field.nullable, comment or None)


DELTA = Format(
    name="delta",
    title="part of a Delta table",
    recognises=_is_delta,
    plan=_plan_delta,
    read=base.read_rows,
    batches=_delta_columns,
    estimate=_estimate,
)

"""Parquet: only the columns that are needed, a few rows at a time.

Beam's `ReadFromParquet` is not used: it gives no row numbers, and loads a whole row group at once.
"""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from beamsum.core.inputs import DataError
from beamsum.transforms.reading.base import (
    Batches,
    Format,
    Head,
    InputFile,
    Part,
    ReadSettings,
    Records,
    find_columns,
    kept_types,
    records_of,
    require_columns,
)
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
    if head.file.entry:  # alone, a table's file may lack columns
        return False
    return head.is_marked_or_named(b"PAR1", _SUFFIXES)


def _plan(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    path = head.file.path
    if head.compressed:
        raise DataError(f"{shown(path)}: Parquet inside a compressed file cannot be read; unpack it first")
    with open_parquet(path) as parquet:
        if parquet.metadata.num_rows:
            require_columns(path, parquet.schema_arrow, settings.names)
        return plan_row_ranges(path, parquet)


def plan_row_ranges(path: str, parquet: pq.ParquetFile) -> list[Part]:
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


def _column_types(part: Part, keep: tuple[str, ...]) -> dict[str, set[pa.DataType]]:
    with open_parquet(part.path) as parquet:
        return kept_types(_schema_of(parquet), keep)


def _read(part: Part, settings: ReadSettings) -> Records:
    return records_of(read_columns(part, settings, settings.names.wanted()), settings.max_record_bytes)


def read_columns(part: Part, settings: ReadSettings, names: list[str] | None = None) -> Batches:
    """Gives a part's rows with those of the named fields that the file has, or with all its columns."""
    with open_parquet(part.path) as parquet:
        stored, schema = parquet.schema_arrow, _schema_of(parquet)
        if part.end == 0:
            yield part.first, pa.record_batch([pa.nulls(0, kind) for kind in schema.types], schema=schema)
            return
        columns = schema.names
        if names is not None:
            columns = sorted({column for name in names for column, _ in find_columns(schema, name)})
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
    _refuse_oversized(part.path, max(sizes, default=0), stored.num_rows, limit)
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


def _refuse_oversized(path: str, size: int, rows: int, limit: int) -> None:
    """Arrow unpacks a page whole, and one page may hold all of a column's rows."""
    if size > max(_LARGEST_OVERSIZED_COLUMN, limit * rows):
        raise DataError(
            f"{shown(path)}: a row group unpacks to {size:,} bytes, and its rows are on average "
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
    read=_read,
    batches=read_columns,
    estimate=_estimate,
    column_types=_column_types,
)

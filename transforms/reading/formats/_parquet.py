"""Parquet: only the columns that are needed, a few rows at a time.

Beam's `ReadFromParquet` is not used: it gives no row numbers, and loads a whole row group at once.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pyarrow as pa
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
_LARGEST_OVERSIZED_COLUMN = 1 << 28
ROWS_PER_PART = 500
# A part must decode its row group from the start, so more parts would cost more than they gain.
_PARTS_PER_ROW_GROUP = 8


@contextmanager
def open_parquet(path: str) -> Iterator[pq.ParquetFile]:
    """Opens a Parquet file. Damage that shows while it is open becomes a `DataError`."""
    with explained("read", path), open_file(path) as stream:
        try:
            yield pq.ParquetFile(
                stream,
                buffer_size=_BATCH_BYTES,
                pre_buffer=False,
                coerce_int96_timestamp_unit="us",
                page_checksum_verification=True,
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
        return kept_types(parquet.schema_arrow, keep)


def _read(part: Part, settings: ReadSettings) -> Records:
    return records_of(read_columns(part, settings, settings.names.wanted()), settings.max_record_bytes)


def read_columns(part: Part, settings: ReadSettings, names: list[str] | None = None) -> Batches:
    """Gives a part's rows with those of the named fields that the file has, or with all its columns."""
    with open_parquet(part.path) as parquet:
        schema = parquet.schema_arrow
        if part.end == 0:
            yield part.first, pa.RecordBatch.from_pylist([], schema)
            return
        if names is None:
            types = {field.name: field.type for field in schema}
        else:
            found = dict(column for name in names for column in find_columns(schema, name))
            types = dict(sorted(found.items()))
        yield from _slices(parquet, part, types, settings.max_record_bytes)


def _slices(parquet: pq.ParquetFile, part: Part, types: dict[str, pa.DataType], limit: int) -> Batches:
    """Gives the columns that `types` names, in so few rows at a time that memory stays flat."""
    stored = parquet.metadata.row_group(part.block)
    sizes = _unpacked_sizes(stored, types)
    _refuse_oversized(part.path, max(sizes.values(), default=0), stored.num_rows, limit)
    # A column of dictionary type stays small until it is converted, and each batch copies its dictionary.
    plain = [size for column, size in sizes.items() if not pa.types.is_dictionary(types[column])]
    decoded = _rows_at_a_time(sum(plain), stored.num_rows)
    converted = _rows_at_a_time(sum(sizes.values()), stored.num_rows)
    end = stored.num_rows if part.end is None else part.end
    offset = 0
    for batch in parquet.iter_batches(decoded, [part.block], list(types), use_threads=False):
        for first in range(max(part.start, offset), min(end, offset + len(batch)), converted):
            yield part.first + first - part.start, batch.slice(first - offset, min(converted, end - first))
        offset += len(batch)
        if offset >= end:
            return


def _unpacked_sizes(stored: pq.RowGroupMetaData, columns: Iterable[str]) -> dict[str, int]:
    """Gives the bytes that each column, with all that is nested in it, has in a row group once unpacked."""
    chunks = [stored.column(index) for index in range(stored.num_columns)]
    sizes = [(f"{chunk.path_in_schema}.", chunk.total_uncompressed_size) for chunk in chunks]
    return {column: sum(size for path, size in sizes if path.startswith(f"{column}.")) for column in columns}


def _refuse_oversized(path: str, size: int, rows: int, limit: int) -> None:
    """Arrow unpacks a page whole, and one page may hold all of a column's rows."""
    if size > max(_LARGEST_OVERSIZED_COLUMN, limit * rows):
        raise DataError(
            f"{shown(path)}: a row group unpacks to {size:,} bytes, and its rows are on average "
            f"over the limit of {limit:,} bytes (--max-record-bytes)"
        )


def _rows_at_a_time(size: int, rows: int) -> int:
    """A value is stored once however many rows repeat it, so at worst each row has all `size` bytes."""
    size = max(size, 1)
    return max(1, min(_BATCH_ROWS, _BATCH_BYTES * rows // size, _WORST_BATCH_BYTES // size))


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

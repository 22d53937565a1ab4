"""Parquet: only the columns that are needed, a few rows at a time.

Beam's `ReadFromParquet` is not used: it gives no row numbers, and loads a whole row group at once.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from beamsum.core.records import MISSING, DataError, Lookup
from beamsum.transforms.reading.base import (
    EXCERPT,
    Batches,
    Format,
    Head,
    InputFile,
    Part,
    ReadSettings,
    Records,
    find_columns,
    partition_fields,
    plain_type,
    to_records,
    too_large,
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
    return head.data.startswith(b"PAR1") or (
        bool(head.suffixes & _SUFFIXES) and not head.data.startswith(b"{")
    )


def _plan(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    """Cuts each row group into ranges of rows, after checking that the needed columns are there."""
    file, names = head.file, settings.names
    if head.compressed:
        raise DataError(
            f"{shown(file.path)}: Parquet inside a compressed file cannot be read; unpack it first"
        )
    with open_parquet(file.path) as parquet:
        schema = parquet.schema_arrow
        sizes = [parquet.metadata.row_group(index).num_rows for index in range(parquet.num_row_groups)]
    needed = [] if names.sentences and find_columns(schema, names.sentences) else [("text", names.text)]
    partition = Lookup(partition_fields(file.path))
    needed += [("group", name) for name in names.group_by() if partition.get(name) is MISSING]
    for role, name in needed:
        if sum(sizes) and not find_columns(schema, name):
            found = ", ".join(sorted(schema.names))
            raise DataError(f"{shown(file.path)}: there is no {role} field {name!r}; the fields are: {found}")
    parts, rows_before = [], 0
    for index, rows in enumerate(sizes):
        step = max(ROWS_PER_PART, -(-rows // _PARTS_PER_ROW_GROUP))
        for start in range(0, rows, step):
            end = min(start + step, rows)
            parts.append(Part(file.path, start, end, first=rows_before + start + 1, block=index))
        rows_before += rows
    return parts or [Part(file.path, end=0)]  # a file with no rows still has columns


def _column_types(path: str, keep: tuple[str, ...]) -> dict[str, set[pa.DataType]]:
    with open_parquet(path) as parquet:
        return {
            name: {plain_type(kind) for _, kind in find_columns(parquet.schema_arrow, name)} for name in keep
        }


def _read(part: Part, settings: ReadSettings) -> Records:
    limit = settings.max_record_bytes
    with open_parquet(part.path) as parquet:
        schema = parquet.schema_arrow
        types = dict(column for name in settings.names.wanted() for column in find_columns(schema, name))
        for first, batch in _slices(parquet, part, dict(sorted(types.items())), limit):
            for position, (record, source) in enumerate(_within_limit(batch, limit), first):
                yield position, record, source


def _batches(part: Part, settings: ReadSettings) -> Batches:
    with open_parquet(part.path) as parquet:
        schema = parquet.schema_arrow
        if part.end == 0:
            yield part.first, pa.RecordBatch.from_pylist([], schema)
        yield from _slices(
            parquet, part, {field.name: field.type for field in schema}, settings.max_record_bytes
        )


def _slices(parquet: pq.ParquetFile, part: Part, types: dict[str, pa.DataType], limit: int) -> Batches:
    """Gives the columns that `types` names, in so few rows at a time that memory stays flat."""
    if part.end == 0:
        return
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


def _within_limit(batch: pa.RecordBatch, limit: int) -> Iterator[tuple[Any, str | None]]:
    """Gives each row's record, or a bad record and an excerpt if one of its fields is over the limit."""
    may_be_over = batch.get_total_buffer_size() > limit
    for record in to_records(batch):
        large = [name for name, value in record.items() if _size(value) > limit] if may_be_over else []
        if large:
            rest = {name: value for name, value in record.items() if name not in large}
            yield too_large(limit, rest), str(record[large[0]])[:EXCERPT]
        else:
            yield record, None


def _size(value: Any) -> int:
    """Counts the bytes of the text in a value, which may be nested."""
    if isinstance(value, dict | list):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    if isinstance(value, str):
        return len(value if value.isascii() else value.encode())
    return len(value) if isinstance(value, bytes) else 0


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
    batches=_batches,
    estimate=_estimate,
    column_types=_column_types,
)

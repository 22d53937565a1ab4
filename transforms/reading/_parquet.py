"""Parquet: only the columns that are needed, a few rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from beamsum.core.records import MISSING, DataError, FieldNames, Lookup, Unreadable, fold_name
from beamsum.transforms.reading._partitions import partition_fields
from beamsum.transforms.reading._parts import InputFile, Part, ReadSettings, Records
from beamsum.transforms.storage import explained, one_line, open_file, shown

_BATCH_BYTES = 1 << 20
_BATCH_ROWS = 256
ROWS_PER_PART = 500
# A part must decode its row group from the start, so more parts would cost more than they gain.
_PARTS_PER_ROW_GROUP = 8
_UNREADABLE = (ValueError, OverflowError, KeyError)  # bytes that are not UTF-8, year 10000, an unknown zone


@contextmanager
def open_parquet(path: str) -> Iterator[pq.ParquetFile]:
    with explained("read", path), open_file(path) as stream:
        try:
            yield pq.ParquetFile(
                stream, buffer_size=_BATCH_BYTES, pre_buffer=False, coerce_int96_timestamp_unit="us"
            )
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise DataError(f"{shown(path)}: truncated or damaged Parquet ({one_line(error)})") from error


def plan_parquet(file: InputFile, names: FieldNames) -> list[Part]:
    with open_parquet(file.path) as parquet:
        schema = parquet.schema_arrow
        sizes = [parquet.metadata.row_group(index).num_rows for index in range(parquet.num_row_groups)]
    needed = {} if names.sentences and _find(schema, names.sentences) else {"text": names.text}
    if names.needs_group and Lookup(partition_fields(file.path)).get(names.group) is MISSING:
        needed["group"] = names.group
    for role, name in needed.items():
        if sum(sizes) and not _find(schema, name):
            found = ", ".join(sorted(schema.names))
            raise DataError(f"{shown(file.path)}: there is no {role} field {name!r}; the fields are: {found}")
    parts, rows_before = [], 0
    for index, rows in enumerate(sizes):
        step = max(ROWS_PER_PART, -(-rows // _PARTS_PER_ROW_GROUP))
        for start in range(0, rows, step):
            end = min(start + step, rows)
            parts.append(Part(file.path, "parquet", start, end, rows_before + start + 1, row_group=index))
        rows_before += rows
    return parts


def kept_column_types(path: str, keep: tuple[str, ...]) -> dict[str, set[pa.DataType]]:
    with open_parquet(path) as parquet:
        return {name: {_plain(kind) for _, kind in _find(parquet.schema_arrow, name)} for name in keep}


def read_parquet(part: Part, settings: ReadSettings) -> Records:
    with open_parquet(part.path) as parquet:
        schema, stored = parquet.schema_arrow, parquet.metadata.row_group(part.row_group)
        columns = sorted({column for name in settings.names.wanted() for column, _ in _find(schema, name)})
        rows = max(1, min(_BATCH_ROWS, _BATCH_BYTES * stored.num_rows // max(stored.total_byte_size, 1)))
        end = stored.num_rows if part.end is None else part.end
        offset = 0
        for batch in parquet.iter_batches(rows, [part.row_group], columns, use_threads=False):
            first, last = max(part.start, offset), min(end, offset + len(batch))
            if first < last:
                records = to_records(batch.slice(first - offset, last - first))
                for position, record in enumerate(records, part.first + first - part.start):
                    yield position, record, None
            offset += len(batch)
            if offset >= end:
                return


def to_records(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    columns = [_values(column) for column in batch.columns]
    return [dict(zip(batch.schema.names, row, strict=True)) for row in zip(*columns, strict=True)]


def _values(column: pa.Array) -> list[Any]:
    readable = _plain(column.type, unit="us")
    if readable != column.type:
        column = column.cast(readable, safe=False)
    options = {"maps_as_pydicts": "lossy"} if "map<" in str(readable) else {}
    try:
        return list(column.to_pylist(**options))
    except _UNREADABLE:
        return [_value(scalar, options) for scalar in column]


def _value(scalar: pa.Scalar, options: dict[str, str]) -> Any:
    try:
        return scalar.as_py(**options)
    except _UNREADABLE:
        return Unreadable()


def _plain(kind: pa.DataType, unit: str = "ns") -> pa.DataType:
    """The type without dictionaries and views, and with `unit` for nanoseconds, which Python's times lack."""
    if pa.types.is_dictionary(kind):
        return _plain(kind.value_type, unit)
    if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):  # Parquet's writer cannot nest them
        return pa.large_string() if pa.types.is_string_view(kind) else pa.large_binary()
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _plain(field.type, unit)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_plain(kind.key_type, unit), _plain(kind.item_type, unit))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return (pa.list_ if pa.types.is_list(kind) else pa.large_list)(_plain(kind.value_type, unit))
    if getattr(kind, "unit", None) != "ns":
        return kind
    if pa.types.is_timestamp(kind):
        return pa.timestamp(unit, kind.tz)
    return pa.duration(unit) if pa.types.is_duration(kind) else pa.time64(unit)


def _find(fields: Any, name: str) -> list[tuple[str, pa.DataType]]:
    """The columns that `Lookup` would consider for a name, as the file spells them, with their types."""
    same = [field for field in fields if field.name == name]
    same = same or [field for field in fields if fold_name(field.name) == fold_name(name)]
    if same or "." not in name:
        return [(field.name, field.type) for field in same]
    head, _, rest = name.partition(".")
    found = []
    for column, kind in _find(fields, head):
        if pa.types.is_struct(kind):
            found += [(f"{column}.{inner}", inner_kind) for inner, inner_kind in _find(kind, rest)]
        elif pa.types.is_map(kind):
            found.append((column, kind.item_type))
    return found

"""Arrow's columns as plain records, for any format that Arrow reads."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from beamsum.core.inputs import Unreadable, fold_name
from beamsum.transforms.reading.base._format import EXCERPT, Batches, Records, too_large

_UNREADABLE = (ValueError, OverflowError, KeyError)  # bytes that are not UTF-8, year 10000, an unknown zone


def records_of(batches: Batches, limit: int) -> Records:
    """Gives the record of each row, as a format's `read` must."""
    for first, batch in batches:
        for position, (record, source) in enumerate(_within_limit(batch, limit), first):
            yield position, record, source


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


def to_records(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    """Turns a batch into one dict for each row. A value that Python cannot hold becomes `Unreadable`."""
    columns = [_values(column) for column in batch.columns]
    return [dict(zip(batch.schema.names, row, strict=True)) for row in zip(*columns, strict=True)]


def _values(column: pa.Array) -> list[Any]:
    readable = plain_type(column.type, unit="us")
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


def plain_type(kind: pa.DataType, unit: str = "ns") -> pa.DataType:
    """Strips a type of dictionaries and views, and puts `unit` for nanoseconds, which Python lacks."""
    if pa.types.is_dictionary(kind):
        return plain_type(kind.value_type, unit)
    if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):  # Parquet's writer cannot nest them
        return pa.large_string() if pa.types.is_string_view(kind) else pa.large_binary()
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, plain_type(field.type, unit)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(plain_type(kind.key_type, unit), plain_type(kind.item_type, unit))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return (pa.list_ if pa.types.is_list(kind) else pa.large_list)(plain_type(kind.value_type, unit))
    if getattr(kind, "unit", None) != "ns":
        return kind
    if pa.types.is_timestamp(kind):
        return pa.timestamp(unit, kind.tz)
    return pa.duration(unit) if pa.types.is_duration(kind) else pa.time64(unit)


def kept_types(schema: pa.Schema, keep: tuple[str, ...]) -> dict[str, set[pa.DataType]]:
    """Gives the types that a schema has for each of the names."""
    return {name: {plain_type(kind) for _, kind in find_columns(schema, name)} for name in keep}


def find_columns(fields: Any, name: str) -> list[tuple[str, pa.DataType]]:
    """Finds the columns that `Lookup` would try for a name, as the file spells them, with their types."""
    same = [field for field in fields if field.name == name]
    same = same or [field for field in fields if fold_name(field.name) == fold_name(name)]
    if same or "." not in name:
        return [(field.name, field.type) for field in same]
    head, _, rest = name.partition(".")
    found = []
    for column, kind in find_columns(fields, head):
        if pa.types.is_struct(kind):
            found += [(f"{column}.{inner}", inner_kind) for inner, inner_kind in find_columns(kind, rest)]
        elif pa.types.is_map(kind):
            found.append((column, kind.item_type))
    return found

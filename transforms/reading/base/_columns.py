"""A table's columns: those in its folders' names, those that a run needs, and their values as records."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from beamsum.core.inputs import MISSING, DataError, FieldNames, Lookup, Unreadable, fold_name
from beamsum.transforms.reading.base._format import EXCERPT, Part, ReadSettings, Records, too_large
from beamsum.transforms.storage import one_line, shown, with_slashes

_NULL = "__HIVE_DEFAULT_PARTITION__"
_UNREADABLE = (ValueError, OverflowError, KeyError)  # bytes that are not UTF-8, year 10000, an unknown zone


def partition_fields(path: str) -> dict[str, str | None]:
    """Reads the fields in a path: `news/desk=sport/part-0.parquet` gives `{"desk": "sport"}`."""
    pairs = (folder.partition("=") for folder in shown(with_slashes(path)).split("/")[:-1] if "=" in folder)
    return {unquote(name): None if value == _NULL else unquote(value) for name, _, value in pairs}


class NoTextDataError(DataError):
    """A table lacks the text field. Beside other data it is likely a table of something else."""


def no_text_field(path: str, names: FieldNames, found: Iterable[str]) -> NoTextDataError:
    """Makes the error for a table whose fields are `found`."""
    fields = one_line(Lookup(dict.fromkeys(found)).names())
    return NoTextDataError(f"{shown(path)}: there is no text field {names.text!r}; the fields are: {fields}")


def require_columns(path: str, schema: pa.Schema, names: FieldNames) -> None:
    """Raises `DataError` if a schema lacks the text, or a field to group by that no folder's name gives."""
    if not any(find_columns(schema, name) for name in (names.text, names.sentences) if name):
        raise no_text_field(path, names, schema.names)
    partition = Lookup(partition_fields(path))
    for name in names.group_by():
        if partition.get(name) is MISSING and not find_columns(schema, name):
            found = ", ".join(sorted(schema.names))
            raise DataError(f"{shown(path)}: there is no group field {name!r}; the fields are: {found}")


def read_rows(part: Part, settings: ReadSettings) -> Records:
    """The `read` of a format that has `batches`. A row with a field over the limit is a bad record."""
    assert part.format and part.format.batches
    limit = settings.max_record_bytes
    for first, batch in part.format.batches(part, settings, settings.names.wanted()):
        may_be_over = batch.get_total_buffer_size() > limit
        for position, record in enumerate(to_records(batch), first):
            if may_be_over and (large := [name for name, value in record.items() if _size(value) > limit]):
                rest = {name: value for name, value in record.items() if name not in large}
                yield position, too_large(limit, rest), str(record[large[0]])[:EXCERPT]
            else:
                yield position, record, None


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
    readable = _plain_type(column.type, unit="us")
    if "[ns" in str(column.type):  # any other cast is needless, and Arrow has none for a dictionary of views
        column = column.cast(readable, safe=False)
    try:
        values = list(column.to_pylist())
    except _UNREADABLE:
        values = [_value(scalar) for scalar in column]
    return [_maps_as_dicts(value, readable) for value in values] if "map<" in str(readable) else values


def _value(scalar: pa.Scalar) -> Any:
    try:
        return scalar.as_py()
    except _UNREADABLE:
        return Unreadable()


def _maps_as_dicts(value: Any, kind: pa.DataType) -> Any:
    """Arrow gives a map as a list of pairs, and has an option for dicts only from version 20."""
    if isinstance(value, dict) and pa.types.is_struct(kind):
        return {field.name: _maps_as_dicts(value[field.name], field.type) for field in kind}
    if not isinstance(value, list):
        return value
    if pa.types.is_map(kind):
        return {key: _maps_as_dicts(item, kind.item_type) for key, item in value}
    return [_maps_as_dicts(item, kind.value_type) for item in value] if hasattr(kind, "value_type") else value


def _plain_type(kind: pa.DataType, unit: str = "ns") -> pa.DataType:
    """Strips a type of dictionaries and views, and puts `unit` for nanoseconds, which Python lacks."""
    if pa.types.is_dictionary(kind):
        return _plain_type(kind.value_type, unit)
    if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):  # Parquet's writer cannot nest them
        return pa.large_string() if pa.types.is_string_view(kind) else pa.large_binary()
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _plain_type(field.type, unit)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_plain_type(kind.key_type, unit), _plain_type(kind.item_type, unit))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return (pa.list_ if pa.types.is_list(kind) else pa.large_list)(_plain_type(kind.value_type, unit))
    if getattr(kind, "unit", None) != "ns":
        return kind
    if pa.types.is_timestamp(kind):
        return pa.timestamp(unit, kind.tz)
    return pa.duration(unit) if pa.types.is_duration(kind) else pa.time64(unit)


def kept_types(part: Part, settings: ReadSettings) -> dict[str, set[Any]]:
    """Gives the types that a file declares for each field that `--keep` names, or None if it has no types."""
    keep = settings.names.keep
    if not (part.format and part.format.batches):
        return {name: {None} for name in keep}
    _, empty = next(part.format.batches(replace(part, end=0), settings, keep))
    return {name: {_plain_type(kind) for _, kind in find_columns(empty.schema, name)} for name in keep}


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


def only_fields(batch: pa.RecordBatch, fields: Iterable[str]) -> pa.RecordBatch:
    """Keeps the columns that hold the fields, since turning the others into Python's values is slow."""
    names = {form for name in fields for form in (name, name.partition(".")[0])}
    columns = {column for name in names for column, _ in find_columns(batch.schema, name)}
    return batch.select([place for place, name in enumerate(batch.schema.names) if name in columns])

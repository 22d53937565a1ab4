"""Arrow's columns as plain records, and Avro's types and values as Arrow's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from beamsum.core.inputs import Unreadable, fold_name, to_json
from beamsum.transforms.reading.base._format import EXCERPT, Batches, Records, too_large

_UNREADABLE = (ValueError, OverflowError, KeyError)  # bytes that are not UTF-8, year 10000, an unknown zone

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


def only_fields(batch: pa.RecordBatch, fields: list[str]) -> pa.RecordBatch:
    """Keeps the columns that hold the fields, since turning the others into Python's values is slow."""
    names = {*fields, *(name.partition(".")[0] for name in fields)}
    columns = {column for name in names for column, _ in find_columns(batch.schema, name)}
    return batch.select([name for name in batch.schema.names if name in columns])


def _unchanged(value: Any) -> Any:
    return value


@dataclass(frozen=True)
class ArrowType:
    """An Arrow type, and what turns a value that is not null into one that Arrow takes for it."""

    kind: pa.DataType
    convert: Callable[[Any], Any] = _unchanged

    def of(self, value: Any) -> Any:
        return None if value is None else self.convert(value)


# For what Parquet has no type for: a union of unlike types, and a record within itself.
_AS_TEXT = ArrowType(pa.string(), lambda value: value if isinstance(value, str) else to_json(value).decode())


def arrow_type(schema: Any, named: dict[str, ArrowType]) -> ArrowType:
    """Translates a schema that fastavro has parsed. `named` collects the types that have a name."""
    if isinstance(schema, str):
        return ArrowType(_PLAIN[schema]) if schema in _PLAIN and schema not in named else named[schema]
    if isinstance(schema, list):
        return _union([arrow_type(branch, named) for branch in schema])
    if "name" not in schema:
        return _defined(schema, named)
    named[schema["name"]] = _AS_TEXT  # until its definition ends
    named[schema["name"]] = _defined(schema, named)
    return named[schema["name"]]


def _union(branches: list[ArrowType]) -> ArrowType:
    branches = [branch for branch in branches if branch.kind != pa.null()] or [ArrowType(pa.null())]
    if len(branches) == 1:
        return branches[0]
    widened = _WIDENED.get(frozenset(branch.kind for branch in branches))
    return _AS_TEXT if widened is None else ArrowType(widened)


def _defined(schema: dict[str, Any], named: dict[str, ArrowType]) -> ArrowType:
    base, logical = schema["type"], schema.get("logicalType", "")
    if (base, logical) in _LOGICAL:
        return ArrowType(_LOGICAL[base, logical])
    if (base, logical) == ("string", "uuid"):
        return ArrowType(pa.string(), str)
    if logical == "decimal" and base in ("bytes", "fixed"):
        digits = schema["precision"]
        if digits > _DECIMAL256_DIGITS:
            return _AS_TEXT
        decimal = pa.decimal128 if digits <= _DECIMAL128_DIGITS else pa.decimal256
        return ArrowType(decimal(digits, schema.get("scale", 0)))
    if base == "fixed":
        return ArrowType(pa.binary(schema["size"]))
    if base == "array":
        item = arrow_type(schema["items"], named)
        return ArrowType(pa.list_(item.kind), lambda values: [item.of(value) for value in values])
    if base == "map":
        item = arrow_type(schema["values"], named)
        kind = pa.map_(pa.string(), item.kind)
        return ArrowType(kind, lambda values: [(key, item.of(value)) for key, value in values.items()])
    if base in ("record", "error"):
        fields = {field["name"]: arrow_type(field["type"], named) for field in schema["fields"]}
        kind = pa.struct({name: field.kind for name, field in fields.items()})
        record = ArrowType(kind, lambda row: {name: field.of(row[name]) for name, field in fields.items()})
        return record if fields else _AS_TEXT
    return ArrowType(_PLAIN[base])

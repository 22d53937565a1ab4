"""Avro's types as Arrow's, and the values that fastavro gives as values of those types."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from beamsum.core.inputs import to_json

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

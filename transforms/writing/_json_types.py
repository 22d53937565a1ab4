"""One Parquet type for a field whose input declares none, from the types of all its values."""

from typing import Any
from uuid import UUID

import pyarrow as pa

from beamsum.core.inputs import to_json

ARROW_ERRORS = (pa.ArrowException, OverflowError, TypeError)


def type_of(value: Any) -> pa.DataType | None:
    """A value's type, or None if Arrow has none for it, as for a list of unlike things."""
    if isinstance(value, str):  # the commonest, and Arrow would copy it
        return pa.string()
    try:
        return pa.scalar(value).type
    except ARROW_ERRORS:
        return None


def common_type(kinds: set[Any]) -> pa.DataType | None:
    """The type that holds all of these, or None if Parquet has none."""
    if not kinds or any(kind is None for kind in kinds):
        return None
    schemas = [pa.schema([("value", kind)]) for kind in sorted(kinds, key=str)]
    try:
        kind = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except ARROW_ERRORS:
        return None
    # Parquet has no struct without fields, and Arrow builds no nested extension types, such as UUID.
    return None if pa.types.is_null(kind) or "struct<>" in str(kind) or "extension<" in str(kind) else kind


def as_string(value: Any) -> str | None:
    """A value for a column of strings, which is what a field with no common type becomes."""
    if value is None:
        return None
    return str(value) if isinstance(value, str | UUID) else to_json(value).decode()

"""The Parquet type of fields whose input declares none, such as those that are kept.

JSON input declares no types, and every shard must have the same, so they are known only when all rows
have been seen. Until then a shard holds its kept values packed as bytes; `retype` rewrites it.
"""

import pickle
from contextlib import closing
from dataclasses import replace
from typing import Any
from uuid import UUID

import pyarrow as pa

from beamsum.core.inputs import DataError, to_json
from beamsum.schemas import Source, arrow_schema
from beamsum.transforms import storage
from beamsum.transforms.plumbing import StagedFile, Tally
from beamsum.transforms.reading import open_parquet
from beamsum.transforms.writing._row_writers import RowGroups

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


def encode_fields(fields: dict[str, Any], tally: Tally) -> bytes:
    for name, value in fields.items():
        tally.value_types.setdefault(name, set()).add(type_of(value))
    return pickle.dumps(fields)


def kept_type(tally: Tally) -> pa.DataType | None:
    """Parquet input's own types where all files have them, else the values'; None if nothing is kept."""
    columns = []
    for name in sorted(tally.declared_types.keys() | tally.value_types.keys()):
        declared, of_values = tally.declared_types.get(name, set()), tally.value_types.get(name, set())
        columns.append((name, common_type(declared) or common_type(of_values) or pa.string()))
    return pa.struct(columns) if columns else None


def retype(file: StagedFile, kept: pa.DataType | None) -> StagedFile:
    if kept is None or file.table != "summaries":
        return file
    path = storage.unique_path(file.path.rpartition("/")[0], "parquet")
    documents = pa.list_(pa.struct(arrow_schema(Source, kept)))
    as_text = {field.name for field in kept if field.type == pa.string()}
    with open_parquet(file.path) as packed:
        index = packed.schema_arrow.get_field_index("documents")
        schema = packed.schema_arrow.set(index, pa.field("documents", documents))
        with (
            storage.explained("write", path),
            storage.create_file(path) as stream,
            closing(RowGroups(stream, schema)) as writer,
        ):
            for group in range(packed.num_row_groups):
                table = packed.read_row_group(group)
                column = _unpack(table["documents"].to_pylist(), documents, as_text)
                writer.write(table.set_column(index, "documents", column))
    return replace(file, path=path, size=storage.size_of(path))


def _unpack(rows: list[list[dict[str, Any]]], kind: pa.DataType, as_text: set[str]) -> pa.Array:
    for source in (source for sources in rows for source in sources if source["fields"]):
        fields = source["fields"] = pickle.loads(source["fields"])  # bytes that this run staged itself
        for name in as_text:
            fields[name] = as_string(fields.get(name))
    try:
        return pa.array(rows, kind)
    except ARROW_ERRORS as error:
        raise DataError(
            f"a kept field's values do not fit one Parquet type ({error}); use --format jsonl"
        ) from None

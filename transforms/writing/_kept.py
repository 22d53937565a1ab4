"""The Parquet type of kept fields.

JSON input declares no types, and every shard must have the same, so they are known only when all rows
have been seen. Until then a shard holds its kept values packed as bytes; `retype` rewrites it.
"""

import pickle
from contextlib import closing
from dataclasses import replace
from typing import Any

import pyarrow as pa

from beamsum.core.inputs import DataError
from beamsum.schemas import Source, arrow_schema
from beamsum.transforms import storage
from beamsum.transforms.plumbing import StagedFile, Tally
from beamsum.transforms.reading import open_parquet
from beamsum.transforms.writing._json_types import ARROW_ERRORS, as_string, common_type, type_of
from beamsum.transforms.writing._row_writers import RowGroups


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

"""What a Parquet file must carry over for every reader to see its columns as it saw the input's."""

import json
from contextlib import suppress

import pyarrow as pa

from beamsum.core.summary import NewColumns
from beamsum.transforms.reading import open_parquet

_ARROW_TYPES = {str: pa.string(), list[str]: pa.list_(pa.string()), float: pa.float64()}
_SPARK_TYPES = {
    str: "string",
    list[str]: {"type": "array", "elementType": "string", "containsNull": True},
    float: "double",
}
# Readers trust these notes over the file's own schema, and would not see the new columns.
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_OTHER_SCHEMAS = {_SPARK_SCHEMA, b"parquet.avro.schema", b"avro.schema", b"iceberg.schema"}


def added_schema(columns: NewColumns) -> pa.Schema:
    return pa.schema({name: _ARROW_TYPES[kind] for name, kind in columns.types.items()})


def widened(schema: pa.Schema, columns: NewColumns) -> pa.Schema:
    """The schema with the new columns, and with its writer's notes, such as pandas' on the index."""
    given = schema.metadata or {}
    notes = {key: value for key, value in given.items() if key not in _OTHER_SCHEMAS}
    with suppress(KeyError, ValueError, TypeError):  # Spark's has types that Parquet lacks, such as vectors
        spark = json.loads(given[_SPARK_SCHEMA])
        spark["fields"] += [
            {"name": name, "type": _SPARK_TYPES[kind], "nullable": True, "metadata": {}}
            for name, kind in columns.types.items()
        ]
        notes[_SPARK_SCHEMA] = json.dumps(spark).encode()
    return pa.schema([*schema, *added_schema(columns)], notes)


def has_only_int96_times(path: str) -> bool:
    """Whether a file stores its timestamps in the old way of Spark and Hive. Arrow writes all in one way."""
    with open_parquet(path) as parquet:
        stored = list(parquet.schema)
    is_modern = any(column.logical_type.type == "TIMESTAMP" for column in stored)
    return not is_modern and any(column.physical_type == "INT96" for column in stored)

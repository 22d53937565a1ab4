"""Writes a piece's rows with their new columns, and finds the Parquet types of files that declare none.

Files with schemas of their own would not read as one table. So the values of every file are looked at before
any is written, and the schema is stored for the files of later runs.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, BinaryIO

import pyarrow as pa

from beamsum.core.inputs import DataError, to_json
from beamsum.core.summary import NewColumns
from beamsum.transforms import storage
from beamsum.transforms.enrich._job import Job
from beamsum.transforms.enrich._tasks import Row, untyped_rows
from beamsum.transforms.reading import open_parquet
from beamsum.transforms.reading.base import Part
from beamsum.transforms.writing import (
    ARROW_ERRORS,
    DamagedDataError,
    JsonLines,
    OutputFolder,
    RowGroups,
    as_string,
    common_type,
    type_of,
)

_ARROW_TYPES = {str: pa.string(), list[str]: pa.list_(pa.string()), float: pa.float64()}
_SPARK_TYPES = {
    str: "string",
    list[str]: {"type": "array", "elementType": "string", "containsNull": True},
    float: "double",
}
# Readers trust these notes over the file's own schema, and would not see the new columns.
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_OTHER_SCHEMAS = {_SPARK_SCHEMA, b"parquet.avro.schema", b"avro.schema", b"iceberg.schema"}

SCHEMA = "_enrich/schema"
_MOST_SHAPES = 1000  # a field with more is a dictionary of data rather than a record, and is kept as text

_Added = dict[str, Any]


def _added_schema(columns: NewColumns) -> pa.Schema:
    return pa.schema({name: _ARROW_TYPES[kind] for name, kind in columns.types.items()})


def _widened(schema: pa.Schema, columns: NewColumns) -> pa.Schema:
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
    return pa.schema([*schema, *_added_schema(columns)], notes)


def has_only_int96_times(path: str) -> bool:
    """Whether a file stores its timestamps in the old way of Spark and Hive. Arrow writes all in one way."""
    with open_parquet(path) as parquet:
        stored = list(parquet.schema)
    is_modern = any(column.logical_type.type == "TIMESTAMP" for column in stored)
    return not is_modern and any(column.physical_type == "INT96" for column in stored)


@dataclass
class _SeenColumn:
    """Where a column first occurs, as a path, a position and an index in that row, and its values' types."""

    place: tuple[str, int, int]
    types: set[Any] = field(default_factory=set)

    def add(self, types: Iterable[Any]) -> None:
        if None not in self.types:  # which stands for "no common type"
            self.types.update(types)
        if len(self.types) > _MOST_SHAPES:
            self.types = {None}


_Seen = dict[str, _SeenColumn]


def see_columns(part: Part, job: Job) -> _Seen:
    seen: _Seen = {}
    assert part.format
    with suppress(DataError):  # the task that reads the part will meet the same fault, and report it
        for row in untyped_rows(part, part.format, job, warnings=[]):
            for index, (name, value) in enumerate(row.record.items() if isinstance(row.record, dict) else ()):
                seen.setdefault(name, _SeenColumn((part.path, row.position, index))).add([type_of(value)])
    return seen


def merge_seen(many: Iterable[_Seen]) -> _Seen:
    merged: _Seen = {}
    for seen in many:
        for name, column in seen.items():
            total = merged.setdefault(name, _SeenColumn(column.place))
            total.place = min(total.place, column.place)
            total.add(column.types)
    return merged


def settle_schema(seen: _Seen, folder: OutputFolder) -> pa.Schema:
    """Extends the stored schema by the columns that were seen, and stores it again."""
    types = {column.name: column.type for column in _stored_schema(folder)}
    for name, column in sorted(seen.items(), key=lambda pair: pair[1].place):
        stored = types.get(name)
        kind = common_type(column.types | ({stored} if stored else set())) or pa.string()
        if stored and not _extends(kind, stored):
            raise DataError(
                f"the column {name!r} is {stored} in the files that are written, but new rows need {kind}; "
                "--overwrite writes all files again, and --format jsonl needs no types"
            )
        types[name] = kind
    schema = pa.schema(types)
    if seen:
        folder.replace(SCHEMA, schema.serialize().to_pybytes())
    return schema


def _stored_schema(folder: OutputFolder) -> pa.Schema:
    path = folder.locate(SCHEMA)
    if not storage.is_file(path):
        return pa.schema([])
    try:
        return pa.ipc.read_schema(pa.py_buffer(storage.read_bytes(path)))
    except (pa.ArrowException, OSError):
        raise DamagedDataError(f"{path} is damaged; --overwrite writes all files again") from None


def _extends(new: pa.DataType, old: pa.DataType) -> bool:
    """Whether a type at most adds fields to another, which readers of tables accept."""
    if pa.types.is_struct(new) and pa.types.is_struct(old):
        return all(_extends(new.field(inner.name).type, inner.type) for inner in old)
    if pa.types.is_list(new) and pa.types.is_list(old):
        return _extends(new.value_type, old.value_type)
    return bool(new == old)


class JsonWriter:
    """With `keeps_lines`, a row's own text is kept to the letter, so no number is rounded or respelled."""

    def __init__(self, stream: BinaryIO, keeps_lines: bool) -> None:
        self._writer = JsonLines(stream)
        self._keeps_lines = keeps_lines

    def write(self, rows: list[Row], added: list[_Added]) -> None:
        for row, values in zip(rows, added, strict=True):
            if self._keeps_lines and row.record and row.line:
                self._writer.write(
                    row.line.encode().removesuffix(b"}") + b"," + to_json(values).removeprefix(b"{")
                )
            else:
                self._writer.write(row.record | values)


class ParquetWriter:
    """Writes typed rows as they are, and others in the types of `schema`.

    Attributes:
        as_text: The columns in which a value that is no string had to be written as its JSON text.
    """

    def __init__(self, stream: BinaryIO, schema: pa.Schema, columns: NewColumns, as_int96: bool) -> None:
        self.as_text: set[str] = set()
        self._given = schema
        self._added = _added_schema(columns)
        self._writer = RowGroups(stream, _widened(schema, columns), as_int96)

    def write(self, rows: list[Row], added: list[_Added]) -> None:
        given = self._from_records(rows) if rows[0].batch is None else _from_batches(rows)
        columns = [*given.columns, *pa.Table.from_pylist(added, self._added).columns]
        self._writer.write(pa.table(columns, schema=self._writer.schema))

    def close(self) -> None:
        self._writer.close()

    def _from_records(self, rows: list[Row]) -> pa.Table:
        columns = [self._column(field, [row.record.get(field.name) for row in rows]) for field in self._given]
        return pa.table(columns, schema=self._given)

    def _column(self, field: pa.Field, values: list[Any]) -> pa.Array:
        if field.type == pa.string() and not all(isinstance(value, str | None) for value in values):
            self.as_text.add(field.name)
            values = [as_string(value) for value in values]
        try:
            return pa.array(values, field.type)
        except ARROW_ERRORS as error:
            raise DataError(
                f"the values of {field.name!r} do not fit one Parquet type ({error}); use --format jsonl"
            ) from None


def _from_batches(rows: list[Row]) -> pa.Table:
    runs = (list(run) for _, run in groupby(rows, key=lambda row: id(row.batch)))
    return pa.Table.from_batches(run[0].batch.slice(run[0].index, len(run)) for run in runs if run[0].batch)

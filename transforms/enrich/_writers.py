"""Writes a piece's rows with their new columns, and says which columns could not keep their types."""

from typing import Any, BinaryIO

import pyarrow as pa

from beamsum.core.inputs import DataError, fold_name, to_json
from beamsum.transforms.enrich._job import Job, Partition
from beamsum.transforms.enrich._schema import (
    SPARK_SCHEMA,
    TableSchema,
    extends,
    for_nulls,
    holds_the_same,
    spark_fields,
    spark_note,
)
from beamsum.transforms.enrich._tasks import Batch
from beamsum.transforms.storage import one_line
from beamsum.transforms.writing import ARROW_ERRORS, JsonLines, RowGroups, as_string

_SPARK_TYPES = {
    str: "string",
    list[str]: {"type": "array", "elementType": "string", "containsNull": True},
    float: "double",
}
# Readers trust these notes over the file's own schema, and would not see the new columns.
_OTHER_SCHEMAS = {SPARK_SCHEMA, b"parquet.avro.schema", b"avro.schema", b"iceberg.schema"}


class JsonWriter:
    """With `keeps_lines`, a row's own text is kept to the letter, so no number is rounded or respelled."""

    def __init__(self, stream: BinaryIO, keeps_lines: bool) -> None:
        self._writer = JsonLines(stream)
        self._keeps_lines = keeps_lines

    def write(self, batch: Batch, added: pa.RecordBatch) -> None:
        for (_, record, line), values in zip(batch.rows, added.to_pylist(), strict=True):
            if self._keeps_lines and record and line:
                new = to_json(values).removeprefix(b"{")
                self._writer.write(line.encode().removesuffix(b"}") + b"," + new)
            else:
                self._writer.write(record | values)


def piece_schema(own: pa.Schema, table: TableSchema, job: Job) -> pa.Schema:
    """The schema of a piece with the columns `own`: those, the table's others, and the new ones."""
    if job.is_delta:
        kept = [column for column in table.in_delta() if column.name not in table.partition_by]
        return pa.schema([*kept, *job.columns.schema])
    types = {column.name: column.type for column in table.columns}
    fields = [_grown(column, types.get(column.name, column.type)) for column in own]
    names = set(map(fold_name, own.names))
    lacking = [column for column in table.columns if fold_name(column.name) not in names]
    notes = {key: value for key, value in (own.metadata or {}).items() if key not in _OTHER_SCHEMAS}
    notes |= _for_spark(own, fields + lacking, table, job)
    return pa.schema([*fields, *lacking, *job.columns.schema], notes)


def _grown(column: pa.Field, kind: pa.DataType) -> pa.Field:
    has_more = extends(kind, column.type) and not extends(column.type, kind)
    return column.with_type(kind) if has_more or column.type != kind == for_nulls(column.type) else column


def _for_spark(own: pa.Schema, fields: list[pa.Field], table: TableSchema, job: Job) -> dict[bytes, bytes]:
    """Spark's note with the new columns, if it has every other one in its present type."""
    known = spark_fields(table.columns) | spark_fields(own)
    has_grown = any(old != new for old, new in zip(own, fields, strict=False))
    if has_grown or not (spark_fields(own) and all(column.name in known for column in fields)):
        return {}
    added = [
        {"name": name, "type": _SPARK_TYPES[kind], "nullable": True, "metadata": {}}
        for name, kind in job.columns.types.items()
    ]
    return spark_note([*(known[column.name] | {"nullable": column.nullable} for column in fields), *added])


class ParquetWriter:
    """Writes rows in their `piece_schema`. `own` is None for rows that declare no types.

    Attributes:
        as_text: The columns in which a value that is no string had to be written as its JSON text.
        retyped: What became of each column whose type is not the same in the source and the table.
    """

    def __init__(
        self,
        stream: BinaryIO,
        own: pa.Schema | None,
        table: TableSchema,
        job: Job,
        as_int96: bool = False,
        partition: Partition | None = None,
    ) -> None:
        self.as_text: set[str] = set()
        self.retyped: dict[str, str] = {}
        self._types = {column.name: column.type for column in table.columns}
        self._partition, self._is_delta = partition or {}, job.is_delta
        schema = piece_schema(table.columns.remove_metadata() if own is None else own, table, job)
        self._fields = list(schema)[: -len(job.columns.types)]
        self._writer = RowGroups(stream, schema, as_int96 and not job.is_delta)

    def write(self, batch: Batch, added: pa.RecordBatch) -> None:
        names = batch.names
        if unseen := sorted(names - self._types.keys() - set(self._writer.schema.names)):
            raise DataError(
                f"the column {unseen[0]!r} was not there when the input was first read; run again"
            )
        if batch.table is None:
            given = {name: self._array(name, batch.records) for name in self._types if name in names}
        else:
            given = _by_name(batch.table)
        columns = [self._column(field, given.get(field.name), len(added)) for field in self._fields]
        self._writer.write(pa.table([*columns, *added.columns], schema=self._writer.schema))

    def close(self) -> None:
        self._writer.close()

    def _column(self, field: pa.Field, given: Any, rows: int) -> Any:
        if given is None and field.name in self._partition:
            return pa.repeat(pa.scalar(self._partition[field.name], pa.string()), rows).cast(field.type)
        if given is None or (given.type != field.type and given.null_count == rows):
            return pa.nulls(rows, field.type)
        wanted = field.type if self._is_delta else self._types.get(field.name, field.type)
        if given.type != wanted and not holds_the_same(wanted, given.type):
            outcome = "and becomes" if field.type == wanted else "but in other files"
            self.retyped[field.name] = f"is {given.type}, {outcome} {wanted}"
        return given if given.type == field.type else _cast(given, field)

    def _array(self, name: str, records: list[dict[str, Any]]) -> pa.Array:
        kind, values = self._types[name], [record.get(name) for record in records]
        if kind == pa.string() and not all(isinstance(value, str | None) for value in values):
            self.as_text.add(name)
            values = [as_string(value) for value in values]
        try:
            return pa.array(values, kind)
        except ARROW_ERRORS as error:
            raise DataError(
                f"the values of {name!r} do not fit one Parquet type ({error}); use --format jsonl"
            ) from None


def _by_name(table: pa.Table) -> dict[str, pa.ChunkedArray]:
    columns = dict(zip(table.schema.names, table.columns, strict=True))
    if len(columns) < table.num_columns:
        twice = next(name for name in columns if table.schema.names.count(name) > 1)
        raise DataError(f"the input has two columns named {twice!r}; rename one of them")
    return columns


def _cast(column: Any, field: pa.Field) -> Any:
    """Refuses to lose a value, such as the nanoseconds of a time."""
    try:
        try:
            return column.cast(field.type)
        except (pa.ArrowTypeError, pa.ArrowNotImplementedError):  # Arrow 18 adds no field to a struct
            return pa.array(column.to_pylist(), field.type)
    except (ValueError, *ARROW_ERRORS) as error:
        raise DataError(
            f"the column {field.name!r} has values that {field.type} cannot hold ({one_line(error)}); "
            "--format parquet keeps each file's types"
        ) from None

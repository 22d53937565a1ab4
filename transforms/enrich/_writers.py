"""Writes a piece's rows, each with its new columns."""

from itertools import groupby
from typing import Any, BinaryIO

import pyarrow as pa

from beamsum.core.inputs import DataError, to_json
from beamsum.core.summary import NewColumns
from beamsum.transforms.enrich._parquet_layout import added_schema, widened
from beamsum.transforms.enrich._rows import Row
from beamsum.transforms.writing import ARROW_ERRORS, JsonLines, RowGroups, as_string

Added = dict[str, Any]


class JsonWriter:
    """With `keeps_lines`, a row's own text is kept to the letter, so no number is rounded or respelled."""

    def __init__(self, stream: BinaryIO, keeps_lines: bool) -> None:
        self._writer = JsonLines(stream)
        self._keeps_lines = keeps_lines

    def write(self, rows: list[Row], added: list[Added]) -> None:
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
        self._added = added_schema(columns)
        self._writer = RowGroups(stream, widened(schema, columns), as_int96)

    def write(self, rows: list[Row], added: list[Added]) -> None:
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

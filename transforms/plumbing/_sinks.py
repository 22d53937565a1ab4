"""Lets Beam put beamsum's rows in pandas and Arrow tables, for `WriteToJson`, `WriteToParquet` and others.

Beam takes a dataclass for a schema row, but hands it as it is to pandas and Arrow, which need tuples or
dicts. And it has no Arrow type for a field that may hold any value, as those of `Document` and `Source` do.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Optional, get_type_hints

import apache_beam as beam
import pyarrow as pa
from apache_beam.portability.api import schema_pb2
from apache_beam.typehints.batch import BatchConverter
from apache_beam.typehints.schemas import typing_to_runner_api

from beamsum.core.inputs import as_mapping, parse_json, to_json
from beamsum.schemas import Document, Source
from beamsum.transforms.plumbing._beam_internals import adapt_arrow_schemas, adapt_table_converters
from beamsum.transforms.plumbing._coders import ROW_CLASSES

_LOOSELY_TYPED = (Document, Source)
_KEPT_AS_TEXT = dict[str, Optional[str]]


def register_table_conversions() -> None:
    """Changes nothing for a collection whose schema holds no row of beamsum's."""
    adapt_table_converters(_with_plain_rows)
    adapt_arrow_schemas(_with_arrow_types)


def _with_plain_rows(converter: BatchConverter, element_type: Any) -> BatchConverter:
    row = typing_to_runner_api(element_type)
    ours = {typing_to_runner_api(each).row_type.schema.id for each in ROW_CLASSES.values()}
    is_table = hasattr(converter.batch_type, "columns")  # and not a single column
    if not is_table or ours.isdisjoint(schema.id for schema in _schemas_in(row)):
        return converter
    return _PlainRowConverter(converter, [field.name for field in row.row_type.schema.fields])


def _with_arrow_types(schema: schema_pb2.Schema) -> schema_pb2.Schema:
    copy = schema_pb2.FieldType(row_type={"schema": schema})
    for each in _schemas_in(copy):
        row_class = ROW_CLASSES.get(tuple(field.name for field in each.fields))  # a worker knows no ids
        if row_class in _LOOSELY_TYPED:
            hints = get_type_hints(row_class) | {"fields": _KEPT_AS_TEXT}
            for field in each.fields:
                if field.type.nullable:
                    field.type.CopyFrom(typing_to_runner_api(Optional[hints[field.name]]))
    return copy.row_type.schema


def _schemas_in(field_type: schema_pb2.FieldType) -> Iterator[schema_pb2.Schema]:
    if field_type.HasField("array_type"):
        yield from _schemas_in(field_type.array_type.element_type)
    elif field_type.HasField("row_type"):
        yield field_type.row_type.schema
        for field in field_type.row_type.schema.fields:
            yield from _schemas_in(field.type)


class _PlainRowConverter(BatchConverter):
    """One of Beam's converters, which is given each element as a `beam.Row` of lists, dicts and values."""

    def __init__(self, converter: BatchConverter, columns: list[str]) -> None:
        super().__init__(converter.batch_type, converter.element_type)
        self._converter = converter
        self._columns = columns

    def produce_batch(self, elements: Sequence[Any]) -> Any:
        return self._converter.produce_batch([self._as_row(element) for element in elements])

    def explode_batch(self, batch: Any) -> Any:
        return self._converter.explode_batch(batch)

    def combine_batches(self, batches: Sequence[Any]) -> Any:
        return self._converter.combine_batches(batches)

    def get_length(self, batch: Any) -> Any:
        return self._converter.get_length(batch)

    def estimate_byte_size(self, batch: Any) -> Any:
        return self._converter.estimate_byte_size(batch)

    def _as_row(self, element: Any) -> beam.Row:
        values = self._plain(element)
        return beam.Row(**{name: values[name] for name in self._columns})

    def _plain(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._plain(each) for each in value]
        row = None if isinstance(value, dict) else as_mapping(value)
        if row is None:
            return value
        values = {name: self._plain(each) for name, each in row.items()}
        if self.batch_type is pa.Table and ROW_CLASSES.get(tuple(row)) in _LOOSELY_TYPED and row["fields"]:
            values["fields"] = {name: _as_text(kept) for name, kept in row["fields"].items()}
        return values


def _as_text(value: Any) -> str | None:
    """A kept value as JSON spells it, but with no quotes around a string or a date."""
    text = to_json(value).decode()
    parsed = parse_json(text)
    return parsed if parsed is None or isinstance(parsed, str) else text

"""One more column on the caller's own rows."""

import logging
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.portability.api import schema_pb2
from apache_beam.typehints import schemas

from beamsum.core import summarize
from beamsum.core.methods import takes_options
from beamsum.core.records import MISSING, BadRecord, Lookup, as_mapping, text_of
from beamsum.transforms.plumbing import Chain

_LOG = logging.getLogger(__name__)


@takes_options
@dataclass(eq=False, repr=False)
class AddSummary(Chain):
    """Gives back each dict or schema row with the summary of its text in a new, last column.

    Every row and column is kept, with its type and its window, and nothing is shuffled. The summary is
    null where the text is missing, is not a string or has no word; the counters `null_<reason>` count it.

    Args:
        text_field: The column that holds the text, dotted if it is nested.
        output_field: The new column. It must not exist yet.
    """

    text_field: str = "text"
    output_field: str = "summary"

    def __post_init__(self) -> None:
        for keyword, name in {"text_field": self.text_field, "output_field": self.output_field}.items():
            if not isinstance(name, str) or not name.strip():
                raise ValueError(f"{keyword} must be the name of a column, not {name!r}.")
        super().__post_init__()

    def expand(self, rows: beam.PCollection[Any]) -> beam.PCollection[Any]:
        try:
            given = schemas.schema_from_element_type(rows.element_type)
        except TypeError:
            schema, output_type = None, Any
        else:
            schema = self._widened(given)
            output_type = schemas.named_tuple_from_schema(schema)
        options = {**self._options.given, "keyphrases": 0}  # half of the work, and nobody would see them
        add = _AddSummary(self.text_field, self.output_field, options, schema)
        return rows | "Apply" >> beam.ParDo(add).with_output_types(output_type)

    def _widened(self, schema: schema_pb2.Schema) -> schema_pb2.Schema:
        """Extends the portable schema itself: a trip through Python's types loses details of a type."""
        columns = {field.name: None for field in schema.fields}
        _check_is_new(self.output_field, columns)
        lookup = Lookup(columns)
        if (
            lookup.get(self.text_field) is MISSING
            and lookup.get(self.text_field.partition(".")[0]) is MISSING
        ):
            raise ValueError(f"There is no text field {self.text_field!r}; the fields are: {lookup.names()}")
        text = schema_pb2.FieldType(atomic_type=schema_pb2.STRING, nullable=True)
        fields = [*schema.fields, schema_pb2.Field(name=self.output_field, type=text)]
        return schema_pb2.Schema(fields=fields, options=schema.options, id=str(uuid.uuid4()))


class _AddSummary(beam.DoFn):
    def __init__(
        self, text_field: str, output_field: str, options: dict[str, Any], schema: schema_pb2.Schema | None
    ) -> None:
        self._text_field = text_field
        self._output_field = output_field
        self._options = options
        self._schema = schema.SerializeToString() if schema else None
        self._warned: set[str] = set()

    def setup(self) -> None:
        if self._schema:
            schema = schema_pb2.Schema.FromString(self._schema)
            self._row_type = schemas.named_tuple_from_schema(schema)
            self._names = [field.name for field in schema.fields][:-1]

    def process(self, row: Any) -> Iterator[Any]:
        if self._schema:
            columns = {name: getattr(row, name) for name in self._names}
            yield self._row_type(*columns.values(), self._summary(columns))
            return
        mapping = as_mapping(row)
        if mapping is None:
            raise TypeError(f"AddSummary takes dicts or schema rows, not {type(row).__name__}.")
        _check_is_new(self._output_field, mapping)
        widened = {**mapping, self._output_field: self._summary(mapping)}
        yield widened if isinstance(row, Mapping) else beam.Row(**widened)

    def _summary(self, columns: Mapping[str, Any]) -> str | None:
        try:
            text = text_of(Lookup(columns), self._text_field, required=True)
            return summarize(text, **self._options).summary
        except BadRecord as error:
            Metrics.counter("beamsum", f"null_{error.reason}").inc()
            if error.reason not in self._warned:
                self._warned.add(error.reason)
                _LOG.warning("AddSummary gives null to a row, and to any more like it: %s", error)
            return None


def _check_is_new(name: str, columns: Mapping[str, Any]) -> None:
    if name in columns:
        raise ValueError(f"The rows already have a column {name!r}. Name another with output_field.")

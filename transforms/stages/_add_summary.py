"""More columns on the caller's own rows."""

import logging
import uuid
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from functools import partial
from typing import Any, Optional

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.portability.api import schema_pb2
from apache_beam.pvalue import AsIter, TaggedOutput
from apache_beam.transforms.error_handling import ErrorHandler
from apache_beam.typehints import schemas

from beamsum.core.inputs import MISSING, BadRecord, Lookup, as_mapping, attempt
from beamsum.core.summary import NewColumns, Options, summarize_batch, takes_options
from beamsum.schemas import Reject, Summary
from beamsum.transforms.plumbing import Chain, MapInBatches, in_one_window
from beamsum.transforms.stages._elements import reject_of, size_of_element

_LOG = logging.getLogger(__name__)


@takes_options
@dataclass(eq=False, repr=False)
class AddSummary(Chain):
    """Gives back each dict or schema row with the summary of its text, and more if asked, in new columns.

    Every row and column is kept, with its type and its window, and nothing is shuffled. The new columns are
    null where the text is missing, is not a string or has no word; the counters `null_<reason>` count it.
    A field that no row has is taken for a typing mistake, and fails a pipeline with bounded input.

    Args:
        text_field: The column that holds the text, dotted if it is nested.
        output_field: The new column for the summary. It must not exist yet.
        keyphrases_field: A new column for the keyphrases, a list of strings.
        relevance_field: A new column for the text's relevance to its query.
        title_field: The column with the text's title, whose words weigh more.
        query_field: The column with each row's own query.
        language_field: The column with each row's language code.
        error_handler: Also receives a `Reject` for each row that gets nulls. A text field that no row has
            is then left to it.
    """

    text_field: str = "text"
    output_field: str = "summary"
    _: KW_ONLY
    keyphrases_field: str | None = None
    relevance_field: str | None = None
    title_field: str | None = None
    query_field: str | None = None
    language_field: str | None = None
    error_handler: ErrorHandler | None = None

    def __post_init__(self) -> None:
        self._columns = NewColumns(**{field.name: getattr(self, field.name) for field in fields(NewColumns)})
        super().__post_init__()
        if self.keyphrases not in (0, Chain.keyphrases) and not self.keyphrases_field:
            warnings.warn("AddSummary adds keyphrases only if keyphrases_field names a column", stacklevel=4)
        self._options = self._columns.options_for(self._options)

    def expand(self, rows: beam.PCollection[Any]) -> beam.PCollection[Any]:
        unproven = self._columns.read[1:] if self.error_handler else self._columns.read
        try:
            given = schemas.schema_from_element_type(rows.element_type)
        except TypeError:
            schema, output_type = None, Any
        else:
            schema = self._widened(given)
            output_type = schemas.named_tuple_from_schema(schema)
            unproven = [name for name in unproven if "." in name]
        add = _AddSummary(self._columns, self._options, schema, has_handler=self.error_handler is not None)
        apply = beam.ParDo(add).with_output_types(output_type)
        then = apply.with_outputs("rejects", "checks", main="rows")
        names = None if schema is None else [field.name for field in given.fields]
        summarize = partial(_summarized, names=names, columns=self._columns, options=self._options)
        outputs = rows | "Apply" >> MapInBatches(summarize, size_of_element, then)
        outputs.rejects.element_type = Reject
        outputs.checks.element_type = Any
        if self.error_handler:
            self.error_handler.add_error_pcollection(outputs.rejects)
        if unproven and rows.is_bounded:
            checks = AsIter(in_one_window(outputs.checks, "FieldChecks"))
            _ = rows.pipeline | beam.Impulse() | "CheckFields" >> beam.Map(_check_seen, unproven, checks)
        return outputs.rows

    def _widened(self, schema: schema_pb2.Schema) -> schema_pb2.Schema:
        """Extends the portable schema itself: a trip through Python's types loses details of a type."""
        columns = Lookup(dict.fromkeys(field.name for field in schema.fields))
        _check_are_new(self._columns, [field.name for field in schema.fields])
        for name in self._columns.read:
            if columns.get(name) is MISSING and columns.get(name.partition(".")[0]) is MISSING:
                role = "text field" if name == self.text_field else "field"
                raise ValueError(f"There is no {role} {name!r}; the fields are: {columns.names()}")
        added = [  # before Python 3.14, Beam takes `kind | None` for any value at all
            schema_pb2.Field(name=name, type=schemas.typing_to_runner_api(Optional[kind]))  # noqa: UP045
            for name, kind in self._columns.types.items()
        ]
        return schema_pb2.Schema(
            fields=[*schema.fields, *added], options=schema.options, id=str(uuid.uuid4())
        )


@dataclass(frozen=True)
class _FieldCheck:
    """That a row has a field, or lacks it. `others` words the fields that the row does have."""

    field: str
    is_there: bool
    others: str


_Summarized = tuple[Any, Mapping[Any, Any] | None, Summary | BadRecord]  # an element, its columns, its result


def _summarized(
    elements: list[Any], names: list[str] | None, columns: NewColumns, options: Options
) -> Iterator[_Summarized]:
    """`names` are the columns of the elements' schema, if they have one."""
    rows = [{name: getattr(each, name) for name in names} if names else as_mapping(each) for each in elements]
    summaries = summarize_batch(
        [attempt(columns.document, row or {}) for row in rows], options, is_whole=False
    )
    return zip(elements, rows, summaries, strict=True)


class _AddSummary(beam.DoFn):
    def __init__(
        self, columns: NewColumns, options: Options, schema: schema_pb2.Schema | None, has_handler: bool
    ) -> None:
        self._columns = columns
        self._options = options
        self._schema = schema.SerializeToString() if schema else None
        self._has_handler = has_handler
        self._warned: set[str] = set()

    def setup(self) -> None:
        if self._schema:
            schema = schema_pb2.Schema.FromString(self._schema)
            self._row_type = schemas.named_tuple_from_schema(schema)

    def start_bundle(self) -> None:
        self._checked: set[tuple[str, bool]] = set()

    def process(self, summarized: Any) -> Iterator[Any]:
        element, row, summary = summarized
        if row is None:
            message = f"AddSummary takes dicts or schema rows, not {type(element).__name__}."
            if not self._has_handler:
                raise TypeError(message)
            yield TaggedOutput("rejects", reject_of(element, BadRecord("wrong_type", message)))
            return
        _check_are_new(self._columns, row)
        self._warn_of_unused_query(row)
        yield from self._first_checks(row)
        if isinstance(summary, Summary):
            added = self._columns.values(summary)
        else:
            added = self._columns.nulls()
            Metrics.counter("beamsum", f"null_{summary.reason}").inc()
            if self._has_handler:
                yield TaggedOutput("rejects", reject_of(row, summary))
            else:
                self._warn_once(summary.reason, f"gives null to a row, and to any more like it: {summary}")
        if self._schema:
            yield self._row_type(*row.values(), *added.values())
        else:
            yield {**row, **added} if isinstance(element, Mapping) else beam.Row(**row, **added)

    def _first_checks(self, row: Mapping[Any, Any]) -> Iterator[TaggedOutput]:
        """Tells, once in each bundle, that a field was there and that it was not."""
        values = Lookup(row)
        for name in self._columns.read:
            is_there = values.has(name)
            if (name, is_there) not in self._checked:
                self._checked.add((name, is_there))
                yield TaggedOutput("checks", _FieldCheck(name, is_there, values.names()))

    def _warn_of_unused_query(self, row: Mapping[Any, Any]) -> None:
        if not (self._columns.query_field or self._options.query) and isinstance(row.get("query"), str):
            self._warn_once("query", "uses a row's query only if query_field names it")

    def _warn_once(self, kind: str, message: str) -> None:
        if kind not in self._warned:
            self._warned.add(kind)
            _LOG.warning("AddSummary %s", message)


def _check_are_new(columns: NewColumns, names: Iterable[Any]) -> None:
    if name := columns.taken(names):
        raise ValueError(f"The rows already have a column {name!r}. Give the new column another name.")


def _check_seen(_: bytes, names: list[str], checks: Iterable[Any]) -> None:
    seen = {each.field for each in checks if each.is_there}
    for each in checks:
        if each.field in names and each.field not in seen:
            raise ValueError(f"No row has the field {each.field!r}; the fields are: {each.others}")

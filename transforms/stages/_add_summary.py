"""More columns on the caller's own rows."""

import logging
import uuid
import warnings
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, NamedTuple, Optional, Self

import apache_beam as beam
import pyarrow as pa
from apache_beam.metrics import Metrics
from apache_beam.portability.api import schema_pb2
from apache_beam.pvalue import AsIter, TaggedOutput
from apache_beam.transforms.error_handling import ErrorHandler
from apache_beam.typehints import schemas, typehints

from beamsum.core.inputs import MISSING, BadRecord, Lookup, as_mapping, attempt
from beamsum.core.summary import BATCH_SIZE, NewColumns, Options, takes_options
from beamsum.core.writer import counts_of
from beamsum.schemas import Reject
from beamsum.transforms.plumbing import Chain, MapInBatches, in_one_window
from beamsum.transforms.reading.base import only_fields, to_records
from beamsum.transforms.stages._elements import reject_of, size_of_element
from beamsum.transforms.stages._run_writer import RunWriter
from beamsum.transforms.storage import PathLike

_LOG = logging.getLogger(__name__)
_ARROW = (pa.RecordBatch, pa.Table)


@takes_options
@dataclass(eq=False, repr=False)
class AddSummary(Chain):
    """Gives back each row with the summary of its text, and more if asked, in new columns.

    An element is a dict, a schema row, an Arrow batch or table, or a pair of a key and one of these.
    Every row and column is kept, with its type and its window, and nothing is shuffled. The new columns are
    null where the text is missing, is not a string or has no word; the counters `null_<reason>` count it.
    A field that no row has is taken for a typing mistake, and fails a pipeline with bounded input.

    Args:
        text_field: The column that holds the text, dotted if it is nested.
        output_field: The new column for the summary. It must not exist yet. None leaves it out.
        keyphrases_field: A new column for the keyphrases, a list of strings.
        relevance_field: A new column for the text's relevance to its query.
        written_field: The new column for a writer's text, which is "written" by default.
        title_field: The column with the text's title, whose words weigh more.
        query_field: The column with each row's own query.
        language_field: The column with each row's language code.
        error_handler: Also receives a `Reject` for each row that gets nulls. A text field that no row has
            is then left to it.
        writer_replies: A folder in which a writer's replies are kept, so that a rerun pays for none twice.
    """

    text_field: str = "text"
    output_field: str | None = "summary"
    _: KW_ONLY
    keyphrases_field: str | None = None
    relevance_field: str | None = None
    written_field: str | None = None
    title_field: str | None = None
    query_field: str | None = None
    language_field: str | None = None
    error_handler: ErrorHandler | None = None
    writer_replies: PathLike | None = None

    def __post_init__(self) -> None:
        self._columns = NewColumns(**{field.name: getattr(self, field.name) for field in fields(NewColumns)})
        super().__post_init__()
        if self.keyphrases not in (0, Chain.keyphrases) and not self.keyphrases_field:
            warnings.warn("AddSummary adds keyphrases only if keyphrases_field names a column", stacklevel=4)
        self._columns = self._columns.with_writer(self._options)
        self._options = self._columns.options_for(self._options)
        self._handling: tuple[tuple[str, ...], dict[str, Any]] | None = None

    def with_exception_handling(self, *tags: str, **arguments: Any) -> Self:
        """As Beam's `ParDo.with_exception_handling`: gives `good` and `bad`, which has what raised an error.

        Each element is then summarized alone, which is slower for single rows. A row with no usable text
        is no error, and still gets nulls.
        """
        handled = copy(self)
        handled._handling = tags, arguments
        return handled

    def expand(self, rows: beam.PCollection[Any]) -> Any:
        unproven = self._columns.read[1:] if self.error_handler else self._columns.read
        key_type, row_type = _key_and_row_types(rows.element_type)
        try:
            given = schemas.schema_from_element_type(row_type)
        except TypeError:
            names, schema, output_type = None, None, row_type if row_type in _ARROW else Any
        else:
            names, schema = [field.name for field in given.fields], self._widened(given)
            output_type = schemas.named_tuple_from_schema(schema)
            unproven = [name for name in unproven if "." in name]
        if key_type is not None:
            output_type = typehints.Tuple[key_type, output_type]
        if writer := RunWriter.of(self._options, self.writer_replies):
            writer.check()
        summarize = _Summarize(self._columns, self._options, names, self.error_handler is not None, writer)
        apply = beam.ParDo(_AddSummary(summarize, schema))
        then = apply.with_output_types(output_type).with_outputs("rejects", "checks", main="rows")
        if self._handling is None:
            outputs, bad = rows | "Apply" >> MapInBatches(summarize.many, _size_of, then), None
        else:
            tags, arguments = self._handling
            handled = rows | "Try" >> beam.Map(summarize.one).with_exception_handling(*tags, **arguments)
            good, bad = (handled, None) if arguments.get("error_handler") else handled
            outputs = good | "Apply" >> then
        outputs.rejects.element_type = Reject
        outputs.checks.element_type = Any
        if self.error_handler:
            self.error_handler.add_error_pcollection(outputs.rejects)
        if unproven and rows.is_bounded:
            checks = AsIter(in_one_window(outputs.checks, "FieldChecks"))
            _ = rows.pipeline | beam.Impulse() | "CheckFields" >> beam.Map(_check_seen, unproven, checks)
        return outputs.rows if bad is None else _GoodAndBad(outputs.rows, bad)

    def _widened(self, schema: schema_pb2.Schema) -> schema_pb2.Schema:
        """Extends the portable schema itself: a trip through Python's types loses details of a type."""
        _check_columns(self._columns, [field.name for field in schema.fields])
        added = [  # before Python 3.14, Beam takes `kind | None` for any value at all
            schema_pb2.Field(name=name, type=schemas.typing_to_runner_api(Optional[kind]))  # noqa: UP045
            for name, kind in self._columns.types.items()
        ]
        return schema_pb2.Schema(
            fields=[*schema.fields, *added], options=schema.options, id=str(uuid.uuid4())
        )


class _GoodAndBad(NamedTuple):
    good: beam.PCollection[Any]
    bad: beam.PCollection[Any]


def _key_and_row_types(element_type: Any) -> tuple[Any, Any]:
    """The key's type is None unless the elements are declared to be pairs."""
    parts: Any = element_type.tuple_types if isinstance(element_type, typehints.TupleConstraint) else ()
    return (parts[0], parts[1]) if len(parts) == 2 else (None, element_type)


def _is_pair(element: Any) -> bool:
    return type(element) is tuple and len(element) == 2  # a named tuple is a row


def _without_key(element: Any) -> Any:
    return element[1] if _is_pair(element) else element


def _size_of(element: Any) -> int:
    value = _without_key(element)
    return min(value.nbytes, BATCH_SIZE) if isinstance(value, _ARROW) else size_of_element(value)


@dataclass(frozen=True)
class _Summarized:
    """An element with its rows, their added columns, and why each is null. `rows` is None for no row."""

    element: Any
    rows: list[Mapping[Any, Any]] | None
    added: pa.RecordBatch
    faults: list[BadRecord | None]


@dataclass(frozen=True)
class _Summarize:
    """`names` are the columns of the elements' schema, if they have one."""

    columns: NewColumns
    options: Options
    names: list[str] | None
    has_handler: bool
    writer: RunWriter | None

    def one(self, element: Any) -> Any:
        return next(self.many([element]))

    def many(self, elements: list[Any]) -> Iterator[_Summarized]:
        found = [self._rows_of(_without_key(element)) for element in elements]
        documents = [attempt(self.columns.document, row) for rows in found for row in rows or ()]
        added, made = self.columns.filled(documents, self.options, self.writer.get() if self.writer else None)
        faults = [each if isinstance(each, BadRecord) else None for each in made]
        for name in (name for each in made if not isinstance(each, BadRecord) for name in counts_of(each)):
            Metrics.counter("beamsum", name).inc()
        end = 0
        for element, rows in zip(elements, found, strict=True):
            start, end = end, end + len(rows or ())
            yield _Summarized(element, rows, added[start:end], faults[start:end])

    def _rows_of(self, value: Any) -> list[Mapping[Any, Any]] | None:
        if isinstance(value, _ARROW):
            _check_columns(self.columns, value.schema.names)
            batches = value.to_batches() if isinstance(value, pa.Table) else [value]
            wanted = ["id", *self.columns.read]
            return [row for batch in batches for row in to_records(only_fields(batch, wanted))]
        row = {name: getattr(value, name) for name in self.names} if self.names else as_mapping(value)
        if row is None and not self.has_handler:
            raise TypeError(_no_row(value))
        _check_are_new(self.columns, row or ())
        return None if row is None else [row]


def _no_row(value: Any) -> str:
    return f"AddSummary takes dicts or schema rows, Arrow batches and pairs, not {type(value).__name__}."


class _AddSummary(beam.DoFn):
    def __init__(self, step: _Summarize, schema: schema_pb2.Schema | None) -> None:
        self._columns, self._has_handler = step.columns, step.has_handler
        self._has_query = bool(step.columns.query_field or step.options.query)
        self._schema = schema.SerializeToString() if schema else None
        self._warned: set[str] = set()

    def setup(self) -> None:
        if self._schema:
            self._row_type = schemas.named_tuple_from_schema(schema_pb2.Schema.FromString(self._schema))

    def start_bundle(self) -> None:
        self._checked: set[tuple[str, bool]] = set()

    def process(self, summarized: Any) -> Iterator[Any]:
        element, value = summarized.element, _without_key(summarized.element)
        if summarized.rows is None:
            yield TaggedOutput("rejects", reject_of(value, BadRecord("wrong_type", _no_row(value))))
            return
        for row, fault in zip(summarized.rows, summarized.faults, strict=True):
            if not self._has_query and isinstance(row.get("query"), str):
                self._warn_once("query", "uses a row's query only if query_field names it")
            yield from self._first_checks(row)
            if fault is not None:
                yield from self._report(row, fault)
        widened = self._with_columns(value, summarized)
        yield (element[0], widened) if _is_pair(element) else widened

    def _with_columns(self, value: Any, summarized: Any) -> Any:
        if isinstance(value, _ARROW):
            for field, column in zip(summarized.added.schema, summarized.added.columns, strict=True):
                value = value.append_column(field, column)
            return value
        [row], [added] = summarized.rows, summarized.added.to_pylist()
        if self._schema:
            return self._row_type(*row.values(), *added.values())
        return {**row, **added} if isinstance(value, Mapping) else beam.Row(**row, **added)

    def _report(self, row: Mapping[Any, Any], fault: BadRecord) -> Iterator[TaggedOutput]:
        Metrics.counter("beamsum", f"null_{fault.reason}").inc()
        if self._has_handler:
            yield TaggedOutput("rejects", reject_of(row, fault))
        else:
            self._warn_once(fault.reason, f"gives null to a row, and to any more like it: {fault}")

    def _first_checks(self, row: Mapping[Any, Any]) -> Iterator[TaggedOutput]:
        """Tells, once in each bundle, that a field was there and that it was not, and which fields were."""
        values = Lookup(row)
        for name in self._columns.read:
            is_there = values.has(name)
            if (name, is_there) not in self._checked:
                self._checked.add((name, is_there))
                yield TaggedOutput("checks", (name, is_there, values.names()))

    def _warn_once(self, kind: str, message: str) -> None:
        if kind not in self._warned:
            self._warned.add(kind)
            _LOG.warning("AddSummary %s", message)


def _check_columns(columns: NewColumns, names: list[str]) -> None:
    _check_are_new(columns, names)
    given = Lookup(dict.fromkeys(names))
    for name in columns.read:
        if given.get(name) is MISSING and given.get(name.partition(".")[0]) is MISSING:
            role = "text field" if name == columns.text_field else "field"
            raise ValueError(f"There is no {role} {name!r}; the fields are: {given.names()}")


def _check_are_new(columns: NewColumns, names: Iterable[Any]) -> None:
    if name := columns.taken(names):
        raise ValueError(f"The rows already have a column {name!r}. Give the new column another name.")


def _check_seen(impulse: bytes, names: list[str], checks: Iterable[Any]) -> None:
    seen = {name for name, is_there, _ in checks if is_there}
    for name, _, others in checks:
        if name in names and name not in seen:
            raise ValueError(f"No row has the field {name!r}; the fields are: {others}")

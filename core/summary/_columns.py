"""Which columns of a row are read, which are added, and what the added ones hold."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

from beamsum.core.inputs import BadRecord, Lookup, as_label, fold_name, genre_shown_by, text_of
from beamsum.core.summary._options import Options, options_from
from beamsum.core.summary._stages import batches_of_documents
from beamsum.core.summary._summarize import summarize_batch
from beamsum.core.writer import Writer
from beamsum.schemas import Document, Summary

if TYPE_CHECKING:
    import pyarrow as pa

_ADDED = {"output_field": str, "keyphrases_field": list[str], "relevance_field": float, "written_field": str}


@dataclass(frozen=True)
class NewColumns:
    """What `AddSummary` and `beamsum enrich` add to a row. A field that is None is not read, or added."""

    text_field: str = "text"
    title_field: str | None = None
    query_field: str | None = None
    language_field: str | None = None
    output_field: str | None = "summary"
    keyphrases_field: str | None = None
    relevance_field: str | None = None
    written_field: str | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            name = getattr(self, field.name)
            is_left_out = name is None and field.name != "text_field"
            if not is_left_out and not (isinstance(name, str) and name.strip()):
                raise ValueError(f"{field.name} must be the name of a column, not {name!r}.")
        added = [name for field in _ADDED if (name := getattr(self, field))]
        if not added:
            raise ValueError("with no output_field, give keyphrases_field or relevance_field")
        if len(set(map(fold_name, added))) < len(added):
            raise ValueError(f"the new columns need different names, not {', '.join(added)}")

    @property
    def read(self) -> list[str]:
        """The fields that are read, the text first. They are dotted if they are nested."""
        names = (self.text_field, self.title_field, self.query_field, self.language_field)
        return [name for name in names if name]

    @property
    def types(self) -> dict[str, Any]:
        """The added columns in their order, each with its Python type."""
        return {name: kind for field, kind in _ADDED.items() if (name := getattr(self, field))}

    @property
    def schema(self) -> "pa.Schema":
        """The added columns in Arrow's types."""
        import pyarrow as pa  # which a plain summary does not wait for

        kinds = {str: pa.string(), list[str]: pa.list_(pa.string()), float: pa.float64()}
        return pa.schema({name: kinds[kind] for name, kind in self.types.items()})

    def with_writer(self, options: Options) -> "NewColumns":
        """With a column for the written text, if there is a writer."""
        return replace(self, written_field=self.written_field or "written") if options.writing else self

    def options_for(self, options: Options) -> Options:
        """Checks that the options suit these columns, and leaves out work that none of them would show."""
        if self.query_field and options.query:
            raise ValueError("give query or query_field, not both")
        if self.relevance_field and not (self.query_field or options.query):
            raise ValueError("relevance_field needs query or query_field")
        if self.written_field and not options.writing:
            raise ValueError("written_field needs a writer")
        return options if self.keyphrases_field else options_from({**options.given, "keyphrases": 0})

    def taken(self, columns: Iterable[Any]) -> str | None:
        """Names one of a row's columns that an added one would repeat."""
        return next((name for name in columns if name in self.types), None)

    def document(self, row: Mapping[Any, Any]) -> Document:
        """Reads a row. Raises `BadRecord` if it has no usable text."""
        values = Lookup(row)
        return Document(
            id=self.text_field,  # for messages
            text=text_of(values, self.text_field, required=True),
            genre=genre_shown_by(values, self.text_field),
            title=_label(values, self.title_field),
            query=_label(values, self.query_field),
            language=_label(values, self.language_field),
        )

    def filled(
        self, documents: Sequence[Document | BadRecord], options: Options, writer: Writer | None = None
    ) -> tuple["pa.RecordBatch", list[Summary | BadRecord]]:
        """Gives the added columns with a row for each document, and each row's summary or why it has none.

        Equal documents are summarized once.
        """
        import pyarrow as pa

        distinct = {_content(each): each for each in documents if isinstance(each, Document)}
        batches = batches_of_documents(distinct.values())
        made = [row for batch in batches for row in summarize_batch(batch, options, False, writer)]
        by_content = dict(zip(distinct, made, strict=True))
        rows = [by_content[_content(each)] if isinstance(each, Document) else each for each in documents]
        values = [{} if isinstance(row, BadRecord) else self._values(row) for row in rows]
        return pa.RecordBatch.from_pylist(values, self.schema), rows

    def _values(self, row: Summary) -> dict[str | None, Any]:
        return {
            self.output_field: row.summary,
            self.keyphrases_field: [phrase.text for phrase in row.keyphrases],
            self.relevance_field: row.relevance,
            self.written_field: row.written and " ".join(each.text for each in row.written.sentences),
        }


def _content(document: Document) -> tuple[str | None, ...]:
    return document.text, document.title, document.query, document.language, document.genre


def _label(values: Lookup, name: str | None) -> str | None:
    if name is None:
        return None
    try:
        return as_label(values.get(name))
    except TypeError as kind:
        raise BadRecord("wrong_type", f"field {name!r} is {kind}, not a string") from None

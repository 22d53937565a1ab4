"""The rows that go in and come out. The Beam, Arrow and JSON schemas are all derived from these classes.

They are not frozen, and their annotations are not postponed, because Beam's `RowCoder` supports neither.
Before Python 3.14, Beam knows the type of `Optional[str]` but takes `str | None` for any value at all. So
only `Document` and `Source` have the latter: they hold the caller's own values, such as a `datetime`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Optional, Union, get_args, get_origin, get_type_hints

if TYPE_CHECKING:
    import pyarrow as pa

__all__ = [
    "Angle",
    "Citation",
    "Document",
    "Keyphrase",
    "Match",
    "Member",
    "Reject",
    "Round",
    "Sentence",
    "Source",
    "Story",
    "Summary",
    "Theme",
    "TimelineEntry",
    "Written",
    "WrittenSentence",
    "arrow_schema",
    "json_schema",
]

# Rows of earlier releases lack these, and are still valid.
_ADDED_TO_SUMMARY = {"relevance", "genre", "written", "unwritten"}
_ADDED_LATER = {
    "Sentence": {"reason", "speaker"},
    "Document": {"genre", "tags"},
    "Source": {"language", "kind"},
    "Story": {"sections", "matches", "first_seen", "timeline", "untranslated", *_ADDED_TO_SUMMARY}
    | {"kind", "headline_doc_id", "doubts", "parent", "angles"},
    "Summary": _ADDED_TO_SUMMARY,
}


class _Row:
    """What pandas needs to take a row as a record, as Beam's `WriteToJson` and `to_dataframe` have it do."""

    def __iter__(self) -> Iterator[Any]:
        return (getattr(self, each.name) for each in fields(self))  # type: ignore[arg-type]


@dataclass
class Document(_Row):
    """One text to summarize. Given only `sentences`, its text is those joined by line ends."""

    id: str
    text: str = ""
    title: str | None = None
    group: str | None = None
    published: str | None = None
    url: str | None = None
    source: str | None = None
    language: str | None = None
    query: str | None = None
    sentences: list[str] | None = None
    fields: dict[str, Any] | None = None  # the input fields that `keep` names
    file: str | None = None  # where it was read, so that a later stage can reject it by place
    position: int | None = None
    # New fields go last. They cannot be keyword-only, because `RowCoder` builds a row by position.
    updated: str | None = None  # when this version was made, which decides between versions of one id
    snapshot: str | None = field(default=None, compare=False)  # a saved feed; the later name decides next
    genre: str | None = None  # where its source shows that, as the name `.eml` does
    tags: list[str] | None = None  # its feed's categories

    def __post_init__(self) -> None:
        if not self.text and self.sentences:
            self.text = "\n".join(self.sentences)


@dataclass
class Sentence:
    """A chosen sentence: `document.text[start:end] == text`, counted in code points.

    A digest may quote a title. Then `index` is -1, and `document.title[start:end] == text`.
    """

    doc_id: str
    index: int
    start: int
    end: int
    text: str
    score: float
    theme: int
    reason: Optional[str] = None  # why `briefing` chose it, under `explain`
    speaker: Optional[str] = None  # who said it, in a conversation


@dataclass
class Keyphrase:
    """A phrase as the source spells it."""

    text: str
    score: float


@dataclass
class Member:
    """A sentence's place in a theme."""

    doc_id: str
    index: int
    score: float


@dataclass
class Theme:
    """A cluster of sentences. `parent` is null at the top level."""

    id: int
    parent: Optional[int]
    size: int
    weight: float
    keyphrases: list[Keyphrase]
    summary: str
    members: list[Member]


@dataclass
class Source:
    """A document of the group. `text` is filled under `keep_text`, and `fields` under `keep`."""

    id: str
    title: str | None = None
    url: str | None = None
    source: str | None = None
    published: str | None = None
    duplicate_of: str | None = None
    text: str | None = None
    fields: dict[str, Any] | None = None
    language: str | None = None
    kind: str | None = None  # in a digest: news, opinion, live, media, deal, service or newsletter


@dataclass
class Round:
    """One reinforcement round: cluster quality (Cai et al., eq. 12), and how far the centres moved."""

    quan: float
    movement: float


@dataclass
class Citation:
    """A sentence or title that a writer was shown, placed as a `Sentence` is.

    Its article may be one of a folded story. What an earlier night told has no `index`, `start` or `end`.
    """

    doc_id: str
    index: Optional[int]
    start: Optional[int]
    end: Optional[int]
    text: str
    url: Optional[str]
    source: Optional[str]
    language: str


@dataclass
class WrittenSentence:
    """A sentence of a language model's, which has passed the checks against its `sources`."""

    text: str
    sources: list[Citation]


@dataclass
class Written:
    """What a language model wrote. `headline` is null if it failed the checks."""

    headline: Optional[str]
    model: str
    language: str
    sentences: list[WrittenSentence]
    dropped: list[str] = field(default_factory=list)  # for each other sentence, the check that it failed


@dataclass
class Summary(_Row):
    """The result for one group."""

    group: str
    summary: str
    sentences: list[Sentence]
    keyphrases: list[Keyphrase]
    themes: list[Theme]
    documents: list[Source]
    language: str
    trace: list[Round]
    # A new field gets a default, and goes into `_ADDED_LATER`.
    relevance: Optional[float] = None  # to the query, if any: from 0 to 1, and comparable between rows
    genre: str = "news"  # that of most of the group's text
    written: Optional[Written] = None  # only with a writer
    unwritten: Optional[str] = None  # why a writer that was asked gave nothing


@dataclass
class Match:
    """A term that brought a story into a section."""

    section: str
    term: str


@dataclass
class TimelineEntry:
    """A story on an earlier night: its headline, and its first sentence with that sentence's article."""

    date: Optional[str]  # the night's time
    night: int  # and its number
    story: str  # the id that the story had then, which differs if it has merged into another
    headline: str
    lead: str
    doc_id: str
    url: Optional[str]
    source: Optional[str]
    language: str
    outdated: bool = False  # the lead has since been corrected or withdrawn


@dataclass
class Angle:
    """A story that is folded under another: its `group`, and its headline with that headline's article."""

    story: str
    headline: str
    url: Optional[str]
    source: Optional[str]
    language: str
    kind: str


@dataclass
class Story(Summary):
    """A digest's row. `rank` counts from 1, and `status` is `new` or `continuing`."""

    rank: int = 1
    headline: str = ""
    status: str = "new"
    sections: list[str] = field(default_factory=list)
    matches: list[Match] = field(default_factory=list)
    first_seen: Optional[str] = None  # the time of the night that first told it
    timeline: list[TimelineEntry] = field(default_factory=list)  # oldest first
    untranslated: bool = False  # it is told in none of the languages of `summary_language`
    kind: str = "news"  # or, if it has no news, that of most of its articles
    headline_doc_id: Optional[str] = None  # the article whose title the headline is
    doubts: list[str] = field(default_factory=list)  # why it has a headline and no sentence
    parent: Optional[str] = None  # the `group` of the main story of its happening, unless it is that story
    angles: list[Angle] = field(default_factory=list)  # the first of the stories whose `parent` it is


@dataclass
class Reject(_Row):
    """A record that gave no result: where it was, a short code for why, and the record itself as text."""

    file: Optional[str]
    position: Optional[int]
    id: Optional[str]
    reason: str
    message: str
    record: Optional[str]


@cache
def _columns(row_type: Any) -> list[tuple[str, Any, bool]]:
    """Each field's name, its type without `| None`, and whether it may be null."""
    columns = []
    for name, hint in get_type_hints(row_type).items():
        choices = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        columns.append((name, choices[0], NoneType in choices))
    return columns


def _is_row(hint: Any) -> bool:
    return is_dataclass(hint)


def arrow_schema(row_type: type, kept: "pa.DataType | None" = None) -> "pa.Schema":
    """The schema of a row class in Parquet output. `kept` is the struct of the fields that `keep` names."""
    import pyarrow as pa

    plain = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}

    def convert(hint: Any) -> pa.DataType:
        if _is_row(hint):
            return pa.struct([(name, convert(inner)) for name, inner, _ in _columns(hint)])
        if get_origin(hint) is list:
            return pa.list_(convert(get_args(hint)[0]))
        if get_origin(hint) is dict:
            return pa.binary() if kept is None else kept  # Parquet has no struct without fields
        return plain[hint]

    return pa.schema(convert(row_type))


def json_schema(row_type: type) -> dict[str, Any]:
    """The JSON Schema of a row class in JSONL output. It allows the fields of later releases."""
    plain = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object"}

    def convert(hint: Any, nullable: bool = False) -> dict[str, Any]:
        schema: dict[str, Any]
        if _is_row(hint):
            properties = {name: convert(inner, optional) for name, inner, optional in _columns(hint)}
            required = [name for name in properties if name not in _ADDED_LATER.get(hint.__name__, ())]
            schema = {"type": "object", "properties": properties, "required": required}
        elif get_origin(hint) is list:
            schema = {"type": "array", "items": convert(get_args(hint)[0])}
        else:
            schema = {"type": plain[get_origin(hint) or hint]}
        return {**schema, "type": [schema["type"], "null"]} if nullable else schema

    return {"title": row_type.__name__, **convert(row_type)}

"""One record becomes one `Document`, or a `BadRecord` that says why not.

`user:password@` is taken out of its addresses, since rows, pages and mail go to other people.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Any
from urllib.parse import quote

from beamsum.core.inputs._dates import iso_date
from beamsum.core.inputs._errors import BadRecord
from beamsum.core.inputs._values import (
    MISSING,
    Lookup,
    as_identifier,
    as_label,
    as_mapping,
    clean_text,
    clean_value,
    kind_of,
    to_json,
)
from beamsum.schemas import Document, Source

_SPEAKER_FIELDS = ("speaker", "speaker_name", "name", "author", "sender", "from", "user", "role")
_TEXT_FIELDS = ("text", "content", "utterance", "message", "body", "value")
_UNNAMED = "?"
_LONGEST_NAME = 80  # characters
_MOST_TAGS = 20

_HOST = re.compile(r"\s*https?://(?:[^/?#@]*@)?(?:www\.)?([^/?#:\s]+)", re.IGNORECASE)
# At the start of a value that is known to be an address, so it may have any character, and no scheme.
_OF_AN_ADDRESS = re.compile(
    r"\s*(?:(?:https?:|ftps?:)?//|(?!mailto:|tag:|urn:)(?=[^/:@]*:[^/]))([^/?#]*@)", re.IGNORECASE
)
# Within any text, such as a line of JSON or CSV. Outside the web a lone name is no secret, and may be needed:
# `abfss://container@account` is an example.
_WITHIN_TEXT = re.compile(
    r"""
    (?<=:) (?P<slashes> (?:\\?/){2} )
    [^\s"/?\#:\[,;|]* :  # the user
    (?: [^\s"/?\#]* | (?!\d*[\\/?\#]) [^\s"@:]* ) @  # the password, even with a raw slash, but not a port
    | (?P<web> (?:https?|ftps?): (?:\\?/){2} ) [^\s"/?\#:,;|]* @ (?![^\s"/?\#]*@)
    """,
    re.IGNORECASE | re.VERBOSE,
)


def _is_list_of_turns(value: Any) -> bool:
    first = as_mapping(value[0]) if isinstance(value, list | tuple) and value else None
    return first is not None and any(Lookup(first).has(name) for name in _SPEAKER_FIELDS)


def _transcript_of(turns: list[Any], field: str) -> str:
    """Gives a line "speaker: text" for each turn that has any text."""
    lines = []
    for number, turn in enumerate(turns, 1):
        values = Lookup(as_mapping(turn) or {})
        text, speaker = _first_of(values, _TEXT_FIELDS), _first_of(values, _SPEAKER_FIELDS)
        if not isinstance(text, str | None):
            what = (
                f"none of the fields {', '.join(_TEXT_FIELDS)}"
                if text is MISSING
                else f"{kind_of(text)} as text"
            )
            raise BadRecord("wrong_type", f"turn {number} of field {field!r} has {what}")
        try:
            name = " ".join((as_label(speaker) or "").replace(":", " ").split())[:_LONGEST_NAME]
        except TypeError as kind:
            raise BadRecord("wrong_type", f"turn {number} of field {field!r} has {kind} as speaker") from None
        if text and not text.isspace():
            lines.append(f"{name or _UNNAMED}: {' '.join(text.split())}")
    return "\n".join(lines)


def _first_of(values: Lookup, names: tuple[str, ...]) -> Any:
    """The first of these fields that is not null, or else None if the turn has any of them."""
    found = [value for value in map(values.get, names) if value is not MISSING]
    return next((value for value in found if value is not None), None) if found else MISSING


@dataclass(frozen=True)
class FieldNames:
    """Which field of a record fills which attribute of its `Document`. Names are dotted for nested fields."""

    text: str = "text"
    id: str = "id"
    title: str = "title"
    published: str = "published"
    updated: str = "updated"
    url: str = "url"
    source: str = "source"
    group: str = "group"
    tags: str = "tags"
    # These steer the summary, and tables have other uses for their names, so none is read unasked.
    sentences: str | None = None
    language: str | None = None
    query: str | None = None
    keep: tuple[str, ...] = ()
    needs_group: bool = False
    more_groups: tuple[str, ...] = ()  # fields that make up a needed group together with `group`

    def group_by(self) -> tuple[str, ...]:
        """The fields that each record needs for its group."""
        return (self.group, *self.more_groups) if self.needs_group else ()

    def wanted(self) -> list[str]:
        """Every field that is read."""
        single = [name for name in vars(self).values() if isinstance(name, str)]
        return [*single, *self.more_groups, *self.keep]

    def without_renaming(self) -> "FieldNames":
        """For a format with fixed fields, since the field flags are for the run's other files."""
        return FieldNames(
            group=self.group, more_groups=self.more_groups, needs_group=self.needs_group, keep=self.keep
        )

    def asked_for(self) -> set[str]:
        """The fields that the user named, and may have mistyped."""
        return set(self.wanted()) - set(PLAIN_NAMES.wanted()) | set(self.keep)


PLAIN_NAMES = FieldNames()  # what is read unasked


def content_id(text: str, *details: str | None) -> str:
    """A stable id for a text. `details` tell apart copies of it, such as those at different addresses."""
    parts = (text, *details) if any(details) else (text,)
    content = "\0".join(part or "" for part in parts)
    return blake2b(clean_text(content).encode(), digest_size=10).hexdigest()


def document_from_record(
    record: Any,
    names: FieldNames = PLAIN_NAMES,
    on_unreadable: Callable[[str, Any], None] = lambda attribute, value: None,
) -> Document:
    """Reads a mapping or a schema row.

    An unusable text, id or needed group raises `BadRecord`. Any other unusable value costs only that
    value: it becomes None, and `on_unreadable` is told.
    """
    mapping = as_mapping(record)
    if mapping is None:
        raise BadRecord("wrong_type", f"the record is {kind_of(record)}, not an object with fields")
    fields = Lookup(mapping)

    def tell(attribute: str, value: Any) -> None:
        # Nobody asked for these two, which may as well hold an editor's name or a list of teams.
        if attribute not in ("updated", "group") or getattr(names, attribute) != attribute:
            on_unreadable(attribute, without_credentials(value))

    def detail(attribute: str, read: Callable[[Any], str | None] = as_label) -> str | None:
        name = getattr(names, attribute)
        try:
            value = fields.get(name) if name else None
        except BadRecord as error:
            if name != getattr(PLAIN_NAMES, attribute):  # the user named it
                raise
            tell(attribute, error.message)
            return None
        try:
            return read(value)
        except TypeError:
            tell(attribute, value)
            return None

    sentences = _sentences(fields, names.sentences) if names.sentences else None
    title = detail("title")
    document = Document(
        id=_key(fields, names.id) or "",
        text=text_of(
            fields, names.text, required=not (sentences or _may_be_only_a_title(mapping, names, title))
        ),
        genre=genre_shown_by(fields, names.text),
        title=title,
        tags=_tags(fields, names.tags),
        group=group_key([_group(fields, name) for name in names.group_by()])
        if names.needs_group
        else detail("group"),
        published=detail("published", _date),
        updated=detail("updated", _date),
        url=detail("url", as_identifier),
        source=detail("source"),
        language=detail("language"),
        query=detail("query"),
        sentences=sentences,
        fields={name: _kept(fields.get(name)) for name in names.keep} or None,
    )
    document = document_without_credentials(document)
    if not document.id:
        details = (document.title, document.url, document.source, document.published)
        document.id = content_id(document.text, *details)
    return document


def id_of_record(record: Any, names: FieldNames = PLAIN_NAMES) -> str | None:
    key = _if_readable(record, names.id, as_identifier)
    return key and without_credentials(key, address_of_record(record, names))


def address_of_record(record: Any, names: FieldNames = PLAIN_NAMES) -> str | None:
    """It still has its credentials."""
    return _if_readable(record, names.url, as_identifier)


def date_of_record(record: Any, names: FieldNames) -> str | None:
    return _if_readable(record, names.published, iso_date)


def _if_readable(record: Any, name: str, read: Callable[[Any], str | None]) -> str | None:
    """Reads one field of a record that may be bad in any way."""
    try:
        return read(Lookup(as_mapping(record) or {}).get(name))
    except (BadRecord, TypeError):
        return None


def group_key(values: list[str]) -> str:
    """The group for the values of one or more fields. Several make a JSON array, so no two groups merge."""
    values = without_credentials(values)
    return values[0] if len(values) == 1 else to_json(values).decode()


def genre_shown_by(fields: Lookup, name: str) -> str | None:
    """The genre that the shape of a text field shows, if it does."""
    return "conversation" if _is_list_of_turns(fields.get(name)) else None


def text_of(fields: Lookup, name: str, required: bool) -> str:
    value = fields.get(name)
    if _is_list_of_turns(value):
        value = _transcript_of(value, name)
    if isinstance(value, bytes):  # Parquet from writers that do not mark their strings
        try:
            value = value.decode()
        except UnicodeDecodeError:
            raise BadRecord("wrong_type", f"field {name!r} holds bytes that are not UTF-8") from None
    if isinstance(value, str) and value and not value.isspace():
        return clean_text(value)
    if not required:
        return ""
    if value is MISSING:
        raise BadRecord("no_text_field", f"there is no text field {name!r}; the fields are: {fields.names()}")
    if value is None or isinstance(value, str):
        raise BadRecord("empty_text", f"field {name!r} is {'null' if value is None else 'empty'}")
    raise BadRecord("wrong_type", f"field {name!r} is {kind_of(value)}, not a string")


def _may_be_only_a_title(record: Mapping[Any, Any], names: FieldNames, title: str | None) -> bool:
    """Whether it may be an article with no text. A longer value than the title may be its text, misnamed."""
    fields = Lookup(record)
    if not title or fields.has(names.text):
        return bool(title) and isinstance(fields.get(names.text), str | None)
    is_article = fields.has(names.url) or fields.has(names.published)
    return is_article and all(len(str(value).split()) <= len(title.split()) for value in record.values())


def _tags(fields: Lookup, name: str) -> list[str] | None:
    """Nobody asked for them, so any other shape than a feed's is no fault."""
    try:
        value = fields.get(name)
    except BadRecord:
        return None
    tags = value[:_MOST_TAGS] if isinstance(value, list | tuple) else [value]
    return [clean_text(tag[:_LONGEST_NAME]) for tag in tags if isinstance(tag, str)] or None


def _sentences(fields: Lookup, name: str) -> list[str] | None:
    value = fields.get(name)
    if value is MISSING or value is None:
        return None
    if not isinstance(value, list | tuple) or not all(isinstance(part, str) for part in value):
        raise BadRecord("wrong_type", f"field {name!r} is not a list of strings")
    return [clean_text(part) for part in value] or None


def _key(fields: Lookup, name: str) -> str | None:
    try:
        return as_identifier(fields.get(name))
    except TypeError as kind:
        raise BadRecord("wrong_type", f"field {name!r} is {kind}, not a string or a number") from None


def _group(fields: Lookup, name: str) -> str:
    group = as_label(_key(fields, name))
    if group is None and fields.get(name) is not MISSING:
        raise BadRecord("no_group", f"field {name!r} has no value to group by")
    if group is None:
        raise BadRecord("no_group", f"there is no {name!r} to group by; the fields are: {fields.names()}")
    return group


def _date(value: Any) -> str | None:
    """Raises TypeError for a value that is neither blank nor a date."""
    if value is MISSING or value is None or value != value or (isinstance(value, str) and not value.strip()):
        return None
    if moment := iso_date(value):
        return moment
    raise TypeError(kind_of(value))


def _kept(value: Any) -> Any:
    return None if value is MISSING else clean_value(value)


def without_credentials(value: Any, address: Any = None) -> Any:
    """A string, list or dict with no credentials in any address that it holds.

    Args:
        address: That of the value's record. Its credentials go even where no scheme marks them, as in a
            `source` that was cut out of it.
    """
    if isinstance(value, dict):
        return {key: without_credentials(item, address) for key, item in value.items()}
    if isinstance(value, list):
        return [without_credentials(item, address) for item in value]
    if not isinstance(value, str) or not ("@" in value or "%40" in value):
        return value
    if isinstance(address, str) and (found := _OF_AN_ADDRESS.match(address)) and ":" in found[1]:
        value = value.replace(found[1], "").replace(quote(found[1], safe="", errors="replace"), "")
    return _WITHIN_TEXT.sub(r"\g<slashes>\g<web>", value)


def document_without_credentials(document: Document) -> Document:
    """The text stays as it is, since the offsets of sentences count in it."""
    given = {name: getattr(document, name) for name in ("id", "title", "group", "url", "source", "fields")}
    clean = without_credentials(given, document.url)
    return document if clean == given else replace(document, **clean)


def host_of(url: str | None) -> str | None:
    """The site of a web address, without `www.`."""
    host = _HOST.match(url or "")
    return host[1].lower() if host else None


def outlet_of(document: Document | Source) -> str | None:
    """Who published it: its `source`, or else the host of its address."""
    return document.source or host_of(document.url)

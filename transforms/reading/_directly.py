"""Reading in this process, with no pipeline: the settings, a file's documents, and small JSON lines."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from beamsum.core.inputs import (
    BadRecord,
    DataError,
    FieldNames,
    Lookup,
    Tally,
    as_label,
    date_argument,
    group_key,
)
from beamsum.schemas import Document, Reject
from beamsum.transforms import storage
from beamsum.transforms.reading._choose import (
    choose_format,
    count_records,
    format_named,
    number_parts,
    plan_parts,
)
from beamsum.transforms.reading._documents import PartOutcome, close_file, read_part
from beamsum.transforms.reading.base import InputFile, Part, ReadSettings
from beamsum.transforms.reading.formats import JSON, JSON_LINES

_LARGEST_ELEMENT = 2_000_000_000  # what Beam's coders and Arrow's strings can hold
_SAME_NAMES = ("text", "id", "title", "updated", "url", "source", "sentences", "language")
_FIELDS = {"date_field": "published"} | {f"{name}_field": name for name in _SAME_NAMES}
_SETTINGS = ReadSettings(max_record_bytes=1 << 30)


def read_settings(
    *,
    group_field: str | Sequence[str] | None = None,
    keep: Iterable[str] = (),
    since: str | date | None = None,
    until: str | date | None = None,
    **arguments: Any,
) -> ReadSettings:
    """Checks arguments of `ReadDocuments`, and gives them as the formats take them."""
    fields = {name: arguments.pop(argument) for argument, name in _FIELDS.items() if argument in arguments}
    group, *more = _distinct(group_field or "group")
    fields |= {"group": group, "more_groups": tuple(more), "needs_group": group_field is not None}
    names = FieldNames(**fields, keep=_distinct(keep))
    first, last = date_argument("since", since), date_argument("until", until)
    if first and last and first >= last:
        raise ValueError(f"since ({first}) must be before until ({last})")
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    arguments.setdefault("reject_bad_files", True)
    settings = ReadSettings(names, since=first, until=last, now=now, **arguments)
    if not 1 <= (limit := settings.max_record_bytes) <= _LARGEST_ELEMENT:
        raise ValueError(f"max_record_bytes must be 1 to {_LARGEST_ELEMENT:,}, not {limit}")
    if settings.input_format is not None:
        format_named(settings.input_format)  # refuses an unknown name before anything is read
    try:
        b"{}  ".decode(settings.encoding, errors="replace")  # refuses codecs that are not for text, too
    except LookupError:
        raise ValueError(f"unknown encoding {settings.encoding!r}") from None
    return replace(settings, encoding=codecs.lookup(settings.encoding).name.removesuffix("-sig"))


def _distinct(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(names))


def read_file(
    file: InputFile, settings: ReadSettings, queries: dict[str, str]
) -> Iterator[Document | Reject | Tally]:
    """Takes the steps of `ReadDocuments` for one file. Its tally comes last."""
    outcomes = []
    for part in number_parts((part, count_records(part)) for part in plan_parts(file, settings, workers=1)):
        for result in read_part(part, settings, queries):
            if isinstance(result, PartOutcome):
                outcomes.append(result)
            else:
                yield result
    yield from close_file(outcomes, settings)


def read_json_lines(path: storage.PathLike) -> Iterator[tuple[int, dict[str, Any]]]:
    """Gives each line's number and object. A bad line is a `DataError`."""
    path = storage.absolute(path)
    if not storage.is_file(path):
        raise DataError(f"there is no file {storage.shown(path)}")
    chosen = choose_format(InputFile(path, 0, named=True), "utf-8")
    # One line with a list in it looks like an API's answer.
    if chosen is None or not (
        chosen[0] is JSON_LINES or (chosen[0] is JSON and JSON_LINES.recognises(chosen[1]))
    ):
        raise DataError(f"{storage.shown(path)}: this is not JSON lines")
    for number, record, _ in JSON_LINES.read(
        Part(path, streamed=True, encoding=chosen[1].encoding), _SETTINGS
    ):
        if not isinstance(record, dict):
            problem = record if isinstance(record, BadRecord) else "the line is not a JSON object"
            raise DataError(f"{storage.shown(path)}:{number}: {problem}")
        yield number or 0, record


def read_queries(path: storage.PathLike) -> dict[str, str]:
    """Reads JSON lines of `group` and `query` into a query for each group."""
    queries: dict[str, str] = {}
    fields = Lookup({})
    for number, row in read_json_lines(path):
        fields = Lookup(row)
        try:
            group, query = _group(fields.get("group")), as_label(fields.get("query"))
        except (TypeError, BadRecord):
            raise DataError(f"{path}:{number}: 'group' and 'query' must each be one string") from None
        if query is None:
            continue
        if group is None:
            raise DataError(f"{path}:{number}: the query has no 'group'; the fields are: {fields.names()}")
        if queries.setdefault(group, query) != query:
            raise DataError(f"{path}:{number}: group {group!r} already has another query")
    if not queries:
        raise DataError(f"{path}: no row has a 'query'; the fields are: {fields.names()}")
    return queries


def _group(value: object) -> str | None:
    """Reads one value, or a list with a value for each field that the run groups by."""
    labels = [as_label(one) or "" for one in (value if isinstance(value, list) else [value])]
    return group_key(labels) if labels and all(labels) else None

"""One JSON value that holds all the records: an array, or an API's answer such as `{"articles": [...]}`.

It is parsed whole, by the parser of JSON lines. Streaming parsers refuse `NaN` and half a surrogate pair.
"""

import re
from dataclasses import replace
from json import JSONDecodeError
from typing import Any

from beamsum.core.inputs import DataError, FieldNames, Lookup, parse_json
from beamsum.transforms.reading.base import (
    Format,
    Head,
    InputFile,
    Part,
    ReadSettings,
    Records,
    estimate_count,
    is_json_object,
    lists_in,
    no_text_field,
    not_in_encoding,
    open_content,
    read_head,
    whole_file_limit,
)
from beamsum.transforms.reading.formats._jsonl import JSON_LINES, LINE_SUFFIXES, is_array
from beamsum.transforms.storage import shown

_ARRAY_OF_OBJECTS = re.compile(rb"\[\s*\{")
_KEYED_LIST = re.compile(rb'"\s*:\s*\[\s*[{\]]')
_LOOK_AHEAD = 1 << 16  # bytes, within which a second line of JSON lines starts


def _recognises(head: Head) -> bool:
    is_json = ".json" in head.suffixes
    if head.suffixes & LINE_SUFFIXES or not (is_json or head.file.named):
        return False
    if head.ascii.startswith(b"["):
        return is_array(head.in_marked_encoding) and (is_json or bool(_ARRAY_OF_OBJECTS.match(head.ascii)))
    return is_json and _may_be_answer(head)


def _may_be_answer(head: Head) -> bool:
    """Tells whether a file starts as an object with a list in it, and not as JSON lines do."""
    first, *later = head.in_marked_encoding.lines or [""]
    is_lines = later and not first.rstrip().endswith("[") and any(map(is_json_object, (first, later[0])))
    return head.ascii.startswith(b"{") and bool(_KEYED_LIST.search(head.ascii)) and not is_lines


def _objection(head: Head) -> str | None:
    return None if head.ascii.startswith((b"[", b"{")) else "this is not JSON"


def _plan(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    """Plans one part. An object that turns out to be a record itself is left to JSON lines."""
    if (head.ascii.startswith(b"[") or _may_be_answer(head)) and _records(head, settings) is not None:
        return [Part(head.file.path)]
    if problem := JSON_LINES.objection and JSON_LINES.objection(head):
        raise DataError(f"{shown(head.file.path)}: {problem}")
    return [replace(part, format=JSON_LINES) for part in JSON_LINES.plan(head, settings, workers)]


def _read(part: Part, settings: ReadSettings) -> Records:
    records = _records(read_head(part.input, settings.encoding), settings)
    for position, record in enumerate(records or [], 1):
        yield position, record, None


def _records(head: Head, settings: ReadSettings) -> list[Any] | None:
    """Gives the list that has the text field, or None for a file of JSON lines."""
    value, names, path = _parse(head, settings), settings.names, head.file.path
    if value is None or _has_text([value], names):
        return None
    lists: dict[str, list[Any]] = dict(lists_in(value)) if isinstance(value, dict) else {"": value}
    with_text = [key for key, items in lists.items() if _has_text(items, names)]
    if len(with_text) > 1:
        raise DataError(
            f"{shown(path)}: the lists {with_text[0]!r} and {with_text[1]!r} both have the field "
            f"{names.text!r}; save one of them alone, as with: jq .{with_text[0]}"
        )
    if with_text:
        return lists[with_text[0]]
    objects = [item for items in lists.values() for item in items if isinstance(item, dict)]
    is_record = isinstance(value, dict) and Lookup(value).has(names.id)
    if [] in lists.values() and not objects and not is_record:
        return []  # an answer with no results
    if isinstance(value, dict) and len(head.lines) == 1:
        return None
    raise no_text_field(path, names, (name for item in objects for name in item))


def _has_text(items: list[Any], names: FieldNames) -> bool:
    fields = [name for name in (names.text, names.sentences) if name]
    return any(Lookup(item).has(name) for item in items if isinstance(item, dict) for name in fields)


def _parse(head: Head, settings: ReadSettings) -> Any:
    """Gives the file's value, or None if it is JSON lines whose first line is long or broken."""
    name, encoding, limit = shown(head.file.path), head.marked_encoding, whole_file_limit(settings)
    may_be_lines = head.ascii.startswith(b"{") and len(head.lines) == 1
    with open_content(head.file.path) as (content, _):
        data = content.read(len(head.data) - len(head.data.lstrip()))  # blank lines
        data += content.readline(limit + 1)
        if may_be_lines and is_json_object(data.decode(encoding, "replace").lstrip("\ufeff \t\r\n")):
            if content.read(_LOOK_AHEAD).strip():
                return None
        else:
            data += content.read(max(limit + 1 - len(data), 0))
    if len(data) > limit:
        raise DataError(
            f"{name}: the JSON is over the limit of {limit:,} bytes, ten times --max-record-bytes; "
            "raise that, or convert it to JSON lines, which have no limit"
        )
    try:
        return parse_json(data.decode(encoding).removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        is_one_line = may_be_lines and len(data) <= settings.max_record_bytes
        if is_one_line or (head.ascii.startswith(b"{") and any(map(is_json_object, head.lines))):
            return None
        raise DataError(f"{name}: {_fault(error, encoding)}") from None


def _fault(error: Exception, encoding: str) -> str:
    if isinstance(error, JSONDecodeError):
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        return f"broken JSON at line {error.lineno}, column {error.colno}: {problem}"
    if isinstance(error, UnicodeError):
        return not_in_encoding(encoding)
    return "the JSON is nested too deeply, or a number has too many digits"


def _estimate(file: InputFile) -> float:
    return estimate_count(file.path, file.size, b"},") + 1


JSON = Format(
    name="json",
    title="a JSON array",
    suffixes=frozenset({".json"}),
    recognises=_recognises,
    objection=_objection,
    plan=_plan,
    read=_read,
    estimate=_estimate,
)

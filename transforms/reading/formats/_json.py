"""JSON lines, and one JSON value with all the records: an array, or an answer such as `{"articles": [...]}`.

Such a value is parsed whole. Streaming parsers refuse `NaN` and half a surrogate pair.
"""

import re
from dataclasses import replace
from json import JSONDecodeError
from pathlib import PurePath
from typing import Any

from beamsum.core.inputs import BadRecord, DataError, FieldNames, Lookup, clean_text, parse_json
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import Format, Head, Part, ReadSettings, Records
from beamsum.transforms.storage import shown

LINE_SUFFIXES = frozenset({".jsonl", ".ndjson", ".jl"})
_PADDING = " \t\r\n\f\xa0\ufeff\x1a"  # with the BOM, and the mark that DOS tools put at a file's end
_CSV_HEADER = re.compile(r'[\w ."-]*([,;|\t][\w ."()/#:-]*)+')
_ARRAY = re.compile(r'\[\s*[{"\]]')
# A brace alone occurs in any binary file.
_RECORD_START = re.compile(r"""\s*\{\s*["']?\w[\w .-]*["']?\s*:\s*["'\d]""")
_HEADER_CHARACTERS = 200  # enough to tell a header by
_START_SHOWN = 30  # characters, enough to see a comment or a code fence by

_ARRAY_OF_OBJECTS = re.compile(rb"\[\s*\{")
_KEYED_LIST = re.compile(rb'"\s*:\s*\[\s*[{\]]')
_LOOK_AHEAD = 1 << 16  # bytes, within which a second line of JSON lines starts


def _starts_as_object(head: Head) -> bool:
    return head.ascii.startswith(b"{")


def why_not_lines(head: Head) -> str | None:
    """Says why a file cannot be JSON lines. A broken first line alone is no reason: it becomes a reject."""
    text, lines = head.text, head.lines
    if _starts_as_object(head) and (not text.startswith("{") or text.startswith("{\0")):
        return base.not_in_encoding(head.encoding)
    if not lines:
        return None
    if head.is_web_page:  # its scripts may have lines that look like records
        return "this is not JSON lines, but a web page, such as a server's error page"
    first, records_follow = lines[0].strip(), _records_follow(lines)
    if _is_array(head):
        return "this is a JSON array, not JSON lines; name it .json, or pass --input-format json"
    if first == "{" and not records_follow:
        return "this is JSON spread over many lines, not JSON lines; convert it with: jq -c ."
    if first.startswith("{") or records_follow:
        return None
    if head.suffixes & {".csv", ".tsv"} or (
        len(lines) > 1 and _CSV_HEADER.fullmatch(first[:_HEADER_CHARACTERS])
    ):
        return "this looks like CSV, not JSON lines; name it .csv, or pass --input-format csv"
    if any(_RECORD_START.match(line) for line in lines):
        return None
    if not head.is_whole_file and head.suffixes & LINE_SUFFIXES and len(lines) == 1:
        return None
    start = f"; it starts with {first[:_START_SHOWN]!r}" if ".json" in head.suffixes else ""
    return f"this is not JSON lines, nor any other format that beamsum reads{start}"


def _is_array(head: Head) -> bool:
    """Tells a JSON array from JSON lines whose first line is a list."""
    first = head.lines[0].strip() if head.lines else ""
    is_open = first.endswith(",") or not _records_follow(head.lines)
    return first == "[" or (bool(_ARRAY.match(head.text)) and is_open)


def _records_follow(lines: list[str]) -> bool:
    return any(base.is_json_object(line) for line in lines[1:-1] or lines[1:])


def _plan_lines(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    # A marker such as `DONE` may be empty, and so may the parts that Spark writes.
    is_data = head.file.named or head.suffixes & JSON_LINES.suffixes
    if (
        not head.text
        and head.is_whole_file
        and is_data
        and not PurePath(head.file.path).name.startswith("part-")
    ):
        return [Part(head.file.path, streamed=True, is_blank=True)]
    ends_lines_with_cr = b"}\r{" in head.data
    if head.compressed or head.encoding != "utf-8" or ends_lines_with_cr:
        return base.plan_shares(head, settings, workers)
    return base.plan_ranges(head.file)


def _read_lines(part: Part, settings: ReadSettings) -> Records:
    limit = settings.max_record_bytes
    for number, line in base.read_lines(part, settings):
        if len(line) > limit and len(line.removesuffix(b"\n").removesuffix(b"\r")) > limit:
            yield number, base.too_large(limit), base.excerpt_of(line)
            continue
        try:
            text = clean_text(line.decode(errors="surrogatepass")).strip(_PADDING)
        except UnicodeDecodeError:
            text = line.decode(errors="replace").strip(_PADDING)
            yield number, _undecodable(_parse_line(text), part.encoding), text
            continue
        if text:
            yield number, _parse_line(text), text


def _undecodable(record: Any, encoding: str) -> BadRecord:
    # A broken line may just be cut within a character. Bad bytes in a whole one show a wrong encoding.
    if isinstance(record, BadRecord):
        return BadRecord("invalid_json", f"the line is cut short, or is not {encoding.upper()} (--encoding)")
    return BadRecord("wrong_encoding", base.not_in_encoding(encoding), record)


def _parse_line(text: str) -> Any:
    try:
        return parse_json(text)
    except RecursionError:
        return BadRecord("too_deep", "the record is nested too deeply")
    except JSONDecodeError as error:
        return BadRecord("invalid_json", f"broken JSON at column {error.colno}: {_problem(error)}")
    except ValueError:
        return BadRecord("invalid_json", "a number has too many digits")


def _problem(error: JSONDecodeError) -> str:
    return error.msg.removesuffix(" at").removesuffix(" starting")


JSON_LINES = Format(
    name="jsonl",
    title="JSON lines",
    suffixes=LINE_SUFFIXES | {".json"},
    recognises=_starts_as_object,
    objection=why_not_lines,
    plan=_plan_lines,
    count=base.count_lines,
    read=_read_lines,
    marks=(b"\n",),
)


def _recognises(head: Head) -> bool:
    is_json = ".json" in head.suffixes
    if head.suffixes & LINE_SUFFIXES or not (is_json or head.file.named):
        return False
    if head.ascii.startswith(b"["):
        return _is_array(head) and (is_json or bool(_ARRAY_OF_OBJECTS.match(head.ascii)))
    return is_json and _may_be_answer(head)


def _may_be_answer(head: Head) -> bool:
    """Tells whether a file starts as an object with a list in it, and not as JSON lines do."""
    first, *later = head.lines or [""]
    is_lines = later and not first.rstrip().endswith("[") and any(map(base.is_json_object, (first, later[0])))
    return head.ascii.startswith(b"{") and bool(_KEYED_LIST.search(head.ascii)) and not is_lines


def _objection(head: Head) -> str | None:
    return None if head.ascii.startswith((b"[", b"{")) else "this is not JSON"


def _plan(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    """Plans one part. An object that turns out to be a record itself is left to JSON lines."""
    if (head.ascii.startswith(b"[") or _may_be_answer(head)) and _records(head, settings) is not None:
        return [Part(head.file.path)]
    if problem := why_not_lines(head):
        raise DataError(f"{shown(head.file.path)}: {problem}")
    return [replace(part, format=JSON_LINES) for part in _plan_lines(head, settings, workers)]


def _read(part: Part, settings: ReadSettings) -> Records:
    records = _records(base.read_head(part.input, settings.encoding), settings)
    for position, record in enumerate(records or [], 1):
        yield position, record, None


def _records(head: Head, settings: ReadSettings) -> list[Any] | None:
    """Gives the list that has the text field, or None for a file of JSON lines."""
    value, names, path = _parse(head, settings), settings.names, head.file.path
    if value is None or _has_text([value], names):
        return None
    lists: dict[str, list[Any]] = dict(Lookup(value).lists()) if isinstance(value, dict) else {"": value}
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
    raise base.no_text_field(path, names, (name for item in objects for name in item))


def _has_text(items: list[Any], names: FieldNames) -> bool:
    fields = [name for name in (names.text, names.sentences) if name]
    return any(Lookup(item).has(name) for item in items if isinstance(item, dict) for name in fields)


def _parse(head: Head, settings: ReadSettings) -> Any:
    """Gives the file's value, or None if it is JSON lines whose first line is long or broken."""
    name, encoding, limit = shown(head.file.path), head.encoding, base.whole_file_limit(settings)
    may_be_lines = head.ascii.startswith(b"{") and len(head.lines) == 1
    with base.open_content(head.file.path) as (content, _):
        data = content.read(len(head.data) - len(head.data.lstrip()))  # blank lines
        data += content.readline(limit + 1)
        if may_be_lines and base.is_json_object(data.decode(encoding, "replace").lstrip("\ufeff \t\r\n")):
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
        if is_one_line or (head.ascii.startswith(b"{") and any(map(base.is_json_object, head.lines))):
            return None
        raise DataError(f"{name}: {_fault(error, encoding)}") from None


def _fault(error: Exception, encoding: str) -> str:
    if isinstance(error, JSONDecodeError):
        return f"broken JSON at line {error.lineno}, column {error.colno}: {_problem(error)}"
    if isinstance(error, UnicodeError):
        return base.not_in_encoding(encoding)
    return "the JSON is nested too deeply, or a number has too many digits"


JSON = Format(
    name="json",
    title="a JSON array",
    suffixes=frozenset({".json"}),
    recognises=_recognises,
    objection=_objection,
    plan=_plan,
    read=_read,
    marks=(b"},",),
)

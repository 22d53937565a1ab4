"""JSON lines: one object on each line."""

import re
from json import JSONDecodeError
from pathlib import PurePath
from typing import Any

from beamsum.core.inputs import BadRecord, clean_text, parse_json
from beamsum.transforms.reading.base import (
    EXCERPT,
    Format,
    Head,
    InputFile,
    Part,
    ReadSettings,
    Records,
    count_lines,
    estimate_count,
    is_json_object,
    not_in_encoding,
    plan_ranges,
    plan_shares,
    read_lines,
    too_large,
)

LINE_SUFFIXES = frozenset({".jsonl", ".ndjson", ".jl"})
_PADDING = " \t\r\n\f\xa0\ufeff\x1a"  # with the BOM, and the mark that DOS tools put at a file's end
_CSV_HEADER = re.compile(r'[\w ."-]*([,;|\t][\w ."()/#:-]*)+')
_ARRAY = re.compile(r'\[\s*[{"\]]')
_RECORD_START = re.compile(
    r"""\s*\{\s*["']?\w[\w .-]*["']?\s*:\s*["'\d]"""
)  # a brace alone occurs in any binary file
_HEADER_CHARACTERS = 200  # enough to tell a header by
_START_SHOWN = 30  # characters, enough to see a comment or a code fence by


def _recognises(head: Head) -> bool:
    return head.ascii.startswith(b"{")


def _objection(head: Head) -> str | None:
    """Says why a file cannot be JSON lines. A broken first line alone is no reason: it becomes a reject."""
    text, lines = head.text, head.lines
    if _recognises(head) and (not text.startswith("{") or text.startswith("{\0")):
        return not_in_encoding(head.encoding)
    if not lines:
        return None
    if head.is_web_page:  # its scripts may have lines that look like records
        return "this is not JSON lines, but a web page, such as a server's error page"
    first, records_follow = lines[0].strip(), _records_follow(lines)
    if is_array(head):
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


def is_array(head: Head) -> bool:
    """Tells a JSON array from JSON lines whose first line is a list."""
    first = head.lines[0].strip() if head.lines else ""
    is_open = first.endswith(",") or not _records_follow(head.lines)
    return first == "[" or (bool(_ARRAY.match(head.text)) and is_open)


def _records_follow(lines: list[str]) -> bool:
    return any(is_json_object(line) for line in lines[1:-1] or lines[1:])


def _plan(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    if not head.text and head.is_whole_file and _should_have_lines(head.file):
        return [Part(head.file.path, streamed=True, is_blank=True)]
    ends_lines_with_cr = b"}\r{" in head.data
    if head.compressed or settings.encoding != "utf-8" or ends_lines_with_cr:
        return plan_shares(head.file, workers)
    return plan_ranges(head.file)


def _should_have_lines(file: InputFile) -> bool:
    """Tells a file of data from a marker such as `DONE`, and from the empty parts that Spark writes."""
    is_data = file.named or bool(file.suffixes & JSON_LINES.suffixes)
    return is_data and not PurePath(file.path).name.startswith("part-")


def _read(part: Part, settings: ReadSettings) -> Records:
    for number, line in read_lines(part, settings):
        yield from _record(number, line, settings)


def _record(number: int, line: bytes, settings: ReadSettings) -> Records:
    """Gives a line's record, or nothing for a blank line."""
    limit = settings.max_record_bytes
    if len(line) > limit and len(line.removesuffix(b"\n").removesuffix(b"\r")) > limit:
        yield number, too_large(limit), line[:EXCERPT].decode(errors="replace")
        return
    try:
        text = clean_text(line.decode(errors="surrogatepass")).strip(_PADDING)
    except UnicodeDecodeError:
        text = line.decode(errors="replace").strip(_PADDING)
        yield number, _undecodable(_parse(text), settings.encoding), text
        return
    if text:
        yield number, _parse(text), text


def _undecodable(record: Any, encoding: str) -> BadRecord:
    # A broken line may just be cut within a character. Bad bytes in a whole one show a wrong encoding.
    if isinstance(record, BadRecord):
        return BadRecord("invalid_json", f"the line is cut short, or is not {encoding.upper()} (--encoding)")
    return BadRecord("wrong_encoding", not_in_encoding(encoding), record)


def _parse(text: str) -> Any:
    try:
        return parse_json(text)
    except RecursionError:
        return BadRecord("too_deep", "the record is nested too deeply")
    except JSONDecodeError as error:
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        return BadRecord("invalid_json", f"broken JSON at column {error.colno}: {problem}")
    except ValueError:
        return BadRecord("invalid_json", "a number has too many digits")


def _estimate(file: InputFile) -> float:
    return estimate_count(file.path, file.size, b"\n")


JSON_LINES = Format(
    name="jsonl",
    title="JSON lines",
    suffixes=LINE_SUFFIXES | {".json"},
    recognises=_recognises,
    objection=_objection,
    plan=_plan,
    count=count_lines,
    read=_read,
    estimate=_estimate,
)

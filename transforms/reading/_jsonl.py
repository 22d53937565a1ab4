"""JSON lines. A plain UTF-8 file is split by bytes: a part owns the lines that start within it."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from json import JSONDecodeError
from typing import Any, AnyStr

from beamsum.core.records import BadRecord, DataError, clean_text, parse_json
from beamsum.transforms import storage
from beamsum.transforms.reading._kinds import kind_of_file
from beamsum.transforms.reading._parts import EXCERPT, InputFile, Part, ReadSettings, Records, too_large
from beamsum.transforms.reading._streams import open_content, wrong_encoding

SMALLEST_PART = 1 << 20
_LARGEST_PART = 1 << 25
_PARTS_WANTED = 64
_CHUNK = 1 << 20
_LINES_PER_TURN = 32
_PADDING = " \t\r\n\f\xa0\ufeff\x1a"  # with the BOM, and the mark that DOS tools put at a file's end


def plan_lines(file: InputFile) -> list[Part]:
    step = min(max(file.size // _PARTS_WANTED, SMALLEST_PART), _LARGEST_PART)
    starts = range(0, max(file.size, 1), step)
    return [
        Part(file.path, "lines", start, None if start == starts[-1] else start + step) for start in starts
    ]


def plan_stream(file: InputFile, workers: int) -> list[Part]:
    shares = workers if file.size > SMALLEST_PART // 4 else 1
    return [Part(file.path, "stream", share=share, shares=shares) for share in range(shares)]


def count_lines(part: Part) -> int:
    """How many lines start in a part that has another after it."""
    if part.kind != "lines" or part.end is None:
        return 0
    start = max(part.start - 1, 0)
    with storage.explained("read", part.path), storage.open_file(part.path) as stream:
        stream.seek(start)
        sizes = (min(_CHUNK, part.end - 1 - offset) for offset in range(start, part.end - 1, _CHUNK))
        return (part.start == 0) + sum(stream.read(size).count(b"\n") for size in sizes)


def number_lines(counted: Iterable[tuple[Part, int]]) -> Iterator[Part]:
    """One file's parts, each knowing the number of its first line."""
    lines_before = 0
    for part, lines in sorted(counted, key=lambda pair: (pair[0].first, pair[0].start)):
        yield replace(part, first=part.first + lines_before)
        lines_before += lines


def read_lines(part: Part, settings: ReadSettings) -> Records:
    limit = settings.max_record_bytes
    end = sys.maxsize if part.end is None else part.end
    with storage.explained("read", part.path), storage.open_file(part.path) as stream:
        offset = stream.seek(max(part.start - 1, 0))
        # Skip the previous part's last line, but no further than this part goes.
        while part.start and offset < end and (chunk := stream.readline(_CHUNK)):
            offset += len(chunk)
            if chunk.endswith(b"\n"):
                break
        number = part.first
        while offset < end and (line := _next_line(stream.readline, b"\n", limit)):
            offset = stream.tell()
            yield from _record(part.path, number, line, limit)
            number += 1


def read_stream(part: Part, settings: ReadSettings) -> Records:
    limit = settings.max_record_bytes
    errors = "surrogateescape" if settings.encoding == "utf-8" else "strict"  # `_record` checks UTF-8
    with open_content(part.path) as (content, _):
        stream = io.TextIOWrapper(content, settings.encoding, errors)
        try:
            for number, line in enumerate(iter(lambda: _next_line(stream.readline, "\n", limit), ""), 1):
                if number // _LINES_PER_TURN % part.shares == part.share:
                    yield from _record(part.path, number, line.encode(errors=errors), limit)
        except UnicodeError:
            raise wrong_encoding(part.path, settings.encoding) from None


def _next_line(readline: Callable[[int], AnyStr], newline: AnyStr, limit: int) -> AnyStr:
    """The next line, cut just past the limit. The rest of a longer one is skipped, and never held."""
    line = rest = readline(limit + len("\r\n") + 1)
    while rest and not rest.endswith(newline):
        rest = readline(_CHUNK)
    return line


def _record(path: str, number: int, line: bytes, limit: int) -> Records:
    """Nothing for a blank line."""
    if len(line) > limit and len(line.removesuffix(b"\n").removesuffix(b"\r")) > limit:
        yield number, too_large(limit), line[:EXCERPT].decode(errors="replace")
        return
    try:
        text = clean_text(line.decode(errors="surrogatepass")).strip(_PADDING)
    except UnicodeDecodeError:
        text = line.decode(errors="replace").strip(_PADDING)
        # A broken line may just be cut within a character. Bad bytes in a whole one show a wrong encoding.
        if not isinstance(_parse(text), BadRecord):
            raise wrong_encoding(f"{path}:{number}", "utf-8") from None
        yield number, BadRecord("invalid_json", "the line is cut short, or is not UTF-8 (--encoding)"), text
        return
    if text:
        yield number, _parse(text), text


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


def read_json_lines(path: storage.PathLike) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object, for files such as queries, where a bad line is an error."""
    path = storage.absolute(path)
    if not storage.is_file(path):
        raise DataError(f"there is no file {storage.shown(path)}")
    if kind_of_file(InputFile(path, 0, named=True), "utf-8") not in ("lines", "stream"):
        raise DataError(f"{storage.shown(path)}: this is not JSON lines")
    for number, record, _ in read_stream(Part(path, "stream"), ReadSettings(max_record_bytes=1 << 30)):
        if not isinstance(record, dict):
            problem = record if isinstance(record, BadRecord) else "the line is not a JSON object"
            raise DataError(f"{storage.shown(path)}:{number}: {problem}")
        yield number or 0, record

"""Files with one record on each line, cut into parts that know their line numbers.

Beam's `ReadFromText` is not used: it gives no line numbers, and holds a line of any length in memory.
"""

import codecs
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import AnyStr, TextIO, cast

from beamsum.core.inputs import DataError
from beamsum.transforms import storage
from beamsum.transforms.reading.base._content import Head, InputFile, not_in_encoding, open_content
from beamsum.transforms.reading.base._format import Part, ReadSettings

SMALLEST_PART = 1 << 20
_LARGEST_PART = 1 << 25
_PARTS_WANTED = 64
_CHUNK = 1 << 20
_LINES_PER_TURN = 32

# Whatever cannot be decoded is passed on as the byte FF, which is never UTF-8, so it costs only its line.
# "surrogateescape" alone does that only for bytes over 127, which is too little for UTF-16.
BAD_BYTE = "\udcff"
_MARK_BAD_BYTES = "beamsum.mark"
codecs.register_error(_MARK_BAD_BYTES, lambda error: (BAD_BYTE, cast(UnicodeDecodeError, error).end))


def plan_ranges(file: InputFile) -> list[Part]:
    """Cuts a plain UTF-8 file into ranges of bytes. A part owns the lines that start within it."""
    step = min(max(file.size // _PARTS_WANTED, SMALLEST_PART), _LARGEST_PART)
    starts = range(0, max(file.size, 1), step)
    return [Part(file.path, start, None if start == starts[-1] else start + step) for start in starts]


def plan_shares(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    """Plans a file that cannot be entered midway: each worker reads it all and keeps a share of the lines."""
    shares = workers if head.file.size > SMALLEST_PART // 4 else 1
    return [Part(head.file.path, streamed=True, share=share, shares=shares) for share in range(shares)]


def count_lines(part: Part) -> int:
    """Counts the lines that start in a range. The last range gives 0, since no part needs its count."""
    if part.end is None:
        return 0
    start = max(part.start - 1, 0)
    with storage.explained("read", part.path), storage.open_file(part.path) as stream:
        stream.seek(start)
        sizes = (min(_CHUNK, part.end - 1 - offset) for offset in range(start, part.end - 1, _CHUNK))
        return (part.start == 0) + sum(stream.read(size).count(b"\n") for size in sizes)


def read_lines(part: Part, settings: ReadSettings) -> Iterator[tuple[int, bytes]]:
    """Gives each line of a part with its number, as UTF-8 bytes that the caller must still check."""
    return _read_share(part, settings) if part.streamed else _read_range(part, settings)


def _read_range(part: Part, settings: ReadSettings) -> Iterator[tuple[int, bytes]]:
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
            yield number, line
            number += 1


def _read_share(part: Part, settings: ReadSettings) -> Iterator[tuple[int, bytes]]:
    limit = settings.max_record_bytes
    errors = "surrogateescape" if part.encoding == "utf-8" else _MARK_BAD_BYTES
    with open_text(part.path, part.encoding, checked=settings.reject_bad_files, errors=errors) as stream:
        for number, line in enumerate(iter(lambda: _next_line(stream.readline, "\n", limit), ""), 1):
            if is_own_turn(number, part):
                yield number, line.encode(errors="surrogateescape")


def is_own_turn(number: int, part: Part) -> bool:
    """Tells whether a line or row of a streamed file is in a part's share."""
    return number // _LINES_PER_TURN % part.shares == part.share


@contextmanager
def open_text(
    path: str, encoding: str, *, checked: bool, errors: str = _MARK_BAD_BYTES, newline: str | None = None
) -> Iterator[TextIO]:
    """Opens a file's content as text. By default, what cannot be decoded becomes `BAD_BYTE`."""
    with open_content(path, checked=checked) as (content, _):
        try:
            yield io.TextIOWrapper(content, encoding, errors, newline)
        except UnicodeError:  # such as UTF-16 with no byte order mark
            raise DataError(f"{storage.shown(path)}: {not_in_encoding(encoding)}") from None


def _next_line(readline: Callable[[int], AnyStr], newline: AnyStr, limit: int) -> AnyStr:
    """Reads the next line, cut just past the limit. The rest of a longer one is skipped, and never held."""
    line = rest = readline(limit + len("\r\n") + 1)
    while rest and not rest.endswith(newline):
        rest = readline(_CHUNK)
    return line

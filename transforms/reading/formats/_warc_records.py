"""The responses in a WARC file, one at a time.

warcio parses the headers and checks the digests. Its `ArchiveIterator` is not used, because that takes a
truncated file for a whole one, and holds a line of any length in memory.
"""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import BinaryIO

from warcio.digestverifyingreader import DigestChecker, DigestVerifyingReader
from warcio.limitreader import LimitReader
from warcio.recordloader import ArcWarcRecordLoader
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser, StatusAndHeadersParserException

from beamsum.core.inputs import BadRecord
from beamsum.transforms.reading.base import DamagedStream, ReadSettings, open_content
from beamsum.transforms.storage import shown

_LONGEST_HEADERS = 1 << 18  # bytes, of a WARC record or of the response in it
_CHUNK = 1 << 20


@dataclass(frozen=True)
class Capture:
    """A server's response as a crawler stored it. If it `is_too_large`, `data` is only its start."""

    position: int
    headers: StatusAndHeaders
    data: bytes
    is_too_large: bool

    @property
    def address(self) -> str | None:
        return self.headers.get_header("WARC-Target-URI", "").strip("<>") or None  # wget adds the brackets

    def check(self) -> None:
        """Raises `BadRecord` if the record shows that the response is not as it was served."""
        if cause := self.headers.get_header("WARC-Truncated"):
            raise BadRecord("bad_page", f"the crawler cut the page short (WARC-Truncated: {cause})")
        if self.headers.get_header("WARC-Segment-Number"):
            raise BadRecord("bad_page", "the crawler split the page over several records")
        if self.fails_checksum:
            raise BadRecord("bad_page", "the response does not match its checksum (WARC-Block-Digest)")

    @cached_property
    def fails_checksum(self) -> bool:
        """A kind of checksum that warcio does not know proves nothing, and so does not fail."""
        checker, digest = DigestChecker(), self.headers.get_header("WARC-Block-Digest")
        reader = DigestVerifyingReader(io.BytesIO(self.data), len(self.data), checker, block_digest=digest)
        if self.is_too_large or checker.problems:
            return False
        with suppress(ValueError):
            reader.read()
        return checker.passed is False


class _BrokenRecord(Exception):
    """Nothing tells where the next record starts."""


def read_captures(path: str, settings: ReadSettings) -> Iterator[Capture]:
    """Gives the `response` records. At a cut or a broken record, it raises `DamagedStream`."""
    most_bytes = settings.max_record_bytes + _LONGEST_HEADERS
    with open_content(path, checked=settings.reject_bad_files) as (content, stored):
        for position in count(1):
            try:
                headers = _read_headers(content)
                if headers is None:
                    return
                is_response = headers.get_header("WARC-Type") == "response"
                length = _length(headers)
                data = _read_block(content, length, kept=most_bytes if is_response else 0)
            except _BrokenRecord as error:
                message = f"{shown(path)}: truncated or damaged WARC data (record {position} {error})"
                damage = DamagedStream(message)
                damage.sound_bytes = stored.tell()
                raise damage from None
            if is_response:
                yield Capture(position, headers, data, is_too_large=length > most_bytes)


def _read_headers(content: BinaryIO) -> StatusAndHeaders | None:
    """Gives the next record's headers, or None at the end of the file."""
    for line in iter(lambda: content.readline(_LONGEST_HEADERS), b""):
        if line.strip():
            parser = StatusAndHeadersParser(ArcWarcRecordLoader.WARC_TYPES)
            try:
                return parser.parse(LimitReader(content, _LONGEST_HEADERS), line)
            except StatusAndHeadersParserException:
                raise _BrokenRecord("does not start with WARC/1.0 or WARC/1.1") from None
    return None


def _length(headers: StatusAndHeaders) -> int:
    try:
        return int(headers.get_header("Content-Length", ""))
    except ValueError:
        raise _BrokenRecord("has no Content-Length") from None


def _read_block(content: BinaryIO, length: int, kept: int) -> bytes:
    """Reads to the end of a record, and gives the first `kept` bytes of its content."""
    block = LimitReader(content, max(length, 0))
    data: bytes = block.read(kept)
    while block.read(_CHUNK):
        pass
    line_end = content.readline(len("\r\n"))
    if block.tell() < length or not (length or line_end):
        raise _BrokenRecord("ends too early")
    if line_end.strip():
        raise _BrokenRecord("is not as long as its Content-Length says")
    return data

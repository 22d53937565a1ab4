"""The HTTP responses in a WARC file, one at a time, and the page in each.

warcio parses the headers and checks the digests. Its `ArchiveIterator` is not used, because that takes a
truncated file for a whole one, and holds a line of any length in memory.
"""

import http.client
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from types import SimpleNamespace
from typing import Any, BinaryIO

import urllib3
from warcio.digestverifyingreader import DigestChecker, DigestVerifyingReader
from warcio.limitreader import LimitReader
from warcio.recordloader import ArcWarcRecordLoader
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser, StatusAndHeadersParserException

from beamsum.core.inputs import BadRecord
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import ReadSettings
from beamsum.transforms.storage import shown

_PAGE_TYPES = ("text/html", "application/xhtml+xml")
_WHOLE, _PARTIAL = ("200", "203"), "206"  # the statuses that come with a page
_MARKUP = re.compile(rb"[\s\0\xef\xbb\xbf\xff\xfe]*<")  # after a byte order mark, in any encoding
_STARTS_AS_PAGE = re.compile(_MARKUP.pattern + rb"(!doctype\s+html|html)", re.IGNORECASE)
_CODECS = {"gzip": "gzip", "x-gzip": "gzip", "zstd": "zstd"}
_ENCODINGS = {"chunked", "deflate", "br", *_CODECS}
_DECODING_ERRORS = (
    *(EOFError, ValueError, OverflowError, *base.CORRUPTION),
    *(http.client.HTTPException, urllib3.exceptions.HTTPError),
)

_LONGEST_HEADERS = 1 << 18  # bytes, of a WARC record or of the response in it
_CHUNK = 1 << 20


class Response:
    """The status, headers and body in some bytes. Those of another protocol, such as DNS, are no page."""

    def __init__(self, data: bytes) -> None:
        stream = io.BytesIO(data or b"\r\n")
        self._headers = StatusAndHeadersParser([], verify=False).parse(stream)
        self._status = self._headers.get_statuscode()
        self._body = stream.read()
        self.content_type: str = self._headers.get_header("Content-Type", "")

    @property
    def is_page(self) -> bool:
        """Whether it is a success, and HTML."""
        if self._status not in (*_WHOLE, _PARTIAL):
            return False
        if self.content_type:
            return self.content_type.lower().startswith(_PAGE_TYPES)
        try:
            return bool(_STARTS_AS_PAGE.match(self._decoded(len(self._body))))
        except BadRecord:
            return False

    def body(self, limit: int) -> bytes:
        """Gives the page, decoded. Raises `BadRecord` unless it is whole, and within `limit` bytes."""
        if self._status == _PARTIAL:
            raise BadRecord("bad_page", "the server sent only a part of the page (HTTP 206)")
        length = self._headers.get_header("Content-Length", "")
        if length.isdecimal() and len(self._body) < float(length) and not self._is_recoded():
            raise BadRecord("bad_page", f"the page is cut short, at {len(self._body):,} bytes")
        page = self._decoded(limit)
        if len(page) > limit:
            raise base.too_large(limit)
        return page

    def _encodings(self) -> list[str]:
        """Lists the encodings in the order in which they were applied."""
        named = (self._headers.get_header(name, "") for name in ("Content-Encoding", "Transfer-Encoding"))
        return [name for name in re.findall(r"[^\s,]+", ",".join(named).lower()) if name != "identity"]

    def _is_recoded(self) -> bool:
        """Tells whether the body is in a form whose length the header does not give."""
        encodings = self._encodings()
        return "chunked" in encodings or bool(encodings and _MARKUP.match(self._body))

    def _decoded(self, limit: int) -> bytes:
        """Stops unpacking just past `limit` bytes."""
        body = self._body
        for encoding in reversed(self._encodings()):
            if _MARKUP.match(body):
                break  # some crawlers store the page decoded, and keep the headers as they were
            if encoding not in _ENCODINGS:
                raise BadRecord("bad_page", f"the page has an unknown encoding, {encoding!r}")
            try:
                body = _undo(encoding, body, limit + 1)
            except _DECODING_ERRORS:
                raise BadRecord("bad_page", f"the page's {encoding} data is truncated or damaged") from None
        return body


def _undo(encoding: str, body: bytes, most_bytes: int) -> bytes:
    if encoding == "chunked":
        return _join_chunks(body)
    if encoding in _CODECS:  # unlike urllib3, this notices a cut
        return io.BufferedReader(base.Unpacked(io.BufferedReader(io.BytesIO(body)), _CODECS[encoding])).read(
            most_bytes
        )
    response = urllib3.HTTPResponse(io.BytesIO(body), {"Content-Encoding": encoding}, preload_content=False)
    return response.read(most_bytes)


def _join_chunks(body: bytes) -> bytes:
    """Python reads chunks only from a connection, so the body poses as one."""
    message = io.BytesIO(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + body)
    connection: Any = SimpleNamespace(makefile=lambda mode: message)
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return response.read()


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
    with base.open_content(path, checked=settings.reject_bad_files) as (content, stored):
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
                damage = base.DamagedStream(message)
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

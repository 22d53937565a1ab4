"""An HTTP response as it came over the wire, and the page in it."""

import http.client
import io
import re
from types import SimpleNamespace
from typing import Any

import urllib3
from warcio.statusandheaders import StatusAndHeadersParser

from beamsum.core.inputs import BadRecord
from beamsum.transforms.reading.base import CORRUPTION, Unpacked, too_large

_PAGE_TYPES = ("text/html", "application/xhtml+xml")
_WHOLE, _PARTIAL = ("200", "203"), "206"  # the statuses that come with a page
_MARKUP = re.compile(rb"[\s\0\xef\xbb\xbf\xff\xfe]*<")  # after a byte order mark, in any encoding
_STARTS_AS_PAGE = re.compile(_MARKUP.pattern + rb"(!doctype\s+html|html)", re.IGNORECASE)
_CODECS = {"gzip": "gzip", "x-gzip": "gzip", "zstd": "zstd"}
_ENCODINGS = {"chunked", "deflate", "br", *_CODECS}
_DECODING_ERRORS = (
    *(EOFError, ValueError, OverflowError, *CORRUPTION),
    *(http.client.HTTPException, urllib3.exceptions.HTTPError),
)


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
            raise too_large(limit)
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
        return io.BufferedReader(Unpacked(io.BufferedReader(io.BytesIO(body)), _CODECS[encoding])).read(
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

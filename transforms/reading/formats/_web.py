"""What is saved from the web: a feed, a page, or the pages in a crawler's WARC archive.

warcio, which comes with the extra `web`, parses the headers and checks the digests. Its `ArchiveIterator` is
not used, because that takes a truncated file for a whole one, and holds a line of any length in memory.
"""

import http.client
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any

from beamsum.core.inputs import (
    BadRecord,
    attempt,
    decode_xml,
    hosts_only,
    page_record,
    records_of_feed,
    require_extra,
)
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import FileWarning, Format, Head, Part, ReadSettings, Records
from beamsum.transforms.reading.formats._json import LINE_SUFFIXES
from beamsum.transforms.storage import shown

_FEED_SUFFIXES = frozenset({".rss", ".atom", ".rdf", ".xml"})
_ROOT = re.compile(rb"<(\w+:)?(rss|feed|RDF)[\s>]")
# The root is the first element: only a declaration, comments and a document type stand before it.
_STARTS_AS_FEED = re.compile(rb"(?>\s+|<!--.*?-->|<[?!][^<>]*>?|\]\s*>)*+" + _ROOT.pattern, re.DOTALL)
_TEXT_SUFFIXES = {".html", ".htm", ".md"}  # such a file may just quote a feed

_VERSION = re.compile(r'"version"\s*:\s*"https?:(\\?/){2}jsonfeed\.org')
_ITEMS = re.compile(r'"items"\s*:\s*\[')

_PAGE_TYPES = ("text/html", "application/xhtml+xml")
_WHOLE, _PARTIAL = ("200", "203"), "206"  # the statuses that come with a page
_MARKUP = re.compile(rb"[\s\0\xef\xbb\xbf\xff\xfe]*<")  # after a byte order mark, in any encoding
_STARTS_AS_PAGE = re.compile(_MARKUP.pattern + rb"(!doctype\s+html|html)", re.IGNORECASE)
_CODECS = {"gzip": "gzip", "x-gzip": "gzip", "zstd": "zstd"}
_DECODING_ERRORS = (EOFError, ValueError, OverflowError, http.client.HTTPException, *base.CORRUPTION)
_LONGEST_HEADERS = 1 << 18  # bytes, of a WARC record or of the response in it
_CHUNK = 1 << 20


def _is_xml_feed(head: Head) -> bool:
    # A download that failed leaves an error page under the feed's name. That is a bad feed, not a bad run.
    if head.suffixes & _FEED_SUFFIXES:
        return not head.ascii.startswith(b"{")
    if head.suffixes & _TEXT_SUFFIXES:
        return bool(_STARTS_AS_FEED.match(head.ascii))
    return head.ascii.startswith(b"<") and (".json" in head.suffixes or bool(_ROOT.search(head.ascii)))


def _is_feed(head: Head) -> bool:
    if not _is_one_object(head):
        return _is_xml_feed(head)
    if _VERSION.search(head.text):
        return True
    # The version may stand at the end, beyond what was read or what was saved.
    return bool(_ITEMS.search(head.text)) and '"feed_url"' in head.text and not head.suffixes & LINE_SUFFIXES


def _is_one_object(head: Head) -> bool:
    return head.text.startswith("{") and not (len(head.lines) > 1 and base.is_json_object(head.lines[0]))


def _why_not_a_feed(head: Head) -> str | None:
    may_be = head.ascii.startswith(b"<") or _is_xml_feed(head) or _is_one_object(head)
    return None if may_be else "this is not a feed"


def _read_feed(part: Part, settings: ReadSettings) -> Records:
    """Gives the entries, or one bad record for the whole feed."""
    limit = base.whole_file_limit(settings)
    data = base.read_at_most(part.path, limit)
    try:
        if len(data) > limit:
            raise BadRecord("too_large", f"the feed is over {limit:,} bytes, ten times --max-record-bytes")
        text, problem = decode_xml(data, settings.encoding)
        records = records_of_feed(text, PurePath(part.path).name)
    except BadRecord as error:
        yield None, error, hosts_only(base.excerpt_of(data))
        return
    for position, record in enumerate(records, 1):
        yield position, record, None
    if problem:
        yield None, FileWarning(problem), None


def _is_page(head: Head) -> bool:
    # The name must say so. Under any other, a page is likelier to be what a failed download left.
    if not head.suffixes & {".html", ".htm"} or head.suffixes & LINE_SUFFIXES or head.ascii.startswith(b"{"):
        return False
    # A server may print a warning before the page, or send nothing.
    return head.ascii.startswith(b"<") or b"<html" in head.ascii.lower() or not head.ascii


def _why_not_a_page(head: Head) -> str | None:
    if not (_is_page(head) or head.is_web_page):
        return "this is not a web page"
    if not head.file.named and head.file.is_about_the_data:
        return "this page is about the data, not an article"
    return None


def _read_page(part: Part, settings: ReadSettings) -> Records:
    limit = settings.max_record_bytes
    data = base.read_at_most(part.path, limit)
    if len(data) > limit:
        yield 1, base.too_large(limit), base.excerpt_of(data)
    else:
        yield 1, attempt(page_record, data), None


def _is_warc(head: Head) -> bool:
    return head.is_warc or (".warc" in head.suffixes and not head.ascii)


def _why_not_warc(head: Head) -> str | None:
    if not head.ascii:
        return "the file is empty"
    return None if head.is_warc else "this is not WARC"


def _read_warc(part: Part, settings: ReadSettings) -> Records:
    require_extra("web", "reading WARC")
    pages, limit = 0, settings.max_record_bytes
    for position, headers, data in _responses(part.path, settings):
        response = _Response(data)
        if response.is_page or _fails_checksum(data, headers):  # damage may have hidden that it was a page
            if pages % part.shares == part.share:
                yield position, _article(headers, data, response, limit), None
            pages += 1
    if not pages and part.share == 0:
        yield None, FileWarning("the archive has no successful response with a web page"), None


def _article(headers: Any, data: bytes, response: "_Response", limit: int) -> Any:
    """Gives a response's article, unless its WARC `headers` show that it is not as it was served."""
    address = headers.get_header("WARC-Target-URI", "").strip("<>") or None  # wget adds the brackets
    try:
        if len(data) < _length(headers):
            raise base.too_large(limit)
        if cause := headers.get_header("WARC-Truncated"):
            raise BadRecord("bad_page", f"the crawler cut the page short (WARC-Truncated: {cause})")
        if headers.get_header("WARC-Segment-Number"):
            raise BadRecord("bad_page", "the crawler split the page over several records")
        if _fails_checksum(data, headers):
            raise BadRecord("bad_page", "the response does not match its checksum (WARC-Block-Digest)")
        return page_record(response.body(limit), address, response.content_type)
    except BadRecord as error:
        return BadRecord(error.reason, error.message, error.record or {"id": address})


def _fails_checksum(data: bytes, headers: Any) -> bool:
    """A kind of checksum that warcio does not know proves nothing, and so does not fail."""
    from warcio.digestverifyingreader import DigestChecker, DigestVerifyingReader

    checker, digest = DigestChecker(), headers.get_header("WARC-Block-Digest")
    reader = DigestVerifyingReader(io.BytesIO(data), len(data), checker, block_digest=digest)
    if checker.problems or len(data) < _length(headers):
        return False
    with suppress(ValueError):
        reader.read()
    return checker.passed is False


def _responses(path: str, settings: ReadSettings) -> Iterator[tuple[int, Any, bytes]]:
    """Gives each `response` record's position, headers and content, which is cut soon after the limit."""
    from warcio.limitreader import LimitReader
    from warcio.recordloader import ArcWarcRecordLoader
    from warcio.statusandheaders import StatusAndHeadersParser, StatusAndHeadersParserException

    def broken(position: int, fault: str) -> base.DamagedStream:
        """After such a record, nothing tells where the next one starts."""
        message = f"{shown(path)}: truncated or damaged WARC data (record {position} {fault})"
        return base.DamagedStream(message, stored.tell())

    parser = StatusAndHeadersParser(ArcWarcRecordLoader.WARC_TYPES)
    with base.open_content(path, checked=settings.reject_bad_files) as (content, stored):
        lines = iter(lambda: content.readline(_LONGEST_HEADERS), b"")
        for position, line in enumerate(filter(bytes.strip, lines), 1):
            try:
                headers = parser.parse(LimitReader(content, _LONGEST_HEADERS), line)
                length = _length(headers)
            except StatusAndHeadersParserException:
                raise broken(position, "does not start with WARC/1.0 or WARC/1.1") from None
            except ValueError:
                raise broken(position, "has no Content-Length") from None
            block = LimitReader(content, max(length, 0))
            data = block.read(settings.max_record_bytes + _LONGEST_HEADERS)
            while block.read(_CHUNK):
                pass
            line_end = content.readline(len("\r\n"))
            if block.tell() < length or not (length or line_end):
                raise broken(position, "ends too early")
            if line_end.strip():
                raise broken(position, "is not as long as its Content-Length says")
            if headers.get_header("WARC-Type") == "response":
                yield position, headers, data


def _length(headers: Any) -> int:
    return int(headers.get_header("Content-Length", ""))


class _Response:
    """The status, headers and body in some bytes. Those of another protocol, such as DNS, are no page."""

    def __init__(self, data: bytes) -> None:
        from warcio.statusandheaders import StatusAndHeadersParser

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
            body = _undo(encoding, body, limit + 1)
        return body


def _undo(encoding: str, body: bytes, most_bytes: int) -> bytes:
    import urllib3

    stored: io.BufferedReader = io.BufferedReader(io.BytesIO(body))
    try:
        if encoding == "chunked":
            return _join_chunks(body)
        if encoding in _CODECS:  # unlike urllib3, this notices a cut
            return io.BufferedReader(base.Unpacked(stored, _CODECS[encoding])).read(most_bytes)
        if encoding in ("deflate", "br"):
            response = urllib3.HTTPResponse(stored, {"Content-Encoding": encoding}, preload_content=False)
            return response.read(most_bytes)
    except (urllib3.exceptions.HTTPError, *_DECODING_ERRORS):
        raise BadRecord("bad_page", f"the page's {encoding} data is truncated or damaged") from None
    raise BadRecord("bad_page", f"the page has an unknown encoding, {encoding!r}")


def _join_chunks(body: bytes) -> bytes:
    """Python reads chunks only from a connection, so the body poses as one."""
    message = io.BytesIO(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + body)
    connection: Any = SimpleNamespace(makefile=lambda mode: message)
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return response.read()


FEED = Format(
    name="feed",
    title="a feed",
    suffixes=_FEED_SUFFIXES | {".json"},
    recognises=_is_feed,
    objection=_why_not_a_feed,
    read=_read_feed,
    marks=(b"</item>", b"</entry>", b'"date_published"'),
    fixed_fields=True,
    is_snapshot=True,
)
HTML = Format(
    name="html",
    title="a saved web page",
    recognises=_is_page,
    objection=_why_not_a_page,
    read=_read_page,
    fixed_fields=True,
    is_snapshot=True,
)
WARC = Format(
    name="warc",
    title="WARC",
    suffixes=frozenset({".warc"}),
    recognises=_is_warc,
    objection=_why_not_warc,
    plan=base.plan_shares,  # to find a page's text takes far longer than to read past it
    read=_read_warc,
    marks=(b"WARC-Type: response",),
    fixed_fields=True,
    is_snapshot=True,
)

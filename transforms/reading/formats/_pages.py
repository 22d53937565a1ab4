"""Web pages, each of which is one record: a saved one, or those in the WARC archive of a crawler."""

from typing import TYPE_CHECKING, Any

from beamsum.core.inputs import BadRecord, page_record, require_extra
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import FileWarning, Format, Head, Part, ReadSettings, Records
from beamsum.transforms.reading.formats._json import LINE_SUFFIXES

if TYPE_CHECKING:
    from beamsum.transforms.reading.formats._warc_records import Capture, Response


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
        yield 1, base.too_large(limit), data[: base.EXCERPT].decode(errors="replace")
    else:
        yield 1, _article(data), None


def _article(data: bytes, address: str | None = None, content_type: str | None = None) -> Any:
    """Gives the record of a page's article, or why it has none."""
    try:
        return page_record(data, address, content_type)
    except BadRecord as error:
        return BadRecord(error.reason, error.message, error.record or {"id": address})


def _is_warc(head: Head) -> bool:
    return head.is_warc or (".warc" in head.suffixes and not head.ascii)


def _why_not_warc(head: Head) -> str | None:
    if not head.ascii:
        return "the file is empty"
    return None if head.is_warc else "this is not WARC"


def _read_warc(part: Part, settings: ReadSettings) -> Records:
    require_extra("web", "reading WARC")
    from beamsum.transforms.reading.formats._warc_records import Response, read_captures

    pages = 0
    for capture in read_captures(part.path, settings):
        response = Response(capture.data)
        if response.is_page or capture.fails_checksum:  # damage may have hidden that it was a page
            if pages % part.shares == part.share:
                yield capture.position, _record(capture, response, settings.max_record_bytes), None
            pages += 1
    if not pages and part.share == 0:
        yield None, FileWarning("the archive has no successful response with a web page"), None


def _record(capture: "Capture", response: "Response", limit: int) -> Any:
    try:
        if capture.is_too_large:
            raise base.too_large(limit)
        capture.check()
        page = response.body(limit)
    except BadRecord as error:
        return BadRecord(error.reason, error.message, {"id": capture.address})
    return _article(page, capture.address, response.content_type)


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

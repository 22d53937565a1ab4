"""WARC, the archive that crawlers write: one record for each web page that a server gave."""

from typing import TYPE_CHECKING, Any

from beamsum.core.inputs import BadRecord, require_extra
from beamsum.transforms.reading.base import (
    FileWarning,
    Format,
    Head,
    InputFile,
    Part,
    ReadSettings,
    Records,
    estimate_count,
    plan_shares,
    read_page,
    too_large,
)

if TYPE_CHECKING:
    from beamsum.transforms.reading.formats._warc_records import Capture, Response


def _recognises(head: Head) -> bool:
    return head.is_warc or (".warc" in head.suffixes and not head.ascii)


def _objection(head: Head) -> str | None:
    if not head.ascii:
        return "the file is empty"
    return None if head.is_warc else "this is not WARC"


def _plan(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    return plan_shares(head.file, workers)  # to find a page's text takes far longer than to read past it


def _read(part: Part, settings: ReadSettings) -> Records:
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
            raise too_large(limit)
        capture.check()
        page = response.body(limit)
    except BadRecord as error:
        return BadRecord(error.reason, error.message, {"id": capture.address})
    return read_page(page, capture.address, response.content_type)


def _estimate(file: InputFile) -> float:
    return estimate_count(file.path, file.size, b"WARC-Type: response")


WARC = Format(
    name="warc",
    title="WARC",
    suffixes=frozenset({".warc"}),
    recognises=_recognises,
    objection=_objection,
    plan=_plan,
    read=_read,
    estimate=_estimate,
    fixed_fields=True,
    is_snapshot=True,
)

"""A saved web page, which is one record."""

from beamsum.transforms.reading.base import (
    EXCERPT,
    PAGE_SUFFIXES,
    Format,
    Head,
    InputFile,
    Part,
    ReadSettings,
    Records,
    open_content,
    read_page,
    too_large,
)
from beamsum.transforms.reading.formats._jsonl import LINE_SUFFIXES


def _recognises(head: Head) -> bool:
    # The name must say so. Under any other, a page is likelier to be what a failed download left.
    if not head.suffixes & PAGE_SUFFIXES or head.suffixes & LINE_SUFFIXES or head.ascii.startswith(b"{"):
        return False
    # A server may print a warning before the page, or send nothing.
    return head.ascii.startswith(b"<") or b"<html" in head.ascii.lower() or not head.ascii


def _objection(head: Head) -> str | None:
    if not (_recognises(head) or head.is_web_page):
        return "this is not a web page"
    if not head.file.named and head.file.is_about_the_data:
        return "this page is about the data, not an article"
    return None


def _read(part: Part, settings: ReadSettings) -> Records:
    limit = settings.max_record_bytes
    with open_content(part.path) as (content, _):
        data = content.read(limit + 1)
    if len(data) > limit:
        yield 1, too_large(limit), data[:EXCERPT].decode(errors="replace")
    else:
        yield 1, read_page(data), None


def _estimate(file: InputFile) -> float:
    return 1


HTML = Format(
    name="html",
    title="a saved web page",
    suffixes=frozenset(),  # so that a page which is no article can be skipped, as a README is
    recognises=_recognises,
    objection=_objection,
    read=_read,
    estimate=_estimate,
    fixed_fields=True,
    is_snapshot=True,
)

"""What the formats share that have markup: HTML in a field, a whole page, and a feed."""

from collections.abc import Callable, Iterable
from typing import Any

from beamsum.core.inputs import BadRecord, Origin, body_text, hosts_only, html_to_text, page_record
from beamsum.schemas import Document
from beamsum.transforms.reading.base._format import (
    EXCERPT,
    Format,
    Part,
    ReadSettings,
    Records,
    whole_file_limit,
)
from beamsum.transforms.reading.base._streams import open_content

PAGE_SUFFIXES = frozenset({".html", ".htm"})


def prepare_text(document: Document, format: Format, settings: ReadSettings) -> bool:
    """Applies a file's genre and `--html`. Tells whether the text should have been read with that flag."""
    document.genre = document.genre or format.genre
    if format.fixed_fields:
        return False
    if not settings.html:
        return "</p>" in document.text or "</div>" in document.text
    if document.url and document.title:  # an article, which may have been saved from a feed
        origin = Origin(document.title or "", document.url, document.source or "")
        document.text = document.text if document.sentences else body_text(document.text, True, origin)
    elif document.text and not document.sentences:
        document.text = without_markup(document.text)
    return False


def without_markup(html: str) -> str:
    """The text that the HTML shows. Raises `BadRecord` if there is none."""
    text = html_to_text(html)
    if not text:
        raise BadRecord("empty_text", "the HTML shows no text")
    return text


def read_page(
    data: bytes, address: str | None = None, content_type: str | None = None
) -> dict[str, Any] | BadRecord:
    """Gives the record of a page's article, or why it has none."""
    try:
        return page_record(data, address, content_type)
    except BadRecord as error:
        return BadRecord(error.reason, error.message, error.record or {"id": address})


def read_feed(part: Part, settings: ReadSettings, parse: Callable[[bytes], Iterable[Any]]) -> Records:
    """Gives the entries that `parse` finds in a file's bytes, or one bad record if it raises `BadRecord`."""
    limit = whole_file_limit(settings)
    with open_content(part.path) as (content, _):
        data = content.read(limit + 1)
    try:
        if len(data) > limit:
            raise BadRecord("too_large", f"the feed is over {limit:,} bytes, ten times --max-record-bytes")
        records = parse(data)
    except BadRecord as error:
        yield None, error, hosts_only(data[:EXCERPT].decode(errors="replace"))
        return
    for position, record in enumerate(records, 1):
        yield position, record, None

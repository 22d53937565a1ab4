"""What saved pages and WARC files share."""

from typing import Any

from beamsum.core.inputs import BadRecord, page_record

PAGE_SUFFIXES = frozenset({".html", ".htm"})


def read_page(
    data: bytes, address: str | None = None, content_type: str | None = None
) -> dict[str, Any] | BadRecord:
    """Gives the record of a page's article, or why it has none."""
    try:
        return page_record(data, address, content_type)
    except BadRecord as error:
        return BadRecord(error.reason, error.message, error.record or {"id": address})

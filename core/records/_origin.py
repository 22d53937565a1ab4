"""Who published a document, and when."""

import re

from beamsum.core.records._dates import iso_date
from beamsum.schemas import Document, Source

_HOST = re.compile(r"\s*https?://(?:[^/?#@]*@)?(?:www\.)?([^/?#:\s]+)", re.IGNORECASE)


def host_of(url: str | None) -> str | None:
    """The site of a web address, without `www.`."""
    host = _HOST.match(url or "")
    return host[1].lower() if host else None


def outlet_of(document: Document | Source) -> str | None:
    """Who published it: its `source`, or else the host of its address."""
    return document.source or host_of(document.url)


def time_of(document: Document) -> str | None:
    """When the text was last changed, as far as is known."""
    return max(
        filter(None, (document.published, document.updated and iso_date(document.updated))), default=None
    )

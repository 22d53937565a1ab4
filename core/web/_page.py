"""A whole web page as a record with the default field names."""

import re
from typing import Any

from w3lib.encoding import html_to_unicode

from beamsum.core.markup import parse_page
from beamsum.core.records import BadRecord, clean_text, content_id, host_of, is_own_page
from beamsum.core.web._main_text import main_text
from beamsum.core.web._statements import Statements
from beamsum.core.web._title import headline_and_site

_NOT_TEXT = re.compile(r"%PDF-|[^<\0]*\0")
_UNREADABLE = "\ufffd"
_STRAY_BYTES = 3  # so few do not spoil a page


def page_record(data: bytes, address: str | None = None, content_type: str | None = None) -> dict[str, Any]:
    """Gives a page's `id`, main `text`, `title`, `published`, `updated`, `url` and `source`.

    What the page does not state is None, and dates are in UTC. Raises `BadRecord` if there is no main text.
    It contacts nothing, and may be called from several threads.

    Args:
        data: The page as it was served, unpacked.
        address: Where it came from. Without it, `url` is the address that the page states.
        content_type: The HTTP header. As in a browser, its charset outranks the page's own.
    """
    encoding, html = html_to_unicode(content_type, data, url=address)
    if _NOT_TEXT.match(html):
        raise BadRecord("wrong_type", "this is not a web page, but a binary file")
    if is_own_page(data):
        raise BadRecord("wrong_type", "this is a page that beamsum wrote, not an article")
    tree = parse_page(clean_text(html))
    stated = Statements(tree)
    url = address or stated.address()
    title, site = headline_and_site(stated, host_of(url))
    record = {
        "id": url,
        "text": "",
        "title": title,
        "published": stated.published(),
        "updated": stated.updated(),
        "url": url,
        "source": site or host_of(url),
    }
    text = main_text(tree, headlines=[title or "", *stated.titles(), *stated.headings()])
    if not text:
        raise BadRecord("empty_text", "the page has no main text", record)
    if _is_misread(text):
        raise BadRecord("wrong_encoding", f"the page is not in {encoding}, as it claims to be", record)
    return record | {"id": url or content_id(text, title), "text": text}


def _is_misread(text: str) -> bool:
    """Tells whether most of the text beyond ASCII is unreadable."""
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    return text.count(_UNREADABLE) > max(beyond_ascii / 2, _STRAY_BYTES)

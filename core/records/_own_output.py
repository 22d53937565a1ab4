"""Knows the pages that beamsum writes, under any name, so that a digest never cites itself.

Each mark has been in its page since the first release that had the page.
"""

import re

_START = 1 << 16  # bytes, in which every mark lies
_MARKS = (
    # HTML: the policy of every page, and then its first colour.
    r"""(?=<).*?content="default-src 'none'; style-src 'unsafe-inline'(?=.*--paper:)""",
    # Atom: the author of the feed itself, and not that of an entry.
    r"(?=<)(?=.{0,2000}?<(\w+:)?id>\s*urn:uuid:)"
    r"((?!<(\w+:)?(entry|item)[\s>]).){0,2000}?<(\w+:)?name>\s*beamsum\s*<",
    # Mail: the boundary, among the headers.
    r"(?=[\w-]+:|From )([^\n]+\n)*?[^\n]*boundary=\"=_beamsum\"",
    # Markdown: the title, and then the extent.
    r"# [^\n]*\n\n([^\n]+ · )?(The top \d+ of )?[\d,]+ stor(y|ies) from [\d,]+ articles?\n",
)
_PAGE = re.compile("|".join(_MARKS), re.DOTALL)
_CHAT = re.compile(
    r"(?P<title>.*)\n(?P<note>Some input is missing, so this digest may lack news\.\n)?"
    r"(?P<stories>(\n.?• .*\n(https?://.*\n)?)*)"
    r"(?P<end>\n(And [\d,]+ more stor(y|ies)|No stories|Nothing new)\.\n)?"
)
_DATED = re.compile(r", \d\d? [A-Z][a-z]+ \d{4}(, \d\d:\d\d UTC)?$")
_DEFAULT_TITLES = ("News digest", "News roundup")


def is_own_page(data: bytes, file_name: str = "") -> bool:
    """Whether a file that starts with `data` is a page, a feed or a mail of a digest, roundup or report."""
    # Without its NULs, markup in UTF-16 reads as ASCII.
    start = data[:_START].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    text = start.decode(errors="replace").replace("\r\n", "\n")
    return bool(_PAGE.match(text)) or _is_for_chat(text, file_name)


def _is_for_chat(text: str, file_name: str) -> bool:
    """A user's own list may have the same form, so there must be one more sign."""
    chat = _CHAT.fullmatch(text)
    if not chat or not (chat["stories"] or chat["end"]):
        return False
    is_named = file_name == "digest.txt" or chat["title"].startswith(_DEFAULT_TITLES)
    has_dated_links = _DATED.search(chat["title"]) and "\nhttp" in chat["stories"]
    return bool(is_named or has_dated_links or chat["note"] or chat["end"])

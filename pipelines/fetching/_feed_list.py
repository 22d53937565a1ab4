"""The user's list of feeds: OPML, or one address on each line."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

from urllib3.util import Url

from beamsum.core.inputs import BadRecord, DataError, FeedAddress, content_id, decode_xml
from beamsum.pipelines.fetching._addresses import web_address

_FEED_SCHEME = re.compile(r"^feed:(?://)?(https?://)?", re.IGNORECASE)
_COMMENT = re.compile(r"(^|\s)#.*")
_BARE_AMPERSAND = re.compile(r"&(?!(amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")  # common in exports
_DECLARATION = re.compile(r"<\?xml\s.*?\?>")  # XML allows no blank line before it
_HTML_ENTITY = re.compile(r"&\w+;")
_KEY_DIGITS = 10

Listing = tuple[str, str, str, tuple[str, ...]]  # its place in the file, the address, title and folders


@dataclass(frozen=True)
class Feed:
    """A listed feed. `url` is None if the list has something else in the place of an address.

    Attributes:
        key: Stands for the feed in the state and in its entries' ids.
        place: Such as "line 3 of the list". It stands for the address, which is never shown.
    """

    key: str
    url: Url | None
    place: str
    title: str
    folders: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.title or str(self.url.host if self.url else self.place)


def read_feed_list(path: str) -> list[Feed]:
    """Reads each feed once, with all the folders that hold it. Raises `DataError` if there is none."""
    try:
        text = decode_xml(Path(path).expanduser().read_bytes())[0].removeprefix("\ufeff")
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from None
    except BadRecord:
        raise DataError(f"cannot tell the encoding of {path}; save it as UTF-8") from None
    feeds: dict[str, Feed] = {}
    for listing in _opml_listings(text, path) if text.lstrip().startswith("<") else _line_listings(text):
        feed = _feed(*listing)
        first = feeds.get(feed.key, feed)
        feeds[feed.key] = replace(first, folders=tuple(dict.fromkeys(first.folders + feed.folders)))
    if not any(feed.url for feed in feeds.values()):
        raise DataError(
            f"{path} lists no feed; it must be OPML, or have an http or https address on each line"
        )
    return list(feeds.values())


def _line_listings(text: str) -> Iterator[Listing]:
    for number, line in enumerate(text.splitlines(), 1):
        # Files that were joined have a byte order mark within.
        if words := _COMMENT.sub("", line.replace("\ufeff", "")).split():
            # Newsboat writes tags after the address, and a spreadsheet may put it in quotes.
            yield f"line {number} of the list", words[0].strip('"'), "", ()


def _opml_listings(text: str, path: str) -> Iterator[Listing]:
    try:
        root = ElementTree.fromstring(_BARE_AMPERSAND.sub("&amp;", _DECLARATION.sub("", text)))
    except ElementTree.ParseError as error:
        raise DataError(f"{path} is not valid OPML: {error}") from None
    for number, (address, title, folders) in enumerate(_outlines(root, ()), 1):
        yield f"feed {number} of the list", address, title, folders


def _outlines(
    parent: ElementTree.Element, folders: tuple[str, ...]
) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    for element in parent:
        values = {name.lower(): value.strip() for name, value in element.items()}
        title = _plain(values.get("text") or values.get("title", ""))
        if values.get("iscomment") == "true":
            continue
        if address := values.get("xmlurl"):
            yield address, title, folders
        yield from _outlines(element, (*folders, title) if title and not address else folders)


def _plain(title: str) -> str:
    """Exports leave HTML's entities in titles, though XML does not know them."""
    return " ".join(_HTML_ENTITY.sub(lambda found: html.unescape(found[0]), title).split())


def _feed(place: str, address: str, title: str, folders: tuple[str, ...]) -> Feed:
    url = web_address(_FEED_SCHEME.sub(lambda found: found[1] or "http://", address))
    if url is None:  # the text itself is not shown, as it may hold a password
        return Feed(place, None, place, "", folders)
    url = url._replace(path=url.path or "/", fragment=None)
    user = (url.auth or "").partition(":")[0]  # a new password does not make it another feed
    key = content_id(url._replace(auth=user or None).url)[:_KEY_DIGITS]
    return Feed(key, url, place, FeedAddress([url.url]).name(title), folders)

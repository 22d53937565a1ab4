"""The entries of an RSS or Atom feed as records with the default field names."""

import io
import re
from collections.abc import Sequence
from typing import Any

import feedparser

from beamsum.core.feeds._bodies import Origin, body_text
from beamsum.core.feeds._links import first_web_address, is_web_address, name_by_host, resolve
from beamsum.core.feeds._outline import CAPTION, DC_DATE, WRITTEN_ID, prepare_xml
from beamsum.core.feeds._privacy import FeedAddress
from beamsum.core.feeds._shared_ids import separate_shared_ids
from beamsum.core.markup import html_to_text
from beamsum.core.records import BadRecord, clean_text

_LONG_ENTITY = re.compile(rb"""<!ENTITY\s+[^\s<]+\s+("[^"]{200}|'[^']{200})""")
_AS_UTF_8 = {"content-type": "application/xml; charset=utf-8"}  # this outranks the feed's declaration
_NOT_TEXT = re.compile(r"(image|audio|video|font|application)/(?!xhtml)")
_PICTURE = re.compile(r"^image\b|\.(jpe?g|png|gif|webp|avif|svg)($|\?)", re.IGNORECASE)
# feedparser's names. Its `updated` also stands for atom:updated and dcterms:modified in RSS.
_UPDATED = ("updated", "dc_modified", "moddate", DC_DATE)
_PUBLISHED = ("published", DC_DATE, "updated")


def xml_feed_records(xml: str, file_name: str, fetched_at: Sequence[str] = ()) -> list[Any]:
    """Reads a feed's entries. `file_name` is their source if nothing in the feed names it.

    `fetched_at` has the address that served the feed, and any that led there.
    Forgives malformed XML, as feed readers do, but not a missing end: entries would be lost in silence.
    """
    parsed = _parse(xml)
    feed, entries = parsed.feed, [dict(entry) for entry in parsed.entries]
    site, address = feed.get("link"), _link(feed, "self")
    # An RSS feed is often served from another host than its articles, and its own address is optional.
    base = first_web_address(
        [*([address, site] if parsed.version.startswith("atom") else [site, address]), *fetched_at]
    )
    links = (_link(entry, "alternate") for entry in entries)
    source = _title(feed) or site or address or feed.get("id") or name_by_host(links) or file_name
    records = [_record(entry, source, base) for entry in entries]
    separate_shared_ids(records)
    return FeedAddress([*fetched_at, address]).left_out_of(records, xml)


def _parse(xml: str) -> Any:
    data = clean_text(prepare_xml(xml)).lstrip("\ufeff \t\r\n").encode()
    if _LONG_ENTITY.search(data):  # used many times, it would turn a small file into gigabytes
        raise BadRecord("bad_feed", "the feed defines an entity of 200 bytes or more")
    try:
        # A stream, because feedparser opens bytes and strings as a path or an address.
        parsed = feedparser.parse(
            io.BytesIO(data), response_headers=_AS_UTF_8, sanitize_html=False, resolve_relative_uris=False
        )
    except Exception as error:  # its lenient parser lets errors of any kind through
        raise BadRecord("bad_feed", f"the feed cannot be parsed: {error!r}") from error
    problem = parsed.get("bozo_exception")
    if not parsed.get("version") or (problem and not parsed.entries):
        raise BadRecord(
            "bad_feed", f"this is not a whole RSS or Atom feed: {problem or 'it has no feed element'}"
        )
    return parsed


def _record(entry: dict[str, Any], source: str, base: str | None) -> dict[str, Any]:
    title, url = _title(entry), resolve(_address(entry), base)
    origin = Origin(title, url, source)
    details = (*entry.get("content", ()), entry.get("summary_detail"))
    bodies = [body_text(*_content(detail), origin) for detail in details]
    return {
        "id": entry.get("id") or entry.get("link"),
        "text": max(bodies, key=len) or body_text(_recording_description(entry), True, origin) or title,
        "title": title,
        "published": _first_text(entry, _PUBLISHED),
        "updated": _first_text(entry, _UPDATED),
        "url": url,
        "source": source,
        "author": entry.get("author"),
        "tags": [tag["term"] for tag in entry.get("tags", ()) if tag.get("term")],
    }


def _address(entry: dict[str, Any]) -> str | None:
    """Gives the entry's link, or else its guid if that is an address and is not said to be none."""
    link: str | None = entry.get("link")
    if alternate := _link(entry, "alternate"):
        is_listed = any(other.get("href") == link for other in entry["links"])
        return link if link and is_listed else alternate
    guid = _first_text(entry, (WRITTEN_ID,)) or ""
    is_address = is_web_address(guid) or guid.startswith("/")
    return entry.get("id") if is_address and (link or entry.get("guidislink")) else None


def _link(element: dict[str, Any], relation: str) -> str | None:
    links = (link.get("href") for link in element.get("links", ()) if link.get("rel") == relation)
    return next(filter(None, links), None)


def _recording_description(entry: dict[str, Any]) -> str:
    """Gives the `media:description`, which is all the text that a video has, unless it is a photo's."""
    media = entry.get("media_content", ())
    pictures = [any(_PICTURE.search(one.get(key, "")) for key in ("medium", "type", "url")) for one in media]
    return "" if pictures and all(pictures) else _first_text(entry, (CAPTION,)) or ""


def _first_text(entry: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    return next((entry[key] for key in keys if entry.get(key) and isinstance(entry[key], str)), None)


def _title(element: dict[str, Any]) -> str:
    value, is_html = _content(element.get("title_detail"))
    return html_to_text(value) if is_html else value.strip()


def _content(detail: Any) -> tuple[str, bool]:
    """Gives what an element holds, and whether that is HTML. An embedded file holds nothing."""
    if not detail or _NOT_TEXT.match(detail.get("type", "")):
        return "", False
    value, kind = str(detail.get("value", "")), detail.get("type", "")
    if "xhtml" in kind:
        value = value.replace("</br>", "")  # feedparser closes each <br/>, which HTML reads as a second one
    return value, "html" in kind

"""The entries of an RSS, Atom or JSON feed as records with the default field names."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from beamsum.core.inputs._charsets import decode_xml
from beamsum.core.inputs._errors import BadRecord
from beamsum.core.inputs._feed_entries import (
    FeedAddress,
    Origin,
    body_text,
    is_web_address,
    name_by_host,
    resolve,
    separate_shared_ids,
    without_tracking,
)
from beamsum.core.inputs._html import html_to_text
from beamsum.core.inputs._values import clean_text, parse_json

_LONG_ENTITY = re.compile(rb"""<!ENTITY\s+[^\s<]+\s+("[^"]{200}|'[^']{200})""")
_AS_UTF_8 = {"content-type": "application/xml; charset=utf-8"}  # this outranks the feed's declaration
_NOT_TEXT = re.compile(r"(image|audio|video|font|application)/(?!xhtml)")
_PICTURE = re.compile(r"^image\b|\.(jpe?g|png|gif|webp|avif|svg)($|\?)", re.IGNORECASE)
# feedparser keeps the text of an element that it does not know, under the element's name.
_CAPTION, _DC_DATE, _WRITTEN_ID = "beamsum_caption", "beamsum_date", "beamsum_id"
# feedparser's names. Its `updated` also stands for atom:updated and dcterms:modified in RSS.
_UPDATED = ("updated", "dc_modified", "moddate", _DC_DATE)
_PUBLISHED = ("published", _DC_DATE, "updated")

_TOKEN = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<(?P<slash>/?)(?P<name>[^\W\d][\w:.-]*+)[^<>]*+>",
    re.DOTALL,
)
_MEDIA_PREFIX = re.compile(r"""xmlns:([\w.-]+)\s*=\s*["']https?://search\.yahoo\.com/mrss""")
_ROOTS = {"rss", "feed", "rdf"}
_ENTRIES = {"item", "entry"}
_TEXTS = {"title", "description", "summary", "content", "encoded", "body", "fullitem"}  # may hold XHTML
_FIELDS = _TEXTS | {"link", "id", "guid", "pubdate", "published", "updated", "modified", "date"}


def feed_records(data: bytes, address: str, listed: str, name: str, charset: str | None) -> list[Any]:
    """Reads the feed at `listed`, which was served at `address` with `charset` in the server's header."""
    return records_of_feed(decode_xml(data, served_as=charset)[0], name, [address, listed])


def records_of_feed(text: str, name: str, fetched_at: Sequence[str] = ()) -> list[Any]:
    """Reads a feed's entries, or raises `BadRecord`. `name` is their source if nothing in the feed names it.

    `fetched_at` has the address that served the feed, and any that led there.
    """
    text = text.lstrip("\ufeff \t\r\n")
    records, address = (_json_feed if text.startswith("{") else _xml_feed)(text, name, fetched_at)
    separate_shared_ids(records)
    return FeedAddress([*fetched_at, address]).left_out_of(records, text)


def _json_feed(text: str, name: str, fetched_at: Sequence[str]) -> tuple[list[Any], str | None]:
    """Gives the records, and the address that the feed gives as its own."""
    try:
        feed = parse_json(text)
    except (ValueError, RecursionError) as error:
        raise BadRecord("bad_feed", f"the feed is truncated or is not valid JSON: {error}") from None
    if not isinstance(feed.get("items"), list):
        raise BadRecord("bad_feed", "the feed has no list of items")
    title, site, address = (_string(feed.get(key)) for key in ("title", "home_page_url", "feed_url"))
    links = (item.get("url") for item in feed["items"] if isinstance(item, dict))
    source = title or site or address or name_by_host(links) or name
    base = next(filter(is_web_address, (address, site, *fetched_at)), None)
    records = [_json_record(item, source, base) if isinstance(item, dict) else item for item in feed["items"]]
    return records, address


def _json_record(item: dict[str, Any], source: str, base: str | None) -> dict[str, Any]:
    url = resolve(item.get("url") or item.get("external_url"), base)
    origin = Origin(_string(item.get("title")), url, source)
    bodies = (
        body_text(item[key], key == "content_html", origin) if isinstance(item[key], str) else item[key]
        for key in ("content_text", "content_html", "summary")
        if key in item
    )
    authors = item.get("authors")
    author = authors[0] if isinstance(authors, list) and authors else item.get("author")
    return {
        "id": without_tracking(item.get("id", item.get("url"))),
        "text": next(filter(None, bodies), item.get("title")),
        "title": item.get("title"),
        "published": item.get("date_published") or item.get("date_modified"),
        "updated": item.get("date_modified"),
        "url": url,
        "source": source,
        "author": author.get("name") if isinstance(author, dict) else None,
        "tags": item.get("tags") or [],
    }


def _string(value: Any) -> str:
    return str(value).strip() if isinstance(value, str | int) else ""


def _xml_feed(xml: str, name: str, fetched_at: Sequence[str]) -> tuple[list[Any], str | None]:
    """Forgives malformed XML, as feed readers do, but not a missing end: entries would be lost in silence."""
    parsed = _parse(xml)
    feed, entries = parsed.feed, [dict(entry) for entry in parsed.entries]
    site, address = feed.get("link"), _link(feed, "self")
    # An RSS feed is often served from another host than its articles, and its own address is optional.
    own = (address, site) if parsed.version.startswith("atom") else (site, address)
    base = next(filter(is_web_address, (*own, *fetched_at)), None)
    links = (_link(entry, "alternate") for entry in entries)
    source = _title(feed) or site or address or feed.get("id") or name_by_host(links) or name
    return [_xml_record(entry, source, base) for entry in entries], address


def _parse(xml: str) -> Any:
    import feedparser  # slow to import

    data = clean_text(_prepared(xml)).encode()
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


def _xml_record(entry: dict[str, Any], source: str, base: str | None) -> dict[str, Any]:
    title, url = _title(entry), resolve(_address(entry), base)
    origin = Origin(title, url, source)
    details = (*entry.get("content", ()), entry.get("summary_detail"))
    bodies = [body_text(*_content(detail), origin) for detail in details]
    return {
        "id": without_tracking(entry.get("id") or entry.get("link")),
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
    guid = _first_text(entry, (_WRITTEN_ID,)) or ""
    is_address = is_web_address(guid) or guid.startswith("/")
    return entry.get("id") if is_address and (link or entry.get("guidislink")) else None


def _link(element: dict[str, Any], relation: str) -> str | None:
    links = (link.get("href") for link in element.get("links", ()) if link.get("rel") == relation)
    return next(filter(None, links), None)


def _recording_description(entry: dict[str, Any]) -> str:
    """Gives the `media:description`, which is all the text that a video has, unless it is a photo's."""
    media = entry.get("media_content", ())
    pictures = [any(_PICTURE.search(one.get(key, "")) for key in ("medium", "type", "url")) for one in media]
    return "" if pictures and all(pictures) else _first_text(entry, (_CAPTION,)) or ""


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


@dataclass(frozen=True, order=True)
class _Element:
    """Where an element and its content lie in the XML. Its names are in lower case."""

    start: int
    end: int
    content_start: int
    content_end: int
    prefix: str
    name: str


def _prepared(xml: str) -> str:
    """Removes what would be taken for an entry's own fields. Raises `BadRecord` unless the feed is whole.

    feedparser goes by an element's name, wherever it stands. So a photo's caption becomes the article, and an
    author's job title the headline. The XML may be malformed, so only its tags are scanned here.
    """
    elements = sorted(_closed_elements(xml))
    if not any(element.name in _ROOTS for element in elements):
        is_started = any(_split(token["name"] or "")[1] in _ROOTS for token in _TOKEN.finditer(xml))
        problem = "the feed is truncated: its closing tag is missing"
        raise BadRecord("bad_feed", problem if is_started else "this is not an RSS or Atom feed")
    pieces, done = [], 0
    for element, replacement in _replacements(xml, elements):
        pieces += [xml[done : element.start], replacement]
        done = element.end
    return "".join(pieces) + xml[done:]


def _closed_elements(xml: str) -> Iterator[_Element]:
    """Pairs the tags. A tag without a partner is passed over."""
    opened: list[re.Match[str]] = []
    open_names: Counter[str] = Counter()
    for tag in _TOKEN.finditer(xml):
        name = (tag["name"] or "").lower()
        if not name:
            continue
        if tag[0].endswith("/>"):
            yield _Element(tag.start(), tag.end(), tag.end(), tag.end(), *_split(name))
        elif not tag["slash"]:
            opened.append(tag)
            open_names[name] += 1
        elif open_names[name]:
            while (opener := opened.pop())["name"].lower() != name:
                open_names[opener["name"].lower()] -= 1
            open_names[name] -= 1
            yield _Element(opener.start(), tag.end(), opener.end(), tag.start(), *_split(name))


def _split(name: str) -> tuple[str, str]:
    prefix, _, local = name.lower().rpartition(":")
    return prefix, local


def _replacements(xml: str, elements: list[_Element]) -> Iterator[tuple[_Element, str]]:
    """Gives the elements to replace, in order and without overlaps, each with its new XML."""
    media_prefixes = {"media", *map(str.lower, _MEDIA_PREFIX.findall(xml))}
    entry_end = child_end = settled_end = 0  # where the current entry and its current child end
    for element in elements:
        if element.start < settled_end:
            continue
        if element.start >= entry_end:
            entry_end = element.end if element.name in _ENTRIES else entry_end
            continue
        is_nested = element.start < child_end
        child_end = max(child_end, element.end)
        is_media = element.prefix in media_prefixes
        if element.name not in _FIELDS or (is_media and element.name == "content"):
            continue
        settled_end = element.end
        content = xml[element.content_start : element.content_end]
        if is_media and element.name == "description":
            yield element, f"<{_CAPTION}>{content}</{_CAPTION}>"
        elif is_media or (is_nested and element.name != "encoded"):
            yield element, ""
        elif (element.prefix, element.name) == ("dc", "date"):  # it would overwrite the time of update
            yield element, f"<{_DC_DATE}>{content}</{_DC_DATE}>"
        elif element.name in ("id", "guid"):  # feedparser resolves even "123" against an xml:base
            yield element, xml[element.start : element.end] + f"<{_WRITTEN_ID}>{content}</{_WRITTEN_ID}>"

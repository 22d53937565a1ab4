"""The entries of an RSS, Atom or JSON Feed file as records with the default field names."""

import io
import re
from typing import Any
from xml.etree import ElementTree

import feedparser

from beamsum.core.markup import html_to_text
from beamsum.core.records import BadRecord, parse_json

_LONG_ENTITY = re.compile(rb"""<!ENTITY\s+[^\s<]+\s+("[^"]{200}|'[^']{200})""")
_ROOT_END = re.compile(rb"</(\w+:)?(rss|feed|RDF)\s*>")


def xml_feed_records(data: bytes) -> list[Any]:
    """Forgives malformed XML, as feed readers do, but not a missing end: entries would be lost in silence."""
    narrow = data.replace(b"\0", b"")  # so that markup can be found in UTF-16 too
    if _LONG_ENTITY.search(narrow):  # used many times, it would turn a small file into gigabytes
        raise BadRecord("bad_feed", "the feed defines an entity of 200 bytes or more")
    try:
        # A stream, because feedparser opens bytes and strings as a path or an address.
        parsed = feedparser.parse(io.BytesIO(data), sanitize_html=False, resolve_relative_uris=False)
    except Exception as error:  # its lenient parser lets errors of any kind through
        raise BadRecord("bad_feed", f"the feed cannot be parsed: {error!r}") from error
    problem = parsed.get("bozo_exception")
    if not parsed.get("version") or (problem and not parsed.entries):
        raise BadRecord(
            "bad_feed", f"this is not a whole RSS or Atom feed: {problem or 'it has no feed element'}"
        )
    if problem and not _ROOT_END.search(narrow):
        raise BadRecord("bad_feed", "the feed is truncated: its closing tag is missing")
    if isinstance(problem, feedparser.CharacterEncodingOverride):
        raise BadRecord("bad_feed", "the feed is not in the encoding that it declares (UTF-8, if none)")
    source = _text_of(parsed.feed.get("title_detail")) or parsed.feed.get("link")
    entries = [dict(entry) for entry in parsed.entries]
    _restore_titles(entries, data)
    return [_xml_record(entry, source) for entry in entries]


def _restore_titles(entries: list[dict[str, Any]], data: bytes) -> None:
    """feedparser lets a nested `<title>`, such as an author's job title, replace the entry's own."""
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError):
        return
    elements = root.findall(".//{*}item") or root.findall(".//{*}entry")
    if len(elements) == len(entries):
        for entry, element in zip(entries, elements, strict=True):
            own = element.findtext(element.tag.removesuffix("item").removesuffix("entry") + "title")
            if own and element.find("*//{*}title") is not None:
                entry["title_detail"] = {"type": "text/html", "value": own}


def _xml_record(entry: dict[str, Any], source: str | None) -> dict[str, Any]:
    title = _text_of(entry.get("title_detail"))
    bodies = [_text_of(body) for body in (*entry.get("content", ()), entry.get("summary_detail"))]
    return {
        "id": entry.get("id") or entry.get("link"),
        "text": max(bodies, key=len) or title,
        "title": title,
        "published": entry.get("published") or entry.get("updated"),
        "url": entry.get("link"),
        "source": source,
        "author": entry.get("author"),
        "tags": [tag["term"] for tag in entry.get("tags", ()) if tag.get("term")],
    }


def _text_of(detail: Any) -> str:
    if not detail:
        return ""
    value = str(detail.get("value", ""))
    if "xhtml" in detail.get("type", ""):
        value = value.replace("</br>", "")  # feedparser closes each <br/>, which HTML reads as a second one
    return html_to_text(value) if "html" in detail.get("type", "") else value.strip()


def json_feed_records(text: str) -> list[Any]:
    try:
        feed = parse_json(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise BadRecord("bad_feed", f"the feed is truncated or is not valid JSON: {error}") from None
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise BadRecord("bad_feed", "the feed has no list of items")
    source = feed.get("title") or feed.get("home_page_url")
    return [_json_record(item, source) if isinstance(item, dict) else item for item in feed["items"]]


def _json_record(item: dict[str, Any], source: Any) -> dict[str, Any]:
    html = item.get("content_html")
    body = item.get("content_text") or (html_to_text(html) if isinstance(html, str) else html)
    authors = item.get("authors")
    author = authors[0] if isinstance(authors, list) and authors else item.get("author")
    return {
        "id": item.get("id", item.get("url")),
        "text": body or item.get("summary") or item.get("title"),
        "title": item.get("title"),
        "published": item.get("date_published") or item.get("date_modified"),
        "url": item.get("url") or item.get("external_url"),
        "source": source,
        "author": author.get("name") if isinstance(author, dict) else None,
        "tags": item.get("tags") or [],
    }

"""The items of a JSON Feed as records with the default field names."""

from collections.abc import Sequence
from typing import Any

from beamsum.core.feeds._bodies import Origin, body_text
from beamsum.core.feeds._links import first_web_address, name_by_host, resolve
from beamsum.core.feeds._privacy import FeedAddress
from beamsum.core.feeds._shared_ids import separate_shared_ids
from beamsum.core.records import BadRecord, parse_json


def json_feed_records(text: str, file_name: str, fetched_at: Sequence[str] = ()) -> list[Any]:
    """Reads a feed's items. The other arguments are those of `xml_feed_records`."""
    try:
        feed = parse_json(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise BadRecord("bad_feed", f"the feed is truncated or is not valid JSON: {error}") from None
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise BadRecord("bad_feed", "the feed has no list of items")
    title, site, address = (_string(feed.get(key)) for key in ("title", "home_page_url", "feed_url"))
    links = (item.get("url") for item in feed["items"] if isinstance(item, dict))
    source = title or site or address or name_by_host(links) or file_name
    base = first_web_address([address, site, *fetched_at])
    records = [_record(item, source, base) if isinstance(item, dict) else item for item in feed["items"]]
    separate_shared_ids(records)
    return FeedAddress([*fetched_at, address]).left_out_of(records, text)


def _record(item: dict[str, Any], source: str, base: str | None) -> dict[str, Any]:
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
        "id": item.get("id", item.get("url")),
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

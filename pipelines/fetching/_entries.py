"""Which of a feed's entries are new or changed, and the records that are saved for them."""

from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from beamsum.core.records import clean_text, content_id, iso_date
from beamsum.pipelines.fetching._feed_list import Feed
from beamsum.pipelines.fetching._state import FeedState, Known, Queued, Record

_MOST_DEPARTED = 500  # entries that are remembered after they have left their feed, in case they return


def records_of(entries: list[Any], feed: Feed) -> list[Record]:
    """Gives one record for each id, in the feed's order. Of versions that share an id, it is the latest."""
    latest: dict[str, Record] = {}
    for record in (_record(entry, feed) for entry in entries if isinstance(entry, dict)):
        latest[record["id"]] = max(latest.get(record["id"], record), record, key=_time_of)
    return list(latest.values())


def queue_changes(records: list[Record], state: FeedState, now: str) -> None:
    """Queues the records that are new or changed, and remembers all of them."""
    present, own_pages = {}, _own_pages(records)
    for record in records:
        id_, known = record["id"], state.entries.get(record["id"])
        # Some feeds renew their dates, or the tracking codes in their links, at every request.
        fingerprint = content_id(" ".join(record["text"].split()), record["title"])
        if known is None or known.fingerprint != fingerprint:
            record = record if known is None else _as_correction(record, known, now)
            known = Known(fingerprint, record["published"] or now, record["updated"])
            state.queue[id_] = Queued(record, wants_page=id_ in own_pages)
        present[id_] = known
    departed = ((id_, known) for id_, known in state.entries.items() if id_ not in present)
    state.entries = present | dict(islice(departed, _MOST_DEPARTED))


def take_unsaved(state: FeedState, now: str) -> list[Record]:
    """Gives the queued records that are still to be saved, and marks them as saved."""
    unsaved = []
    for id_, queued in state.queue.items():
        if not queued.is_saved:
            # The digest keeps an undated article in every window, so it would never age.
            record = queued.record | {"published": queued.record["published"] or now}
            state.queue[id_] = replace(queued, record=record, is_saved=True)
            if known := state.entries.get(id_):
                state.entries[id_] = Known(known.fingerprint, record["published"], record["updated"])
            unsaved.append(record)
    return unsaved


def add_page(queued: Queued, page: Record) -> None:
    """Puts a page's text in the place of the teaser, and fills in what the feed left out."""
    record = queued.record
    filled = {name: record[name] or page[name] for name in ("title", "published")}
    updated = _just_after(_time_of(record)) if queued.is_saved else record["updated"]
    queued.record = record | filled | {"text": page["text"], "updated": updated}
    queued.is_saved = False


def _own_pages(records: list[Record]) -> set[str]:
    """The ids of the entries that have a page to themselves. Those of a live blog are parts of one."""
    pages = {record["id"]: record["url"].partition("#")[0] for record in records if record["url"]}
    titled = {(pages[record["id"]], record["title"] or record["text"]) for record in records if record["url"]}
    titles = Counter(page for page, _ in titled)
    return {id_ for id_, page in pages.items() if titles[page] == 1}


def _record(entry: dict[str, Any], feed: Feed) -> Record:
    text, title, published = _text(entry["text"]), _text(entry["title"]), iso_date(entry["published"])
    id_, url, source = (_text(entry[name]) for name in ("id", "url", "source"))
    id_ = id_ or (content_id(title, published) if title and published else content_id(text))
    return {
        "id": f"{feed.key}:{id_}",
        "title": title or None,
        "text": text,
        "published": published,
        "updated": iso_date(entry["updated"]),
        "corrected": None,
        "url": url or None,
        "source": source,
        "author": _text(entry["author"]) or None,
        "tags": [_text(tag) for tag in entry["tags"]] if isinstance(entry["tags"], list) else [],
        "feed": feed.name,
        "folder": list(feed.folders),
    }


def _as_correction(record: Record, known: Known, now: str) -> Record:
    """Dates a changed entry so that it outranks its last version, whatever the feed says."""
    last, stated = max(known.published, known.updated or ""), _time_of(record)
    corrected = stated if last < stated <= now else now
    return record | {
        "published": record["published"] or known.published,
        "updated": max(corrected, _just_after(last)),
        "corrected": corrected,
    }


def _time_of(record: Record) -> str:
    return max(record["published"] or "", record["updated"] or "")


def _just_after(time: str) -> str:
    return iso_date(datetime.fromisoformat(time) + timedelta(seconds=1)) or time


def _text(value: Any) -> str:
    return clean_text(str(value)).strip() if isinstance(value, str | int | float) else ""

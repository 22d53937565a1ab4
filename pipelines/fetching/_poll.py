"""Asks each feed whether it has changed, and queues the entries that are new or changed."""

import json
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from email.message import Message
from http import HTTPStatus
from itertools import islice
from multiprocessing.pool import ThreadPool
from threading import Semaphore
from typing import Any

from urllib3.util import Url

from beamsum.core.inputs import (
    BadRecord,
    clean_text,
    content_id,
    feed_records,
    is_misdated,
    is_own_page,
    iso_date,
)
from beamsum.pipelines.fetching._addresses import Feed, FetchError, Reach
from beamsum.pipelines.fetching._client import Answer, Client, Turn
from beamsum.pipelines.fetching._folder import FeedState, Known, Queued, Record, State

_MOST_DEPARTED = 500  # entries that are remembered after they have left their feed, in case they return
_GONE_FOR = 90 * 24 * 3600  # seconds, so that even a mistaken 410 does not end a feed for ever

THREADS = 16
_AT_ONCE = 2  # requests to one host
_LARGEST_FEED = 20_000_000  # bytes, unpacked
_ACCEPT = "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8"
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


def _records_of(entries: list[Any], feed: Feed, now: str) -> list[Record]:
    """Gives one record for each id, in the feed's order. Of versions that share an id, it is the latest."""
    latest: dict[str, Record] = {}
    for record in (_record(entry, feed, now) for entry in entries if isinstance(entry, dict)):
        latest[record["id"]] = max(latest.get(record["id"], record), record, key=_time_of)
    return list(latest.values())


def _queue_changes(records: list[Record], state: FeedState, now: str) -> None:
    """Queues the records that are new or changed, and remembers all of them."""
    present, own_pages, ids = {}, _own_pages(records), {record["id"] for record in records}
    # A site that moves gives all its entries new ids, which does not make them news.
    # Nor does a code in an id's query that changes at every request.
    gone = {
        (one.fingerprint, sign): one
        for id_, one in state.entries.items()
        if id_ not in ids
        for sign in (one.published, id_.partition("?")[0])
    }
    for record in records:
        # Some feeds renew their dates at every request.
        id_, fingerprint = record["id"], content_id(" ".join(record["text"].split()), record["title"])
        known = state.entries.get(id_) or gone.get((fingerprint, record["published"]))
        known = known or gone.get((fingerprint, id_.partition("?")[0]))
        if known is None or known.fingerprint != fingerprint:
            is_archive = not state.is_known and (record["published"] or "") < (state.first_listed or now)
            record = record if known is None else _as_correction(record, known, now)
            known = Known(fingerprint, record["published"] or now, record["updated"])
            state.queue[id_] = Queued(record, wants_page=id_ in own_pages, is_arriving=not is_archive)
        present[id_] = known
    departed = ((id_, known) for id_, known in state.entries.items() if id_ not in present)
    state.entries = present | dict(islice(departed, _MOST_DEPARTED))
    state.is_known = True


def take_unsaved(state: FeedState, now: str) -> list[Record]:
    """Gives the queued records that are still to be saved, and marks them as saved."""
    unsaved = []
    for id_, queued in state.queue.items():
        if not queued.is_saved:
            # The digest keeps an undated article in every window, so it would never age.
            record = queued.record | {"published": _credible(queued.record["published"], now) or now}
            record |= {"arrived": now} if queued.is_arriving else {}
            state.queue[id_] = replace(queued, record=record, is_saved=True, is_arriving=False)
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


def _record(entry: dict[str, Any], feed: Feed, now: str) -> Record:
    text, title, published = _text(entry["text"]), _text(entry["title"]), iso_date(entry["published"])
    id_, url, source = (_text(entry[name]) for name in ("id", "url", "source"))
    id_ = id_ or (content_id(title, published) if title and published else content_id(text))
    return {
        "id": f"{feed.key}:{id_}",
        "title": title or None,
        "text": text,
        "published": _credible(published, now),
        "updated": _credible(iso_date(entry["updated"]), now),
        "corrected": None,
        "arrived": None,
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


def _credible(date: str | None, now: str) -> str | None:
    return None if date is None or is_misdated(date, now, now) else date


def _time_of(record: Record) -> str:
    return max(record["published"] or "", record["updated"] or "")


def _just_after(time: str) -> str:
    return iso_date(datetime.fromisoformat(time) + timedelta(seconds=1)) or time


def _text(value: Any) -> str:
    return clean_text(str(value)).strip() if isinstance(value, str | int | float) else ""


def poll_feeds(feeds: list[Feed], state: State, client: Client, now: str) -> dict[str, Reach]:
    """Brings each feed's state up to date. That of a feed which failed has the cause as its `failure`.

    Gives by its key the reach of each feed that was connected to. The pages of the others must wait.
    """
    reaches = {feed.key: Reach(feed.url) for feed in feeds if feed.url}
    hosts: dict[str | None, Semaphore] = {}

    def turn(url: Url) -> Semaphore:
        return hosts.setdefault(url.host, Semaphore(_AT_ONCE))

    def poll(feed: Feed) -> None:
        own = state.feeds[feed.key]
        if own.retry_at > time.time():
            return
        try:
            if feed.url is None:
                raise FetchError("it is not an http or https address")
            _poll(feed, reaches[feed.key], own, client, now, turn)
            own.failure, own.retry_at = None, 0
        except FetchError as error:
            own.failure, own.retry_at = str(error), error.retry_at
            if error.status == HTTPStatus.GONE:
                own.failure = f"{error}, so it is no longer asked; take it off the list"
                own.retry_at = time.time() + _GONE_FOR

    for feed in feeds:
        state.feeds.setdefault(feed.key, FeedState(first_listed=now)).listed_at = time.time()
    with ThreadPool(THREADS) as pool:  # unlike an executor, it does not make Ctrl-C wait
        pool.map(poll, feeds, chunksize=1)
    return {key: reach for key, reach in reaches.items() if reach.reached is not None}


def _poll(feed: Feed, reach: Reach, state: FeedState, client: Client, now: str, turn: Turn) -> None:
    """Asks where the feed has moved to. If that fails, the listed address may know of a later move."""

    def ask(address: str) -> None:
        answer = client.get(address, reach, _LARGEST_FEED, {"Accept": _ACCEPT, **state.conditions}, turn)
        reach.served, tags = answer.url, answer.headers
        if not answer.is_unchanged:
            records = _records_of(_entries(answer, reach.listed, feed.name), feed, now)
            _queue_changes(records, state, now)
            state.title = records[0]["source"] if records else state.title
            state.conditions = {header: tags[tag] for tag, header in _CONDITIONS.items() if tag in tags}
        # Only now, since a move to a page that is no feed is a mistake.
        move = json.dumps([answer.home, sorted(reach.reached or ())]).encode()
        state.moved = feed.sealed(move).hex() if answer.home != reach.listed.url else ""

    if not state.moved:
        return ask(reach.listed.url)
    home, reached = json.loads(feed.sealed(bytes.fromhex(state.moved)))
    reach.reached = frozenset(map(tuple, reached))  # so it has the rights of a redirect, and no more
    try:
        return ask(home)
    except FetchError as error:
        if error.retry_at or error.status == HTTPStatus.GONE:
            raise
        reach.reached = None
        with suppress(FetchError):
            return ask(reach.listed.url)
        raise


def _entries(answer: Answer, listed: Url, name: str) -> list[object]:
    if is_own_page(answer.data):
        raise FetchError("beamsum wrote it, so it is no outlet")
    header = Message()
    header["Content-Type"] = answer.headers.get("Content-Type", "")
    try:
        return feed_records(answer.data, answer.url.url, listed.url, name, header.get_content_charset())
    except BadRecord as error:
        raise FetchError("it is not a whole RSS, Atom or JSON feed") from error
    except Exception as error:  # whatever one feed holds, the others must be saved
        raise FetchError(f"it could not be parsed: {type(error).__name__}") from error

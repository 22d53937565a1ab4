"""Asks each feed whether it has changed, and queues what has."""

import time
from email.message import Message
from multiprocessing.pool import ThreadPool
from threading import Semaphore

from urllib3.util import Url

from beamsum.core.inputs import BadRecord, feed_records, is_own_page
from beamsum.pipelines.fetching._addresses import Reach
from beamsum.pipelines.fetching._client import Answer, Client, Turn
from beamsum.pipelines.fetching._entries import queue_changes, records_of
from beamsum.pipelines.fetching._errors import FetchError
from beamsum.pipelines.fetching._feed_list import Feed
from beamsum.pipelines.fetching._state import FeedState, State

THREADS = 16
_AT_ONCE = 2  # requests to one host
_LARGEST_FEED = 20_000_000  # bytes, unpacked
_ACCEPT = "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8"
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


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

    for feed in feeds:
        state.feeds.setdefault(feed.key, FeedState(first_listed=now)).listed_at = time.time()
    with ThreadPool(THREADS) as pool:  # unlike an executor, it does not make Ctrl-C wait
        pool.map(poll, feeds, chunksize=1)
    return {key: reach for key, reach in reaches.items() if reach.reached is not None}


def _poll(feed: Feed, reach: Reach, state: FeedState, client: Client, now: str, turn: Turn) -> None:
    answer = client.get(reach.listed.url, reach, _LARGEST_FEED, {"Accept": _ACCEPT, **state.conditions}, turn)
    reach.served = answer.url
    if answer.is_unchanged:
        return
    records = records_of(_entries(answer, reach.listed, feed.name), feed, now)
    queue_changes(records, state, now)
    state.title = records[0]["source"] if records else state.title
    state.conditions = {ask: answer.headers[tag] for tag, ask in _CONDITIONS.items() if tag in answer.headers}


def _entries(answer: Answer, listed: Url, name: str) -> list[object]:
    if is_own_page(answer.data):
        raise FetchError("beamsum wrote it, so it is no outlet")
    header = Message()
    header["Content-Type"] = answer.headers.get("Content-Type", "")
    try:
        return feed_records(
            answer.data, answer.url.url, listed.url, name, header.get_content_charset("utf-8")
        )
    except BadRecord as error:
        raise FetchError("it is not a whole RSS, Atom or JSON feed") from error
    except Exception as error:  # whatever one feed holds, the others must be saved
        raise FetchError(f"it could not be parsed: {type(error).__name__}") from error

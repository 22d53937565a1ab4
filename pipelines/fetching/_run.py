"""One run, in an order that lets it be killed at any point without the loss of an entry."""

import time
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime

from beamsum.core.inputs import FAILURES_FILE, STATE_FILE, FailureLog
from beamsum.pipelines.fetching._addresses import Feed
from beamsum.pipelines.fetching._client import Client
from beamsum.pipelines.fetching._folder import FeedState, Folder, State
from beamsum.pipelines.fetching._poll import poll_feeds, take_unsaved

_MOST_WAITING = 200  # pages of one feed that wait for a later run


@dataclass
class Report:
    """What came of a run.

    Attributes:
        failures: The name and place of each feed that failed, and the cause.
        saved, changed: How many records were saved, and how many of those replace an earlier one.
        pages, teasers: How many pages gave their text, and how many did not for each cause.
        waiting: How many pages a later run will try.
    """

    failures: list[tuple[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    saved: int = 0
    changed: int = 0
    pages: int = 0
    teasers: dict[str, int] = field(default_factory=dict)
    waiting: int = 0


def fetch_feeds(feeds: list[Feed], output: str, *, full_text: bool, seconds: float) -> Report:
    """Saves the feeds' new and changed entries in `output`. Raises `BusyFolder` if another run has it."""
    folder, client = Folder(output), Client(seconds)
    with folder.locked():
        state = folder.load(STATE_FILE, State.from_json, State())
        log = folder.load(FAILURES_FILE, FailureLog.from_json, FailureLog())
        log.last_run = log.last_run or max((feed.listed_at for feed in state.feeds.values()), default=None)

        reaches = poll_feeds(feeds, state, client, _now())
        named = (replace(feed, title=feed.title or state.feeds[feed.key].title) for feed in feeds)
        failed = [(feed, cause) for feed in named if (cause := state.feeds[feed.key].failure)]
        log.add_run(time.time(), [(feed.key, feed.name, cause) for feed, cause in failed])
        folder.keep(FAILURES_FILE, asdict(log))

        causes: Counter[str | None] = Counter()
        if full_text:
            # Pages take minutes, and by the next run an entry may have left its feed.
            folder.keep(STATE_FILE, state.to_json())
            from beamsum.pipelines.fetching._full_text import get_pages

            causes = get_pages(reaches, state, client)

        # The records go first: a kill between the two files then repeats them, which the digest forgives.
        now = _now()  # not the run's start, which a digest that ran meanwhile has passed
        records = [record for feed in state.feeds.values() for record in take_unsaved(feed, now)]
        if records:
            folder.add(records)
        for own in state.feeds.values():
            _trim_queue(own, _MOST_WAITING if full_text else 0)
        state.forget_the_old(time.time())
        folder.keep(STATE_FILE, state.to_json())

    return Report(
        failures=[
            (f"{feed.name} ({feed.place})" if feed.url else feed.place, cause) for feed, cause in failed
        ],
        warnings=folder.warnings,
        saved=len(records),
        changed=sum(bool(record["corrected"]) for record in records),
        pages=causes[None],
        teasers={cause: count for cause, count in causes.most_common() if cause},
        waiting=sum(len(state.feeds[feed.key].queue) for feed in feeds),
    )


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}Z"


def _trim_queue(state: FeedState, most: int) -> None:
    """Keeps the newest of the entries that still want their pages."""
    waiting = [(id_, queued) for id_, queued in state.queue.items() if queued.wants_page]
    waiting.sort(key=lambda pair: pair[1].record["published"], reverse=True)
    state.queue = dict(waiting[:most])

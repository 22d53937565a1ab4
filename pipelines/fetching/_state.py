"""What one run tells the next. The names of these fields are those in `_fetch-state.json`."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

Record = dict[str, Any]

_FORGET_AFTER = 30 * 24 * 3600  # seconds for which a feed that has left the list is remembered


class Known(NamedTuple):
    """An entry's latest version: a hash of what the feed said, and the dates with which it was saved."""

    fingerprint: str
    published: str
    updated: str | None


@dataclass
class Queued:
    """An entry that is not yet saved, or was saved with its teaser and still `wants_page`."""

    record: Record
    wants_page: bool
    is_saved: bool = False
    failures: int = 0
    is_arriving: bool = False  # the time of its first saving is still to be noted


@dataclass
class FeedState:
    """One feed's state. Times are seconds since 1970.

    Attributes:
        listed_at: When a run last had the feed in its list.
        conditions: The headers that ask whether the feed has changed.
        retry_at, failure: Before when the server wants no request, and what it answered.
        first_listed, is_known: When a run first had the feed in its list, and whether one has read it.
        title: What the feed called itself when it was last read.
        entries: By id, the most recently seen first.
    """

    listed_at: float = 0
    conditions: dict[str, str] = field(default_factory=dict)
    retry_at: float = 0
    failure: str | None = None
    entries: dict[str, Known] = field(default_factory=dict)
    queue: dict[str, Queued] = field(default_factory=dict)
    first_listed: str = ""
    is_known: bool = False
    title: str = ""


@dataclass
class State:
    """The feeds by their keys, and the time before which each site wants no request for a page."""

    feeds: dict[str, FeedState] = field(default_factory=dict)
    sites: dict[str, float] = field(default_factory=dict)

    def forget_the_old(self, now: float) -> None:
        self.feeds = {key: feed for key, feed in self.feeds.items() if now - feed.listed_at < _FORGET_AFTER}
        self.sites = {origin: retry_at for origin, retry_at in self.sites.items() if retry_at > now}

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "State":
        feeds = {}
        for key, feed in stored["feeds"].items():
            entries = {id_: Known(*known) for id_, known in feed["entries"].items()}
            queue = {id_: Queued(**queued) for id_, queued in feed["queue"].items()}
            older = {"is_known": bool(entries) or feed["failure"] is None}  # a state from before that field
            feeds[key] = FeedState(**older | feed | {"entries": entries, "queue": queue})
        return State(feeds, dict(stored["sites"]))

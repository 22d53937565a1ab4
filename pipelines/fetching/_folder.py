"""The output folder: its lock, its files, and what one run tells the next, by the names in its JSON."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from filelock import FileLock, Timeout

from beamsum.core.inputs import DataError, FailureLog, to_json

Record = dict[str, Any]
_Kept = TypeVar("_Kept")

_FORGET_AFTER = 30 * 24 * 3600  # seconds for which a feed that has left the list is remembered
_LOCK, _DRAFT = "_fetch.lock", "_fetch.draft"
_VERSION = 2  # of the bookkeeping. Every later release must open it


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
        moved: Where it has moved for good, and where the listed address had answered. It is sealed, in hex.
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
    moved: str = ""


@dataclass
class State:
    """The feeds by their keys, and the time before which each site wants no request for a page."""

    feeds: dict[str, FeedState] = field(default_factory=dict)
    sites: dict[str, float] = field(default_factory=dict)

    def prune(self, most_waiting: int) -> None:
        """Forgets what is old. Each feed's queue keeps the newest entries that still want their pages."""
        now = time.time()
        self.feeds = {key: feed for key, feed in self.feeds.items() if now - feed.listed_at < _FORGET_AFTER}
        self.sites = {origin: retry_at for origin, retry_at in self.sites.items() if retry_at > now}
        for feed in self.feeds.values():
            waiting = [(id_, queued) for id_, queued in feed.queue.items() if queued.wants_page]
            waiting.sort(key=lambda pair: pair[1].record["published"], reverse=True)
            feed.queue = dict(waiting[:most_waiting])

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "State":
        feeds = {}
        for key, feed in stored["feeds"].items():
            entries = {id_: Known(*known) for id_, known in feed["entries"].items()}
            queue = {id_: Queued(**queued) for id_, queued in feed["queue"].items()}
            older = {"is_known": bool(entries) or feed["failure"] is None}  # a state from before that field
            feeds[key] = FeedState(**older | feed | {"entries": entries, "queue": queue})
        return State(feeds, dict(stored["sites"]))


class BusyFolder(Exception):
    """Another run is writing to the folder."""


class Folder:
    """A local folder. It will `warn` of bookkeeping that is damaged."""

    def __init__(self, path: str, warn: Callable[[str], None]) -> None:
        self._path = Path(path).expanduser()
        self._warn = warn

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Holds the folder, or raises `BusyFolder`. The lock ends with its process, however that ends."""
        self._path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self._path / _LOCK).acquire(blocking=False)
        except Timeout:
            raise BusyFolder from None
        with held:
            os.utime(self._path / _LOCK)  # so that pruning by age spares it
            yield

    def load(self, name: str, parse: Callable[[dict[str, Any]], _Kept]) -> _Kept | None:
        """Reads a file of bookkeeping. To do without a damaged one costs only some repeated entries."""
        path = self._path / name
        try:
            stored = json.loads(path.read_bytes())
            if stored["version"] <= _VERSION:
                return parse(stored)
        except FileNotFoundError:
            return None
        except (ValueError, LookupError, TypeError, AttributeError):
            self._warn(f"{path} was damaged, and is started afresh")
            return None
        raise DataError(f"{path} was written by a later release of beamsum; upgrade, or use another folder")

    def keep(self, name: str, content: State | FailureLog) -> None:
        """Replaces a file of bookkeeping."""
        self._write(name, json.dumps({"version": _VERSION, **asdict(content)}).encode())

    def add(self, records: list[Record]) -> None:
        """Saves records in a new file, which is named after the time."""
        name = f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}Z.jsonl"
        self._write(name, b"".join(to_json(record) + b"\n" for record in records))

    def _write(self, name: str, data: bytes) -> None:
        draft = self._path / _DRAFT
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._path / name)

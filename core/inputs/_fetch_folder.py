"""A folder of `beamsum fetch`: what its names and records show, and its log of when each feed was failing.

The log holds spans of time rather than the present, so that a night which is run again gets the same note.
"""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeGuard

from beamsum.core.inputs._dates import iso_date
from beamsum.core.inputs._documents import host_of
from beamsum.core.inputs._feed_entries import FeedAddress

FAILURES_FILE, STATE_FILE = "_fetch-failures.json", "_fetch-state.json"
_MOST_ENDED = 5000  # the oldest failures and pauses that are over are forgotten
_LONGEST_USUAL_PAUSE = 24 * 3600 + 15 * 60  # seconds between the runs of a daily fetch, if one starts late
_RECORDS_FILE = re.compile(r"/(\d{4}-\d\d-\d\dT\d{6})\.\d{6}Z\.jsonl[^/]*\Z")
_FEED_KEY = re.compile(r"[0-9a-f]{10}")


def is_fetched(record: Any) -> TypeGuard[dict[str, Any]]:
    return isinstance(record, dict) and "feed" in record and "folder" in record


def without_feed_address(record: Any) -> Any:
    """An older fetch saved the feed's address in each record. Gives such a one as fetch would save it now."""
    if not (is_fetched(record) and str(record["feed"]).startswith(("http://", "https://"))):
        return record
    key, _, id_ = str(record.get("id")).partition(":")
    if not _FEED_KEY.fullmatch(key):  # the user's own record
        return record
    (cleaned,) = FeedAddress([record["feed"]]).left_out_of([record | {"id": id_}], "")
    return cleaned | {"id": f"{key}:{cleaned['id']}", "feed": host_of(record["feed"])}


def times_of_arrival(record: Any) -> list[str]:
    """Gives when a known feed delivered an entry, and when it was corrected. Other records have neither."""
    times = (record.get(name) for name in ("arrived", "corrected")) if is_fetched(record) else ()
    return list(filter(None, map(iso_date, times)))


def time_of_fetch(path: str) -> str | None:
    """Gives the time at which fetch saved a file, which is in its name. Any other file has none."""
    name = _RECORDS_FILE.search(path)
    return iso_date(name[1]) if name else None


def is_bookkeeping(path: str) -> bool:
    return posixpath.basename(path).startswith(("_fetch-", "_fetch."))


def fetch_folders(paths: Iterable[str]) -> set[str]:
    """Gives the folders of those files that fetch has written."""
    return {posixpath.dirname(path) for path in paths if is_bookkeeping(path) or _RECORDS_FILE.search(path)}


@dataclass
class FeedFailure:
    """A span in which a feed failed for one cause. Times are seconds since 1970.

    Attributes:
        since: When the feed began to fail for any cause.
        end: The first run with another outcome, or None if there has been none.
    """

    key: str
    name: str
    cause: str
    since: float
    start: float
    end: float | None = None


@dataclass
class FailureLog:
    """The failures, those that are over first. The names of the fields are those in the file.

    Attributes:
        last_run: An older log lacks it. It is then the latest `listed_at` of the state.
        pauses: The two runs between which there was none for longer than is usual.
    """

    first_run: float | None = None
    failures: list[FeedFailure] = field(default_factory=list)
    last_run: float | None = None
    pauses: list[tuple[float, float]] = field(default_factory=list)

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "FailureLog":
        failures = []
        for fields in map(dict, stored["failures"]):
            # An older log has the address, and a name may quote it.
            address = FeedAddress([fields.pop("address", None)])
            failures.append(FeedFailure(name=address.name(fields.pop("name")), **fields))
        pauses = [(start, end) for start, end in stored.get("pauses", ())]
        return FailureLog(stored["first_run"], failures, stored.get("last_run"), pauses)

    def add_run(self, now: float, failed: list[tuple[str, str, str]]) -> None:
        """Records a run. `failed` has the key, name and cause of each feed that failed in it."""
        if start := self.stopped_before(now):
            self.pauses = [*self.pauses, (start, now)][-_MOST_ENDED:]
        self.first_run, self.last_run = self.first_run or now, now
        ongoing = {failure.key: failure for failure in self.failing_at(None)}
        for failure in ongoing.values():
            failure.end = now
        for key, name, cause in failed:
            last = ongoing.get(key)
            if last and last.cause == cause:
                last.end = None
            else:
                self.failures.append(FeedFailure(key, name, cause, last.since if last else now, now))
        ended = [failure for failure in self.failures if failure.end is not None]
        self.failures = ended[-_MOST_ENDED:] + self.failing_at(None)

    def stopped_before(self, time: float) -> float | None:
        """Gives the last run before `time`, if that was longer ago than is usual."""
        pauses = [*self.pauses, (self.last_run or time, time)]
        return next((start for start, end in pauses if start + _LONGEST_USUAL_PAUSE < time <= end), None)

    def failing_at(self, time: float | None) -> list[FeedFailure]:
        """Lists the failures of the last run before `time`, or of the very last for None.

        Where no run is that early, the first one counts: it saved whatever the folder has of that time.
        """
        if time is None:
            return [failure for failure in self.failures if failure.end is None]
        time = max(time, self.first_run or time)
        return [one for one in self.failures if one.start <= time and (one.end is None or time < one.end)]

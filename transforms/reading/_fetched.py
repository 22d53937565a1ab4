"""What the reader takes from a folder of `beamsum fetch`, besides its records."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, TypeGuard

from beamsum.core.inputs import (
    FAILURES_FILE,
    STATE_FILE,
    DataError,
    FailureLog,
    FeedAddress,
    MissingInput,
    host_of,
    iso_date,
)
from beamsum.transforms import storage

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


def failed_feeds(folders: set[str], until: str | None, now: str) -> list[MissingInput]:
    """Lists the feeds that were failing at the time `until`, and the folders that fetch had left by then."""
    if not folders:
        return []
    missing: list[MissingInput] = []
    for path in filter(storage.is_file, sorted(storage.join(folder, FAILURES_FILE) for folder in folders)):
        try:
            missing += _missing_by_log(path, until, now)
        except (DataError, ValueError, LookupError, TypeError, AttributeError):
            missing.append(
                MissingInput(storage.shown(path), "it could not be read, so feeds may have failed")
            )
    return missing


def _missing_by_log(path: str, until: str | None, now: str) -> Iterator[MissingInput]:
    folder, log = posixpath.dirname(path), FailureLog.from_json(json.loads(storage.read_bytes(path)))
    if log.last_run is None and storage.is_file(state := storage.join(folder, STATE_FILE)):
        feeds = json.loads(storage.read_bytes(state))["feeds"].values()
        log.last_run = max((feed["listed_at"] for feed in feeds), default=None)
    time = datetime.fromisoformat(until or now).timestamp()
    if last_run := log.stopped_before(time):
        name = storage.shown(posixpath.basename(folder))
        yield MissingInput(name, f"nothing has been fetched since {_in_words(last_run)}")
    for failure in log.failing_at(time if until else None):
        yield MissingInput(failure.name, f"it has failed since {_in_words(failure.since)} ({failure.cause})")


def _in_words(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC"

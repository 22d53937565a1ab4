"""What the reader takes from a folder of `beamsum fetch`, besides its records."""

import json
import re
from datetime import UTC, datetime
from typing import Any, TypeGuard

from beamsum.core.records import DataError, host_of, iso_date
from beamsum.transforms import storage
from beamsum.transforms.plumbing import MissingInput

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
    from beamsum.core.feeds import FeedAddress  # slow to import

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


def failed_feeds(fetch_files: set[str], until: str | None) -> list[MissingInput]:
    """Lists the feeds that were failing at the time `until`, by the logs that are among the files."""
    if not fetch_files:
        return []
    from beamsum.core.feeds import FAILURES_FILE, FailureLog  # slow to import

    time = datetime.fromisoformat(until).timestamp() if until else None
    missing = []
    for path in sorted(path for path in fetch_files if path.endswith(f"/{FAILURES_FILE}")):
        try:
            for failure in FailureLog.from_json(json.loads(storage.read_bytes(path))).failing_at(time):
                since = f"{datetime.fromtimestamp(failure.since, UTC):%Y-%m-%d %H:%M} UTC"
                cause = f"it has failed since {since} ({failure.cause})"
                missing.append(MissingInput(failure.name, cause))
        except (DataError, ValueError, LookupError, TypeError):
            missing.append(
                MissingInput(storage.shown(path), "it could not be read, so feeds may have failed")
            )
    return missing

"""What the reader takes from a folder of `beamsum fetch`, besides its records."""

import json
from datetime import UTC, datetime
from typing import Any

from beamsum.core.records import DataError, iso_date
from beamsum.transforms import storage
from beamsum.transforms.plumbing import MissingInput


def time_of_correction(record: Any) -> str | None:
    """Gives the time at which a fetched entry was corrected. Any other record has none."""
    is_fetched = isinstance(record, dict) and "feed" in record and "folder" in record
    return iso_date(record.get("corrected")) if is_fetched else None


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
                cause = f"{failure.address} has failed since {since} ({failure.cause})"
                missing.append(MissingInput(failure.name, cause))
        except (DataError, ValueError, LookupError, TypeError):
            missing.append(
                MissingInput(storage.shown(path), "it could not be read, so feeds may have failed")
            )
    return missing

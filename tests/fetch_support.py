"""Invented entries, and a desk that fetches them and makes digests."""

import time

import pytest
from digest_support import Night, read_lines
from site_support import Entry

FERRY = Entry(
    "1", "Ferry stops", "The island ferry stopped on Monday.", "Mon, 02 Mar 2026 08:00 GMT", "/ferry"
)
LOCK = Entry("2", "Lock drained", "Engineers have drained the lock at Wend.", "2026-03-02T09:00Z", "/lock")


class Desk:
    def __init__(self, beamsum, root):
        self._beamsum, self._root = beamsum, root
        self.folder = root / "feeds"

    def arguments(self, *addresses):
        listing = self._root / "feeds.txt"
        listing.write_text("\n".join(addresses), encoding="utf-8")
        return ["fetch", "--feeds", str(listing), "--output", str(self.folder)]

    def fetch(self, *addresses, flags=(), days_later=0):
        """Runs the command. `days_later` moves the clock of its waits and failures, not of its dates."""
        clock = time.time
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(time, "time", lambda: clock() + days_later * 24 * 3600)
            return self._beamsum(*self.arguments(*addresses), *flags)

    def digest(self, name, *flags):
        result = self._beamsum("digest", "--input", self.folder, "--output", self._root / name, *flags)
        assert result.status == 0, result.stderr
        return Night(self._root / name)

    @property
    def files(self):
        return sorted(path for path in self.folder.iterdir() if not path.name.startswith("_"))

    @property
    def records(self):
        return read_lines(*self.files)

    @property
    def texts(self):
        return [record["text"] for record in self.records]

"""The output folder: its lock, and files that appear whole or not at all."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from beamsum.core.inputs import DataError, to_json
from beamsum.pipelines.fetching._state import Record

Kept = TypeVar("Kept")

_LOCK, _DRAFT = "_fetch.lock", "_fetch.draft"
_VERSION = 2  # of the bookkeeping. Every later release must open it


class BusyFolder(Exception):
    """Another run is writing to the folder."""


class Folder:
    """A local folder. `warnings` names the bookkeeping that was found damaged."""

    def __init__(self, path: str) -> None:
        self._path = Path(path).expanduser()
        self.warnings: list[str] = []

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

    def load(self, name: str, parse: Callable[[dict[str, Any]], Kept], empty: Kept) -> Kept:
        """Reads a file of bookkeeping. To do without a damaged one costs only some repeated entries."""
        path = self._path / name
        try:
            stored = json.loads(path.read_bytes())
            if stored["version"] <= _VERSION:
                return parse(stored)
        except FileNotFoundError:
            return empty
        except (ValueError, LookupError, TypeError, AttributeError):
            self.warnings.append(f"{path} was damaged, and is started afresh")
            return empty
        raise DataError(f"{path} was written by a later release of beamsum; upgrade, or use another folder")

    def keep(self, name: str, content: dict[str, Any]) -> None:
        """Replaces a file of bookkeeping."""
        self._write(name, json.dumps({"version": _VERSION, **content}).encode())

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

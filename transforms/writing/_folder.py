"""An output folder: its layout, and reading a finished one."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from beamsum.core.inputs import BusyDataError, DataError
from beamsum.transforms import storage
from beamsum.transforms.reading import open_parquet, read_json_lines, to_records
from beamsum.transforms.writing._manifest import Manifest, is_inside, parse_manifest

MANIFEST = "_manifest.json"
STAGING = "_beamsum_staging"
FAILED = "_beamsum_failed"  # the rejects of a run that had too many, until a run succeeds
REPORT = "report.html"
CLAIM = f"{STAGING}/claim"
SHARD = re.compile(r"(?P<table>[^/]+)/beamsum-\d{5,}\.(jsonl|jsonl\.zst|parquet)")


def shard_name(table: str, number: int, extension: str) -> str:
    return f"{table}/beamsum-{number:05}.{extension}"


class OutputFolder:
    """A folder on any Beam file system that holds, or will hold, one run's result."""

    def __init__(self, path: storage.PathLike) -> None:
        self.path = storage.absolute(path)

    def locate(self, *names: str) -> str:
        return storage.join(self.path, *names)

    def is_finished(self) -> bool:
        return storage.is_file(self.locate(MANIFEST))

    @contextmanager
    def claimed(self, claim: str = CLAIM) -> Iterator[None]:
        """Keeps every other run out of the folder, or raises `DataError` if one is in it.

        `claim` is the folder within it that holds the claim's files.
        """
        with ExitStack() as held:
            if storage.is_local(self.path) and not os.path.exists(self.path):
                held.callback(storage.delete_folder_if_empty, self.path)
            held.callback(storage.delete_folder_if_empty, self.locate(STAGING))
            try:
                with storage.explained("write", self.path):
                    held.enter_context(storage.claimed(self.locate(claim)))
            except storage.BusyError:
                raise BusyDataError(
                    f"another run is writing to {self.path}; wait for it to end, or choose another folder"
                ) from None
            yield

    def refuse_if_claimed(self) -> None:
        """Raises `DataError` if a run is in the folder. It writes nothing unless one has left a claim."""
        if storage.list_files(self.locate(CLAIM)):
            with self.claimed():
                pass

    def manifest(self) -> Manifest:
        """Raises `DataError` unless the folder holds a whole run that this release can read."""
        if not self.is_finished():
            report = self.locate(FAILED, REPORT)
            hint = f"; {report} shows why it failed" if storage.is_file(report) else ""
            raise DataError(f"{self.path} has no {MANIFEST}, so it is not a finished beamsum run{hint}")
        manifest = self.read_manifest(MANIFEST)
        present = self.sizes()
        for name, size in manifest.sizes.items():
            if present.get(name) != size:
                fault = "has changed" if name in present else "is missing"
                raise DataError(f"{self.locate(name)} {fault} since the run wrote its {MANIFEST}")
        return manifest

    def read_manifest(self, name: str) -> Manifest:
        return parse_manifest(storage.read_bytes(self.locate(name)), self.locate(name))

    def sizes(self) -> dict[str, int]:
        """Every file that is there now, by relative path."""
        prefix = self.locate("")
        return {path.removeprefix(prefix): size for path, size in storage.list_files(self.path).items()}

    def paths(self, table: str) -> list[str]:
        manifest = self.manifest()
        if manifest.command == "enrich":
            raise DataError(f"{self.path} is an enriched table, not the output of summarize or digest")
        return [self.locate(name) for name in manifest.files if name.startswith(f"{table}/")]

    def rows(self, table: str) -> Iterator[dict[str, Any]]:
        return (row for path in self.paths(table) for row in read_shard(path))

    def add_file(self, name: str, data: bytes) -> str:
        """Adds a file to a finished run. The manifest lists it, so it goes when the run is replaced."""
        if not is_inside(name):
            raise ValueError(f"{name!r} is not a path within the folder")
        with self.claimed():
            manifest = self.manifest()
            if name not in manifest.files:
                if storage.is_file(self.locate(name)):
                    raise self.in_the_way(name)
                manifest.files.append(name)
                self.replace(MANIFEST, manifest.to_bytes())
            self.replace(name, data)
        return self.locate(name)

    def replace(self, name: str, data: bytes) -> None:
        storage.replace_file(self.locate(name), data, self.locate(STAGING))

    def in_the_way(self, name: str) -> DataError:
        return DataError(
            f"{self.locate(name)} was not written by beamsum, and is in the way; move it elsewhere"
        )


def read_shard(path: str) -> Iterator[dict[str, Any]]:
    if path.endswith(".parquet"):
        with open_parquet(path) as parquet:
            for batch in parquet.iter_batches(256, use_threads=False):
                yield from to_records(batch)
        return
    yield from (row for _, row in read_json_lines(path))

"""An output folder: its layout, its manifest, and reading a finished one."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any, get_origin

from beamsum.core.inputs import BusyDataError, DataError, to_json
from beamsum.core.summary import OPTIONS, Options
from beamsum.transforms import storage
from beamsum.transforms.reading import InputFile, open_parquet, read_json_lines, to_records

FORMAT_VERSION = 1
MANIFEST = "_manifest.json"
STAGING = "_beamsum_staging"
FAILED = "_beamsum_failed"  # the rejects of a run that had too many, until a run succeeds
REPORT = "report.html"
CLAIM = f"{STAGING}/claim"
SHARD = re.compile(r"(?P<table>[^/]+)/beamsum-\d{5,}\.(jsonl|jsonl\.zst|parquet)")


class DamagedDataError(DataError):
    """A manifest makes no sense."""


class NewerDataError(DataError):
    """A folder is whole, but only a later release can read it."""


def _installed_version() -> str:
    try:
        return version("beamsum")
    except PackageNotFoundError:
        return "unknown"


@dataclass
class Manifest:
    """`files` are relative to the folder, and `sizes` has the bytes of those that are shards of a table.

    `started`, `seconds` and `inputs` are empty in a folder from a release that did not record them.
    """

    format_version: int = FORMAT_VERSION
    version: str = field(default_factory=_installed_version)
    command: str | None = None
    format: str = "jsonl"
    started: str | None = None
    seconds: float | None = None
    options: dict[str, Any] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    reject_reasons: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    inputs: list[dict[str, Any]] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    sizes: dict[str, int] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        return json.dumps(json.loads(to_json(self)), indent=2).encode() + b"\n"


def timed(manifest: Manifest, start: float, end: float) -> Manifest:
    """The manifest with the times of its run, which are given as `time.time` gives them."""
    started = f"{datetime.fromtimestamp(start, UTC):%Y-%m-%dT%H:%M:%SZ}"
    return replace(manifest, started=started, seconds=round(max(end - start, 0), 3))


def recorded_inputs(files: Iterable[InputFile]) -> list[dict[str, Any]]:
    return [{"path": storage.shown(file.path), "bytes": file.size} for file in files]


def _parsed(data: bytes, path: str) -> Manifest:
    damaged = DamagedDataError(f"{path} is damaged, or was not written by beamsum")
    try:
        values = json.loads(data)
        is_newer = values["format_version"] > FORMAT_VERSION
    except (ValueError, TypeError, KeyError, RecursionError):
        raise damaged from None
    if is_newer:
        raise NewerDataError(
            f"{path} has format version {values['format_version']}, which is newer than this beamsum "
            f"reads ({FORMAT_VERSION}); upgrade beamsum"
        )
    known = {column.name: get_origin(column.type) for column in fields(Manifest) if column.name in values}
    if any(kind in (list, dict) and type(values[name]) is not kind for name, kind in known.items()):
        raise damaged
    if "files" not in values or not all(map(is_inside, values["files"])):  # these paths get read and deleted
        raise damaged
    return Manifest(**{name: values[name] for name in known})


def is_inside(name: object) -> bool:
    """Whether a relative path stays within its folder."""
    return isinstance(name, str) and all(step.strip(".") and "\\" not in step for step in name.split("/"))


def recorded_options(chains: Iterable[Options]) -> dict[str, Any]:
    """The options as JSON values, defaults included. One that differs between the chains is left out."""
    records = [_as_json(options) for options in chains] or [{}]
    return {name: value for name, value in records[0].items() if all(each[name] == value for each in records)}


def _as_json(options: Options) -> dict[str, Any]:
    # Where the writer is, and how hard it is asked, changes no result. So a run can go on with a higher cap.
    values = {name: getattr(options, name) for name in OPTIONS if not name.startswith("writer")}
    values["method_options"] = dict(options.method_options or {})
    values["model"] = options.model_name
    values["writer_model"] = options.writing and options.writing.model
    if options.ranker is not None:
        values["ranker"] = getattr(options.ranker, "__qualname__", type(options.ranker).__name__)
    return values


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
        return _parsed(storage.read_bytes(self.locate(name)), self.locate(name))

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

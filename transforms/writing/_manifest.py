"""`_manifest.json`: what a run made, from what, and when."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any, get_origin

from beamsum.core.inputs import DataError, to_json
from beamsum.core.summary import OPTIONS, Options
from beamsum.transforms.reading import InputFile
from beamsum.transforms.storage import shown

FORMAT_VERSION = 1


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
    return [{"path": shown(file.path), "bytes": file.size} for file in files]


def parse_manifest(data: bytes, path: str) -> Manifest:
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
    known = [column for column in fields(Manifest) if column.name in values]
    containers = [(values[column.name], get_origin(column.type)) for column in known]
    if "files" not in values or any(
        kind in (list, dict) and type(value) is not kind for value, kind in containers
    ):
        raise damaged
    if not all(map(is_inside, values["files"])):  # these paths get read and deleted
        raise damaged
    return Manifest(**{column.name: values[column.name] for column in known})


def is_inside(name: object) -> bool:
    """Whether a relative path stays within its folder."""
    return isinstance(name, str) and all(step.strip(".") and "\\" not in step for step in name.split("/"))


def recorded_options(chains: Iterable[Options]) -> dict[str, Any]:
    """The options as JSON values, defaults included. One that differs between the chains is left out."""
    records = [_as_json(options) for options in chains] or [{}]
    return {name: value for name, value in records[0].items() if all(each[name] == value for each in records)}


def _as_json(options: Options) -> dict[str, Any]:
    values = {name: getattr(options, name) for name in OPTIONS}
    values["method_options"] = dict(options.method_options or {})
    values["model"] = options.model_name
    # Where the writer is, and how hard it is asked, changes no result. So a run can go on with a higher cap.
    values = {name: value for name, value in values.items() if not name.startswith("writer")}
    values["writer_model"] = options.writing and options.writing.model
    if options.ranker is not None:
        values["ranker"] = getattr(options.ranker, "__qualname__", type(options.ranker).__name__)
    return values

"""From the paths that a user gives to a list of files.

Beam's `MatchFiles` is not used: the list is needed before the run, to refuse an output that overlaps it.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from beamsum.core.inputs import DataError, NoDataError
from beamsum.transforms import storage
from beamsum.transforms.reading._choose import mark_beside_data
from beamsum.transforms.reading._fetched import fetch_folders, is_bookkeeping
from beamsum.transforms.reading._lakehouse import DELTA_LOG, only_live, real_path
from beamsum.transforms.reading.base import InputFile

_IN_LOG = f"/{DELTA_LOG}/"


@dataclass
class Inputs:
    """The files that were found, the folders that were listed, and the paths that gave nothing.

    `fetch_folders` are those of `beamsum fetch` that the paths reach. `root` is the folder that all
    paths share. It follows from the paths as typed, so no new file moves it.
    """

    files: list[InputFile] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    fetch_folders: set[str] = field(default_factory=set)
    root: str = ""

    def refuse_as_output(self, output: str) -> None:
        """Raises if a run would replace its own input, or find its output among its input next time."""
        inside = [storage.relative(output, folder) for folder in self.folders]
        paths = [*self.folders, *(file.path for file in self.files)]
        if any(place is not None and not _is_hidden(place) for place in inside) or any(
            storage.relative(path, output) is not None for path in paths
        ):
            raise DataError(f"the output folder {output} overlaps the input; choose a separate folder")


def find_inputs(patterns: list[str], allow_empty: bool) -> Inputs:
    """Finds the files at each path, which is a file, a folder or a glob. No file is listed twice."""
    inputs = Inputs()
    found: list[InputFile] = []
    named: list[InputFile] = []
    tables: set[str] = set()
    starts = []
    for pattern in patterns:
        path = storage.absolute(pattern)
        if storage.is_file(path):
            inputs.fetch_folders |= fetch_folders([path])
            if not is_bookkeeping(path):  # which a shell's `feeds/*` names too
                named.append(InputFile(path, storage.size_of(path), named=True))
            starts.append(path)
            continue
        if (listed := storage.list_files(path)) or os.path.isdir(path):
            depth = len(path.split("/"))
            starts.append(storage.join(path, ""))
            inputs.folders.append(path)
        elif os.path.exists(path):
            raise DataError(f"{pattern} is a pipe or a device; save its content to a file first")
        else:
            listed = _matches(pattern.removeprefix("file://"))
            # Only what a wildcard or a listing brought in can be hidden: `_raw/*.jsonl` is asked for by name.
            depth = max((at for at, name in enumerate(path.split("/"), 1) if _is_hidden(name)), default=0)
            starts.append(storage.literal_start(path))
        inputs.fetch_folders.update(_visible(fetch_folders(listed), depth))
        visible = [InputFile(file, listed[file], named=False) for file in _visible(listed, depth)]
        logged = _visible({file.partition(_IN_LOG)[0] for file in listed if _IN_LOG in file}, depth)
        if not visible and not logged:
            if not allow_empty:
                raise _nothing_at(pattern, is_folder=path in inputs.folders)
            inputs.unmatched.append(pattern)
        found += mark_beside_data(visible)
        tables.update(logged)
    files: dict[str, InputFile] = {}
    for file in [*found, *mark_beside_data(named)]:
        earlier = files.setdefault(real_path(file.path), file)
        if file.named or (earlier.beside_data and not file.beside_data):
            files[real_path(file.path)] = file
    shared = os.path.commonprefix(starts)  # noqa: RUF071 - `commonpath` would mangle `s3://`
    inputs.root = shared[: shared.rfind("/") + 1]
    live = sorted(only_live(list(files.values()), tables, inputs.folders), key=lambda file: file.path)
    inputs.files = [replace(file, name=file.path.removeprefix(inputs.root)) for file in live]
    if not live and not allow_empty:
        where = ", ".join(patterns)
        raise NoDataError(f"the input is empty: {where} has no live files (--allow-empty accepts that)")
    return inputs


def _nothing_at(pattern: str, is_folder: bool) -> NoDataError:
    if is_folder:
        return NoDataError(f"the input is empty: {pattern} has no files (--allow-empty accepts that)")
    return NoDataError(f"nothing matches the input path {pattern}")


def _matches(pattern: str) -> dict[str, int]:
    if not storage.WILDCARD.search(pattern):
        return {}
    matches = storage.match_pattern(pattern, literal_brackets=True)
    if not matches and "[" in pattern:
        matches = storage.match_pattern(pattern, literal_brackets=False)
    return matches


def _visible(paths: Iterable[str], depth: int) -> list[str]:
    """Keeps the paths with no hidden name beyond their first `depth` names."""
    return [path for path in sorted(paths) if not _is_hidden("/".join(path.split("/")[depth:]))]


def _is_hidden(path: str) -> bool:
    """Tells whether Hadoop and Spark would ignore a path: `_SUCCESS`, `.part.crc`, all in `_temporary/`."""
    return any(name[:1] == "." or (name[:1] == "_" and "=" not in name) for name in path.split("/"))

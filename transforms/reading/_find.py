"""From the paths that a user gives to a list of files.

Beam's `MatchFiles` is not used: the list is needed before the run, to refuse an output that overlaps it.
"""

import os
from dataclasses import dataclass, field

from beamsum.core.records import DataError
from beamsum.transforms import storage
from beamsum.transforms.reading._lakehouse import refuse_tables
from beamsum.transforms.reading.base import InputFile


@dataclass
class Inputs:
    """The files that were found, the folders that were listed, and the paths that gave nothing.

    `fetch_files` is the bookkeeping of `beamsum fetch` in those folders.
    """

    files: list[InputFile] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    fetch_files: set[str] = field(default_factory=set)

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
    files: dict[str, InputFile] = {}
    for pattern in patterns:
        path = storage.absolute(pattern)
        if storage.is_file(path):
            found = [InputFile(path, storage.size_of(path), named=True)]
        elif (listed := storage.list_files(path)) or os.path.isdir(path):
            found = _visible(listed, len(path.split("/")))
            inputs.folders.append(path)
            inputs.fetch_files |= {file for file in listed if "/_fetch-" in file}
        elif os.path.exists(path):
            raise DataError(f"{pattern} is a pipe or a device; save its content to a file first")
        else:
            found = _matches(pattern.removeprefix("file://"), path)
        if not found and not allow_empty:
            if path in inputs.folders:
                raise DataError(f"the input is empty: {pattern} has no files (--allow-empty accepts that)")
            raise DataError(f"nothing matches the input path {pattern}")
        if not found:
            inputs.unmatched.append(pattern)
        for file in found:
            real = os.path.realpath(file.path) if storage.is_local(path) else file.path
            if file.named or real not in files:
                files[real] = file
    inputs.files = sorted(files.values(), key=lambda file: file.path)
    refuse_tables(inputs.files)
    return inputs


def _matches(pattern: str, path: str) -> list[InputFile]:
    if not storage.WILDCARD.search(pattern):
        return []
    matches = storage.match_pattern(pattern, literal_brackets=True)
    if not matches and "[" in pattern:
        matches = storage.match_pattern(pattern, literal_brackets=False)
    # Only what a wildcard or a listing brought in can be hidden: `_raw/*.jsonl` is asked for by name.
    spelled = max((depth for depth, name in enumerate(path.split("/"), 1) if _is_hidden(name)), default=0)
    return _visible(matches, spelled)


def _visible(sizes: dict[str, int], depth: int) -> list[InputFile]:
    """Keeps the files with no hidden name beyond the first `depth` names of their path."""
    return [
        InputFile(path, size, named=False)
        for path, size in sorted(sizes.items())
        if not _is_hidden("/".join(path.split("/")[depth:]))
    ]


def _is_hidden(path: str) -> bool:
    """Tells whether Hadoop and Spark would ignore a path: `_SUCCESS`, `.part.crc`, all in `_temporary/`."""
    return any(name.startswith((".", "_")) for name in path.split("/"))

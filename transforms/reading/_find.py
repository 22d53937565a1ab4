"""From the paths that a user gives to a list of files, and which of those only lie beside the data.

Beam's `MatchFiles` is not used: the list is needed before the run, to refuse an output that overlaps it.
"""

import json
import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import PurePosixPath

from beamsum.core.inputs import (
    FAILURES_FILE,
    STATE_FILE,
    DataError,
    FailureLog,
    MissingInput,
    NoDataError,
    fetch_folders,
    is_bookkeeping,
    is_own_page,
)
from beamsum.transforms import storage
from beamsum.transforms.reading._choose import (
    FILES_SAMPLED,
    ForeignDataError,
    OwnPageDataError,
    choose_format,
    data_suffixes,
)
from beamsum.transforms.reading._lakehouse import DELTA_LOG, only_live, real_path
from beamsum.transforms.reading.base import InputFile, read_head
from beamsum.transforms.reading.formats import AVRO, CSV, JSON, WORKBOOK

_IN_LOG = f"/{DELTA_LOG}/"
_SIDE_TABLES = CSV.suffixes | JSON.suffixes | AVRO.suffixes
_WORKBOOKS = (".xlsx", ".xlsm")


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
        listed = _only_rows_of_datasets(listed)
        visible = [InputFile(file, listed[file], named=False) for file in _visible(listed, depth)]
        logged = _visible({file.partition(_IN_LOG)[0] for file in listed if _IN_LOG in file}, depth)
        if not visible and not logged:
            if not allow_empty and path in inputs.folders:
                raise NoDataError(f"the input is empty: {pattern} has no files (--allow-empty accepts that)")
            if not allow_empty:
                raise NoDataError(f"nothing matches the input path {pattern}")
            inputs.unmatched.append(pattern)
        found += _mark_beside_data(visible)
        tables.update(logged)
    files: dict[str, InputFile] = {}
    for file in [*found, *_mark_beside_data(named)]:
        earlier = files.setdefault(real_path(file.path), file)
        if file.named or (earlier.beside_data and not file.beside_data):
            files[real_path(file.path)] = file
    shared = os.path.commonprefix(starts)  # noqa: RUF071 - `commonpath` would mangle `s3://`
    inputs.root = shared[: shared.rfind("/") + 1]
    live = sorted(only_live(list(files.values()), tables, inputs.folders), key=lambda file: file.path)
    inputs.files = [replace(file, name=file.path.removeprefix(inputs.root)) for file in live]
    if patterns and not live and not allow_empty:
        where = ", ".join(patterns)
        raise NoDataError(f"the input is empty: {where} has no live files (--allow-empty accepts that)")
    return inputs


def _matches(pattern: str) -> dict[str, int]:
    if not storage.WILDCARD.search(pattern):
        return {}
    matches = storage.match_pattern(pattern, literal_brackets=True)
    if not matches and "[" in pattern:
        matches = storage.match_pattern(pattern, literal_brackets=False)
    return matches


def _only_rows_of_datasets(listed: dict[str, int]) -> dict[str, int]:
    """Leaves out what a folder saved by Hugging Face's `datasets` has beside its rows, such as its caches."""
    shards: dict[str, set[str]] = {}
    for path in listed:
        folder, name = posixpath.split(path)
        if name == "state.json" and storage.join(folder, "dataset_info.json") in listed:
            with suppress(ValueError, LookupError, TypeError):  # another program's files of these names
                files = json.loads(storage.read_bytes(path))["_data_files"]
                shards[folder] = {storage.join(folder, file["filename"]) for file in files}
    for path in sorted(set().union(*shards.values()) - listed.keys()):
        if not storage.is_file(path):
            raise DataError(f"{storage.shown(path)} is missing from its dataset")
    indexes = {storage.join(posixpath.dirname(folder), "dataset_dict.json") for folder in shards}
    rows = (path for path in listed if path in shards.get(posixpath.dirname(path), [path]))
    return {path: listed[path] for path in rows if path not in indexes}


def _visible(paths: Iterable[str], depth: int) -> list[str]:
    """Keeps the paths with no hidden name beyond their first `depth` names."""
    return [path for path in sorted(paths) if not _is_hidden("/".join(path.split("/")[depth:]))]


def _is_hidden(path: str) -> bool:
    """Tells whether Hadoop and Spark would ignore a path: `_SUCCESS`, `.part.crc`, all in `_temporary/`."""
    return any(name[:1] == "." or (name[:1] == "_" and "=" not in name) for name in path.split("/"))


def _mark_beside_data(files: list[InputFile]) -> list[InputFile]:
    """Sets `beside_data` on each text and side table that came with data of another kind.

    It is also set on the shards of earlier runs, unless they are all that came. Beside other files, what
    beamsum wrote is no data, and so makes no note of a text.
    """
    others = [file for file in files if not file.is_own_shard]
    has_input = any(not (file.is_about_the_data or file.path.endswith("/report.html")) for file in others)
    data = others if has_input else files
    if any(file.is_text for file in data):  # only then is it worth a look into each feed
        data = [file for file in data if not (".atom" in file.suffixes and _is_own_page(file))]
    present = {suffix for file in data for suffix in file.suffixes} & data_suffixes()
    texts_are_notes = any(file.is_text for file in data) and (bool(present) or _hold_data(data))
    has_more_than_workbooks = any(file.extension not in _WORKBOOKS for file in data)

    def is_beside(file: InputFile) -> bool:
        if file.is_own_shard:
            return has_input
        if file.is_text:
            return texts_are_notes
        if file.extension in _WORKBOOKS:  # it makes no note of a text, since it may hold only figures
            return has_more_than_workbooks
        return bool(file.suffixes & _SIDE_TABLES and present - file.suffixes)

    return [replace(file, beside_data=True) if is_beside(file) else file for file in files]


def _is_own_page(file: InputFile) -> bool:
    with suppress(DataError):
        return is_own_page(read_head(file).data)
    return False


def _hold_data(files: list[InputFile]) -> bool:
    """Looks into the largest files for data that its name does not show, such as `part-0` or `lines.txt`."""
    if not any(file.size for file in files):
        return True  # an export with no records
    by_extension = defaultdict(list)
    for file in sorted(files, key=lambda file: -file.size):
        by_extension[PurePosixPath(file.path).suffix].append(file)
    return any(_is_data(file) for alike in by_extension.values() for file in alike[:FILES_SAMPLED])


def _is_data(file: InputFile) -> bool:
    try:
        chosen = choose_format(replace(file, named=False, beside_data=True), "utf-8")
    except (OwnPageDataError, ForeignDataError):
        return False
    except DataError:
        return not file.is_text  # damaged data
    return chosen is not None and chosen[0] is not WORKBOOK and bool(chosen[1].ascii)


def failed_feeds(folders: set[str], until: str | None, now: str) -> list[MissingInput]:
    """Lists the feeds that were failing at the time `until`, and the folders that fetch had left by then."""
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

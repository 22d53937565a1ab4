"""A folder of nights: its index, the links to earlier nights, and the claim that admits one night at a time.

A night chooses its earlier runs when its pipeline is built, which may be long before it runs. So it both
claims the folder of runs, and checks that no night has finished there since.
"""

import posixpath
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote

from beamsum.core.inputs import BusyDataError, DataError
from beamsum.transforms import storage
from beamsum.transforms.digest._previous import (
    EarlierRun,
    History,
    Night,
    history_of,
    in_time_order,
    open_run,
)
from beamsum.transforms.pages import (
    FEED,
    FRONT_PAGE,
    INDEX_FILES,
    INDEX_MARK,
    EarlierNight,
    Front,
    IndexedNight,
    headline_of,
    index_files,
)
from beamsum.transforms.storage import same_place
from beamsum.transforms.writing import MANIFEST, STAGING, OutputFolder

_HEADLINES = 3  # of each night
_NIGHTS_IN_FEED = 7

_MOST_LINKED = 90  # nights back; each costs the reading of a manifest

_CLAIM = "_beamsum_claim"  # not in the staging folder, which would make a folder of runs look like one run


def check_index(night: OutputFolder) -> None:
    """Refuses to replace a file of the user's own beside a night's folder."""
    for path in (storage.join(posixpath.dirname(night.path), name) for name in INDEX_FILES):
        if storage.is_file(path) and INDEX_MARK.encode() not in storage.read_bytes(path):
            raise DataError(
                f"{path} was not written by beamsum, and is in the index's way; move it elsewhere"
            )


def headlines_for_index(front: Front) -> list[dict[str, Any]]:
    """What a night's manifest records for the index, which then need not read any rows."""
    first = {story.group: headline_of(story) for story in front.shown[:_HEADLINES]}
    return [
        {
            "group": id,
            "headline": one.text,
            "language": one.language,
            "kind": one.kind,
            "written": one.is_written,
        }
        for id, one in first.items()
    ]


def update_index(manifest_path: str, night: OutputFolder, title: str) -> str:
    """Lists the nights that are beside this finished one now. Passes the path of its manifest on."""
    check_index(night)
    parent = posixpath.dirname(night.path)
    runs = in_time_order(history_of(parent, None, None).runs)[::-1]
    for name, content in index_files(title, list(map(_indexed, runs)), list(_feeds(runs[:_NIGHTS_IN_FEED]))):
        storage.replace_file(storage.join(parent, name), content, night.locate(STAGING))
    storage.delete_folder_if_empty(night.locate(STAGING))
    return manifest_path


def _indexed(run: EarlierRun) -> IndexedNight:
    manifest = OutputFolder(run.path).read_manifest(MANIFEST)
    stories, headlines = manifest.counts.get("summaries", 0), manifest.details.get("headlines", [])
    return IndexedNight(posixpath.basename(run.path), run.night.time, stories, headlines)


def _feeds(runs: list[EarlierRun]) -> Iterator[bytes]:
    for run in runs:
        with suppress(DataError):  # a night whose feed was deleted must not fail a later one
            yield storage.read_bytes(storage.join(run.path, FEED))


def runs_before(night: Night) -> Iterator[EarlierRun]:
    """The runs that a night goes on from, latest first, as far back as they are still there."""
    path = night.previous
    for _ in range(_MOST_LINKED):
        if path is None or (run := _open(path)) is None:
            return
        yield run
        path = run.night.previous
        # A folder of runs may have been moved since a manifest named one of them.
        beside = path and storage.join(posixpath.dirname(run.path), posixpath.basename(path))
        if path and beside and beside not in (path, run.path) and not OutputFolder(path).is_finished():
            path = beside


def links_to(runs: Iterable[EarlierRun], output: str) -> list[EarlierNight]:
    """Relative links, so that a folder of runs can be served from anywhere. Other stores get none."""
    return [
        EarlierNight(run.night.number, run.night.time, f"{_way(output, run.path)}/{FRONT_PAGE}")
        for run in runs
        if _root(run.path) == _root(output)
    ]


def _open(path: str) -> EarlierRun | None:
    with suppress(DataError):  # a damaged night only ends the links
        return open_run(OutputFolder(path))
    return None


def _root(path: str) -> list[str]:
    """The drive, or the file system and its bucket."""
    return path.split("/")[: 1 if storage.is_local(path) else 3]


def _way(start: str, end: str) -> str:
    return quote(posixpath.relpath(f"/{end}", f"/{start}"), errors="surrogateescape")


@contextmanager
def as_only_night(history: History, output: str) -> Iterator[None]:
    """Holds the folder of runs that a night both goes on from and adds to, or raises `BusyDataError`."""
    if history.folder is None or not same_place(history.folder, posixpath.dirname(output)):
        yield
        return
    with OutputFolder(history.folder).claimed(_CLAIM):
        _check_unchanged(history, history.folder, output)
        yield


def check_still_first(history: History, output: str) -> None:
    """Raises if `previous` was empty only because it is last night's folder, and that night ran late."""
    if history.folder and not history.runs and same_place(*map(posixpath.dirname, (history.folder, output))):
        _check_unchanged(history, history.folder, output)


def _check_unchanged(history: History, folder: str, output: str) -> None:
    if any(run not in history.runs for run in history_of(folder, output, None).runs):
        raise BusyDataError(f"another run has written to {folder} since this one began; run this night again")

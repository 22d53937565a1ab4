"""A folder of nights: the links to earlier nights, and the claim that admits one night at a time.

A night chooses its earlier runs when its pipeline is built, which may be long before it runs. So it both
claims the folder of runs, and checks that no night has finished there since.
"""

import json
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from urllib.parse import quote

from beamsum.core.inputs import BusyDataError, DataError
from beamsum.transforms import storage
from beamsum.transforms.digest._previous import EarlierRun, History, Night, history_of, open_run
from beamsum.transforms.pages import EarlierNight
from beamsum.transforms.storage import same_place
from beamsum.transforms.writing import MANIFEST, OutputFolder

PLACES = "_places.json"  # the page of each of an edition's stories

_MOST_LINKED = 90  # nights back; each costs the reading of a manifest

_CLAIM = "_beamsum_claim"  # not in the staging folder, which would make a folder of runs look like one run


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
    ways = ((run, way_to(run.path, output)) for run in runs)
    return [EarlierNight(run.night.number, run.night.time, run.path, way) for run, way in ways if way]


def way_to(folder: str, start: str) -> str | None:
    """A folder's address relative to another, unless they are on different stores."""
    way = posixpath.relpath(f"/{folder}", f"/{start}")
    return quote(way, errors="surrogateescape") if _root(folder) == _root(start) else None


def with_pages(nights: list[EarlierNight], wanted: set[tuple[int, str]]) -> list[EarlierNight]:
    """Looks up the page of each `wanted` story, which is given by its night's number and its id."""

    def pages_in(night: EarlierNight) -> dict[str, int]:
        ids, pages = [id for number, id in wanted if number == night.number], dict[str, int]()
        with suppress(DataError, ValueError):  # an earlier release has none, so its front page must do
            pages = json.loads(storage.read_bytes(storage.join(night.path, PLACES))) if ids else {}
        return {id: pages.get(id, 0) for id in ids}

    return [replace(night, pages=pages_in(night)) for night in nights]


def language_of(run: EarlierRun) -> str | None:
    """That of its pages, if it recorded one."""
    language: str | None = (
        OutputFolder(run.path).read_manifest(MANIFEST).details.get("edition", {}).get("language")
    )
    return language


def _open(path: str) -> EarlierRun | None:
    with suppress(DataError):  # a damaged night only ends the links
        return open_run(OutputFolder(path))
    return None


def _root(path: str) -> list[str]:
    """The drive, or the file system and its bucket."""
    return path.split("/")[: 1 if storage.is_local(path) else 3]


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

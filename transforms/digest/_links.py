"""The links from an edition's pages to those of earlier nights."""

import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote

from beamsum.core.inputs import DataError
from beamsum.transforms import storage
from beamsum.transforms.digest._previous import EarlierRun, Night, open_run
from beamsum.transforms.pages import FRONT_PAGE, EarlierNight
from beamsum.transforms.writing import OutputFolder

_MOST_LINKED = 90  # nights back; each costs the reading of a manifest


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

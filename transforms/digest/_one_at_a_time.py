"""Keeps two nights from going on from one run at once, since each would tell the same stories as new.

A night chooses its earlier runs when its pipeline is built, which may be long before it runs. So it both
claims the folder of runs, and checks that no night has finished there since.
"""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager

from beamsum.core.inputs import BusyDataError
from beamsum.transforms.digest._previous import History, history_of
from beamsum.transforms.storage import same_place
from beamsum.transforms.writing import OutputFolder

_CLAIM = "_beamsum_claim"  # not in the staging folder, which would make a folder of runs look like one run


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

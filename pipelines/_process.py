"""How the command and its workers set up their own processes."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 50_000  # between two collections. Python's 700 costs a digest a tenth of its time


@contextmanager
def collecting_seldom() -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(_NEW_OBJECTS, *before[1:])
    try:
        yield
    finally:
        gc.set_threshold(*before)


@contextmanager
def as_own_process() -> Iterator[None]:
    """For a process that does nothing else, and ends after this."""
    # Before NumPy and SciPy load. Each would start a thread for every core, which beamsum never uses.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    yield
    gc.freeze()  # or Python searches all the libraries' objects for garbage as it exits

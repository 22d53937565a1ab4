"""A claim that one process holds at a time, and that needs no cleaning if it dies: a lock, or else a lease.

A lease is for a file system that has no locks, such as an object store. Its holder keeps a file named
`<holder>.<beat>` in a folder, and raises the number every few seconds. Whoever finds such a file must learn
whether its holder is alive:

- A holder on the same machine also has a lock in the temporary folder, which answers at once.
- Any other is watched. A new number means that it is alive, and a long silence that it is dead. No two
  machines' clocks are compared.
"""

import errno
import itertools
import os
import re
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from filelock import lock_descriptor

from beamsum.core.inputs import DataError
from beamsum.transforms.storage._files import delete_files, delete_folder_if_empty, list_files, write_bytes
from beamsum.transforms.storage._paths import is_local, join

_TRIES = 5

_BEAT_SECONDS = 5.0
_SILENCE_SECONDS = 30.0
_LOOK_SECONDS = 1.0
_BEAT = re.compile(r"/(?P<holder>[0-9a-f]{32})\.\d+\Z")

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)  # what some network disks answer


class BusyError(Exception):
    """Another holder is alive."""


@contextmanager
def _locked(path: str) -> Iterator[None]:
    """Holds the lock, or raises `BusyError` at once. Unlike `filelock.FileLock`, it leaves no file behind."""
    with _open_locked(path) as file:
        try:
            yield
        finally:
            if os.name == "nt":  # Windows removes only a file that nobody has open
                file.close()
            with suppress(OSError):
                os.remove(path)  # while it is locked, so that nobody locks a file that is about to go


def _open_locked(path: str) -> BinaryIO:
    for _ in range(_TRIES):
        # The last holder may remove the file, and its folder, between any two of these steps.
        with suppress(FileNotFoundError), ExitStack() as on_failure:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            file = on_failure.enter_context(open(path, "ab"))
            if not lock_descriptor(file.fileno(), blocking=False):
                raise BusyError
            if os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                on_failure.pop_all()
                return file
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))


@contextmanager
def _leased(folder: str) -> Iterator[None]:
    """Holds the claim whose files are in `folder`, or raises `BusyError`."""
    holder = uuid.uuid4().hex
    _outlast(folder, {rival for rival in _beats(folder).values() if not _died_here(folder, rival)})
    with ExitStack() as held:
        with suppress(OSError):  # without it, this machine's runs watch the beats as others do
            held.enter_context(_locked(_lock_of(holder)))
        held.callback(_withdraw, folder, holder)
        _beat(folder, holder, 0)

        # Of two that came at the same moment, at least one sees the other now. The greater name gives way.
        rivals = set(_beats(folder).values()) - {holder}
        if any(rival < holder for rival in rivals):
            raise BusyError
        _outlast(folder, rivals)

        stop = threading.Event()
        heart = threading.Thread(target=_keep_beating, args=[folder, holder, stop], daemon=True)
        heart.start()
        held.callback(heart.join)
        held.callback(stop.set)
        yield


def _beats(folder: str) -> dict[str, str]:
    """The holder of each file that is there now."""
    return {path: found["holder"] for path in list_files(folder) if (found := _BEAT.search(path))}


def _beats_of(folder: str, holders: set[str]) -> set[str]:
    return {path for path, holder in _beats(folder).items() if holder in holders} if holders else set()


def _lock_of(holder: str) -> str:
    return os.path.join(tempfile.gettempdir(), f"beamsum-{holder}.lock")


def _died_here(folder: str, rival: str) -> bool:
    """Removes the claim of a holder that died on this machine. Raises `BusyError` if it lives here."""
    if os.path.exists(_lock_of(rival)):
        with suppress(OSError), _locked(_lock_of(rival)):  # another user's lock may not open
            delete_files(list(_beats_of(folder, {rival})))
            return True
    return False


def _outlast(folder: str, rivals: set[str]) -> None:
    """Waits until the rivals have left or stayed silent for long. Raises `BusyError` if one beats."""
    first = latest = _beats_of(folder, rivals)
    deadline = time.monotonic() + _SILENCE_SECONDS
    while latest and time.monotonic() < deadline:
        time.sleep(_LOOK_SECONDS)
        latest = _beats_of(folder, rivals)
        if latest - first:
            raise BusyError
    delete_files(list(latest))


def _beat(folder: str, holder: str, number: int) -> None:
    """Each beat is a new file, because HDFS cannot write over one."""
    write_bytes(join(folder, f"{holder}.{number}"), b"A beamsum run is writing to this folder.\n")
    if number:
        delete_files([join(folder, f"{holder}.{number - 1}")])


def _keep_beating(folder: str, holder: str, stop: threading.Event) -> None:
    numbers = itertools.count(1)
    while not stop.wait(_BEAT_SECONDS):
        with suppress(DataError):  # the next beat may get through
            _beat(folder, holder, next(numbers))


def _withdraw(folder: str, holder: str) -> None:
    with suppress(DataError):  # what is left counts as a dead run's
        delete_files(list(_beats_of(folder, {holder})))


@contextmanager
def claimed(folder: str) -> Iterator[None]:
    """Holds the claim, or raises `BusyError`. `folder` is for the claim's own files, and goes with them."""
    with ExitStack() as held:
        held.callback(delete_folder_if_empty, folder)
        if not (is_local(folder) and _lock(join(folder, "lock"), held)):
            held.enter_context(_leased(folder))
        yield


def _lock(path: str, held: ExitStack) -> bool:
    """Takes the lock, or says that the disk has none."""
    try:
        held.enter_context(_locked(path))
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        delete_files([path])
        return False
    return True

"""The operating system's lock on a local file. It ends with its process, however that ends."""

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from filelock import lock_descriptor

_TRIES = 5


class BusyError(Exception):
    """Another holder is alive."""


@contextmanager
def locked(path: str) -> Iterator[None]:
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

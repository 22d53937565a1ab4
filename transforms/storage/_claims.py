"""A claim that one process holds at a time, and that needs no cleaning if that process dies."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from beamsum.transforms.storage._files import delete_files, delete_folder_if_empty
from beamsum.transforms.storage._leases import leased
from beamsum.transforms.storage._locks import locked
from beamsum.transforms.storage._paths import is_local, join

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)  # what some network disks answer


@contextmanager
def claimed(folder: str) -> Iterator[None]:
    """Holds the claim, or raises `BusyError`. `folder` is for the claim's own files, and goes with them."""
    with ExitStack() as held:
        held.callback(delete_folder_if_empty, folder)
        if not (is_local(folder) and _lock(join(folder, "lock"), held)):
            held.enter_context(leased(folder))
        yield


def _lock(path: str, held: ExitStack) -> bool:
    """Takes the lock, or says that the disk has none."""
    try:
        held.enter_context(locked(path))
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        delete_files([path])
        return False
    return True

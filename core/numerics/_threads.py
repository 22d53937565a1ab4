"""BLAS on one thread. On matrices this small more threads only burn CPU, and can change the last digits."""

import sys
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import OpenBLASController, ThreadpoolController


class _SharedLimit:
    """BLAS has one thread count for the whole process, in which Beam runs bundles side by side.

    So the limit counts those who hold it, and only the last to leave puts the old counts back.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._holders = 0
        self._old_counts: dict[Any, int] = {}

    def __enter__(self) -> None:
        with self._lock:
            for blas in _libraries("scipy.linalg" in sys.modules):
                if (count := blas.get_num_threads()) != 1:
                    self._old_counts.setdefault(blas, count)
                    _set_count(blas, 1)
            self._holders += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._holders -= 1
            while self._old_counts and not self._holders:
                _set_count(*self._old_counts.popitem())


_LIMIT = _SharedLimit()


def one_thread() -> _SharedLimit:
    """Like `threadpool_limits`, but safe among threads, and without its slow survey of the libraries."""
    return _LIMIT


def _set_count(blas: Any, count: int) -> None:
    blas.set_num_threads(count)
    # Newer threadpoolctl ignores every thread but the first that set a count, until that one lets go.
    if hasattr(OpenBLASController, "clear_controlling_thread"):
        OpenBLASController.clear_controlling_thread()


@cache
def _libraries(with_scipy: bool) -> list[Any]:
    """SciPy is imported late and brings a BLAS of its own, so the libraries are looked up again then."""
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)

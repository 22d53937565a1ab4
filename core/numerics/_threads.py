"""BLAS on one thread. On matrices this small more threads only burn CPU, and can change the last digits."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    """Like `threadpool_limits`, without its survey of the libraries, which is slow beside one article."""
    counts = [(blas, blas.get_num_threads()) for blas in _libraries("scipy.linalg" in sys.modules)]
    threaded = [(blas, count) for blas, count in counts if count != 1]
    for blas, _ in threaded:
        blas.set_num_threads(1)
    try:
        yield
    finally:
        for blas, count in threaded:
            blas.set_num_threads(count)


@cache
def _libraries(with_scipy: bool) -> list[Any]:
    """SciPy is imported late and brings a BLAS of its own, so the libraries are looked up again then."""
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)

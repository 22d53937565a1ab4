"""BLAS on one thread. On matrices this small more threads only burn CPU, and can change the last digits."""

import sys
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[Any]:
    limit: AbstractContextManager[Any] = _blas("scipy.linalg" in sys.modules).limit(limits=1)
    return limit


@cache
def _blas(with_scipy: bool) -> ThreadpoolController:
    """SciPy is imported late and brings a BLAS of its own, so the libraries are looked up again then."""
    return ThreadpoolController().select(user_api="blas")

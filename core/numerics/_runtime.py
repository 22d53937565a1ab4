"""How numeric code runs: its inner loops as kernels, and BLAS on one thread.

Numba compiles a kernel on first use, and then loads it from its cache. A first run waits for that, so a
kernel is written for a quick compiler: plain loops over arrays and named tuples, with no array arithmetic,
sort or dictionary. `NUMBA_DISABLE_JIT=1` runs kernels as Python, to debug.
"""

import inspect
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np
from numba import config, njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable
from threadpoolctl import OpenBLASController, ThreadpoolController

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compiles a function. It may call other kernels."""
    if config.DISABLE_JIT:  # as in compiled code, a hash wraps around and a division by zero does not warn
        return np.errstate(all="ignore")(function)
    function.__qualname__ += f"_{_digest_of_imports(function)}"  # which names its file in the cache
    compiled = njit(function, **_OPTIONS)
    with suppress(RuntimeError):  # no folder can be written to, so each process compiles for itself
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own first imports all that a compiler needs, SciPy too. That is a third of a short run."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def for_kernels(function: Function) -> Function:
    """Lets kernels call a function, which otherwise stays plain Python and is quicker to compile."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def _digest_of_imports(function: Callable[..., Any]) -> str:
    """Numba notices when a kernel's own file changes, but not a constant or a function that it imports."""
    digest = blake2b(digest_size=4)
    for name, value in function.__globals__.items():
        module = getattr(value, "__module__", None) or ""
        if isinstance(value, int | float):
            digest.update(f"{name}={value}".encode())
        elif callable(value) and module.startswith("beamsum.") and module != function.__module__:
            digest.update(
                value.__qualname__.encode() + _digest_of_file(inspect.getfile(inspect.unwrap(value)))
            )
    return digest.hexdigest()


@cache
def _digest_of_file(path: str) -> bytes:
    return blake2b(Path(path).read_bytes()).digest()


class _Notice(event.Listener):  # type: ignore[misc]
    """Says once why the process is waiting."""

    is_given = False

    def on_start(self, compiling: Any) -> None:
        if not self.is_given and compiling.data["dispatcher"].__module__.startswith("beamsum."):
            self.is_given = True
            logging.getLogger("beamsum").warning(
                "beamsum is compiling its inner loops, which takes some seconds. Later runs reuse them."
            )

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Notice())


class _SharedLimit:
    """On matrices this small more threads only burn CPU, and can change the last digits.

    BLAS has one thread count for the whole process, in which Beam runs bundles side by side. So the limit
    counts those who hold it, and only the last to leave puts the old counts back.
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

"""Kernels: the inner loops, which Numba compiles on first use and then loads from its cache.

A first run waits for them, so a kernel is written for a quick compiler: plain loops over arrays and named
tuples, with no array arithmetic, sort or dictionary. `NUMBA_DISABLE_JIT=1` runs them as Python, to debug.
"""

import inspect
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import config, njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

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

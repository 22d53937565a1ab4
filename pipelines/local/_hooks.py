"""Two changes to how Beam runs within the command's own processes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from types import FunctionType, MethodType
from typing import Any
from unittest.mock import patch

import grpc
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.transforms import core

_EVERY_INTERFACE = ("[::]", "0.0.0.0", "")


@cache
def remember_signatures() -> None:
    """From now on, Beam inspects each method of a `DoFn` class once.

    It would do so thirty times for each step, which is two fifths of the time that a small digest takes.
    """
    inspect_anew = getattr(core, "get_function_args_defaults", None)
    if inspect_anew is None:
        return  # which is only slower

    @lru_cache(maxsize=1024)
    def of_method(function: Callable[..., Any]) -> Any:
        return inspect_anew(MethodType(function, object()))

    def arguments_and_defaults(function: Callable[..., Any]) -> Any:
        if isinstance(function, MethodType) and isinstance(function.__func__, FunctionType):
            return tuple(map(list, of_method(function.__func__)))
        return inspect_anew(function)

    core.get_function_args_defaults = arguments_and_defaults


def can_listen_on_loopback() -> bool:
    """Whether the engine still opens its ports by the two calls that `servers_on_loopback` takes over."""
    opening = getattr(getattr(worker_handlers, "GrpcServer", None), "__init__", None)
    names = getattr(getattr(opening, "__code__", None), "co_names", ())
    return getattr(worker_handlers, "grpc", None) is grpc and {"grpc", "server", "add_insecure_port"} <= set(
        names
    )


@contextmanager
def servers_on_loopback() -> Iterator[None]:
    """Within this, a gRPC server that asks for a port on every interface gets one on loopback.

    The direct engine spells `[::]:0` in `worker_handlers` and `local_job_service`, and has no setting for it.
    """
    make_server = grpc.server

    def make_loopback_server(*arguments: Any, **settings: Any) -> Any:
        server = make_server(*arguments, **settings)
        add_port = server.add_insecure_port
        server.add_insecure_port = lambda address: add_port(_on_loopback(address))
        return server

    with patch.object(grpc, "server", make_loopback_server):
        yield


def _on_loopback(address: str) -> str:
    host, _, port = address.rpartition(":")
    return f"localhost:{port}" if host in _EVERY_INTERFACE else address

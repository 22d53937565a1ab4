"""Beam's direct engine, set up for an unattended command."""

import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache, lru_cache
from types import FunctionType, MethodType
from typing import Any
from unittest.mock import patch

import grpc
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions
from apache_beam.pipeline import Pipeline
from apache_beam.portability.api import beam_provision_api_pb2
from apache_beam.runners.portability.fn_api_runner import fn_runner, worker_handlers
from apache_beam.runners.portability.portable_runner import JobServiceHandle
from apache_beam.transforms import core
from apache_beam.transforms.environments import SubprocessSDKEnvironment

# When a local worker dies, the direct engine raises in the thread that started it, and in those that read it.
_WORKER_THREAD = "run_worker"
_WORKER_READER_THREADS = ("beam_control_read", "read_grpc_client_inputs")
_EVERY_INTERFACE = ("[::]", "0.0.0.0", "")
_OPEN_PORTS = (
    "with this version of Beam, beamsum cannot keep its workers' ports on this machine. "
    "Leave out --workers, or upgrade beamsum."
)
_IN_MEMORY = (
    "Warning: with this version of Beam, beamsum cannot keep shuffles on disk, so a large job needs much "
    "more memory. A later beamsum may."
)
_WORKER_LOST = (
    "a worker process died, so the run is not finished. "
    "If the system killed it for lack of memory, use fewer --workers."
)


class Refusal(Exception):
    """The engine cannot do safely what it was asked for."""


class DirectEngine(fn_runner.FnApiRunner):
    """`FnApiRunner`, which `DirectRunner` falls back to after it has tried to download Prism.

    Left to itself it does not tell worker processes the options, such as an S3 endpoint, cannot start them
    from a path with a space in it, listens for them on every network interface, and waits for ever when
    one dies. The process then ends on the spot, so the engine itself must report that, by `fail`.
    """

    # Reports a cause and a message, and gives the exit status. Beam makes the engine, so a command sets this.
    fail: Callable[[str, str], int] = staticmethod(lambda cause, message: 1)

    def run_pipeline(self, pipeline: Pipeline, options: PipelineOptions) -> fn_runner.RunnerResult:
        direct = options.view_as(DirectOptions)
        opens_ports = direct.direct_running_mode not in (None, "in_memory")
        if opens_ports and not can_listen_on_loopback():
            raise Refusal(_OPEN_PORTS)
        with servers_on_loopback(), _shuffles():
            if direct.direct_running_mode == "multi_processing":
                return self._run_on_workers(pipeline, options)
            return super().run_pipeline(pipeline, options)

    def _run_on_workers(self, pipeline: Pipeline, options: PipelineOptions) -> fn_runner.RunnerResult:
        direct = options.view_as(DirectOptions)
        encoded = JobServiceHandle.encode_pipeline_options(options.get_all_options(drop_default=True))
        provision = beam_provision_api_pb2.ProvisionInfo(pipeline_options=encoded)
        worker = [sys.executable, "-P", "-m", "beamsum.pipelines._worker", str(os.getpid())]
        command = subprocess.list2cmdline(worker) if os.name == "nt" else shlex.join(["exec", *worker])
        engine = fn_runner.FnApiRunner(
            default_environment=SubprocessSDKEnvironment.from_command_string(command),
            provision_info=fn_runner.ExtendedProvisionInfo(provision),
        )
        direct.direct_running_mode = None  # or Beam puts its own command in place of that one
        try:
            with _exiting_if_a_worker_dies(self.fail):
                return engine.run_pipeline(pipeline, options)
        finally:
            direct.direct_running_mode = "multi_processing"


def _shuffles() -> AbstractContextManager[None]:
    """Keeps shuffles on disk if Beam has all that this takes over, and otherwise leaves them in memory."""
    with suppress(ImportError):
        from beamsum.pipelines.local._shuffles_on_disk import fits_this_beam, shuffles_on_disk

        if fits_this_beam():
            return shuffles_on_disk()
    print(_IN_MEMORY, file=sys.stderr)
    return nullcontext()


@contextmanager
def _exiting_if_a_worker_dies(fail: Callable[[str, str], int]) -> Iterator[None]:
    """Beam raises only in the thread that watched the worker, and no exception would unblock the others."""
    first = threading.Lock()

    def on_exception(failure: threading.ExceptHookArgs) -> None:
        thread = failure.thread.name if failure.thread else None
        if thread == _WORKER_THREAD:
            first.acquire()  # one message, however many workers end
            interrupted = str(failure.exc_value).endswith(f"return code -{signal.SIGINT:d}")
            cause, message = ("interrupted", "interrupted") if interrupted else ("worker_lost", _WORKER_LOST)
            os._exit(fail(cause, message))
        elif thread not in _WORKER_READER_THREADS:  # the same news, sooner
            previous(failure)

    previous, threading.excepthook = threading.excepthook, on_exception
    try:
        yield
    finally:
        threading.excepthook = previous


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
    has_the_calls = {"grpc", "server", "add_insecure_port"}.issubset(names)
    return has_the_calls and getattr(worker_handlers, "grpc", None) is grpc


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

"""Beam's direct engine, set up for an unattended command."""

import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions
from apache_beam.pipeline import Pipeline
from apache_beam.portability.api import beam_provision_api_pb2
from apache_beam.runners.portability.fn_api_runner import fn_runner
from apache_beam.runners.portability.portable_runner import JobServiceHandle
from apache_beam.transforms.environments import SubprocessSDKEnvironment

from beamsum.pipelines.local._hooks import can_listen_on_loopback, servers_on_loopback

# When a local worker dies, the direct engine raises in the thread that started it, and in those that read it.
_WORKER_THREAD = "run_worker"
_WORKER_READER_THREADS = ("beam_control_read", "read_grpc_client_inputs")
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
            return self._run(pipeline, options)

    def _run(self, pipeline: Pipeline, options: PipelineOptions) -> fn_runner.RunnerResult:
        direct = options.view_as(DirectOptions)
        if direct.direct_running_mode != "multi_processing":
            return super().run_pipeline(pipeline, options)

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

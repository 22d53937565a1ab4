"""Beam's direct engine, set up for an unattended command."""

import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions
from apache_beam.pipeline import Pipeline
from apache_beam.portability.api import beam_provision_api_pb2
from apache_beam.runners.portability.fn_api_runner import fn_runner
from apache_beam.runners.portability.portable_runner import JobServiceHandle
from apache_beam.transforms.environments import SubprocessSDKEnvironment

from beamsum.pipelines._closing import Closing
from beamsum.transforms.plumbing import (
    WORKER_READER_THREADS,
    WORKER_THREAD,
    servers_on_loopback,
    shuffles_on_disk,
)

_WORKER_LOST = (
    "a worker process died, so the run is not finished. "
    "If the system killed it for lack of memory, use fewer --workers."
)


class DirectEngine(fn_runner.FnApiRunner):
    """`FnApiRunner`, which `DirectRunner` falls back to after it has tried to download Prism.

    Left to itself it does not tell worker processes the options, such as an S3 endpoint, cannot start them
    from a path with a space in it, listens for them on every network interface, and waits for ever when
    one dies. The process then ends on the spot, so the engine itself must report that to `closing`.
    """

    closing = Closing("run", as_json=False)  # Beam makes the engine, so a command sets its own afterwards

    def run_pipeline(self, pipeline: Pipeline, options: PipelineOptions) -> fn_runner.RunnerResult:
        with servers_on_loopback(), shuffles_on_disk():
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
            with _exiting_if_a_worker_dies(self.closing):
                return engine.run_pipeline(pipeline, options)
        finally:
            direct.direct_running_mode = "multi_processing"


@contextmanager
def _exiting_if_a_worker_dies(closing: Closing) -> Iterator[None]:
    """Beam raises only in the thread that watched the worker, and no exception would unblock the others."""
    first = threading.Lock()

    def on_exception(failure: threading.ExceptHookArgs) -> None:
        thread = failure.thread.name if failure.thread else None
        if thread == WORKER_THREAD:
            first.acquire()  # one message, however many workers end
            interrupted = str(failure.exc_value).endswith(f"return code -{signal.SIGINT:d}")
            cause, message = ("interrupted", "interrupted") if interrupted else ("worker_lost", _WORKER_LOST)
            os._exit(closing.fail(cause, message))
        elif thread not in WORKER_READER_THREADS:  # the same news, sooner
            previous(failure)

    previous, threading.excepthook = threading.excepthook, on_exception
    try:
        yield
    finally:
        threading.excepthook = previous

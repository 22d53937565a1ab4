"""Holds a context for as long as a pipeline runs.

Beam tells a transform neither when its pipeline starts nor when it fails. So this wraps the `run` method of
that one pipeline, and the `wait_until_finish` of its result.
"""

import atexit
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.runner import PipelineResult, PipelineState

_SECONDS_PER_POLL = 10


def is_dry_run(options: PipelineOptions) -> bool:
    """Whether running a pipeline only builds its graph."""
    flags = options.get_all_options()
    return bool(flags.get("dry_run") or flags.get("template_location"))


def while_running(pipeline: beam.Pipeline, context: Callable[[], AbstractContextManager[None]]) -> None:
    """Enters the context when the pipeline is run, and leaves it when the job or this process ends."""
    run = pipeline.run

    def run_within(*arguments: Any, **settings: Any) -> PipelineResult:
        if is_dry_run(pipeline.options):
            return run(*arguments, **settings)
        with ExitStack() as held:
            held.enter_context(context())
            result = run(*arguments, **settings)
            if not _has_ended(result):  # the job goes on elsewhere
                _hold_until_the_end(result, held.pop_all())
            return result

    pipeline.run = run_within


def _has_ended(result: PipelineResult) -> bool:
    with suppress(Exception):  # the job goes on while its runner cannot be reached
        return bool(PipelineState.is_terminal(result.state))
    return False


def _hold_until_the_end(result: PipelineResult, held: ExitStack) -> None:
    wait, left, leaving = result.wait_until_finish, threading.Event(), threading.Lock()
    held.callback(left.set)

    def leave() -> None:
        with leaving:  # so the process does not exit while the thread is halfway
            held.close()

    def wait_and_leave(*arguments: Any, **settings: Any) -> Any:
        try:
            state = wait(*arguments, **settings)
        except BaseException:
            with leaving, held.pop_all():  # so the context learns of the failure
                raise
        if state is None or PipelineState.is_terminal(state):  # or else the caller's time ran out
            leave()
        return state

    def leave_if_nobody_waits() -> None:
        while not left.wait(_SECONDS_PER_POLL):
            if _has_ended(result):
                leave()

    result.wait_until_finish = wait_and_leave
    threading.Thread(target=leave_if_nobody_waits, daemon=True).start()
    atexit.register(leave)

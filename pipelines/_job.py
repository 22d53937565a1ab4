"""Makes a command's pipeline, runs it, and shows its progress on standard error."""

import argparse
import os
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions, TestOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.runners.runner import PipelineState
from tqdm import tqdm

from beamsum.core.inputs import DataError
from beamsum.pipelines._closing import Closing, Failure, warn, wrong_usage
from beamsum.pipelines._runner import pipeline_options, use_workers, workers_for
from beamsum.pipelines.local import DirectEngine, Refusal, remember_signatures
from beamsum.transforms.writing import Manifest, Output

_MARKS_PER_WRITE = 20
_SECONDS_PER_REFRESH = 0.25
# Lines come at doubling intervals, so that a short run has none and a long one does not flood its log.
_SECONDS_TO_FIRST_LINE, _MOST_SECONDS_PER_LINE = 10, 60


def new_pipeline(args: argparse.Namespace, beam_args: list[str]) -> beam.Pipeline:
    """A command's pipeline. Making it also gives Beam's file systems their options."""
    remember_signatures()
    with wrong_usage():
        pipeline = beam.Pipeline(options=pipeline_options(beam_args, getattr(args, "workers", None)))
    if isinstance(pipeline.runner, DirectEngine):
        pipeline.runner.fail = args.closing.fail
    return pipeline


def on_one_worker_with_a_writer(args: argparse.Namespace) -> None:
    """Each process would have a cap of its own, and the writer sets the pace anyway."""
    if args.writer and args.workers not in (None, 1):
        warn(
            "with a writer there is one worker; --writer-concurrency sets how many requests are open at once"
        )
        args.workers = None


def choose_workers(
    args: argparse.Namespace, pipeline: beam.Pipeline, estimate_records: Callable[[], int]
) -> Callable[[], int]:
    """Settles `--workers auto` by the estimate. Gives that again, in a form that is made at most once."""

    @cache
    def expected() -> int:
        with suppress(DataError):  # the pipeline is about to say the same
            return estimate_records()
        return 0

    if args.workers == "auto":
        use_workers(pipeline.options, workers_for(expected()))
    return expected


def is_dry_run(pipeline: beam.Pipeline) -> bool:
    """Whether running it only builds its graph."""
    view = pipeline.options.view_as
    return bool(view(GoogleCloudOptions).template_location or view(TestOptions).dry_run)


def execute(pipeline: beam.Pipeline, closing: Closing, output: Output | None = None) -> bool:
    """Runs a pipeline to its end, with its output held. A dry run closes the command, and gives False."""
    if is_dry_run(pipeline):
        pipeline.run()
        closing.succeed(
            "The job graph was built. This was a dry run, so nothing was written.", {}, skipped=True
        )
        return False
    with output.held() if output else nullcontext():
        try:
            result = pipeline.run()
        except Refusal as refusal:
            raise Failure(str(refusal)) from None
        result.wait_until_finish()
        if result.state != PipelineState.DONE:
            raise Failure(f"the job ended as {result.state}")
    return True


def skip(args: argparse.Namespace, finished: Manifest, state: str = "already holds this run") -> None:
    """Closes a command whose work was done before."""
    line = f"{args.output} {state}, so there is nothing to do."
    args.closing.succeed(line, finished.counts, skipped=True)


def with_reasons(outcome: str, reasons: Mapping[str, int]) -> str:
    """Words the counts of an outcome's reasons, as in "3 rejected (2 empty_text, 1 invalid_json)"."""
    each = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
    return f"{sum(reasons.values()):,} {outcome}" + (f" ({each})" if each else "")


@contextmanager
def progress_shown(
    pipeline: beam.Pipeline, steps: Mapping[str, list[beam.PCollection[Any]]], expected: Callable[[], int]
) -> Iterator[None]:
    """Counts the `expected` records as they pass each step. On a cluster it can only tell the time.

    A step's name follows its count, as in "12 read". The direct engine reports nothing until it ends, so the
    workers append their counts to a temporary file.
    """
    log, done = None, threading.Event()
    with ExitStack() as cleanup:
        if isinstance(pipeline.runner, FnApiRunner):
            with suppress(OSError):  # such as a container with no folder to write in
                folder = cleanup.enter_context(tempfile.TemporaryDirectory())
                log = _Log(os.path.join(folder, "marks"), list(steps), expected)
        if log:
            for number, (step, parts) in enumerate(steps.items()):
                for n, part in enumerate(parts):
                    _ = part | f"Show{step.title()}{n}" >> beam.ParDo(_Mark(log.path, number))
        show = _draw_bar if log and sys.stderr.isatty() else _print_lines
        showing = threading.Thread(target=show, args=[log, done], daemon=True)
        showing.start()
        cleanup.callback(showing.join)
        cleanup.callback(done.set)
        yield


@dataclass
class _Log:
    """A file with one byte, the number of a step, for each record that has passed it."""

    path: str
    steps: list[str]
    expected: Callable[[], int]
    marks: Counter[int] = field(default_factory=Counter)

    def state(self) -> tuple[float, str]:
        """Reads the new marks. Gives the share of the work that is done, and the counts in words."""
        with suppress(OSError), open(self.path, "rb") as file:
            file.seek(self.marks.total())
            self.marks.update(file.read())
        words = ", ".join(f"{self.marks[number]:,} {step}" for number, step in enumerate(self.steps))
        return self.marks.total() / (len(self.steps) * max(self.expected(), *self.marks.values(), 1)), words


def _draw_bar(log: _Log, done: threading.Event) -> None:
    shape = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"
    with tqdm(total=1, desc="starting", bar_format=shape, leave=False, dynamic_ncols=True) as bar:
        is_done = False
        while not is_done:
            is_done = done.wait(_SECONDS_PER_REFRESH)
            bar.n, counts = log.state()
            bar.set_description_str(counts)


def _print_lines(log: _Log | None, done: threading.Event) -> None:
    start, wait = time.monotonic(), _SECONDS_TO_FIRST_LINE
    while not done.wait(wait):
        state = "{1}, about {0:.0%}".format(*log.state()) if log else "the job is running"
        elapsed = timedelta(seconds=round(time.monotonic() - start))
        print(f"Progress after {elapsed}: {state}.", file=sys.stderr, flush=True)
        wait = min(2 * wait, _MOST_SECONDS_PER_LINE)


class _Mark(beam.DoFn):
    """Appends to the log. An element is a record, a group of `documents`, or a number of records."""

    def __init__(self, log: str, step: int) -> None:
        self._log = log
        self._mark = bytes([step])
        self._pending = 0

    def process(self, element: Any) -> Iterator[None]:
        self._pending += (
            element if isinstance(element, int) else len(getattr(element, "documents", [element]))
        )
        if self._pending >= _MARKS_PER_WRITE:
            self.finish_bundle()
        return iter(())

    def finish_bundle(self) -> None:
        with suppress(OSError), open(self._log, "ab") as log:  # a full disk here must not end the run
            log.write(self._mark * self._pending)
        self._pending = 0

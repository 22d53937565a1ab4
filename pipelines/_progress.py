"""A run's progress on standard error: a bar on a terminal, and otherwise a line now and then.

The direct engine reports nothing until it ends, so the workers append their counts to a temporary file.
"""

import os
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import apache_beam as beam
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from tqdm import tqdm

_MARKS_PER_WRITE = 20
_SECONDS_PER_REFRESH = 0.25
# Lines come at doubling intervals, so that a short run has none and a long one does not flood its log.
_SECONDS_TO_FIRST_LINE, _MOST_SECONDS_PER_LINE = 10, 60


@contextmanager
def progress_shown(
    pipeline: beam.Pipeline, steps: Mapping[str, list[beam.PCollection[Any]]], expected: Callable[[], int]
) -> Iterator[None]:
    """Counts the `expected` records as they pass each step. On a cluster it can only tell the time.

    A step's name follows its count, as in "12 read".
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

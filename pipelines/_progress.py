"""A run's progress on standard error: a bar on a terminal, and otherwise a line now and then.

The direct engine reports nothing until it ends, so the workers append their counts to a temporary file.
"""

import os
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from datetime import timedelta
from typing import Any, Self

import apache_beam as beam
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from tqdm import tqdm

from beamsum.core.inputs import DataError

_MARKS_PER_WRITE = 20
_SECONDS_PER_REFRESH = 0.25
# Lines come at doubling intervals, so that a short run has none and a long one does not flood its log.
_SECONDS_TO_FIRST_LINE, _MOST_SECONDS_PER_LINE = 10, 60


class Progress:
    """Counts the records that pass each watched step. On a cluster it can only tell the time."""

    def __init__(self, pipeline: beam.Pipeline) -> None:
        self._cleanup = ExitStack()
        self._done = threading.Event()
        self._steps: list[str] = []
        self._log: str | None = None
        self._counts = Counter[int]()
        if isinstance(pipeline.runner, FnApiRunner):
            with suppress(OSError):  # such as a container with no folder to write in
                self._log = os.path.join(self._cleanup.enter_context(tempfile.TemporaryDirectory()), "marks")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()
        self._cleanup.close()

    def watch(self, parts: list[beam.PCollection[Any]], step: str, records_in: Callable[[Any], int]) -> None:
        """Counts the records in some collections. `step` follows their number, as in "12 read"."""
        if self._log:
            for number, part in enumerate(parts):
                mark = _Mark(self._log, len(self._steps), records_in)
                _ = part | f"Show{step.title()}{number}" >> beam.ParDo(mark)
            self._steps.append(step)

    def show(self, estimate_records: Callable[[], int]) -> None:
        """Starts to show the watched steps, each of which every record is expected to pass."""
        has_bar = self._log and sys.stderr.isatty()
        showing = threading.Thread(
            target=self._draw_bar if has_bar else self._print_lines, args=[estimate_records], daemon=True
        )
        showing.start()
        self._cleanup.callback(showing.join)

    def _draw_bar(self, estimate_records: Callable[[], int]) -> None:
        expected = expected_records(estimate_records)
        shape = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"
        with tqdm(total=1, desc="starting", bar_format=shape, leave=False, dynamic_ncols=True) as bar:
            is_done = False
            while not is_done:
                is_done = self._done.wait(_SECONDS_PER_REFRESH)
                bar.n, counts = self._state(expected)
                bar.set_description_str(counts)

    def _print_lines(self, estimate_records: Callable[[], int]) -> None:
        start, wait, expected = time.monotonic(), _SECONDS_TO_FIRST_LINE, None
        while not self._done.wait(wait):
            state = "the job is running"
            if self._log:
                expected = expected_records(estimate_records) if expected is None else expected
                share, counts = self._state(expected)
                state = f"{counts}, about {share:.0%}"
            elapsed = timedelta(seconds=round(time.monotonic() - start))
            print(f"Progress after {elapsed}: {state}.", file=sys.stderr, flush=True)
            wait = min(2 * wait, _MOST_SECONDS_PER_LINE)

    def _state(self, expected: int) -> tuple[float, str]:
        """Reads the new marks. Gives the share of the work that is done, and the counts in words."""
        with suppress(OSError), open(str(self._log), "rb") as log:
            log.seek(self._counts.total())
            self._counts.update(log.read())
        counts = [self._counts[number] for number in range(len(self._steps))]
        words = ", ".join(f"{count:,} {step}" for count, step in zip(counts, self._steps, strict=True))
        return sum(counts) / (len(counts) * max(expected, *counts, 1)), words


def expected_records(estimate_records: Callable[[], int]) -> int:
    """The estimate, or 0 if the input cannot be read."""
    with suppress(DataError):  # the pipeline is about to say the same
        return estimate_records()
    return 0


class _Mark(beam.DoFn):
    """Appends one byte, the step's number, to the log for each record."""

    def __init__(self, log: str, step: int, records_in: Callable[[Any], int]) -> None:
        self._log = log
        self._mark = bytes([step])
        self._records_in = records_in
        self._pending = 0

    def process(self, element: Any) -> Iterator[None]:
        self._pending += self._records_in(element)
        if self._pending >= _MARKS_PER_WRITE:
            self.finish_bundle()
        return iter(())

    def finish_bundle(self) -> None:
        with suppress(OSError), open(self._log, "ab") as log:  # a full disk here must not end the run
            log.write(self._mark * self._pending)
        self._pending = 0

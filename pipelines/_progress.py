"""A progress bar for local runs on a terminal.

The direct engine reports nothing until it ends, so the workers append their counts to a temporary file.
"""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any, Self

import apache_beam as beam
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from tqdm import tqdm

from beamsum.core.records import DataError
from beamsum.transforms.plumbing import Reading, account_of

_READ, _SUMMARIZED = b"r", b"s"
_MARKS_PER_WRITE = 20
_SECONDS_PER_REFRESH = 0.25


class Progress:
    """Adds nothing to the pipeline unless there is a bar to draw."""

    def __init__(self, pipeline: beam.Pipeline) -> None:
        self._is_shown = sys.stderr.isatty() and isinstance(pipeline.runner, FnApiRunner)
        self._cleanup = ExitStack()
        self._done = threading.Event()
        self._log = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()
        self._cleanup.close()

    def watch_reading(self, documents: beam.PCollection[Any]) -> beam.PCollection[Any]:
        if self._is_shown:
            self._log = os.path.join(self._cleanup.enter_context(tempfile.TemporaryDirectory()), "marks")
            _ = documents | "ShowRead" >> beam.ParDo(_Mark(self._log, _READ))
            (reading,) = account_of(documents).readings
            drawing = threading.Thread(target=self._draw, args=[reading], daemon=True)
            drawing.start()
            self._cleanup.callback(drawing.join)
        return documents

    def watch_writing(self, rows: beam.PCollection[Any]) -> beam.PCollection[Any]:
        if self._is_shown:
            _ = rows | "ShowSummarized" >> beam.ParDo(_Mark(self._log, _SUMMARIZED))
        return rows

    def _draw(self, reading: Reading) -> None:
        expected = read = summarized = 0
        with suppress(DataError):  # the pipeline is about to say the same
            expected = reading.estimate_records()
        shape = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"
        with (
            open(self._log, "a+b") as log,
            tqdm(total=1, desc="starting", bar_format=shape, leave=False, dynamic_ncols=True) as bar,
        ):
            log.seek(0)
            is_done = False
            while not is_done:
                is_done = self._done.wait(_SECONDS_PER_REFRESH)
                marks = log.read()
                read, summarized = read + marks.count(_READ), summarized + marks.count(_SUMMARIZED)
                bar.n = (read + summarized) / (2 * max(expected, read, summarized, 1))
                bar.set_description_str(f"{read:,} read, {summarized:,} summarized")


class _Mark(beam.DoFn):
    """Appends one byte to the log for each document."""

    def __init__(self, log: str, mark: bytes) -> None:
        self._log = log
        self._mark = mark
        self._pending = 0

    def process(self, element: Any) -> Iterator[None]:
        self._pending += len(element.documents) if self._mark == _SUMMARIZED else 1
        if self._pending >= _MARKS_PER_WRITE:
            self.finish_bundle()
        return iter(())

    def finish_bundle(self) -> None:
        with suppress(OSError), open(self._log, "ab") as log:  # a full disk here must not end the run
            log.write(self._mark * self._pending)
        self._pending = 0

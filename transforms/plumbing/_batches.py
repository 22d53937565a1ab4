"""Lets a step work on many elements in one call."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.utils.windowed_value import WindowedValue

from beamsum.core.summary import BATCH_SIZE


class MapInBatches(beam.PTransform):
    """Applies a function that gives one result for each of a list of elements, and then the step `then`.

    Each result keeps its element's time and window, which Beam's own `BatchElements` would lose.

    Args:
        size_of: What an element counts for in a batch.
        then: Must not be left out. Beam loses what is given at the end of a bundle straight to a step that
            takes batches itself, as `WriteToParquet` does.
    """

    def __init__(
        self, function: Callable[[list[Any]], Iterable[Any]], size_of: Callable[[Any], int], then: Any
    ) -> None:
        self._in_batches, self._then = _InBatches(function, size_of), then

    def expand(self, elements: beam.PCollection[Any]) -> Any:
        return elements | "InBatches" >> beam.ParDo(self._in_batches).with_output_types(Any) | self._then


class _InBatches(beam.DoFn):
    def __init__(self, function: Callable[[list[Any]], Iterable[Any]], size_of: Callable[[Any], int]) -> None:
        self._function, self._size_of = function, size_of

    def start_bundle(self) -> None:
        self._held: list[WindowedValue] = []
        self._size = 0

    def process(self, element: Any, placed: Any = beam.DoFn.WindowedValueParam) -> Iterator[Any]:
        if len(placed.windows) != 1:  # Beam would repeat the others' results for each of these windows
            yield from self._function([element])
            return
        size = self._size_of(element)
        if self._size + size > BATCH_SIZE:
            yield from self.finish_bundle()
        self._held.append(placed)
        self._size += size

    def finish_bundle(self) -> Iterator[WindowedValue]:
        held, self._held, self._size = self._held, [], 0
        for placed, result in zip(held, self._function([each.value for each in held]), strict=True):
            yield placed.with_value(result)

"""Small steps that every runner can plan: joins, gathering on one worker, batches, and diverting rejects."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.transforms.error_handling import ErrorHandler
from apache_beam.transforms.window import GlobalWindows
from apache_beam.typehints.decorators import IOTypeHints
from apache_beam.utils.windowed_value import WindowedValue

from beamsum.core.summary import BATCH_SIZE
from beamsum.schemas import Reject


class WithSeveralCollections(beam.PTransform):
    """Keeps Beam from reading the annotations of `expand`: it warns of each dict or tuple of collections."""

    def default_type_hints(self) -> Any:
        return IOTypeHints.empty()


class Concatenate(WithSeveralCollections):
    """`beam.Flatten` for a tuple of collections, with a step of its own before each input.

    Beam's Java job servers fuse a `Flatten` into the stage that makes an input, unless that input has other
    readers or comes from a shuffle. With inputs of both kinds they fail: "A PCollectionNode should have
    exactly one producing PTransformNode". The added steps make every input the first kind.

    The local engine starts what follows any `Flatten`, a `CoGroupByKey`'s too, only when all the readers of
    the collections that led to it have run. If one of those waits for the result as a side input, the run
    fails: "watermark-pending bundles did not execute".
    """

    def expand(self, parts: tuple[beam.PCollection[Any], ...]) -> beam.PCollection[Any]:
        return [
            part | f"Part{number}" >> beam.Map(_same).with_output_types(part.element_type or Any)
            for number, part in enumerate(parts, 1)
        ] | beam.Flatten()


class OnOneWorker(beam.PTransform):
    """Calls `plan` once with all of a window's records and the `arguments`, and gives what that yields.

    The records must be small. `plan` can go through them once, and is not called if there are none.
    """

    def __init__(self, plan: Callable[..., Iterable[tuple[int, Any]]], *arguments: Any) -> None:
        self._plan, self._arguments = plan, arguments

    def expand(self, records: beam.PCollection[Any]) -> beam.PCollection[tuple[int, Any]]:
        gathered = records | "OneKey" >> beam.Map(_under_one_key) | beam.GroupByKey()
        return gathered | "Apply" >> beam.FlatMap(_planned, self._plan, *self._arguments)


def _under_one_key(record: Any) -> tuple[int, Any]:
    return 0, record


def _planned(gathered: Any, plan: Callable[..., Any], *arguments: Any) -> Iterable[tuple[int, Any]]:
    yield from plan(gathered[1], *arguments)


def side_copy(collection: beam.PCollection[Any], label: str) -> beam.PCollection[Any]:
    """A copy of a collection, to be used only as a side input.

    The local engine looks for a side input's producer among all the stages that give out its collection, and
    one that only reads it back counts too. Which it takes varies from run to run, and with the wrong one the
    side input is empty. tests/test_side_inputs.py finds the collections that need a copy.
    """
    return collection | label >> beam.Map(_same)


def in_one_window(collection: beam.PCollection[Any], label: str) -> beam.PCollection[Any]:
    """The collection in the global window. `label` tells this step from others of the same transform."""
    if collection.windowing.is_default():
        return collection
    return collection | f"Unwindow{label}" >> beam.WindowInto(GlobalWindows())


def _same(element: Any) -> Any:
    return element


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


class FlatMapOrReject(beam.PTransform):
    """A `FlatMap` whose `Reject` results go to the error handler, or fail the pipeline if there is none."""

    def __init__(
        self,
        function: Callable[..., Iterable[Any]],
        output_type: Any,
        error_handler: ErrorHandler | None,
        *side_inputs: Any,
    ) -> None:
        self._divert = _Divert(function, handled=error_handler is not None)
        self._side_inputs = side_inputs
        self._output_type = output_type
        self._error_handler = error_handler

    def expand(self, elements: beam.PCollection[Any]) -> beam.PCollection[Any]:
        divert = beam.ParDo(self._divert, *self._side_inputs).with_output_types(self._output_type)
        outputs = elements | "Apply" >> divert.with_outputs("rejects", main="results")
        outputs.rejects.element_type = Reject
        if self._error_handler is not None:
            self._error_handler.add_error_pcollection(outputs.rejects)
        return outputs.results


class _Divert(beam.DoFn):
    def __init__(self, function: Callable[..., Iterable[Any]], handled: bool) -> None:
        self._function = function
        self._handled = handled

    def process(self, element: Any, *side_inputs: Any) -> Iterator[Any]:
        for result in self._function(element, *side_inputs):
            if not isinstance(result, Reject):
                yield result
            elif self._handled:
                Metrics.counter("beamsum", "rejected").inc()
                Metrics.counter("beamsum", f"rejected_{result.reason}").inc()
                yield beam.pvalue.TaggedOutput("rejects", result)
            else:
                _fail(result)


class RejectLog(ErrorHandler):
    """Lists each step's rejects for the writer, and passes them on to another handler if there is one.

    They are kept apart because, to flatten them, the direct engine would hold them all in memory.
    """

    def __init__(self, then: ErrorHandler | None = None) -> None:
        super().__init__(consumer=None)
        self.sources: list[beam.PCollection[Reject]] = []
        self._then = then

    def add_error_pcollection(self, pcoll: beam.PCollection[Reject]) -> None:
        self.sources.append(pcoll)
        if self._then is not None:
            self._then.add_error_pcollection(pcoll)


class FailOnRejects(ErrorHandler):
    """Fails the pipeline as having no handler would, except for the `routine` reasons."""

    def __init__(self, routine: tuple[str, ...]) -> None:
        super().__init__(consumer=None)
        self._routine = routine

    def add_error_pcollection(self, pcoll: beam.PCollection[Reject]) -> None:
        _ = pcoll | "Fail" >> beam.Map(_fail, routine=self._routine)


def _fail(reject: Reject, routine: tuple[str, ...] = ()) -> None:
    if reject.reason not in routine:
        place = {"file": reject.file, "position": reject.position, "id": reject.id}
        where = ", ".join(f"{name} {value}" for name, value in place.items() if value is not None)
        raise ValueError(
            f"{reject.reason} ({where}): {reject.message}. "
            "Pass error_handler= to collect such records and go on."
        )

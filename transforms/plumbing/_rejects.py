"""How every stage hands over the records that it cannot use."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.schemas import Reject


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

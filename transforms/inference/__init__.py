"""Runs a step that needs the sentence model, by Beam's `RunInference`. Imported only with a model."""

from collections.abc import Callable, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.ml.inference.base import ModelHandler, RunInference

from beamsum.core.models import Encoder, Model, encoder_for

Step = Callable[[Sequence[Any], Encoder], Sequence[Any]]

_BATCH = 32  # elements


class WithModel(beam.PTransform):
    """Gives `step` batches of elements and the process's one encoder. It returns a result for each."""

    def __init__(self, step: Step, model: Model, output_type: Any = Any) -> None:
        self._step = step
        self._model = model
        self._output_type = output_type

    def expand(self, elements: beam.PCollection[Any]) -> beam.PCollection[Any]:
        results = elements | RunInference(_StepHandler(self._step, self._model))
        results.element_type = self._output_type
        return results


class _StepHandler(ModelHandler):
    def __init__(self, step: Step, model: Model) -> None:
        super().__init__(min_batch_size=_BATCH, max_batch_size=_BATCH)
        self._step = step
        self._model = model

    def load_model(self) -> Encoder:
        return encoder_for(self._model)

    def run_inference(
        self, batch: Sequence[Any], model: Encoder, inference_args: Any = None
    ) -> Sequence[Any]:
        return self._step(batch, model)

    def get_num_bytes(self, batch: Sequence[Any]) -> int:
        """Beam would pickle each batch only to count its bytes."""
        return 0

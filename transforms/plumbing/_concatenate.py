"""A `Flatten` that Flink and Spark can always plan."""

from typing import Any

import apache_beam as beam

from beamsum.transforms.plumbing._several import WithSeveralCollections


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


def _same(element: Any) -> Any:
    return element

"""A side input from a collection that later steps also read as their main input."""

from typing import Any

import apache_beam as beam


def side_copy(collection: beam.PCollection[Any], label: str) -> beam.PCollection[Any]:
    """A copy of a collection, to be used only as a side input.

    The local engine looks for a side input's producer among all the stages that give out its collection, and
    one that only reads it back counts too. Which it takes varies from run to run, and with the wrong one the
    side input is empty. tests/test_side_inputs.py finds the collections that need a copy.
    """
    return collection | label >> beam.Map(_same)


def _same(element: Any) -> Any:
    return element

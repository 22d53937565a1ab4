"""Leaving the caller's windows, for steps that are about a whole run."""

from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows


def in_one_window(collection: beam.PCollection[Any], label: str) -> beam.PCollection[Any]:
    """The collection in the global window. `label` tells this step from others of the same transform."""
    if collection.windowing.is_default():
        return collection
    return collection | f"Unwindow{label}" >> beam.WindowInto(GlobalWindows())

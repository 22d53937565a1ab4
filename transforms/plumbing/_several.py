"""The base of transforms that take or give several collections."""

from typing import Any

import apache_beam as beam
from apache_beam.typehints.decorators import IOTypeHints


class WithSeveralCollections(beam.PTransform):
    """Keeps Beam from reading the annotations of `expand`: it warns of each dict or tuple of collections."""

    def default_type_hints(self) -> Any:
        return IOTypeHints.empty()

"""Array idioms, average-link clustering and the limit on threads, which the stages share."""

from beamsum.core.numerics._arrays import (
    Bools,
    Floats,
    Ints,
    best_first,
    chained,
    divide,
    factorize,
    in_order_of_appearance,
    maxima,
    members_of,
    opens_run,
    places_within,
    scaled,
    sums,
    unit_length,
)
from beamsum.core.numerics._average_link import AverageLink
from beamsum.core.numerics._threads import one_thread

__all__ = [
    "AverageLink",
    "Bools",
    "Floats",
    "Ints",
    "best_first",
    "chained",
    "divide",
    "factorize",
    "in_order_of_appearance",
    "maxima",
    "members_of",
    "one_thread",
    "opens_run",
    "places_within",
    "scaled",
    "sums",
    "unit_length",
]

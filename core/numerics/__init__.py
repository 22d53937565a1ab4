"""Array idioms and the limit on threads, which every stage shares."""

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
)
from beamsum.core.numerics._threads import one_thread

__all__ = [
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
]

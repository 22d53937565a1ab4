"""Array idioms, average-link clustering and the limit on threads, which the stages share."""

from beamsum.core.numerics._arrays import (
    DIGITS,
    Bools,
    Floats,
    Ints,
    Keys,
    best_first,
    chained,
    divide,
    factorize,
    maxima,
    members_of,
    numbered,
    opens_run,
    places_among,
    places_within,
    rounded,
    scaled,
    sums,
    unit_length,
)
from beamsum.core.numerics._average_link import AverageLink, closest, join
from beamsum.core.numerics._compiled import for_kernels, kernel
from beamsum.core.numerics._threads import one_thread

__all__ = [
    "DIGITS",
    "AverageLink",
    "Bools",
    "Floats",
    "Ints",
    "Keys",
    "best_first",
    "chained",
    "closest",
    "divide",
    "factorize",
    "for_kernels",
    "join",
    "kernel",
    "maxima",
    "members_of",
    "numbered",
    "one_thread",
    "opens_run",
    "places_among",
    "places_within",
    "rounded",
    "scaled",
    "sums",
    "unit_length",
]

"""Array idioms, the sparse matrix, compiled loops and the limit on threads."""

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
from beamsum.core.numerics._matrix import Matrix, earlier_entries, overlaps, taken, tally
from beamsum.core.numerics._runtime import for_kernels, kernel, one_thread

"""Array types, and the few array idioms that the stages share."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from beamsum.core.numerics._runtime import for_kernels, kernel

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Keys = TypeVar("Keys", int, Ints)

DIGITS = 9  # to which scores and cosines are rounded, so that floating-point noise never decides a tie
_MIXER = 0x2545F4914F6CDD1D  # odd, and with its bits spread evenly


def sums(bins: Ints, values: Floats | Ints | Bools, size: int) -> Floats:
    """The sum of the values that fall in each of `size` bins."""
    return np.bincount(bins, values, size).astype(np.float64, copy=False)


def maxima(bins: Ints, values: Floats, size: int) -> Floats:
    """The largest value in each bin, or 0."""
    largest = np.zeros(size)
    np.maximum.at(largest, bins, values)
    return largest


def divide(values: Floats, by: Floats | Ints | float) -> Floats:
    """Division in which a zero divisor, which comes with zero values, gives 0."""
    return values / np.maximum(by, 1e-300)


def unit_length(vectors: Floats) -> Floats:
    """A vector, or each row of several, scaled to a length of 1. One of zeros stays as it is."""
    return divide(vectors, np.linalg.norm(vectors, axis=-1, keepdims=True))


def scaled(values: Floats) -> Floats:
    """Scaled to a largest value of 1, and rounded."""
    return divide(values, values.max(initial=0.0)).round(DIGITS)


@for_kernels
def rounded(value: float) -> float:
    return np.rint(value * 10.0**DIGITS) / 10.0**DIGITS  # type: ignore[no-any-return]


def best_first(scores: Floats) -> Ints:
    """Indices by falling score, and by position among equals."""
    return (-scores).argsort(kind="stable")


@kernel
def numbered(keys: Ints) -> tuple[Ints, Ints]:
    """Numbers the keys from 0 in order of appearance. Gives each one's number, and the distinct keys."""
    bits = 1
    while 1 << bits < 2 * len(keys):
        bits += 1
    slots = np.zeros(1 << bits, np.int64)  # a hash table of numbers plus one
    numbers, distinct, count = np.zeros(len(keys), np.int64), np.zeros(len(keys), np.int64), 0
    for place in range(len(keys)):
        key = keys[place]
        slot = (key * _MIXER >> 64 - bits) & len(slots) - 1
        while slots[slot] and distinct[slots[slot] - 1] != key:
            slot = (slot + 1) & len(slots) - 1
        if not slots[slot]:
            distinct[count] = key
            slots[slot] = count = count + 1
        numbers[place] = slots[slot] - 1
    return numbers, distinct[:count]


def places_among(distinct: Ints, keys: Ints) -> Ints:
    """Each key's place among the distinct ones, or -1."""
    places = numbered(np.concatenate((distinct, keys)))[0][len(distinct) :]
    places[places >= len(distinct)] = -1
    return places


def factorize(keys: Ints) -> tuple[Ints, Ints]:
    """The sorted distinct keys, and each key's place among them: `np.unique` at half its overhead."""
    order = keys.argsort()
    ordered = keys[order]
    new = opens_run(ordered)
    places = np.empty(len(keys), dtype=np.int64)
    places[order] = new.cumsum() - 1
    return ordered[new], places


def opens_run(values: Ints) -> Bools:
    """Whether each value differs from the one before."""
    new = np.empty(len(values), dtype=bool)
    new[:1] = True
    np.not_equal(values[1:], values[:-1], out=new[1:])
    return new


@for_kernels
def chained(keys: Keys, terms: Keys) -> Keys:
    """The hashes of sequences of terms, each one term longer. The product wraps around by design."""
    return keys * _MIXER ^ terms


def places_within(labels: Ints, scores: Floats) -> Ints:
    """Each item's place among those with its label, from 0 for the highest score."""
    order = np.lexsort((-scores, labels))
    places = np.empty(len(order), dtype=np.int64)
    places[order] = np.arange(len(order)) - labels[order].searchsorted(labels[order])
    return places


def members_of(labels: Ints) -> list[Ints]:
    """The indices that hold each label."""
    order = labels.argsort(kind="stable")
    ends = np.bincount(labels).cumsum().tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]

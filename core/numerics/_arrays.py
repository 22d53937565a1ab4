"""Array types, and the few array idioms that the stages share."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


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
    """Scaled to a largest value of 1, and rounded so that floating-point noise never decides a tie."""
    return divide(values, values.max(initial=0.0)).round(9)


def best_first(scores: Floats) -> Ints:
    """Indices by falling score, and by position among equals."""
    return (-scores).argsort(kind="stable")


def factorize(keys: Ints, below: int | None = None) -> tuple[Ints, Ints]:
    """The sorted distinct keys, and each key's place among them: `np.unique` at half its overhead.

    Keys that are known to lie from 0 to a low `below` need no sort.
    """
    if below is not None and below <= 16 * len(keys):
        places = np.zeros(below, dtype=np.int64)
        places[keys] = 1
        distinct = (places == 1).nonzero()[0]
        places[distinct] = np.arange(len(distinct))
        return distinct, places[keys]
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


def chained(keys: Ints, terms: Ints) -> Ints:
    """The hashes of sequences of terms, each one term longer. The product wraps around by design."""
    return keys * 0x2545F4914F6CDD1D + terms


def places_within(labels: Ints, scores: Floats) -> Ints:
    """Each item's place among those with its label, from 0 for the highest score."""
    order = np.lexsort((-scores, labels))
    places = np.empty(len(order), dtype=np.int64)
    places[order] = np.arange(len(order)) - labels[order].searchsorted(labels[order])
    return places


def in_order_of_appearance(labels: Ints) -> Ints:
    """The same partition, numbered from 0 by each cluster's first member."""
    numbers: dict[int, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels.tolist()], dtype=np.int64)


def members_of(labels: Ints) -> list[Ints]:
    """The indices that hold each label."""
    order = labels.argsort(kind="stable")
    ends = np.bincount(labels).cumsum().tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]

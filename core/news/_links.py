"""Average-link clustering of a night's sparse graph, which may have a hundred million links.

NumPy's temporary arrays take several times the memory of the graph. So the graph is a list of slices, and
only one is worked on at a time. Strengths are whole numbers, so no sum depends on the slices.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.news._neighbours import Edges
from beamsum.core.news._tables import scramble
from beamsum.core.numerics import Bools, Floats, Ints, factorize, maxima, sums

_LEAST_IN_SLICE, _MOST_SLICES = 250_000, 16

# An edge by the places of its ends among the vectors.
LINK = np.dtype([("a", "<u4"), ("b", "<u4"), ("strength", "<u2")])

# Pairs of `count` items, each as a * count + b, and a value for each.
_Slice = tuple[Ints, NDArray[Any]]


def average_link(links: list[Edges], sizes: Floats, threshold: float) -> Ints:
    """Gives each cluster the lowest of those that it is joined with, over these links.

    Each pass joins all pairs of clusters that are each other's nearest, which gives the same clusters as
    joining one best pair at a time. `AverageLink` would need a table of all pairs.
    """
    count, labels = len(sizes), np.arange(len(sizes))
    graph = _first_graph(links, sizes, threshold)
    while any(len(pairs) for pairs, _ in graph):
        best = np.zeros(count)
        for a, b, means in _means(graph, sizes):
            np.maximum.at(best, a, means)
            np.maximum.at(best, b, means)
        mutual = []
        for at, (a, b, means) in enumerate(_means(graph, sizes)):
            # A mean never exceeds its parts, so a cluster with no strong edge now will never have one.
            unsettled = np.minimum(best[a], best[b]) >= threshold
            pairs, totals = graph[at]
            mutual.append(pairs[unsettled & (means == best[a]) & (means == best[b])])
            graph[at] = pairs[unsettled], totals[unsettled]
        a, b = np.divmod(np.concatenate(mutual), count)
        joined, renamed = _disjoint(a, b, count), np.arange(count)
        renamed[b[joined]] = a[joined]
        labels, sizes = renamed[labels], sums(renamed, sizes, count)
        for at, (pairs, totals) in enumerate(graph):
            graph[at] = _unordered(renamed[pairs // count], renamed[pairs % count], totals, count)
        graph = list(_combined(graph, sums, count))
    return labels


def links_between(links: list[Edges], labels: Ints, is_wanted: Bools) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Gives slices of each wanted cluster, another cluster, and the total of their members' links."""
    count, slices = len(labels), []
    for part in links:
        ends = labels[part["a"]], labels[part["b"]]
        for a, b in (ends, ends[::-1]):
            kept = (a != b) & is_wanted[a]
            slices.append(((a * count + b)[kept], part["strength"][kept]))
    for pairs, totals in _combined(slices, sums, count):
        a, b = np.divmod(pairs, count)
        yield a, b, totals


def _first_graph(links: list[Edges], sizes: Floats, threshold: float) -> list[_Slice]:
    """Each linked pair of clusters that can join anything, with its total over all their pairs of members."""
    count, can_join, slices = len(sizes), np.zeros(len(sizes), dtype=bool), []
    for part in links:
        strong = part[part["strength"] >= threshold]
        can_join[strong["a"]] = can_join[strong["b"]] = True
    for part in links:
        kept = part[can_join[part["a"]] & can_join[part["b"]]]
        slices.append(
            _unordered(kept["a"].astype(np.int64), kept["b"].astype(np.int64), kept["strength"], count)
        )
    return [
        (pairs, strengths * sizes[pairs // count] * sizes[pairs % count])
        for pairs, strengths in _combined(slices, maxima, count)
    ]


def _unordered(a: Ints, b: Ints, values: NDArray[Any], count: int) -> _Slice:
    return (np.minimum(a, b) * count + np.maximum(a, b))[a != b], values[a != b]


def _combined(slices: list[_Slice], combine: Callable[..., Floats], count: int) -> Iterator[_Slice]:
    """New slices that have each pair once, and all the pairs of one first item together."""
    number = min(-(-sum(len(pairs) for pairs, _ in slices) // _LEAST_IN_SLICE), _MOST_SLICES)
    homes = [(pairs // count % max(number, 1)).astype(np.uint8) for pairs, _ in slices]
    for home in range(number):
        own = [
            (pairs[at == home], values[at == home]) for (pairs, values), at in zip(slices, homes, strict=True)
        ]
        pairs, values = map(np.concatenate, zip(*own, strict=True))
        distinct, places = factorize(pairs)
        yield distinct, combine(places, values, len(distinct))


def _means(graph: list[_Slice], sizes: Floats) -> Iterator[tuple[Ints, Ints, Floats]]:
    for pairs, totals in graph:
        a, b = np.divmod(pairs, len(sizes))
        yield a, b, totals / (sizes[a] * sizes[b])


def _disjoint(a: Ints, b: Ints, count: int) -> Ints:
    """Which of these equally good edges to take, so that no two share a cluster."""
    turn = scramble(a * count + b)
    first = np.full(count, np.iinfo(np.int64).max)
    np.minimum.at(first, a, turn)
    np.minimum.at(first, b, turn)
    return np.flatnonzero((first[a] == turn) & (first[b] == turn))

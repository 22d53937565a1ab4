"""The plan of a night's stories: average-link clustering of vectors, on one worker, in three rounds.

The first sees only each article's nearest neighbours. A missing edge counts as no similarity, so it never
joins too much, but leaves a very large story in pieces. The second sees every pair of clusters within
disjoint blocks, and joins such pieces hundreds at a time. The third compares each cluster anew with its
members' neighbours, and lets remembered stories take part. A cluster's vector is its members' mean.

The graph may have a hundred million links, so it is a list of slices, of which one is worked on at a time.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.news._neighbours import (
    NEIGHBOUR,
    Edges,
    blocks_of,
    dealt,
    keys_of,
    link_similar,
    similarities,
)
from beamsum.core.news._tables import Table, scramble
from beamsum.core.news._vectors import UNIT, as_vectors, is_remembered, key_terms, mean_vector, uid_in
from beamsum.core.numerics import (
    AverageLink,
    Bools,
    Floats,
    Ints,
    closest,
    factorize,
    join,
    maxima,
    members_of,
    places_within,
    sums,
)

STORY_SIMILARITY = 0.18  # the mean cosine from which articles tell one story, by default
_MOST_CANDIDATES = 32  # that a cluster is compared with in the last round
_AT_ONCE = 2000  # blocks that are scored together
_VECTORS_AT_ONCE = 20_000  # whose edges make one array
_LEAST_IN_SLICE, _MOST_SLICES = 250_000, 16

# An edge by the places of its ends among the vectors.
LINK = np.dtype([("a", "<u4"), ("b", "<u4"), ("strength", "<u2")])

# Pairs of `count` items, each as a * count + b, and a value for each.
_Slice = tuple[Ints, NDArray[Any]]


def plan_stories(
    records: Iterable[tuple[bytes, bytes]], threshold: float
) -> Iterator[tuple[int, tuple[int, bytes]]]:
    """Takes each vector with its edges `as_neighbours`. Gives, by its uid, its label and the vector.

    The label is the lowest uid of the cluster. A cluster with none of tonight's articles is left out.
    """
    vectors: list[bytes] = []
    edges, records = [], iter(records)
    while some := list(islice(records, _VECTORS_AT_ONCE)):
        vectors += (vector for vector, _ in some)
        counts = [len(neighbours) // NEIGHBOUR.itemsize for _, neighbours in some]
        ends = np.frombuffer(b"".join(neighbours for _, neighbours in some), NEIGHBOUR)
        edges.append((np.array([uid_in(vector) for vector, _ in some]), np.array(counts), ends))
    plan, links = _Plan(vectors, threshold), []
    while edges:
        starts, sizes, ends = edges.pop()
        links.append(plan.links_of(np.repeat(starts, sizes), ends))
    plan.merge(plan.by_average_link([part[~plan.is_story[part["b"]]] for part in links]))
    plan.merge(plan.by_every_pair())
    labels = plan.by_average_link(plan.rescored(links))[plan.labels]
    is_tonights = sums(labels, ~plan.is_story, len(labels))[labels] > 0
    for place in is_tonights.nonzero()[0]:
        yield plan.uids.item(place), (plan.uids.item(labels[place]), vectors[place])


class _Plan:
    """The clusters so far. Each goes by the place of its first member among the sorted `vectors`."""

    def __init__(self, vectors: list[bytes], threshold: float) -> None:
        vectors.sort(key=uid_in)
        self.vectors, self._threshold, count = vectors, threshold, len(vectors)
        self.uids = np.fromiter(map(uid_in, vectors), np.int64, count)
        self.is_story = np.fromiter(map(is_remembered, vectors), bool, count)
        self.labels = np.arange(count)
        self._sizes = np.ones(count)
        self._sizes[self.is_story] = [
            as_vectors([vectors[at]])["size"][0] for at in self.is_story.nonzero()[0]
        ]
        self._means: dict[int, bytes] = {}  # of the clusters that have several members

    def links_of(self, starts: Ints, ends: Edges) -> Edges:
        """`starts` has the uid at which each edge starts."""
        links = np.empty(len(starts), LINK)
        links["a"], links["b"] = self.uids.searchsorted(starts), self.uids.searchsorted(ends["b"])
        links["strength"] = ends["strength"]
        return links

    def vector(self, cluster: int) -> bytes:
        return self._means.get(cluster) or self.vectors[cluster]

    def merge(self, renamed: Ints) -> None:
        """Moves each cluster into the one that `renamed` has for it."""
        moved = (renamed != np.arange(len(renamed))).nonzero()[0]
        clusters, places = factorize(renamed[moved])
        for cluster, own in zip(clusters.tolist(), members_of(places), strict=True):
            parts = [
                self._means.pop(each, None) or self.vectors[each] for each in (cluster, *moved[own].tolist())
            ]
            self._means[cluster] = mean_vector(self.uids.item(cluster), parts, remembered=False)
        self.labels, self._sizes = renamed[self.labels], sums(renamed, self._sizes, len(renamed))

    def by_average_link(self, links: list[Edges]) -> Ints:
        return _average_link(links, self._sizes, self._threshold * UNIT)

    def by_every_pair(self) -> Ints:
        """Joins clusters of several members within blocks. Each is in the block of its most shared term."""
        renamed, clusters = np.arange(len(self.labels)), np.array(sorted(self._means), np.int64)
        sharers = _sharers(map(key_terms, self._means.values()))
        keys, counts = np.zeros_like(clusters), np.ones_like(clusters)
        for place, cluster in enumerate(clusters.tolist()):
            terms = np.append(key_terms(self._means[cluster]), -cluster - 1)  # the last is its own
            found = sharers.of(terms)
            best = np.lexsort((terms, -found))[0]  # a tie goes to the same term in every cluster
            keys[place], counts[place] = terms[best], max(found[best], 1)
        for own in members_of(factorize(dealt(self.uids[clusters], keys, counts))[1]):
            if len(own) > 1:
                block = np.array(sorted(clusters[own].tolist(), key=self.vector))
                labels = _joined(list(map(self.vector, block.tolist())), self._threshold * UNIT)
                np.minimum.at(renamed, block[labels], block)
                renamed[block] = renamed[block[labels]]
        return renamed

    def rescored(self, links: list[Edges]) -> list[Edges]:
        """The links between clusters. Those of a cluster with several members are scored by its mean."""
        is_merged = self._sizes[self.labels] * ~self.is_story > 1
        found = [part[~(is_merged[part["a"]] | is_merged[part["b"]])] for part in links]
        blocks = chain(self._stars(links, is_merged), self._blocks())
        while some := list(islice(blocks, _AT_ONCE)):
            edges = link_similar(some, self._threshold)
            found.append(self.links_of(edges["a"], edges))
        return found

    def _blocks(self) -> Iterator[list[bytes]]:
        """The merged clusters that share keys. All the neighbours of a cluster's members may be within it."""
        means = [self._means[cluster] for cluster in sorted(self._means)]
        sharers = _sharers(map(keys_of, means))
        blocks = defaultdict(list)
        for mean in means:
            for block in blocks_of(mean, sharers):
                blocks[block].append(mean)
        return (block for block in blocks.values() if len(block) > 1)

    def _stars(self, links: list[Edges], is_merged: Bools) -> Iterator[list[bytes]]:
        """The vectors of each merged cluster and of the other clusters to which its members link most."""
        for a, b, totals in _links_between(links, self.labels, is_merged):
            is_best = places_within(a, totals) < _MOST_CANDIDATES
            centres, places = factorize(a[is_best])
            others = b[is_best]
            for centre, own in zip(centres.tolist(), members_of(places), strict=True):
                yield list(map(self.vector, (centre, *others[own].tolist())))


def _sharers(keys: Iterable[Ints]) -> Table:
    """How many clusters have each key that is shared. `add_up` would take several times the memory."""
    joined = bytearray()
    for own in keys:
        joined += own.astype(np.uint32).tobytes()
    distinct, counts = np.unique(np.frombuffer(joined, np.uint32), return_counts=True)
    return Table(distinct[counts > 1].astype(np.int64), counts[counts > 1])


def _joined(block: list[bytes], threshold: float) -> Ints:
    """Clusters sorted vectors by average link over every pair, and gives each one's label, a place."""
    linkage = AverageLink.of(similarities(block), as_vectors(block)["size"])
    while (pair := closest(linkage, 0.0))[2] >= threshold:
        join(linkage, *pair[:2])
    return linkage.labels


def _average_link(links: list[Edges], sizes: Floats, threshold: float) -> Ints:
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


def _links_between(links: list[Edges], labels: Ints, is_wanted: Bools) -> Iterator[tuple[Ints, Ints, Floats]]:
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

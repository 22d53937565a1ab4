"""Average-link clustering of vectors, in rounds. Each round starts from the mean vectors of the last.

A sparse round sees only each vector's nearest neighbours. A missing edge counts as no similarity, so it never
joins too much, but leaves a very large story in pieces. A dense round sees every pair within disjoint blocks,
and joins such pieces hundreds at a time.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.news._embeddings import with_meaning
from beamsum.core.news._routing import LINK, Links, links, strongest
from beamsum.core.news._tables import Table, products, scramble
from beamsum.core.news._vectors import UNIT, as_vectors, embeddings_in, mean_vector, uid_in
from beamsum.core.numerics import (
    AverageLink,
    Floats,
    Ints,
    closest,
    factorize,
    join,
    maxima,
    members_of,
    sums,
)

STORY_SIMILARITY = 0.18  # the mean cosine from which articles tell one story, by default
_WEAKEST_EDGE = 0.08  # an edge too weak to join on still counts towards a mean
_NEIGHBOURS = 16
_JOINING = 6  # of those, along which labels spread
# Similarity is scaled by how many of the two are remembered stories. To hide a new event under an old id is
# the worse error, and two old stories merge only through articles of tonight that tell both.
_BY_REMEMBERED = np.array([1, 0.88, 0])
_DAYS_OF_GRACE = 3
_DAYS_TO_FADE = 14
_FADE = 0.2  # the share of their similarity that articles lose by being far apart in time
_VECTORS_AT_ONCE = 100  # small blocks are compared together, since setting up a product costs the most


@dataclass(frozen=True, order=True)
class Cluster:
    """Tonight's articles that have been joined so far, or else one remembered story."""

    is_remembered: bool
    vector: bytes
    members: tuple[int, ...]  # their uids

    @property
    def uid(self) -> int:
        return uid_in(self.vector)

    @staticmethod
    def of(vector: bytes) -> "Cluster":
        """The cluster of one article or story."""
        return Cluster(bool(as_vectors([vector])["remembered"][0]), vector, (uid_in(vector),))


def merged(clusters: list[Cluster]) -> Cluster:
    """Several of tonight's clusters as one, under their lowest uid."""
    if len(clusters) == 1:
        return clusters[0]
    members = sorted(uid for each in clusters for uid in each.members)
    vector = mean_vector(members[0], [each.vector for each in clusters], remembered=False)
    return Cluster(False, vector, tuple(members))


def link_similar(blocks: Iterable[list[Cluster]], threshold: float) -> Links:
    """The edges from each cluster to its nearest neighbours, among those that share a block with it."""
    edges = [_nearest_within(batch, threshold) for batch in _batches(blocks)]
    return nearest_edges(np.concatenate([np.empty(0, LINK), *edges]))


def _batches(blocks: Iterable[list[Cluster]]) -> Iterator[list[tuple[bytes, int]]]:
    """Whole blocks together, as each vector with its block's number."""
    batch: list[tuple[bytes, int]] = []
    for number, block in enumerate(blocks):
        if batch and len(batch) + len(block) > _VECTORS_AT_ONCE:
            yield batch
            batch = []
        batch += [(each.vector, number) for each in block]
    if batch:
        yield batch


def _nearest_within(batch: list[tuple[bytes, int]], threshold: float) -> Links:
    vectors, numbers = zip(*sorted(batch), strict=True)
    similarity = _similarities(list(vectors)) * np.equal.outer(numbers, numbers)
    a, b = (similarity >= min(_WEAKEST_EDGE, threshold / 2) * UNIT).nonzero()
    strong = similarity[a, b] >= _nth_largest(similarity, _NEIGHBOURS)[a]
    a, b = a[strong], b[strong]
    uids = as_vectors(list(vectors))["uid"]
    return links(uids[a], uids[b], np.minimum(similarity[a, b], UNIT))


def nearest_edges(edges: Links) -> Links:
    """Each cluster's strongest distinct edges. The result is the same whether taken at once or in parts."""
    return strongest(edges, _NEIGHBOURS)


def joining_edges(edges: Links, threshold: float) -> Links:
    """The edges that decide which clusters are looked at together: each one's best few, if strong enough."""
    return strongest(edges[edges["strength"] >= threshold * UNIT], _JOINING)


def join_by_edges(clusters: list[Cluster], edges: Links, threshold: float) -> list[list[Cluster]]:
    """Groups clusters by average link, over those of the edges that have both ends among them.

    Each pass joins all pairs of clusters that are each other's nearest, which gives the same clusters as
    joining one best pair at a time. `AverageLink` would need a table of all pairs.
    """
    clusters = sorted(clusters, key=lambda each: each.uid)
    count = len(clusters)
    place_of = Table(np.array([each.uid for each in clusters]), np.arange(count))
    sizes = np.array([as_vectors([each.vector])["size"][0] for each in clusters], dtype=np.float64)
    edges = nearest_edges(edges[place_of.get_all(edges["b"], default=-1) >= 0])
    a, b = place_of.get_all(edges["a"], default=-1), place_of.get_all(edges["b"], default=-1)
    _, once = np.unique(np.minimum(a, b) * count + np.maximum(a, b), return_index=True)
    a, b = a[once], b[once]
    totals = edges["strength"][once] * sizes[a] * sizes[b]  # summed over all pairs of articles

    labels = np.arange(count)
    while len(a):
        means = totals / (sizes[a] * sizes[b])
        best = np.maximum(maxima(a, means, count), maxima(b, means, count))
        # A mean never exceeds its parts, so a cluster with no strong edge now will never have one.
        unsettled = np.minimum(best[a], best[b]) >= threshold * UNIT
        mutual = (unsettled & (means == best[a]) & (means == best[b])).nonzero()[0]
        joined = mutual[_disjoint(a[mutual], b[mutual], count)]
        renamed = np.arange(count)
        renamed[np.maximum(a[joined], b[joined])] = np.minimum(a[joined], b[joined])
        labels, sizes, a, b = renamed[labels], sums(renamed, sizes, count), renamed[a], renamed[b]
        kept = unsettled & (a != b)
        pairs, places = factorize(np.minimum(a, b)[kept] * count + np.maximum(a, b)[kept])
        (a, b), totals = np.divmod(pairs, count), sums(places, totals[kept], len(pairs))
    return _grouped(clusters, labels)


def join_block(block: list[Cluster], threshold: float) -> list[list[Cluster]]:
    """Groups the clusters of a block by average link, over every pair."""
    if len(block) == 1:
        return [block]
    block = sorted(block, key=lambda each: each.vector)
    vectors = [each.vector for each in block]
    linkage = AverageLink.of(_similarities(vectors), as_vectors(vectors)["size"])
    while (pair := closest(linkage, 0.0))[2] >= threshold * UNIT:
        join(linkage, *pair[:2])
    return _grouped(block, linkage.labels)


def _grouped(clusters: list[Cluster], labels: Ints) -> list[list[Cluster]]:
    return [[clusters[place] for place in places.tolist()] for places in members_of(factorize(labels)[1])]


def _similarities(block: list[bytes]) -> Floats:
    """In the order of `as_vectors`."""
    vectors, embeddings = as_vectors(block), embeddings_in(block)
    similarity = products(vectors["terms"], vectors["weights"]) / UNIT
    gaps = np.fmax(np.abs(np.subtract.outer(vectors["day"], vectors["day"])) - _DAYS_OF_GRACE, 0)
    if any(embeddings):
        similarity = with_meaning(similarity / UNIT, embeddings, gaps) * UNIT
    similarity *= 1 - _FADE * gaps / (gaps + _DAYS_TO_FADE)
    remembered = vectors["remembered"].astype(int)
    similarity *= _BY_REMEMBERED[np.add.outer(remembered, remembered)]
    np.fill_diagonal(similarity, 0)
    return similarity


def _nth_largest(matrix: NDArray[Any], n: int) -> NDArray[Any]:
    return np.sort(matrix, axis=1)[:, -min(n, len(matrix))]


def _disjoint(a: Ints, b: Ints, count: int) -> Ints:
    """Which of these equally good edges to take, so that no two share a cluster."""
    turn = scramble(a * count + b)
    first = np.full(count, np.iinfo(np.int64).max)
    np.minimum.at(first, a, turn)
    np.minimum.at(first, b, turn)
    return np.flatnonzero((first[a] == turn) & (first[b] == turn))

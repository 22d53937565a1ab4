"""Average-link clustering of vectors, in rounds. Each round starts from the mean vectors of the last.

A sparse round sees only each vector's nearest neighbours. A missing edge counts as no similarity, so it never
joins too much, but leaves a very large story in pieces. A dense round sees every pair within disjoint blocks,
and joins such pieces hundreds at a time.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.numerics import AverageLink, Floats, Ints, factorize, maxima, sums
from beamsum.core.stories._senses import with_meaning
from beamsum.core.stories._tables import Table, links, products, scramble
from beamsum.core.stories._vectors import UNIT, as_vectors, senses_in

STORY_SIMILARITY = 0.18  # the mean cosine from which articles tell one story, by default
_WEAKEST_EDGE = 0.08  # an edge too weak to join on still counts towards a mean
_NEIGHBOURS = 16
# Similarity is scaled by how many of the two are remembered stories. To hide a new event under an old id is
# the worse error, and two old stories merge only through articles of tonight that tell both.
_BY_REMEMBERED = np.array([1, 0.88, 0])
_DAYS_OF_GRACE = 3
_DAYS_TO_FADE = 14
_FADE = 0.2  # the share of their similarity that articles lose by being far apart in time

_EDGE = np.dtype([("a", "<i8"), ("b", "<i8"), ("similarity", "<u2"), ("size_a", "<u4"), ("size_b", "<u4")])


def link_similar(block: list[bytes], threshold: float) -> NDArray[Any]:
    """The edges from each vector of a block to its nearest neighbours there."""
    vectors = as_vectors(block)
    similarity = _similarities(block)
    a, b = (similarity >= min(_WEAKEST_EDGE, threshold / 2) * UNIT).nonzero()
    strong = similarity[a, b] >= _nth_largest(similarity, _NEIGHBOURS)[a]
    a, b = a[strong], b[strong]
    edges = np.empty(len(a), _EDGE)
    edges["a"], edges["b"] = vectors["uid"][a], vectors["uid"][b]
    edges["size_a"], edges["size_b"] = vectors["size"][a], vectors["size"][b]
    edges["similarity"] = np.minimum(similarity[a, b], UNIT)
    return edges


def nearest_edges(edges: NDArray[Any]) -> NDArray[Any]:
    """Each vector's strongest distinct edges. The result is the same whether taken at once or in parts."""
    # Ties fall by a hash of both ends, lest many equal vectors all choose the same few neighbours.
    edges = edges[np.lexsort((scramble(edges["a"] ^ edges["b"]), UNIT - edges["similarity"], edges["a"]))]
    first = np.ones(len(edges), dtype=bool)
    first[1:] = (edges["a"][1:] != edges["a"][:-1]) | (edges["b"][1:] != edges["b"][:-1])
    edges = edges[first]
    sources = np.ascontiguousarray(edges["a"])
    nearest: NDArray[Any] = edges[np.arange(len(edges)) - sources.searchsorted(sources) < _NEIGHBOURS]
    return nearest


def average_link(edges: NDArray[Any], threshold: float) -> Table:
    """Label every linked vector with the lowest uid of its cluster.

    Each pass joins all pairs of clusters that are each other's nearest, which gives the same clusters as
    joining one best pair at a time. `AverageLink` would need a table of all pairs, too large for a night.
    """
    uids, places = factorize(np.concatenate((edges["a"], edges["b"])))
    count = len(uids)
    sizes = np.zeros(count)
    sizes[places] = np.concatenate((edges["size_a"], edges["size_b"]))
    a, b = places.reshape(2, -1)
    _, once = np.unique(np.minimum(a, b) * count + np.maximum(a, b), return_index=True)
    a, b = a[once], b[once]
    totals = edges["similarity"][once] * sizes[a] * sizes[b]  # summed over all pairs of articles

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
    return Table(uids, uids[labels])


def cluster_block(block: list[bytes], threshold: float) -> NDArray[Any]:
    """Links from each vector that has joined a cluster of its block to that cluster's label."""
    vectors = as_vectors(block)
    clusters = AverageLink(_similarities(block), vectors["size"])
    while clusters.means[pair := clusters.closest()] >= threshold * UNIT:
        clusters.join(*pair)
    uids = vectors["uid"]
    lowest_uids = uids.copy()
    np.minimum.at(lowest_uids, clusters.labels, uids)
    labels = lowest_uids[clusters.labels]
    moved = labels != uids
    return links(uids[moved], labels[moved])


def _similarities(block: list[bytes]) -> Floats:
    """In the order of `as_vectors`."""
    vectors, senses = as_vectors(block), senses_in(block)
    similarity = products(vectors["terms"], vectors["weights"]) / UNIT
    gaps = np.fmax(np.abs(np.subtract.outer(vectors["day"], vectors["day"])) - _DAYS_OF_GRACE, 0)
    if any(senses):
        similarity = with_meaning(similarity / UNIT, senses, gaps) * UNIT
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

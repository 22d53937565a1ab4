"""Average-link clustering of items few enough for a table of all their pairs."""

from typing import NamedTuple

import numpy as np

from beamsum.core.numerics._arrays import Floats, Ints
from beamsum.core.numerics._runtime import kernel


class AverageLink(NamedTuple):
    """Clusters that are joined a pair at a time. The caller decides when to stop.

    A cluster goes by the index of one of its items, and `labels` has that index for each item. `means` has
    the mean similarity of every two clusters, and `sizes` their weights in a mean, or 0 for no cluster.
    """

    means: Floats
    sizes: Ints
    labels: Ints

    @classmethod
    def of(cls, similarities: Floats, sizes: Ints) -> "AverageLink":
        """Each item alone. It takes over the array `similarities`. Every size must be more than zero."""
        return cls(similarities, sizes.astype(np.int64), np.arange(len(sizes)))


@kernel
def closest(clusters: AverageLink, small_bonus: float) -> tuple[int, int, float]:
    """Finds the two clusters with the highest mean, and that mean. The first pair wins a tie.

    `small_bonus`, over the size of the smaller cluster, is added to each mean.
    """
    means, sizes, _ = clusters
    first, second, highest = 0, 0, -np.inf
    for a in range(len(sizes)):
        for b in range(a + 1, len(sizes) if sizes[a] else 0):
            mean = means[a, b] + small_bonus / min(sizes[a], sizes[b])
            if sizes[b] and mean > highest:
                first, second, highest = a, b, mean
    return first, second, highest


@kernel
def join(clusters: AverageLink, a: int, b: int) -> None:
    """Moves the items of cluster `b` into cluster `a`."""
    means, sizes, labels = clusters
    for other in range(len(sizes)):
        total = sizes[a] * means[a, other] + sizes[b] * means[b, other]
        means[a, other] = means[other, a] = total / (sizes[a] + sizes[b])
        if labels[other] == b:
            labels[other] = a
    sizes[a] += sizes[b]
    sizes[b] = 0

"""Average-link clustering of items few enough for a table of all their pairs."""

import numpy as np

from beamsum.core.numerics._arrays import Floats, Ints


class AverageLink:
    """Clusters that are joined a pair at a time. The caller decides when to stop.

    A cluster goes by the index of one of its items, and `labels` has that index for each item. `means` has
    the mean similarity of every two clusters, and -inf where there is no such pair. It takes over the array
    `similarities`. An item counts `sizes` times in a mean, which must be more than zero.
    """

    def __init__(self, similarities: Floats, sizes: Ints) -> None:
        self.means = similarities
        self.sizes = sizes.astype(np.float64)
        self.labels = np.arange(len(sizes))
        self.means[self.labels, self.labels] = -np.inf

    def closest(self, bonus: Floats | None = None) -> tuple[int, int]:
        """Finds the two clusters with the highest mean, plus `bonus` for that pair. The first wins a tie."""
        means = self.means if bonus is None else self.means + bonus
        return divmod(int(means.argmax()), len(means))

    def join(self, a: int, b: int) -> None:
        """Moves the items of cluster `b` into cluster `a`."""
        means, sizes = self.means, self.sizes
        means[a] = means[:, a] = (sizes[a] * means[a] + sizes[b] * means[b]) / (sizes[a] + sizes[b])
        means[b] = means[:, b] = -np.inf
        sizes[a] += sizes[b]
        self.labels[self.labels == b] = a

"""Means over groups with 95% bootstrap intervals, and paired differences between runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    """A figure in percent, and its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: NDArray[np.float64]) -> "Estimate":
        """From one of `resample`'s arrays, or the difference of two."""
        low, high = np.percentile(samples[1:], [2.5, 97.5])
        return cls(*(round(100 * float(x), 4) + 0.0 for x in (samples[0], low, high)))  # + 0.0 clears -0.0


def resample(
    scores: Sequence[Mapping[str, float]], weights: Sequence[float] | None = None
) -> dict[str, NDArray[np.float64]]:
    """For each measure, its mean over the groups, followed by its mean in every resample of them.

    The draws depend on the number of groups alone. Two runs listed in the same order of groups are therefore
    resampled alike, and subtracting their arrays is the paired bootstrap.
    """
    names = list(scores[0])
    values = np.array([[group[name] for name in names] for group in scores])
    weight = np.ones(len(scores)) if weights is None else np.asarray(weights, dtype=float)
    random = np.random.RandomState(0)  # the one generator whose stream NumPy never changes
    means = [weight @ values / weight.sum()]
    for _ in range(RESAMPLES):
        drawn = weight * np.bincount(random.randint(len(scores), size=len(scores)), minlength=len(scores))
        means.append(drawn @ values / drawn.sum())
    samples = dict(zip(names, np.array(means).T, strict=True))
    if "stories_recall" in samples:  # B-cubed takes its F1 after averaging, not group by group
        recall, precision = samples["stories_recall"], samples["stories_precision"]
        samples["stories_f1"] = 2 * recall * precision / np.maximum(recall + precision, 1e-300)
    return samples

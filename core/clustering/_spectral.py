"""Spectral clustering with sentence link priors (Zha, section 3)."""

from typing import Any

import numpy as np

from beamsum.core.clustering._passages import Passages
from beamsum.core.clustering._spectrum import Similarities, count_themes
from beamsum.core.matrices import Matrix
from beamsum.core.numerics import Floats, Ints, divide, sums
from beamsum.core.settings import Knobs

_ALPHAS = np.geomspace(0.1, 160, 17)


def spectral(text: Passages, count: int | None, knobs: Knobs) -> Ints:
    """Labels from the leading eigenvectors of W_S(α), with α as given or as it maximizes GCV."""
    vectors = text.vectors
    similarities = Similarities(vectors)
    k = count or count_themes(similarities)
    if k == 1:
        return np.zeros(vectors.height, dtype=np.int64)
    links = link_prior(text.passage, knobs.link_span)
    grid = _ALPHAS[::4] if similarities.is_large else _ALPHAS
    alphas = grid.tolist() if knobs.alpha == "gcv" else [knobs.alpha]
    partitions = (labels_by_qr(similarities.leading(k, added=alpha * links)[1]) for alpha in alphas)
    return max(partitions, key=lambda labels: round(gcv(vectors, labels, k), 9))


def link_prior(passages: Ints, span: int) -> Any:
    """Section 3.1: 1 between neighbours in a passage, and 1/d between sentences d apart, up to `span`."""
    from scipy.sparse import diags_array

    steps = range(1, min(span, len(passages) - 1) + 1)
    above = diags_array([(passages[d:] == passages[:-d]) / d for d in steps], offsets=list(steps))
    return (above + above.T).tocsr()


def labels_by_qr(eigenvectors: Floats) -> Ints:
    """Section 3.3: the row of the largest entry in each column of R̂, from the pivoted QR of V_kᵀ."""
    import scipy.linalg

    k = eigenvectors.shape[1]
    triangle, pivots = scipy.linalg.qr(eigenvectors.T, mode="r", pivoting=True)
    r_hat = scipy.linalg.solve_triangular(triangle[:, :k], triangle)
    labels = np.empty(len(pivots), dtype=np.int64)
    labels[pivots] = np.abs(r_hat).round(9).argmax(axis=0)
    return labels


def sum_of_squares(vectors: Matrix, labels: Ints) -> float:
    """J (eq. 3), as the rows' squared lengths less each cluster's squared sum over its size."""
    totals = vectors.summed_by(labels)
    explained = divide(sums(totals.rows, totals.values**2, totals.height), np.bincount(labels))
    return float((vectors.values**2).sum() - explained.sum())


def gcv(vectors: Matrix, labels: Ints, k: int) -> float:
    """Eq. 1, where γ is the number of runs of sentences with one label."""
    runs = 1 + np.count_nonzero(np.diff(labels))
    return float((vectors.height - k - sum_of_squares(vectors, labels)) / runs)

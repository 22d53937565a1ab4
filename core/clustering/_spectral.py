"""Spectral clustering with sentence link priors (Zha, section 3)."""

from typing import Any

import numpy as np

from beamsum.core.clustering._passages import Passages
from beamsum.core.clustering._spectrum import DECIMALS, Similarities, count_themes
from beamsum.core.matrices import Matrix
from beamsum.core.numerics import Floats, Ints, divide, sums
from beamsum.core.settings import Knobs

# The link strengths that GCV chooses from. They span those of the paper's Table 1.
_ALPHAS = np.geomspace(0.1, 160, 17)
_ALPHAS_OF_LARGE_GROUPS = _ALPHAS[::4]


def spectral(text: Passages, count: int | None, knobs: Knobs) -> Ints:
    """Clusters the sentences by the leading eigenvectors of W_S(α). α is given, or maximizes GCV."""
    vectors = text.vectors
    similarities = Similarities(vectors)
    k = count or count_themes(similarities)
    if k == 1:
        return np.zeros(vectors.height, dtype=np.int64)
    links = link_prior(text.passage, knobs.link_span)
    grid = _ALPHAS_OF_LARGE_GROUPS if similarities.is_large else _ALPHAS
    alphas = grid.tolist() if knobs.alpha == "gcv" else [knobs.alpha]
    partitions = (labels_by_qr(similarities.leading(k, added=alpha * links)[1]) for alpha in alphas)
    return max(partitions, key=lambda labels: round(gcv(vectors, labels, k), DECIMALS))


def link_prior(passages: Ints, span: int) -> Any:
    """Links the sentences of a passage that are d apart by 1/d, for d up to `span` (section 3.1)."""
    from scipy.sparse import diags_array

    steps = range(1, min(span, len(passages) - 1) + 1)
    above = diags_array([(passages[d:] == passages[:-d]) / d for d in steps], offsets=list(steps))
    return (above + above.T).tocsr()


def labels_by_qr(eigenvectors: Floats) -> Ints:
    """Labels each sentence by the largest entry in its column of R̂, from the pivoted QR (section 3.3)."""
    import scipy.linalg

    k = eigenvectors.shape[1]
    triangle, pivots = scipy.linalg.qr(eigenvectors.T, mode="r", pivoting=True)
    r_hat = scipy.linalg.solve_triangular(triangle[:, :k], triangle)
    labels = np.empty(len(pivots), dtype=np.int64)
    labels[pivots] = np.abs(r_hat).round(DECIMALS).argmax(axis=0)
    return labels


def sum_of_squares(vectors: Matrix, labels: Ints) -> float:
    """Sums the squared distances from each sentence to its cluster's mean: J of eq. 3.

    That equals the rows' squared lengths, less each cluster's squared sum over its size.
    """
    totals = vectors.summed_by(labels)
    explained = divide(sums(totals.rows, totals.values**2, totals.height), np.bincount(labels))
    return float((vectors.values**2).sum() - explained.sum())


def gcv(vectors: Matrix, labels: Ints, k: int) -> float:
    """Scores a partition by eq. 1: higher for tight clusters, and for few runs (γ) of one label."""
    runs = 1 + np.count_nonzero(np.diff(labels))
    return float((vectors.height - k - sum_of_squares(vectors, labels)) / runs)

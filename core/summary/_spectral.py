"""The papers' clusterers: spectral (Zha, section 3), and K-means (Cai et al., section 4.1)."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from beamsum.core.numerics import (
    DIGITS,
    Bools,
    Floats,
    Ints,
    Matrix,
    divide,
    factorize,
    one_thread,
    overlaps,
    sums,
)
from beamsum.core.summary._knobs import Knobs
from beamsum.core.text import DEPENDENT, FRAGMENT, Batch

_MOST_AUTO_THEMES = 20
_GAP = 0.05  # the drop between eigenvalues, as a share of the second, that ends the count of themes

_DENSE_SENTENCES = 1000  # a larger group's eigenvectors come from LOBPCG
_LOBPCG_ROWS_PER_VECTOR = 5  # with fewer, SciPy would build the dense matrix anyway
_LOBPCG_STEPS = 20
_LOBPCG_TOLERANCE = 1e-4
_LOBPCG_START_NOISE = 0.01

# The link strengths that GCV chooses from. They span those of the paper's Table 1.
_ALPHAS = np.geomspace(0.1, 160, 17)
_ALPHAS_OF_LARGE_GROUPS = _ALPHAS[::4]

_MOST_ROUNDS = 20


@dataclass(eq=False, slots=True)
class Passages:
    """What a clusterer is given: sentences in reading order. Only those of one passage are neighbours."""

    vectors: Matrix  # unit rows
    passage: Ints  # rising
    leans: Bools  # on the sentence before
    group: Ints  # rising. Each group is clustered apart

    @classmethod
    def of(cls, batch: Batch) -> "Passages":
        """Each document is a passage."""
        leans = (batch.grades == DEPENDENT) | (batch.grades == FRAGMENT)
        return cls(batch.vectors, batch.doc, leans, batch.group)

    def take(self, rows: Ints) -> "Passages":
        return Passages(self.vectors.take(rows), self.passage[rows], self.leans[rows], self.group[rows])


class Similarities:
    """Stands for W_S, the cosines between sentences. A large group's is only multiplied by, not built."""

    def __init__(self, vectors: Matrix) -> None:
        self.vectors = vectors
        self.is_large = vectors.height > _DENSE_SENTENCES

    @cached_property
    def _gram(self) -> Floats:
        return overlaps(self.vectors)[0]

    @cached_property
    def _sparse(self) -> Any:
        return self.vectors.to_scipy()

    def leading(self, count: int, scale: Floats | None = None, added: Any = None) -> tuple[Floats, Floats]:
        """Finds the largest eigenvalues of `scale W_S scale + added`, in falling order, and their vectors."""
        import scipy.linalg

        size = self.vectors.height
        by = np.ones((size, 1)) if scale is None else scale[:, None]

        def product(block: Floats) -> Floats:
            result: Floats = by * (self._sparse @ (self._sparse.T @ (by * block)))
            return result if added is None else result + added @ block

        with one_thread():
            if self.is_large and _LOBPCG_ROWS_PER_VECTOR * count < size:
                values, vectors = _iterate(product, size, count)
            else:
                matrix = by * self._gram * by.T + (0 if added is None else added.toarray())
                values, vectors = scipy.linalg.eigh(matrix, subset_by_index=(size - count, size - 1))
                if len(values) < count:  # LAPACK's search can miss some of many equal values
                    values, vectors = np.linalg.eigh(matrix)
        order = (-values).argsort(kind="stable")[:count]
        return values[order], vectors[:, order]


def _iterate(product: Callable[[Floats], Floats], size: int, count: int) -> tuple[Floats, Floats]:
    """Estimates eigenvectors by LOBPCG from blocks of neighbours. A cap on its steps keeps time linear."""
    from scipy.sparse.linalg import lobpcg

    start = np.random.default_rng(0).normal(scale=_LOBPCG_START_NOISE, size=(size, count))
    start[np.arange(size), np.arange(size) * count // size] += 1
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # that it stopped early
        values, vectors = lobpcg(product, start, maxiter=_LOBPCG_STEPS, tol=_LOBPCG_TOLERANCE)
    return values, vectors


def count_themes(similarities: Similarities) -> int:
    """Chooses the number of themes from the row-normalized similarities (Cai et al., section 4.1).

    It counts the eigenvalues before the first drop of over `_GAP` times the second, or else before the
    largest drop. The count is at most `_MOST_AUTO_THEMES`, and the square root of the number of sentences.
    """
    vectors = similarities.vectors
    most = min(math.isqrt(vectors.height), _MOST_AUTO_THEMES)
    if most < 2:
        return 1
    degrees = vectors.times(vectors.transposed_times(np.ones(vectors.height)))
    values = similarities.leading(most + 1, scale=degrees**-0.5)[0].round(DIGITS)
    if values[1] <= 0:
        return 1
    drops = -np.diff(values[1:]) / values[1]
    if not drops.any():  # more separate parts than there may be themes
        return most
    return 2 + int((drops > _GAP).argmax() if drops.max() > _GAP else drops.argmax())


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
    return max(partitions, key=lambda labels: round(gcv(vectors, labels, k), DIGITS))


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
    labels[pivots] = np.abs(r_hat).round(DIGITS).argmax(axis=0)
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


def kmeans(text: Passages, count: int | None, knobs: Knobs) -> Ints:
    """Clusters the sentences by Lloyd's steps on cosines. A cluster that empties is dropped.

    The paper names no first centres. They are evenly spaced sentences in reading order, which does not
    depend on the order of the input.
    """
    vectors = text.vectors
    k = count or count_themes(Similarities(vectors))
    centres = vectors.take(np.arange(k) * vectors.height // k)
    labels = np.full(vectors.height, -1)
    for _ in range(_MOST_ROUNDS):
        before, labels = labels, factorize(cosines(vectors, centres).argmax(axis=1))[1]
        if (labels == before).all():
            break
        centres = vectors.summed_by(labels)
    return labels


def cosines(vectors: Matrix, centres: Matrix) -> Floats:
    """Gives the cosine of each unit row with each centre."""
    products: Floats = (vectors.to_scipy() @ centres.unit_rows().to_scipy().T).toarray()
    return products.round(DIGITS)

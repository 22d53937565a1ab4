"""The leading eigenvectors of sentence similarities, and the number of themes that their values suggest."""

import math
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from beamsum.core.matrices import Matrix, overlaps
from beamsum.core.numerics import Floats, one_thread

MOST_AUTO_THEMES = 20
DECIMALS = 9  # values are rounded before they are compared, so that noise never decides a tie
_GAP = 0.05  # the drop between eigenvalues, as a share of the second, that ends the count of themes

_DENSE_SENTENCES = 1000  # a larger group's eigenvectors come from LOBPCG
_LOBPCG_ROWS_PER_VECTOR = 5  # with fewer, SciPy would build the dense matrix anyway
_LOBPCG_STEPS = 20
_LOBPCG_TOLERANCE = 1e-4
_LOBPCG_START_NOISE = 0.01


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
    largest drop. The count is at most `MOST_AUTO_THEMES`, and the square root of the number of sentences.
    """
    vectors = similarities.vectors
    most = min(math.isqrt(vectors.height), MOST_AUTO_THEMES)
    if most < 2:
        return 1
    degrees = vectors.times(vectors.transposed_times(np.ones(vectors.height)))
    values = similarities.leading(most + 1, scale=degrees**-0.5)[0].round(DECIMALS)
    if values[1] <= 0:
        return 1
    drops = -np.diff(values[1:]) / values[1]
    if not drops.any():  # more separate parts than there may be themes
        return most
    return 2 + int((drops > _GAP).argmax() if drops.max() > _GAP else drops.argmax())

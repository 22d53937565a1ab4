"""A sparse matrix in three arrays. At an article's size, a `scipy.sparse` call costs many times its work."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from beamsum.core.numerics import Bools, Floats, Ints, divide, factorize, sums

_DENSE_CELLS = 1 << 20
_NARROW = 500


@dataclass(eq=False, slots=True)
class Matrix:
    """The entries are distinct, and in any order."""

    rows: Ints
    columns: Ints
    values: Floats
    height: int
    width: int

    @classmethod
    def summing(cls, rows: Ints, columns: Ints, values: Floats | None, height: int, width: int) -> "Matrix":
        """Adds up the values that share a cell. With no values, it counts."""
        cells, places = factorize(rows * width + columns, below=height * width)
        totals = np.bincount(places, values, len(cells)).astype(np.float64, copy=False)
        return cls(*np.divmod(cells, max(width, 1)), totals, height, width)

    def with_values(self, values: Floats) -> "Matrix":
        return Matrix(self.rows, self.columns, values, self.height, self.width)

    def times(self, vector: Floats) -> Floats:
        return sums(self.rows, self.values * vector[self.columns], self.height)

    def transposed_times(self, vector: Floats) -> Floats:
        return sums(self.columns, self.values * vector[self.rows], self.width)

    def row_norms(self) -> Floats:
        return np.sqrt(sums(self.rows, self.values * self.values, self.height))

    def unit_rows(self) -> "Matrix":
        return self.with_values(divide(self.values, self.row_norms()[self.rows]))

    def by_rows(self) -> Callable[[int], tuple[Ints, Floats]]:
        """A function that gives a row's columns and values."""
        order = self.rows.argsort(kind="stable")
        columns, values = self.columns[order], self.values[order]
        starts = [0, *np.bincount(self.rows, minlength=self.height).cumsum().tolist()]
        return lambda row: (columns[starts[row] : starts[row + 1]], values[starts[row] : starts[row + 1]])

    def entries(self, kept: Bools) -> "Matrix":
        return Matrix(self.rows[kept], self.columns[kept], self.values[kept], self.height, self.width)

    def take(self, rows: Ints) -> "Matrix":
        """The given rows, which must be in rising order."""
        if len(rows) == self.height:
            return self
        places = np.zeros(self.height, dtype=np.int64)
        places[rows] = np.arange(1, len(rows) + 1)
        renumbered = places[self.rows]
        kept = renumbered.nonzero()[0]
        return Matrix(renumbered[kept] - 1, self.columns[kept], self.values[kept], len(rows), self.width)

    def summed_by(self, labels: Ints) -> "Matrix":
        """One row for each label: the sum of the rows that have it."""
        height = int(labels.max(initial=-1)) + 1
        return Matrix.summing(labels[self.rows], self.columns, self.values, height, self.width)

    def in_blocks(self, labels: Ints) -> tuple["Matrix", Ints, Ints]:
        """Gives each cluster of rows its own columns, so that one product serves all clusters at once.

        Also gives each new column's cluster, and the column that it came from.
        """
        pairs, columns = factorize(labels[self.rows] * self.width + self.columns)
        clusters, originals = np.divmod(pairs, max(self.width, 1))
        return Matrix(self.rows, columns, self.values, self.height, len(pairs)), clusters, originals

    def gram(self) -> Floats:
        """The dot product of every two rows, so only for a bounded number of rows."""
        if self.height * self.width > _DENSE_CELLS:
            sparse = self.to_scipy()
            return np.asarray((sparse @ sparse.T).toarray())
        dense = self.dense()
        return dense @ dense.T

    def dense(self) -> Floats:
        """For dot products: a wide matrix may lose empty columns."""
        columns = self.columns if self.width < _NARROW else factorize(self.columns, below=self.width)[1]
        dense = np.zeros((self.height, min(self.width, max(len(columns), _NARROW))))
        dense[self.rows, columns] = self.values
        return dense

    def to_scipy(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array((self.values, (self.rows, self.columns)), shape=(self.height, self.width))

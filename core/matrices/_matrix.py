"""A sparse matrix in three arrays. At an article's size, a `scipy.sparse` call costs many times its work."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from beamsum.core._arrays import Bools, Floats, Ints, divide, factorize, sums

_DENSE_CELLS = 1 << 20


@dataclass(eq=False, slots=True)
class Matrix:
    """The entries are distinct, and in the order of their rows."""

    rows: Ints
    columns: Ints
    values: Floats
    height: int
    width: int

    @classmethod
    def summing(cls, rows: Ints, columns: Ints, values: Floats | None, height: int, width: int) -> "Matrix":
        """Adds up the values that share a cell. With no values, it counts."""
        cells, places = factorize(rows * width + columns)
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

    def row_starts(self) -> Ints:
        """Row i's entries lie between items i and i + 1."""
        return self.rows.searchsorted(np.arange(self.height + 1))

    def entries(self, kept: Bools) -> "Matrix":
        return Matrix(self.rows[kept], self.columns[kept], self.values[kept], self.height, self.width)

    def take(self, rows: Ints) -> "Matrix":
        """The given rows, which must be in rising order."""
        if len(rows) == self.height:
            return self
        places = np.full(self.height, -1)
        places[rows] = np.arange(len(rows))
        renumbered = places[self.rows]
        kept = renumbered >= 0
        return Matrix(renumbered[kept], self.columns[kept], self.values[kept], len(rows), self.width)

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
        dense = np.zeros((self.height, self.width))
        dense[self.rows, self.columns] = self.values
        return dense @ dense.T

    def dense_columns(self) -> tuple[Ints, Floats]:
        """The columns that have an entry, and those alone as a dense matrix."""
        used = np.zeros(self.width, dtype=bool)
        used[self.columns] = True
        columns = used.nonzero()[0]
        dense = np.zeros((self.height, len(columns)))
        dense[self.rows, used.cumsum()[self.columns] - 1] = self.values
        return columns, dense

    def to_scipy(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array((self.values, (self.rows, self.columns)), shape=(self.height, self.width))

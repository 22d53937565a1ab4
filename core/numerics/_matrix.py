"""A sparse matrix in three arrays. At an article's size, a `scipy.sparse` call costs many times its work."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from beamsum.core.numerics._arrays import Bools, Floats, Ints, divide, factorize, numbered, sums
from beamsum.core.numerics._runtime import kernel


class Matrix(NamedTuple):
    """The entries are distinct, and in the order of their rows."""

    rows: Ints
    columns: Ints
    values: Floats
    height: int
    width: int

    def with_values(self, values: Floats) -> "Matrix":
        return Matrix(self.rows, self.columns, values, self.height, self.width)

    def times(self, vector: Floats) -> Floats:
        return _passed_on(vector, self.columns, self.values, self.rows, self.height)

    def transposed_times(self, vector: Floats) -> Floats:
        return _passed_on(vector, self.rows, self.values, self.columns, self.width)

    def row_norms(self) -> Floats:
        return np.sqrt(sums(self.rows, self.values * self.values, self.height))

    def unit_rows(self) -> "Matrix":
        return self.with_values(divide(self.values, self.row_norms()[self.rows]))

    def by_rows(self) -> Callable[[int], tuple[Ints, Floats]]:
        """A function that gives a row's columns and values."""
        _, columns, values, height, _ = self
        starts = self.rows.searchsorted(np.arange(height + 1)).tolist()
        return lambda row: (columns[starts[row] : starts[row + 1]], values[starts[row] : starts[row + 1]])

    def entries(self, kept: Bools) -> "Matrix":
        return Matrix(self.rows[kept], self.columns[kept], self.values[kept], self.height, self.width)

    def take(self, rows: Ints) -> "Matrix":
        """The given rows, which must be in rising order."""
        if len(rows) == self.height:
            return self
        return taken(self, self.rows.searchsorted(rows), self.rows.searchsorted(rows, "right"))

    def summed_by(self, labels: Ints) -> "Matrix":
        """One row for each label: the sum of the rows that have it."""
        rows = labels[self.rows]
        order, height = rows.argsort(kind="stable"), int(labels.max(initial=-1)) + 1
        return tally(Matrix(rows[order], self.columns[order], self.values[order], height, self.width))[0]

    def in_blocks(self, labels: Ints) -> tuple["Matrix", Ints, Ints]:
        """Gives each cluster of rows its own columns, so that one product serves all clusters at once.

        Also gives each new column's cluster, and the column that it came from.
        """
        pairs, columns = factorize(labels[self.rows] * self.width + self.columns)
        clusters, originals = np.divmod(pairs, max(self.width, 1))
        return Matrix(self.rows, columns, self.values, self.height, len(pairs)), clusters, originals

    def to_scipy(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array((self.values, (self.rows, self.columns)), shape=(self.height, self.width))


@kernel
def _passed_on(vector: Floats, sources: Ints, weights: Floats, targets: Ints, size: int) -> Floats:
    """Sums what each target gets along weighted edges: the product of a matrix and a vector."""
    totals = np.zeros(size)
    for edge in range(len(weights)):
        totals[targets[edge]] += weights[edge] * vector[sources[edge]]
    return totals


@kernel
def tally(uses: Matrix) -> tuple[Matrix, Ints]:
    """Adds up entries that share a cell. Also gives the new entry of each old one."""
    size = len(uses.rows)
    rows, columns, values = np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(size)
    entry_of, latest = np.zeros(size, np.int64), np.zeros(uses.width, np.int64)
    count = 0
    for use in range(size):
        row, column = uses.rows[use], uses.columns[use]
        entry = latest[column] - 1
        if entry < 0 or rows[entry] != row:
            entry, count = count, count + 1
            rows[entry], columns[entry], latest[column] = row, column, count
        values[entry] += uses.values[use]
        entry_of[use] = entry
    return Matrix(rows[:count], columns[:count], values[:count], uses.height, uses.width), entry_of


@kernel
def earlier_entries(columns: Ints) -> Ints:
    """Gives, for each entry, the one before it in its column, or -1."""
    numbers, distinct = numbered(columns)  # a few rows may be taken from a very wide matrix
    earlier, latest = np.zeros(len(columns), np.int64), np.zeros(len(distinct), np.int64)
    for entry in range(len(columns)):
        earlier[entry] = latest[numbers[entry]] - 1
        latest[numbers[entry]] = entry + 1
    return earlier


@kernel
def overlaps(matrix: Matrix) -> tuple[Floats, Floats]:
    """Gives the dot product of every two rows, and how many columns they share. So rows must be few."""
    rows, columns, values, height, _ = matrix
    products, shared = np.zeros((height, height)), np.zeros((height, height))
    earlier = earlier_entries(columns)
    for entry in range(len(rows)):
        other = entry
        while other >= 0:
            a, b = rows[entry], rows[other]
            products[a, b] = products[b, a] = products[a, b] + values[entry] * values[other]
            shared[a, b] = shared[b, a] = shared[a, b] + 1
            other = earlier[other]
    return products, shared


@kernel
def taken(matrix: Matrix, starts: Ints, ends: Ints) -> Matrix:
    """Makes a row of each range of entries."""
    size = 0
    for row in range(len(starts)):
        size += ends[row] - starts[row]
    rows, columns, values = np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(size)
    size = 0
    for row in range(len(starts)):
        for entry in range(starts[row], ends[row]):
            rows[size], columns[size], values[size] = row, matrix.columns[entry], matrix.values[entry]
            size += 1
    return Matrix(rows, columns, values, len(starts), matrix.width)

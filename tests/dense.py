"""Dense arrays for the tests of the equations, and an invented text whose matrix is written out."""

import numpy as np

from beamsum.core.numerics import Matrix

TERMS = ["ferry", "harbour", "storm", "apple", "cider", "frost", "violin", "concert"]
COUNTS = np.array(
    [
        [2, 1, 0, 0, 0, 0, 0, 0],
        [1, 1, 1, 0, 0, 0, 0, 0],
        [1, 0, 2, 0, 0, 1, 0, 0],
        [1, 2, 1, 0, 0, 0, 0, 1],
        [3, 0, 1, 1, 0, 0, 0, 0],
        [0, 0, 1, 2, 1, 0, 0, 0],
        [0, 0, 0, 1, 1, 1, 0, 0],
        [0, 1, 0, 1, 2, 0, 1, 0],
        [0, 0, 1, 0, 0, 0, 2, 1],
        [0, 0, 0, 0, 1, 0, 1, 1],
    ]
)
SENTENCES = [f"The {' and the '.join(np.repeat(TERMS, row))}." for row in COUNTS]


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def cosine(first, second):
    return unit(first) @ unit(second)


IDF = np.log(1 + len(COUNTS) / (COUNTS > 0).sum(axis=0))
TFIDF = unit(COUNTS * IDF)
QUERY = "cider and frost"
QUERY_VECTOR = unit(np.isin(TERMS, ["cider", "frost"]) * IDF)


def dense(matrix):
    return matrix.to_scipy().toarray()


def sparse(rows):
    array = np.array(rows, dtype=float)
    return Matrix(*array.nonzero(), array[array.nonzero()], *array.shape)

"""Where to cut passages into segments, by dynamic programming.

A table of worths has at [i, d] the worth of sentences i - d to i as one segment.
"""

from operator import add

import numpy as np

from beamsum.core.clustering._passages import Passages
from beamsum.core.matrices import Matrix
from beamsum.core.numerics import Floats, Ints, opens_run, sums

LONGEST_COUNTED = 128  # sentences in a segment, where their number is given
_LONGEST_FREE = 40
_BY_LENGTH = np.log(np.arange(1, _LONGEST_FREE + 1)) - 5  # a segment's prior, in nats
_LEANING = 0.5  # the cost of a cut before a sentence that leans on the last
_PSEUDO_COUNT = 0.7  # of each term in the urn
_ECHOES = np.arange(1, 9)[:, None]  # how many of a term's earlier uses count
_GAINS = np.log1p(1 / (np.arange(len(_ECHOES)) + _PSEUDO_COUNT))


def likeliest_cuts(text: Passages) -> Ints:
    """Each sentence's segment, for whatever number of segments explains the terms best."""
    band = min(_LONGEST_FREE, text.vectors.height)
    worths = _within_passages(_likelihoods(text.vectors, band) + _BY_LENGTH[:band], text)
    best = [0.0]  # for the first so many sentences
    for row in worths:
        best.append(max(map(add, row.tolist(), reversed(best))))
    lengths, size = [], len(worths)
    while size:
        totals = list(map(add, worths[size - 1].tolist(), best[max(size - band, 0) : size][::-1]))
        lengths.append(totals.index(best[size]) + 1)
        size -= lengths[-1]
    return np.arange(len(lengths)).repeat(lengths[::-1])


def cohesive_cuts(text: Passages, count: int) -> Ints:
    """Each sentence's segment, among `count` that are most alike within. There must be room for so few."""
    size = text.vectors.height
    band = min(LONGEST_COUNTED, size)
    starts = _starts(size, band)
    alike = 2 * _over_segments(np.sqrt(_cosines_with_earlier(text.vectors, band))) / (np.arange(band) + 3)
    worths = _within_passages(alike - _LEANING * text.leans[np.maximum(starts, 0)], text)
    best = np.full(size + band, -np.inf)  # by the number of sentences covered; starts below 0 wrap to the end
    best[0] = 0
    choices = []
    for _ in range(count):
        totals = worths + best[starts]
        choices.append(totals.argmax(axis=1))
        best[0], best[1 : size + 1] = -np.inf, totals.max(axis=1)
    lengths = []
    for choice in reversed(choices):
        lengths.append(choice[size - 1] + 1)
        size -= lengths[-1]
    return np.arange(count).repeat(lengths[::-1])


def _likelihoods(vectors: Matrix, band: int) -> Floats:
    """The log-likelihood of a segment's terms as draws from a Pólya urn: each use makes the next likelier."""
    size = vectors.height
    cells = vectors.columns * (size + band) + vectors.rows  # rising, with more than `band` between two terms
    padded = np.concatenate(([-band] * len(_ECHOES), cells))
    distances = cells - padded[np.arange(len(_ECHOES), len(padded)) - _ECHOES]
    cells = vectors.rows * (band + 1) + np.minimum(distances, band)  # the last column takes the far ones
    gains = _GAINS.repeat(len(vectors.rows))
    echoes = sums(cells.ravel(), gains, size * (band + 1)).reshape(size, -1)[:, :band]
    lengths = np.bincount(vectors.rows)
    through = lengths.cumsum()
    draws = through[:, None] - (through - lengths).take(_starts(size, band), mode="clip")
    urn = _PSEUDO_COUNT * np.count_nonzero(opens_run(vectors.columns))
    costs = np.log1p(np.arange(min(through[-1], band * lengths.max())) / urn).cumsum()
    likelihoods: Floats = _over_segments(echoes) - costs[draws - 1]
    return likelihoods


def _cosines_with_earlier(vectors: Matrix, band: int) -> Floats:
    """At [i, d], the cosine of sentences i and i - d; 0 where d is 0."""
    cosines = np.zeros((vectors.height, band))
    for start in range(0, vectors.height, band):
        first, end = max(start - band, 0), min(start + band, vectors.height)
        own = np.arange(start - first, end - first)[:, None]
        gram = vectors.take(np.arange(first, end)).gram()
        cosines[start:end, 1:] = gram[own, np.maximum(own - np.arange(1, band), 0)]
    return cosines


def _over_segments(pairs: Floats) -> Floats:
    """From a value for each pair of sentences i and i - d, the sum over all pairs in each segment."""
    size, band = pairs.shape
    cells = _starts(size, band) * band + np.arange(band)
    by_start = np.zeros((size + band) * band)
    by_start[cells] = pairs.cumsum(axis=1)
    totals: Floats = by_start.reshape(-1, band).cumsum(axis=1).take(cells)
    return totals


def _within_passages(worths: Floats, text: Passages) -> Floats:
    inside = _starts(*worths.shape) >= text.passage.searchsorted(text.passage)[:, None]
    return np.where(inside, np.rint(worths * 2**20), -np.inf)


def _starts(size: int, band: int) -> Ints:
    return np.arange(size)[:, None] - np.arange(band)

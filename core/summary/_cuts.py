"""Where to cut passages into segments, by dynamic programming.

Every table here has a row for each sentence, and `longest` columns. A table of segments has at [i, d] a
value for sentences i - d to i as one segment. A table of pairs has there a value for those two sentences.
"""

from dataclasses import dataclass

import numpy as np

from beamsum.core.genres import CutTuning
from beamsum.core.numerics import Bools, Floats, Ints, Matrix, earlier_entries, for_kernels, kernel, overlaps
from beamsum.core.text import DEPENDENT, FRAGMENT, Batch

# These limits keep the time in step with the text.
LONGEST_COUNTED = 128  # sentences in a segment, where the number of segments is given
_LONGEST_FREE = 40  # and where it is not
_REMEMBERED_USES = 8  # how many of a term's earlier uses make the next one likelier

_UNITS = 2**20  # worths are whole numbers of so small a part, so that their sums are exact and ties are true


@dataclass(eq=False, slots=True)
class Passages:
    """Sentences in reading order. Only those of one passage are neighbours."""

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


def likeliest_cuts(text: Passages, tuning: CutTuning) -> Ints:
    """Gives each sentence's segment, for whatever number of segments explains the terms best."""
    longest = min(_LONGEST_FREE, text.vectors.height)
    return _best_cuts(
        _likelihoods(text.vectors, text.group, longest, tuning.pseudo_count), text.passage, tuning
    )


def cohesive_cuts(text: Passages, count: int, tuning: CutTuning) -> Ints:
    """Gives each sentence's segment, among the `count` segments that are most alike within.

    `count` must be enough for every passage to be cut into segments of at most `LONGEST_COUNTED`.
    """
    size = text.vectors.height
    longest = min(LONGEST_COUNTED, size)
    starts = np.arange(size)[:, None] - np.arange(longest)  # of each segment; negative before the text
    roots = np.sqrt(_cosines_with_earlier(text.vectors, longest))
    padded_lengths = np.arange(1, longest + 1) + tuning.length_padding
    likeness = 2 * _sum_over_segments(roots) / padded_lengths  # each pair counts in both directions
    worths = np.rint((likeness - tuning.leaning_charge * text.leans[starts]) * _UNITS)
    worths[starts < text.passage.searchsorted(text.passage)[:, None]] = -np.inf

    best = np.full(size + 1, -np.inf)  # at [n], the most that n sentences are worth in the segments so far
    best[0] = 0
    last_lengths = []  # for each number of segments, the best length of a last one that ends at each sentence
    for _ in range(count):
        totals = worths + best[starts]
        last_lengths.append(totals.argmax(axis=1) + 1)
        best[0], best[1:] = -np.inf, totals.max(axis=1)

    lengths, end = [], size  # from the last segment back to the first
    for by_last_sentence in reversed(last_lengths):
        lengths.append(by_last_sentence[end - 1])
        end -= lengths[-1]
    return np.arange(count).repeat(lengths[::-1])


@kernel
def _best_cuts(likelihoods: Floats, passage: Ints, tuning: CutTuning) -> Ints:
    size, longest = likelihoods.shape
    priors = np.zeros(longest)
    for reach in range(longest):
        priors[reach] = np.log(reach + 1.0) - tuning.segment_charge
    best = np.zeros(size + 1)  # at [n], the most that the first n sentences can be worth
    starts = np.zeros(size, np.int64)  # of the last segment in the best cuts that end at each sentence
    for last in range(size):
        best[last + 1] = -np.inf
        for first in range(last, max(last - longest, -1), -1):
            worth = best[first] + np.rint((likelihoods[last, last - first] + priors[last - first]) * _UNITS)
            if worth > best[last + 1] and passage[first] == passage[last]:
                best[last + 1], starts[last] = worth, first
    segments, last = np.zeros(size, np.int64), size - 1
    while last >= 0:
        segments[starts[last]], last = starts[last] > 0, starts[last] - 1
    for row in range(1, size):
        segments[row] += segments[row - 1]
    return segments


@kernel
def _likelihoods(vectors: Matrix, group: Ints, longest: int, pseudo_count: float) -> Floats:
    """Tabulates the log-likelihood of each segment's terms, as draws from a Pólya urn.

    A draw has the chance (earlier draws of its term + `pseudo_count`) / (all earlier draws + the urn's first
    size). Both parts are taken relative to a segment's first draw, which changes all cuts' totals alike.
    """
    rows, earlier = vectors.rows, earlier_entries(vectors.columns)
    likelihoods = _sum_over_segments(_reuse_gains(rows, earlier, vectors.height, longest, pseudo_count))
    draws_before, urn_sizes = np.zeros(vectors.height + 1, np.int64), np.zeros(group[-1] + 1)
    for entry in range(len(rows)):
        draws_before[rows[entry] + 1] = entry + 1  # every sentence has a term
        urn_sizes[group[rows[entry]]] += pseudo_count * (earlier[entry] < 0)
    denominators, known, first = np.zeros(len(rows) + 1), 0, 0  # by the number of draws, for one group
    for last in range(vectors.height):
        if group[last] != group[first]:
            known, first = 0, last
        for reach in range(min(longest, last - first + 1)):
            draws = draws_before[last + 1] - draws_before[last - reach]
            while known < draws:
                denominators[known + 1] = denominators[known] + np.log(1 + known / urn_sizes[group[last]])
                known += 1
            likelihoods[last, reach] -= denominators[draws]
    return likelihoods


@for_kernels
def _reuse_gains(rows: Ints, earlier: Ints, height: int, longest: int, pseudo_count: float) -> Floats:
    """Tabulates, for each pair of sentences, how much likelier the earlier one makes the other's terms."""
    gains, by_uses_between = np.zeros((height, longest)), np.zeros(_REMEMBERED_USES)
    for between in range(_REMEMBERED_USES):
        by_uses_between[between] = np.log(1 + 1 / (between + pseudo_count))
    for entry in range(len(rows)):
        other, between = earlier[entry], 0
        while other >= 0 and between < _REMEMBERED_USES and rows[entry] - rows[other] < longest:
            gains[rows[entry], rows[entry] - rows[other]] += by_uses_between[between]
            other, between = earlier[other], between + 1
    return gains


def _cosines_with_earlier(vectors: Matrix, longest: int) -> Floats:
    """Tabulates the cosine of each pair of sentences, a block at a time. A sentence has 0 with itself."""
    cosines = np.zeros((vectors.height, longest))
    for start in range(0, vectors.height, longest):
        first, end = max(start - longest, 0), min(start + longest, vectors.height)
        gram = overlaps(vectors.take(np.arange(first, end)))[0]
        later = np.arange(start - first, end - first)[:, None]
        cosines[start:end, 1:] = gram[later, np.maximum(later - np.arange(1, longest), 0)]
    return cosines


@kernel
def _sum_over_segments(pairs: Floats) -> Floats:
    """Turns a table of pairs into a table of segments, each with the sum over all the pairs in it."""
    size, longest = pairs.shape
    totals = np.zeros((size, longest))
    for last in range(size):
        added_by_last = 0.0
        for reach in range(min(longest, last + 1)):
            added_by_last += pairs[last, reach]
            totals[last, reach] = added_by_last + (totals[last - 1, reach - 1] if reach else 0.0)
    return totals

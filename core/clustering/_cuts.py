"""Where to cut passages into segments, by dynamic programming.

Every table here has a row for each sentence, and `longest` columns. A table of segments has at [i, d] a
value for sentences i - d to i as one segment. A table of pairs has there a value for those two sentences.
"""

from operator import add

import numpy as np

from beamsum.core.clustering._passages import Passages
from beamsum.core.matrices import Matrix
from beamsum.core.numerics import Floats, Ints, opens_run
from beamsum.core.settings import CutTuning

# These limits keep the time in step with the text.
LONGEST_COUNTED = 128  # sentences in a segment, where the number of segments is given
_LONGEST_FREE = 40  # and where it is not
_REMEMBERED_USES = 8  # how many of a term's earlier uses make the next one likelier

_UNITS = 2**20  # worths are whole numbers of so small a part, so that their sums are exact and ties are true


def likeliest_cuts(text: Passages, tuning: CutTuning) -> Ints:
    """Gives each sentence's segment, for whatever number of segments explains the terms best."""
    size = text.vectors.height
    longest = min(_LONGEST_FREE, size)
    starts = _starts(size, longest)
    priors = np.log(np.arange(1, longest + 1)) - tuning.segment_charge
    worths = _within_passages(_likelihoods(text.vectors, starts, tuning.pseudo_count) + priors, starts, text)

    best = [0.0]  # at [n], the most that the first n sentences can be worth
    for by_length in worths:
        best.append(max(map(add, by_length.tolist(), reversed(best))))

    lengths, end = [], size  # from the last segment back to the first
    while end:
        best_before = reversed(best[max(end - longest, 0) : end])
        totals = list(map(add, worths[end - 1].tolist(), best_before))
        lengths.append(totals.index(best[end]) + 1)
        end -= lengths[-1]
    return np.arange(len(lengths)).repeat(lengths[::-1])


def cohesive_cuts(text: Passages, count: int, tuning: CutTuning) -> Ints:
    """Gives each sentence's segment, among the `count` segments that are most alike within.

    `count` must be enough for every passage to be cut into segments of at most `LONGEST_COUNTED`.
    """
    size = text.vectors.height
    longest = min(LONGEST_COUNTED, size)
    starts = _starts(size, longest)
    roots = np.sqrt(_cosines_with_earlier(text.vectors, longest))
    padded_lengths = np.arange(1, longest + 1) + tuning.length_padding
    likeness = 2 * _sum_over_segments(roots, starts) / padded_lengths  # each pair counts in both directions
    worths = _within_passages(likeness - tuning.leaning_charge * text.leans[starts], starts, text)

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


def _likelihoods(vectors: Matrix, starts: Ints, pseudo_count: float) -> Floats:
    """Tabulates the log-likelihood of each segment's terms, as draws from a Pólya urn.

    A draw has the chance (earlier draws of its term + `pseudo_count`) / (all earlier draws + the urn's first
    size). Both parts are taken relative to a segment's first draw, which changes all cuts' totals alike.
    """
    longest = starts.shape[1]
    term_counts = np.bincount(vectors.rows)
    terms_through = term_counts.cumsum()
    terms_before = terms_through - term_counts
    draws = terms_through[:, None] - terms_before.take(starts, mode="clip")
    most_draws = min(terms_through[-1], longest * term_counts.max())
    urn_size = pseudo_count * np.count_nonzero(opens_run(vectors.columns))
    denominators = np.log1p(np.arange(most_draws) / urn_size).cumsum()[draws - 1]
    numerators = _sum_over_segments(_reuse_gains(vectors, longest, pseudo_count), starts)
    likelihoods: Floats = numerators - denominators
    return likelihoods


def _reuse_gains(vectors: Matrix, longest: int, pseudo_count: float) -> Floats:
    """Tabulates, for each pair of sentences, how much likelier the earlier one makes the later one's terms.

    The entries are sorted by term and then by sentence, so a term's earlier uses stand just before each use.
    """
    earlier_uses = np.arange(len(vectors.columns)) - vectors.columns.searchsorted(vectors.columns)
    reuses = earlier_uses.nonzero()[0]
    between, which = (np.arange(_REMEMBERED_USES)[:, None] < earlier_uses[reuses]).nonzero()
    use = reuses[which]
    earlier_use = use - between - 1  # of the same term, with `between` other uses between the two
    rows = vectors.rows[use]
    distances = np.minimum(rows - vectors.rows[earlier_use], longest)  # a spare column takes the far ones
    gains = np.zeros((vectors.height, longest + 1))
    np.add.at(gains, (rows, distances), np.log1p(1 / (between + pseudo_count)))
    return gains[:, :longest]


def _cosines_with_earlier(vectors: Matrix, longest: int) -> Floats:
    """Tabulates the cosine of each pair of sentences, a block at a time. A sentence has 0 with itself."""
    cosines = np.zeros((vectors.height, longest))
    for start in range(0, vectors.height, longest):
        first, end = max(start - longest, 0), min(start + longest, vectors.height)
        gram = vectors.take(np.arange(first, end)).gram()
        later = np.arange(start - first, end - first)[:, None]
        cosines[start:end, 1:] = gram[later, np.maximum(later - np.arange(1, longest), 0)]
    return cosines


def _sum_over_segments(pairs: Floats, starts: Ints) -> Floats:
    """Turns a table of pairs into a table of segments, each with the sum over all the pairs in it."""
    size, longest = pairs.shape
    added_by_last = pairs.cumsum(axis=1)  # what a segment's last sentence adds to it
    # Listed by their first sentence, each segment is the one before it and one more sentence.
    by_start = np.zeros((size + longest, longest))  # segments that start before the text take the spare rows
    cells = starts, np.arange(longest)
    by_start[cells] = added_by_last
    totals: Floats = by_start.cumsum(axis=1)[cells]
    return totals


def _within_passages(worths: Floats, starts: Ints, text: Passages) -> Floats:
    """Rules out the segments that start before their passage, and rounds the others' worths."""
    passage_starts = text.passage.searchsorted(text.passage)
    inside = starts >= passage_starts[:, None]
    return np.where(inside, np.rint(worths * _UNITS), -np.inf)


def _starts(size: int, longest: int) -> Ints:
    """Tabulates each segment's first sentence, which is negative if it would lie before the text."""
    return np.arange(size)[:, None] - np.arange(longest)

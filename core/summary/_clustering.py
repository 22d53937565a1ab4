"""From sentences to themes. The default cuts the text into segments, and clusters those (Zha, section 5).

The cuts come from dynamic programming over tables with a row for each sentence. At [i, d], a table of
segments has a value for sentences i - d to i as one segment, and a table of pairs for those two sentences.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from beamsum.core.genres import CutTuning, MergeTuning
from beamsum.core.numerics import (
    DIGITS,
    AverageLink,
    Bools,
    Floats,
    Ints,
    Matrix,
    chained,
    closest,
    earlier_entries,
    for_kernels,
    join,
    kernel,
    numbered,
    one_thread,
    overlaps,
    rounded,
)
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._spectral import Passages, cosines, kmeans, spectral, sum_of_squares

_MOST_AUTO_THEMES = 12
_COMPARED = 400  # segments; any others join the nearest theme
_RECUT_CELLS = 1_000_000  # sentences times segments; a larger text keeps its likeliest cuts

MOST_THEMES = 1000
_MOST_CELLS = 5_000_000  # of a matrix of sentences by themes

# A group's rows, of which there are two or more, and its number of themes or None.
_Parts = list[tuple[slice, int | None]]
_Clusterer = Callable[[Passages, _Parts, Knobs], Iterable[Ints]]

# These limits keep the time in step with the text.
_LONGEST_COUNTED = 128  # sentences in a segment, where the number of segments is given
_LONGEST_FREE = 40  # and where it is not
_REMEMBERED_USES = 8  # how many of a term's earlier uses make the next one likelier

_UNITS = 2**20  # worths are whole numbers of so small a part, so that their sums are exact and ties are true


def segments(text: Passages, parts: _Parts, knobs: Knobs) -> Iterator[Ints]:
    """Gives the themes of each group's rows: as many as its count, or as the text suggests."""
    longest, tuning = min(_LONGEST_FREE, text.vectors.height), knobs.tuning.cuts
    cuts = _best_cuts(
        _likelihoods(text.vectors, text.group, longest, tuning.pseudo_count), text.passage, tuning
    )
    found, firsts = _Segments.of(text, cuts), cuts.tolist()
    for rows, count in parts:
        first, last = firsts[rows.start], firsts[rows.stop - 1]
        own_cuts = cuts[rows] - first
        if count:
            yield _counted_themes(text.take(np.r_[rows]), own_cuts, count, knobs)
        elif first == last:
            yield own_cuts
        else:
            own = found.take(np.arange(first, last + 1))
            yield _cluster_segments(own, 1, _MOST_AUTO_THEMES, knobs.tuning.merging)[own_cuts]


class _Segments(NamedTuple):
    totals: Matrix  # the sum of each one's vectors
    sizes: Ints
    passage: Ints

    @classmethod
    def of(cls, text: Passages, cuts: Ints) -> "_Segments":
        """`cuts` has each sentence's segment."""
        sizes = np.bincount(cuts)
        return cls(text.vectors.summed_by(cuts), sizes, text.passage[sizes.cumsum() - 1])

    def take(self, rows: Ints) -> "_Segments":
        return _Segments(self.totals.take(rows), self.sizes[rows], self.passage[rows])


def _counted_themes(text: Passages, free_cuts: Ints, count: int, knobs: Knobs) -> Ints:
    """Cuts the text again into `count` segments, or into more where a theme plainly returns."""
    tuning, sentences = knobs.tuning.merging, len(free_cuts)

    def themes_of(cuts: Ints, fewest: int, most: int) -> Ints:
        return _cluster_segments(_Segments.of(text, cuts), fewest, most, tuning)[cuts]

    free_themes = themes_of(free_cuts, 1, _COMPARED)
    returns = _changes(free_themes, text) - int(free_themes.max())
    fewest_segments = int(np.ceil(np.bincount(text.passage) / _LONGEST_COUNTED).sum())
    segment_counts = sorted({min(max(count + extra, fewest_segments), sentences) for extra in (0, returns)})
    if free_cuts[-1] + 1 >= count and segment_counts[-1] * sentences > _RECUT_CELLS:
        return themes_of(free_cuts, count, count)

    def badness(labels: Ints) -> float:
        return round(
            sum_of_squares(text.vectors, labels) + tuning.change_charge * _changes(labels, text), DIGITS
        )

    recuts = (cohesive_cuts(text, each, knobs.tuning.cuts) for each in segment_counts)
    return min((themes_of(cuts, count, count) for cuts in recuts), key=badness)


def _changes(labels: Ints, text: Passages) -> int:
    """Counts the places where the theme or the passage changes."""
    return int(np.count_nonzero((np.diff(labels) != 0) | (np.diff(text.passage) != 0)))


def _cluster_segments(found: _Segments, fewest: int, most: int, tuning: MergeTuning) -> Ints:
    """Gives each segment's theme, of `fewest` to `most`."""
    count, compared = len(found.sizes), max(_COMPARED, most)
    if count <= compared:
        return _merge(found, fewest, most, tuning)
    sample = np.arange(compared) * count // compared
    labels = _merge(found.take(sample), fewest, most, tuning)
    centres = found.totals.take(sample).summed_by(labels)
    nearest: Ints = cosines(found.totals.unit_rows(), centres).argmax(axis=1)
    nearest[sample] = labels
    return nearest


@kernel
def _merge(found: _Segments, fewest: int, most: int, tuning: MergeTuning) -> Ints:
    """Gives each segment's theme, by average link.

    Themes are joined while two are alike. If there are still too many, the small ones are joined first.
    """
    products, count = overlaps(found.totals)[0], len(found.sizes)
    themes = AverageLink(np.zeros((count, count)), np.zeros(count, np.int64), np.zeros(count, np.int64))
    for a in range(count):
        themes.sizes[a], themes.labels[a] = found.sizes[a], a
        for b in range(count):
            themes.means[a, b] = rounded(products[a, b] / np.sqrt(products[a, a] * products[b, b]))
    alike = min(max(tuning.contrast * _median(themes.means), tuning.least_alike), tuning.surely_alike)
    for a in range(count):
        for b in range(count):
            touching = tuning.neighbour_bonus if abs(a - b) == 1 else 0.0
            themes.means[a, b] += (
                touching if found.passage[a] == found.passage[b] else tuning.other_document_bonus
            )
    for themes_left in range(count, fewest, -1):
        a, b, mean = closest(themes, 0.0)
        if mean < alike:
            if themes_left <= most:
                break
            a, b, mean = closest(themes, tuning.small_theme_bonus)
        join(themes, a, b)
    return numbered(themes.labels)[0]


@for_kernels
def _median(cosines: Floats) -> float:
    """Gives the median cosine of two segments, by bisection: a sort takes seconds to compile."""
    count, low, high = len(cosines), -1.0, 1.0
    while high - low > 10.0 ** -(DIGITS + 1):
        middle, below = (low + high) / 2, 0
        for a in range(count):
            for b in range(a):
                below += cosines[a, b] <= middle
        low, high = (low, middle) if 4 * below > count * (count - 1) else (middle, high)
    return rounded(high)


def _each_alone(cluster: Callable[[Passages, int | None, Knobs], Ints]) -> _Clusterer:
    def cluster_all(text: Passages, parts: _Parts, knobs: Knobs) -> list[Ints]:
        with one_thread():
            return [cluster(text.take(np.r_[rows]), count, knobs) for rows, count in parts]

    return cluster_all


CLUSTERERS: dict[str, _Clusterer] = {
    "spectral": _each_alone(spectral),
    "kmeans": _each_alone(kmeans),
    "segments": segments,
}


def find_themes(text: Passages, counts: list[int | None], clusterer: str, knobs: Knobs) -> Ints:
    """Gives each sentence's theme, numbered in order of appearance. `counts` has one entry for each group."""
    has_terms = np.bincount(text.vectors.rows, minlength=text.vectors.height) > 0
    rows = has_terms.nonzero()[0]
    with_terms, labels = text.take(rows), np.zeros(len(has_terms), dtype=np.int64)
    bounds = pairwise(with_terms.group.searchsorted(np.arange(len(counts) + 1)).tolist())
    parts: _Parts = []
    for (start, end), count in zip(bounds, counts, strict=True):
        if (size := end - start) > 1 and count != 1:
            most = min(size, MOST_THEMES, max(_MOST_CELLS // size, 2))
            parts.append((slice(start, end), count and min(count, most)))
    if parts:
        for (own, _), found in zip(parts, CLUSTERERS[clusterer](with_terms, parts, knobs), strict=True):
            labels[rows[own]] = found
        labels = labels[_nearest_with_terms(text, rows, has_terms)]
    return numbered(chained(labels, text.group))[0]


def _nearest_with_terms(text: Passages, rows: Ints, has_terms: Bools) -> Ints:
    """A sentence with no terms joins the next one of its passage that has some, or else the one before."""
    following = has_terms.cumsum() - has_terms
    after, before = rows[np.minimum(following, len(rows) - 1)], rows[np.maximum(following - 1, 0)]
    goes_back = (text.passage[after] > text.passage) & (text.group[before] == text.group)
    nearest = np.where(goes_back, before, after)
    return np.where(text.group[nearest] == text.group, nearest, np.arange(len(nearest)))


def cohesive_cuts(text: Passages, count: int, tuning: CutTuning) -> Ints:
    """Gives each sentence's segment, among the `count` segments that are most alike within.

    `count` must be enough for every passage to be cut into segments of at most `_LONGEST_COUNTED`.
    """
    size = text.vectors.height
    longest = min(_LONGEST_COUNTED, size)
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
    """Gives each sentence's segment, for whatever number of segments explains the terms best."""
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

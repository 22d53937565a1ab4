"""From sentences to themes. The default cuts the text into segments, and clusters those (Zha, section 5)."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from beamsum.core.genres import MergeTuning
from beamsum.core.numerics import (
    DIGITS,
    AverageLink,
    Bools,
    Floats,
    Ints,
    Matrix,
    chained,
    closest,
    for_kernels,
    join,
    kernel,
    numbered,
    one_thread,
    overlaps,
    rounded,
)
from beamsum.core.summary._cuts import LONGEST_COUNTED, Passages, cohesive_cuts, likeliest_cuts
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._spectral import cosines, kmeans, spectral, sum_of_squares

_MOST_AUTO_THEMES = 12
_COMPARED = 400  # segments; any others join the nearest theme
_RECUT_CELLS = 1_000_000  # sentences times segments; a larger text keeps its likeliest cuts

MOST_THEMES = 1000
_MOST_CELLS = 5_000_000  # of a matrix of sentences by themes

# A group's rows, of which there are two or more, and its number of themes or None.
_Parts = list[tuple[slice, int | None]]
_Clusterer = Callable[[Passages, _Parts, Knobs], Iterable[Ints]]


def segments(text: Passages, parts: list[tuple[slice, int | None]], knobs: Knobs) -> Iterator[Ints]:
    """Gives the themes of each group's rows: as many as its count, or as the text suggests."""
    cuts = likeliest_cuts(text, knobs.tuning.cuts)
    found, firsts = _Segments.of(text, cuts), cuts.tolist()
    for rows, count in parts:
        first, last = firsts[rows.start], firsts[rows.stop - 1]
        own_cuts = cuts[rows] - first
        if count:
            yield _counted_themes(text.take(np.arange(rows.start, rows.stop)), own_cuts, count, knobs)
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
    fewest_segments = int(np.ceil(np.bincount(text.passage) / LONGEST_COUNTED).sum())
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
            return [
                cluster(text.take(np.arange(rows.start, rows.stop)), count, knobs) for rows, count in parts
            ]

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
    parts = [
        (
            slice(start, end),
            count and min(count, end - start, MOST_THEMES, max(_MOST_CELLS // (end - start), 2)),
        )
        for (start, end), count in zip(bounds, counts, strict=True)
        if end - start > 1 and count != 1
    ]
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

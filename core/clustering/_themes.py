"""The table of clusterers, and the cases that none of them has to handle."""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from beamsum.core.clustering._kmeans import kmeans
from beamsum.core.clustering._passages import Passages
from beamsum.core.clustering._segments import segments
from beamsum.core.clustering._spectral import spectral
from beamsum.core.numerics import Bools, Ints, chained, numbered
from beamsum.core.settings import Knobs

MOST_THEMES = 1000
_MOST_CELLS = 5_000_000  # of a matrix of sentences by themes

# A group's rows, of which there are two or more, and its number of themes or None.
Parts = list[tuple[slice, int | None]]
Clusterer = Callable[[Passages, Parts, Knobs], Iterable[Ints]]


def _each_alone(cluster: Callable[[Passages, int | None, Knobs], Ints]) -> Clusterer:
    return lambda text, parts, knobs: (
        cluster(text.take(np.arange(rows.start, rows.stop)), count, knobs) for rows, count in parts
    )


CLUSTERERS: dict[str, Clusterer] = {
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

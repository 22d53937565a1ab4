"""Two-stage clustering (Zha, section 5): cut the text into segments, then cluster the segments."""

import numpy as np

from beamsum.core.clustering._cuts import LONGEST_COUNTED, cohesive_cuts, likeliest_cuts
from beamsum.core.clustering._kmeans import cosines
from beamsum.core.clustering._passages import Passages
from beamsum.core.clustering._spectral import sum_of_squares
from beamsum.core.matrices import Matrix
from beamsum.core.numerics import Ints, in_order_of_appearance
from beamsum.core.settings import Knobs

_MOST_AUTO_THEMES = 12
_COMPARED = 400  # segments; any others join the nearest theme
_RECUT_CELLS = 1_000_000  # sentences times segments
# Segments are of one theme if their cosine is this many times the median one, within these bounds.
_CONTRAST, _LEAST_ALIKE, _SURELY_ALIKE = 3.0, 0.15, 0.5
_NEIGHBOURS = 0.05  # added to the cosine of segments that touch
_OTHER_DOCUMENT = 0.12  # and of segments whose different writers chose different words
_SMALL_FIRST = 0.2
_RETURN = 0.2  # what a theme's return must take off J


def segments(text: Passages, count: int | None, knobs: Knobs) -> Ints:
    """Given a count, the text is cut into that many segments, or into more where a theme plainly returns."""
    cuts = likeliest_cuts(text)
    if count is None:
        return cluster_segments(text, cuts, 1, _MOST_AUTO_THEMES)
    free = cluster_segments(text, cuts, 1, _COMPARED)
    returns = _changes(free, text) - int(free.max())
    fewest = int(np.ceil(np.bincount(text.passage) / LONGEST_COUNTED).sum())
    sizes = sorted({min(max(count + extra, fewest), len(cuts)) for extra in (0, returns)})
    if cuts[-1] + 1 >= count and sizes[-1] * len(cuts) > _RECUT_CELLS:
        return cluster_segments(text, cuts, count, count)
    return min(
        (cluster_segments(text, cohesive_cuts(text, size), count, count) for size in sizes),
        key=lambda labels: round(sum_of_squares(text.vectors, labels) + _RETURN * _changes(labels, text), 9),
    )


def _changes(labels: Ints, text: Passages) -> int:
    return int(np.count_nonzero(np.diff(labels) | np.diff(text.passage)))


def cluster_segments(text: Passages, cuts: Ints, fewest: int, most: int) -> Ints:
    """Each sentence's theme."""
    if cuts[-1] < fewest:
        return cuts
    totals, sizes = text.vectors.summed_by(cuts), np.bincount(cuts)
    passage = text.passage[sizes.cumsum() - 1]
    compared = max(_COMPARED, most)
    if totals.height <= compared:
        return _merge(totals, sizes, passage, fewest, most)[cuts]
    sample = np.arange(compared) * totals.height // compared
    labels = _merge(totals.take(sample), sizes[sample], passage[sample], fewest, most)
    nearest: Ints = cosines(totals.unit_rows(), totals.take(sample).summed_by(labels)).argmax(axis=1)
    nearest[sample] = labels
    return nearest[cuts]


def _merge(totals: Matrix, sizes: Ints, passage: Ints, fewest: int, most: int) -> Ints:
    """Average-link clustering, while two themes are alike or there are too many. Then small ones go first."""
    labels, weights = np.arange(totals.height), sizes.astype(np.float64)
    touching = _NEIGHBOURS * (np.abs(labels - labels[:, None]) == 1)
    links = totals.unit_rows().gram().round(9)
    usual = np.sort(links, axis=None)[totals.height * (totals.height - 1) // 2]
    alike = min(max(_CONTRAST * usual, _LEAST_ALIKE), _SURELY_ALIKE)
    links += np.where(passage == passage[:, None], touching, _OTHER_DOCUMENT)
    links[labels, labels] = -np.inf
    for left in range(totals.height, fewest, -1):
        best = links.argmax()
        if links.flat[best] < alike:
            if left <= most:
                break
            best = (links + _SMALL_FIRST / np.minimum.outer(weights, weights)).argmax()
        a, b = divmod(int(best), totals.height)
        links[a] = links[:, a] = (weights[a] * links[a] + weights[b] * links[b]) / (weights[a] + weights[b])
        links[b] = links[:, b] = -np.inf
        weights[a] += weights[b]
        labels[labels == b] = a
    return in_order_of_appearance(labels)

"""Two-stage clustering (Zha, section 5): cut the text into segments, then cluster the segments."""

import numpy as np

from beamsum.core.clustering._cuts import LONGEST_COUNTED, cohesive_cuts, likeliest_cuts
from beamsum.core.clustering._kmeans import cosines
from beamsum.core.clustering._passages import Passages
from beamsum.core.clustering._spectral import sum_of_squares
from beamsum.core.matrices import Matrix
from beamsum.core.numerics import AverageLink, Ints, in_order_of_appearance
from beamsum.core.settings import Knobs, MergeTuning

_MOST_AUTO_THEMES = 12
_COMPARED = 400  # segments; any others join the nearest theme
_RECUT_CELLS = 1_000_000  # sentences times segments; a larger text keeps its likeliest cuts


def segments(text: Passages, count: int | None, knobs: Knobs) -> Ints:
    """Gives each sentence's theme, among `count` themes or as many as the text suggests."""
    cuts = likeliest_cuts(text, knobs.tuning.cuts)
    if count is None:
        return _cluster_segments(text, cuts, 1, _MOST_AUTO_THEMES, knobs.tuning.merging)
    return _counted_themes(text, cuts, count, knobs)


def _counted_themes(text: Passages, free_cuts: Ints, count: int, knobs: Knobs) -> Ints:
    """Cuts the text again into `count` segments, or into more where a theme plainly returns."""
    tuning, sentences = knobs.tuning.merging, len(free_cuts)
    free_themes = _cluster_segments(text, free_cuts, 1, _COMPARED, tuning)
    returns = _changes(free_themes, text) - int(free_themes.max())
    fewest_segments = int(np.ceil(np.bincount(text.passage) / LONGEST_COUNTED).sum())
    segment_counts = sorted({min(max(count + extra, fewest_segments), sentences) for extra in (0, returns)})
    if free_cuts[-1] + 1 >= count and segment_counts[-1] * sentences > _RECUT_CELLS:
        return _cluster_segments(text, free_cuts, count, count, tuning)

    def badness(labels: Ints) -> float:
        return round(sum_of_squares(text.vectors, labels) + tuning.change_charge * _changes(labels, text), 9)

    recuts = (cohesive_cuts(text, each, knobs.tuning.cuts) for each in segment_counts)
    return min((_cluster_segments(text, cuts, count, count, tuning) for cuts in recuts), key=badness)


def _changes(labels: Ints, text: Passages) -> int:
    """Counts the places where the theme or the passage changes."""
    return int(np.count_nonzero((np.diff(labels) != 0) | (np.diff(text.passage) != 0)))


def _cluster_segments(text: Passages, cuts: Ints, fewest: int, most: int, tuning: MergeTuning) -> Ints:
    """Gives each sentence's theme, of `fewest` to `most`. `cuts` has each sentence's segment."""
    if cuts[-1] < fewest:
        return cuts
    totals, sizes = text.vectors.summed_by(cuts), np.bincount(cuts)
    passage = text.passage[sizes.cumsum() - 1]
    compared = max(_COMPARED, most)
    if totals.height <= compared:
        return _merge(totals, sizes, passage, fewest, most, tuning)[cuts]
    sample = np.arange(compared) * totals.height // compared
    labels = _merge(totals.take(sample), sizes[sample], passage[sample], fewest, most, tuning)
    nearest: Ints = cosines(totals.unit_rows(), totals.take(sample).summed_by(labels)).argmax(axis=1)
    nearest[sample] = labels
    return nearest[cuts]


def _merge(totals: Matrix, sizes: Ints, passage: Ints, fewest: int, most: int, tuning: MergeTuning) -> Ints:
    """Gives each segment's theme, by average link. `totals` has the sum of each segment's vectors.

    Themes are joined while two are alike. If there are still too many, the small ones are joined first.
    """
    count, places = totals.height, np.arange(totals.height)
    similarities = totals.unit_rows().gram().round(9)
    median = np.sort(similarities, axis=None)[count * (count - 1) // 2]  # the diagonal sorts last
    alike = min(max(tuning.contrast * median, tuning.least_alike), tuning.surely_alike)
    touching = tuning.neighbour_bonus * (np.abs(places - places[:, None]) == 1)
    similarities += np.where(passage == passage[:, None], touching, tuning.other_document_bonus)

    themes = AverageLink(similarities, sizes)
    for themes_left in range(count, fewest, -1):
        pair = themes.closest()
        if themes.means[pair] < alike:
            if themes_left <= most:
                break
            pair = themes.closest(tuning.small_theme_bonus / np.minimum.outer(themes.sizes, themes.sizes))
        themes.join(*pair)
    return in_order_of_appearance(themes.labels)

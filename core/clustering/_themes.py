"""The table of clusterers, and the cases that none of them has to handle."""

from collections.abc import Callable

import numpy as np

from beamsum.core.clustering._kmeans import kmeans
from beamsum.core.clustering._passages import Passages
from beamsum.core.clustering._segments import segments
from beamsum.core.clustering._spectral import spectral
from beamsum.core.numerics import Ints, in_order_of_appearance
from beamsum.core.settings import Knobs

# Each takes two or more sentences, all with terms, and a count or None.
CLUSTERERS: dict[str, Callable[[Passages, int | None, Knobs], Ints]] = {
    "spectral": spectral,
    "kmeans": kmeans,
    "segments": segments,
}
MOST_THEMES = 1000
_MOST_CELLS = 5_000_000  # of a matrix of sentences by themes


def find_themes(text: Passages, count: int | None, clusterer: str, knobs: Knobs) -> Ints:
    """A theme for each sentence, numbered in order of appearance.

    A sentence with no terms joins the next one of its passage that has some, or else the one before.
    """
    vectors, passages = text.vectors, text.passage
    has_terms = np.bincount(vectors.rows, minlength=vectors.height) > 0
    rows = has_terms.nonzero()[0]
    if len(rows) < 2 or count == 1:
        return np.zeros(vectors.height, dtype=np.int64)
    if count is not None:
        count = min(count, len(rows), MOST_THEMES, max(_MOST_CELLS // len(rows), 2))
    labels = CLUSTERERS[clusterer](text.take(rows) if len(rows) < vectors.height else text, count, knobs)
    if len(rows) < vectors.height:
        following = np.minimum(has_terms.cumsum() - has_terms, len(rows) - 1)
        labels = labels[np.maximum(following - (passages[rows[following]] > passages), 0)]
    return in_order_of_appearance(labels)

"""A ranking from the user's own scores."""

import numpy as np
from numpy.typing import ArrayLike

from beamsum.core.matrices import Graph
from beamsum.core.numerics import Ints
from beamsum.core.ranking._ranking import Ranking


def from_scores(graph: Graph, labels: Ints, given: ArrayLike) -> Ranking:
    """The ranking with one given score for each sentence. They are shifted where some are negative."""
    scores = np.asarray(given, dtype=np.float64).ravel()
    if len(scores) != len(labels) or not np.isfinite(scores).all():
        raise ValueError(f"there must be one finite score for each of the {len(labels)} sentences")
    return Ranking.of(graph, labels, scores - min(scores.min(), 0))

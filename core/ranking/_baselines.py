"""The baselines."""

import numpy as np

from beamsum.core.matrices import Graph
from beamsum.core.numerics import Floats, Ints, divide
from beamsum.core.ranking._ranking import Ranking, fixed_point
from beamsum.core.ranking._weights import toward_query
from beamsum.core.settings import Knobs

_DAMPING = 0.85  # PageRank's chance of following a link


def lead(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Ranks every document's first sentence highest, then every second, and so on. It ignores a query."""
    return Ranking.of(graph, labels, 1 / (1.0 + graph.position))


def lexrank(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Ranks by PageRank on the cosines, which are never stored: continuous LexRank (Erkan and Radev 2004)."""
    vectors = graph.vectors

    def neighbours(weights: Floats) -> Floats:
        return vectors.times(vectors.transposed_times(weights))

    ones = np.ones(vectors.height)
    degrees = neighbours(ones)
    shares = divide(np.sign(degrees), degrees)
    ranks = fixed_point(lambda ranks: 1 - _DAMPING + _DAMPING * neighbours(ranks * shares), ones)
    return Ranking.of(graph, labels, toward_query(graph, ranks, knobs))

"""The ranking behind `coverage`: mutual reinforcement that starts from position and the query."""

import numpy as np

from beamsum.core.matrices import Graph, Matrix
from beamsum.core.numerics import Floats, Ints
from beamsum.core.ranking._ranking import Ranking
from beamsum.core.settings import Knobs

_BY_GRADE = np.array([1.0, 1.0, 1.0, 0.75, 0.0])


def salience(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Stops after a step or two: at its fixed point the iteration has forgotten its start.

    The ranks are flattened, since selection counts how widely each concept is used.
    """
    depth = 1.0 + graph.position
    relevance = graph.relevance()
    if relevance is None:
        early = depth ** -(0.1 + 0.25 / len(graph.articles))  # a lone article says most at its top
        scores = _reinforce(graph.vectors, _reinforce(graph.vectors, early) * early) ** 0.17 * early
    else:
        early = depth**-0.08
        scores = _reinforce(graph.vectors, relevance * early) ** 0.33 * early * (relevance + 0.25) ** 0.25
    return Ranking.of(graph, labels, scores * (graph.words + 5.0) ** -0.25 * _BY_GRADE[graph.grades])


def _reinforce(vectors: Matrix, scores: Floats) -> Floats:
    """Zha's step, from sentences to their terms and back."""
    return vectors.times(vectors.transposed_times(scores))

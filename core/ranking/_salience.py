"""The ranking behind `coverage`: mutual reinforcement that starts from position and the query."""

import numpy as np

from beamsum.core.genres import genre_of_group
from beamsum.core.matrices import Graph, Matrix
from beamsum.core.numerics import Floats, Ints
from beamsum.core.ranking._ranking import Ranking
from beamsum.core.settings import Knobs
from beamsum.core.text import BOILERPLATE, HEADING


def salience(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Scores each sentence by how central, how early and how short it is, and how near to the query.

    Centrality takes only a step or two of reinforcement: at its fixed point it would forget its start.
    """
    tuning, vectors = knobs.tuning.salience, graph.vectors
    depth = 1.0 + graph.position
    relevance = graph.relevance()
    if relevance is None:
        earliness = depth ** -(tuning.depth_power + tuning.lone_depth_power / len(graph.articles))
        centrality = _reinforce(vectors, _reinforce(vectors, earliness) * earliness)
        scores = centrality**tuning.centrality_power * earliness
    else:
        earliness = depth**-tuning.query_depth_power
        centrality = _reinforce(vectors, relevance * earliness)
        nearness = (relevance + tuning.relevance_floor) ** tuning.relevance_power
        scores = centrality**tuning.query_centrality_power * earliness * nearness
    scores *= (graph.words + tuning.length_padding) ** -tuning.length_power
    if weigh := genre_of_group(graph.articles).weigh:
        scores *= weigh(graph)
    by_grade = np.ones(BOILERPLATE + 1)
    by_grade[HEADING], by_grade[BOILERPLATE] = tuning.heading, 0
    return Ranking.of(graph, labels, scores * by_grade[graph.grades])


def _reinforce(vectors: Matrix, scores: Floats) -> Floats:
    """Takes one of Zha's steps: sentences pass their scores to their terms, which pass them back."""
    return vectors.times(vectors.transposed_times(scores))

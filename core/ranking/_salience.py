"""The ranking behind `coverage`: mutual reinforcement that starts from position and the query."""

import numpy as np

from beamsum.core.genres import genre_of_group
from beamsum.core.matrices import Graph, Matrix
from beamsum.core.numerics import DIGITS, Floats, Ints, divide
from beamsum.core.ranking._ranking import Ranking
from beamsum.core.settings import Knobs
from beamsum.core.text import BOILERPLATE, HEADING


def salience(graphs: list[Graph], labels: list[Ints], knobs: Knobs) -> list[Ranking]:
    """Scores each sentence by how central, how early and how short it is, and how near to the query.

    Centrality takes only a step or two of reinforcement: at its fixed point it would forget its start.
    """
    batch, tuning = graphs[0].batch, knobs.tuning.salience
    vectors, depth = batch.vectors, 1.0 + batch.position
    documents = np.array([len(graph.articles) for graph in graphs])[batch.group]
    earliness = depth ** -(tuning.depth_power + tuning.lone_depth_power / documents)
    centrality = _reinforce(vectors, _reinforce(vectors, earliness) * earliness)
    scores = centrality**tuning.centrality_power * earliness
    for graph in graphs:
        if (relevance := graph.relevance()) is not None:
            earliness = depth[graph.rows] ** -tuning.query_depth_power
            centrality = _reinforce(graph.vectors, relevance * earliness)
            nearness = (relevance + tuning.relevance_floor) ** tuning.relevance_power
            scores[graph.rows] = centrality**tuning.query_centrality_power * earliness * nearness
    scores *= (batch.words + tuning.length_padding) ** -tuning.length_power
    if weigh := genre_of_group(graphs[0].articles).weigh:
        scores *= np.concatenate(list(map(weigh, graphs)))
    by_grade = np.ones(BOILERPLATE + 1)
    by_grade[HEADING], by_grade[BOILERPLATE] = tuning.heading, 0
    scores *= by_grade[batch.grades]

    scores = divide(scores, batch.highest(scores)).round(DIGITS)
    support = vectors.values * scores[vectors.rows]
    return [
        Ranking(own, scores[graph.rows], support[graph.entries])
        for graph, own in zip(graphs, labels, strict=True)
    ]


def _reinforce(vectors: Matrix, scores: Floats) -> Floats:
    """Takes one of Zha's steps: sentences pass their scores to their terms, which pass them back."""
    return vectors.times(vectors.transposed_times(scores))

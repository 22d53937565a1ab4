"""The ranking behind `coverage`, and the baselines."""

import numpy as np

from beamsum.core.genres import genre_of_group
from beamsum.core.numerics import DIGITS, Floats, Ints, Matrix, divide
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._ranking import Ranking, fixed_point, toward_query
from beamsum.core.text import BOILERPLATE, HEADING, Graph

_DAMPING = 0.85  # PageRank's chance of following a link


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

"""The ranking behind `coverage`: mutual reinforcement that starts from position and the query."""

import numpy as np

from beamsum.core._arrays import Floats, Ints, divide
from beamsum.core._knobs import Knobs
from beamsum.core.matrices import Graph, Matrix
from beamsum.core.ranking._ranking import Ranking
from beamsum.core._tune import P


def salience(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    depth = 1.0 + graph.position
    relevance = graph.relevance()
    if relevance is None:
        early = depth ** -(P["pos"] + P["pos_1"] / len(graph.articles))
        ranks = _reinforce(graph.vectors, _reinforce(graph.vectors, early) * early)
        scores = ranks ** P["rank"] * early
    else:
        early = depth ** -P["q_pos"]
        ranks = _reinforce(graph.vectors, relevance ** P["q_in"] * early)
        scores = ranks ** P["q_rank"] * early * (relevance + P["q_floor"]) ** P["q_pow"]
    return Ranking.of(
        graph,
        labels,
        scores * (graph.words + 5.0) ** -P["len"] * np.array([1, P["g1"], P["g1"], P["g3"], 0])[graph.grades],
    )


def _reinforce(vectors: Matrix, scores: Floats) -> Floats:
    """From sentences to their terms, and back."""
    return vectors.times(vectors.transposed_times(scores))

"""The mutual reinforcement principle (Zha, section 2)."""

import numpy as np

from beamsum.core.matrices import Graph, Matrix
from beamsum.core.numerics import Floats, Ints, divide, scaled, sums
from beamsum.core.ranking._ranking import Ranking, fixed_point
from beamsum.core.ranking._weights import edge_weights, sentence_weights, toward_query
from beamsum.core.settings import Knobs


def mutual(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Within each theme, the leading singular vectors of D_T W D_S."""
    edges = edge_weights(graph, knobs)
    weighted = edges.with_values(
        edges.values * toward_query(graph, sentence_weights(graph, knobs))[edges.rows]
    )
    return rank_within(weighted, labels)


def rank_within(weighted: Matrix, labels: Ints) -> Ranking:
    """A sentence's score is σv, so that scores can be compared between themes."""
    sentences, sigmas = singular_vectors(weighted, labels)
    scores = scaled(sentences * sigmas[labels])
    return Ranking(labels, scores, weighted.values * scores[weighted.rows])


def singular_vectors(weighted: Matrix, labels: Ints) -> tuple[Floats, Floats]:
    """v for every sentence and σ for every cluster, by the paper's power method from all ones."""
    blocks, clusters, _ = weighted.in_blocks(labels)
    count = int(labels.max()) + 1

    def step(v: Floats) -> Floats:
        v = blocks.times(blocks.transposed_times(v))
        return divide(v, np.sqrt(sums(labels, v * v, count))[labels])

    v = fixed_point(step, np.ones(len(labels)))
    return v, np.sqrt(sums(clusters, blocks.transposed_times(v) ** 2, count))

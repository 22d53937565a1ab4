"""The mutual reinforcement principle (Zha, section 2)."""

import numpy as np

from beamsum.core.numerics import Floats, Ints, Matrix, divide, scaled, sums
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._ranking import Ranking, edge_weights, fixed_point, sentence_weights, toward_query
from beamsum.core.text import Graph


def mutual(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Ranks each theme by the leading singular vectors of its part of D_T W D_S.

    The paper has no query. By default one goes into D_S; in the literal form it multiplies the final scores.
    """
    edges, weights = edge_weights(graph, knobs), sentence_weights(graph, knobs)
    if not knobs.literal:
        weights = toward_query(graph, weights, knobs)
    weighted = edges.with_values(edges.values * weights[edges.rows])
    scores = _saliency(weighted, labels)
    if knobs.literal:
        scores = toward_query(graph, scores, knobs)
    return _ranking(weighted, labels, scores)


def rank_within(weighted: Matrix, labels: Ints) -> Ranking:
    """Ranks each cluster of a sentence-term matrix by mutual reinforcement."""
    return _ranking(weighted, labels, _saliency(weighted, labels))


def singular_vectors(weighted: Matrix, labels: Ints) -> tuple[Floats, Floats]:
    """Finds v for every sentence and σ for every cluster, by the paper's power method from all ones."""
    blocks, clusters, _ = weighted.in_blocks(labels)
    count = int(labels.max()) + 1

    def step(v: Floats) -> Floats:
        v = blocks.times(blocks.transposed_times(v))
        return divide(v, np.sqrt(sums(labels, v * v, count))[labels])

    v = fixed_point(step, np.ones(len(labels)))
    return v, np.sqrt(sums(clusters, blocks.transposed_times(v) ** 2, count))


def _saliency(weighted: Matrix, labels: Ints) -> Floats:
    """Scores each sentence by σv, which unlike v can be compared between themes."""
    v, sigmas = singular_vectors(weighted, labels)
    return v * sigmas[labels]


def _ranking(weighted: Matrix, labels: Ints, scores: Floats) -> Ranking:
    """Makes a ranking whose terms are scored by the paper's u = Wv."""
    scores = scaled(scores)
    return Ranking(labels, scores, weighted.values * scores[weighted.rows])

"""Edge and vertex weights (Zha, sections 2 and 4), and a query's part in a score."""

from collections.abc import Iterable

import numpy as np

from beamsum.core.matrices import Graph, Matrix
from beamsum.core.numerics import Floats, scaled, sums
from beamsum.core.settings import Knobs

_BONUS = 2.0
_IRRELEVANT = 0.01
_UNRANKED = 0.03  # so that the one sentence on the query wins even if it is like no other


def edge_weights(graph: Graph, knobs: Knobs) -> Matrix:
    """W, with the term weights D_T applied."""
    edges = graph.counts if knobs.weights == "count" else graph.vectors
    if callable(knobs.term_weight):
        weights = _checked("term_weight", map(knobs.term_weight, graph.term_names()))
    elif knobs.term_weight == "idf":
        weights = graph.idf
    else:
        return edges
    return edges.with_values(edges.values * weights[edges.columns])


def sentence_weights(graph: Graph, knobs: Knobs) -> Floats:
    """D_S. A sentence that has a bonus word weighs double."""
    counts = graph.counts
    if callable(knobs.sentence_weight):
        texts = map(graph.text, range(counts.height))
        weights = _checked("sentence_weight", map(knobs.sentence_weight, texts, graph.index.tolist()))
    elif knobs.sentence_weight == "printed":
        terms = sums(counts.rows, counts.values, counts.height)
        weights = np.log2(terms + 1) / np.log2(graph.index + 1 + np.bincount(graph.doc)[graph.doc])
    elif knobs.sentence_weight == "length-position":
        length = (graph.words + 5.0) ** 0.4 if knobs.weights == "count" else 1.0  # unit rows have none
        weights = (1.0 + graph.position) ** (-0.3 if graph.query is None else -0.15) / length
    else:
        weights = np.ones(counts.height)
    if knobs.bonus_words:
        bonus = graph.vectorize([knobs.bonus_words]).transposed_times(np.ones(1))
        weights = np.where(counts.times(bonus) > 0, _BONUS * weights, weights)
    return weights


def toward_query(graph: Graph, scores: Floats) -> Floats:
    """Re-ranks by the cosine to the query. Sentences that lack its terms keep their order, below the rest."""
    relevance = graph.relevance()
    return scores if relevance is None else (scaled(scores) + _UNRANKED) * (relevance + _IRRELEVANT)


def _checked(name: str, values: Iterable[float]) -> Floats:
    weights = np.array(list(values), dtype=np.float64)
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"the {name} function must give finite numbers that are not negative")
    return weights

"""What every ranker gives, its iteration, and the weights of edges and vertices (Zha, sections 2 and 4)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from beamsum.core.numerics import Floats, Ints, Matrix, scaled, sums
from beamsum.core.summary._knobs import Knobs
from beamsum.core.text import Graph
from beamsum.schemas import Round

_TOLERANCE = 1e-7  # an iteration ends when no value moves by more than this share of the largest
_MOST_STEPS = 100

_BONUS = 2.0  # the factor for a sentence that has a bonus word

# The `length-position` weight is 1 / ((1 + position) ** decay * (words + padding) ** power).
_POSITION_DECAY = 0.3
_POSITION_DECAY_WITH_QUERY = 0.15  # an answer can stand anywhere in a document
_LENGTH_PADDING = 5.0  # words, so that very short sentences gain little
_LENGTH_POWER = 0.4

# Unless the method is literal, these are added to a score and to its relevance before the two are multiplied.
_SCORE_FLOOR = 0.03  # so that the one sentence on the query wins even if it is like no other
_RELEVANCE_FLOOR = 0.01  # so that sentences which lack the query's terms keep their order


@dataclass(eq=False)
class Ranking:
    """Holds each sentence's theme and score. The highest score is 1.

    `support` has, for each entry of the graph's matrix, what its sentence adds to its term's saliency.
    """

    labels: Ints
    scores: Floats
    support: Floats
    trace: list[Round] = field(default_factory=list)

    @classmethod
    def of(cls, graph: Graph, labels: Ints, scores: Floats, trace: list[Round] | None = None) -> "Ranking":
        """Makes a ranking from sentence scores. A sentence supports its terms by their tf-idf weights."""
        scores = scaled(scores)
        return cls(labels, scores, graph.vectors.values * scores[graph.vectors.rows], trace or [])

    @classmethod
    def joined(cls, rankings: list["Ranking"]) -> "Ranking":
        """Puts those of a batch's groups end to end. Each keeps its labels."""
        parts = zip(*((each.labels, each.scores, each.support) for each in rankings), strict=True)
        labels, scores, support = map(np.concatenate, parts)
        return cls(labels, scores, support)


def fixed_point(step: Callable[[Floats], Floats], start: Floats) -> Floats:
    """Repeats `step` until it changes next to nothing, or `_MOST_STEPS` times."""
    current = start
    for _ in range(_MOST_STEPS):
        before, current = current, step(current)
        if np.abs(current - before).max(initial=0) <= _TOLERANCE * current.max(initial=0):
            break
    return current


def from_scores(graph: Graph, labels: Ints, given: ArrayLike) -> Ranking:
    """The ranking with one given score for each sentence. They are shifted where some are negative."""
    scores = np.asarray(given, dtype=np.float64).ravel()
    if len(scores) != len(labels) or not np.isfinite(scores).all():
        raise ValueError(f"there must be one finite score for each of the {len(labels)} sentences")
    return Ranking.of(graph, labels, scores - min(scores.min(), 0))


def edge_weights(graph: Graph, knobs: Knobs) -> Matrix:
    """Gives the sentence-term matrix W, with each term's column multiplied by its weight in D_T."""
    edges = graph.counts if knobs.weights == "count" else graph.vectors
    if callable(knobs.term_weight):
        weights = _checked("term_weight", map(knobs.term_weight, graph.term_names()))
    elif knobs.term_weight == "idf":
        weights = graph.idf
    else:
        return edges
    return edges.with_values(edges.values * weights[edges.columns])


def sentence_weights(graph: Graph, knobs: Knobs) -> Floats:
    """Gives each sentence its weight in D_S, by `sentence_weight` and `bonus_words`."""
    counts = graph.counts
    if callable(knobs.sentence_weight):
        texts = map(graph.text, range(counts.height))
        weights = _checked("sentence_weight", map(knobs.sentence_weight, texts, graph.index.tolist()))
    elif knobs.sentence_weight == "printed":
        weights = _printed_weights(graph)
    elif knobs.sentence_weight == "length-position":
        weights = _length_position_weights(graph, knobs)
    else:
        weights = np.ones(counts.height)
    if knobs.bonus_words:
        bonus = graph.vectorize([knobs.bonus_words]).transposed_times(np.ones(1))
        weights = np.where(counts.times(bonus) > 0, _BONUS * weights, weights)
    return weights


def toward_query(graph: Graph, scores: Floats, knobs: Knobs) -> Floats:
    """Re-ranks the sentences by their cosine to the query, if there is one (Cai et al., section 4.1).

    The literal form is the plain product, up to a factor that all sentences share.
    """
    relevance = graph.relevance()
    if relevance is None:
        return scores
    if knobs.literal:
        return scores * relevance
    return (scaled(scores) + _SCORE_FLOOR) * (relevance + _RELEVANCE_FLOOR)


def _printed_weights(graph: Graph) -> Floats:
    """Weighs each document's i-th sentence by log2(terms + 1) / log2(i + sentences), as in Zha, section 4."""
    terms = sums(graph.counts.rows, graph.counts.values, graph.counts.height)
    sentences = np.bincount(graph.doc)[graph.doc]
    weights: Floats = np.log2(terms + 1) / np.log2(graph.index + 1 + sentences)
    return weights


def _length_position_weights(graph: Graph, knobs: Knobs) -> Floats:
    """Weighs late sentences less, and long ones too where the edges are counts, which favour length."""
    decay = _POSITION_DECAY if graph.query is None else _POSITION_DECAY_WITH_QUERY
    length = (graph.words + _LENGTH_PADDING) ** _LENGTH_POWER if knobs.weights == "count" else 1.0
    return (1.0 + graph.position) ** -decay / length


def _checked(name: str, values: Iterable[float]) -> Floats:
    weights = np.array(list(values), dtype=np.float64)
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"the {name} function must give finite numbers that are not negative")
    return weights

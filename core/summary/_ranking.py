"""What a ranker gives, the weights that rankers share, and the rankers but for those of Cai et al."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from beamsum.core.genres import genre_of_group
from beamsum.core.numerics import DIGITS, Floats, Ints, Matrix, divide, scaled, sums
from beamsum.core.summary._knobs import Knobs
from beamsum.core.text import BOILERPLATE, HEADING, Graph
from beamsum.schemas import Round

_TOLERANCE = 1e-7  # an iteration ends when no value moves by more than this share of the largest
_MOST_STEPS = 100

_BONUS = 2.0  # the factor for a sentence that has a bonus word

# The `length-position` weight is 1 / ((1 + position) ** decay * (words + padding) ** power).
_POSITION_DECAY = 0.3
_POSITION_DECAY_WITH_QUERY = 0.15  # an answer can stand anywhere in a document
_LENGTH_PADDING = 5.0  # words, so that very short sentences gain little
_LENGTH_POWER = 0.4  # only where the edges are counts, which favour length

# Unless the method is literal, these are added to a score and to its relevance before the two are multiplied.
_SCORE_FLOOR = 0.03  # so that the one sentence on the query wins even if it is like no other
_RELEVANCE_FLOOR = 0.01  # so that sentences which lack the query's terms keep their order

_DAMPING = 0.85  # PageRank's chance of following a link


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
    """Gives the sentence-term matrix W, with each term's column times its weight in D_T (Zha, section 2)."""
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
    elif knobs.sentence_weight == "printed":  # Zha, section 4: log2(terms + 1) / log2(i + sentences)
        terms, sentences = sums(counts.rows, counts.values, counts.height), np.bincount(graph.doc)[graph.doc]
        weights = np.log2(terms + 1) / np.log2(graph.index + 1 + sentences)
    elif knobs.sentence_weight == "length-position":
        decay = _POSITION_DECAY if graph.query is None else _POSITION_DECAY_WITH_QUERY
        length = (graph.words + _LENGTH_PADDING) ** _LENGTH_POWER if knobs.weights == "count" else 1.0
        weights = (1.0 + graph.position) ** -decay / length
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


def _checked(name: str, values: Iterable[float]) -> Floats:
    weights = np.array(list(values), dtype=np.float64)
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"the {name} function must give finite numbers that are not negative")
    return weights


def mutual(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Ranks each theme by the leading singular vectors of its part of D_T W D_S (Zha, section 2).

    The paper has no query. By default one goes into D_S; in the literal form it multiplies the final scores.
    """
    edges, weights = edge_weights(graph, knobs), sentence_weights(graph, knobs)
    if not knobs.literal:
        weights = toward_query(graph, weights, knobs)
    weighted = edges.with_values(edges.values * weights[edges.rows])
    if knobs.literal:
        return rank_within(weighted, labels, lambda scores: toward_query(graph, scores, knobs))
    return rank_within(weighted, labels)


def rank_within(
    weighted: Matrix, labels: Ints, rerank: Callable[[Floats], Floats] = lambda scores: scores
) -> Ranking:
    """Scores sentences by σv, which unlike v can be compared between clusters, and terms by u = Wv."""
    v, sigmas = singular_vectors(weighted, labels)
    scores = scaled(rerank(v * sigmas[labels]))
    return Ranking(labels, scores, weighted.values * scores[weighted.rows])


def singular_vectors(weighted: Matrix, labels: Ints) -> tuple[Floats, Floats]:
    """Finds v for every sentence and σ for every cluster, by the paper's power method from all ones."""
    blocks, clusters, _ = weighted.in_blocks(labels)
    count = int(labels.max()) + 1

    def step(v: Floats) -> Floats:
        v = _reinforce(blocks, v)
        return divide(v, np.sqrt(sums(labels, v * v, count))[labels])

    v = fixed_point(step, np.ones(len(labels)))
    return v, np.sqrt(sums(clusters, blocks.transposed_times(v) ** 2, count))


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
    vectors, ones = graph.vectors, np.ones(len(labels))
    degrees = _reinforce(vectors, ones)
    shares = divide(np.sign(degrees), degrees)
    ranks = fixed_point(lambda ranks: 1 - _DAMPING + _DAMPING * _reinforce(vectors, ranks * shares), ones)
    return Ranking.of(graph, labels, toward_query(graph, ranks, knobs))

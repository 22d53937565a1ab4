"""The methods of Cai et al. (2010): ranking on the bi-type graph, and its reinforcement with clustering."""

import math
from functools import partial
from typing import Any

import numpy as np

from beamsum.core.numerics import (
    DIGITS,
    Floats,
    Ints,
    Matrix,
    divide,
    factorize,
    numbered,
    one_thread,
    sums,
    unit_length,
)
from beamsum.core.summary._by_meaning import term_links
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._ranking import Ranking, edge_weights, fixed_point, sentence_weights, toward_query
from beamsum.core.summary._spectral import cosines
from beamsum.core.text import Graph
from beamsum.schemas import Round

_SETTLED = 0.001  # the paper's Tre: the rounds end when no centre moves farther
_EM_SAMPLE = 200_000  # edges: plenty for one prior per cluster
_QUAN_SAMPLE = 1000  # sentences: eq. 12 compares every two
_LEAST_SEPARATION = 0.001  # a floor for the denominator of eq. 12, which is often 0
_NEGLIGIBLE = 1e-200  # a likelihood too small to divide by
_TRACE_DECIMALS = 6


def within_cluster_ranks(
    edges: Matrix, labels: Ints, lambda_: float, w_tt: Matrix | None = None
) -> tuple[Floats, Matrix]:
    """Ranks the sentences and terms of each cluster by iterating eq. 3.

    Gives r(S), and r(T | C_k) of eq. 4 as one row for each cluster. Both sum to 1 within a cluster.
    W_SS is never built: with B the 0/1 form of W_ST and d its row sums, W_SS r = B(Bᵀr) - d∘r.
    The paper leaves W_TT at zero. With `w_tt`, each term's rank gains from the terms that it is linked to.
    """
    w_st, clusters, terms = edges.in_blocks(labels)
    b = w_st.with_values(np.ones(len(w_st.values)))
    d = np.bincount(b.rows, minlength=b.height)
    count = int(labels.max()) + 1

    links = None if w_tt is None else _within_clusters(w_tt, clusters, terms)

    def of_terms(r: Floats) -> Floats:
        ranks = w_st.transposed_times(r)
        return ranks if links is None else ranks + links.times(ranks)

    def normalized(ranks: Floats, of: Ints) -> Floats:
        return divide(ranks, sums(of, ranks, count)[of])

    def step(r: Floats) -> Floats:
        by_terms = w_st.times(of_terms(r))
        by_sentences = sums(b.rows, b.transposed_times(r)[b.columns] - r[b.rows], b.height)
        mixed = lambda_ * normalized(by_terms, labels) + (1 - lambda_) * normalized(by_sentences, labels)
        # Where no two sentences share a term, the second part is zero.
        return normalized(np.where(sums(labels, mixed, count)[labels] > 0, mixed, r), labels)

    sentences = fixed_point(step, normalized(np.sign(d).astype(np.float64), labels))
    term_ranks = normalized(of_terms(sentences), clusters)
    return sentences, Matrix(clusters, terms, term_ranks, count, edges.width)


def _weighted_term_links(graph: Graph, knobs: Knobs) -> Matrix | None:
    """Gives W_TT times the method option `term_links`, if that is set and there is a model."""
    links = term_links(graph) if knobs.term_links else None
    return None if links is None else links.with_values(knobs.term_links * links.values)


def _within_clusters(w_tt: Matrix, clusters: Ints, terms: Ints) -> Matrix:
    """The links between the columns of `Matrix.in_blocks`, each of which is one cluster's use of a term."""
    uses = Matrix(np.arange(len(terms)), terms, np.ones(len(terms)), len(terms), w_tt.width).to_scipy()
    links = (uses @ w_tt.to_scipy() @ uses.T).tocoo()
    every = Matrix(links.row.astype(np.int64), links.col.astype(np.int64), links.data, len(terms), len(terms))
    return every.entries(clusters[every.rows] == clusters[every.columns])


def global_rank(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Ranks the whole group as one cluster (section 3.2.1)."""
    edges, w_tt = edge_weights(graph, knobs), _weighted_term_links(graph, knobs)
    ranks, _ = within_cluster_ranks(edges, np.zeros_like(labels), knobs.lambda_, w_tt)
    return _reweighted(graph, labels, ranks, knobs)


def local_rank(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Ranks within each theme (section 3.2.2). Ranks are multiplied by the theme's size, to be comparable."""
    ranks, _ = within_cluster_ranks(edge_weights(graph, knobs), labels, knobs.lambda_)
    return _reweighted(graph, labels, ranks * np.bincount(labels)[labels], knobs)


def cluster_hits(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Ranks by HITS, with themes as hubs and sentences as authorities, linked by their cosine."""
    edges = edge_weights(graph, knobs)
    links = cosines(edges.unit_rows(), edges.summed_by(labels))
    with one_thread():
        authorities = fixed_point(lambda ranks: unit_length(links @ (ranks @ links)), np.ones(len(labels)))
    if knobs.sentence_weight == "length-position":  # which offsets a length that cosines have already lost
        authorities = authorities * edges.row_norms()
    return _reweighted(graph, labels, authorities, knobs)


def _reweighted(
    graph: Graph, labels: Ints, ranks: Floats, knobs: Knobs, trace: list[Round] | None = None
) -> Ranking:
    """Makes a ranking from the paper's ranks, by applying the sentence weights and then the query."""
    scores = toward_query(graph, ranks * sentence_weights(graph, knobs), knobs)
    return Ranking.of(graph, labels, scores, trace)


def reinforced(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Reassigns the sentences until the centres stop moving, then ranks by eq. 11."""
    edges, w_tt = edge_weights(graph, knobs), _weighted_term_links(graph, knobs)
    sample = edges.entries(np.arange(len(edges.rows)) % (1 + len(edges.rows) // _EM_SAMPLE) == 0)
    trace = []
    term_ranks, sentence_ranks = conditional_ranks(edges, labels, knobs.lambda_, w_tt)
    for _ in range(knobs.rounds):
        joint, weights = entry_likelihoods(sample, term_ranks, sentence_ranks)
        priors = fixed_point(partial(em_step, joint, weights), np.full(joint.shape[1], 1 / joint.shape[1]))
        mixtures = sentence_mixtures(sentence_ranks, priors)
        with one_thread():
            moved, movement = reassign(mixtures, labels)
            trace.append(
                Round(round(quan(mixtures, moved), _TRACE_DECIMALS), round(movement, _TRACE_DECIMALS))
            )
        if (moved != labels).any():
            labels = moved
            term_ranks, sentence_ranks = conditional_ranks(edges, labels, knobs.lambda_, w_tt)
        if movement <= _SETTLED:
            break
    ensemble = (sentence_ranks * cluster_importance(graph, labels)).sum(axis=1)  # eq. 11
    return _reweighted(graph, numbered(labels)[0], ensemble, knobs, trace)


def conditional_ranks(
    edges: Matrix, labels: Ints, lambda_: float, w_tt: Matrix | None = None
) -> tuple[Any, Floats]:
    """Ranks every term and sentence against every cluster.

    Gives r(t | C_k) of eq. 4, which is sparse, and r(s | C_k) of eq. 5, each with a column for each cluster.
    """
    term_ranks = within_cluster_ranks(edges, labels, lambda_, w_tt)[1].to_scipy().T.tocsr()
    return term_ranks, _summing_to_one((edges.to_scipy() @ term_ranks).toarray(), axis=0)


def entry_likelihoods(edges: Matrix, term_ranks: Any, sentence_ranks: Floats) -> tuple[Any, Floats]:
    """Gives p(s, t | C_k) for each edge and cluster, scaled against underflow, and the edges' weights."""
    joint = term_ranks[edges.columns]
    entries = np.arange(len(edges.rows)).repeat(np.diff(joint.indptr))
    joint.data *= sentence_ranks[edges.rows[entries], joint.indices]
    totals = joint.sum(axis=1)
    joint.data = divide(joint.data, totals[entries])
    return joint, np.where(totals > _NEGLIGIBLE, edges.values, 0.0)


def em_step(joint: Any, weights: Floats, priors: Floats) -> Floats:
    """One EM step for the priors: shares each edge among the clusters (eq. 7), and adds them up (eq. 8)."""
    return _summing_to_one(priors * (joint.T @ divide(weights, joint @ priors + _NEGLIGIBLE)), axis=0)


def sentence_mixtures(sentence_ranks: Floats, priors: Floats) -> Floats:
    """Gives the chance γ that each sentence belongs to each cluster, by Bayes' rule (eq. 9)."""
    return _summing_to_one(sentence_ranks * priors, axis=1)


def reassign(mixtures: Floats, labels: Ints) -> tuple[Ints, float]:
    """Moves each sentence to its nearest centre (eq. 10), and measures the farthest that a centre moves.

    A sentence with no terms stays where it is, unless it would be alone. A cluster that empties is dropped.
    """
    centres = _centres(mixtures, labels, mixtures.shape[1])
    nearest = (unit_length(mixtures) @ unit_length(centres).T).round(DIGITS).argmax(axis=1)
    has_terms = mixtures.any(axis=1)
    if not has_terms.any():
        return labels, 0.0
    stays = ~has_terms & np.isin(labels, nearest[has_terms])
    moved = np.where(has_terms, nearest, np.where(stays, labels, nearest[has_terms][0]))
    kept, renumbered = factorize(moved)
    movement = np.linalg.norm(_centres(mixtures, renumbered, len(kept)) - centres[kept], axis=1).max()
    return renumbered, float(movement)


def quan(mixtures: Floats, labels: Ints) -> float:
    """Measures how compact and separate the clusters are (eq. 12), on evenly spaced sentences if many."""
    rows = np.flatnonzero(mixtures.any(axis=1))
    if not len(rows):
        return 0.0
    rows = rows[:: math.ceil(len(rows) / _QUAN_SAMPLE)]
    rows = rows[labels[rows].argsort(kind="stable")]
    present, clusters = factorize(labels[rows])
    starts = clusters.searchsorted(np.arange(len(present)))
    points = unit_length(mixtures[rows])
    to_centre = (points * unit_length(_centres(mixtures[rows], clusters, len(present)))[clusters]).sum(axis=1)
    farthest = np.minimum.reduceat(np.minimum.reduceat(points @ points.T, starts, axis=1), starts)
    separation = farthest.sum(axis=1) - farthest.diagonal()
    return float((np.minimum.reduceat(to_centre, starts) / np.maximum(separation, _LEAST_SEPARATION)).sum())


def cluster_importance(graph: Graph, labels: Ints) -> Floats:
    """Gives α_k of eq. 11: each cluster's cosine to the query, or else to the group, over their sum."""
    whole = graph.vectors.transposed_times(np.ones(len(labels)))
    cosines = graph.vectors.summed_by(labels).unit_rows().times(whole if graph.query is None else graph.query)
    return _summing_to_one(cosines, axis=0)


def _centres(mixtures: Floats, labels: Ints, count: int) -> Floats:
    totals = np.zeros((count, mixtures.shape[1]))
    np.add.at(totals, labels, mixtures)
    return divide(totals, np.bincount(labels, mixtures.any(axis=1), count)[:, None])


def _summing_to_one(values: Floats, axis: int) -> Floats:
    return divide(values, values.sum(axis=axis, keepdims=True))

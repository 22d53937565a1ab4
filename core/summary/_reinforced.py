"""Ranking and clustering that improve each other (Cai et al., sections 3.3 and 3.4, and Figure 2)."""

import math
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
    unit_length,
)
from beamsum.core.summary._bitype import reweighted, weighted_term_links, within_cluster_ranks
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._ranking import Ranking, edge_weights, fixed_point
from beamsum.core.text import Graph
from beamsum.schemas import Round

_SETTLED = 0.001  # the paper's Tre: the rounds end when no centre moves farther
_EM_SAMPLE = 200_000  # edges: plenty for one prior per cluster
_QUAN_SAMPLE = 1000  # sentences: eq. 12 compares every two
_LEAST_SEPARATION = 0.001  # a floor for the denominator of eq. 12, which is often 0
_NEGLIGIBLE = 1e-200  # a likelihood too small to divide by
_TRACE_DECIMALS = 6


def reinforced(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Reassigns the sentences until the centres stop moving, then ranks by eq. 11."""
    edges, w_tt = edge_weights(graph, knobs), weighted_term_links(graph, knobs)
    sample = edges.entries(np.arange(len(edges.rows)) % (1 + len(edges.rows) // _EM_SAMPLE) == 0)
    trace = []
    term_ranks, sentence_ranks = conditional_ranks(edges, labels, knobs.lambda_, w_tt)
    for _ in range(knobs.rounds):
        priors = cluster_priors(*entry_likelihoods(sample, term_ranks, sentence_ranks))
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
    return reweighted(graph, numbered(labels)[0], ensemble, knobs, trace)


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


def cluster_priors(joint: Any, weights: Floats) -> Floats:
    """Estimates each cluster's prior p(C_k) by EM, starting from equal priors."""
    return fixed_point(
        lambda priors: em_step(joint, weights, priors), np.full(joint.shape[1], 1 / joint.shape[1])
    )


def em_step(joint: Any, weights: Floats, priors: Floats) -> Floats:
    """Improves the priors once: shares each edge among the clusters (eq. 7), and adds the shares (eq. 8)."""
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

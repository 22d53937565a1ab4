"""Ranking on the bi-type graph (Cai et al., section 3.2), and the three methods that the paper compares."""

import numpy as np

from beamsum.core.numerics import Floats, Ints, Matrix, divide, one_thread, sums, unit_length
from beamsum.core.summary._by_meaning import term_links
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._ranking import Ranking, edge_weights, fixed_point, sentence_weights, toward_query
from beamsum.core.summary._spectral import cosines
from beamsum.core.text import Graph
from beamsum.schemas import Round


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


def weighted_term_links(graph: Graph, knobs: Knobs) -> Matrix | None:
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
    edges, w_tt = edge_weights(graph, knobs), weighted_term_links(graph, knobs)
    ranks, _ = within_cluster_ranks(edges, np.zeros_like(labels), knobs.lambda_, w_tt)
    return reweighted(graph, labels, ranks, knobs)


def local_rank(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Ranks within each theme (section 3.2.2). Ranks are multiplied by the theme's size, to be comparable."""
    ranks, _ = within_cluster_ranks(edge_weights(graph, knobs), labels, knobs.lambda_)
    return reweighted(graph, labels, ranks * np.bincount(labels)[labels], knobs)


def cluster_hits(graph: Graph, labels: Ints, knobs: Knobs) -> Ranking:
    """Ranks by HITS, with themes as hubs and sentences as authorities, linked by their cosine."""
    edges = edge_weights(graph, knobs)
    links = cosines(edges.unit_rows(), edges.summed_by(labels))

    def step(authorities: Floats) -> Floats:
        authorities = links @ (authorities @ links)
        return unit_length(authorities)

    with one_thread():
        authorities = fixed_point(step, np.ones(len(labels)))
    if knobs.sentence_weight == "length-position":  # which offsets a length that cosines have already lost
        authorities = authorities * edges.row_norms()
    return reweighted(graph, labels, authorities, knobs)


def reweighted(
    graph: Graph, labels: Ints, ranks: Floats, knobs: Knobs, trace: list[Round] | None = None
) -> Ranking:
    """Makes a ranking from the paper's ranks, by applying the sentence weights and then the query."""
    scores = toward_query(graph, ranks * sentence_weights(graph, knobs), knobs)
    return Ranking.of(graph, labels, scores, trace)

"""Each equation of Cai, Li, Ouyang and Yan (2010), worked by hand or transcribed with dense arrays."""

from math import sqrt

import numpy as np
import pytest
from dense import COUNTS, QUERY, QUERY_VECTOR, SENTENCES, TFIDF, cosine, dense, sparse
from invented import graph_of
from pytest import approx

from beamsum.core import summarize
from beamsum.core.summary import _cai
from beamsum.core.summary._cai import global_rank, local_rank, reinforced, within_cluster_ranks
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._spectral import Passages, Similarities, count_themes, kmeans
from beamsum.schemas import Document

# The sentences "a a b" and "b c", each a cluster of its own.
PAIR = sparse([[2, 1, 0], [0, 1, 1]])
APART = np.array([0, 1])
POOR_START = np.array([0, 0, 1, 2, 0, 1, 1, 0, 2, 2])


def test_equations_1_to_3_rank_sentences_and_terms_together():
    # For "a b" and "b", let r(S) = (x, 1 - x). Then r(T) ∝ (x, 1), W_ST r(T) ∝ (x + 1, 1) and
    # W_SS r(S) = (1 - x, x). So 2x = (x + 1) / (x + 2) + 1 - x, or 3x² + 4x - 3 = 0.
    x = (sqrt(13) - 2) / 3
    sentences, terms = within_cluster_ranks(sparse([[1, 1], [0, 1]]), np.array([0, 0]), 0.5)
    assert sentences == approx([x, 1 - x])
    assert dense(terms)[0] == approx([x / (x + 1), 1 / (x + 1)])


def test_equations_4_and_5_rank_against_every_cluster():
    terms, sentences = _cai.conditional_ranks(PAIR, APART, 0.5)
    assert approx(np.array([[2 / 3, 1 / 3, 0], [0, 1 / 2, 1 / 2]])) == terms.toarray().T
    # Before they are normalized, these are (5/3, 1/3) and (1/2, 1).
    assert approx(np.array([[5 / 6, 1 / 6], [1 / 3, 2 / 3]])) == sentences.T


def test_equations_7_and_8_share_the_edges_among_the_clusters():
    # Both uses of "a" go to the first cluster, and "c" to the second. The first sentence's "b" is shared
    # as 5/6 · 1/3 · 1/4 to 1/3 · 1/2 · 3/4, or 5 to 9, and the second's as 1 to 18.
    first = (2 + 5 / 14 + 1 / 19) / 5
    likelihoods = _cai.entry_likelihoods(PAIR, *_cai.conditional_ranks(PAIR, APART, 0.5))
    assert _cai.em_step(*likelihoods, np.array([1 / 4, 3 / 4])) == approx([first, 1 - first])


def test_equations_6_and_9_give_mixtures_that_sum_to_one():
    ranks = np.array([[5 / 6, 1 / 3], [1 / 6, 2 / 3]])
    mixtures = _cai.sentence_mixtures(ranks, np.array([1 / 4, 3 / 4]))
    assert mixtures == approx(np.array([[5 / 11, 6 / 11], [1 / 13, 12 / 13]]))


@pytest.mark.parametrize(
    ("x", "labels", "movement"), [(0.70, [0, 0, 1, 1], 0), (0.72, [0, 0, 0, 1], 0.22 * sqrt(2))]
)
def test_equation_10_assigns_by_cosine(x, labels, movement):
    # The centres are (1, 0) and (1/2, 1/2), and the third sentence is nearer the first if x > 1/√2.
    # A dot product would move it in both cases, and a Euclidean distance in neither.
    mixtures = np.array([[1, 0], [1, 0], [x, 1 - x], [1 - x, x]])
    found, moved = _cai.reassign(mixtures, np.array([0, 0, 1, 1]))
    assert found.tolist() == labels
    assert moved == approx(movement)


@pytest.mark.parametrize(("query", "expected"), [(None, [2 / 3, 1 / 3]), ("apple", [0, 1])])
def test_equation_11_weighs_a_cluster_by_its_cosine_to_the_query_or_the_group(query, expected):
    # The clusters sum to (2, 0) and (0, 1), so their cosines to the group are 2/√5 and 1/√5.
    graph, _ = graph_of(["The ferry.", "A ferry.", "The apple."], query=query)
    assert _cai.cluster_importance(graph, np.array([0, 0, 1])) == approx(expected)


def test_equation_12_divides_compactness_by_separation():
    # The first cluster's centre is (3/4, 1/4), whose lowest cosine to a member is 2/√5. The second has one
    # member. The lowest cosine between the two clusters is 3/5.
    mixtures = np.array([[1, 0], [3 / 7, 4 / 7], [1 / 2, 1 / 2]])
    assert _cai.quan(mixtures, np.array([0, 1, 0])) == approx((2 / sqrt(5) + 1) / (3 / 5))


def test_equation_12_has_a_floor_under_its_denominator():
    assert _cai.quan(np.eye(2), APART) == approx(2 / 0.001)


@pytest.mark.parametrize(("share", "count"), [(0.2, 2), (0.4, 4)])
def test_equation_13_takes_k_as_a_share_of_the_sentences(share, count):
    options = {"theme_share": share}
    row = summarize(Document("d", sentences=SENTENCES), method="mutual", method_options=options)
    assert len(row.themes) == count


@pytest.mark.parametrize(("overlap", "count"), [(0.02, 4), (0.03, 3)])
def test_k_ends_at_the_first_drop_of_over_a_twentieth(overlap, count):
    # Four blocks of equal sentences, of which two have the cosine c. The eigenvalues are 1, 1, 1,
    # (1 - c) / (1 + c) and 0. The fourth is 0.961 in the first case and 0.942 in the second.
    blocks = np.eye(4)
    blocks[3] = [0, 0, overlap, sqrt(1 - overlap**2)]
    assert count_themes(Similarities(sparse(blocks.repeat(4, axis=0)))) == count


def test_k_means_moves_its_centres_until_no_sentence_moves():
    # The first centres are at 0° and 20°. They move to 2.5° and about 54°, which sends 20° to the first.
    angles = np.radians([0, 5, 20, 70, 72])
    vectors = sparse(np.column_stack([np.cos(angles), np.sin(angles)]))
    text = Passages(vectors, np.zeros(5, dtype=int), np.zeros(5, dtype=bool), np.zeros(5, dtype=int))
    assert kmeans(text, 2, Knobs()).tolist() == [0, 0, 0, 1, 1]


@pytest.mark.parametrize(("uses", "kept"), [(2, 2), (3, 1)])
def test_section_3_5_skips_a_sentence_at_a_cosine_of_0_7(uses, kept):
    # "ferry" has the idf log 2 and the other nouns log 3. The cosine is 0.61 with two uses, 0.78 with three.
    sentences = [f"The {'ferry and the ' * uses}{noun}." for noun in ("harbour", "storm")]
    row = summarize(Document("d", sentences=sentences), method="reinforced", method_options={"literal": True})
    assert len(row.sentences) == kept


# The paper's whole algorithm, on the matrix in dense.py.


def equation_3(w_st, lambda_):
    w_ss = np.sign(w_st) @ np.sign(w_st).T
    np.fill_diagonal(w_ss, 0)
    r_s = np.ones(len(w_st))
    for _ in range(200):
        r_t = w_st.T @ r_s / (w_st.T @ r_s).sum()
        r_s = lambda_ * w_st @ r_t / (w_st @ r_t).sum() + (1 - lambda_) * w_ss @ r_s / (w_ss @ r_s).sum()
    return r_s, r_t


def equations_4_and_5(labels, lambda_):
    r_t = np.array([equation_3(COUNTS[labels == k], lambda_)[1] for k in range(3)]).T
    return r_t, COUNTS @ r_t / (COUNTS @ r_t).sum(axis=0)


def equations_7_to_9(r_t, r_s):
    priors = np.full(3, 1 / 3)
    for _ in range(200):
        shares = np.zeros(3)
        for i, j in np.argwhere(COUNTS):
            posterior = r_s[i] * r_t[j] * priors
            shares += COUNTS[i, j] * posterior / posterior.sum()
        priors = shares / COUNTS.sum()
    return np.array([ranks * priors / (ranks @ priors) for ranks in r_s])


def centres_of(gamma, labels):
    return np.array([gamma[labels == k].mean(axis=0) for k in range(3)])


def equation_12(gamma, labels):
    clusters, quan = [gamma[labels == k] for k in range(3)], 0
    for own in clusters:
        others = [other for other in clusters if other is not own]
        separation = sum(min(cosine(s, t) for s in own for t in other) for other in others)
        quan += min(cosine(s, own.mean(axis=0)) for s in own) / separation
    return quan


def figure_2(labels, lambda_, target):
    trace, movement = [], 1
    while len(trace) < 10 and movement > 0.001:
        gamma = equations_7_to_9(*equations_4_and_5(labels, lambda_))
        centres = centres_of(gamma, labels)
        labels = np.array([np.argmax([cosine(s, centre) for centre in centres]) for s in gamma])
        movement = np.linalg.norm(centres_of(gamma, labels) - centres, axis=1).max()
        trace.append((equation_12(gamma, labels), movement))
    alpha = np.array([cosine(TFIDF[labels == k].sum(axis=0), target) for k in range(3)])
    return labels, equations_4_and_5(labels, lambda_)[1] @ (alpha / alpha.sum()), trace


@pytest.mark.parametrize("lambda_", [0.5, 0.8])
@pytest.mark.parametrize("query", [None, QUERY])
def test_reinforced_follows_figure_2(query, lambda_):
    options = {"literal": True, "lambda": lambda_}
    graph, knobs = graph_of(SENTENCES, method="reinforced", query=query, method_options=options)
    labels, scores, trace = figure_2(POOR_START, lambda_, QUERY_VECTOR if query else TFIDF.sum(axis=0))
    if query:
        scores *= TFIDF @ QUERY_VECTOR
    ranking = reinforced(graph, POOR_START, knobs)
    assert len(trace) > 1
    assert np.array([(r.quan, r.movement) for r in ranking.trace]) == approx(np.array(trace), rel=1e-4)
    assert ranking.labels.tolist() == labels.tolist()
    assert ranking.scores == approx(scores / scores.max(), abs=1e-5)


def test_global_rank_ignores_the_clusters():
    graph, knobs = graph_of(SENTENCES, method="global-rank", method_options={"literal": True})
    expected = equation_3(COUNTS, 0.5)[0]
    assert global_rank(graph, POOR_START, knobs).scores == approx(expected / expected.max(), abs=1e-5)


def test_local_rank_ranks_each_cluster_alone_and_multiplies_by_its_size():
    graph, knobs = graph_of(SENTENCES, method="local-rank", method_options={"literal": True})
    expected = np.zeros(len(COUNTS))
    for members in (k == POOR_START for k in range(3)):
        expected[members] = equation_3(COUNTS[members], 0.5)[0] * members.sum()
    assert local_rank(graph, POOR_START, knobs).scores == approx(expected / expected.max(), abs=1e-5)

"""Properties of the rankers and clusterers on planted themes. test_equations_*.py has the worked cases."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from dense import dense
from invented import graph_of, labels_of, planted

from beamsum.core import summarize
from beamsum.core.summary import _cai, _clustering, _spectral
from beamsum.core.summary._cai import cluster_hits, within_cluster_ranks
from beamsum.core.summary._ranking import lexrank, mutual, sentence_weights
from beamsum.core.summary._spectral import Passages
from beamsum.schemas import Document

SENTENCES, TOPICS = planted([0, 1, 2])
LABELS = np.array(TOPICS)
ONE_CLUSTER = np.zeros_like(LABELS)
# Every sentence also shares a term with the other topics, so that the clusters compete.
LINKED = [f"{text[:-1]} in {['autumn', 'winter'][i % 2]} weather." for i, text in enumerate(SENTENCES)]


def test_mutual_reinforcement_gives_the_leading_singular_vectors_of_each_theme():
    graph, knobs = graph_of(
        SENTENCES, method="mutual", method_options={"literal": True, "term_weight": "idf"}
    )
    weighted = sentence_weights(graph, knobs)[:, None] * dense(graph.counts) * graph.idf
    ranking = mutual(graph, LABELS, knobs)
    saliency = dense(graph.counts.with_values(ranking.support))
    for theme in range(3):
        left, _, right = np.linalg.svd(weighted[theme == LABELS])
        scores, terms = ranking.scores[theme == LABELS], saliency[theme == LABELS].sum(axis=0)
        assert scores / np.linalg.norm(scores) == pytest.approx(np.abs(left[:, 0]), abs=1e-5)
        assert terms / np.linalg.norm(terms) == pytest.approx(np.abs(right[0]), abs=1e-5)


@pytest.mark.parametrize("lambda_", [0.2, 0.5, 1.0])
def test_within_cluster_ranks_are_a_fixed_point_of_equation_3(lambda_):
    graph, _ = graph_of(LINKED)
    sentence_ranks, term_ranks = within_cluster_ranks(graph.counts, LABELS, lambda_)
    for theme in range(3):
        w_st = dense(graph.counts)[theme == LABELS]
        w_ss = np.sign(w_st) @ np.sign(w_st).T
        np.fill_diagonal(w_ss, 0)
        r_s, r_t = sentence_ranks[theme == LABELS], dense(term_ranks)[theme]
        by_terms, by_sentences = w_st @ r_t, w_ss @ r_s
        expected = lambda_ * by_terms / by_terms.sum() + (1 - lambda_) * by_sentences / by_sentences.sum()
        assert r_s == pytest.approx(expected, abs=1e-6)
        assert r_t == pytest.approx(w_st.T @ r_s / (w_st.T @ r_s).sum())


def test_em_never_lowers_the_likelihood():
    graph, _ = graph_of(LINKED)
    labels = np.minimum(np.arange(30) % 7, 2)  # a poor and uneven partition
    term_ranks, sentence_ranks = _cai.conditional_ranks(graph.counts, labels, 0.5)
    joint, weights = _cai.entry_likelihoods(graph.counts, term_ranks, sentence_ranks)
    counts, priors, likelihoods = dense(graph.counts), np.full(3, 1 / 3), []
    for _ in range(15):
        chance = (sentence_ranks * priors) @ term_ranks.toarray().T
        likelihoods.append((counts[counts > 0] * np.log(chance[counts > 0])).sum())
        priors = _cai.em_step(joint, weights, priors)
    assert all(after >= before - 1e-9 for before, after in pairwise(likelihoods))
    assert likelihoods[-1] > likelihoods[0] + 1e-3


def test_reinforcement_mends_a_spoiled_partition_and_stops():
    graph, knobs = graph_of(SENTENCES, method="reinforced")
    spoiled = LABELS.copy()
    spoiled[[3, 14, 27]] = [1, 2, 0]
    ranking = _cai.reinforced(graph, spoiled, knobs)
    assert ranking.labels.tolist() == TOPICS
    assert 1 < len(ranking.trace) < knobs.rounds
    assert ranking.trace[0].movement > 0.001 >= ranking.trace[-1].movement


def test_lexrank_is_the_stationary_distribution():
    graph, knobs = graph_of(LINKED)
    cosines = dense(graph.vectors) @ dense(graph.vectors).T
    ranks = np.linalg.solve(np.eye(30) - 0.85 * cosines / cosines.sum(axis=0), np.full(30, 0.15))
    assert lexrank(graph, ONE_CLUSTER, knobs).scores == pytest.approx(ranks / ranks.max(), abs=1e-5)


def test_cluster_hits_gives_the_leading_singular_vector_of_the_links():
    graph, knobs = graph_of(LINKED, method="cluster-hits", method_options={"literal": True})
    labels = np.minimum(np.arange(30) % 4, 2)
    counts = dense(graph.counts)
    centres = np.array([counts[labels == theme].sum(axis=0) for theme in range(3)])
    links = counts @ centres.T / np.outer(np.linalg.norm(counts, axis=1), np.linalg.norm(centres, axis=1))
    expected = np.abs(np.linalg.svd(links)[0][:, 0])
    assert cluster_hits(graph, labels, knobs).scores == pytest.approx(expected / expected.max(), abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_j_is_the_sum_of_squares_and_the_relaxation_bounds_it_below(seed):
    graph, _ = graph_of(LINKED)
    points = dense(graph.vectors)
    labels = LABELS if seed == 0 else np.random.default_rng(seed).permutation(LABELS)
    j = _spectral.sum_of_squares(graph.vectors, labels)
    assert j == pytest.approx(
        sum(((p - p.mean(0)) ** 2).sum() for p in (points[labels == k] for k in range(3)))
    )
    leading = _spectral.Similarities(graph.vectors).leading(3)[0]
    assert leading == pytest.approx(np.linalg.svd(points, compute_uv=False)[:3] ** 2)
    assert j >= (points**2).sum() - leading.sum() - 1e-9


def test_links_fall_with_distance_and_never_join_two_documents():
    links = _spectral.link_prior(np.array([0, 0, 0, 1, 1]), span=2).toarray()
    assert links.tolist() == [
        [0, 1, 0.5, 0, 0],
        [1, 0, 1, 0, 0],
        [0.5, 1, 0, 0, 0],
        [0, 0, 0, 0, 1],
        [0, 0, 0, 1, 0],
    ]


def test_matrix_free_eigenvalues_agree_with_dense_ones():
    graph, _ = graph_of(planted([0, 1, 2, 3], each=260)[0])
    similarities = _spectral.Similarities(graph.vectors)
    assert similarities.is_large
    expected = np.linalg.svd(dense(graph.vectors), compute_uv=False)[:4] ** 2
    assert similarities.leading(4)[0] == pytest.approx(expected, rel=1e-3)


def test_cohesive_cuts_are_the_best_of_all_cuts():
    graph, knobs = graph_of([LINKED[i] for i in np.random.default_rng(1).permutation(30)[:11]])
    roots = np.sqrt(dense(graph.vectors) @ dense(graph.vectors).T) * (1 - np.eye(11))

    def worth(cuts):
        return sum(roots[a:b, a:b].sum() / (b - a + 2) for a, b in pairwise([0, *cuts, 11]))

    found = (
        np.flatnonzero(np.diff(_clustering.cohesive_cuts(Passages.of(graph.batch), 4, knobs.tuning.cuts))) + 1
    )
    assert worth(found) == pytest.approx(max(map(worth, combinations(range(1, 11), 3))), abs=1e-5)


def test_segment_likelihoods_are_those_of_an_urn():
    graph, _ = graph_of(LINKED[6:14])
    has = np.sign(dense(graph.counts))
    table = _clustering._likelihoods(graph.vectors, graph.batch.group, 8, 0.7)
    for first, last in [(0, 7), (2, 5), (4, 4)]:
        seen, expected = np.zeros(has.shape[1]), 0.0
        for term in has[first : last + 1].nonzero()[1]:
            expected += np.log((seen[term] + 0.7) / (seen.sum() + 0.7 * len(seen)) * len(seen))
            seen[term] += 1
        assert table[last, last - first] == pytest.approx(expected)


@pytest.mark.parametrize("themes", [3, "auto"])
@pytest.mark.parametrize("clusterer", ["spectral", "kmeans", "segments"])
def test_planted_themes_are_recovered(clusterer, themes):
    document = Document("d", sentences=SENTENCES)
    row = summarize(document, method="mutual", clusterer=clusterer, themes=themes, explain=True)
    assert labels_of(row) == TOPICS


@pytest.mark.parametrize("themes", [2, "auto"])
def test_a_theme_can_return(themes):
    sentences, topics = planted([0, 1, 0])
    assert labels_of(summarize(Document("d", sentences=sentences), themes=themes, explain=True)) == topics


def test_the_link_prior_places_sentences_that_share_no_term():
    sentences, topics = planted([0, 1])
    sentences[4], sentences[15] = "Lanterns flickered beside the chapel.", "Pigeons crowded the fountain."
    row = summarize(Document("d", sentences=sentences), method="mutual", themes=2, explain=True)
    assert labels_of(row) == topics

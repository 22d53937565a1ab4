"""Each equation of Zha (2002), worked by hand or transcribed with dense arrays."""

from itertools import groupby
from math import hypot, log2, sqrt

import numpy as np
import pytest
from dense import COUNTS, IDF, SENTENCES, TERMS, TFIDF, dense, sparse, unit
from invented import graph_of
from pytest import approx

from beamsum.core import summarize
from beamsum.core.summary import _spectral
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._ranking import mutual, rank_within, sentence_weights, singular_vectors
from beamsum.core.summary._spectral import Passages
from beamsum.schemas import Document

GOLDEN = (1 + sqrt(5)) / 2


def test_section_2_finds_each_themes_largest_singular_triplet():
    # The first theme's Gram matrix is [[2, 1], [1, 1]], with the eigenvalue φ² and the eigenvector (φ, 1).
    # The second theme is one sentence of length 5.
    edges, labels = sparse([[1, 1], [0, 1], [3, 4]]), np.array([0, 0, 1])
    v, sigmas = singular_vectors(edges, labels)
    assert v == approx([GOLDEN / hypot(GOLDEN, 1), 1 / hypot(GOLDEN, 1), 1])
    assert sigmas == approx([GOLDEN, 5])
    assert rank_within(edges, labels).scores == approx(v * [GOLDEN, GOLDEN, 5] / 5)


def test_section_4_weighs_sentences_as_printed():
    # Three sentences, with 3, 1 and 7 uses of terms.
    sentences = ["The ferry left the harbour.", "The storm.", f"The {'apple and the ' * 6}cider."]
    graph, knobs = graph_of(sentences, method="mutual", method_options={"literal": True})
    assert sentence_weights(graph, knobs) == approx([2 / log2(1 + 3), 1 / log2(2 + 3), 3 / log2(3 + 3)])


def test_the_printed_weight_counts_sentences_within_each_document():
    # No two sentences share a term, and each is a theme, so a score is the sentence's weight.
    documents = [Document("a", sentences=["The ferry."]), Document("b", sentences=["An apple.", "A violin."])]
    row = summarize(documents, method="mutual", themes=3, language="en", method_options={"literal": True})
    assert [s.score for s in row.sentences] == approx([1, 1 / log2(1 + 2), 1 / log2(2 + 2)], abs=1e-6)


def test_a_bonus_word_doubles_a_sentences_weight():
    options = {"sentence_weight": "none", "bonus_words": "frost"}
    graph, knobs = graph_of(SENTENCES, method="mutual", method_options=options)
    assert sentence_weights(graph, knobs).tolist() == [1, 1, 2, 1, 1, 1, 2, 1, 1, 1]


def test_sentence_vectors_are_tf_idf_of_unit_length():
    graph, _ = graph_of(SENTENCES, method="mutual")
    assert dense(graph.vectors) == approx(TFIDF[:, [TERMS.index(name) for name in graph.term_names()]])


def test_mutual_ranks_by_the_singular_vector_of_the_matrix_scaled_on_both_sides():
    options = {"literal": True, "term_weight": "idf"}
    graph, knobs = graph_of(SENTENCES, method="mutual", method_options=options)
    d_s = np.diag([log2(row.sum() + 1) / log2(i + 10) for i, row in enumerate(COUNTS, start=1)])
    v = np.abs(np.linalg.svd(np.diag(IDF) @ COUNTS.T @ d_s)[2][0])
    assert mutual(graph, np.zeros(10, dtype=int), knobs).scores == approx(v / v.max(), abs=1e-5)


@pytest.mark.parametrize(("labels", "j", "runs"), [([0, 0, 1, 1, 0], 0, 3), ([0, 0, 0, 1, 1], 4 / 3 + 1, 2)])
def test_equations_1_to_3_score_a_partition(labels, j, runs):
    # In the second case the means are (2/3, 1/3) and (1/2, 1/2). The squared distances to them are
    # 2/9, 2/9 and 8/9, and 1/2 twice.
    vectors = sparse([[1, 0], [1, 0], [0, 1], [0, 1], [1, 0]])
    assert _spectral.sum_of_squares(vectors, np.array(labels)) == approx(j)
    assert _spectral.gcv(vectors, np.array(labels), 2) == approx((5 - 2 - j) / runs)


def test_section_3_3_labels_by_the_largest_absolute_entry_of_r_hat():
    # The pivots are (4, 0) and then (2, 2). In that basis (2, 1.5) is (1/8, 3/4), and (-3, 0.2) is
    # (-0.8, 0.1).
    eigenvectors = np.array([[2, 1.5], [4, 0], [-3, 0.2], [2, 2]])
    assert _spectral.labels_by_qr(eigenvectors).tolist() == [1, 0, 0, 1]


# The paper's whole clustering, on random sentence vectors.


def section_3_3(vectors, k, alpha):
    n = len(vectors)
    w_s = vectors @ vectors.T + alpha * (np.eye(n, k=1) + np.eye(n, k=-1))
    v_k = np.linalg.eigh(w_s)[1][:, -k:]  # eq. 4
    # A pivot is the row that the earlier pivots explain least, and R̂ has every row in their basis.
    rest, pivots = v_k, []
    for _ in range(k):
        pivots.append(np.linalg.norm(rest, axis=1).argmax())
        direction = unit(rest[pivots[-1]])
        rest = rest - np.outer(rest @ direction, direction)
    return np.abs(np.linalg.solve(v_k[pivots].T, v_k.T)).argmax(axis=0)


def equation_1(vectors, k, labels):
    j = sum(((vectors[labels == c] - vectors[labels == c].mean(axis=0)) ** 2).sum() for c in range(k))
    return (len(vectors) - k - j) / len(list(groupby(labels)))


@pytest.mark.parametrize("alpha", [0, 0.5, 5, "gcv"])
@pytest.mark.parametrize("seed", range(6, 10))  # for 6, 8 and 9, GCV does not just pick the fewest runs
def test_spectral_clustering_follows_section_3(seed, alpha):
    vectors = unit(np.random.default_rng(seed).random((20, 12)) ** 6)
    partitions = [
        section_3_3(vectors, 3, a) for a in (np.geomspace(0.1, 160, 17) if alpha == "gcv" else [alpha])
    ]
    expected = max(partitions, key=lambda labels: round(equation_1(vectors, 3, labels), 9))
    text = Passages(
        sparse(vectors), np.zeros(20, dtype=int), np.zeros(20, dtype=bool), np.zeros(20, dtype=int)
    )
    assert _spectral.spectral(text, 3, Knobs(alpha=alpha)).tolist() == expected.tolist()

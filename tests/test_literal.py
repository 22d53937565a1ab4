"""What the method option `literal` changes in the papers' methods."""

import numpy as np
import pytest
from dense import COUNTS, QUERY, QUERY_VECTOR, SENTENCES, TFIDF
from invented import FLOOD, graph_of
from pytest import approx

from beamsum.core import summarize
from beamsum.core.summary._cai import global_rank
from beamsum.core.summary._ranking import sentence_weights
from beamsum.schemas import Document

LITERAL = {"literal": True}
COSINES = TFIDF @ QUERY_VECTOR


def scores_of(method, query=None, themes=3):
    document, options = Document("d", sentences=SENTENCES), LITERAL | {"redundancy": 1}
    row = summarize(document, method=method, query=query, themes=themes, ratio=1, method_options=options)
    return np.array([sentence.score for sentence in row.sentences])


@pytest.mark.parametrize(
    ("method", "themes"),
    # With several themes, a query also changes the α of eq. 11 in `reinforced`.
    [("mutual", 3), ("global-rank", 3), ("local-rank", 3), ("cluster-hits", 3), ("reinforced", 1)],
)
def test_a_query_multiplies_each_score_by_the_cosine(method, themes):
    expected = scores_of(method, themes=themes) * COSINES
    assert scores_of(method, QUERY, themes) == approx(expected / expected.max(), abs=1e-5)


@pytest.mark.parametrize("method", ["mutual", "reinforced"])
def test_a_query_that_shares_no_term_has_no_effect(method):
    assert scores_of(method, "glacier") == approx(scores_of(method))


def test_without_literal_a_sentence_that_lacks_the_querys_terms_keeps_a_score():
    labels, options = np.zeros(10, dtype=int), {"sentence_weight": "none"}
    plain, knobs = graph_of(SENTENCES, method="global-rank", method_options=options)
    queried, _ = graph_of(SENTENCES, method="global-rank", method_options=options, query=QUERY)
    expected = (global_rank(plain, labels, knobs).scores + 0.03) * (COSINES / COSINES.max() + 0.01)
    assert global_rank(queried, labels, knobs).scores == approx(expected / expected.max())


@pytest.mark.parametrize(("query", "decay"), [(None, 0.3), (QUERY, 0.15)])
def test_without_literal_late_and_long_sentences_weigh_less(query, decay):
    graph, knobs = graph_of(SENTENCES, method="reinforced", query=query)
    words = 3 * COUNTS.sum(axis=1) - 1
    assert sentence_weights(graph, knobs) == approx(1 / (np.arange(1, 11) ** decay * (words + 5) ** 0.4))


def test_k_means_does_not_depend_on_the_order_of_the_documents():
    options = {"method": "reinforced", "clusterer": "kmeans", "themes": 3, "method_options": LITERAL}
    assert summarize(FLOOD, explain=True, **options) == summarize(FLOOD[::-1], explain=True, **options)


def test_reinforced_starts_from_k_means_unless_told_otherwise():
    def run(method_options=LITERAL, **options):
        return summarize(FLOOD, method="reinforced", themes=3, method_options=method_options, **options)

    assert run() == run(clusterer="kmeans") != run(clusterer="spectral")
    assert run(LITERAL | {"alpha": 0}) == run(clusterer="spectral")
    assert run({"literal": "false"}) == run({}, clusterer="spectral")

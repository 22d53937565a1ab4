"""The clustering of articles into stories, and the public transforms."""

import apache_beam as beam
import numpy as np
import pytest
from apache_beam.testing.util import assert_that, equal_to
from digest_support import FOOTER, NEWS, group_of, read_lines, record_on, text_on
from scipy.cluster.hierarchy import fcluster, linkage

from beamsum.core.news import (
    STORY_SIMILARITY,
    _clusters,
    _neighbours,
    _tables,
    _vectors,
    add_up,
    as_frequencies,
    as_neighbours,
    link_similar,
    once_each,
    plan_stories,
)
from beamsum.core.news._vectors import as_terms, as_words
from beamsum.core.summary import Options
from beamsum.transforms import (
    BuildMatrices,
    ClusterSentences,
    GroupStories,
    RankSentences,
    RemoveDuplicates,
    SelectSentences,
    SplitSentences,
)


def vectors_of(groups):
    articles = [_vectors.article_terms(group.articles[0], uid) for uid, group in enumerate(groups, 1)]
    frequencies = as_frequencies(add_up(once_each(article.counted()) for article in articles))
    return [_vectors.article_vector(article, frequencies) for article in articles]


def partition(labels):
    return {frozenset(np.flatnonzero(np.array(labels) == label).tolist()) for label in labels}


def stories_in(vectors, dense=False):
    """By the first round alone, or by the second."""
    if dense:
        labels = _clusters._joined(sorted(vectors), STORY_SIMILARITY * _vectors.UNIT)
    else:
        plan = _clusters._Plan(list(vectors), STORY_SIMILARITY)
        edges = link_similar([vectors], STORY_SIMILARITY)
        labels = plan.by_average_link(np.array_split(plan.links_of(edges["a"], edges), 3))
    return partition(labels)


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_both_kinds_of_round_are_average_link(seed, dense, monkeypatch):
    monkeypatch.setattr(_neighbours, "_WEAKEST_EDGE", 1e-9)
    monkeypatch.setattr(_clusters, "_LEAST_IN_SLICE", 10**seed)
    rng = np.random.default_rng(seed)
    points = np.array([rng.permutation(60) < 8 for _ in range(16)]) * rng.uniform(0.5, 1, (16, 60))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    vectors = [
        _vectors.make_vector(uid, 1, np.nan, False, np.arange(1, 61), point * _vectors.UNIT)
        for uid, point in enumerate(points, 1)
    ]
    expected = partition(fcluster(linkage(points, "average", "cosine"), 1 - STORY_SIMILARITY, "distance"))
    assert 1 < len(expected) < 16 and stories_in(vectors, dense) == expected


def test_the_plan_joins_a_story_whose_articles_know_only_a_few_of_the_others():
    """Each of its ten pieces has edges only within itself."""
    vectors = vectors_of([group_of(text_on(topic, seed=n)) for n in range(30) for topic in "ab"])
    pieces = [vectors[topic::2][start : start + 3] for topic in (0, 1) for start in range(0, 30, 3)]
    edges = link_similar(pieces, STORY_SIMILARITY)
    records = [(vector, as_neighbours(edges[edges["a"] == uid])) for uid, vector in enumerate(vectors, 1)]
    for given in (records, records[::-1]):
        labels = {uid: label for uid, (label, _) in plan_stories(given, STORY_SIMILARITY)}
        assert labels == {uid: 2 - uid % 2 for uid in range(1, 61)}


def test_a_round_up_does_not_chain_two_stories():
    topics = [["a"]] * 4 + [["b"]] * 4 + [["a", "b"]]
    found = stories_in(vectors_of([group_of(text_on(*each, seed=n)) for n, each in enumerate(topics)]))
    assert {story - {8} for story in found} == {frozenset(range(4)), frozenset(range(4, 8))}


def test_a_footer_that_the_whole_feed_has_makes_no_story():
    texts = [text_on(f"topic {n}", seed=n, sentences=3) + FOOTER for n in range(12)]
    vectors = vectors_of(list(map(group_of, texts)))
    assert len(stories_in(vectors, dense=True)) == 12


def test_articles_far_apart_in_time_are_less_alike():
    def similarity(published):
        dates = {"a": "2025-03-10", "b": published}
        groups = [group_of(text_on("a", seed=id), published=date) for id, date in dates.items()]
        return link_similar([vectors_of(groups)], STORY_SIMILARITY)["strength"][0]

    assert similarity(None) == similarity("2025-03-12") > similarity("2025-04-12") > similarity("2026-04-12")


def test_only_clusters_of_one_block_are_linked():
    a, b, c, d = vectors_of([group_of(text_on("one", seed=n)) for n in range(4)])
    edges = link_similar([[a, b], [c, d], [a, b]], STORY_SIMILARITY)
    assert edges[["a", "b"]].tolist() == [(1, 2), (2, 1), (3, 4), (4, 3)]


def test_terms_past_the_cap_count_as_the_rarest_within_it(monkeypatch):
    counts, terms = add_up([once_each(np.repeat([1, 2, 3, 4], [9, 5, 3, 1]))]), np.arange(1, 6)
    assert as_frequencies(counts).of(terms).tolist() == [9, 5, 3, 1, 1]
    monkeypatch.setattr(_tables, "_COMMONEST", 2)
    assert as_frequencies(add_up([counts[2:], counts[:2]])).of(terms).tolist() == [9, 5, 5, 5, 5]


@pytest.mark.parametrize(
    "text",
    [
        "O'Brien's U.S.-built  ferries\ndon't carry 1,900 well-known islanders, the “engineers” said.",
        "L'équipage du bac a évacué les passagers après une panne des moteurs près de l'île.",
        "港の連絡船は月曜日に機関の故障で運航を止めた。",
    ],
)
def test_a_vector_survives_as_words(text):
    group = group_of(text, title=text[:12])
    (vector,) = vectors_of([group])
    words = as_words(vector, group.articles, [], "snowball")
    assert all(word in text for listed in words.values() for word in listed)
    (record,) = _vectors.as_vectors([vector])
    expected = {
        term: weight for term, weight in zip(record["terms"], record["weights"], strict=True) if weight
    }
    assert dict(zip(*as_terms(words, "snowball"), strict=True)) == expected


def test_remembered_words_follow_tonights_stems_and_stop_words():
    _, weights = as_terms({"en": {"ferry": 5, "the": 9, "Ferries": 2}}, Options().knobs.stemmer)
    assert weights.tolist() == [7]


def test_the_transforms_chain_and_a_story_over_the_limit_is_told_from_its_leads(new_pipeline):
    news = read_lines(NEWS / "night-1.jsonl")
    large = [record_on(f"large-{n}", "large") for n in range(200)]
    ferry_copy = next(
        each["id"] for each in news if each["source"] == "Estuary Post" and each["group"] == "ferry"
    )
    expected = [
        (
            sorted(each["id"] for each in news if each["group"] == group),
            [ferry_copy] * (group == "ferry"),
            True,
        )
        for group in {each["group"] for each in news}
    ]

    def outline(row):
        copies = [each.id for each in row.documents if each.duplicate_of]
        return sorted(each.id for each in row.documents), copies, bool(row.summary)

    with new_pipeline() as pipeline:
        rows = (
            pipeline
            | beam.Create(news + large, reshuffle=False)
            | SplitSentences(max_group_sentences=500)
            | RemoveDuplicates()
            | GroupStories()
            | BuildMatrices()
            | ClusterSentences()
            | RankSentences()
            | SelectSentences()
        )
        whole = sorted(each["id"] for each in large), [], True
        assert_that(rows | beam.Map(outline), equal_to([*expected, whole]))

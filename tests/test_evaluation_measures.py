"""The measures, against values worked out by hand or by brute force. All text is invented."""

import itertools
import random
import unicodedata

import numpy as np
import pytest

from beamsum.core.evaluation import Estimate, Scoring, b_cubed, reference_from_record, resample, score_group
from beamsum.core.evaluation._scoring import clustering_accuracy, longest_common_subsequence
from beamsum.core.inputs import DataError


def scores(record, *, summary="", phrases=(), themes=(), language="en", **scoring):
    keyphrases = [{"text": text} for text in phrases]
    row = {"summary": summary, "keyphrases": keyphrases, "themes": themes, "language": language}
    [found] = score_group(row, [reference_from_record({"group": "g", **record})], Scoring(**scoring)).values()
    return found


def rouge(summary, *references, **options):
    return scores({"summaries": list(references)}, summary=summary, **options)


@pytest.mark.parametrize("summary", ["Bakers raised bread prices.", "", "?!"])
def test_no_shared_word_scores_zero(summary):
    assert list(rouge(summary, "Snow closed mountain roads.").values()) == [0.0] * 12


def test_each_rouge_on_a_worked_example():
    found = rouge("a b c d", "a c x d b")
    assert (found["rouge1_recall"], found["rouge1_precision"], found["rouge1_f1"]) == (4 / 5, 1, 8 / 9)
    assert found["rouge2_f1"] == 0
    assert (found["rougeL_recall"], found["rougeL_precision"]) == (3 / 5, 3 / 4)
    # Four words and the pairs ab, ac, ad and cd, out of 5 + 10 and 4 + 6.
    assert (found["rougeSU4_recall"], found["rougeSU4_precision"]) == (8 / 15, 8 / 10)


def test_skip_bigrams_skip_at_most_four_words():
    assert rouge("a 1 2 3 4 b", "a b")["rougeSU4_recall"] == 1
    assert rouge("a 1 2 3 4 5 b", "a b")["rougeSU4_recall"] == 2 / 3


def test_references_are_pooled_and_repeats_clipped():
    found = rouge("a a a b", "a b", "a a c d e f")
    assert (found["rouge1_recall"], found["rouge1_precision"]) == (4 / 8, 4 / 8)


def test_only_english_is_stemmed():
    assert rouge("Children took ferries", "child takes ferry")["rouge2_f1"] == 1
    assert rouge("ferries", "ferry", language="fr")["rouge1_f1"] == 0


@pytest.mark.parametrize(
    ("language", "text", "half"),
    [
        ("ru", "Паром снова ходит днём", "ПАРОМ СНОВА"),
        ("hi", "नौका सेवा फिर शुरू", "नौका सेवा"),
        ("fr", "Café fermé cet été", unicodedata.normalize("NFD", "café fermé")),
        ("zh", "渡轮停航。", "渡轮"),
        ("th", "เรือจม", "เรื"),
    ],
)
def test_any_script(language, text, half):
    assert set(rouge(text, text, language=language).values()) == {1}
    found = rouge(half, text, language=language)
    assert (found["rouge1_recall"], found["rouge2_precision"]) == (0.4 if language == "th" else 0.5, 1)


def test_limits_cut_summary_and_reference():
    assert rouge("a b x", "a b y z", max_words=2)["rouge1_f1"] == 1
    assert rouge("a b x", "a b y z", max_words=3)["rouge1_f1"] == 2 / 3
    assert rouge("да да", "да нет", max_bytes=6, language="ru")["rouge1_f1"] == 1  # cuts inside a letter
    assert rouge("政府，决定停航", "政府决定开放", max_words=2, language="zh")["rouge1_f1"] == 1
    assert rouge("政府，决定停航", "政府决定开放", max_words=3, language="zh")["rouge1_f1"] < 1


def test_common_subsequence_matches_brute_force():
    draw = random.Random(0)
    for _ in range(200):
        first, second = (draw.choices("abc", k=draw.randrange(8)) for _ in range(2))
        expected = max(
            n
            for n in range(8)
            if set(itertools.combinations(first, n)) & set(itertools.combinations(second, n))
        )
        assert longest_common_subsequence(first, second) == expected


def test_keyphrases_match_whole_and_once():
    record = {"keyphrases": ["ferry strikes", "harbour", "bus-lane"]}
    phrases = ["Ferry strike", "ferry strikes", "ferry", "Bus lane", "harbour"]
    assert scores(record, phrases=phrases, keyphrases=4) == {
        "keyphrases_recall": 2 / 3,
        "keyphrases_precision": 2 / 4,
        "keyphrases_f1": 4 / 7,
    }
    assert scores(record, phrases=["harbour"])["keyphrases_precision"] == 1 / 10


def test_clusters_are_matched_optimally_not_greedily():
    # Taking the largest cell first, x with a, would give 3 of 7.
    assert clustering_accuracy(dict(enumerate("xxxxxyy")), dict(enumerate("aaabbaa"))) == 4 / 7
    assert clustering_accuracy({}, {0: "a"}) == 0


def theme(number, indexes, parent=None):
    return {"id": number, "parent": parent, "members": [{"doc_id": "g", "index": i} for i in indexes]}


def test_only_top_level_themes_count():
    themes = [theme(0, [0, 1, 2]), theme(1, [3]), theme(2, [0], parent=0), theme(3, [1, 2], parent=0)]
    assert scores({"labels": [7, 7.0, "b", "b"]}, themes=themes) == {"themes_accuracy": 3 / 4}


@pytest.mark.parametrize(("indexes", "hint"), [([], "--explain"), ([0, 1, 2], "--sentences-field")])
def test_themes_that_cannot_be_scored_are_refused(indexes, hint):
    with pytest.raises(DataError, match=hint):
        scores({"labels": [0, 1]}, themes=[theme(0, indexes)])


def test_b_cubed_counts_documents_and_takes_f1_last():
    # The true stories abc and d were found as ab and cd.
    stories = [b_cubed([("ab", 2), ("ab", 2), ("cd", 2)]), b_cubed([("cd", 2)])]
    found = {name: samples[0] for name, samples in resample(stories, [3, 1]).items()}
    assert found == pytest.approx(
        {"stories_precision": 3 / 4, "stories_recall": 2 / 3, "stories_f1": 12 / 17}
    )
    assert b_cubed([("a", 1), None]) == {"stories_precision": 1 / 2, "stories_recall": 1 / 4}


def test_interval_is_as_wide_as_theory_says_and_pairing_narrows_it():
    values = np.random.default_rng(0).normal(0.4, 0.1, 200)
    first = resample([{"x": x + 0.001} for x in values])["x"]
    second = resample([{"x": x} for x in values])["x"]
    alone = Estimate.of(second)
    assert alone.value == pytest.approx(100 * values.mean(), abs=1e-3)
    assert alone.high - alone.low == pytest.approx(100 * 2 * 1.96 * values.std() / 200**0.5, rel=0.1)
    assert Estimate.of(first - second) == Estimate(0.1, 0.1, 0.1)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"summaries": ["a"]}, "no group or id. Its fields are: summaries"),
        ({"group": "g", "highlights": "a"}, "Its fields are: group, highlights"),
        ({"group": "g", "id": "a", "summaries": [" ", "..."]}, "summaries is empty"),
        ({"group": "g", "id": "a", "summary": None}, "summary is empty"),
        ({"group": "g", "summaries": "a"}, "must be a list, not a string"),
        ({"group": "g", "summary": ["a", "b"]}, "must be a string, not a list"),
        ({"group": "g", "keyphrases": [{"text": "a"}]}, "must hold strings"),
        ({"group": "g", "labels": [0, None]}, "sentence 1 is null"),
        ({"group": ["g"], "summary": "a"}, "group must be a string or a number"),
    ],
)
def test_unusable_references_name_the_cause(record, message):
    with pytest.raises(ValueError, match=message):
        reference_from_record(record)

"""`summarize`: budgets, queries, every method and its options. All text is invented."""

import math
from dataclasses import replace

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to
from invented import FERRY, FLOOD, METHODS, labels_of, planted

from beamsum.core import summarize
from beamsum.core.summary import (
    Options,
    build_matrices,
    cluster_sentences,
    rank_sentences,
    select_sentences,
    split_document,
)
from beamsum.schemas import Document
from beamsum.transforms import Summarize

FIRST, SECOND, THIRD = (f"{part}." for part in FERRY[:-1].split(". "))
PLANTED = Document("d", sentences=planted([0, 1, 2], each=16)[0])


def test_a_text_that_fits_is_kept_whole():
    assert summarize(FERRY).summary == FERRY
    assert summarize(FLOOD[0].text + " It was a hard week for them.", ratio=1).summary.endswith("for them.")


@pytest.mark.parametrize(
    ("budget", "count"),
    [({"max_words": 20}, 2), ({"max_bytes": 70}, 1), ({"max_sentences": 2}, 2), ({"ratio": 0.2}, 1)],
)
def test_each_budget_gives_whole_sentences_in_reading_order(budget, count):
    row = summarize(FERRY, **budget)
    texts = [sentence.text for sentence in row.sentences]
    assert len(texts) == count and texts == [each for each in (FIRST, SECOND, THIRD) if each in texts]


@pytest.mark.parametrize(
    ("text", "budget", "expected"),
    [
        (FIRST, {"max_words": 3}, "The harbour ferry"),
        (FIRST, {"max_bytes": 15}, "The harbour"),
        ("Überschwemmungen drohen.", {"max_bytes": 4}, "Übe"),
        ("港口渡轮周一因发动机故障停航。", {"max_words": 1}, "港口"),
    ],
)
def test_where_no_sentence_fits_the_best_is_cut(text, budget, expected):
    row = summarize(text, **budget)
    assert row.summary == expected == text[row.sentences[0].start : row.sentences[0].end]


def test_capitals_and_given_sentences():
    shouted = (
        "FLOOD WARNING ISSUED FOR THE LOWER VALLEY. RESIDENTS SHOULD MOVE TO HIGHER GROUND. ROADS ARE CLOSED."
    )
    assert summarize(shouted, max_sentences=1).summary[:-1] in shouted[:-1].split(". ")
    given = ["Final score: Rovers 2. United 1", "Rovers go top of the table", "United sack their coach"]
    assert summarize(Document("d", sentences=given), max_sentences=1).summary in given


def test_explain_gives_every_sentence_a_score():
    row = summarize(Document("d", FERRY, title=""), max_sentences=1, explain=True)
    members = sorted((member.index, member.score) for theme in row.themes for member in theme.members)
    assert [index for index, _ in members] == [0, 1, 2] and all(0 < score <= 1 for _, score in members)
    assert row.sentences[0].score == members[row.sentences[0].index][1]


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("lead", "briefing")])
def test_a_query_steers_every_method(method):
    assert summarize(FERRY, method=method, query="buses", max_sentences=1).summary == THIRD
    assert "barley" in summarize(FLOOD, method=method, query="What did farmers lose?", max_words=20).summary
    unsteered = summarize(FLOOD, method=method)
    assert summarize(FLOOD, method=method, query="zebras") == replace(unsteered, relevance=0.0)


def test_lead_takes_first_sentences_then_second_ones():
    row = summarize(FLOOD, method="lead", max_sentences=3)
    assert [(each.doc_id, each.index) for each in row.sentences] == [("early", 0), ("early", 1), ("late", 0)]


DEGENERATE = {
    "one word": "Ferry",
    "one sentence": FIRST,
    "identical sentences": " ".join([FIRST] * 12),
    "stop words": "It is what it is. So it was. And there they were.",
    "no shared term": "Bakers raised prices. Snow closed roads. Owls hunt mice. Tin melts early. Bees dance.",
    "numbers": "12 34. 56 78. 90 12.",
    "furniture": "Advertisement\n\nClick here to subscribe.",
    "some empty": Document("d", sentences=["", FIRST, "...", SECOND, "so it is", THIRD]),
    "copies": [Document(str(n), FERRY) for n in range(60)],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", DEGENERATE)
@pytest.mark.parametrize("method", METHODS)
def test_every_method_runs_on_every_kind_of_group(method, kind):
    variants = [{}, {"themes": 7, "depth": 3, "query": "ferry"}, {"clusterer": "segments", "themes": 2}]
    for options in variants:
        row = summarize(DEGENERATE[kind], method=method, explain=True, **options)
        texts = [sentence.text for sentence in row.sentences]
        assert row.summary and len(set(texts)) == len(texts)
        top = [theme for theme in row.themes if theme.parent is None]
        assert sum(theme.weight for theme in top) == pytest.approx(1, abs=1e-4)
        numbers = [each.score for each in (*row.sentences, *row.keyphrases)] + [
            step.quan for step in row.trace
        ]
        assert all(map(math.isfinite, numbers))


def test_many_copies_do_not_crowd_out_the_rest():
    assert summarize(DEGENERATE["copies"]).summary.count(".") == 3


@pytest.mark.parametrize("budget", [{"max_sentences": 5}, {"ratio": 0.3}])
def test_a_long_document_fills_its_budget(budget):
    text = " ".join(f"Depot {i} shipped {i % 97} crates of fruit to market {i % 31}." for i in range(5000))
    assert len(summarize(text, **budget).sentences) == budget.get("max_sentences", 1500)


@pytest.mark.parametrize("hierarchy", ["same", "distinct", "summaries"])
def test_sub_themes_divide_their_parents(hierarchy):
    row = summarize(
        PLANTED, method="mutual", themes=3, depth=2, explain=True, method_options={"hierarchy": hierarchy}
    )
    assert [theme.id for theme in row.themes] == list(range(len(row.themes)))
    for parent in row.themes[:3]:
        children = [theme for theme in row.themes if theme.parent == parent.id]
        assert len(children) >= 2
        assert sorted(m.index for child in children for m in child.members) == [
            m.index for m in parent.members
        ]
        own, below = ({phrase.text for t in ts for phrase in t.keyphrases[:2]} for ts in ([parent], children))
        assert own.isdisjoint(below) or hierarchy != "distinct"
        assert parent.summary in [child.summary for child in children] or hierarchy != "summaries"


@pytest.mark.parametrize(
    ("method", "knob", "values"),
    [
        ("mutual", "sentence_weight", ("printed", "length-position")),
        ("mutual", "weights", ("count", "tfidf")),
        ("mutual", "term_weight", ("none", "idf")),
        ("mutual", "terms", ("words", "phrases")),
        ("mutual", "stemmer", ("porter", "none")),
        ("mutual", "bonus_words", ("", "barley")),
        ("mutual", "alpha", (0, 100)),
        ("mutual", "theme_sentences", (1, 2)),
        ("mutual", "literal", ("true", "false")),
        ("reinforced", "lambda", (0.1, "0.9")),
        ("reinforced", "theme_share", (0.2, 0.6)),
        ("global-rank", "redundancy", (0.05, 0.7)),
    ],
)
def test_each_knob_changes_the_result(method, knob, values):
    documents = [*FLOOD, Document("more", "Flooded bridges worry the valley farmer. The rivers keep rising.")]
    first, second = (
        summarize(documents, method=method, explain=True, method_options={knob: v}) for v in values
    )
    assert first != second


def test_rounds_limit_the_trace():
    assert len(summarize(FLOOD, method="reinforced", method_options={"rounds": 1}).trace) == 1
    assert summarize(FLOOD).trace == []


def test_paragraphs_can_be_the_unit():
    paragraphs = [document.text for document in FLOOD]
    row = summarize("\n\n".join(paragraphs), max_sentences=1, method_options={"unit": "paragraph"})
    assert row.summary in paragraphs


def test_the_users_own_weights_and_ranker():
    only_last = {"sentence_weight": lambda text, index: float(index == 2)}
    assert summarize(FERRY, method="mutual", max_sentences=1, method_options=only_last).summary == THIRD
    only_parts = {"term_weight": lambda term: float(term == "parts")}
    assert summarize(FERRY, method="mutual", max_sentences=1, method_options=only_parts).summary == SECOND
    assert summarize(FERRY, max_sentences=1, ranker=lambda matrix: -matrix.sum(axis=1)).summary == THIRD
    with pytest.raises(ValueError, match="one finite score for each of the 3 sentences"):
        summarize(FERRY, ranker=lambda matrix: [1.0])


def test_unrelated_passages_are_themes_by_default():
    assert labels_of(summarize(PLANTED, explain=True)) == planted([0, 1, 2], each=16)[1]


def test_what_was_said_is_not_said_again():
    options = Options()
    group = replace(split_document(Document("d", FERRY), options), told=(FIRST.replace("The", "A"), THIRD))
    for step in (build_matrices, cluster_sentences, rank_sentences):
        (group,) = step([group])
    assert select_sentences([group])[0].summary == SECOND


def test_a_repeated_id_counts_once_as_its_latest_version():
    newer = replace(FLOOD[1], text=FLOOD[1].text.replace("closed", "reopened"), published="2031-03-05")
    with pytest.warns(UserWarning, match="another version of 'early'"):
        assert summarize([newer, FLOOD[1]]).summary == newer.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_words": 0}, "max_words must be a whole number of at least 1"),
        ({"max_words": True}, "max_words must be"),
        ({"max_words": 5, "ratio": 0.5}, "give one budget"),
        ({"ratio": 30}, "a share above 0"),
        ({"method": "best"}, "one of coverage"),
        ({"stop_words": "the"}, "a list of words"),
        ({"language": "English"}, "ISO 639-1"),
        ({"method_options": {"lambda": 0.5}}, "coverage has no method option 'lambda'"),
        ({"method_options": {"alpha": 1}}, "needs the spectral clusterer"),
        ({"method": "mutual", "method_options": {"alpha": "high"}}, "gcv or a number"),
        ({"max_group_sentences": 2}, "over 2 sentences"),
        ({"max_word": 5}, "did you mean max_words"),
    ],
)
def test_wrong_options_name_their_cause(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        summarize(FERRY, **options)


@pytest.mark.parametrize("text", ["", " \n", "?!", []])
def test_nothing_to_summarize_is_an_error(text):
    with pytest.raises(ValueError, match=r"no word|no documents"):
        summarize(text)


def test_identical_texts_with_no_id_are_each_listed(new_pipeline):
    reviews = [{"text": "Works great.", "product": "kettle"}] * 5 + [
        {"text": "The lid leaks.", "product": "kettle"}
    ]
    row = summarize([review["text"] for review in reviews])
    assert len({each.id for each in row.documents}) == 6 and row.summary.count("Works great.") == 1
    with new_pipeline() as p:
        rows = p | beam.Create(reviews) | Summarize(group_by="product")
        assert_that(rows | beam.Map(lambda row: row.documents), equal_to([row.documents]))


@pytest.mark.parametrize(
    "texts", [("Nine died.", "Nobody died at all."), ("Nine people died.", "None died.")]
)
def test_the_version_that_was_updated_last_wins_whatever_its_length(texts):
    versions = [
        Document("a", text, published="2026-01-05", updated=f"2026-01-05T0{n}:00Z")
        for n, text in enumerate(texts)
    ]
    for order in (versions, versions[::-1]):
        with pytest.warns(match="another version"):
            assert summarize(order).summary == texts[1]

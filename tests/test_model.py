"""All that a model changes, with a toy model that needs no download."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import apache_beam as beam
import numpy as np
import pytest
from apache_beam.testing.util import assert_that, equal_to
from digest_support import record_on
from model_support import FERRY, FERRY_FR, LIBRARY_FR, digest, report, stories_of, toy_model, warnings_of

from beamsum.core import summarize
from beamsum.core.models import Meanings, _encoder, cosines, encoder_for
from beamsum.core.news._vectors import make_embedding, meaning_keys, with_meaning
from beamsum.core.numerics import Matrix
from beamsum.core.summary._by_meaning import was_told_in_other_words
from beamsum.core.summary._cai import within_cluster_ranks
from beamsum.schemas import Document
from beamsum.transforms import (
    BuildMatrices,
    ClusterSentences,
    GroupStories,
    RankSentences,
    SelectSentences,
    SplitSentences,
)

APPROVED = "The regulator has approved the takeover of Norvik by Telmar after an inquiry."
CLEARED = "After a probe, the watchdog has cleared the purchase of Norvik by Telmar."
SKIPPING = {"method_options": {"rewordings": "skip"}}


def documents(*records):
    return [Document(**record) for record in records]


def test_without_a_model_nothing_of_one_is_imported():
    check = (
        "import sys, beamsum.transforms, beamsum.core; beamsum.core.summarize('The ferry stopped.');"
        "sys.exit(bool({'torch', 'sentence_transformers', 'apache_beam.ml.inference'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_without_the_extra_one_line_says_how_to_install_it(beamsum, save, monkeypatch, tmp_path):
    monkeypatch.setattr(_encoder, "find_spec", lambda name: None)
    result = beamsum("digest", "--input", save(b""), "--output", tmp_path / "out", "--model", "some/model")
    assert result.status == 2
    assert result.stderr == "beamsum digest: a model needs the extra `model`: pip install 'beamsum[model]'\n"


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda texts: [[1.0, 2.0]], "one vector for each text"),
        (lambda texts: [[np.nan, 1.0]] * len(texts), "not finite"),
        (5, "model must be a model's name"),
    ],
)
def test_a_wrong_model_is_named_as_the_cause(model, message):
    with pytest.raises(ValueError, match=message):
        summarize("The ferry stopped.", model=model)


def test_threads_share_one_encoder():
    def model(texts):
        return toy_model(texts)

    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(encoder_for, [model] * 8))) == 1


def test_a_model_that_puts_all_texts_close_together_is_centred():
    def crowded(texts):
        return toy_model(texts) + 6

    texts = [FERRY["text"], FERRY_FR["text"], LIBRARY_FR["text"]]
    vectors = encoder_for(crowded).encode(texts)
    _, translation, unrelated = cosines(vectors, vectors)[0]
    assert translation > 0.8 > 0.4 > unrelated


def test_only_sentences_that_can_change_the_summary_are_embedded():
    asked = []

    def model(texts):
        asked.extend(texts)
        return toy_model(texts)

    assert encoder_for(model).opposites.any()
    asked.clear()
    articles = documents(*(record_on(str(number), "a") for number in range(10)))
    summarize(articles, model=model)
    summarize(articles[0], model=model, **SKIPPING)
    assert asked == []
    row = summarize(articles, model=model, max_sentences=2, **SKIPPING)
    assert {each.text for each in row.sentences} <= set(asked) and len(asked) <= 10


@pytest.mark.parametrize("method", ["coverage", "briefing", "lexrank"])
def test_a_rewording_is_a_repeat_within_a_summary_if_that_is_asked_for(method):
    texts = [APPROVED, f"Telmar makes chipboard in Averly for Norvik. {CLEARED}"]
    told, skipped = (
        summarize(texts, method=method, model=toy_model, **each).summary for each in ({}, SKIPPING)
    )
    assert (APPROVED in skipped) != (CLEARED in skipped)
    assert told == summarize(texts, method=method).summary
    assert (APPROVED in told and CLEARED in told) or method == "briefing"


@pytest.mark.parametrize(
    ("tonight", "is_repeat"),
    [
        (CLEARED, True),
        (CLEARED.replace("cleared", "blocked"), False),
        (CLEARED.replace("has cleared", "has not cleared"), False),
        (CLEARED.replace("has cleared", "may clear"), False),
        (CLEARED.replace("a probe", "2 probes"), False),
        (CLEARED.replace("Norvik by Telmar", "Telmar by Norvik"), False),
        (CLEARED.replace("of Norvik by Telmar", "by Norvik of Telmar"), False),
        (CLEARED.replace("Telmar", "Telmar and Orde"), False),
        (CLEARED.replace("Telmar.", "Telmar on Friday."), False),
        (CLEARED.replace("Telmar.", "Telmar, costing jobs."), False),
        (APPROVED.replace("inquiry", "probe"), False),
    ],
)
def test_across_nights_any_sign_of_a_change_makes_a_sentence_news(tonight, is_repeat):
    encoder, texts = encoder_for(toy_model), [APPROVED, tonight]
    meanings = Meanings(encoder.opposites, dict(zip(texts, encoder.encode(texts), strict=True)))
    assert was_told_in_other_words(tonight, [APPROVED], "en", meanings) == is_repeat


@pytest.mark.parametrize(
    ("language", "told", "tonight"),
    [
        ("en", "3 million", "3 billion"),
        ("en", "12", "dozens of"),
        ("fr", "cinq", "trois"),
        ("fr", "des", "mille"),
        ("es", "3.000", "cinco mil"),
        ("de", "siebzehn", "neunundzwanzig"),
        ("ru", "пяти", "девяти"),
    ],
)
def test_a_new_figure_in_letters_is_news(language, told, tonight, monkeypatch):
    monkeypatch.setattr("beamsum.core.summary._by_meaning.detect_language", lambda text: language)

    def is_repeat(figure):
        old, new = (
            APPROVED.replace("an inquiry", f"{told} inquiry"),
            CLEARED.replace("a probe", f"{figure} probe"),
        )
        vector = np.full(4, 63, np.int8)  # a model that sees no difference
        meanings = Meanings(np.zeros((1, 4)), {old: vector, new: vector})
        return was_told_in_other_words(new, [old], language, meanings)

    assert is_repeat(told) and not is_repeat(tonight)


def test_a_return_to_an_earlier_state_is_news():
    told = [APPROVED, APPROVED.replace("approved", "blocked")]
    encoder, texts = encoder_for(toy_model), [*told, CLEARED]
    meanings = Meanings(encoder.opposites, dict(zip(texts, encoder.encode(texts), strict=True)))
    assert not was_told_in_other_words(CLEARED, told, "en", meanings)


@pytest.mark.parametrize("method", ["coverage", "briefing", "reinforced"])
def test_a_query_finds_its_subject_in_another_language(method):
    text = f"{FERRY['text']} The ferry is forty years old. A library will reopen after repairs to its roof."
    options = {"query": "réparations de la bibliothèque", "max_sentences": 2, "method": method}
    assert "library" not in summarize(text, **options).summary
    assert "library" in summarize(text, model=toy_model, **options).summary


def test_term_links_pass_rank_between_terms_of_one_cluster():
    edges = Matrix(np.arange(4), np.array([0, 1, 2, 1]), np.ones(4), 4, 3)
    links = Matrix(np.array([0, 1]), np.array([1, 0]), np.full(2, 0.5), 3, 3)
    labels = np.array([0, 0, 0, 1])
    without, linked = (within_cluster_ranks(edges, labels, 1.0, each)[0] for each in (None, links))
    assert without == pytest.approx([1 / 3, 1 / 3, 1 / 3, 1])
    assert linked == pytest.approx([1 / 2, 1 / 2, 0, 1], abs=1e-5)


@pytest.mark.parametrize("method", ["reinforced", "global-rank"])
def test_term_links_raise_sentences_that_share_a_meaning(method):
    text = "Curlews nested nearby. The engine failed. Pottery classes resumed. Its motor broke."
    options = {"method": method, "themes": 1, "max_sentences": 1, "model": toy_model}
    assert summarize(text, **options).summary == "Curlews nested nearby."
    linked = summarize(text, method_options={"term_links": 1}, **options)
    assert linked.summary == "The engine failed."
    with pytest.raises(ValueError, match="term_links needs a model"):
        summarize(text, method=method, method_options={"term_links": 1})


@pytest.mark.parametrize(("wanted", "told"), [(["de", "fr", "en"], "fr"), ("eng", "en"), (["de"], "en")])
@pytest.mark.parametrize("model", [None, toy_model])
def test_a_summary_keeps_to_one_language(wanted, told, model):
    row = summarize(documents(FERRY, FERRY_FR), summary_language=wanted, model=model)
    assert (row.language, {each.doc_id for each in row.sentences}) == (
        told,
        {"bac" if told == "fr" else "ferry"},
    )
    assert [each.language for each in row.documents] == ["en", "fr"]


def test_with_no_wish_the_language_that_has_the_latest_news_is_told():
    later = FERRY_FR | {"published": "2026-03-03T08:00:00Z"}
    assert summarize(documents(FERRY, FERRY | {"id": "2"}, later), model=toy_model).language == "fr"


def test_articles_in_other_languages_have_a_say_in_the_ranking():
    english = FERRY | {
        "title": None,
        "text": f"The library will reopen after repairs to its roof. {FERRY['text']}",
    }
    articles = documents(english, *(FERRY_FR | {"id": str(number)} for number in range(3)))
    options = {"summary_language": "en", "max_sentences": 1}
    assert "library" in summarize(articles, **options).summary
    assert "library" not in summarize(articles, model=toy_model, **options).summary


def test_like_meanings_share_a_key_and_others_seldom_do():
    rng, none = np.random.default_rng(0), (np.zeros(0, np.int64), np.zeros(0))

    def keys(vector):
        meaning = np.rint(127 * vector / np.linalg.norm(vector)).astype(np.int8)
        return set(meaning_keys(make_embedding(none, none, meaning)).tolist())

    own, noise, other = rng.normal(size=(3, 200, 384))
    assert sum(bool(keys(a) & keys(a + b)) for a, b in zip(own, noise, strict=True)) >= 195
    assert sum(bool(keys(a) & keys(b)) for a, b in zip(own, other, strict=True)) <= 40


def test_within_a_language_the_words_decide_between_articles_that_are_years_apart():
    no_names, meaning = (np.zeros(0, np.int64), np.zeros(0)), np.full(4, 63, np.int8)
    embeddings = [
        make_embedding((np.array([language]), np.ones(1)), no_names, meaning) for language in (1, 1, 2)
    ]
    now, later = (
        with_meaning(np.full((3, 3), 0.1), embeddings, np.full((3, 3), days))[0] for days in (0, 1000)
    )
    assert now[1] > 0.18 and later[1] == pytest.approx(0.1, abs=0.01)
    assert later[2] >= now[2] > 0.18


def test_stages_take_the_model_from_the_first(new_pipeline):
    with new_pipeline() as p:
        rows = (
            p
            | beam.Create([FERRY, FERRY_FR, LIBRARY_FR])
            | SplitSentences(model=toy_model)
            | GroupStories()
            | BuildMatrices()
            | ClusterSentences()
            | RankSentences()
            | SelectSentences()
        )
        assert_that(
            rows | beam.Map(lambda row: (row.language, len(row.documents))), equal_to([("en", 2), ("fr", 1)])
        )


@pytest.fixture(scope="module")
def first(new_pipeline, tmp_path_factory):
    options = {
        "summary_language": "en",
        "sections": [{"name": "Books", "include": ["library"]}],
        "mute": ["roof"],
    }
    records = [FERRY, FERRY_FR, LIBRARY_FR, report("deal", "Takeover approved", APPROVED)]
    return digest(new_pipeline, tmp_path_factory.mktemp("model") / "1", records, model=toy_model, **options)


def test_a_story_crosses_languages_and_is_told_in_the_readers(first, show):
    assert stories_of(first) == [["bac", "ferry"], ["deal"], ["toit"]]
    ferry, library = first.story("bac"), first.story("toit")
    assert (ferry["rank"], ferry["headline"]) == (1, FERRY["title"])
    assert {each["doc_id"] for each in ferry["sentences"]} == {"ferry"}
    assert (ferry["untranslated"], library["untranslated"], library["language"]) == (False, True, "fr")
    select = show(first.folder / "digest.html")
    assert select(".untranslated") == ["In French"]
    assert select(".language", "[e.textContent, e.nextElementSibling.querySelector('a').textContent]") == [
        ["English", FERRY["title"]],
        ["French", FERRY_FR["title"]],
    ]


def test_a_watchlist_finds_its_subject_in_another_language_but_a_mute_hides_nothing_by_meaning(first):
    assert [(row["headline"], row["matches"]) for row in first.rows if row["sections"]] == [
        (LIBRARY_FR["title"], [{"section": "Books", "term": "library"}])
    ]


def test_the_next_night_can_hold_back_rewordings_and_translations_and_names_them(
    new_pipeline, first, show, tmp_path
):
    again = FERRY_FR | {
        "id": "encore",
        "title": "Panne du bac",
        "text": "Une panne de son moteur a immobilisé le bac Marigold de l'île.",
    }
    library = report(
        "roof", "Library to reopen", "The library will reopen on 3 May after storm repairs to its roof.", 3
    )
    records = [report("reworded", "Purchase cleared", CLEARED, 3), again, library]
    night = digest(new_pipeline, tmp_path / "2", records, model=toy_model, previous=first.folder, **SKIPPING)
    assert [(row["group"], row["summary"]) for row in night.rows] == [
        (first.story("toit")["group"], library["text"])
    ]
    assert {row["id"]: row["story"] for row in night.table("seen")} == {
        "reworded": first.story("deal")["group"],
        "encore": first.story("ferry")["group"],
    }
    assert show(night.folder / "digest.html")("#held-back a") == ["Purchase cleared", "Panne du bac"]
    assert (night.folder / "digest.eml").read_text().count("Purchase cleared") == 2
    assert warnings_of(night) == []


def test_by_default_a_model_holds_nothing_back(new_pipeline, first, tmp_path):
    options = {"model": toy_model, "previous": first.folder}
    night = digest(new_pipeline, tmp_path / "2", [report("reworded", None, CLEARED, 3)], **options)
    assert [(row["status"], row["summary"]) for row in night.rows] == [("continuing", CLEARED)]


def test_news_in_another_language_is_told_where_the_readers_has_none(new_pipeline, first, tmp_path):
    old = report("old", FERRY["title"], "The island ferry Marigold was stopped when its engine failed.", 3)
    new = report(
        "new",
        FERRY_FR["title"],
        "Le bac Marigold de l'île est immobilisé pour 40 jours par une panne de moteur.",
        3,
    )
    options = {"model": toy_model, "previous": first.folder, "summary_language": "en"}
    (row,) = digest(new_pipeline, tmp_path / "2", [old, new], **options).rows
    assert (row["summary"], row["status"], row["untranslated"]) == (new["text"], "continuing", True)


def narrower_model(texts):
    return toy_model(texts)[:, :100]


@pytest.mark.parametrize("model", [None, narrower_model])
def test_a_night_with_another_model_or_none_goes_on_by_words(new_pipeline, first, model, tmp_path):
    later = report(
        "later", "Island ferry back", "The island ferry Marigold sails again with a new engine.", 3
    )
    night = digest(new_pipeline, tmp_path / "2", [later], model=model, previous=first.folder)
    assert night.story("later")["group"] == first.story("ferry")["group"]
    (warning,) = warnings_of(night)
    assert "the last run had the model toy_model" in warning
    assert {row["id"] for row in night.table("state") if row["kind"] == "story"} == {
        row["group"] for row in first.rows
    }


@pytest.mark.parametrize(
    ("prompts", "default", "expected"),
    [
        ({"query": "", "document": ""}, None, (None, None)),
        ({"query": "ask: ", "document": "", "passage": "text: "}, None, ("ask: ", "text: ")),
        ({"query": None, "document": None, "sts": "same: "}, "sts", ("same: ", "same: ")),
    ],
)
def test_a_model_gets_its_own_prompts_and_no_more_text_than_it_reads(prompts, default, expected):
    seen = {}

    def encode(texts, prompt, show_progress_bar):
        seen.update(dict.fromkeys(texts, prompt))
        return toy_model(texts)

    settings = {"prompts": prompts, "default_prompt_name": default, "transformers_model": None}
    model = _encoder._Prompted(SimpleNamespace(encode=encode, max_seq_length=16, **settings))
    summarize(f"The ferry stopped. The tug {'came and ' * 30}went.", query="Which vessel?", model=model)
    assert (seen["Which vessel?"], seen["The ferry stopped."]) == expected
    assert max(map(len, seen)) == 128

"""Budgets, offsets and splitting on arbitrary Unicode."""

import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import METHODS

from beamsum.core import summarize
from beamsum.core.text._sentences import split_sentences
from beamsum.schemas import Document

PIECES = [
    *("The ferry", "engine", "Ms.", "U.S.", "He", "but", "3.5", "co-op", "l'été", "e\u0301", "ß", "İ", "ﬁ"),
    *("渡轮", "。", "เรือ", "नौका।", "שלום", "😀", "\ud83d", "\0", "\u200d", "\ufeff", "\u00ad", "(AP) -"),
    *(". ", ".", "? ", "!", "...", ", ", '"', "“", "”", "(", ")", "- ", "•"),
    *(" ", " ", " ", "\n", "\n\n", "\r\n", "\t", "\xa0", "\u2028", "\x1c", "\x85", "\u3000"),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=50).map("".join)
budgets = st.one_of(
    st.fixed_dictionaries({"max_words": st.integers(1, 30)}),
    st.fixed_dictionaries({"max_bytes": st.integers(4, 120)}),
    st.fixed_dictionaries({"max_sentences": st.integers(1, 4)}),
    st.fixed_dictionaries({"ratio": st.floats(0.01, 1)}),
)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=250)


@seeded
@given(texts, st.sampled_from(["en", "de", "zh", "th", "xx"]))
def test_sentences_cover_all_but_white_space_once(text, language):
    text = text.replace("\ud83d", "")
    spans, _ = split_sentences(text, language)
    assert all(start < end for start, end in spans)
    assert [edge for span in spans for edge in span] == sorted(edge for span in spans for edge in span)
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())


@seeded
@given(st.lists(texts, min_size=1, max_size=3), budgets, st.sampled_from(METHODS[:1] * 7 + METHODS))
def test_a_summary_keeps_its_budget_and_its_offsets(parts, budget, method):
    documents = [Document(str(n), f"{text} word") for n, text in enumerate(parts)]
    row = summarize(documents, method=method, language="en", **budget)
    source = {document.id: document.text.replace("\ud83d", "\ufffd") for document in documents}
    assert all(source[each.doc_id][each.start : each.end] == each.text for each in row.sentences)
    stop = r"\.?" if method == "briefing" else ""  # which it adds to a title or a teaser
    parts = (re.escape(" ".join(each.text.split())) + stop for each in row.sentences)
    assert row.summary and re.fullmatch(" ".join(parts), row.summary)
    places = [(each.doc_id, each.start) for each in row.sentences]
    assert (sorted(places) if method == "briefing" else places) == sorted(set(places))
    assert len(row.summary.split()) <= budget.get("max_words", 10**6)
    assert len(row.summary.encode()) <= budget.get("max_bytes", 10**6)
    assert len(row.sentences) <= budget.get("max_sentences", 10**6)
    collapsed = [" ".join(text.split()) for text in source.values()]
    assert all(phrase.text and any(phrase.text in text for text in collapsed) for phrase in row.keyphrases)
    assert summarize(documents[::-1], method=method, language="en", **budget) == row


@seeded
@given(texts, st.sampled_from(["en", "fr", "ja"]))
def test_composed_and_decomposed_text_give_the_same_sentences(text, language):
    forms = [unicodedata.normalize(form, f"Déjà vu à Besançon. {text}") for form in ("NFC", "NFD")]
    first, second = (summarize(form, language=language, max_sentences=2).summary for form in forms)
    assert unicodedata.normalize("NFC", second) == first


@pytest.mark.parametrize(
    "unit", ["a", "a ", ". ", "\n", "a\n", '"a" ', "A. ", "(", "渡", "a-", "1.", "\u0301"]
)
def test_long_runs_of_one_thing_are_summarized(unit):
    assert len(summarize(f"Ferry {unit * 20_000}", language="en", max_bytes=50).summary.encode()) <= 50

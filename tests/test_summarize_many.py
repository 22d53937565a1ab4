"""`summarize_many` on the columns that people have. All text is invented."""

import os

import numpy as np
import pyarrow as pa
import pytest
from invented import FERRY, FLOOD
from model_support import toy_model

from beamsum.core import summarize, summarize_many
from beamsum.core.summary import _stages
from beamsum.schemas import Document

TEXTS = [FERRY, None, "", FLOOD[0].text, "..."]


def pandas_series(dtype):
    return lambda texts: pytest.importorskip("pandas").Series(texts, index=[*"abcd", "columns"], dtype=dtype)


@pytest.mark.parametrize(
    "column",
    [
        list,
        iter,
        pa.array,
        lambda texts: pa.array(texts).dictionary_encode(),
        lambda texts: pa.chunked_array([texts[:2], texts[2:]], pa.large_string()),
        lambda texts: np.array(texts, dtype=object),
        lambda texts: np.array([text or "" for text in texts]),
        lambda texts: pytest.importorskip("polars").Series(texts),
        pandas_series("string"),
        pandas_series("category"),
    ],
)
def test_each_text_of_a_column_gets_its_summary_or_none(column):
    first, second = (summarize(TEXTS[place], max_words=15) for place in (0, 3))
    rows = summarize_many(column(TEXTS), max_words=15)
    assert rows == [first, None, None, second, None]
    assert type(rows[0].sentences[0].text) is str


def test_what_is_no_text_or_too_long_gives_none_and_keeps_the_others_in_step():
    unusable = [float("nan"), 7, b"Bytes are no text.", ["A list."], FERRY, Document("a", None)]
    short = Document("b", "The ferry is back.", title="Ferry")
    rows = summarize_many([*unusable, short] * 10, max_group_sentences=2)
    assert rows == [*[None] * len(unusable), summarize(short)] * 10


def test_a_wrong_option_is_refused_even_with_no_text():
    assert summarize_many([]) == []
    with pytest.raises(ValueError, match="max_words must be"):
        summarize_many([], max_words=0)


@pytest.mark.parametrize(
    ("given", "hint"),
    [
        (FERRY, "call summarize"),
        (FLOOD[0], "call summarize"),
        (pa.table({"body": [FERRY]}), "one column"),
        ({"body": [FERRY]}, "one column"),
        (np.array([[FERRY]]), "one column"),
        (None, "not NoneType"),
    ],
)
def test_what_is_no_column_is_refused_with_a_hint(given, hint):
    with pytest.raises(TypeError, match=hint):
        summarize_many(given)


def test_a_whole_frame_is_refused():
    with pytest.raises(TypeError, match="not a whole DataFrame"):
        summarize_many(pytest.importorskip("pandas").DataFrame({"body": [FERRY]}))


def test_a_model_embeds_many_texts_in_one_call():
    calls = []

    def model(texts):
        calls.append(texts)
        return toy_model(texts)

    texts = [f"{FERRY} It carried {count} cars." for count in range(20)]
    expected = [summarize(text, model=model, query="panne du moteur") for text in texts]
    calls.clear()
    assert summarize_many([None, *texts], model=model, query="panne du moteur") == [None, *expected]
    assert len(calls) == 1


def test_html_is_summarized_as_a_browser_shows_it():
    page = f"<script>Run this first.</script><p>{FERRY.replace('ferry', '<b>ferry</b>')}</p>"
    assert summarize(page, html=True) == summarize(FERRY) != summarize(page)
    assert summarize([page, Document("a", page)], html=True) == summarize([FERRY, Document("a", FERRY)])
    assert summarize_many([page, "<p></p>", None], html=True) == [summarize(FERRY), None, None]


def by_process(counts):
    raise ChildProcessError(os.getpid())


def test_workers_give_the_same_rows_in_the_same_order(monkeypatch):
    monkeypatch.setattr(_stages, "BATCH_SIZE", 500)
    texts = [None if count % 5 == 0 else f"{FERRY} It carried {count} cars." for count in range(20)]
    assert summarize_many(iter(texts), workers=2, max_words=20) == summarize_many(texts, max_words=20)
    with pytest.raises(ChildProcessError) as raised:
        summarize_many([FERRY], ranker=by_process, workers=2)
    assert raised.value.args != (os.getpid(),)
    with pytest.raises(ValueError, match="workers must be"):
        summarize_many([], workers=0)

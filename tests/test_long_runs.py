"""Text whose cost could grow faster than its length. If it does, the last two tests take minutes or more."""

import random
import unicodedata

import pytest

from beamsum.core import summarize
from beamsum.core.inputs import normalized
from beamsum.schemas import Document

MARKS = "\u0301\u0316\u0327\u0344\u0f73\u093e\u034f\uff9e"  # of several classes; some decompose


@pytest.mark.parametrize("form", ["NFC", "NFKC"])
def test_long_runs_of_marks_are_normalized_exactly(form):
    pick = random.Random(0)
    for _ in range(200):
        text = "".join(base + "".join(pick.choices(MARKS, k=pick.randrange(80))) for base in "aệｶ ")
        assert normalized(form, text) == unicodedata.normalize(form, text)


def test_the_standard_library_is_never_given_a_long_run_of_marks_to_sort(monkeypatch):
    normalize, given = unicodedata.normalize, []
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, text: given.append(text) or normalize(form, text)
    )
    text = "The pier is shut" + "\u0301\u0316" * 500 + ". Boats wait."
    assert summarize(Document("d", text, title=text)).sentences
    assert given and not any("\u0301\u0316" * 16 in each for each in given)


def test_capitals_that_look_like_a_byline():
    assert summarize("By " + "A" * 90 + "1").sentences


def test_a_given_sentence_that_opens_many_quotations():
    assert summarize(Document("d", sentences=["The pier" + ", 'A" * 100_000 + "' is shut."])).sentences

"""The quick ways to read a text give what the general ones do. All text is invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beamsum.core.news import words_in
from beamsum.core.text import Claim, gist_of, words_of

PIECES = [*"aZ7_$%-+.,'\"(‘’“”–—\t\n ", "forty", "said", "no one "]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map(lambda pieces: "mill " + "".join(pieces))


@given(TEXTS)
def test_an_accent_elsewhere_does_not_change_a_gist(text):
    assert gist_of(f"café {text}") == f"café {gist_of(text)}"


@given(TEXTS)
def test_an_accent_elsewhere_does_not_change_the_hashes_of_words(text):
    on_one_line = "café " + text.replace("\n", " ")
    assert words_in(on_one_line)[1:].tolist() == words_in(text).tolist()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It cost 5 €, not 5.", "it cost 5€ not 5"),
        ("Twenty five per cent of 1 200 homes", "25% of 1200 homes"),
        ("No one saw the 21st crate of 425kg.", "nobody saw the 21 crate of 425 kg"),
    ],
)
def test_a_figure_is_read_across_spaces(text, words):
    assert [word.text for word in words_of(text, "en")] == words.split()


def test_a_claim_does_not_depend_on_what_was_read_before():
    names = Claim("Marlow sold the mill that Marlow built.", "en").names
    for start in range(0, 60_000, 100):  # more words than are cached
        words_of(" ".join(f"w{number}" for number in range(start, start + 100)), "en")

    assert Claim("Marlow sold the mill built by Marlow.", "en").names == names

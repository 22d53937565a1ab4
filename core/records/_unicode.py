"""Unicode normalization in a time that is in step with the text."""

import unicodedata
from itertools import groupby
from typing import Literal

import regex

# No language stacks over 30 marks (Unicode's annex 15). The two half-width kana signs are marks in NFKC.
_LONG_RUN_OF_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{31,}")
_ACCENT = regex.compile(r"[\u0300-\u036f]")


def normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Gives what `unicodedata.normalize` does, without its quadratic sort of a long run of marks."""
    if unicodedata.is_normalized(form, text):
        return text
    decomposed: Literal["NFD", "NFKD"] = "NFD" if form == "NFC" else "NFKD"
    return unicodedata.normalize(form, _LONG_RUN_OF_MARKS.sub(lambda run: _sorted(decomposed, run[0]), text))


def without_accents(text: str) -> str:
    """The text decomposed, and without the accents of Latin, Greek and Cyrillic letters."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text))


def _sorted(form: Literal["NFD", "NFKD"], marks: str) -> str:
    """Decomposes marks and puts them in canonical order, in which none passes a mark of class 0."""
    parts = "".join(unicodedata.normalize(form, mark) for mark in marks)
    runs = groupby(parts, key=lambda mark: unicodedata.combining(mark) == 0)
    return "".join(mark for _, run in runs for mark in sorted(run, key=unicodedata.combining))

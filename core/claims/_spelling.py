"""One spelling for what can be written in several ways, such as "forty per cent" and "40%"."""

import re

from beamsum.core.claims._ascii import ascii_words
from beamsum.core.records import normalized

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(_UNITS.split())}
NUMBER_WORDS |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}

LONGEST_COMPARED = 1000  # characters that are compared, so that a comparison takes a bounded time
_FIRST_LETTERS = "".join(sorted({word[0] for word in NUMBER_WORDS}))  # a quick test, for most words
_NUMBER_WORD = re.compile(
    rf"\b(?=[{_FIRST_LETTERS}])(?:({'|'.join(_TENS.split())})[- ])?({'|'.join(NUMBER_WORDS)})\b",
    re.IGNORECASE,
)
_NO_ONE = re.compile(r"\bno[ -]one\b", re.IGNORECASE)
_PER_CENT = re.compile(r"\s?(?:per ?cent\b|%)")
_DIGIT = re.compile(r"\d")
# These open with a plain set of characters and only then look behind it, which makes a search far quicker.
_THOUSANDS = re.compile(r"[,\u00a0\u202f ](?<=\d.)(?=\d{3}(?!\d))")
_UNIT = re.compile(r"\d(?<!\w\d)\d*(?:[.,]\d+)?(?=[a-z]{1,3}\b)")  # as in 425kg
_ORDINAL = re.compile(r"(\d)(?:st|nd|rd|th)\b")


def in_one_spelling(text: str, language: str) -> str:
    """The start of a text with single spaces, its numbers in digits, and a space before each unit."""
    text = normalized("NFKC", " ".join(text[:LONGEST_COMPARED].split()))
    has_figures = bool(_DIGIT.search(text))
    if has_figures:
        text = _THOUSANDS.sub("", text)
    if language == "en":
        text = text.replace(" following ", " after ")
        if not NUMBER_WORDS.keys().isdisjoint(ascii_words(text)):
            text, has_figures = _NUMBER_WORD.sub(_in_digits, _NO_ONE.sub("nobody", text)), True
        if has_figures:
            text = _ORDINAL.sub(r"\1", text)
    if "%" in text or "percent" in text or "per cent" in text:
        text = _PER_CENT.sub("%", text)
    if has_figures:
        text = _UNIT.sub(r"\g<0> ", text)
    return " ".join(text.split()) if "  " in text else text.strip()


def _in_digits(number: re.Match[str]) -> str:
    return str(sum(NUMBER_WORDS.get(word.lower(), 0) for word in number.groups() if word))

"""A sentence as the words that a comparison needs, with figures in one spelling, and as its gist."""

import re
import string
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import regex

from beamsum.core.inputs import normalized, without_accents
from beamsum.core.text._heads import split_dateline
from beamsum.core.text._language import ENGLISH, fold_word, language_for
from beamsum.core.text._lexicon import lexicon_for
from beamsum.core.text._tokens import CONTENT, PHRASAL, TENSED, WORD, terms_of, widths_of

_TYPOGRAPHIC_MARKS = "‘’“”–—"

_NUMBER_WORDS = ENGLISH.numbers
_TENS = [word for word, value in _NUMBER_WORDS.items() if value > 10 and not value % 10]

LONGEST_COMPARED = 1000  # characters that are compared, so that a comparison takes a bounded time
_FIRST_LETTERS = "".join(sorted({word[0] for word in _NUMBER_WORDS}))  # a quick test, for most words
_NUMBER_WORD = re.compile(
    rf"\b(?=[{_FIRST_LETTERS}])(?:({'|'.join(_TENS)})[- ])?({'|'.join(_NUMBER_WORDS)})\b",
    re.IGNORECASE,
)
_NO_ONE = re.compile(r"\bno[ -]one\b", re.IGNORECASE)
_PER_CENT = re.compile(r"\s?(?:per ?cent\b|%)")
_DIGIT = re.compile(r"\d")
# These open with a plain set of characters and only then look behind it, which makes a search far quicker.
_THOUSANDS = re.compile(r"[,\u00a0\u202f ](?<=\d.)(?=\d{3}(?!\d))")
_UNIT = re.compile(r"\d(?<!\w\d)\d*(?:[.,]\d+)?(?=[a-z]{1,3}\b)")  # as in 425kg
_ORDINAL = re.compile(r"(\d)(?:st|nd|rd|th)\b")

_CACHED_SENTENCES, _CACHED_WORDS, _CACHED_RUNS, _CACHED_LANGUAGES = 2000, 50_000, 100_000, 64
_LONGEST_CACHED = 40  # characters; a longer run, as in a script without spaces, seldom comes again
_LETTERS_OF_A_NAME = 4

_CLOSING_MARKS = ",.;:!?"
_CURRENCY = regex.compile(r"\p{Sc}")
_BETWEEN_RUNS = regex.compile(r" (?!\p{Sc})")  # "5 €" is one run, since the figure takes the sign
_SIGN_BEFORE = regex.compile(r"(?:(?<![\w)])[-−+])?\p{Sc}?$")

_NUMBERS = (*range(2, 100), *range(100, 1000, 100), *range(1000, 10_000, 1000), 10**6, 10**9, 10**12)
_SOFT_HYPHEN = "\u00ad"

_PIECE = regex.compile(r"(?:(?<!\w)[-−](?=\d))?[\w\p{Sc}%]+")
_MINUS = re.compile(r"-\d")
_IN_GIST = dict.fromkeys(ENGLISH.neutral, "") | {word: str(value) for word, value in _NUMBER_WORDS.items()}


def keeping(characters: str) -> bytes:
    """A table for `bytes.translate`, which turns all but these characters into spaces."""
    return bytes(code if chr(code) in characters else ord(" ") for code in range(256))


_LETTERS_IN_LOWER_CASE = keeping(string.ascii_letters).lower()


def in_ascii(text: str) -> bytes | None:
    """The text with a space for each curly quotation mark or dash, or None if it is still not ASCII."""
    for mark in () if text.isascii() else _TYPOGRAPHIC_MARKS:
        text = text.replace(mark, " ")
    return text.encode() if text.isascii() else None


def ascii_words(text: str) -> list[str]:
    """The runs of the letters a to z in any text, in lower case."""
    return text.encode("ascii", "replace").translate(_LETTERS_IN_LOWER_CASE).decode().split()


def _in_one_spelling(text: str, language: str) -> str:
    """A text with single spaces, its numbers in digits, and a space before each unit."""
    text = normalized("NFKC", " ".join(text.split()))
    has_figures = bool(_DIGIT.search(text))
    if has_figures:
        text = _THOUSANDS.sub("", text)
    if language == "en":
        text = text.replace(" following ", " after ")
        if not _NUMBER_WORDS.keys().isdisjoint(ascii_words(text)):
            text, has_figures = _NUMBER_WORD.sub(_in_digits, _NO_ONE.sub("nobody", text)), True
        if has_figures:
            text = _ORDINAL.sub(r"\1", text)
    if "%" in text or "percent" in text or "per cent" in text:
        text = _PER_CENT.sub("%", text)
    if has_figures:
        text = _UNIT.sub(r"\g<0> ", text)
    return " ".join(text.split()) if "  " in text else text.strip()


def _in_digits(number: re.Match[str]) -> str:
    return str(sum(_NUMBER_WORDS.get(word.lower(), 0) for word in number.groups() if word))


class Word(NamedTuple):
    """One word. `term` is the same for its inflections and synonyms, and `text` is in lower case."""

    text: str
    term: int
    token: int
    is_content: bool  # not a stop word, a neutral word, a figure or a time
    is_capital: bool
    is_figure: bool
    is_time: bool  # a weekday or a month
    is_neutral: bool
    is_verb: bool  # of an event, where the language lists its verbs
    marks_before: str  # those that touch it
    marks_after: str

    @property
    def is_noun(self) -> bool:
        """Whether it may be a noun or an adjective."""
        return self.is_content and not self.is_verb


def words_of(text: str, language: str) -> list[Word]:
    """The words of a text, without its punctuation. A figure has its sign, currency and per cent with it."""
    return list(_words_of(text[:LONGEST_COMPARED], language))


@lru_cache(_CACHED_SENTENCES)  # several steps of a digest read the same openings and titles
def _words_of(text: str, language: str) -> tuple[Word, ...]:
    text = _in_one_spelling(text, language)
    runs = _BETWEEN_RUNS.split(text) if _CURRENCY.search(text) else text.split()
    return tuple(chain.from_iterable(map(_words_by_run(language).__getitem__, runs)))


def name_keys(words: list[Word]) -> list[str]:
    """The words' first letters without accents, which a name keeps in most languages and inflections."""
    return [without_accents(word.text)[:_LETTERS_OF_A_NAME] for word in words]


class _WordsByRun(dict[str, tuple[Word, ...]]):
    """The words of each run of non-space characters in one language, worked out when first seen."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, run: str) -> tuple[Word, ...]:
        is_closed_word = run[-1] in _CLOSING_MARKS and run[:-1].isalpha()
        words = _closed(self[run[:-1]], run[-1]) if is_closed_word else _words_in_run(run, self._language)
        if len(self) >= _CACHED_RUNS:
            self.clear()
        if len(run) <= _LONGEST_CACHED:
            self[run] = words
        return words


_words_by_run = lru_cache(_CACHED_LANGUAGES)(_WordsByRun)


def _words_in_run(run: str, language: str) -> tuple[Word, ...]:
    words, marks = [], ""
    end = -1  # the first token counts a space before the run
    for token in lexicon_for(language, "snowball").tokens_of(run):
        start, end = max(end, 0), end + widths_of(token)
        if not token & WORD:
            marks += run[start:end]
            continue
        spelled = run[start:end].lstrip(" -‐‑")
        is_figure = spelled[:1].isdigit()
        word = _word(
            _with_signs(run, end - len(spelled), end) if is_figure else spelled, token, language, is_figure
        )
        words.append(word._replace(marks_before=marks) if marks else word)
        marks = ""
    return _closed(words, marks) if marks and words else tuple(words)


def _closed(words: Sequence[Word], marks: str) -> tuple[Word, ...]:
    return *words[:-1], words[-1]._replace(marks_after=marks)


@lru_cache(_CACHED_WORDS)
def _word(spelled: str, token: int, language: str, is_figure: bool) -> Word:
    folded, is_capital, lists = fold_word(spelled), spelled[:1].isupper(), language_for(language)
    term = terms_of(token)
    is_time, is_neutral = is_capital and folded in lists.calendar, folded in lists.neutral
    is_no_noun = bool(token & TENSED) or not token & PHRASAL
    return Word(
        text=folded,
        term=_synonyms(language).get(term, term),
        token=token,
        is_content=bool(token & CONTENT) and not (is_figure or is_time or is_neutral),
        is_capital=is_capital,
        is_figure=is_figure,
        is_time=is_time,
        is_neutral=is_neutral,
        is_verb=bool(lists.tensed) and is_no_noun and folded not in lists.state_verbs,
        marks_before="",
        marks_after="",
    )


def _with_signs(text: str, start: int, end: int) -> str:
    """The figure at this place, so that -5, $5 and 5% all differ from 5."""
    sign = _SIGN_BEFORE.search(text, max(start - 2, 0), start)
    after = text[end : end + 2].strip()[:1]
    unit = after if after == "%" or (after and unicodedata.category(after) == "Sc") else ""
    return (sign[0].replace("−", "-") if sign else "") + text[start:end].lower() + unit


@lru_cache(_CACHED_LANGUAGES)
def _synonyms(language: str) -> dict[int, int]:
    """From the term of each listed word to that of the first word of its kind."""
    lexicon = lexicon_for(language, "snowball")
    kinds = [
        [terms_of(lexicon.tokens_of(word)[0]) for word in sorted(kind)]
        for kind in language_for(language).synonyms
    ]
    return {term: terms[0] for terms in kinds for term in terms}


@cache
def number_terms(language: str) -> frozenset[int]:
    """The terms of words such as "cinco" and "million". The word for 1 is left out: it is often "a" too."""
    from icu4py.messageformat import MessageFormat  # most texts never need ICU's spellings

    spelling = MessageFormat("{number, spellout}", language)

    def terms_of(number: int) -> set[int]:
        words = words_of(spelling.format({"number": number}).replace(_SOFT_HYPHEN, ""), language)
        return {word.term for word in words[-1:] if not word.is_figure}

    return frozenset().union(*map(terms_of, _NUMBERS)) - terms_of(1)


_ASCII_PIECES = keeping(string.ascii_letters + string.digits + "_$%")


def gist_of(sentence: str) -> str:
    """A text that sentences share if they differ only in dateline, punctuation, case or neutral words.

    It is quick enough to take of every sentence of a feed, and it needs no language.
    """
    text = normalized("NFKC", split_dateline(sentence)[1]).casefold().replace("no one ", "nobody ")
    pieces = _pieces_of(text)
    return " ".join(filter(None, map(_IN_GIST.get, pieces, pieces)))


def _pieces_of(text: str) -> list[str]:
    """The matches of `_PIECE`, which most sentences can have without it."""
    plain = in_ascii(text)
    if plain is None or _MINUS.search(text):
        return _PIECE.findall(text)
    return plain.translate(_ASCII_PIECES).decode().split()

"""A sentence as the words that a comparison of claims needs, with figures in one spelling."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

from beamsum.core.claims._word_lists import CALENDAR, NEUTRAL, STATES, SYNONYMS, TENS, UNITS
from beamsum.core.records import normalized, without_accents
from beamsum.core.text import (
    CONTENT,
    PHRASAL,
    TENSED,
    WORD,
    fold_word,
    lexicon_for,
    terms_of,
    widths_of,
)

_CACHED_WORDS = 50_000
_LETTERS_OF_A_NAME = 4
_LONGEST_SENTENCE = 1000  # characters that are compared, so that a comparison takes a bounded time

# Such as "PORT AVERLY (Wire) - " or "(CNN) ". The place is in capitals, or is followed by its agency.
_DATELINE = regex.compile(
    r"""(?: (?P<place>\p{Lu}[\p{Lu}.'’\s]{2,30})(?:,[\w.,'’\s]{2,30})?
            (?:\([^()]{2,30}\))?\s*(?:[-–—]+\s|[–—:])
          | (?P<place>\p{Lu}[\w.,'’\s]{1,40})?\([^()]{2,30}\)\s*[-–—]+
          | \(\p{Lu}\w{1,20}\)
        )\s*(?=[\p{Lu}\p{N}"“'‘])""",
    regex.VERBOSE,
)
_MARK_OF_DATELINE, _LONGEST_DATELINE = re.compile(r"[(:–—]|- "), 100  # a quick test, for most sentences
_NUMBER_WORDS = {word: value for value, word in enumerate(UNITS.split())}
_NUMBER_WORDS |= {word: 10 * tens for tens, word in enumerate(TENS.split(), 2)}
_FIRST_LETTERS = "".join(sorted({word[0] for word in _NUMBER_WORDS}))  # a quick test, for most words
_NUMBER_WORD = re.compile(
    rf"\b(?=[{_FIRST_LETTERS}])(?:({'|'.join(TENS.split())})[- ])?({'|'.join(_NUMBER_WORDS)})\b",
    re.IGNORECASE,
)
_NO_ONE = re.compile(r"\bno[ -]one\b", re.IGNORECASE)
_PER_CENT = re.compile(r"\s?(?:per ?cent\b|%)")
_THOUSANDS = re.compile(r"(?<=\d)[,\u00a0\u202f ](?=\d{3}(?!\d))")
_UNIT = re.compile(r"\b(\d+(?:[.,]\d+)?)(?=[a-z]{1,3}\b)")  # as in 425kg
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_SIGN_BEFORE = regex.compile(r"(?:(?<![\w)])[-−+])?\p{Sc}?$")
_PIECE = regex.compile(r"(?:(?<!\w)[-−](?=\d))?[\w\p{Sc}%]+")
_NEUTRAL, _CALENDAR, _STATES = (frozenset(words.split()) for words in (NEUTRAL, CALENDAR, STATES))
_IN_GIST = dict.fromkeys(_NEUTRAL, "") | {word: str(value) for word, value in _NUMBER_WORDS.items()}


@dataclass(frozen=True)
class Word:
    """One word. `term` is the same for its inflections and synonyms, and `text` is in lower case."""

    text: str
    term: int
    is_content: bool  # not a stop word, a neutral word, a figure or a time
    is_capital: bool
    is_figure: bool
    is_time: bool  # a weekday or a month
    is_neutral: bool
    is_verb: bool  # of an event, which is known in English only


def split_dateline(text: str) -> tuple[str, str]:
    """The place that a dateline names, which may be empty, and the text after the dateline."""
    dateline = _MARK_OF_DATELINE.search(text, 0, _LONGEST_DATELINE) and _DATELINE.match(text)
    return (dateline["place"] or "", text[dateline.end() :]) if dateline else ("", text)


def gist_of(sentence: str) -> str:
    """A text that sentences share if they differ only in dateline, punctuation, case or neutral words.

    It is quick enough to take of every sentence of a feed, and it needs no language.
    """
    text = normalized("NFKC", split_dateline(sentence)[1]).casefold()
    words = [_IN_GIST.get(word, word) for word in _PIECE.findall(text.replace("no one ", "nobody "))]
    return " ".join(filter(None, words))


def words_of(text: str, language: str) -> list[Word]:
    """The words of a text, without its punctuation. A figure has its sign, currency and per cent with it."""
    text = _in_one_spelling(text, language)
    tokens = lexicon_for(language, "snowball").tokenize([text])
    ends = (widths_of(tokens).cumsum() - 1).tolist()  # the first token counts a space before the text
    words = []
    for token, start, end in zip(tokens.tolist(), [0, *ends], ends, strict=False):
        if token & WORD:
            spelled = text[start:end].lstrip(" -‐‑")
            if spelled[:1].isdigit():
                words.append(
                    _word(_with_signs(text, end - len(spelled), end), token, language, is_figure=True)
                )
            else:
                words.append(_word(spelled, token, language))
    return words


def name_keys(words: list[Word]) -> list[str]:
    """The words' first letters without accents, which a name keeps in most languages and inflections."""
    return [without_accents(word.text)[:_LETTERS_OF_A_NAME] for word in words]


@lru_cache(_CACHED_WORDS)
def _word(spelled: str, token: int, language: str, is_figure: bool = False) -> Word:
    folded, is_capital, is_english = fold_word(spelled), spelled[:1].isupper(), language == "en"
    (term,) = terms_of(np.array([token])).tolist()
    is_time, is_neutral = is_capital and folded in _CALENDAR, is_english and folded in _NEUTRAL
    is_no_noun = bool(token & TENSED) or not token & PHRASAL
    return Word(
        text=folded,
        term=_synonyms().get(term, term) if is_english else term,
        is_content=bool(token & CONTENT) and not (is_figure or is_time or is_neutral),
        is_capital=is_capital,
        is_figure=is_figure,
        is_time=is_time,
        is_neutral=is_neutral,
        is_verb=is_english and is_no_noun and folded not in _STATES,
    )


def _in_one_spelling(text: str, language: str) -> str:
    text = _THOUSANDS.sub("", normalized("NFKC", " ".join(text[:_LONGEST_SENTENCE].split())))
    if language == "en":
        text = _ORDINAL.sub(
            "", _NUMBER_WORD.sub(_in_digits, _NO_ONE.sub("nobody", text.replace(" following ", " after ")))
        )
    return " ".join(_UNIT.sub(r"\1 ", _PER_CENT.sub("%", text)).split())


def _in_digits(number: re.Match[str]) -> str:
    return str(sum(_NUMBER_WORDS.get(word.lower(), 0) for word in number.groups() if word))


def _with_signs(text: str, start: int, end: int) -> str:
    """The figure at this place, so that -5, $5 and 5% all differ from 5."""
    sign = _SIGN_BEFORE.search(text, max(start - 2, 0), start)
    after = text[end : end + 2].strip()[:1]
    unit = after if after == "%" or (after and unicodedata.category(after) == "Sc") else ""
    return (sign[0].replace("−", "-") if sign else "") + text[start:end].lower() + unit


@lru_cache(1)
def _synonyms() -> dict[int, int]:
    """From the term of each listed word to that of the first word of its kind."""
    lexicon = lexicon_for("en", "snowball")
    kinds = [terms_of(lexicon.tokenize([kind]))[:-1].tolist() for kind in SYNONYMS.split("|")]
    return {term: terms[0] for terms in kinds for term in terms}

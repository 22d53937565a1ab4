"""A sentence as the words that a comparison of claims needs, with figures in one spelling."""

import unicodedata
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import regex

from beamsum.core.claims._spelling import in_one_spelling
from beamsum.core.records import without_accents
from beamsum.core.text import (
    CONTENT,
    PHRASAL,
    TENSED,
    WORD,
    fold_word,
    language_for,
    lexicon_for,
    terms_of,
    widths_of,
)

_CACHED_WORDS, _CACHED_RUNS, _CACHED_LANGUAGES = 50_000, 100_000, 64
_LONGEST_CACHED = 40  # characters; a longer run, as in a script without spaces, seldom comes again
_LETTERS_OF_A_NAME = 4

_CLOSING_MARKS = ",.;:!?"
_CURRENCY = regex.compile(r"\p{Sc}")
_BETWEEN_RUNS = regex.compile(r" (?!\p{Sc})")  # "5 €" is one run, since the figure takes the sign
_SIGN_BEFORE = regex.compile(r"(?:(?<![\w)])[-−+])?\p{Sc}?$")


class Word(NamedTuple):
    """One word. `term` is the same for its inflections and synonyms, and `text` is in lower case."""

    text: str
    term: int
    written: str  # as it stands in the text
    token: int
    is_content: bool  # not a stop word, a neutral word, a figure or a time
    is_capital: bool
    is_figure: bool
    is_time: bool  # a weekday or a month
    is_neutral: bool
    is_verb: bool  # of an event, where the language lists its verbs

    @property
    def is_noun(self) -> bool:
        """Whether it may be a noun or an adjective."""
        return self.is_content and not self.is_verb


def words_of(text: str, language: str) -> list[Word]:
    """The words of a text, without its punctuation. A figure has its sign, currency and per cent with it."""
    text = in_one_spelling(text, language)
    runs = _BETWEEN_RUNS.split(text) if _CURRENCY.search(text) else text.split()
    return list(chain.from_iterable(map(_words_by_run(language).__getitem__, runs)))


def name_keys(words: list[Word]) -> list[str]:
    """The words' first letters without accents, which a name keeps in most languages and inflections."""
    return [without_accents(word.text)[:_LETTERS_OF_A_NAME] for word in words]


class _WordsByRun(dict[str, tuple[Word, ...]]):
    """The words of each run of non-space characters in one language, worked out when first seen."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, run: str) -> tuple[Word, ...]:
        is_closed_word = run[-1] in _CLOSING_MARKS and run[:-1].isalpha()
        words = self[run[:-1]] if is_closed_word else _words_in_run(run, self._language)
        if len(self) >= _CACHED_RUNS:
            self.clear()
        if len(run) <= _LONGEST_CACHED:
            self[run] = words
        return words


_words_by_run = lru_cache(_CACHED_LANGUAGES)(_WordsByRun)


def _words_in_run(run: str, language: str) -> tuple[Word, ...]:
    words = []
    end = -1  # the first token counts a space before the run
    for token in lexicon_for(language, "snowball").tokens_of(run):
        start, end = max(end, 0), end + widths_of(token)
        if token & WORD:
            spelled = run[start:end].lstrip(" -‐‑")
            if spelled[:1].isdigit():
                words.append(
                    _word(_with_signs(run, end - len(spelled), end), token, language, is_figure=True)
                )
            else:
                words.append(_word(spelled, token, language))
    return tuple(words)


@lru_cache(_CACHED_WORDS)
def _word(spelled: str, token: int, language: str, is_figure: bool = False) -> Word:
    folded, is_capital, lists = fold_word(spelled), spelled[:1].isupper(), language_for(language)
    term = terms_of(token)
    is_time, is_neutral = is_capital and folded in lists.calendar, folded in lists.neutral
    is_no_noun = bool(token & TENSED) or not token & PHRASAL
    return Word(
        text=folded,
        term=_synonyms(language).get(term, term),
        written=spelled,
        token=token,
        is_content=bool(token & CONTENT) and not (is_figure or is_time or is_neutral),
        is_capital=is_capital,
        is_figure=is_figure,
        is_time=is_time,
        is_neutral=is_neutral,
        is_verb=bool(lists.tensed) and is_no_noun and folded not in lists.state_verbs,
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

"""What one sentence asserts, as far as its words show: its words, its gist, its names and its figures."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import regex

from beamsum.core.inputs import normalized, without_accents
from beamsum.core.text._heads import split_dateline
from beamsum.core.text._language import ENGLISH, fold_word, language_for, word_set
from beamsum.core.text._lexicon import ascii_words, in_ascii, keeping, lexicon_for
from beamsum.core.text._tokens import (
    CONTENT,
    HYPHENATED,
    KIND,
    PHRASAL,
    TENSED,
    WORD,
    Kind,
    terms_of,
    widths_of,
)

_NUMBER_WORDS = ENGLISH.numbers
_TENS = [word for word, value in _NUMBER_WORDS.items() if value > 10 and not value % 10]

_LONGEST_COMPARED = 1000  # characters that are compared, so that a comparison takes a bounded time
_FIRST_LETTERS = "".join(sorted({word[0] for word in _NUMBER_WORDS}))  # a quick test, for most words
_NUMBER_WORD = re.compile(
    rf"\b(?=[{_FIRST_LETTERS}])(?:({'|'.join(_TENS)})[- ])?({'|'.join(_NUMBER_WORDS)})\b", re.IGNORECASE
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

_YEAR = re.compile(r"(?:19|20)\d\d")
_PARTICLES = word_set("al el de van von bin")
_LONGEST_SHORT_FORM = 4  # letters
_SINGULAR_NOUNS = (Kind.OTHER, Kind.GENERAL_NOUN, Kind.ACRONYM)

_PIECE = regex.compile(r"(?:(?<!\w)[-−](?=\d))?[\w\p{Sc}%]+")
_ASCII_PIECES = keeping(string.ascii_letters + string.digits + "_$%")
_MINUS = re.compile(r"-\d")
_IN_GIST = dict.fromkeys(ENGLISH.neutral, "") | {word: str(value) for word, value in _NUMBER_WORDS.items()}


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
    marks_before: str = ""  # those that touch it
    marks_after: str = ""

    @property
    def is_noun(self) -> bool:
        """Whether it may be a noun or an adjective."""
        return self.is_content and not self.is_verb


def words_of(text: str, language: str) -> list[Word]:
    """The words of a text, without its punctuation. A figure has its sign, currency and per cent with it."""
    return list(_words_of(text[:_LONGEST_COMPARED], language))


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
        if is_figure:
            spelled = _with_signs(run, end - len(spelled), end)
        word = _word(spelled, token, language, is_figure)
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


def gist_of(sentence: str) -> str:
    """A text that sentences share if they differ only in dateline, punctuation, case or neutral words.

    It is quick enough to take of every sentence of a feed, and it needs no language.
    """
    text = normalized("NFKC", split_dateline(sentence)[1]).casefold().replace("no one ", "nobody ")
    if (plain := in_ascii(text)) is None or _MINUS.search(text):
        pieces = _PIECE.findall(text)
    else:  # the same, but quicker
        pieces = plain.translate(_ASCII_PIECES).decode().split()
    return " ".join(filter(None, map(_IN_GIST.get, pieces, pieces)))


@dataclass(frozen=True)
class Figure:
    """A figure, with the terms of the nearest content words before and after it, which say what it counts."""

    text: str
    before: int | None
    after: int | None

    def counts_the_same_as(self, other: "Figure") -> bool:
        alone = self.before is None and self.after is None
        same_before = self.before is not None and self.before == other.before
        return alone or same_before or (self.after is not None and self.after == other.after)


class Frame(NamedTuple):
    """A sentence's words but the neutral ones, as two sentences are aligned by them."""

    words: list[Word]
    keys: list[int | str]  # equal for words that mean the same
    bag: frozenset[tuple[int | str, int]]  # each key with its number of earlier uses


class Claim:
    """A sentence's words, names, figures, negations and hedges. A dateline is kept apart, as `place`."""

    def __init__(self, sentence: str, language: str) -> None:
        place, text = split_dateline(sentence)
        self.language, self.lists = language, language_for(language)
        self.words = words_of(text, language)
        self.unread = text[_LONGEST_COMPARED:]
        self.place = frozenset(word.term for word in words_of(place, language)) if place else frozenset()
        hedges = _hedges(language)
        self.content = [word for word in self.words if word.is_content and word.text not in hedges]
        self.terms = frozenset([word.term for word in self.content])

    @cached_property
    def spellings(self) -> frozenset[str]:
        """Its words in lower case."""
        return frozenset([word.text for word in self.words])

    @cached_property
    def facts(self) -> frozenset[int | str]:
        """Its terms and its figures."""
        return self.terms.union([word.text for word in self.words if word.is_figure])

    @cached_property
    def frame(self) -> Frame:
        words, synonyms = [word for word in self.words if not word.is_neutral], _small_synonyms(self.language)
        keys = [_key(word, synonyms) for word in words]
        bag = frozenset([(key, use) for key, uses in Counter(keys).items() for use in range(uses)])
        return Frame(words, keys, bag)

    @cached_property
    def names(self) -> frozenset[int]:
        """The terms of its names."""
        return names_in(self.words) & self.terms

    @cached_property
    def labels(self) -> frozenset[str]:
        """The figures and letters that name a thing and count nothing, as in "version 2.3" and "plan A"."""
        following = [*self.words[2:], None]
        return frozenset(
            word.text
            for noun, word, after in zip(self.words, self.words[1:], following, strict=False)
            if noun.is_noun and noun.token & KIND in _SINGULAR_NOUNS and _is_label(word, after, self.language)
            if not (noun.marks_after or word.marks_before or word.token & HYPHENATED)
        )

    @cached_property
    def times(self) -> frozenset[str]:
        """The weekdays and months, by their first three letters, which an abbreviation shares."""
        return frozenset(word.text[:3] for word in self.words if word.is_time)

    @cached_property
    def figures(self) -> list[Figure]:
        return [
            Figure(word.text, _first_term(self.words[:place][::-1]), _first_term(self.words[place:]))
            for place, word in enumerate(self.words)
            if word.is_figure
        ]

    @cached_property
    def counts(self) -> list[Figure]:
        """Its figures, but for years and days of the month."""
        days = {
            word.text
            for pair in (pairwise(self.words) if self.figures else ())
            if any(word.is_time and not word.text.endswith("day") for word in pair)
            for word in pair
        }
        return [each for each in self.figures if not _YEAR.fullmatch(each.text) and each.text not in days]

    @property
    def years(self) -> list[int]:
        return [int(figure.text) for figure in self.figures if _YEAR.fullmatch(figure.text)]

    @cached_property
    def negated(self) -> frozenset[int | None]:
        """The term that follows each negation."""
        negations = self.lists.negations
        return frozenset(
            _first_term(self.words[place + 1 :])
            for place, word in enumerate(self.words)
            if word.text in negations or word.text.endswith("n't")
        )

    @cached_property
    def hedges(self) -> frozenset[int]:
        """The kinds of hedge that it has, such as the future or a possibility."""
        kinds = _hedges(self.language)
        return frozenset(kinds[word.text] for word in self.words if word.text in kinds and not word.is_time)


def name_runs(words: list[Word]) -> list[range]:
    """The one finder of names: the places of each run of capitalised words that no mark divides.

    A run goes on past the full stop of an initial or a title, and past a particle: "Dr. Ada M. van Voss".
    """
    runs: list[range] = []
    for place in [place for place, word in enumerate(words) if word.is_capital]:
        if runs and _goes_on(words[runs[-1].stop - 1 : place + 1]):
            runs[-1] = range(runs[-1].start, place + 1)
        else:
            runs.append(range(place, place + 1))
    return runs


def _goes_on(words: list[Word]) -> bool:
    """Whether the first and the last of these are of one name."""
    if len(words) > 2 and (len(words) > 3 or words[1].text not in _PARTICLES):
        return False
    is_short_form = words[0].marks_after == "." and len(words[0].text) <= _LONGEST_SHORT_FORM
    return (is_short_form or not words[0].marks_after) and not words[-1].marks_before


def names_in(words: list[Word], known: frozenset[int] = frozenset()) -> frozenset[int]:
    """The terms of a sentence's names. A capital on a lone first word shows nothing, unless `known`."""
    return frozenset(
        word.term
        for run in name_runs(words)
        for word in words[run.start : run.stop]
        if word.is_capital and word.is_content and (run.stop > 1 or word.term in known)
    )


def _is_label(word: Word, after: Word | None, language: str) -> bool:
    if not word.is_figure:
        return word.is_capital and len(word.text) == 1
    if after and (after.is_figure or after.term in number_terms(language)):
        return False
    counts_a_thing = after and after.is_content and not after.token & TENSED
    return word.text.replace(".", "").isalnum() and not counts_a_thing


def _key(word: Word, small_synonyms: dict[str, str]) -> int | str:
    if word.is_content:
        return word.term
    return "not" if word.text.endswith("n't") else small_synonyms.get(word.text, word.text)


@cache
def _small_synonyms(language: str) -> dict[str, str]:
    return {word: min(kind) for kind in language_for(language).small_synonyms for word in kind}


def _first_term(words: list[Word]) -> int | None:
    return next((word.term for word in words if word.is_content), None)


@cache
def _hedges(language: str) -> dict[str, int]:
    return {word: number for number, kind in enumerate(language_for(language).hedges) for word in kind}

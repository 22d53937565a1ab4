"""Finds a user's words and phrases in a text, whole, in any case and inflection."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from beamsum.core.records import clean_text, without_accents
from beamsum.core.text import CONTENT, fold_word, lexicon_for, terms_of, widths_of

_STEMMER = "snowball"  # whichever the summaries use
_CACHED_WORDS = 50_000
# A stem also joins "universe" to "university", so English words must be equal but for such an ending.
_ENGLISH_ENDING = re.compile(r"(?:ies|ied|ying|es|ed|ing|[sey])$")
_DOUBLED_END = re.compile(r"(.)\1$")


@dataclass(frozen=True)
class _Word:
    spelling: str
    bare: str  # in lower case, with no accents
    stem: int
    language: str

    @cached_property
    def as_stem(self) -> int:
        """A stemmer can cut a word's base form, and yet make it the stem of its other forms."""
        return int(terms_of(lexicon_for(self.language, "none").tokenize([self.spelling]))[0])

    @cached_property
    def is_stop_word(self) -> bool:
        return not (lexicon_for(self.language, _STEMMER).tokenize([self.bare]) & CONTENT).any()

    @property
    def keys(self) -> tuple[int | str, ...]:
        """Every form of this word has one of these as its stem or its bare spelling."""
        return self.stem, self.as_stem, self.bare


def terms_in(text: str, language: str, terms: tuple[str, ...]) -> set[str]:
    """Those of the terms that the text has."""
    if not any(map(_quick_test(terms, language), text.split())):
        return set()
    by_first_word, words = _index(terms, language), _words(text, language)
    return {
        term
        for start, word in enumerate(words)
        for key in (word.stem, word.bare)
        for term, phrase in by_first_word.get(key, ())
        if len(found := words[start : start + len(phrase)]) == len(phrase)
        and all(_is_a_form(wanted, other, language) for wanted, other in zip(phrase, found, strict=True))
    }


@lru_cache(64)
def _quick_test(terms: tuple[str, ...], language: str) -> Callable[[str], bool]:
    """Whether a run of non-space characters may have the longest word of a term. Most sentences have none."""
    phrases = (_phrase_of(term, language) for term in terms)
    keys = {key for phrase in phrases for key in max(phrase, key=lambda word: len(word.bare)).keys}

    @lru_cache(_CACHED_WORDS)
    def may_have_one(run: str) -> bool:
        return any(word.stem in keys or word.bare in keys for word in _words(run, language))

    return may_have_one


@lru_cache(64)
def _index(terms: tuple[str, ...], language: str) -> dict[int | str, list[tuple[str, list[_Word]]]]:
    """Each term with its words, under the stems and the bare spelling of the first."""
    index: dict[int | str, list[tuple[str, list[_Word]]]] = defaultdict(list)
    for term in terms:
        phrase = _phrase_of(term, language)
        for key in phrase[0].keys:
            index[key].append((term, phrase))
    return dict(index)


def _phrase_of(term: str, language: str) -> list[_Word]:
    return _words(term.strip("\"'“”"), language)


def _is_a_form(wanted: _Word, found: _Word, language: str) -> bool:
    if wanted.is_stop_word and wanted.spelling.isupper() and len(wanted.bare) > 1:
        return found.bare == wanted.bare and found.spelling.isupper()  # "WHO" is not "who"
    if wanted.bare == found.bare:
        return True
    if language == "en":
        return wanted.stem == found.stem and bool(_roots(wanted.bare) & _roots(found.bare))
    return found.stem in (wanted.stem, wanted.as_stem)


def _roots(word: str) -> set[str]:
    root = _ENGLISH_ENDING.sub("", word)
    return {word, root, _DOUBLED_END.sub(r"\1", root), _ENGLISH_ENDING.sub("", root)}


def _words(text: str, language: str) -> list[_Word]:
    """A text's words and marks. A hyphen counts as a space."""
    spaced = " " + " ".join(clean_text(text).split())  # as the tokens tile it
    tokens = lexicon_for(language, _STEMMER).tokenize([spaced])[:-1]
    ends = widths_of(tokens).cumsum().tolist()
    return [
        _word(spaced[start:end].lstrip(" -‐‑"), stem, language)
        for start, end, stem in zip([0, *ends], ends, terms_of(tokens).tolist(), strict=False)
    ]


@lru_cache(_CACHED_WORDS)
def _word(spelling: str, stem: int, language: str) -> _Word:
    return _Word(spelling, without_accents(fold_word(spelling)).replace(".", ""), stem, language)

"""What one sentence asserts, as far as its words show."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from beamsum.core.text._claim_words import LONGEST_COMPARED, Word, number_terms, words_of
from beamsum.core.text._heads import split_dateline
from beamsum.core.text._language import language_for, word_set
from beamsum.core.text._tokens import HYPHENATED, KIND, TENSED, Kind

_YEAR = re.compile(r"(?:19|20)\d\d")
_PARTICLES = word_set("al el de van von bin")
_LONGEST_SHORT_FORM = 4  # letters
_SINGULAR_NOUNS = (Kind.OTHER, Kind.GENERAL_NOUN, Kind.ACRONYM)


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
        self.unread = text[LONGEST_COMPARED:]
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

"""Which sections a story is in, and whether it or an article is muted.

A user's term is found whole and in any inflection, or with a model by its meaning. One in lower case is
found in any case. One with a capital is a name, and is found only with one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import compress, pairwise
from typing import Any

from beamsum.core.inputs import clean_text, fold_name, host_of, outlet_of, without_accents
from beamsum.core.models import Encoder, Vectors, cosines
from beamsum.core.news._copies import lead_article
from beamsum.core.news._interests import Interests, Section
from beamsum.core.news._kinds import kind_of_story
from beamsum.core.news._revisions import MUTED, Seen
from beamsum.core.summary import Group
from beamsum.core.text import CONTENT, Article, fold_word, lexicon_for, terms_of, widths_of, words_of
from beamsum.schemas import Document, Match, Source, TimelineEntry

# When an article is about a term that its title lacks:
_SHORT_ARTICLE = 10  # sentences; in a longer one, a term of the lead must come again
_FEWEST_MENTIONS = 3  # sentences with a term that is not in the lead either,
_SHARE_OF_SENTENCES = 0.2  # and their share of the article
# The shares of a story's articles that must be about a term. To hide news is worse than to show too much.
_TO_INCLUDE = 1 / 3
_TO_EXCLUDE = 1 / 2

_STEMMER = "snowball"  # whichever the summaries use
_CACHED_WORDS = 50_000
# A stem also joins "universe" to "university", so English words must be equal but for such an ending.
_ENGLISH_ENDING = re.compile(r"(?:ies|ied|ying|es|ed|ing|[sey])$")
_DOUBLED_END = re.compile(r"(.)\1$")

_ON_THE_SUBJECT = 0.5  # the cosine of a term to a story that is about it
# From this cosine, a story is about the term if a title has a word or two that mean the same.
_NEAR_THE_SUBJECT, _SAME_MEANING = 0.2, 0.8
_MOST_TITLES = 6


@dataclass
class _Placing:
    """Where a story goes."""

    sections: list[str] = field(default_factory=list)
    matches: list[Match] = field(default_factory=list)
    is_muted: bool = False


def place_story(
    articles: list[Article],
    opening: list[str],
    language: str,
    timeline: list[TimelineEntry],
    interests: Interests,
    meant: frozenset[str] = frozenset(),
) -> _Placing:
    """Sorts a story by tonight's articles, copies included, and by its earlier nights.

    It is about any term of its `opening`, which is its headline and lead, and any that a model finds `meant`.
    """
    terms = interests.terms()
    originals = [article for article in articles if article.duplicate_of is None]
    earlier = ((text, each.language) for each in timeline for text in (each.headline, each.lead))
    known, shown = _found(terms, earlier), _found(terms, ((text, language) for text in opening))
    subjects = [_subjects(article, terms, known) | shown if terms else set() for article in originals]
    placing = _Placing(is_muted=_share(interests.mute, subjects) >= _TO_EXCLUDE)
    for section in interests.sections:
        wanted = section.include + section.all
        mentioned = _found(wanted, _texts_of(articles)) if section.anywhere else set()
        found = [subject | meant | mentioned for subject in subjects]
        needed = [each for each in (section.include, *zip(section.all)) if each]
        is_wanted = all(_share(each, found) >= _TO_INCLUDE for each in needed)
        if is_wanted and _share(section.exclude, subjects) < _TO_EXCLUDE and _has_origin(section, articles):
            placing.sections.append(section.name)
            placing.matches += [Match(section.name, term) for term in _main_terms(wanted, found)]
    return placing


def is_from(document: Document | Source, outlet: str) -> bool:
    """Whether an outlet is the document's `source`, its site, or a domain that the site is under."""
    domain = host_of(outlet) or outlet.lower().removeprefix("www.")
    is_its_source = fold_name(outlet) == fold_name(document.source or "")
    return is_its_source or f".{host_of(document.url)}".endswith(f".{domain}")


def unless_from_muted(page: Group, interests: Interests) -> Group | Seen:
    """The group of one article as it is, or else its row, if its outlet or its address is muted."""
    document = lead_article(page).document
    is_muted = any(is_from(document, outlet) for outlet in interests.mute_outlets)
    is_muted = is_muted or _has_address(document, interests.mute_addresses)
    return Seen.of(document, MUTED, None) if is_muted else page


def without_muted(sets: list[Group], interests: Interests) -> tuple[list[Group], list[Seen]]:
    """The sets of copies that are of no muted kind, and a row for each article of the others."""
    muted = [each for each in sets if lead_article(each).kind in interests.mute_kinds]
    rows = [Seen.of(article.document, MUTED, None) for each in muted for article in each.articles]
    return [each for each in sets if lead_article(each).kind not in interests.mute_kinds], rows


def _has_address(document: Document, parts: tuple[str, ...]) -> bool:
    return any(part.casefold() in (document.url or "").casefold() for part in parts)


def _found(terms: tuple[str, ...], texts: Iterable[tuple[str, str]]) -> set[str]:
    """The terms that any of the texts has. Each is given with its language."""
    return {term for text, language in texts for term in terms_in(text, language, terms)} if terms else set()


def _texts_of(articles: list[Article]) -> Iterator[tuple[str, str]]:
    for each in articles:
        yield from ((text, each.language) for text in (each.document.title or "", *each.sentences()))


def _subjects(article: Article, terms: tuple[str, ...], known: set[str]) -> set[str]:
    """The terms that an article is about. One mention is enough of a term that its story is `known` for."""
    sentences = [terms_in(article.sentence(index), article.language, terms) for index in article.prose()]
    often = max(_FEWEST_MENTIONS, _SHARE_OF_SENTENCES * len(sentences))
    return terms_in(article.document.title or "", article.language, terms) | {
        term
        for term, count in Counter(term for found in sentences for term in found).items()
        if term in known
        or count >= often
        or (term in sentences[0] and (count > 1 or len(sentences) <= _SHORT_ARTICLE))
    }


def _share(terms: tuple[str, ...], subjects: list[set[str]]) -> float:
    return sum(not subject.isdisjoint(terms) for subject in subjects) / len(subjects)


def _main_terms(terms: tuple[str, ...], subjects: list[set[str]]) -> list[str]:
    """Each term that would bring the story in by itself, or else the nearest to that."""
    shares = {term: _share((term,), subjects) for term in terms}
    enough = min(_TO_INCLUDE, max(shares.values(), default=0))
    return [term for term in terms if shares[term] >= enough]


def _has_origin(section: Section, articles: list[Article]) -> bool:
    return (not section.kinds or kind_of_story(articles) in section.kinds) and any(
        (not section.language or article.language in section.language)
        and (not section.addresses or _has_address(article.document, section.addresses))
        and all(_has_value(article.document, name, values) for name, values in section.fields.items())
        for article in articles
    )


def _has_value(document: Document, name: str, wanted: tuple[str, ...]) -> bool:
    value: Any = outlet_of(document) if name == "source" else (document.fields or {}).get(name)
    values = value if isinstance(value, list | tuple) else [value]
    folded = {fold_name(str(one)) for one in values if one is not None}
    return not folded.isdisjoint(map(fold_name, wanted))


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
    has_title_case = not any(word.spelling.islower() and not word.is_stop_word for word in words)
    return {
        term
        for start, word in enumerate(words)
        for key in (word.stem, word.bare)
        for term, phrase in by_first_word.get(key, ())
        if len(found := words[start : start + len(phrase)]) == len(phrase)
        and all(
            _is_a_form(wanted, other, language, has_title_case or not start)
            for wanted, other in zip(phrase, found, strict=True)
        )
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


def _is_a_form(wanted: _Word, found: _Word, language: str, any_word_has_a_capital: bool) -> bool:
    if wanted.is_stop_word and wanted.spelling.isupper() and len(wanted.bare) > 1:
        return found.bare == wanted.bare and found.spelling.isupper()  # "WHO" is not "who"
    is_a_name = wanted.spelling != wanted.spelling.lower() and not wanted.is_stop_word
    if is_a_name and found.spelling.islower():
        return False
    if wanted.bare == found.bare:
        return True
    if language == "en" and is_a_name and any_word_has_a_capital and wanted.spelling.istitle():
        return False  # "Feds" is not "Fed"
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


def terms_meant(
    stories: Sequence[tuple[Vectors, list[Article]]], terms: tuple[str, ...], encoder: Encoder
) -> list[frozenset[str]]:
    """For each story, given by its meaning and its articles, the terms that it is about."""
    wanted = encoder.encode_once(terms)
    nearness = [cosines(meaning[None], wanted)[0] for meaning, _ in stories]
    phrases = [
        _phrases(articles) if near.max() >= _NEAR_THE_SUBJECT else []
        for near, (_, articles) in zip(nearness, stories, strict=True)
    ]
    vectors = encoder.encode([phrase for each in phrases for phrase in each])
    found, start = [], 0
    for near, each in zip(nearness, phrases, strict=True):
        in_title = (cosines(vectors[start : start + len(each)], wanted) >= _SAME_MEANING).any(axis=0)
        is_about = (near >= _ON_THE_SUBJECT) | (in_title & (near >= _NEAR_THE_SUBJECT))
        found.append(frozenset(compress(terms, is_about)))
        start += len(each)
    return found


def _phrases(articles: list[Article]) -> list[str]:
    """The words and pairs of words of some titles. The first sentence stands for a missing one."""
    phrases = []
    for article in articles[-_MOST_TITLES:]:
        words = words_of(article.document.title or article.sentence(0), article.language)
        texts = [
            word.text.capitalize() if word.is_capital else word.text for word in words if word.is_content
        ]
        phrases += [*texts, *map(" ".join, pairwise(texts))]
    return list(dict.fromkeys(phrases))

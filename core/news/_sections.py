"""Which sections a story is in, and whether it or an article is muted."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from beamsum.core.inputs import fold_name, host_of, outlet_of
from beamsum.core.news._interests import Interests, Section
from beamsum.core.news._kinds import kind_of_story
from beamsum.core.news._mentions import terms_in
from beamsum.core.news._merging import lead_article
from beamsum.core.news._seen import MUTED, Seen
from beamsum.core.summary import Group
from beamsum.core.text import Article
from beamsum.schemas import Document, Match, Source, TimelineEntry

# When an article is about a term that its title lacks:
_SHORT_ARTICLE = 10  # sentences; in a longer one, a term of the lead must come again
_FEWEST_MENTIONS = 3  # sentences with a term that is not in the lead either,
_SHARE_OF_SENTENCES = 0.2  # and their share of the article
# The shares of a story's articles that must be about a term. To hide news is worse than to show too much.
_TO_INCLUDE = 1 / 3
_TO_EXCLUDE = 1 / 2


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
    known = {
        term
        for entry in (timeline if terms else ())
        for text in (entry.headline, entry.lead)
        for term in terms_in(text, entry.language, terms)
    }
    shown = {term for text in (opening if terms else ()) for term in terms_in(text, language, terms)}
    subjects = [_subjects(article, terms, known) | shown if terms else set() for article in originals]
    placing = _Placing(is_muted=_share(interests.mute, subjects) >= _TO_EXCLUDE)
    for section in interests.sections:
        wanted = section.include + section.all
        mentioned = _mentioned(wanted, articles) if section.anywhere and wanted else set()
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
    return fold_name(outlet) == fold_name(document.source or "") or f".{host_of(document.url)}".endswith(
        f".{domain}"
    )


def has_muted_origin(document: Document, interests: Interests) -> bool:
    is_from_muted_outlet = any(is_from(document, outlet) for outlet in interests.mute_outlets)
    return is_from_muted_outlet or _has_address(document, interests.mute_addresses)


def without_muted(sets: list[Group], interests: Interests) -> tuple[list[Group], list[Seen]]:
    """The sets of copies that are of no muted kind, and a row for each article of the others."""
    muted = [each for each in sets if lead_article(each).kind in interests.mute_kinds]
    rows = [Seen.of(article.document, MUTED, None) for each in muted for article in each.articles]
    return [each for each in sets if lead_article(each).kind not in interests.mute_kinds], rows


def _has_address(document: Document, parts: tuple[str, ...]) -> bool:
    return any(part.casefold() in (document.url or "").casefold() for part in parts)


def _mentioned(terms: tuple[str, ...], articles: list[Article]) -> set[str]:
    texts = (
        (text, each.language) for each in articles for text in (each.document.title or "", *each.sentences())
    )
    return {term for text, language in texts for term in terms_in(text, language, terms)}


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
    return not set(map(fold_name, wanted)).isdisjoint(
        fold_name(str(one)) for one in values if one is not None
    )

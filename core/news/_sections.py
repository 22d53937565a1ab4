"""Sections and mutes as users write them, and which of them a story is in."""

import difflib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from beamsum.core.inputs import fold_name, host_of, outlet_of
from beamsum.core.news._mentions import terms_in
from beamsum.core.text import Article, language_code
from beamsum.schemas import Document, Match, TimelineEntry

# When an article is about a term that its title lacks:
_SHORT_ARTICLE = 10  # sentences; in a longer one, a term of the lead must come again
_FEWEST_MENTIONS = 3  # sentences with a term that is not in the lead either,
_SHARE_OF_SENTENCES = 0.2  # and their share of the article
# The shares of a story's articles that must be about a term. To hide news is worse than to show too much.
_TO_INCLUDE = 1 / 3
_TO_EXCLUDE = 1 / 2


@dataclass(frozen=True)
class _Section:
    """A part of the page. A story is in it if it meets every condition that is given."""

    name: str
    include: tuple[str, ...] = ()  # it is about one of these terms
    exclude: tuple[str, ...] = ()  # and about none of these
    fields: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # an article has one value of each
    language: tuple[str, ...] = ()  # an article is in one of these
    top: int | None = None  # stories shown in full


@dataclass(frozen=True)
class Interests:
    """A desk's sections, and the terms and outlets that it does not want to see."""

    sections: tuple[_Section, ...] = ()
    mute: tuple[str, ...] = ()
    mute_outlets: tuple[str, ...] = ()

    def terms(self) -> tuple[str, ...]:
        """Every term that a story is searched for."""
        listed = (term for section in self.sections for term in section.include + section.exclude)
        return tuple(dict.fromkeys((*listed, *self.mute)))

    def included_terms(self) -> tuple[str, ...]:
        """Those that a model may find too. It never hides a story."""
        return tuple(dict.fromkeys(term for section in self.sections for term in section.include))

    def kept_fields(self) -> list[str]:
        """The fields that sections ask about, and that a document has only if its reader keeps them."""
        names = dict.fromkeys(name for section in self.sections for name in section.fields)
        return [name for name in names if name != "source"]


def interests_from(sections: Any, mute: Any, mute_outlets: Any) -> Interests:
    """Reads the arguments of `Digest`. Raises `ValueError`, with a message for users, if one is wrong."""
    if not isinstance(sections, list | tuple) or not all(isinstance(each, Mapping) for each in sections):
        raise ValueError("sections must be a list of tables; in TOML, start each with [[sections]]")
    checked = tuple(_section(table, number) for number, table in enumerate(sections, 1))
    names = [section.name for section in checked]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"two sections are named {repeated[0]!r}")
    return Interests(checked, _terms(mute, "mute"), _texts(mute_outlets, "mute_outlets"))


def _section(table: Mapping[str, Any], number: int) -> _Section:
    name = table.get("name")
    where = f"section {name!r}" if isinstance(name, str) else f"section {number}"
    keys = [each.name for each in fields(_Section)]
    for key in table:
        if key not in keys:
            close = difflib.get_close_matches(str(key), keys, n=1)
            hint = f"Did you mean {close[0]}?" if close else "In TOML, other settings go above the sections."
            raise ValueError(f"{where} has the unknown key {key!r}; it takes {', '.join(keys)}. {hint}")
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f"{where} needs a name")
    top, values = table.get("top"), table.get("fields", {})
    if top is not None and (type(top) is not int or top < 1):
        raise ValueError(f"top of {where} must be a whole number of at least 1, not {top!r}")
    if not isinstance(values, Mapping):
        raise ValueError(f'fields of {where} must be a table, such as {{ folder = ["Tech"] }}')
    return _Section(
        name.strip(),
        _terms(table.get("include", ()), f"include of {where}"),
        _terms(table.get("exclude", ()), f"exclude of {where}"),
        dict(_field_values(values, where)),
        tuple(_language(tag, where) for tag in _texts(table.get("language", ()), f"language of {where}")),
        top,
    )


def _field_values(
    table: Mapping[str, Any], where: str, prefix: str = ""
) -> Iterable[tuple[str, tuple[str, ...]]]:
    for name, values in table.items():
        if isinstance(values, Mapping):  # TOML reads `meta.desk = ...` as a table within a table
            yield from _field_values(values, where, f"{prefix}{name}.")
        else:
            listed = values if isinstance(values, list | tuple) else [values]
            as_text = [str(each) if isinstance(each, int | float) else each for each in listed]
            yield prefix + name, _texts(as_text, f"the field {prefix}{name} of {where}")


def _language(tag: str, where: str) -> str:
    if (code := language_code(tag)) is None:
        raise ValueError(f"{where} has the unknown language {tag!r}; write a code such as en or fr")
    return code


def _terms(value: Any, what: str) -> tuple[str, ...]:
    terms = _texts(value, what)
    for term in terms:
        if not any(map(str.isalnum, term)) or "*" in term:
            raise ValueError(f"{what} has {term!r}; a term is a word or a phrase, with no wildcard")
        if ", " in term and isinstance(value, str):
            raise ValueError(f"{what} is the one phrase {term!r}; write several terms as a list")
    return terms


def _texts(value: Any, what: str) -> tuple[str, ...]:
    """One string, or a list of them."""
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list | tuple) or not all(isinstance(one, str) and one.strip() for one in texts):
        raise ValueError(f"{what} must be a list of strings that are not empty, not {value!r}")
    return tuple(dict.fromkeys(" ".join(text.split()) for text in texts))


@dataclass
class _Placing:
    """Where a story goes."""

    sections: list[str] = field(default_factory=list)
    matches: list[Match] = field(default_factory=list)
    is_muted: bool = False


def place_story(
    articles: list[Article],
    timeline: list[TimelineEntry],
    interests: Interests,
    meant: frozenset[str] = frozenset(),
) -> _Placing:
    """Sorts a story by tonight's articles, copies included, and by its earlier nights.

    `meant` has the terms that a model has found it to be about.
    """
    terms = interests.terms()
    originals = [article for article in articles if article.duplicate_of is None]
    known = {
        term
        for entry in (timeline if terms else ())
        for text in (entry.headline, entry.lead)
        for term in terms_in(text, entry.language, terms)
    }
    subjects = [_subjects(article, terms, known) if terms else set() for article in originals]
    with_meant = [subject | meant for subject in subjects]
    placing = _Placing(is_muted=_share(interests.mute, subjects) >= _TO_EXCLUDE)
    for section in interests.sections:
        is_wanted = not section.include or _share(section.include, with_meant) >= _TO_INCLUDE
        if is_wanted and _share(section.exclude, subjects) < _TO_EXCLUDE and _has_origin(section, articles):
            placing.sections.append(section.name)
            placing.matches += [
                Match(section.name, term) for term in _main_terms(section.include, with_meant)
            ]
    return placing


def is_from_muted_outlet(document: Document, outlets: tuple[str, ...]) -> bool:
    """Whether an outlet is the document's `source`, its site, or a domain that the site is under."""
    site = f".{host_of(document.url)}"
    return any(
        fold_name(outlet) == fold_name(document.source or "")
        or site.endswith(f".{host_of(outlet) or outlet.lower().removeprefix('www.')}")
        for outlet in outlets
    )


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


def _has_origin(section: _Section, articles: list[Article]) -> bool:
    return any(
        (not section.language or article.language in section.language)
        and all(_has_value(article.document, name, values) for name, values in section.fields.items())
        for article in articles
    )


def _has_value(document: Document, name: str, wanted: tuple[str, ...]) -> bool:
    value: Any = outlet_of(document) if name == "source" else (document.fields or {}).get(name)
    values = value if isinstance(value, list | tuple) else [value]
    return not set(map(fold_name, wanted)).isdisjoint(
        fold_name(str(one)) for one in values if one is not None
    )

"""Sections, mutes and watched names as users write them."""

import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from beamsum.core.news._kinds import KINDS
from beamsum.core.text import language_code

_OF_TERMS, _OF_KINDS = ("include", "exclude", "all", "mute", "watch"), ("kinds", "mute_kinds")


@dataclass(frozen=True)
class Section:
    """A part of the page. A story is in it if it meets every condition that is given."""

    name: str
    include: tuple[str, ...] = ()  # it is about one of these terms
    exclude: tuple[str, ...] = ()  # and about none of these
    all: tuple[str, ...] = ()  # and about each of these
    anywhere: bool = False  # one mention makes it about a term of `include` or `all`
    kinds: tuple[str, ...] = ()  # it is of one of these
    addresses: tuple[str, ...] = ()  # an article's address has one of these
    fields: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # an article has one value of each
    language: tuple[str, ...] = ()  # an article is in one of these
    top: int | None = None  # stories shown in full


@dataclass(frozen=True)
class Interests:
    """A desk's sections, what it does not want to see, and what it wants to see first."""

    sections: tuple[Section, ...] = ()
    mute: tuple[str, ...] = ()
    mute_outlets: tuple[str, ...] = ()
    mute_addresses: tuple[str, ...] = ()
    mute_kinds: tuple[str, ...] = ()
    watch: tuple[str, ...] = ()
    pin: tuple[str, ...] = ()  # stories' ids, or their articles' addresses
    drop: tuple[str, ...] = ()
    outlet_weights: Mapping[str, float] = field(default_factory=dict)

    def terms(self) -> tuple[str, ...]:
        """Every term that a story is searched for."""
        listed = (term for each in self.sections for term in each.include + each.all + each.exclude)
        return tuple(dict.fromkeys((*listed, *self.mute)))

    def included_terms(self) -> tuple[str, ...]:
        """Those that a model may find too. It never hides a story."""
        return tuple(dict.fromkeys(term for section in self.sections for term in section.include))

    def kept_fields(self) -> list[str]:
        """The fields that sections ask about, and that a document has only if its reader keeps them."""
        names = dict.fromkeys(name for section in self.sections for name in section.fields)
        return [name for name in names if name != "source"]


def names_of_story(names: Iterable[str], id: str | None, urls: Iterable[str | None]) -> list[str]:
    """Those of an editor's names that are a story's id or one of its addresses, with or without a query."""
    addresses = [_bare(url) for url in urls if url] if names else []

    def is_its_address(typed: str) -> bool:
        return any(f"{url}?".startswith(f"{typed}?") or typed.startswith(f"{url}?") for url in addresses)

    return [name for name in names if name.removeprefix("#") == id or is_its_address(_bare(name))]


def _bare(url: str) -> str:
    return url.partition("#")[0].split("://", 1)[-1].removeprefix("www.").rstrip("/").replace("/?", "?")


INTERESTS = tuple(each.name for each in fields(Interests))


def interests_from(**given: Any) -> Interests:
    """Reads those arguments of `Digest`. Raises `ValueError`, with a message for users, if one is wrong."""
    sections, weights = given.get("sections") or (), given.get("outlet_weights") or {}
    if not isinstance(sections, list | tuple) or not all(isinstance(each, Mapping) for each in sections):
        raise ValueError("sections must be a list of tables; in TOML, start each with [[sections]]")
    checked = tuple(_section(table, number) for number, table in enumerate(sections, 1))
    names = [section.name for section in checked]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"two sections are named {repeated[0]!r}")
    if not isinstance(weights, Mapping) or not all(
        isinstance(name, str) and type(weight) in (int, float) and 0 <= weight < math.inf
        for name, weight in weights.items()
    ):
        raise ValueError(f"outlet_weights must give each outlet a number from 0 up, not {weights!r}")
    lists = _lists(Interests, {name: value for name, value in given.items() if value is not None})
    return Interests(sections=checked, outlet_weights=dict(weights), **lists)


def _section(table: Mapping[str, Any], number: int) -> Section:
    name = table.get("name")
    where = f"section {name!r}" if isinstance(name, str) else f"section {number}"
    keys = [each.name for each in fields(Section)]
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
    if not isinstance(anywhere := table.get("anywhere", False), bool):
        raise ValueError(f"anywhere of {where} must be true or false, not {anywhere!r}")
    lists = _lists(Section, table, f" of {where}")
    lists["language"] = tuple(_language(tag, where) for tag in lists["language"])
    by_field = dict(_field_values(values, where))
    return Section(name.strip(), anywhere=anywhere, fields=by_field, top=top, **lists)


def _lists(owner: Any, given: Mapping[str, Any], where: str = "") -> dict[str, Any]:
    """Those fields of a class that are lists of strings, checked."""
    names = [each.name for each in fields(owner) if each.type == tuple[str, ...]]
    readers = dict.fromkeys(_OF_TERMS, _terms) | dict.fromkeys(_OF_KINDS, _kinds)
    return {name: readers.get(name, _texts)(given.get(name, ()), name + where) for name in names}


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


def _kinds(value: Any, what: str) -> tuple[str, ...]:
    kinds = tuple(map(str.lower, _texts(value, what)))
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise ValueError(f"{what} has {unknown[0]!r}; the kinds are {', '.join(KINDS)}")
    return kinds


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

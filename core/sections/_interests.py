"""Sections and mutes as users write them, checked before the pipeline starts."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from beamsum.core.text import language_code


@dataclass(frozen=True)
class Section:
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

    sections: tuple[Section, ...] = ()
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
    return Section(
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

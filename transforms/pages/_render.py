"""Fills a template in a language: its words, its direction, and filters that keep text from being markup."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import jinja2
import langcodes
import regex
from icu4py.messageformat import MessageFormat
from langcodes.registry_parser import parse_registry

from beamsum.core.news import KINDS
from beamsum.core.text import NEWS, language_code

_LANGUAGES = files("beamsum.transforms.pages") / "languages"
PAGE_LANGUAGES = sorted(file.name.removesuffix(".toml") for file in _LANGUAGES.iterdir())

# What speaks for the last night's language, so that a mixed or quiet night does not change the pages'.
_HABIT_FACTOR, _HABIT_STORIES = 2, 3

_RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"}
_RIGHT_TO_LEFT_WORD = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}][\p{L}\p{M}]*")
_LEFT_TO_RIGHT_WORD = regex.compile(r"\p{Bidi_Class=L}[\p{L}\p{M}]*")
# An override can make "exe.txt" of "txt.exe", and one that is never closed turns the rest of its line round.
_CONTROLS = regex.compile(r"[\u202a-\u202e\u2066-\u2069]")
_RIGHT_TO_LEFT_MARK, _ISOLATE, _END_ISOLATE = "\u200f", "\u2068", "\u2069"

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#\\]", re.IGNORECASE)
_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]{}#]|^[-+]|(?<=\d)[.)](?= )")
_MARKDOWN_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "~": "&#126;", "$": "&#36;"})
_LONGEST_LABEL, _LONGEST_ADDRESS = 300, 2000  # characters, so that one huge title cannot fill a page
_LONGEST_NAME = 40  # of an outlet or a keyphrase, of which several share a line
_PLAIN_FORMATS = ("md", "txt")  # their templates pass each value through `markdown` or `plain`


class Words:
    """Called with a key of the language's file and the message's arguments, it gives plain text."""

    def __init__(self, language: str) -> None:
        data = tomllib.loads((_LANGUAGES / f"{language}.toml").read_text(encoding="utf-8"))
        locale = f"{language}@numbers=latn"  # the digits of dates and citations
        self._messages = {key: MessageFormat(text, locale) for key, text in data["words"].items()}
        self._months: list[str] = data["months"]
        self._languages: dict[str, str] = data["languages"]

    def __call__(self, key: str, **arguments: str | int) -> str:
        return self._messages[key].format(dict(arguments))

    def date(self, iso: str) -> str:
        """A day, with its time unless that is midnight."""
        time = datetime.fromisoformat(iso)
        day = self("day", day=str(time.day), month=self._months[time.month - 1], year=str(time.year))
        return self("day_and_time", day=day, time=f"{time:%H:%M}") if time.hour or time.minute else day

    def dates(self, first: str | None, last: str | None) -> str:
        """A span of days, or else the date of `last` if there is one."""
        if first and last and first[:10] != last[:10]:
            return self("span", first=self.date(first[:10]), last=self.date(last[:10]))
        return self.date(last) if last else ""

    def title(self, title: str) -> str:
        """A user's title as it is, and a default one translated."""
        return next((self(key) for key in ("digest", "roundup") if title == words_in("en")(key)), title)

    def language(self, code: str) -> str:
        return self._languages.get(code) or _english_name(code)


@cache
def words_in(language: str) -> Words:
    return Words(language)


@cache
def _english_name(code: str) -> str:
    """As the IANA's registry first gives it, without its remarks: "Greek" for "Modern Greek (1453-)"."""
    names = (
        each["Description"][0]
        for each in parse_registry()
        if (each["Type"], each.get("Subtag")) == ("language", code)
    )
    return str(next(names, code)).partition(" (")[0].removeprefix("Modern ")


def checked_language(tag: str | None) -> str | None:
    """The code of a user's language, as es for es-AR. Raises `ValueError` if it has no file."""
    if tag is None:
        return None
    if (code := language_code(tag) if isinstance(tag, str) else None) not in PAGE_LANGUAGES:
        raise ValueError(f"page_language must be one of {', '.join(PAGE_LANGUAGES)}, not {tag!r}")
    return code


def language_for_readers(of_stories: Iterable[str], last_nights: str | None) -> str:
    """That of most stories, or English if the pages have no words in it."""
    votes = Counter(of_stories)
    usual = last_nights or "en"
    votes[usual] = _HABIT_FACTOR * votes[usual] + (_HABIT_STORIES if last_nights else 0)
    best = max([usual, *sorted(votes)], key=votes.__getitem__)
    return best if best in PAGE_LANGUAGES else "en"


@cache
def direction_in(language: str) -> str:
    """Either "rtl" or "ltr", by the script that a language is usually written in."""
    if not langcodes.tag_is_valid(language):
        return "ltr"
    return "rtl" if langcodes.get(language).maximize().script in _RIGHT_TO_LEFT_SCRIPTS else "ltr"


def _direction_of(text: str, language: str = "en") -> str:
    """The direction of a title or a name, whose own language is unknown, within a story in `language`."""
    leftward, rightward = (len(word.findall(text)) for word in (_RIGHT_TO_LEFT_WORD, _LEFT_TO_RIGHT_WORD))
    is_leftward = leftward > 0 and (leftward >= rightward or direction_in(language) == "rtl")
    return "rtl" if is_leftward else "ltr"


def _mark_for(language: str) -> str:
    """What opens a line of plain text, so that it runs in its language's direction."""
    return _RIGHT_TO_LEFT_MARK if direction_in(language) == "rtl" else ""


def _isolated(text: str, language: str) -> str:
    """A name, a date or a number that keeps its own order in a line of plain text in `language`."""
    is_mixed = direction_in(language) == "rtl" or _RIGHT_TO_LEFT_WORD.search(text)
    return f"{_ISOLATE}{text}{_END_ISOLATE}" if is_mixed else text


def render(template: str, page_language: str, **values: Any) -> bytes:
    """A template filled with these values. Within it, `t` gives the words of the page's language."""
    page = _NOT_IN_XML.sub("", _environment(page_language).get_template(template).render(values))
    return (page if template.endswith(_PLAIN_FORMATS) else _CONTROLS.sub("", page)).encode()


def web_address(url: str | None) -> str | None:
    """The address, if it is http or https, with nothing in it that could end a link."""
    url = _NOT_IN_XML.sub("", url or "").strip()
    is_sound = _WEB_ADDRESS.match(url) and len(url) <= _LONGEST_ADDRESS
    return quote(url, safe="%/:?#@!$&*+,;=[]") if is_sound else None


def cut_short(label: str, longest: int = _LONGEST_LABEL) -> str:
    """A title at a length that a page has room for."""
    return label if len(label) <= longest else label[:longest].rstrip() + "…"


def short_name(name: str) -> str:
    """An outlet's name or a keyphrase at a length that leaves room for others."""
    return cut_short(name, _LONGEST_NAME)


def plain(text: str) -> str:
    """The text on one line, with no control character."""
    return " ".join(_CONTROLS.sub("", _NOT_IN_XML.sub(" ", text)).split())


def notes_of_kind(kind: str | None) -> list[str]:
    """The key of the word that marks a story or an article, unless it is news."""
    return [kind] if kind in KINDS and kind != NEWS else []


def _markdown(text: str) -> str:
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", plain(text)).translate(_MARKDOWN_ENTITIES)


def _counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


@cache
def _environment(language: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("beamsum.transforms.pages"),
        autoescape=jinja2.select_autoescape(disabled_extensions=_PLAIN_FORMATS, default=True),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    words = words_in(language)
    environment.globals.update(t=words, page_language=language)
    environment.filters.update(
        markdown=_markdown,
        plain=plain,
        date=words.date,
        worded=lambda keys: " · ".join(map(words, keys)),
        notes_of_kind=notes_of_kind,
        counted=_counted,
        short=cut_short,
        short_name=short_name,
        link=web_address,
        direction_in=direction_in,
        direction_of=_direction_of,
        isolated=_isolated,
        mark=_mark_for,
    )
    return environment

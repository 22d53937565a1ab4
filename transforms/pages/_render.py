"""The templates, the direction in which text runs, and the filters that keep text from becoming markup."""

import re
from functools import cache
from typing import Any
from urllib.parse import quote

import jinja2
import langcodes
import regex

from beamsum.core.news import KINDS
from beamsum.core.text import NEWS
from beamsum.transforms.pages._words import words_in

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


@cache
def direction_in(language: str) -> str:
    """ "rtl" or "ltr", by the script that a language is usually written in."""
    if not langcodes.tag_is_valid(language):
        return "ltr"
    return "rtl" if langcodes.get(language).maximize().script in _RIGHT_TO_LEFT_SCRIPTS else "ltr"


def direction_of(text: str, language: str = "en") -> str:
    """The direction of a title or a name, whose own language is unknown, within a story in `language`."""
    leftward, rightward = (len(word.findall(text)) for word in (_RIGHT_TO_LEFT_WORD, _LEFT_TO_RIGHT_WORD))
    is_leftward = leftward > 0 and (leftward >= rightward or direction_in(language) == "rtl")
    return "rtl" if is_leftward else "ltr"


def _without_overrides(text: str) -> str:
    """The text without the characters that force a direction on others."""
    return _CONTROLS.sub("", text)


def _mark_for(language: str) -> str:
    """What opens a line of plain text, so that it runs in its language's direction."""
    return _RIGHT_TO_LEFT_MARK if direction_in(language) == "rtl" else ""


def isolated(text: str, language: str) -> str:
    """A name, a date or a number that keeps its own order in a line of plain text in `language`."""
    is_mixed = direction_in(language) == "rtl" or _RIGHT_TO_LEFT_WORD.search(text)
    return f"{_ISOLATE}{text}{_END_ISOLATE}" if is_mixed else text


def render(template: str, page_language: str, **values: Any) -> bytes:
    """A template filled with these values. Within it, `t` gives the words of the page's language."""
    page = _NOT_IN_XML.sub("", _environment(page_language).get_template(template).render(values))
    return (page if template.endswith(_PLAIN_FORMATS) else _without_overrides(page)).encode()


def web_address(url: str | None) -> str | None:
    """The address, if it is http or https, with nothing in it that could end a link."""
    url = _NOT_IN_XML.sub("", url or "").strip()
    return (
        quote(url, safe="%/:?#@!$&*+,;=[]")
        if _WEB_ADDRESS.match(url) and len(url) <= _LONGEST_ADDRESS
        else None
    )


def cut_short(label: str, longest: int = _LONGEST_LABEL) -> str:
    """A title at a length that a page has room for."""
    return label if len(label) <= longest else label[:longest].rstrip() + "…"


def short_name(name: str) -> str:
    """An outlet's name or a keyphrase at a length that leaves room for others."""
    return cut_short(name, _LONGEST_NAME)


def plain(text: str) -> str:
    """The text on one line, with no control character."""
    return " ".join(_without_overrides(_NOT_IN_XML.sub(" ", text)).split())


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
        direction_of=direction_of,
        isolated=isolated,
        mark=_mark_for,
    )
    return environment

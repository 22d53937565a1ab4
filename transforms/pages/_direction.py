"""Which way text runs. A browser goes by the first letter, so it lays out "Apple تعلن…" left to right."""

from functools import cache

import langcodes
import regex

_RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"}
_RIGHT_TO_LEFT_WORD = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}][\p{L}\p{M}]*")
_LEFT_TO_RIGHT_WORD = regex.compile(r"\p{Bidi_Class=L}[\p{L}\p{M}]*")
# An override can make "exe.txt" of "txt.exe", and one that is never closed turns the rest of its line round.
_CONTROLS = regex.compile(r"[\u202a-\u202e\u2066-\u2069]")
_RIGHT_TO_LEFT_MARK, _ISOLATE, _END_ISOLATE = "\u200f", "\u2068", "\u2069"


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


def without_overrides(text: str) -> str:
    """The text without the characters that force a direction on others."""
    return _CONTROLS.sub("", text)


def mark_for(language: str) -> str:
    """What opens a line of plain text, so that it runs in its language's direction."""
    return _RIGHT_TO_LEFT_MARK if direction_in(language) == "rtl" else ""


def isolated(text: str, language: str) -> str:
    """A name, a date or a number that keeps its own order in a line of plain text in `language`."""
    is_mixed = direction_in(language) == "rtl" or _RIGHT_TO_LEFT_WORD.search(text)
    return f"{_ISOLATE}{text}{_END_ISOLATE}" if is_mixed else text

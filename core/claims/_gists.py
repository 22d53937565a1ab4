"""What is left of a sentence without the things that add nothing to it. The state holds hashes of this."""

import re
import string

import regex

from beamsum.core.claims._ascii import in_ascii, keeping
from beamsum.core.claims._spelling import NUMBER_WORDS
from beamsum.core.records import normalized
from beamsum.core.text import ENGLISH, split_dateline

_PIECE = regex.compile(r"(?:(?<!\w)[-−](?=\d))?[\w\p{Sc}%]+")
_ASCII_PIECES = keeping(string.ascii_letters + string.digits + "_$%")
_MINUS = re.compile(r"-\d")
_IN_GIST = dict.fromkeys(ENGLISH.neutral, "") | {word: str(value) for word, value in NUMBER_WORDS.items()}


def gist_of(sentence: str) -> str:
    """A text that sentences share if they differ only in dateline, punctuation, case or neutral words.

    It is quick enough to take of every sentence of a feed, and it needs no language.
    """
    text = normalized("NFKC", split_dateline(sentence)[1]).casefold().replace("no one ", "nobody ")
    pieces = _pieces_of(text)
    return " ".join(filter(None, map(_IN_GIST.get, pieces, pieces)))


def _pieces_of(text: str) -> list[str]:
    """The matches of `_PIECE`, which most sentences can have without it."""
    plain = in_ascii(text)
    if plain is None or _MINUS.search(text):
        return _PIECE.findall(text)
    return plain.translate(_ASCII_PIECES).decode().split()

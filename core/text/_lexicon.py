"""Text to tokens, with one dictionary look-up per run of non-space characters."""

import re
import struct
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from beamsum.core.numerics import Ints
from beamsum.core.text._boilerplate import CUES
from beamsum.core.text._forms import composed, offsets_in
from beamsum.core.text._pieces import piece_pattern
from beamsum.core.text._tokens import (
    CAPITAL,
    CONTENT,
    COUNTED,
    CUE,
    END,
    HYPHENATED,
    LINK,
    PAIRED,
    PHRASAL,
    WIDTH_SHIFT,
    Kind,
    token_for,
)
from beamsum.core.text._words import UNSPACED, Words

_CACHED_CHUNKS = 250_000
_CACHED_LENGTH = 40
_CACHED_MARKS = 1024
_token_bytes = struct.Struct("q").pack
_END = _token_bytes(END)
_CLOSING_MARKS = ",.;:!?)'\"’”"  # at the end of a run, these never belong to the word before them
_MARK_FLAGS = dict.fromkeys(CUES, CUE) | dict.fromkeys("()[\"'`‘“”„«»「」", PAIRED)
_MARK_FLAGS |= dict.fromkeys("([‘“„«「", PAIRED | Kind.OPENING_MARK)
_JOINING_DASH = re.compile(r"(?<=[^\W\d]{2})–[^\W\d]{2}")  # between words, and not in "3–8"


class Lexicon(dict[str, bytes]):
    """The packed tokens of each run of non-space characters in one language, worked out when first seen."""

    def __init__(self, language: str, stemmer: str) -> None:
        self._word = lru_cache(_CACHED_CHUNKS // 4)(Words(language, stemmer).token)
        self._pieces = piece_pattern(language).finditer

    def tokenize(self, sentences: Iterable[str]) -> Ints:
        """The tokens of the sentences, with an END token after each."""
        chunks: list[str] = []
        for sentence in sentences:
            chunks += sentence.split()
            chunks.append("")
        return np.frombuffer(b"".join(map(self.__getitem__, chunks)), dtype=np.int64)

    def __missing__(self, chunk: str) -> bytes:
        if len(chunk) > _CACHED_LENGTH:
            return self._split(chunk)
        # `_split` gives the same for a plain word and its closing marks, but takes several times as long.
        if not chunk:
            packed = _END
        elif chunk.isascii() and chunk.isalnum():
            packed = _token_bytes(self._word(chunk) + COUNTED + (1 + len(chunk) << WIDTH_SHIFT))
        elif chunk[-1] in _CLOSING_MARKS and (word := chunk.rstrip(_CLOSING_MARKS)).isalnum():
            packed = self[word] + _packed_marks(chunk[len(word) :])
        else:
            packed = self._split(chunk)
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
        self[chunk] = packed
        return packed

    def _split(self, chunk: str) -> bytes:
        unspaced = not chunk.isascii() and UNSPACED.search(chunk)
        tokens: list[int] = []
        for part in _break_words(chunk) if unspaced else [chunk]:
            counted = COUNTED if unspaced else 0
            for match in self._pieces(part):
                piece = match[0]
                if not match.lastgroup:
                    token = _mark_token(piece)
                    if piece == "–" and _JOINING_DASH.match(part, match.start()):
                        token |= LINK | HYPHENATED | Kind.DASH
                elif match["joint"]:
                    token = self._word(piece[1:]) | HYPHENATED
                    if _is_name(
                        tokens[-1], token, part[max(match.start() - 2, 0) : match.start()], piece[1:]
                    ):
                        tokens[-1] |= PHRASAL
                        token |= PHRASAL
                else:
                    token, counted = self._word(piece) | counted, 0
                tokens.append(token + (len(piece) << WIDTH_SHIFT))
        if not unspaced or not any(token & COUNTED for token in tokens):
            tokens[0] |= COUNTED
        tokens[0] += 1 << WIDTH_SHIFT  # the space before
        return struct.pack(f"{len(tokens)}q", *tokens)


@lru_cache(_CACHED_MARKS)
def _mark_token(mark: str) -> int:
    """The token of a punctuation mark, with no width."""
    return token_for(mark) | _MARK_FLAGS.get(mark, 0)


@lru_cache(_CACHED_MARKS)
def _packed_marks(marks: str) -> bytes:
    """The packed tokens of marks that follow a word with no space."""
    return b"".join(_token_bytes(_mark_token(mark) + (1 << WIDTH_SHIFT)) for mark in marks)


def _is_name(left: int, right: int, left_end: str, right_text: str) -> bool:
    """Says whether a hyphen joins a word to a number or a letter, neither of which is a keyphrase alone.

    So it does in "COVID-19", "Jay-Z" and "X-ray".
    """
    if not left & right & CONTENT:
        return False
    if left & PHRASAL:
        return right_text[0].isdigit() or (len(right_text) == 1 and bool(right & CAPITAL))
    return len(left_end) == 1 and left_end.isalpha() and bool(right & PHRASAL)


@lru_cache(64)
def lexicon_for(language: str, stemmer: str) -> Lexicon:
    return Lexicon(language, stemmer)


def _break_words(chunk: str) -> Iterable[str]:
    """Cut text in a script that has no spaces at ICU's dictionary word boundaries."""
    from icu4py.breakers import WordBreaker

    words = WordBreaker(composed(chunk), "und")
    if composed(chunk) == chunk:
        return words
    return [chunk[start:end] for start, end in pairwise(offsets_in(chunk, [0, *accumulate(map(len, words))]))]

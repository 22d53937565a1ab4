"""Cuts text into pieces, and numbers them from one call to the next.

A piece is a run of non-space characters. Most runs are a plain word with a mark or two, as in `("word",`.
Those are cut into the word and its marks, since each of them has been seen far more often than the whole.
"""

import secrets
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from beamsum.core.numerics import Bools, Ints, chained, for_kernels, kernel

Codes = NDArray[np.uint32]
Classes = NDArray[np.uint8]

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
LONGEST_WORD = 99  # characters, so that a token has room for its width

_LETTER, _SPACE, _OPENING, _CLOSING, _OTHER = 0, 1, 2, 4, 8  # classes of characters, as bits
_OPENING_MARKS = '(["“‘`$'
_CLOSING_MARKS = ",.;:!?)]%'\"’”"  # at the end of a run, these never belong to the word before them
_LAST_SPACE = 0x3000  # the highest code point that `str.split` cuts at
_ENCODING = "utf-32-le" if sys.byteorder == "little" else "utf-32-be"


def _classes() -> Classes:
    """Gives the class of each code point. The last entry stands for all higher ones."""
    characters = UNSPACED.sub("_", "".join(map(chr, range(_LAST_SPACE + 2))))
    classes = np.where(list(map(str.isalnum, characters)), _LETTER, _OTHER).astype(np.uint8)
    classes[list(map(str.isspace, characters))] = _SPACE
    classes[list(map(ord, _OPENING_MARKS))] |= _OPENING
    classes[list(map(ord, _CLOSING_MARKS))] |= _CLOSING
    return classes


_CLASSES = _classes()


class Pieces(NamedTuple):
    """A hash table of the pieces seen so far. Number 0 is kept for the end of a sentence.

    A piece is known by a hash of 64 bits. Its seed is secret, so that no one can write two that collide.
    """

    slots: NDArray[np.int32]  # a piece's number, or 0
    hashes: Ints  # by number. The first, being that of no characters, is the seed

    @classmethod
    def with_room(cls, room: int) -> "Pieces":
        hashes = np.zeros(room, np.int64)
        hashes[0] = secrets.randbits(62)
        return cls(np.zeros(1 << room.bit_length(), np.int32), hashes)


def scan(sentences: Sequence[str], pieces: Pieces, known: int) -> tuple[Ints, Bools, list[str]]:
    """Gives each piece's number and whether it touches the piece before, and the pieces that are new.

    The table has `known` numbers so far. It needs room for one more for each character.
    """
    text = " ".join(sentences) + " "
    codes = np.frombuffer(text.encode(_ENCODING, "surrogatepass"), np.uint32)
    lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
    starts, ends, touches = _cut(codes, lengths, _CLASSES)
    numbers, new = _number(codes, starts, ends, pieces, known)
    spans = zip(starts[new].tolist(), ends[new].tolist(), strict=True)
    return numbers, touches, [text[start:end] for start, end in spans]


@kernel
def _cut(codes: Codes, lengths: Ints, classes: Classes) -> tuple[Ints, Ints, Bools]:
    """Gives the start and end of each piece, and whether it touches the last. An empty one is an end."""
    starts, ends = (
        np.empty(len(codes) + len(lengths), np.int64),
        np.empty(len(codes) + len(lengths), np.int64),
    )
    touches, count, start = np.zeros(len(starts), np.bool_), 0, 0
    for length in lengths:
        found = _LETTER
        for place in range(start, start + length + 1):  # with the space after the sentence
            own = classes[min(codes[place], _LAST_SPACE + 1)]
            if own != _SPACE:
                found |= own
                continue
            first, last = _word_within(codes, classes, start, place) if found else (start, place)
            for low, high in ((start, first), (first, last), (last, place)):
                starts[count], ends[count], touches[count] = low, high, low > start
                count += high > low
            start, found = place + 1, _LETTER
        starts[count], ends[count], touches[count] = 0, 0, False
        count += 1
    return starts[:count], ends[:count], touches[:count]


@for_kernels
def _word_within(codes: Codes, classes: Classes, start: int, end: int) -> tuple[int, int]:
    """Gives the span of the plain word that a run has between its marks, or else the whole run."""
    first, last = start, end
    while first < last and classes[min(codes[last - 1], _LAST_SPACE + 1)] & _CLOSING:
        last -= 1
    while first < last and classes[min(codes[first], _LAST_SPACE + 1)] & _OPENING:
        first += 1
    found = _LETTER if 0 < last - first <= LONGEST_WORD else _OTHER
    for place in range(first, last):
        found |= classes[min(codes[place], _LAST_SPACE + 1)]
    return (start, end) if found else (first, last)


@kernel
def _number(codes: Codes, starts: Ints, ends: Ints, pieces: Pieces, known: int) -> tuple[Ints, Ints]:
    """Gives each piece's number, and the places of those that got a new one."""
    slots, hashes, seed = pieces.slots, pieces.hashes, pieces.hashes[0]
    numbers, new, count = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64), 0
    for piece in range(len(starts)):  # apart from the look-ups, so that those can overlap
        key = seed
        for place in range(starts[piece], ends[piece]):
            key = chained(key, int(codes[place]))
        numbers[piece] = key
    for piece in range(len(starts)):
        key = numbers[piece]
        slot = (chained(key, key >> 32) >> 32) & len(slots) - 1
        while slots[slot] and hashes[slots[slot]] != key:
            slot = (slot + 1) & len(slots) - 1
        if not slots[slot] and key != seed:
            slots[slot], hashes[known + count], new[count] = known + count, key, piece
            count += 1
        numbers[piece] = slots[slot]
    return numbers, new[:count]


@kernel
def gather(numbers: Ints, bounds: Ints, values: Ints, touches: Bools, gap: int) -> Ints:
    """Puts end to end the values of each number, which lie between its bound and the next.

    Where a piece touches the one before, `gap` is taken off its first value.
    """
    size = 0
    for number in numbers:
        size += bounds[number + 1] - bounds[number]
    gathered, size = np.empty(size, np.int64), 0
    for piece in range(len(numbers)):
        first = bounds[numbers[piece]]
        gathered[size] = values[first] - gap * touches[piece]
        size += 1
        for place in range(first + 1, bounds[numbers[piece] + 1]):
            gathered[size] = values[place]
            size += 1
    return gathered

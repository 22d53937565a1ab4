"""Finds the runs of non-space characters in text, and numbers them from one call to the next."""

import secrets
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beamsum.core.numerics import Bools, Ints, chained, kernel

Codes = NDArray[np.uint32]

_LAST_SPACE = 0x3000  # the highest code point that `str.split` cuts at
_IS_SPACE = np.array([chr(code).isspace() for code in range(_LAST_SPACE + 1)])
_ENCODING = "utf-32-le" if sys.byteorder == "little" else "utf-32-be"


class Runs(NamedTuple):
    """A hash table of the runs seen so far. Number 0 is kept for the end of a sentence.

    A run is known by a hash of 64 bits. Its seed is secret, so that no one can write two runs that collide.
    """

    slots: NDArray[np.int32]  # a run's number, or 0
    hashes: Ints  # by number
    seed: int

    @classmethod
    def with_room(cls, room: int) -> "Runs":
        slots = np.zeros(1 << room.bit_length(), np.int32)
        return cls(slots, np.zeros(room, np.int64), secrets.randbits(62))


def scan(sentences: Sequence[str], runs: Runs, known: int) -> tuple[Ints, list[str]]:
    """Gives the number of each run, with 0 after each sentence, and the runs that got a new number.

    The table has `known` numbers so far. It needs room for one more for every two characters.
    """
    text = " ".join(sentences) + " "
    codes = np.frombuffer(text.encode(_ENCODING, "surrogatepass"), np.uint32)
    lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
    numbers, starts, ends = _scan(codes, lengths, _IS_SPACE, runs, known)
    return numbers, [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


@kernel
def _scan(codes: Codes, lengths: Ints, is_space: Bools, runs: Runs, known: int) -> tuple[Ints, Ints, Ints]:
    slots, hashes, seed = runs
    most = len(codes) // 2 + len(lengths)
    numbers, starts, ends = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    count = new = start = end = 0
    for length in lengths:
        first, key = end, seed
        for place in range(first, first + length + 1):  # with the space after the sentence
            code = int(codes[place])
            if code >= len(is_space) or not is_space[code]:
                key = chained(key, code)
                continue
            if place > start:
                slot = (chained(key, key >> 32) >> 32) & len(slots) - 1
                while slots[slot] and hashes[slots[slot]] != key:
                    slot = (slot + 1) & len(slots) - 1
                if not slots[slot]:
                    slots[slot], hashes[known + new], starts[new], ends[new] = known + new, key, start, place
                    new += 1
                numbers[count] = slots[slot]
                count += 1
            start, key = place + 1, seed
        numbers[count], end = 0, first + length + 1
        count += 1
    return numbers[:count], starts[:new], ends[:new]


@kernel
def gather(numbers: Ints, bounds: Ints, values: Ints) -> Ints:
    """Puts end to end the values of each number, which lie between its bound and the next."""
    size = 0
    for number in numbers:
        size += bounds[number + 1] - bounds[number]
    gathered, size = np.empty(size, np.int64), 0
    for number in numbers:
        for place in range(bounds[number], bounds[number + 1]):
            gathered[size] = values[place]
            size += 1
    return gathered

"""A text's wording as hashes that are the same in every release.

The digest's state holds these, so nothing here may depend on a language, a stemmer, a list of stop words or
a sentence splitter, and any change needs a new version of the state.
"""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
import regex

from beamsum.core.numerics import Bools, Ints, factorize
from beamsum.core.records import normalized
from beamsum.core.stories._tables import scramble

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_NUMBER = regex.compile(r"\d+")
_BITS_PER_ITEM = 14  # one unknown item in 800 passes for known
_PROBES = np.arange(1, 9)


@dataclass
class Wording:
    """A Bloom filter of a text's runs of three words, and of its numbers."""

    bits: bytes

    @staticmethod
    def of(text: str, words: Ints) -> "Wording":
        items = factorize(np.concatenate((runs_of(words, 3), numbers_in(text))))[0]
        bits = np.zeros(8 * (len(items) * _BITS_PER_ITEM // 8 + 8), dtype=bool)
        bits[_probes(items) % len(bits)] = True
        return Wording(np.packbits(bits).tobytes())

    def has(self, items: Ints) -> Bools:
        bits = np.unpackbits(np.frombuffer(self.bits, np.uint8))
        return np.asarray(bits[_probes(items) % len(bits)].all(axis=1))


def words_in(text: str) -> Ints:
    """A hash of each word, whatever its case, its Unicode form and the punctuation around it."""
    folded = normalized("NFKC", text).casefold()
    return _hashes(_WORD.findall(_UNSPACED.sub(_in_threes, folded)))


def numbers_in(text: str) -> Ints:
    return _hashes(_NUMBER.findall(text))


def runs_of(words: Ints, length: int) -> Ints:
    """A hash of each run of so many words."""
    runs = scramble(words)
    for offset in range(1, length):
        runs = scramble(runs[:-1] ^ words[offset:])
    return runs


def _in_threes(unspaced: regex.Match[str]) -> str:
    """In a script without spaces, every three characters in a row stand for a word."""
    text = unspaced[0]
    return "".join(f" {text[start : start + 3]} " for start in range(len(text)))


def _hashes(words: list[str]) -> Ints:
    return np.fromiter(map(crc32, map(str.encode, words)), np.int64, len(words))


def _probes(items: Ints) -> Ints:
    return scramble(scramble(items)[:, None] ^ _PROBES)

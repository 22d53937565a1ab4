"""A text's wording as hashes that are the same in every release.

The digest's state holds these, so nothing here may depend on a language, a stemmer, a list of stop words or
a sentence splitter, and any change needs a new version of the state.
"""

import string
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import regex

from beamsum.core.inputs import normalized
from beamsum.core.news._tables import scramble
from beamsum.core.numerics import Bools, Ints, factorize
from beamsum.core.text import in_ascii, keeping

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_NUMBER = regex.compile(r"\d+")
_ASCII_WORDS = keeping(string.ascii_letters + string.digits)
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
        bits[probes_of(items) % len(bits)] = True
        return Wording(np.packbits(bits).tobytes())

    def has(self, probes: Ints) -> Bools:
        """Whether it has each item, given the items' `probes_of`."""
        bits = np.unpackbits(np.frombuffer(self.bits, np.uint8))
        return np.asarray(bits[probes % len(bits)].all(axis=1))


def words_in(text: str) -> Ints:
    """A hash of each word, whatever its case, its Unicode form and the punctuation around it."""
    words: list[bytes] = []
    for line in normalized("NFKC", text).casefold().split("\n"):  # one accent then slows only its own line
        if (plain := in_ascii(line)) is None:
            words += map(str.encode, _WORD.findall(_UNSPACED.sub(_in_threes, line)))
        else:
            words += plain.translate(_ASCII_WORDS).split()
    return _hashes(words)


def numbers_in(text: str) -> Ints:
    return _hashes([number.encode() for number in _NUMBER.findall(text)])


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


def _hashes(words: list[bytes]) -> Ints:
    return np.fromiter(map(crc32, words), np.int64, len(words))


def probes_of(items: Ints) -> Ints:
    """A row of hashes for each item, which say where a filter of any size has its bits."""
    return scramble((scramble(items)[:, None] ^ _PROBES).ravel()).reshape(-1, len(_PROBES))

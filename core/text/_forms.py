"""Boundaries are found in composed text (NFC), so that every Unicode form of a text has the same ones."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

from beamsum.core.records import normalized


def composed(text: str) -> str:
    return text if text.isascii() else normalized("NFC", text)


def offsets_in(source: str, offsets: Iterable[int]) -> list[int]:
    """Where offsets into the composed form of `source` lie in it. Both have one decomposed form."""
    source_ends = list(accumulate(map(_decomposed_length, source)))
    composed_ends = [0, *accumulate(map(_decomposed_length, composed(source)))]
    return [bisect_right(source_ends, composed_ends[offset]) for offset in offsets]


@lru_cache(1 << 14)
def _decomposed_length(character: str) -> int:
    return len(unicodedata.normalize("NFD", character))

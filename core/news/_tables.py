"""Stable numbers for things, compact tables of them, and how many of a night's articles have each term."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.numerics import Floats, Ints, factorize, sums
from beamsum.schemas import Document

EVERY_ARTICLE = 0  # a term given to all articles, so that its count is the feed's size
_COMMONEST = 2**16  # terms, which take a megabyte

TERM_COUNT = np.dtype([("term", "<u4"), ("count", "<u4")])
_TermCounts = NDArray[Any]  # rows of that type


def stable_hash(*parts: str | int | None) -> int:
    """A number below 2^63 that is the same in every process and release."""
    return int.from_bytes(blake2b(json.dumps(parts).encode(), digest_size=8).digest()) >> 1


def short_hash(text: str) -> int:
    """32 bits, which every reader of JSON takes exactly."""
    return stable_hash(text) >> 31


def uid_of(document: Document) -> int:
    """Tells articles apart across a whole feed, which ids do not."""
    parts = document.id, document.url, document.source, document.published, document.title, document.text
    return stable_hash(*parts)


def scramble(numbers: Ints) -> Ints:
    """Well-spread hashes of numbers, by multiplying and folding."""
    mixed = numbers.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    hashes: Ints = ((mixed ^ (mixed >> np.uint64(32))) >> np.uint64(1)).view(np.int64)
    return hashes


@dataclass(eq=False)
class Table:
    """A mapping of integers in two arrays: 16 bytes an entry, a tenth of a dict's."""

    keys: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))  # sorted
    values: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))

    def get(self, key: int) -> int | None:
        place = self.keys.searchsorted(key)
        return int(self.values[place]) if place < len(self.keys) and self.keys[place] == key else None

    def get_all(self, keys: Ints, default: int | Ints) -> Ints:
        if not len(self.keys):
            return np.full(len(keys), default)
        places = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.values[places], default)


def products(keys: NDArray[Any], weights: NDArray[Any]) -> Floats:
    """The product of every two sparse vectors, each given as a row of keys and a row of their weights."""
    from scipy.sparse import csr_array

    count, width = keys.shape
    distinct, columns = factorize(keys.ravel().astype(np.int64))
    rows = np.arange(count + 1) * width
    matrix = csr_array((weights.ravel().astype(np.float64), columns, rows), (count, len(distinct)))
    matrix.eliminate_zeros()  # a short vector is padded with them, all under one key
    return np.asarray((matrix @ matrix.T).toarray())


@dataclass
class Frequencies:
    """The counts of the commonest terms, and the count that stands for that of any other."""

    commonest: Table = field(default_factory=Table)
    others: int = 1

    def of(self, terms: Ints) -> Ints:
        return self.commonest.get_all(terms, default=self.others)


def count_terms(terms: Ints, times: Ints | None = None) -> _TermCounts:
    """Each distinct term with its count. `times` says how often each of `terms` counts, if not once."""
    distinct, places = factorize(terms.astype(np.int64))
    counts = np.empty(len(distinct), TERM_COUNT)
    counts["term"] = distinct
    counts["count"] = sums(places, np.ones(len(terms)) if times is None else times, len(distinct))
    return counts


def commonest(parts: Iterable[_TermCounts]) -> _TermCounts:
    """The commonest of some whole counts, less the terms that came once, which are most."""
    counts = np.concatenate([np.empty(0, TERM_COUNT), *parts])
    counts = counts[counts["count"] > 1]
    return counts[np.lexsort((counts["term"], -counts["count"].astype(np.int64)))[:_COMMONEST]]


def as_frequencies(counts: _TermCounts) -> Frequencies:
    """If the cap has left terms out, they count as often as the rarest that is in."""
    counts = np.sort(counts, order="term")
    others = int(counts["count"].min()) if len(counts) == _COMMONEST else 1
    return Frequencies(Table(counts["term"].astype(np.int64), counts["count"].astype(np.int64)), others)

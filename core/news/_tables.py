"""Stable numbers for things, compact tables of them, and how many of a night's articles have each term."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.numerics import Floats, Ints, best_first, factorize, kernel, sums
from beamsum.schemas import Document

EVERY_ARTICLE = 0  # a term given to all articles, so that its count is the feed's size
_COMMONEST = 2**16  # terms, which take a megabyte

_FIRST_MIXER, _SECOND_MIXER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_HALF, _ONE = np.uint64(32), np.uint64(1)

TERM_COUNT = np.dtype([("term", "<u4"), ("count", "<u4"), ("tonight", "<u4")])  # in all, and of tonight's
TermCounts = NDArray[Any]  # rows of that type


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


@kernel
def scramble(numbers: Ints) -> Ints:
    """Well-spread hashes of numbers, by multiplying and folding."""
    hashes = np.empty(len(numbers), np.int64)
    for place in range(len(numbers)):
        mixed = np.uint64(numbers[place]) * _FIRST_MIXER
        mixed = (mixed ^ (mixed >> _HALF)) * _SECOND_MIXER
        hashes[place] = (mixed ^ (mixed >> _HALF)) >> _ONE
    return hashes


@dataclass(eq=False)
class Table:
    """The counts of terms in two arrays: 16 bytes an entry, a tenth of a dict's."""

    keys: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))  # sorted
    counts: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    others: int = 0  # the count that stands for that of any other term

    def of(self, keys: Ints) -> Ints:
        if not len(self.keys):
            return np.full(len(keys), self.others)
        places = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.counts[places], self.others)


def products(keys: NDArray[Any], weights: NDArray[Any]) -> Floats:
    """The product of every two sparse vectors, each given as a row of keys and a row of their weights."""
    from scipy.sparse import csr_array

    count, width = keys.shape
    distinct, columns = factorize(keys.ravel().astype(np.int64))
    rows = np.arange(count + 1) * width
    matrix = csr_array((weights.ravel().astype(np.float64), columns, rows), (count, len(distinct)))
    matrix.eliminate_zeros()  # a short vector is padded with them, all under one key
    return np.asarray((matrix @ matrix.T).toarray())


def once_each(terms: Ints, is_tonights: bool = True) -> TermCounts:
    """What one record adds to the counts of its distinct terms."""
    counts = np.empty(len(terms), TERM_COUNT)
    counts["term"], counts["count"], counts["tonight"] = terms, 1, is_tonights
    return counts


def add_up(parts: Iterable[TermCounts]) -> TermCounts:
    """One row for each term, in the order of the terms."""
    rows = np.concatenate([np.empty(0, TERM_COUNT), *parts])
    distinct, places = factorize(rows["term"].astype(np.int64))
    totals = np.empty(len(distinct), TERM_COUNT)
    totals["term"] = distinct
    for name in ("count", "tonight"):
        totals[name] = sums(places, rows[name], len(distinct))
    return totals


def shared_terms(totals: TermCounts) -> Table:
    """The count of each term that several records have, unless none of those is tonight's."""
    totals = totals[(totals["count"] > 1) & (totals["tonight"] > 0)]
    return Table(totals["term"].astype(np.int64), totals["count"].astype(np.int64))


def as_frequencies(totals: TermCounts) -> Table:
    """The counts of the commonest terms. If the cap leaves some out, they count as the rarest that is in."""
    shared = shared_terms(totals)
    kept = np.sort(best_first(shared.counts.astype(np.float64))[:_COMMONEST])
    others = int(shared.counts[kept].min()) if len(kept) == _COMMONEST else 1
    return Table(shared.keys[kept], shared.counts[kept], others)

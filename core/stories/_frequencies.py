"""How many of a night's articles have each term. Every worker is given this table, so its size is capped."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.numerics import Ints, factorize, sums
from beamsum.core.stories._tables import Table

EVERY_ARTICLE = 0  # a term given to all articles, so that its count is the feed's size
_COMMONEST = 2**16  # terms, which take a megabyte

TERM_COUNT = np.dtype([("term", "<u4"), ("count", "<u4")])
TermCounts = NDArray[Any]  # rows of that type


@dataclass
class Frequencies:
    """The counts of the commonest terms, and the count that stands for that of any other."""

    commonest: Table = field(default_factory=Table)
    others: int = 1

    def of(self, terms: Ints) -> Ints:
        return self.commonest.get_all(terms, default=self.others)


def count_terms(terms: Ints, times: Ints | None = None) -> TermCounts:
    """Each distinct term with its count. `times` says how often each of `terms` counts, if not once."""
    distinct, places = factorize(terms.astype(np.int64))
    counts = np.empty(len(distinct), TERM_COUNT)
    counts["term"] = distinct
    counts["count"] = sums(places, np.ones(len(terms)) if times is None else times, len(distinct))
    return counts


def commonest(parts: Iterable[TermCounts]) -> TermCounts:
    """The commonest of some whole counts, less the terms that came once, which are most."""
    counts = np.concatenate([np.empty(0, TERM_COUNT), *parts])
    counts = counts[counts["count"] > 1]
    return counts[np.lexsort((counts["term"], -counts["count"].astype(np.int64)))[:_COMMONEST]]


def as_frequencies(counts: TermCounts) -> Frequencies:
    """If the cap has left terms out, they count as often as the rarest that is in."""
    counts = np.sort(counts, order="term")
    others = int(counts["count"].min()) if len(counts) == _COMMONEST else 1
    return Frequencies(Table(counts["term"].astype(np.int64), counts["count"].astype(np.int64)), others)

"""Which keys a record is sent to, so that it meets the records like it, and no key gets too many."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.numerics import Bools, Ints, factorize, sums
from beamsum.core.stories._tables import Table, scramble

_BLOCK = 400  # records that share a key are dealt into blocks of about this many at most

# How many records have a key, and how many of those are tonight's. `home` names the bin that asks.
KEY_COUNT = np.dtype([("key", "<i8"), ("home", "<u4"), ("all", "<u4"), ("tonight", "<u4")])
KeyCounts = NDArray[Any]  # rows of that type


def count_keys(keys: Ints, is_tonights: Bools, home: int) -> KeyCounts:
    """Counts the keys of one bin's records."""
    distinct, places = factorize(keys)
    counts = np.empty(len(distinct), KEY_COUNT)
    counts["key"], counts["home"] = distinct, home
    counts["all"] = np.bincount(places, minlength=len(distinct))
    counts["tonight"] = np.bincount(places[is_tonights], minlength=len(distinct))
    return counts


def add_up(counts: KeyCounts) -> KeyCounts:
    """Every bin's rows for some keys, each with its key's totals. Only the keys worth a meeting are kept.

    A key that only remembered records have is not, so those are looked up, and never meet among themselves.
    """
    distinct, places = factorize(counts["key"])
    totals = counts.copy()
    for name in ("all", "tonight"):
        totals[name] = sums(places, counts[name], len(distinct))[places]
    return totals[(totals["all"] > 1) & (totals["tonight"] > 0)]


def sharers_table(totals: KeyCounts) -> Table:
    """From each key that is worth a meeting to the number of its records."""
    totals = totals[totals["key"].argsort()]
    return Table(np.ascontiguousarray(totals["key"]), totals["all"].astype(np.int64))


@dataclass(frozen=True)
class FirstShared:
    """Chooses a record's first few shared keys."""

    most: int

    def __call__(self, sharers: Ints) -> Ints:
        return (sharers > 1).nonzero()[0][: self.most]


def most_shared(sharers: Ints) -> Ints:
    """Chooses one key at most, so that the blocks are disjoint."""
    return FirstShared(1)(sharers * (sharers == sharers.max(initial=0)))


def blocks_for(uid: int, keys: Ints, sharers: Ints) -> Ints:
    """The block that a record joins under each of its keys."""
    # The deal differs from key to key, so records that share several hot keys get several chances to meet.
    return scramble(keys) ^ (scramble(keys ^ uid) % -(-sharers // _BLOCK))

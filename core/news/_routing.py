"""How records that no one worker holds meet those like them, and form connected pieces."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.news._tables import Table, scramble
from beamsum.core.numerics import Bools, Floats, Ints, factorize, opens_run, sums

_BLOCK = 400  # records that share a key are dealt into blocks of about this many at most

# How many records have a key, and how many of those are tonight's. `home` names the bin that asks.
KEY_COUNT = np.dtype([("key", "<i8"), ("home", "<u4"), ("all", "<u4"), ("tonight", "<u4")])
_KeyCounts = NDArray[Any]  # rows of that type

# A link as its node `a` knows it: with the label that `b` had when it last told.
LINK = np.dtype([("a", "<i8"), ("b", "<i8"), ("strength", "<u2"), ("label", "<i8")])
Links = NDArray[Any]  # rows of that type


def count_keys(keys: Ints, is_tonights: Bools, home: int) -> _KeyCounts:
    """Counts the keys of one bin's records."""
    distinct, places = factorize(keys)
    counts = np.empty(len(distinct), KEY_COUNT)
    counts["key"], counts["home"] = distinct, home
    counts["all"] = np.bincount(places, minlength=len(distinct))
    counts["tonight"] = np.bincount(places[is_tonights], minlength=len(distinct))
    return counts


def add_up(counts: _KeyCounts) -> _KeyCounts:
    """Every bin's rows for some keys, each with its key's totals. Only the keys worth a meeting are kept.

    A key that only remembered records have is not, so those are looked up, and never meet among themselves.
    """
    distinct, places = factorize(counts["key"])
    totals = counts.copy()
    for name in ("all", "tonight"):
        totals[name] = sums(places, counts[name], len(distinct))[places]
    return totals[(totals["all"] > 1) & (totals["tonight"] > 0)]


def sharers_table(totals: _KeyCounts) -> Table:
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


def links(a: Ints, b: Ints, strengths: Floats | Ints | int = 0) -> Links:
    """Links on which nothing has been told yet."""
    made = np.empty(len(a), LINK)
    made["a"], made["b"], made["strength"], made["label"] = a, b, strengths, b
    return made


def strongest(given: Links, most: int) -> Links:
    """So many of each node's distinct links at most, in an order that does not depend on the order given."""
    # Ties fall by a hash of both ends, lest many equal nodes all choose the same few neighbours.
    ties = scramble(given["a"] ^ given["b"])
    given = given[np.lexsort((given["label"], ties, -given["strength"].astype(np.int64), given["a"]))]
    given = given[opens_run(given["a"]) | opens_run(given["b"])]
    nodes = np.ascontiguousarray(given["a"])
    kept: Links = given[np.arange(len(given)) - nodes.searchsorted(nodes) < most]
    return kept


def lowest_labels(heard: Links) -> Table:
    """Each node's label, given all its links."""
    heard = heard[np.lexsort((heard["label"], heard["a"]))]
    heard = heard[opens_run(heard["a"])]
    return Table(np.ascontiguousarray(heard["a"]), np.minimum(heard["a"], heard["label"]))


def pass_on(heard: Links, most: int) -> Links:
    """What nodes tell in one hop: their labels, along their `most` strongest links and to themselves.

    A node's first label is its own uid. In each hop it takes the lowest that it has heard, and tells that to
    its neighbours. After a few hops, the nodes with one label are a piece. A small component is then one
    piece, and a giant one is cut wherever two labels meet.
    """
    labels = lowest_labels(heard)
    along = strongest(heard[heard["a"] != heard["b"]], most)
    told = np.concatenate((links(along["b"], along["a"], along["strength"]), links(labels.keys, labels.keys)))
    told["label"] = labels.get_all(told["b"], default=told["b"])
    return told

"""Stable numbers for things, and the compact tables that every worker is given."""

import json
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.numerics import Floats, Ints, factorize, sums
from beamsum.schemas import Document

_SLOTS = 2**26  # keys share this many slots, which bounds a table of counts whatever the feed's size
_TALLY = np.dtype([("slot", "<u4"), ("count", "<u4")])
_LINK = np.dtype([("a", "<i8"), ("b", "<i8")])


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

    def get_all(self, keys: Ints, default: int) -> Ints:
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


def links(sources: Ints, targets: Ints) -> NDArray[Any]:
    pairs = np.empty(len(sources), _LINK)
    pairs["a"], pairs["b"] = sources, targets
    return pairs


def distinct_links(pairs: NDArray[Any]) -> NDArray[Any]:
    pairs = pairs[np.lexsort((pairs["b"], pairs["a"]))]
    first = np.ones(len(pairs), dtype=bool)
    first[1:] = pairs[1:] != pairs[:-1]
    return pairs[first]


def components(pairs: NDArray[Any]) -> Table:
    """Label every linked uid with the lowest that it is connected to."""
    from scipy.sparse import coo_array, csgraph

    uids, places = factorize(np.concatenate((pairs["a"], pairs["b"])))
    graph = coo_array((np.ones(len(pairs)), tuple(places.reshape(2, -1))), shape=(len(uids), len(uids)))
    _, labels = csgraph.connected_components(graph, directed=False)
    _, firsts = np.unique(labels, return_index=True)
    return Table(uids, uids[firsts[labels]])


def tally(keys: Ints) -> NDArray[Any]:
    """A count of one for the slot of each key."""
    return _tallies(_slots(keys), 1)


def add_tallies(tallies: NDArray[Any]) -> NDArray[Any]:
    """The same counts, with each slot once."""
    slots, places = factorize(tallies["slot"].astype(np.int64))
    return _tallies(slots, sums(places, tallies["count"], len(slots)))


def repeated(tallies: NDArray[Any]) -> Table:
    """The table for `count_of`. It leaves out the keys that came once, which are most."""
    kept = tallies[tallies["count"] > 1]
    return Table(kept["slot"].astype(np.int64), kept["count"].astype(np.int64))


def count_of(keys: Ints, counts: Table) -> Ints:
    """How often each key came: at least 1, and too high where keys share a slot."""
    return counts.get_all(_slots(keys), default=1)


def _slots(keys: Ints) -> Ints:
    return keys % _SLOTS


def _tallies(slots: Ints, counts: Floats | int) -> NDArray[Any]:
    tallies = np.empty(len(slots), _TALLY)
    tallies["slot"], tallies["count"] = slots, counts
    return tallies

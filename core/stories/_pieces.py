"""Cuts a graph that no worker holds into connected pieces, by passing labels along its links.

A node's first label is its own uid. In each hop it takes the lowest that it has heard, and tells that to its
neighbours. After a few hops, the nodes with one label are a piece. A small component is then one piece, and a
giant one is cut wherever two labels meet.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.numerics import Floats, Ints, opens_run
from beamsum.core.stories._tables import Table, scramble

# A link as its node `a` knows it: with the label that `b` had when it last told.
LINK = np.dtype([("a", "<i8"), ("b", "<i8"), ("strength", "<u2"), ("label", "<i8")])
Links = NDArray[Any]  # rows of that type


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
    """What nodes tell in one hop: their labels, along their `most` strongest links and to themselves."""
    labels = lowest_labels(heard)
    along = strongest(heard[heard["a"] != heard["b"]], most)
    told = np.concatenate((links(along["b"], along["a"], along["strength"]), links(labels.keys, labels.keys)))
    told["label"] = labels.get_all(told["b"], default=told["b"])
    return told

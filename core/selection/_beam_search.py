"""The best set among a few candidates, by beam search."""

from dataclasses import dataclass

import numpy as np

from beamsum.core._arrays import Floats, Ints
from beamsum.core._tune import P


@dataclass(eq=False, slots=True)
class Pool:
    """Candidates in reading order. Adding one gains `scale` times its concepts' weight, and `extra`."""

    has: Floats  # 0/1, by candidate and concept
    scale: Floats
    extra: Floats
    costs: Ints
    barred: Ints  # a candidate may be added while this is 0
    bars: Ints  # what adding each candidate adds to `barred`
    opening: Floats  # multiplies the worth of a set that starts with it


def search(pool: Pool, weights: Floats, room: int) -> list[int]:
    """Grows the sets that have the most worth for their cost, and gives the worthiest that it meets."""
    size = len(pool.costs)
    places = np.arange(size)
    kept_share = 1 - pool.has * P["fade"]
    sets, best, best_worth = [0], 0, 0.0  # as bit masks
    left, barred = weights[None], pool.barred[None]
    gains, spent, first = np.zeros((1, 1)), np.zeros((1, 1), dtype=np.int64), np.full((1, 1), size)
    while True:
        gains, spent, first = gains + left @ pool.has.T * pool.scale + pool.extra, spent + pool.costs, np.minimum(first, places)
        worth = (gains * pool.opening[first] * ((barred == 0) & (spent <= room))).ravel()
        top = int(worth.argmax())
        if worth[top] <= 0:
            return [place for place in range(size) if best >> place & 1]
        if worth[top] > best_worth:
            best_worth, best = worth[top], sets[top // size] | 1 << top % size
        cells = worth.nonzero()[0]
        promise = worth[cells] / spent.ravel()[cells] ** P["r"]
        grown: dict[int, int] = {}
        for cell in cells[(-promise).argsort(kind="stable")[: 2 * int(P["beam"])]].tolist():
            if len(grown) < int(P["beam"]):
                grown.setdefault(sets[cell // size] | 1 << cell % size, cell)
        sets, cells = list(grown), np.array(list(grown.values()))
        parent, added = np.divmod(cells, size)
        left, barred = np.floor(left[parent] * kept_share[added]), barred[parent] + pool.bars[added]
        gains, spent, first = (table.ravel()[cells, None] for table in (gains, spent, first))

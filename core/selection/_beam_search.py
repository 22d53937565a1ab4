"""The best set among a few candidates, by beam search."""

from dataclasses import dataclass

import numpy as np

from beamsum.core.numerics import Floats, Ints

_COST_POWER = 0.6


@dataclass(eq=False, slots=True)
class Pool:
    """Candidates in reading order. Gains are whole numbers, so that equal sentences tie exactly."""

    gains: Floats  # by concept and candidate
    leaves: Floats  # by candidate and concept: the share of the concept's gain that is left after it
    costs: Ints
    barred: Ints  # a candidate may be added while this is 0
    bars: Ints  # what adding each candidate adds to `barred`
    opening: Floats  # multiplies the worth of a set that starts with it


def search(pool: Pool, room: int) -> list[int]:
    """Grows the sets that have the most worth for their cost, and gives the worthiest that it meets.

    Each table has a row for each set, and a column for each candidate that might join it.
    """
    size, over = len(pool.costs), room + 1
    places = np.arange(size)
    opening_after = pool.opening[np.minimum(places, places[:, None])]
    surcharges = pool.costs[:, None] + over * pool.bars  # to bar a candidate is to price it out
    width = min(2 + size // 12, 6)

    sets, best, best_worth = [0], 0, 0.0  # as bit masks
    left, so_far = np.ones((1, len(pool.gains))), np.zeros((1, 1))
    prices, opening = (pool.costs + over * pool.barred)[None], pool.opening
    while np.count_nonzero(affordable := prices < over):
        gains = left.dot(pool.gains) + so_far
        worth = gains * opening * affordable
        top = int(worth.argmax())
        if worth.item(top) <= 0:
            break
        if worth.item(top) > best_worth:
            best_worth, best = worth.item(top), sets[top // size] | 1 << top % size
        promise = (worth * prices**-_COST_POWER).ravel()
        grown: dict[int, int] = {}
        while len(grown) < width and promise.item(cell := int(promise.argmax())) > 0:
            grown.setdefault(sets[cell // size] | 1 << cell % size, cell)
            promise[cell] = 0
        sets, cells = list(grown), np.array(list(grown.values()))
        parents, added = np.divmod(cells, size)
        left = left.take(parents, axis=0) * pool.leaves.take(added, axis=0)
        so_far = gains.take(cells)[:, None]
        prices = prices.take(parents, axis=0) + surcharges.take(added, axis=0)
        opening = opening_after.take([(members & -members).bit_length() - 1 for members in sets], axis=0)
    return [place for place in range(size) if best >> place & 1]

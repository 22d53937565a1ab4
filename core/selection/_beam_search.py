"""The best set among a few candidates, by beam search."""

from dataclasses import dataclass

import numpy as np

from beamsum.core.numerics import Floats, Ints
from beamsum.core.selection._pool import Pool
from beamsum.core.settings import SearchTuning

_Members = frozenset[int]  # places in the pool


@dataclass(eq=False, slots=True)
class _Beam:
    """Sets of candidates, all of one size. Each table has a row for each set."""

    sets: list[_Members]
    weight_left: Floats  # for each shared concept, as a share
    gain: Floats  # one column
    # For each candidate that might join the set:
    cost_with: Ints  # the set's cost with it
    opening_with: Floats  # the set's opening factor with it
    obstacles: Ints


def best_set(pool: Pool, room: int, tuning: SearchTuning) -> list[int]:
    """Gives the places in the pool of the worthiest set that the search meets within `room`.

    Each round tries every candidate on every set of the beam, and keeps the few larger sets with the most
    promise. A set's worth is its gain times its opening factor, and its promise is its worth for its cost.
    """
    width = min(tuning.base_width + len(pool.costs) // tuning.candidates_per_width, tuning.most_width)
    beam, lowest_cost = _empty_beam(pool), min(pool.costs.tolist())
    best, best_worth = _Members(), 0.0
    while True:
        may_join = (beam.cost_with <= room) & (beam.obstacles == 0)
        gain_with = beam.weight_left.dot(pool.shared_gains.T) + pool.own_gains + beam.gain
        worth_with = gain_with * beam.opening_with * may_join
        parent, candidate = divmod(int(worth_with.argmax()), len(pool.costs))
        worth = worth_with.item(parent, candidate)
        if worth <= 0:
            break  # nothing may join, or nothing gains
        if worth > best_worth:
            best, best_worth = beam.sets[parent] | {candidate}, worth
        promise_with = worth_with * beam.cost_with**-tuning.set_cost_power
        larger = _most_promising(beam.sets, promise_with, width)
        if min(map(beam.cost_with.item, larger.values())) + lowest_cost > room:
            break  # none of them could grow
        beam = _grow(beam, pool, larger, gain_with)
    return sorted(best)


def _empty_beam(pool: Pool) -> _Beam:
    """Gives a beam whose only set is empty."""
    return _Beam(
        sets=[_Members()],
        weight_left=np.ones((1, pool.left_after.shape[1])),
        gain=np.zeros((1, 1)),
        cost_with=pool.costs[None],
        opening_with=pool.opening_factors.diagonal()[None],
        obstacles=pool.obstacles[None],
    )


def _most_promising(sets: list[_Members], promise_with: Floats, width: int) -> dict[_Members, int]:
    """Gives up to `width` distinct larger sets, each with its cell in `promise_with`, which is used up."""
    larger: dict[_Members, int] = {}
    candidates, promises = promise_with.shape[1], promise_with.ravel()
    while len(larger) < width and promises.item(cell := int(promises.argmax())) > 0:
        parent, candidate = divmod(cell, candidates)
        larger.setdefault(sets[parent] | {candidate}, cell)
        promises[cell] = 0
    return larger


def _grow(beam: _Beam, pool: Pool, larger: dict[_Members, int], gain_with: Floats) -> _Beam:
    """Gives the beam of the larger sets. `take` is several times as fast as indexing on tables so small."""
    cells = np.array(list(larger.values()))
    parents, added = np.divmod(cells, len(pool.costs))
    return _Beam(
        sets=list(larger),
        weight_left=beam.weight_left.take(parents, axis=0) * pool.left_after.take(added, axis=0),
        gain=gain_with.take(cells)[:, None],
        cost_with=beam.cost_with.take(parents, axis=0) + pool.costs.take(added)[:, None],
        opening_with=pool.opening_factors.take(list(map(min, larger)), axis=0),
        obstacles=beam.obstacles.take(parents, axis=0) + pool.obstacles_added.take(added, axis=0),
    )

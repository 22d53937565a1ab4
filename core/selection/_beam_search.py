"""The best set among a few candidates, by beam search."""

from dataclasses import dataclass

import numpy as np

from beamsum.core.numerics import Bools, Floats, Ints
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
    opener_with: Ints  # the set's first member with it
    is_repeat: Bools
    lacks_previous: Bools


def best_set(pool: Pool, room: int, tuning: SearchTuning) -> list[int]:
    """Gives the places in the pool of the worthiest set that the search meets within `room`.

    Each round tries every candidate on every set of the beam, and keeps the few larger sets with the most
    promise. A set's worth is its gain times its opening factor, and its promise is its worth for its cost.
    """
    width = min(tuning.base_width + len(pool.costs) // tuning.candidates_per_width, tuning.most_width)
    beam = _empty_beam(pool)
    best, best_worth = _Members(), 0.0
    while np.count_nonzero(may_join := (beam.cost_with <= room) & ~(beam.is_repeat | beam.lacks_previous)):
        gain_with = beam.weight_left.dot(pool.shared_gains.T) + pool.own_gains + beam.gain
        worth_with = gain_with * pool.opening_factors.take(beam.opener_with) * may_join
        parent, candidate = _highest(worth_with)
        worth = worth_with.item(parent, candidate)
        if worth <= 0:
            break
        if worth > best_worth:
            best, best_worth = beam.sets[parent] | {candidate}, worth
        promise_with = worth_with * beam.cost_with**-tuning.set_cost_power
        beam = _grow(beam, pool, _most_promising(beam.sets, promise_with, width), gain_with)
    return sorted(best)


def _empty_beam(pool: Pool) -> _Beam:
    """Gives a beam whose only set is empty."""
    candidates, concepts = pool.shared_gains.shape
    return _Beam(
        sets=[_Members()],
        weight_left=np.ones((1, concepts)),
        gain=np.zeros((1, 1)),
        cost_with=pool.costs[None],
        opener_with=np.arange(candidates)[None],
        is_repeat=np.zeros((1, candidates), dtype=bool),
        lacks_previous=pool.needs_previous[None],
    )


def _most_promising(
    sets: list[_Members], promise_with: Floats, width: int
) -> dict[_Members, tuple[int, int]]:
    """Gives up to `width` distinct larger sets, each with its parent's row and its new member.

    It uses up `promise_with`.
    """
    larger: dict[_Members, tuple[int, int]] = {}
    while len(larger) < width:
        parent, candidate = _highest(promise_with)
        if promise_with.item(parent, candidate) <= 0:
            break
        larger.setdefault(sets[parent] | {candidate}, (parent, candidate))
        promise_with[parent, candidate] = 0
    return larger


def _grow(beam: _Beam, pool: Pool, larger: dict[_Members, tuple[int, int]], gain_with: Floats) -> _Beam:
    """Gives the beam of the larger sets. `take` is several times as fast as indexing on tables so small."""
    parents, added = map(np.array, zip(*larger.values(), strict=True))
    return _Beam(
        sets=list(larger),
        weight_left=beam.weight_left.take(parents, axis=0) * pool.left_after.take(added, axis=0),
        gain=gain_with[parents, added][:, None],
        cost_with=beam.cost_with.take(parents, axis=0) + pool.costs.take(added)[:, None],
        opener_with=np.minimum(beam.opener_with.take(parents, axis=0), added[:, None]),
        is_repeat=beam.is_repeat.take(parents, axis=0) | pool.repeats.take(added, axis=0),
        lacks_previous=beam.lacks_previous.take(parents, axis=0) & ~pool.precedes.take(added, axis=0),
    )


def _highest(table: Floats) -> tuple[int, int]:
    """Finds the row and the column of the highest value. The first wins a tie."""
    columns: int = table.shape[1]
    return divmod(int(table.argmax()), columns)

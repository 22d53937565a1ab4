"""The best set among a few candidates, by beam search."""

from typing import NamedTuple

import numpy as np

from beamsum.core.genres import SearchTuning
from beamsum.core.numerics import Bools, Floats, Ints, Matrix, for_kernels, kernel, numbered, taken
from beamsum.core.summary._draft import Draft
from beamsum.core.summary._gains import Gains
from beamsum.core.summary._repeats import like_pairs
from beamsum.core.text import DEPENDENT


class _Pool(NamedTuple):
    """Candidates in reading order: what each costs, and which sets it may join."""

    rows: Ints
    costs: Ints
    opens_well: Bools  # a set may open with it at no loss
    needs: Ints  # the row that it leans on and the draft lacks, or -1
    repeats: Bools  # with each of its group's candidates: a summary that lacks room should have only one


class _Worths(NamedTuple):
    """What a group's candidates gain, in whole numbers, so that equal sentences tie exactly."""

    own: Floats  # from a candidate's bonus and the concepts that no other has, so it never falls
    shared: Matrix  # from each concept that two or more of them have
    left_once_covered: float


def best_sets(drafts: list[Draft], gains: Gains, rows: Ints) -> Ints:
    """Gives, of these rows of a batch, the worthiest set that the search meets within each draft's room."""
    graphs, knobs = [draft.graph for draft in drafts], drafts[0].knobs
    batch = graphs[0].batch
    bounds = rows.searchsorted(batch.row_bounds)
    has_query = np.array([graph.query is not None for graph in graphs])
    pool = _Pool(
        rows=rows,
        costs=np.maximum(np.concatenate([draft.costs for draft in drafts])[rows], 1),
        opens_well=(batch.position[rows] == 0) | has_query[batch.group[rows]],
        needs=_needs(drafts)[rows],
        repeats=np.zeros((len(rows), max((bounds[1:] - bounds[:-1]).tolist())), dtype=bool),
    )
    entries = gains.concepts.rows.searchsorted(np.arange(len(batch.group) + 1))
    starts, ends, rooms = entries[rows], entries[rows + 1], np.array([draft.room for draft in drafts])
    # Only their words show whether two like sentences are repeats. That is slow, so it is asked of those
    # alone that are chosen together, and their group is searched again.
    unasked, chosen = like_pairs(graphs, knobs, rows), np.zeros(len(rows), dtype=bool)
    groups = np.arange(len(drafts))
    while len(groups):
        _search_groups(groups, pool, bounds, rooms, gains, starts, ends, knobs.tuning.search, chosen)
        is_chosen = chosen.tolist()
        together = [(a, b) for a, b in unasked if is_chosen[a] and is_chosen[b]]
        unasked = [(a, b) for a, b in unasked if not (is_chosen[a] and is_chosen[b])]
        groups = _mark_repeats(together, drafts, pool, bounds)
    return rows[chosen]


def _needs(drafts: list[Draft]) -> Ints:
    """Gives the row that each sentence waits for. One that opens a document can only wait for itself."""
    batch = drafts[0].graph.batch
    leans = np.concatenate([draft.grades for draft in drafts]) == DEPENDENT
    needs = np.where(leans, np.arange(len(leans)) - (batch.index > 0), -1)
    if chosen := [draft.graph.start + row for draft in drafts for row in draft.rows]:
        needs[np.isin(needs, chosen)] = -1
    return needs


def _mark_repeats(pairs: list[tuple[int, int]], drafts: list[Draft], pool: _Pool, bounds: Ints) -> Ints:
    """Marks those pairs of like candidates that are repeats, and gives the groups that have any."""
    groups, batch = set(), drafts[0].graph.batch
    for a, b in pairs:
        one, other = pool.rows.item(a), pool.rows.item(b)
        group = batch.group.item(one)
        draft, first = drafts[group], bounds.item(group)
        if not draft.index().contrast(one - draft.graph.start, other - draft.graph.start):
            pool.repeats[a, b - first] = pool.repeats[b, a - first] = True
            groups.add(group)
    return np.array(sorted(groups), dtype=np.int64)


@kernel
def _search_groups(
    groups: Ints,
    pools: _Pool,
    bounds: Ints,
    rooms: Ints,
    gains: Gains,
    starts: Ints,
    ends: Ints,
    tuning: SearchTuning,
    chosen: Bools,
) -> None:
    """Sets which of these groups' candidates are chosen. Their concepts go from `starts` to `ends`."""
    for group in groups:
        a, b = bounds[group], bounds[group + 1]
        pool = _Pool(
            pools.rows[a:b], pools.costs[a:b], pools.opens_well[a:b], pools.needs[a:b], pools.repeats[a:b]
        )
        worths = _worths(taken(gains.concepts, starts[a:b], ends[a:b]), pool.rows, gains)
        _search(pool, worths, rooms[group], tuning, chosen[a:b])


@for_kernels
def _worths(has: Matrix, rows: Ints, gains: Gains) -> _Worths:
    """Most concepts are in one candidate only, so setting those apart leaves the search little to add up."""
    concepts, distinct = numbered(has.columns)
    holders, own = np.zeros(len(distinct), np.int64), np.zeros(has.height)
    for concept in concepts:
        holders[concept] += 1
    places, columns, values, count = has.rows, has.columns, has.values, 0  # the shared ones move to the front
    for entry in range(len(concepts)):
        place, weight = places[entry], gains.weights[columns[entry]]
        if holders[concepts[entry]] == 1:
            own[place] += weight
        elif weight:
            places[count], columns[count] = place, concepts[entry]
            values[count] = np.ceil(weight * gains.scale[rows[place]])
            count += 1
    for place in range(has.height):
        own[place] = np.ceil(own[place] * gains.scale[rows[place]] + gains.bonus[rows[place]])
    shared = Matrix(places[:count], columns[:count], values[:count], has.height, len(distinct))
    return _Worths(own, shared, gains.left_once_covered)


@for_kernels
def _search(pool: _Pool, worths: _Worths, room: int, tuning: SearchTuning, best: Bools) -> None:
    """Each round tries every candidate on every set of the beam, and keeps the most promising larger sets.

    A set's worth is its gain times its opening factor, and its promise is its worth for its cost.
    """
    size, best_worth = len(pool.rows), 0.0
    width = min(tuning.base_width + size // tuning.candidates_per_width, tuning.most_width)
    beam, gains = np.zeros((min(size, 1), size), np.bool_), np.zeros(1)  # a row says who is in a set
    while len(beam):
        gains_with, promises = np.zeros((len(beam), size)), np.zeros((len(beam), size))
        for parent in range(len(beam)):
            members = beam[parent]
            added, costs_with = _gains_on(members, worths), _costs_with(members, pool)
            opening = 0
            for candidate in range(size):
                opening = opening if members[opening] else candidate
                if 0 < costs_with[candidate] <= room:
                    gains_with[parent, candidate] = gain = gains[parent] + added[candidate]
                    worth = gain if pool.opens_well[opening] else gain * tuning.late_opening
                    promises[parent, candidate] = worth * costs_with[candidate] ** -tuning.set_cost_power
                    if worth > best_worth:
                        best_worth = worth
                        _copy_with(members, candidate, best)
        beam, gains = _most_promising(beam, gains_with, promises, width)


@for_kernels
def _gains_on(members: Bools, worths: _Worths) -> Floats:
    """Gives what each candidate would add to a set."""
    places, concepts, values, size, width = worths.shared
    covered, added = np.zeros(width), np.zeros(size)  # `covered` is the share of each concept's weight
    for entry in range(len(places)):
        if members[places[entry]]:
            covered[concepts[entry]] = 1 - (1 - covered[concepts[entry]]) * worths.left_once_covered
    for entry in range(len(places)):
        added[places[entry]] += values[entry] * (1 - covered[concepts[entry]])
    for place in range(size):
        added[place] += worths.own[place]
    return added


@for_kernels
def _costs_with(members: Bools, pool: _Pool) -> Ints:
    """Gives a set's cost with each candidate, or 0 for one that may not join it."""
    size, cost = len(members), 0
    costs, is_barred = np.zeros(size, np.int64), np.zeros(size, np.bool_)
    for member in range(size):
        if members[member]:
            cost += pool.costs[member]
            for place in range(size):
                is_barred[place] |= pool.repeats[member, place]
    for place in range(size):
        follows = place > 0 and members[place - 1] and pool.rows[place - 1] == pool.needs[place]
        if not (members[place] or is_barred[place]) and (pool.needs[place] < 0 or follows):
            costs[place] = cost + pool.costs[place]
    return costs


@for_kernels
def _most_promising(beam: Bools, gains_with: Floats, promises: Floats, width: int) -> tuple[Bools, Floats]:
    """Gives up to `width` distinct larger sets, and their gains. It uses up `promises`."""
    size, count = beam.shape[1], 0
    larger, gains = np.zeros((width, size), np.bool_), np.zeros(width)
    while count < width:
        parent = candidate = 0
        for row in range(len(beam)):
            for place in range(size):
                if promises[row, place] > promises[parent, candidate]:
                    parent, candidate = row, place
        if promises[parent, candidate] <= 0:
            break
        promises[parent, candidate], gains[count] = 0.0, gains_with[parent, candidate]
        _copy_with(beam[parent], candidate, larger[count])
        count += _is_new(larger, count)
    return larger[:count], gains[:count]


@for_kernels
def _copy_with(members: Bools, candidate: int, copy: Bools) -> None:
    for place in range(len(members)):
        copy[place] = members[place] or place == candidate


@for_kernels
def _is_new(sets: Bools, last: int) -> bool:
    """Whether a set differs from all those before it."""
    for earlier in range(last):
        differences = 0
        for place in range(sets.shape[1]):
            differences += sets[earlier, place] != sets[last, place]
        if not differences:
            return False
    return True

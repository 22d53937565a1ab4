"""Budgeted coverage: the set of sentences whose concepts weigh the most."""

import heapq
from itertools import islice

import numpy as np

from beamsum.core._arrays import Floats, Ints, best_first, factorize, sums, divide
from beamsum.core.matrices import Matrix
from beamsum.core.ranking import Ranking
from beamsum.core.selection._concepts import weigh_concepts
from beamsum.core.selection._draft import Draft
from beamsum.core.text._prose import DEPENDENT, STANDS_ALONE
from beamsum.core._tune import P


def cover(draft: Draft, ranking: Ranking) -> None:
    graph = draft.graph
    uses, weights = weigh_concepts(graph, ranking.scores, draft.said)
    uses = uses.with_values(np.ones(len(uses.rows)))
    weights = (divide(weights, weights.max(initial=0)) * 4096).round()
    q = graph.query is not None
    scale = ranking.scores ** (P["q_scale"] if q else P["scale"]) * (
        1 + (0 if q else P["first"]) * (graph.position == 0)
    )
    if draft.options.max_sentences:
        scale = scale / np.sqrt(graph.words + 5)
    full = uses.times(weights)
    top = (full / (graph.words + 5)).max()
    bonus = -top * P["overhead"] + top * graph.words * (
        P["fill"] + (0 if q else P["bonus"]) / (1.0 + graph.position)
    )
    value = full * scale + bonus
    order = best_first(value / draft.costs.clip(1) ** P["pool_r"])
    order = order[(draft.grades[order] <= DEPENDENT) & (draft.costs[order] <= draft.room)]
    pool = np.array(
        sorted(
            islice(
                (row for row in order.tolist() if not draft.repeats(row)),
                int(P["pool"] + P["pool_b"] * draft.room / draft.costs.mean()),
            )
        ),
        dtype=np.int64,
    )
    if not len(pool):
        return
    part = uses.take(pool)
    kept, columns = factorize(part.columns)
    has = np.zeros((len(pool), len(kept)), dtype=np.float32)
    has[part.rows, columns] = 1
    blocks = 2 * (graph.vectors.take(pool).gram().round(9) >= P["red"]).astype(np.int64)
    shared = graph.counts.with_values(np.ones(len(graph.counts.rows))).take(pool).gram()
    sizes = shared.diagonal()
    blocks |= 2 * (
        (shared >= P["contain"] * np.minimum.outer(sizes, sizes))
        & (shared >= 3)
        & (graph.doc[pool] != graph.doc[pool, None])
    )
    np.fill_diagonal(blocks, 2)
    leans = draft.grades[pool] == DEPENDENT
    after = (leans[1:] & (np.diff(pool) == 1) & (graph.index[pool[1:]] > 0)).nonzero()[0]
    blocks[after, after + 1] -= 1
    for place in _search(
        has,
        weights[kept].astype(np.float32),
        scale[pool],
        bonus[pool],
        draft.costs[pool],
        draft.room,
        blocks,
        leans,
        np.where((graph.position[pool] == 0) | q, 1, P["opening"]),
    ):
        draft.add(int(pool[place]))


def _search(has, weights, scale, bonus, costs, room, blocks, leans, opening):
    first = np.array([len(costs)])
    size = len(costs)
    left = weights[None]
    values, rooms, blocked = np.zeros(1), np.array([room]), leans[None].astype(np.int64)
    sets = [0]
    best, best_value = 0, 0.0
    lacks = 1 - has * np.float32(P["fade"])
    while True:
        totals = values[:, None] + (left @ has.T) * scale + bonus
        after = rooms[:, None] - costs
        totals[(blocked != 0) | (after < 0)] = 0
        firsts = np.minimum(first[:, None], np.arange(size))
        worth = totals * opening[firsts]
        top = int(worth.argmax())
        if worth.flat[top] <= 0:
            break
        if worth.flat[top] > best_value:
            best_value, best = worth.flat[top], sets[top // size] | 1 << top % size
        promise = (worth / (room - after) ** P["r"]).ravel()
        found = {}
        width = int(P["beam"])
        for cell in best_first(promise)[: 2 * width].tolist():
            if promise[cell] > 0 and len(found) < width:
                found.setdefault(sets[cell // size] | 1 << cell % size, cell)
        sets = list(found)
        state, added = np.divmod(list(found.values()), size)
        first = firsts[state, added]
        left = left[state] * lacks[added]
        values, rooms, blocked = totals[state, added], after[state, added], blocked[state] + blocks[added]
    return [place for place in range(size) if best >> place & 1]

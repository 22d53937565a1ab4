"""Budgeted coverage: the set of sentences whose concepts weigh the most."""

import heapq
from dataclasses import dataclass
from itertools import islice

import numpy as np

from beamsum.core._arrays import Floats, Ints, best_first
from beamsum.core._tune import P
from beamsum.core.matrices import Matrix
from beamsum.core.ranking import Ranking
from beamsum.core.selection._beam_search import Pool, search
from beamsum.core.selection._concepts import weigh_concepts
from beamsum.core.selection._draft import Draft
from beamsum.core.text._prose import DEPENDENT

_SEARCHED = 24  # average sentences' worth of room; any more is first filled greedily


@dataclass(eq=False, slots=True)
class _Gains:
    """A sentence gains `scale` times the weight that its concepts have left, and `extra`."""

    uses: Matrix
    weights: Floats
    scale: Floats
    extra: Floats

    def of_all(self) -> Floats:
        return self.uses.times(self.weights) * self.scale + self.extra

    def spend(self, concepts: Ints) -> None:
        self.weights[concepts] = np.floor(self.weights[concepts] * (1 - P["fade"]))


def cover(draft: Draft, ranking: Ranking) -> None:
    """Takes time in step with the text, whatever the budget."""
    gains = _gains(draft, ranking.scores)
    usual_cost = max(float(draft.costs.sum()) / len(draft.costs), 1.0)
    if draft.room > _SEARCHED * usual_cost:
        _add_greedily(draft, gains, leaving=_SEARCHED * usual_cost)
    size = int(P["pool"] + P["pool_b"] * min(draft.room / usual_cost, _SEARCHED))
    order = _by_promise(draft, gains)[0].tolist()
    rows = np.array(sorted(islice((row for row in order if not draft.repeats(row)), size)), dtype=np.int64)
    if len(rows):
        pool, concepts = _pool(draft, gains, rows)
        for place in search(pool, gains.weights[concepts], draft.room):
            draft.add(int(rows[place]))
            gains.spend(concepts[pool.has[place] > 0])
    if len(rows) == size and draft.room > usual_cost:  # the pool was full of repeats
        _add_greedily(draft, gains, leaving=0)


def _gains(draft: Draft, scores: Floats) -> _Gains:
    graph = draft.graph
    uses, weights = weigh_concepts(graph, scores, draft.said)
    q = graph.query is not None
    few = 1 / len(graph.articles)
    scale = scores ** (P["q_scale"] if q else P["scale"]) * (1 + (0 if q else P["first"]) * (graph.position == 0))
    if draft.options.max_sentences:
        scale = scale / np.sqrt(graph.words + 5)
    top = max((uses.times(weights) * scale / (graph.words + 5)).max(), 1.0)
    extra = top * (graph.words * (P["fill"] + (0 if q else P["bonus"] + P["bonus_1"] * few) / (1.0 + graph.position)) - P["overhead"])
    return _Gains(uses, weights, scale, extra.clip(1e-3))


def _by_promise(draft: Draft, gains: _Gains) -> tuple[Ints, Floats]:
    """The sentences that could be added, by their gain for their cost, and that ratio for every sentence."""
    promise = (gains.of_all() / np.maximum(draft.costs, 1) ** P["pool_r"]).round(6)
    order = best_first(promise)
    return order[((draft.grades <= DEPENDENT) & (draft.costs <= draft.room))[order]], promise


def _add_greedily(draft: Draft, gains: _Gains, leaving: float) -> None:
    """Gains only fall, so a sentence is weighed again only when it comes to the top."""
    order, promise = _by_promise(draft, gains)
    heap = list(zip((-promise[order]).tolist(), order.tolist(), strict=True))
    starts, waiting = gains.uses.row_starts().tolist(), set()
    while heap and draft.room > leaving:
        row = heapq.heappop(heap)[1]
        if draft.costs[row] > draft.room:
            continue
        concepts = gains.uses.columns[starts[row] : starts[row + 1]]
        gain = gains.weights[concepts].sum() * gains.scale[row] + gains.extra[row]
        entry = (-round(float(gain / max(draft.costs[row], 1) ** P["pool_r"]), 6), row)
        if heap and entry > heap[0]:
            heapq.heappush(heap, entry)
        elif not draft.reads_well(row):
            waiting.add(row)
        elif not draft.repeats(row):
            draft.add(row)
            gains.spend(concepts)
            if row + 1 in waiting:
                heapq.heappush(heap, (-np.inf, row + 1))


def _pool(draft: Draft, gains: _Gains, rows: Ints) -> tuple[Pool, Ints]:
    """Also gives the pool's concepts."""
    graph, uses = draft.graph, gains.uses.take(rows)
    concepts, has = uses.dense_columns()
    shared = has.sum(axis=0) > 1
    alone = has[:, ~shared] @ gains.weights[concepts[~shared]]
    bars = 2 * _say_the_same(draft, rows)
    waits = np.array([not draft.reads_well(row) for row in rows.tolist()], dtype=np.int64)
    leads = (waits[1:] & (rows[1:] - rows[:-1] == 1) & (graph.index[rows[1:]] > 0)).nonzero()[0]
    bars[leads, leads + 1] -= 1
    opening = np.where((graph.position[rows] == 0) | (graph.query is not None), 1, P["opening"])
    scale = gains.scale[rows]
    return Pool(has[:, shared], scale, gains.extra[rows] + alone * scale, np.maximum(draft.costs[rows], 1), waits, bars, opening), concepts[shared]


def _say_the_same(draft: Draft, rows: Ints) -> Ints:
    """Two sentences do if their cosine is high, or one has most of the terms of one from another document."""
    threshold, doc = draft.options.knobs.redundancy, draft.graph.doc[rows]
    vectors = draft.graph.vectors.take(rows).dense_columns()[1]
    same = (vectors @ vectors.T).round(9) >= threshold
    if doc[0] != doc[-1]:
        has = np.sign(vectors)
        shared = has @ has.T
        terms = shared.diagonal()
        same |= (shared >= np.maximum(P["contain"] * 2 * threshold * np.minimum.outer(terms, terms), 3)) & (doc != doc[:, None])
    np.fill_diagonal(same, True)
    return same.astype(np.int64)

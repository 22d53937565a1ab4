"""Budgeted coverage: the set of sentences whose concepts weigh the most."""

import heapq
from dataclasses import dataclass
from itertools import filterfalse, islice

import numpy as np

from beamsum.core.matrices import Matrix
from beamsum.core.numerics import Bools, Floats, Ints, best_first, sums
from beamsum.core.ranking import Ranking
from beamsum.core.selection._beam_search import Pool, search
from beamsum.core.selection._concepts import weigh_concepts
from beamsum.core.selection._draft import Draft
from beamsum.core.text import DEPENDENT

_SEARCHED = 24  # average sentences' worth of room; any more is first filled greedily
_LEFT = 0.3125  # the share of a concept's weight that is left once it is covered
_COST_POWER = 0.9
_LATE_OPENING = 0.93  # the worth of a summary that does not open with a document's first sentence
_ASIDE, _SHORT = 0.33, 15  # an aside has less of the best gain per word, and fewer words
# Times the redundancy threshold: the cosine, and the share of the shorter sentence's terms, of a rewording.
_REWORDED, _CONTAINED = 0.45, 1.1


@dataclass(eq=False, slots=True)
class _Gains:
    """A sentence gains `scale` times the weight that its concepts have left, and `extra`."""

    uses: Matrix
    weights: Floats
    scale: Floats
    extra: Floats
    aside: Bools  # would be chosen only because it fits the last of the room

    def spend(self, concepts: Ints) -> None:
        self.weights[concepts] = np.floor(self.weights[concepts] * _LEFT)


def cover(draft: Draft, ranking: Ranking) -> None:
    """Takes time in step with the text, whatever the budget."""
    gains = _gains(draft, ranking.scores)
    usual_cost = max(draft.total_cost / len(draft.costs), 1.0)
    if draft.room > _SEARCHED * usual_cost:
        _add_greedily(draft, gains, leaving=_SEARCHED * usual_cost)
    size = int(32 + 4 * min(draft.room / usual_cost, _SEARCHED))
    rows = _candidates(draft, gains, size)
    if len(rows):
        chosen = rows[search(_pool(draft, gains, rows), draft.room)]
        for row in chosen.tolist():
            draft.add(row)
        if len(rows) == size and draft.room > usual_cost:  # the pool was full of repeats
            gains.spend(gains.uses.take(chosen).columns)
            _add_greedily(draft, gains, leaving=0)


def _gains(draft: Draft, scores: Floats) -> _Gains:
    """`extra` favours a full budget, early sentences, and a few long sentences over many short ones."""
    graph = draft.graph
    uses, weights = weigh_concepts(graph, scores, draft.told)
    scale, length = scores**0.13, graph.words + 5.0
    if draft.budget.sentences:
        scale = scale / np.sqrt(length)
    gain = uses.times(weights) * scale
    density = gain / length
    densest = max(density.max(), 1.0)
    by_word = 0.06 if graph.query is not None else 0.03 + 0.04 / (1.0 + graph.position)
    extra = 0.0 if draft.budget.sentences else densest * (graph.words * by_word - 0.23)
    aside = (density < _ASIDE * densest) & (graph.words < _SHORT) & (draft.room < draft.total_cost // 2)
    return _Gains(uses, weights, scale, np.maximum(extra, 1.0 - gain), aside)


def _candidates(draft: Draft, gains: _Gains, size: int) -> Ints:
    """In reading order, up to `size` of the most promising sentences that could be added."""
    rows = _may_join(draft, gains).nonzero()[0]
    if len(rows) > size or draft.rows or draft.told:
        rows = rows[best_first(_promise(draft, gains)[rows])]
        rows = np.array(sorted(islice(filterfalse(draft.repeats, rows.tolist()), size)), dtype=np.int64)
    return rows


def _may_join(draft: Draft, gains: _Gains) -> Bools:
    return (draft.grades <= DEPENDENT) & (draft.costs <= draft.room) & ~gains.aside


def _promise(draft: Draft, gains: _Gains) -> Floats:
    gain = gains.uses.times(gains.weights) * gains.scale + gains.extra
    return (gain / np.maximum(draft.costs, 1) ** _COST_POWER).round(6)


def _add_greedily(draft: Draft, gains: _Gains, leaving: float) -> None:
    """Gains only fall, so a sentence is weighed again only when it comes to the top."""
    rows = _may_join(draft, gains).nonzero()[0]
    heap = sorted(zip((-_promise(draft, gains)[rows]).tolist(), rows.tolist(), strict=True))
    concepts_of, waiting = gains.uses.by_rows(), set()
    while heap and draft.room > leaving:
        row = heapq.heappop(heap)[1]
        if draft.costs[row] > draft.room:
            continue
        concepts = concepts_of(row)[0]
        gain = gains.weights[concepts].sum() * gains.scale[row] + gains.extra[row]
        entry = (-round(float(gain / max(draft.costs[row], 1) ** _COST_POWER), 6), row)
        if heap and entry > heap[0]:
            heapq.heappush(heap, entry)
        elif not draft.reads_well(row):
            waiting.add(row)
        elif not draft.repeats(row):
            draft.add(row)
            gains.spend(concepts)
            if row + 1 in waiting:
                heapq.heappush(heap, (-np.inf, row + 1))


def _pool(draft: Draft, gains: _Gains, rows: Ints) -> Pool:
    """Its first concept stands for all that no two candidates share, and never fades."""
    graph, uses = draft.graph, gains.uses.take(rows)
    shared = np.bincount(uses.columns) > 1
    slots = (shared.cumsum() * shared)[uses.columns]
    cells = int(np.count_nonzero(shared) + 1) * len(rows)
    table = sums(slots * len(rows) + uses.rows, gains.weights[uses.columns], cells).reshape(-1, len(rows))
    leaves = np.where(table > 0, _LEFT, 1.0).T.copy()
    leaves[:, 0] = 1
    table *= gains.scale[rows]
    table[0] += gains.extra[rows]

    bars = 2 * _say_the_same(draft, rows)
    waits = np.zeros(len(rows), dtype=np.int64)
    for place in (draft.grades[rows] == DEPENDENT).nonzero()[0].tolist():
        row = rows.item(place)
        waits[place] = row - 1 not in draft.rows or not graph.index[row]
        if place and rows.item(place - 1) == row - 1 and graph.index[row]:
            bars[place - 1, place] -= 1
    opening = np.where(graph.position[rows] == 0, 1.0, _LATE_OPENING if graph.query is None else 1.0)
    return Pool(np.ceil(table), leaves, np.maximum(draft.costs[rows], 1), waits, bars, opening)


def _say_the_same(draft: Draft, rows: Ints) -> Bools:
    """Two sentences do if their cosine is high. Between documents, which reword facts, less will do."""
    threshold, doc = draft.knobs.redundancy, draft.graph.doc[rows]
    vectors = draft.graph.vectors.take(rows).dense()
    cosines = vectors @ vectors.T + 1e-9
    same: Bools = cosines >= threshold
    if doc[0] != doc[-1] and threshold < 1:
        has = np.sign(vectors)
        shared = has @ has.T
        fewer = np.minimum.outer(shared.diagonal(), shared.diagonal())
        alike = (cosines >= _REWORDED * threshold) | (shared >= _CONTAINED * threshold * fewer)
        same |= alike & (shared >= 3) & (doc != doc[:, None])
    same.flat[:: len(rows) + 1] = True
    return same

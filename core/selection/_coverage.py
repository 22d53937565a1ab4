"""Budgeted coverage: the set of sentences whose concepts weigh the most."""

import heapq
from itertools import filterfalse, islice

import numpy as np

from beamsum.core.genres import genre_of_group
from beamsum.core.numerics import Floats, Ints, best_first
from beamsum.core.ranking import Ranking
from beamsum.core.selection._beam_search import best_set
from beamsum.core.selection._consensus import add_consensus
from beamsum.core.selection._draft import Draft
from beamsum.core.selection._gains import Gains, find_gains
from beamsum.core.selection._pool import build_pool
from beamsum.core.text import DEPENDENT

_DIGITS = 6  # of a promise, so that floating-point noise never decides a tie
_FEWEST_VOICES = 3  # documents, for there to be a consensus


def cover(draft: Draft, ranking: Ranking) -> None:
    """Fills the draft with the sentences that together gain the most.

    The search sees a bounded pool and a bounded room, so the time is in step with the text for any budget.
    """
    tuning = draft.knobs.tuning.search
    gains = find_gains(draft, ranking.scores)
    if _add_what_the_genre_asks_for(draft, ranking.scores, gains):
        return
    mean_cost = max(draft.total_cost / len(draft.costs), 1.0)
    if draft.room > tuning.searched_room * mean_cost:
        _add_greedily(draft, gains, room_to_leave=tuning.searched_room * mean_cost)

    room_in_sentences = min(draft.room / mean_cost, tuning.searched_room)
    pool_size = int(tuning.base_pool + tuning.pool_per_room * room_in_sentences)
    candidates = _candidates(draft, gains, pool_size)
    if not len(candidates):
        return
    chosen = candidates[best_set(build_pool(draft, gains, candidates), draft.room, tuning)]
    for row in chosen.tolist():
        draft.add(row)

    if len(candidates) == pool_size and draft.room > mean_cost:  # the pool was full of repeats
        gains.mark_covered(gains.concepts.take(chosen).columns)
        _add_greedily(draft, gains, room_to_leave=0)


def _add_what_the_genre_asks_for(draft: Draft, scores: Floats, gains: Gains) -> bool:
    """Starts with such sentences as a thread's problem and its outcome. Tells whether that is all."""
    graph, genre = draft.graph, genre_of_group(draft.graph.articles)
    must_tell = [wanted.astype(float) for wanted in genre.must_tell(graph) if wanted.any()]
    if must_tell and genre.clause_start and not (draft.told or draft.budget.ratio):
        first = int(must_tell[0].argmax())
        if draft.costs[first] > draft.room and draft.add_first_clauses(first, genre.clause_start):
            return True
    by_consensus = genre.by_consensus and graph.query is None and len(graph.articles) >= _FEWEST_VOICES
    if by_consensus:
        add_consensus(draft, scores, must_tell)
    else:
        for place, wanted in enumerate(must_tell):
            draft.add_one_of(wanted, _promises(draft, gains), share=1 / (len(must_tell) - place))
    if draft.rows:
        gains.mark_covered(gains.concepts.take(np.array(sorted(draft.rows))).columns)
    if not (by_consensus and draft.is_long_enough()):
        return False
    if draft.room_is_scarce:
        draft.room = 0  # among so many voices, what a single one adds is no consensus
    return True


def _candidates(draft: Draft, gains: Gains, most: int) -> Ints:
    """Gives, in reading order, up to `most` of the most promising sentences that could be added."""
    rows = _eligible(draft, gains)
    if len(rows) <= most and not draft.rows and not draft.told:
        return rows
    by_promise = rows[best_first(_promises(draft, gains)[rows])].tolist()
    return np.array(sorted(islice(filterfalse(draft.repeats, by_promise), most)), dtype=np.int64)


def _eligible(draft: Draft, gains: Gains) -> Ints:
    """Gives the sentences that are whole prose, fit the room, and are no asides."""
    return ((draft.grades <= DEPENDENT) & (draft.costs <= draft.room) & ~gains.is_aside).nonzero()[0]


def _promises(draft: Draft, gains: Gains) -> Floats:
    """Gives each sentence's gain for its cost."""
    cost_power = draft.knobs.tuning.search.sentence_cost_power
    return (gains.of_all() / np.maximum(draft.costs, 1) ** cost_power).round(_DIGITS)


def _add_greedily(draft: Draft, gains: Gains, room_to_leave: float) -> None:
    """Adds the most promising sentence again and again, until the room is down to `room_to_leave`.

    Gains only fall, so a sentence is weighed again only when it comes to the top of the heap.
    """
    cost_power = draft.knobs.tuning.search.sentence_cost_power
    rows = _eligible(draft, gains)
    heap = sorted(zip((-_promises(draft, gains)[rows]).tolist(), rows.tolist(), strict=True))
    entries_of = gains.concepts.by_rows()
    awaiting_previous = set()  # sentences that lean on one that is not chosen yet
    while heap and draft.room > room_to_leave:
        _, row = heapq.heappop(heap)
        if draft.costs[row] > draft.room:
            continue
        concepts, _ = entries_of(row)
        promise = round(float(gains.of_one(row, concepts) / max(draft.costs[row], 1) ** cost_power), _DIGITS)
        if heap and (-promise, row) > heap[0]:
            heapq.heappush(heap, (-promise, row))
        elif not draft.reads_well(row):
            awaiting_previous.add(row)
        elif not draft.repeats(row):
            draft.add(row)
            gains.mark_covered(concepts)
            if row + 1 in awaiting_previous:
                heapq.heappush(heap, (-np.inf, row + 1))  # to be weighed next

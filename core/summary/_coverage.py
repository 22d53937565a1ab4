"""Budgeted coverage: the set of sentences whose concepts weigh the most, or that most reviews agree on."""

import heapq
from itertools import compress, filterfalse, islice
from typing import NamedTuple

import numpy as np

from beamsum.core.genres import Genre, SearchTuning, genre_of_group
from beamsum.core.numerics import (
    DIGITS,
    Bools,
    Floats,
    Ints,
    Matrix,
    best_first,
    chained,
    for_kernels,
    kernel,
    numbered,
    sums,
    taken,
    tally,
)
from beamsum.core.summary._draft import Draft
from beamsum.core.summary._gains import Gains, find_gains
from beamsum.core.summary._ranking import Ranking
from beamsum.core.summary._repeats import like_pairs
from beamsum.core.text import DEPENDENT, STANDS_ALONE, WORD, Graph, terms_of

# A sentence's vote falls with its words, plus the padding, to this power. Short ones give the verdicts.
_LENGTH_POWER, _LENGTH_PADDING = 1.75, 5.0
_PATIENCE = 0.7  # the share of the budget that is added to a summary's length. More fills more of it
_PAIR = 2.5  # multiplies the vote for a pair of words

_PROMISE_DIGITS = 6  # of a promise, so that floating-point noise never decides a tie
_FEWEST_VOICES = 3  # documents, for there to be a consensus


def _add_consensus(draft: Draft, scores: Floats, must_tell: list[Floats]) -> None:
    """Adds one sentence of each set in `must_tell`, and then the best next one while that is a gain.

    This is for a group of reviews. Every sentence votes for its words and pairs of words, stop words too,
    since "is not" is a point. A summary is worth the votes for what it has, each counted once, over its
    length. It ends when it would only get longer, so it may leave up to half of the budget unused.
    """
    graph = draft.graph
    has, is_word = _words_and_pairs(graph)
    votes = has.transposed_times(scores * (graph.words + _LENGTH_PADDING) ** -_LENGTH_POWER)
    votes *= np.where(is_word, 1.0, _PAIR)
    votes /= max(votes.max(initial=0), np.finfo(float).tiny)
    room_in_words = draft.whole_room * graph.words.sum() / draft.total_cost

    def worths() -> tuple[float, Floats]:
        """The summary's worth as it is, and with each sentence added."""
        chosen = np.array(sorted(draft.rows), dtype=np.int64)
        is_told = np.zeros(has.width, dtype=bool)
        is_told[has.take(chosen).columns] = True
        told, length = votes[is_told].sum(), graph.words[chosen].sum() + _PATIENCE * room_in_words
        with_each = (told + has.times(np.where(is_told, 0, votes))) / (length + graph.words)
        return round(told / length, DIGITS), with_each.round(DIGITS)

    for place, wanted in enumerate(must_tell):
        draft.add_one_of(wanted, worths()[1], share=1 / (len(must_tell) - place))
    for _ in range(draft.knobs.tuning.search.searched_room):
        worth, with_each = worths()
        fits = (draft.grades == STANDS_ALONE) & (draft.costs <= draft.room) & ~_makes_no_new_point(draft)
        rows = (row for row in np.argsort(-with_each, kind="stable").tolist() if fits[row])
        best = next((row for row in rows if row not in draft.rows and not draft.repeats(row)), None)
        if best is None or (with_each[best] <= worth and draft.is_long_enough()):
            return
        draft.add(best)


def _makes_no_new_point(draft: Draft) -> Bools:
    """Says which sentences share two terms with the summary, a thing and a verdict, and have few others."""
    counts = draft.graph.counts
    is_told = np.isin(counts.columns, counts.take(np.array(sorted(draft.rows), dtype=np.int64)).columns)
    told, terms = sums(counts.rows, is_told, counts.height), np.bincount(counts.rows, minlength=counts.height)
    return (told >= 2) & (2 * told > terms)


def _words_and_pairs(graph: Graph) -> tuple[Matrix, Bools]:
    """Gives a 0/1 matrix of which sentence has which word or pair of words, and which columns are words."""
    places = (graph.tokens & WORD != 0).nonzero()[0]
    terms, rows = terms_of(graph.tokens[places]), graph.token_rows[places]
    is_pair = rows[:-1] == rows[1:]
    hashes = np.concatenate((terms, chained(terms[:-1], terms[1:])[is_pair]))
    distinct, columns = np.unique(hashes, return_inverse=True)
    rows = np.concatenate((rows, rows[1:][is_pair]))
    order = rows.argsort(kind="stable")
    uses, _ = tally(Matrix(rows[order], columns[order], np.ones(len(rows)), len(graph.doc), len(distinct)))
    return uses.with_values(np.ones(len(uses.values))), np.isin(distinct, terms)


def cover(drafts: list[Draft], rankings: list[Ranking]) -> None:
    """Fills each draft of a batch with the sentences that together gain the most.

    The search sees a bounded pool and a bounded room, so the time is in step with the text for any budget.
    """
    batch, genre = drafts[0].graph.batch, genre_of_group(drafts[0].graph.articles)
    gains = find_gains(drafts, np.concatenate([ranking.scores for ranking in rankings]))
    pool_sizes = [
        _prepare(draft, ranking.scores, gains, genre) for draft, ranking in zip(drafts, rankings, strict=True)
    ]
    rows, is_full = _candidates(drafts, gains, pool_sizes)
    chosen = _best_sets(drafts, gains, rows)
    for group, row in zip(batch.group[chosen].tolist(), chosen.tolist(), strict=True):
        drafts[group].add(row - drafts[group].graph.start)

    for draft in compress(drafts, is_full):
        if draft.room > _mean_cost(draft):  # the pool was full of repeats
            gains.mark_covered(gains.concepts.take(chosen[batch.group[chosen] == draft.graph.place]).columns)
            _add_greedily(draft, gains.of_group(draft.graph), room_to_leave=0)


def _prepare(draft: Draft, scores: Floats, gains: Gains, genre: Genre) -> int:
    """Adds what comes before the search. Gives the most candidates for it, or 0 if the draft is complete."""
    tuning, mean_cost = draft.knobs.tuning.search, _mean_cost(draft)
    if genre.must_tell and _add_what_the_genre_asks_for(draft, scores, gains.of_group(draft.graph), genre):
        return 0
    if draft.room > tuning.searched_room * mean_cost:
        _add_greedily(draft, gains.of_group(draft.graph), room_to_leave=tuning.searched_room * mean_cost)
    return int(tuning.base_pool + tuning.pool_per_room * min(draft.room / mean_cost, tuning.searched_room))


def _mean_cost(draft: Draft) -> float:
    return max(draft.total_cost / len(draft.costs), 1.0)


def _add_what_the_genre_asks_for(draft: Draft, scores: Floats, gains: Gains, genre: Genre) -> bool:
    """Starts with such sentences as a thread's problem and its outcome. Tells whether that is all."""
    graph = draft.graph
    sets = genre.must_tell(graph) if genre.must_tell else ()
    must_tell = [wanted.astype(float) for wanted in sets if wanted.any()]
    if must_tell and genre.clause_start and not (draft.told or draft.budget.ratio):
        first = int(must_tell[0].argmax())
        if draft.costs[first] > draft.room and draft.add_first_clauses(first, genre.clause_start):
            return True
    by_consensus = genre.by_consensus and graph.query is None and len(graph.articles) >= _FEWEST_VOICES
    if by_consensus:
        _add_consensus(draft, scores, must_tell)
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


def _candidates(drafts: list[Draft], gains: Gains, pool_sizes: list[int]) -> tuple[Ints, list[bool]]:
    """Gives the batch's most promising rows that could be added, and says which groups' pools they fill."""
    batch = drafts[0].graph.batch
    costs = np.concatenate([draft.costs for draft in drafts])
    grades = np.concatenate([draft.grades for draft in drafts])
    in_pool = _are_eligible(grades, costs, np.array([draft.room for draft in drafts])[batch.group], gains)
    counts = np.add.reduceat(in_pool, batch.starts, dtype=np.int64).tolist()
    for place, (draft, most) in enumerate(zip(drafts, pool_sizes, strict=True)):
        if counts[place] > most or draft.rows or draft.told:
            own = in_pool[draft.graph.rows]
            rows = own.nonzero()[0]
            by_promise = rows[best_first(_promises(draft, gains.of_group(draft.graph))[rows])].tolist()
            kept = list(islice(filterfalse(draft.repeats, by_promise), most))
            own[:], counts[place] = False, len(kept)
            own[kept] = True
    return in_pool.nonzero()[0], [0 < most == count for most, count in zip(pool_sizes, counts, strict=True)]


def _are_eligible(grades: Ints, costs: Ints, room: Ints | int, gains: Gains) -> Bools:
    """Says which sentences are whole prose, fit the room, and are no asides."""
    return (grades <= DEPENDENT) & (costs <= room) & ~gains.is_aside


def _promises(draft: Draft, gains: Gains) -> Floats:
    """Gives each sentence's gain for its cost."""
    cost_power = draft.knobs.tuning.search.sentence_cost_power
    return (gains.of_all() / np.maximum(draft.costs, 1) ** cost_power).round(_PROMISE_DIGITS)


def _add_greedily(draft: Draft, gains: Gains, room_to_leave: float) -> None:
    """Adds the most promising sentence again and again, until the room is down to `room_to_leave`.

    Gains only fall, so a sentence is weighed again only when it comes to the top of the heap.
    """
    cost_power = draft.knobs.tuning.search.sentence_cost_power
    rows = _are_eligible(draft.grades, draft.costs, draft.room, gains).nonzero()[0]
    heap = sorted(zip((-_promises(draft, gains)[rows]).tolist(), rows.tolist(), strict=True))
    entries_of = gains.concepts.by_rows()
    awaiting_previous = set()  # sentences that lean on one that is not chosen yet
    while heap and draft.room > room_to_leave:
        _, row = heapq.heappop(heap)
        if draft.costs[row] > draft.room:
            continue
        concepts, _ = entries_of(row)
        promise = round(
            float(gains.of_one(row, concepts) / max(draft.costs[row], 1) ** cost_power), _PROMISE_DIGITS
        )
        if heap and (-promise, row) > heap[0]:
            heapq.heappush(heap, (-promise, row))
        elif not draft.reads_well(row):
            awaiting_previous.add(row)
        elif not draft.repeats(row):
            draft.add(row)
            gains.mark_covered(concepts)
            if row + 1 in awaiting_previous:
                heapq.heappush(heap, (-np.inf, row + 1))  # to be weighed next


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


def _best_sets(drafts: list[Draft], gains: Gains, rows: Ints) -> Ints:
    """Gives, of these rows of a batch, the worthiest set that a beam search meets in each draft's room."""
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
    unasked = like_pairs(batch, knobs, rows)
    for draft in drafts if knobs.rewordings == "skip" else ():
        unasked += draft.index().reworded_pairs(rows)
    groups, chosen = np.arange(len(drafts)), np.zeros(len(rows), dtype=bool)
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

"""Budgeted coverage: the set of sentences whose concepts weigh the most, or that most reviews agree on."""

import heapq
from itertools import compress, filterfalse, islice

import numpy as np

from beamsum.core.genres import Genre, genre_of_group
from beamsum.core.numerics import DIGITS, Bools, Floats, Ints, Matrix, best_first, chained, sums, tally
from beamsum.core.summary._beam_search import best_sets
from beamsum.core.summary._draft import Draft
from beamsum.core.summary._gains import Gains, find_gains
from beamsum.core.summary._ranking import Ranking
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
    chosen = best_sets(drafts, gains, rows)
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
    costs, grades = (
        np.concatenate([getattr(draft, name) for draft in drafts]) for name in ("costs", "grades")
    )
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

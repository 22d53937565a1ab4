"""The few sentences that the beam search chooses among, and the rules between them, as small tables."""

from dataclasses import dataclass

import numpy as np

from beamsum.core.numerics import Bools, Floats, Ints, sums
from beamsum.core.selection._draft import Draft
from beamsum.core.selection._gains import Gains
from beamsum.core.text import DEPENDENT


@dataclass(eq=False, slots=True)
class Pool:
    """Candidates in reading order. Gains are whole numbers, so that equal sentences tie exactly."""

    # For each candidate:
    costs: Ints
    own_gains: Floats  # from its bonus and the concepts that no other candidate has, so it never falls
    obstacles: Ints  # 1 if it leans on a sentence that the draft lacks. It may join a set only at 0
    # For each candidate and each concept that two or more of them have:
    shared_gains: Floats
    left_after: Floats  # the share of the concept's weight that is left once the candidate is chosen
    # For each two candidates:
    obstacles_added: (
        Ints  # to the second, by choosing the first: 1 if it is a repeat, less 1 if it leans on it
    )
    opening_factors: Floats  # multiplies the worth of a set that opens with the earlier of the two


def build_pool(draft: Draft, gains: Gains, rows: Ints) -> Pool:
    """Tabulates what the search needs to know about these sentences."""
    own_weights, shared_weights = _split_weights(gains, rows)
    scale = gains.scale[rows]
    obstacles, obstacles_added = _obstacles(draft, rows)
    return Pool(
        costs=np.maximum(draft.costs[rows], 1),
        own_gains=np.ceil(own_weights * scale + gains.bonus[rows]),
        obstacles=obstacles,
        shared_gains=np.ceil(shared_weights * scale[:, None]),
        left_after=np.where(shared_weights > 0, gains.left_once_covered, 1.0),
        obstacles_added=obstacles_added,
        opening_factors=_opening_factors(draft, rows),
    )


def _obstacles(draft: Draft, rows: Ints) -> tuple[Ints, Ints]:
    """Counts what keeps each candidate out of an empty set, and how choosing each one changes that."""
    obstacles = np.zeros(len(rows), dtype=np.int64)
    added = _say_the_same(draft, rows).astype(np.int64)
    for place in (draft.grades[rows] == DEPENDENT).nonzero()[0].tolist():
        row = rows.item(place)
        previous = row - 1 if draft.graph.index[row] else None  # a document's first sentence has none
        if previous not in draft.rows:
            obstacles[place] = 1
            if place and rows.item(place - 1) == previous:
                added[place - 1, place] -= 1
    return obstacles, added


def _opening_factors(draft: Draft, rows: Ints) -> Floats:
    """Favours a set that opens with a document's first sentence, unless there is a query."""
    late = draft.knobs.tuning.search.late_opening if draft.graph.query is None else 1.0
    return np.where(draft.graph.position[np.minimum.outer(rows, rows)] == 0, 1.0, late)


def _split_weights(gains: Gains, rows: Ints) -> tuple[Floats, Floats]:
    """Gives each candidate's total weight of concepts that it alone has, and a table of the shared ones.

    Most concepts are in one sentence only, so this keeps the search's tables narrow.
    """
    has = gains.concepts.take(rows)
    is_shared = np.bincount(has.columns) > 1
    shared = is_shared[has.columns].nonzero()[0]
    weights, table_columns = gains.weights[has.columns], is_shared.cumsum() - 1
    table = np.zeros((len(rows), np.count_nonzero(is_shared)))
    table[has.rows[shared], table_columns[has.columns[shared]]] = weights[shared]
    weights[shared] = 0
    return sums(has.rows, weights, len(rows)), table


def _say_the_same(draft: Draft, rows: Ints) -> Bools:
    """Says, for each two of these sentences, whether a summary that lacks room should have only one."""
    repeats = draft.index()
    same = repeats.are_alike(rows)
    for a, b in np.argwhere(np.triu(same, 1)).tolist():
        same[a, b] = same[b, a] = not repeats.contrast(rows.item(a), rows.item(b))
    same.flat[:: len(rows) + 1] = True  # the diagonal
    return same

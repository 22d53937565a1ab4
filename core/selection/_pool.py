"""The few sentences that the beam search chooses among, and the rules between them, as small tables."""

from dataclasses import dataclass

import numpy as np

from beamsum.core.numerics import Bools, Floats, Ints, sums
from beamsum.core.selection._draft import Draft
from beamsum.core.selection._gains import Gains
from beamsum.core.text import DEPENDENT

_NOISE = 1e-9  # lets a cosine that should equal the threshold reach it


@dataclass(eq=False, slots=True)
class Pool:
    """Candidates in reading order. Gains are whole numbers, so that equal sentences tie exactly."""

    # For each candidate:
    costs: Ints
    own_gains: Floats  # from its bonus and the concepts that no other candidate has, so it never falls
    opening_factors: Floats  # multiplies the worth of a set that opens with it
    needs_previous: Bools  # it leans on a sentence that the draft lacks
    # For each candidate and each concept that two or more of them have:
    shared_gains: Floats
    left_after: Floats  # the share of the concept's weight that is left once the candidate is chosen
    # For each two candidates:
    repeats: Bools  # they say the same, or are the same
    precedes: Bools  # the first stands just before the second in their document


def build_pool(draft: Draft, gains: Gains, rows: Ints) -> Pool:
    """Tabulates what the search needs to know about these sentences."""
    graph = draft.graph
    own_weights, shared_weights = _split_weights(gains, rows)
    scale = gains.scale[rows]
    has_previous = graph.index[rows] > 0
    needs_previous = draft.grades[rows] == DEPENDENT
    if draft.rows:
        needs_previous &= ~(has_previous & np.isin(rows - 1, list(draft.rows)))
    late_opening = draft.knobs.tuning.search.late_opening if graph.query is None else 1.0
    return Pool(
        costs=np.maximum(draft.costs[rows], 1),
        own_gains=np.ceil(own_weights * scale + gains.bonus[rows]),
        opening_factors=np.where(graph.position[rows] == 0, 1.0, late_opening),
        needs_previous=needs_previous,
        shared_gains=np.ceil(shared_weights * scale[:, None]),
        left_after=np.where(shared_weights > 0, gains.left_once_covered, 1.0),
        repeats=_say_the_same(draft, rows),
        precedes=(rows[:, None] == rows - 1) & has_previous,
    )


def _split_weights(gains: Gains, rows: Ints) -> tuple[Floats, Floats]:
    """Gives each candidate's total weight of concepts that it alone has, and a table of the shared ones.

    Most concepts are in one sentence only, so this keeps the search's tables narrow.
    """
    has = gains.concepts.take(rows)
    is_shared = np.bincount(has.columns) > 1
    weights, shared = gains.weights[has.columns], is_shared[has.columns]
    table_columns = is_shared.cumsum() - 1
    table = np.zeros((len(rows), np.count_nonzero(is_shared)))
    table[has.rows[shared], table_columns[has.columns[shared]]] = weights[shared]
    return sums(has.rows, weights * ~shared, len(rows)), table


def _say_the_same(draft: Draft, rows: Ints) -> Bools:
    """Says, for each two of these sentences, whether a summary should have only one of them.

    That is so if their cosine is high. Between documents, which reword the same facts, less will do.
    """
    threshold, tuning = draft.knobs.redundancy, draft.knobs.tuning.repeats
    doc, vectors = draft.graph.doc[rows], draft.graph.vectors.take(rows).dense()
    cosines = vectors @ vectors.T + _NOISE
    same: Bools = cosines >= threshold
    if doc[0] != doc[-1] and threshold < 1:
        has_term = np.sign(vectors)
        in_common = has_term @ has_term.T
        in_shorter = np.minimum.outer(in_common.diagonal(), in_common.diagonal())
        are_near = cosines >= tuning.rewording_cosine * threshold
        overlap = in_common >= tuning.rewording_overlap * threshold * in_shorter
        same |= (are_near | overlap) & (in_common >= tuning.rewording_terms) & (doc != doc[:, None])
    np.fill_diagonal(same, True)
    return same

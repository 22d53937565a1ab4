"""The sentences that are most like what many people have written, for a group of reviews.

Every sentence votes for its words and pairs of words, stop words too, since "is not" is a point. A summary
is worth the votes for what it has, each counted once, over its length. It ends when it would only get
longer, so it may leave up to half of the budget unused.
"""

import numpy as np

from beamsum.core.matrices import Graph, Matrix, tally
from beamsum.core.numerics import Bools, Floats, chained, sums
from beamsum.core.selection._draft import Draft
from beamsum.core.text import STANDS_ALONE, WORD, terms_of

_DIGITS = 9  # of a worth, so that floating-point noise never decides a tie
# A sentence's vote falls with its words, plus the padding, to this power. Short ones give the verdicts.
_LENGTH_POWER, _LENGTH_PADDING = 1.75, 5.0
_PATIENCE = 0.7  # the share of the budget that is added to a summary's length. More fills more of it
_PAIR = 2.5  # multiplies the vote for a pair of words


def add_consensus(draft: Draft, scores: Floats, must_tell: list[Floats]) -> None:
    """Adds one sentence of each set in `must_tell`, and then the best next one while that is a gain."""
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
        return round(told / length, _DIGITS), with_each.round(_DIGITS)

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

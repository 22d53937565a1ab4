"""Mends a story's summary where a sentence that was passed over as a repeat is really news.

Selection keeps one of two like sentences, and it is usually the older, which has the commoner words. That is
wrong where the later one corrects it, and loses news where the two are about different things.
"""

from beamsum.core.numerics import Floats
from beamsum.core.selection._draft import Draft
from beamsum.core.selection._rivals import Rivals
from beamsum.core.selection._turns import newest_turn

_MOST_CHOSEN = 50  # that are checked, so that the time is bounded for any budget


def tell_the_latest(draft: Draft, scores: Floats) -> None:
    """Brings a finished draft up to date."""
    rivals = Rivals(draft)
    mending = _Mending(draft, scores, rivals)
    for row in rivals.corrections_of_told():
        mending.insist(row)
    turn = newest_turn(draft, rivals.times)
    if turn is not None:
        mending.insist(turn)
    for row in sorted(draft.rows, key=lambda row: (-scores[row], row))[:_MOST_CHOSEN]:
        if row in draft.rows:
            mending.check(row)


class _Mending:
    def __init__(self, draft: Draft, scores: Floats, rivals: Rivals) -> None:
        self._draft, self._graph, self._scores, self._rivals = draft, draft.graph, scores, rivals
        self._needed: set[int] = set()  # sentences that were put in here, and so should stay

    def check(self, chosen: int) -> None:
        """Replaces a chosen sentence by its latest correction, or adds its twins that may also be true."""
        for row in self._rivals.of(chosen):
            if self._rivals.replaces(row, chosen):
                self._draft.remove(chosen)
                self.insist(row, at_any_cost=True)
                return
            if self._rivals.stands_beside(row, chosen):
                self.insist(row, beside=chosen)

    def insist(self, row: int, *, beside: int | None = None, at_any_cost: bool = False) -> None:
        """Adds a sentence in place of the weakest others, if it fits with those that are needed."""
        draft, text = self._draft, self._graph.text
        kept = {other for other in draft.rows if other in self._needed or other == beside}
        if text(row) not in map(text, draft.rows):
            if not at_any_cost and draft.costs[[row, *kept]].sum() > draft.whole_room:
                return
            for weakest in sorted(draft.rows, key=lambda other: (other in kept, self._scores[other], -other)):
                if draft.costs[row] > draft.room:
                    draft.remove(weakest)
            draft.add(row)
            if draft.room < 0 and not draft.budget.ratio:
                draft.cut_to_fit()
        self._needed = (kept | {row}) & draft.rows

"""Brings a summary up to date where a later sentence corrects a chosen one.

Selection keeps one of two like sentences, and it is usually the older, which has the commoner words.
"""

from beamsum.core.numerics import Floats
from beamsum.core.records import time_of
from beamsum.core.selection._draft import Draft
from beamsum.core.selection._rivals import Rivals
from beamsum.core.selection._turns import newest_turn
from beamsum.core.text import Article

_MOST_CHOSEN = 50  # that are checked, so that the time is bounded for any budget


def tell_the_latest(draft: Draft, scores: Floats, is_story: bool) -> None:
    """Mends a finished draft. A story's articles report one event, so there any later account may correct."""
    graph = draft.graph
    if not is_story and (draft.knobs.literal or not _spans_time(graph.articles)):
        return
    rivals = Rivals(draft)
    mending = _Mending(draft, scores, rivals, is_story)
    for row in rivals.corrections_of_told():
        mending.insist(row)
    if is_story and (turn := newest_turn(draft, rivals.times)) is not None:
        mending.insist(turn)
    for row in sorted(draft.rows, key=lambda row: (-scores[row], row))[:_MOST_CHOSEN]:
        if row in draft.rows:
            mending.check(row)


def _spans_time(articles: list[Article]) -> bool:
    return len(articles) > 1 and len({time_of(each.document) for each in articles}) > 1


class _Mending:
    def __init__(self, draft: Draft, scores: Floats, rivals: Rivals, is_story: bool) -> None:
        self._draft, self._graph, self._scores, self._rivals = draft, draft.graph, scores, rivals
        self._is_story = is_story
        self._replaces = rivals.replaces if is_story else draft.index().amends
        self._needed: set[int] = set()  # sentences that were put in here, and so should stay

    def check(self, chosen: int) -> None:
        """Replaces a chosen sentence by its latest correction, or adds its twins that may also be true."""
        rivals, is_later = self._rivals, self._draft.index().is_later
        again: int | None = None  # the latest sentence that says the same, which may follow a reversal
        for row in rivals.of(chosen):
            if rivals.is_same(row, chosen):
                again = row if again is None else again
            elif (
                again is not None
                and is_later(again, row)
                and is_later(row, chosen)
                and rivals.stands_beside(row, chosen)
            ):
                return self._replace(chosen, again)
            elif self._replaces(row, chosen):
                return self._replace(chosen, row)
            elif self._is_story and rivals.stands_beside(row, chosen):
                self.insist(row, beside=chosen)

    def _replace(self, chosen: int, row: int) -> None:
        self._draft.remove(chosen)
        self.insist(row, at_any_cost=True)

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

"""Mends a story's summary where a sentence that was passed over as a repeat is really news.

Selection keeps one of two like sentences, and it is usually the older, which has the commoner words. That is
wrong where the later one corrects it, and loses news where the two are about different things.
"""

from beamsum.core.claims import Change, Claim, change_between, changes_a_figure
from beamsum.core.numerics import Floats
from beamsum.core.selection._alike import Alike
from beamsum.core.selection._draft import Draft
from beamsum.core.selection._turns import newest_turn
from beamsum.core.text import DEPENDENT

_SMALL_EDIT = 2  # terms that each of two sentences has alone; with more, one is a rewording of the other
_MOST_CHOSEN, _MOST_TOLD = 50, 200  # that are checked, so that the time is bounded for any budget


def tell_the_latest(draft: Draft, scores: Floats, times: list[str | None]) -> None:
    """Brings a finished draft up to date. `times` has the time of each of the graph's articles."""
    times_by_row = [times[doc] for doc in draft.graph.doc.tolist()]
    mending = _Mending(draft, scores, times_by_row)
    mending.add_corrections_of_told()
    turn = newest_turn(draft, times_by_row)
    if turn is not None:
        mending.insist(turn)
    for row in sorted(draft.rows, key=lambda row: (-scores[row], row))[:_MOST_CHOSEN]:
        if row in draft.rows:
            mending.check(row)


class _Mending:
    def __init__(self, draft: Draft, scores: Floats, times: list[str | None]) -> None:
        self._draft, self._graph, self._scores, self._times = draft, draft.graph, scores, times
        self._alike = Alike(draft.graph, times, usable=draft.grades <= DEPENDENT)
        self._needed: set[int] = set()  # sentences that were put in here, and so should stay

    def add_corrections_of_told(self) -> None:
        """Makes sure that readers hear of it when what they were told no longer holds."""
        told = self._draft.told[-_MOST_TOLD:]
        if not told:
            return
        entries_of = self._graph.vectorize(told).by_rows()
        for place, text in enumerate(told):
            for row in self._untold(self._alike.to_terms(entries_of(place)[0])):
                old, new = Claim(text, self._graph.language), self._claim(row)
                is_correction = change_between(old, new) is Change.CORRECTION
                if (is_correction and _is_small_edit(old, new)) or _swaps_one_term(old, new):
                    self.insist(row)
                    break

    def check(self, chosen: int) -> None:
        """Replaces a chosen sentence by its latest correction, or adds its twins that may also be true."""
        draft, doc = self._draft, self._graph.doc
        others = [row for row in self._alike.to_row(chosen) if doc[row] != doc[chosen]]
        for row in self._untold(others):
            if self._replaces(row, chosen):
                draft.remove(chosen)
                self.insist(row, at_any_cost=True)
                return
            if self._stands_beside(row, chosen):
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

    def _replaces(self, row: int, other: int) -> bool:
        """Whether a sentence is later than a like one, and says something else in its place."""
        time, other_time = self._times[row], self._times[other]
        if time is None or other_time is None or time <= other_time:
            return False
        old, new = self._claim(other), self._claim(row)
        change = change_between(old, new)
        if change is not Change.WORDING:
            # A negation in a sentence that is reworded throughout may be about something else.
            is_sure = len(old.terms - new.terms) <= _SMALL_EDIT or changes_a_figure(old, new)
            return change is Change.CORRECTION and is_sure
        if not _is_small_edit(old, new) or self._draft.costs[row] > self._draft.whole_room:
            return False
        # Openings that differ in a noun may be two events: a recall of kettles, and one of toasters.
        has_other_verb = any(word.is_verb and word.term not in new.terms for word in old.content)
        return has_other_verb or bool(self._graph.position[other])

    def _stands_beside(self, row: int, chosen: int) -> bool:
        """Whether nearly the same sentence must be told too, because nothing says which of the two holds."""
        old, new = self._claim(chosen), self._claim(row)
        change = change_between(old, new)
        if change is Change.NONE or self._replaces(chosen, row):
            return False
        if change is Change.CORRECTION:
            return _is_small_edit(old, new)
        if self._graph.position[row] or self._graph.position[chosen]:
            return False
        lost, gained = old.terms - old.names - new.terms, new.terms - new.names - old.terms
        if change is Change.SUBJECT:
            return max(len(lost), len(gained)) <= 1
        return _swaps_one_term(old, new)

    def _untold(self, rows: list[int]) -> list[int]:
        return [row for row in rows if not self._draft.was_told(row)]

    def _claim(self, row: int) -> Claim:
        return Claim(self._graph.text(row), self._graph.language)


def _is_small_edit(old: Claim, new: Claim) -> bool:
    return max(len(old.terms - new.terms), len(new.terms - old.terms)) <= _SMALL_EDIT


def _swaps_one_term(old: Claim, new: Claim) -> bool:
    return len(old.terms - new.terms) == len(new.terms - old.terms) == 1

"""Finds the sentences of a story that correct, replace or rival a given one."""

from itertools import filterfalse

from beamsum.core.claims import (
    SMALL_EDIT,
    Change,
    Claim,
    change_between,
    changes_a_figure,
    is_small_edit,
    swaps_one_term,
)
from beamsum.core.selection._alike import Alike
from beamsum.core.selection._draft import Draft
from beamsum.core.text import DEPENDENT

_MOST_TOLD = 200  # that are checked, so that the time is bounded for any story


class Rivals:
    """Compares like sentences word by word. It gives only rows that no earlier night has told."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._graph = draft, draft.graph
        self._index, self._claim = draft.index(), draft.index().claim
        self.times = self._index.times
        self._alike = Alike(draft.graph, self.times, usable=draft.grades <= DEPENDENT)

    def corrections_of_told(self) -> list[int]:
        """The sentences which say that something readers were told no longer holds."""
        told = self._draft.told[-_MOST_TOLD:]
        if not told:
            return []
        entries_of = self._graph.vectorize(told).by_rows()
        corrections = []
        for place, text in enumerate(told):
            for row in self._untold(self._alike.to_terms(entries_of(place)[0])):
                old, new = Claim(text, self._graph.language), self._claim(row)
                is_correction = change_between(old, new) is Change.CORRECTION
                if (is_correction and is_small_edit(old, new)) or swaps_one_term(old, new):
                    corrections.append(row)
                    break
        return corrections

    def of(self, row: int) -> list[int]:
        """The like sentences in other articles, the latest first."""
        doc = self._graph.doc
        return self._untold([other for other in self._alike.to_row(row) if doc[other] != doc[row]])

    def contrasting(self, chosen: int) -> list[int]:
        """The sentences of any article that state another fact in its words, less those that it overtakes."""

        def is_overtaken(row: int) -> bool:
            is_older = self._index.is_later(chosen, row)
            return is_older and change_between(self._claim(row), self._claim(chosen)) is not Change.SUBJECT

        twins = [
            row for row in self._alike.to_row(chosen) if row != chosen and self._index.contrast(row, chosen)
        ]
        return self._untold(sorted(filterfalse(is_overtaken, twins)))

    def replaces(self, row: int, other: int) -> bool:
        """Whether a sentence is later than a like one, and says something else in its place."""
        if not self._index.is_later(row, other):
            return False
        old, new = self._claim(other), self._claim(row)
        change = change_between(old, new)
        if change is not Change.WORDING:
            # A negation in a sentence that is reworded throughout may be about something else.
            is_sure = len(old.terms - new.terms) <= SMALL_EDIT or changes_a_figure(old, new)
            return change is Change.CORRECTION and is_sure
        if not is_small_edit(old, new) or self._draft.costs[row] > self._draft.whole_room:
            return False
        # Openings that differ in a noun may be two events: a recall of kettles, and one of toasters.
        shared = old.terms & new.terms
        has_other_verb = any(word.is_verb and word.term not in shared for word in old.content + new.content)
        return has_other_verb or bool(self._graph.position[other])

    def stands_beside(self, row: int, chosen: int) -> bool:
        """Whether nearly the same sentence must be told too, because nothing says which of the two holds."""
        old, new = self._claim(chosen), self._claim(row)
        change = change_between(old, new)
        if change is Change.NONE or self.replaces(chosen, row):
            return False
        if change is Change.CORRECTION:
            return is_small_edit(old, new)
        if self._graph.position[row] or self._graph.position[chosen]:
            return False
        lost, gained = old.terms - old.names - new.terms, new.terms - new.names - old.terms
        if change is Change.SUBJECT:
            return max(len(lost), len(gained)) <= 1
        return swaps_one_term(old, new)

    def is_same(self, row: int, other: int) -> bool:
        """Whether a sentence only retells another."""
        return row == other or change_between(self._claim(other), self._claim(row)) is Change.NONE

    def _untold(self, rows: list[int]) -> list[int]:
        return [row for row in rows if not self._draft.was_told(row)]

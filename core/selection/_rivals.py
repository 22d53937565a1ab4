"""Finds the sentences of a story that correct, replace or rival a given one."""

from beamsum.core.claims import Change, Claim, change_between, changes_a_figure
from beamsum.core.records import time_of
from beamsum.core.selection._alike import Alike
from beamsum.core.selection._draft import Draft
from beamsum.core.text import DEPENDENT

_SMALL_EDIT = 2  # terms that each of two sentences has alone; with more, one is a rewording of the other
_MOST_TOLD = 200  # that are checked, so that the time is bounded for any story


class Rivals:
    """Compares like sentences word by word. It gives only rows that no earlier night has told."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._graph = draft, draft.graph
        by_article = [time_of(article.document) for article in draft.graph.articles]
        self.times = [by_article[doc] for doc in draft.graph.doc.tolist()]  # of each sentence
        self._alike = Alike(draft.graph, self.times, usable=draft.grades <= DEPENDENT)
        self._claims: dict[int, Claim] = {}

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
                if (is_correction and _is_small_edit(old, new)) or _swaps_one_term(old, new):
                    corrections.append(row)
                    break
        return corrections

    def of(self, row: int) -> list[int]:
        """The like sentences in other articles, the latest first."""
        doc = self._graph.doc
        return self._untold([other for other in self._alike.to_row(row) if doc[other] != doc[row]])

    def replaces(self, row: int, other: int) -> bool:
        """Whether a sentence is later than a like one, and says something else in its place."""
        time, other_time = self.times[row], self.times[other]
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

    def stands_beside(self, row: int, chosen: int) -> bool:
        """Whether nearly the same sentence must be told too, because nothing says which of the two holds."""
        old, new = self._claim(chosen), self._claim(row)
        change = change_between(old, new)
        if change is Change.NONE or self.replaces(chosen, row):
            return False
        if change is Change.CORRECTION:
            return _is_small_edit(old, new)
        if self._graph.position[row] or self._graph.position[chosen]:
            return False
        lost, gained = old.terms - old.names - new.terms, new.terms - new.names - old.terms
        if change is Change.SUBJECT:
            return max(len(lost), len(gained)) <= 1
        return _swaps_one_term(old, new)

    def is_same(self, row: int, other: int) -> bool:
        """Whether a sentence only retells another."""
        return row == other or change_between(self._claim(other), self._claim(row)) is Change.NONE

    def _untold(self, rows: list[int]) -> list[int]:
        return [row for row in rows if not self._draft.was_told(row)]

    def _claim(self, row: int) -> Claim:
        if row not in self._claims:
            self._claims[row] = Claim(self._graph.text(row), self._graph.language)
        return self._claims[row]


def _is_small_edit(old: Claim, new: Claim) -> bool:
    return max(len(old.terms - new.terms), len(new.terms - old.terms)) <= _SMALL_EDIT


def _swaps_one_term(old: Claim, new: Claim) -> bool:
    return len(old.terms - new.terms) == len(new.terms - old.terms) == 1

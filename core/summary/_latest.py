"""Brings a summary up to date, where a later sentence corrects a chosen one or the story takes a turn.

Selection keeps one of two like sentences, and it is usually the older, which has the commoner words.
"""

from itertools import filterfalse

import numpy as np

from beamsum.core.inputs import time_of
from beamsum.core.numerics import Floats, Ints
from beamsum.core.summary._draft import Draft
from beamsum.core.text import (
    DEPENDENT,
    SMALL_EDIT,
    STANDS_ALONE,
    Change,
    Claim,
    Comparison,
    fold_word,
    words_of,
)

# A sentence is on the same fact if it has these parts of the given one's terms, and they of its own.
_OF_GIVEN, _OF_OWN, _FEWEST_SHARED = 0.6, 0.4, 2
# So many like, told, opening and chosen sentences are checked, which bounds the time for any story or budget.
_MOST_ALIKE, _MOST_TOLD, _MOST_LEADS, _MOST_CHOSEN = 12, 200, 30, 50

_FEW_LEADS = 2  # with more, a new word must be in the title too, or it is likely a new choice of words
_ON_THE_STORY = 2  # terms shared with earlier openings, or with what was told


class Rivals:
    """Compares like sentences word by word. It gives only rows that no earlier night has told."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._graph = draft, draft.graph
        self._index, self._compare = draft.index(), draft.index().compare
        self.times = self._index.times
        self._has = draft.graph.vectors.with_values(np.ones(len(draft.graph.vectors.values)))
        self._sizes = np.bincount(self._has.rows, minlength=self._has.height)

    def corrections_of_told(self) -> list[int]:
        """The sentences which say that something readers were told no longer holds."""
        told = self._draft.told[-_MOST_TOLD:]
        if not told:
            return []
        entries_of = self._graph.vectorize(told).by_rows()
        corrections = []
        for place, text in enumerate(told):
            for row in self._untold(self._with_terms(entries_of(place)[0])):
                pair = Comparison(self._index.claim_of(text), self._index.claim(row))
                if pair.swaps_one_term or (pair.is_small_edit and pair.change is Change.CORRECTION):
                    corrections.append(row)
                    break
        return corrections

    def of(self, row: int) -> list[int]:
        """The like sentences in other articles, the latest first."""
        doc = self._graph.doc
        return self._untold([other for other in self._like(row) if doc[other] != doc[row]])

    def contrasting(self, chosen: int) -> list[int]:
        """The sentences of any article that state another fact in its words, less those that it overtakes."""

        def is_overtaken(row: int) -> bool:
            is_older = self._index.is_later(chosen, row)
            return is_older and self._compare(row, chosen).change is not Change.SUBJECT

        twins = [row for row in self._like(chosen) if row != chosen and self._index.contrast(row, chosen)]
        return self._untold(sorted(filterfalse(is_overtaken, twins)))

    def replaces(self, row: int, other: int) -> bool:
        """Whether a sentence is later than a like one, and says something else in its place."""
        if not self._index.is_later(row, other):
            return False
        pair = self._compare(other, row)
        if pair.change is not Change.WORDING:
            # A negation in a sentence that is reworded throughout may be about something else.
            is_sure = len(pair.lost) <= SMALL_EDIT or pair.changes_a_figure
            return pair.change is Change.CORRECTION and is_sure
        if not pair.is_small_edit or self._draft.costs[row] > self._draft.whole_room:
            return False
        # Openings that differ in a noun may be two events: a recall of kettles, and one of toasters.
        own, words = pair.lost | pair.gained, pair.old.content + pair.new.content
        has_other_verb = any(word.is_verb and word.term in own for word in words)
        return has_other_verb or bool(self._graph.position[other])

    def stands_beside(self, row: int, chosen: int) -> bool:
        """Whether nearly the same sentence must be told too, because nothing says which of the two holds."""
        pair = self._compare(chosen, row)
        if pair.repeats or self.replaces(chosen, row):
            return False
        if pair.change is Change.CORRECTION:
            return pair.is_small_edit
        if self._graph.position[row] or self._graph.position[chosen]:
            return False
        if pair.change is Change.SUBJECT:
            return max(len(pair.lost - pair.old.names), len(pair.gained - pair.new.names)) <= 1
        return pair.swaps_one_term

    def is_same(self, row: int, other: int) -> bool:
        """Whether a sentence only retells another."""
        return row == other or self._compare(other, row).repeats

    def _like(self, row: int) -> list[int]:
        return self._with_terms(self._has.columns[self._has.rows == row])

    def _with_terms(self, columns: Ints) -> list[int]:
        """The prose that is like a sentence with these terms: the latest first, and then the nearest."""
        wanted = np.zeros(self._has.width)
        wanted[columns] = 1
        shared = self._has.times(wanted)
        least = np.maximum(max(_OF_GIVEN * len(columns), _FEWEST_SHARED), _OF_OWN * self._sizes)
        rows: list[int] = ((shared >= least) & (self._draft.grades <= DEPENDENT)).nonzero()[0].tolist()
        rows.sort(key=lambda row: (self.times[row] or "", shared[row] / self._sizes[row]), reverse=True)
        return rows[:_MOST_ALIKE]

    def _untold(self, rows: list[int]) -> list[int]:
        return [row for row in rows if not self._draft.was_told(row)]


def newest_turn(draft: Draft, times: list[str | None]) -> int | None:
    """The latest opening whose main word is new to the story, if any is. `times` are by sentence.

    "The bridge has reopened" may be too unlike the report of its closing to be compared with it word by word,
    yet too like it to be chosen beside it. What marks it is a word that nothing earlier in the story had.
    """
    graph = draft.graph
    leads: list[int] = ((graph.position == 0) & (draft.grades == STANDS_ALONE)).nonzero()[0].tolist()
    leads = sorted(leads, key=lambda row: times[row] or "")[-_MOST_LEADS:]
    if len(leads) + bool(draft.told) < 2:
        return None
    known_terms = {term for text in draft.told for term in Claim(text, graph.language).terms}
    known_text = fold_word(" ".join(draft.told))
    turns = []
    for row in leads:
        document = graph.articles[graph.doc[row]].document
        lead = Claim(graph.text(row), graph.language)
        # Only English verbs are known, and not all. Where none is, any word but a name may be the one.
        has_verb = any(word.is_verb for word in lead.content)
        new = {
            word.term
            for word in lead.content
            if (word.is_verb or not has_verb) and not word.is_capital
            if word.term not in known_terms and word.text not in known_text
        }
        in_title = any(word.term in new for word in words_of(document.title or "", graph.language))
        is_later = bool(draft.told) or (times[row] or "") > (times[leads[0]] or times[row] or "")
        is_on_the_story = len(lead.terms & known_terms) >= _ON_THE_STORY
        if new and is_later and is_on_the_story and (in_title or len(leads) <= _FEW_LEADS):
            turns.append((in_title, times[row] or "", row))
        known_terms |= lead.terms
        known_text += fold_word(f" {document.title or ''} {document.text}")
    return max(turns)[-1] if turns and not draft.was_told(max(turns)[-1]) else None


def tell_the_latest(draft: Draft, scores: Floats, is_story: bool) -> None:
    """Mends a finished draft. A story's articles report one event, so there any later account may correct."""
    articles = draft.graph.articles
    spans_time = len(articles) > 1 and len({time_of(each.document) for each in articles}) > 1
    if not is_story and (draft.knobs.literal or not spans_time):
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

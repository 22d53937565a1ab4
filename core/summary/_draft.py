"""A summary in the making, the rules that every selector keeps, and the papers' two ways to choose."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beamsum.core.numerics import Floats, best_first, places_within
from beamsum.core.summary._budget import Budget, costs_and_room, fitting_length
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._ranking import Ranking
from beamsum.core.summary._repeats import Repeats
from beamsum.core.text import (
    BOILERPLATE,
    DEPENDENT,
    FRAGMENT,
    HEADING,
    STANDS_ALONE,
    Article,
    Graph,
    Span,
    language_for,
    with_full_stop,
)

_LOOKED_BACK = 50  # sentences, so that a check takes a bounded time


class Choice(NamedTuple):
    """A chosen sentence, with why it is there and how many characters are left off its start."""

    row: int
    reason: str | None = None
    skip: int = 0


class Draft:
    """Holds the sentences chosen so far, as `rows`, and the `room` that is left in the budget's unit.

    `allowed` is the whole budget, and `whole_room` that or the whole text, whichever is less.
    `told` has the sentences of earlier digests, which are not to be repeated. Where no sentence fitted,
    `length` says how many characters of the only one are kept.
    """

    def __init__(self, graph: Graph, budget: Budget, knobs: Knobs, told: tuple[str, ...]) -> None:
        self.graph = graph
        self.budget = budget
        self.knobs = knobs
        self.told = told
        self.costs, self.allowed = costs_and_room(graph, budget)
        self.total_cost = sum(self.costs.tolist())
        self.room = self.whole_room = min(self.allowed, self.total_cost)
        self.room_is_scarce = self.room < self.total_cost // 2
        self.grades = graph.grades
        if not knobs.readable:
            self.grades = np.where(graph.grades == BOILERPLATE, BOILERPLATE, STANDS_ALONE)
        self.rows: set[int] = set()
        self.length: int | None = None
        self._shows_speakers = True
        self._composed: list[Choice] = []
        self._repeats: Repeats | None = None
        self._unindexed: list[int] = []

    def add(self, row: int) -> None:
        self.rows.add(row)
        self._unindexed.append(row)
        self.room -= self.costs.item(row)

    def compose(self, choices: list[Choice]) -> None:
        """Fills an empty draft with these sentences, to be read in this order."""
        self._composed = choices
        for choice in choices:
            self.add(choice.row)

    def choices(self) -> list[Choice]:
        """The sentences in the order that `compose` gave, or else in that of the documents."""
        return self._composed or [Choice(row) for row in sorted(self.rows)]

    def span_of(self, choice: Choice) -> Span:
        """Where the part of a chosen sentence that is kept starts and ends in its document.

        A sentence that does not read as it stands in the source is given whole.
        """
        article, index = self.graph.source_of(choice.row)
        start, end = article.spans[index].tolist()
        if article.units and article.sentence(index) != article.document.text[start:end]:
            return start, end
        return start + choice.skip, start + self.length if self.length else end

    def text(self) -> str:
        """The summary: its sentences as they read, with a label wherever the speaker changes."""
        parts: list[str] = []
        turn: tuple[Article, str | None] | None = None
        for choice in self.choices():
            article, index = self.graph.source_of(choice.row)
            before, turn = turn, (article, article.speaker(index))
            if turn != before and self._shows_speakers:
                parts.append(self.graph.label(choice.row))
            parts.append(article.sentence(index)[choice.skip : self.length])
            if self._composed and not (self.budget.bytes or self.length):  # a teaser may lack its stop
                parts[-1] = with_full_stop(parts[-1].rstrip(), language_for(self.graph.language))
        return " ".join(" ".join(parts).split())

    def tighter_budget(self) -> Budget | None:
        """The budget with which to choose again, if the joined text has more tokens than are allowed."""
        if not self.budget.tokens or not (excess := self.budget.excess(self.text())):
            return None
        used = min(int(self.costs[list(self.rows)].sum()), self.allowed)
        room = used * self.budget.tokens // (self.budget.tokens + excess)  # less by the share that was over
        return replace(self.budget, held_back=self.budget.held_back + self.allowed - room)

    def remove(self, row: int) -> None:
        """Takes a sentence out, with those that lean on it. It still counts for `repeats`."""
        while row in self.rows:
            self.rows.remove(row)
            self.room += int(self.costs[row])
            row += 1
            if row not in self.rows or self.grades[row] != DEPENDENT or not self.graph.index[row]:
                break
        self.length = None

    def cut_to_fit(self) -> None:
        """Shortens the only sentence to the budget."""
        (row,) = self.rows
        self._composed = [choice._replace(skip=0) for choice in self._composed]  # `length` is from its start
        (article, index), label = self.graph.source_of(row), self.graph.label(row)
        self.length = fitting_length(article, label + article.sentence(index), self.budget) - len(label)
        if label and self.length <= 0:  # the label would fill the budget by itself
            self._shows_speakers = False
            self.length = fitting_length(article, article.sentence(index), self.budget)
        if self.budget.tokens and not self.length:  # its first character alone has too many tokens
            self._composed = []
            self.remove(row)

    def add_first_clauses(self, row: int, clause_start: re.Pattern[str]) -> bool:
        """Fills an empty draft with the start of a sentence that is too long, if that ends with a clause."""
        article, index = self.graph.source_of(row)
        text = article.sentence(index)
        most = fitting_length(article, text, self.budget)
        ends = [found.start() for found in clause_start.finditer(text) if most / 2 <= found.start() <= most]
        if ends:
            self.add(row)
            self.length = ends[-1]
        return bool(ends)

    def was_told(self, row: int) -> bool:
        """Whether it retells a sentence of an earlier digest."""
        return bool(self.told) and self.index().was_told(row)

    def repeats(self, row: int) -> bool:
        """Whether it repeats a chosen or a told sentence. The index is built only when first asked."""
        return bool(self.rows or self.told) and row in self.index()

    def index(self) -> Repeats:
        """What compares a sentence with the chosen and the told ones."""
        self._repeats = self._repeats or Repeats(self.graph, self.knobs, self.told)
        while self._unindexed:
            self._repeats.add(self._unindexed.pop(0))
        return self._repeats

    def reads_well(self, row: int) -> bool:
        """Whether it stands alone, or follows the chosen sentence that it leans on."""
        grade = self.grades[row]
        return bool(
            grade == STANDS_ALONE or (grade == DEPENDENT and self.graph.index[row] and row - 1 in self.rows)
        )

    def fill(self, order: Iterable[int]) -> None:
        """Adds each sentence in turn that fits and is no repeat."""
        costs = self.costs.tolist()
        for row in order:
            if not self.room:
                break
            if costs[row] <= self.room and row not in self.rows and not self.repeats(row):
                self.add(row)

    def add_one_of(self, wanted: Floats, promises: Floats, share: float) -> None:
        """Adds the most wanted sentence that fits, though it be like a chosen one, as an opposite view is.

        Among equals it takes one that needs at most a share of the room, and then the most promising.
        """
        fits = (wanted > 0) & (self.grades <= DEPENDENT) & (self.costs <= self.room)
        order = np.lexsort((-promises, self.grades, self.costs > share * self.room, -wanted))
        best = next((row for row in order[fits[order]].tolist() if row not in self.rows), None)
        if best is not None:
            self.add(best)

    def finish(self, scores: Floats) -> None:
        """Lowers the bar step by step while the summary is too short, and at last cuts a sentence."""
        if self.is_long_enough():
            return
        order = best_first(scores)
        grades = self.grades[order]
        self.fill(filter(self.reads_well, order[grades <= DEPENDENT].tolist()))
        if self.budget.ratio and not self.rows:  # a share of a short text is still one whole sentence
            self._add_best(order[grades.argsort(kind="stable")].tolist())
            return
        for grade in (DEPENDENT, FRAGMENT) if not self.told else (DEPENDENT,):
            if not self.is_long_enough():
                self.fill(filter(self._has_context, order[grades == grade].tolist()))
        if not self.rows and not self.told:
            self.fill(order[grades == HEADING].tolist())
        if not self.rows:
            self._add_best(order[grades.argsort(kind="stable")].tolist())
            if self.rows:
                self.cut_to_fit()

    def add_other_facts(self, scores: Floats) -> None:
        """Gives the room that is left to the sentences that were passed over for being like a chosen one."""
        costs, grades = self.costs.tolist(), self.grades
        left = [row for row, cost in enumerate(costs) if cost <= self.room and row not in self.rows]
        for row in sorted(left, key=scores.item, reverse=True):
            can_stand = self.reads_well(row) or (grades[row] == DEPENDENT and not self.graph.position[row])
            if costs[row] <= self.room and can_stand and self.index().is_another_fact(row):
                self.add(row)

    def is_long_enough(self) -> bool:
        """Whether it has all the sentences asked for, or half of any other budget."""
        return bool(self.rows) and self.room <= (0 if self.budget.sentences else self.whole_room // 2)

    def _has_context(self, row: int) -> bool:
        """Whether it opens its document or follows a chosen sentence there, or nothing is chosen yet."""
        earlier = range(row - 1, row - 1 - min(int(self.graph.index[row]), _LOOKED_BACK), -1)
        return not self.rows or not self.rows.isdisjoint(earlier) or self.graph.position[row] == 0

    def _add_best(self, order: list[int]) -> None:
        """Adds the first sentence that is of a tolerable grade and no repeat, whether or not it fits."""
        # Where the rest was told, a heading is no news. A teaser that has nothing better may be.
        best_in_document = np.minimum.reduceat(self.grades, (self.graph.index == 0).nonzero()[0])
        worst = np.clip(best_in_document, FRAGMENT if self.told else HEADING, HEADING)[self.graph.doc]
        for row in order:
            if self.grades[row] <= worst[row] and not self.repeats(row):
                self.add(row)
                return


def by_score(drafts: list[Draft], rankings: list[Ranking]) -> None:
    """Cai et al., section 3.5: the best sentences that are not too like one already chosen."""
    for draft, ranking in zip(drafts, rankings, strict=True):
        draft.fill(filter(draft.reads_well, best_first(ranking.scores).tolist()))


def by_turns(drafts: list[Draft], rankings: list[Ranking]) -> None:
    """Each theme's best sentence, then each one's second, and so on.

    The largest theme goes first (Cai et al., section 4.1), or under a query the one with the best sentence.
    """
    for draft, ranking in zip(drafts, rankings, strict=True):
        labels, scores = ranking.labels, ranking.scores
        turns = places_within(labels, np.where(draft.grades == STANDS_ALONE, scores, -1))
        precedence = np.bincount(labels)[labels] if draft.graph.query is None else scores
        draft.fill(filter(draft.reads_well, np.lexsort((-precedence, turns)).tolist()))

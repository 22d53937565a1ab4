"""What the briefing knows of a story before it writes."""

from collections import Counter, defaultdict
from functools import cached_property

import numpy as np

from beamsum.core.inputs import outlet_of, time_of
from beamsum.core.numerics import Floats, overlaps, places_within
from beamsum.core.summary._briefing_votes import Ballot, Votes
from beamsum.core.summary._draft import Draft
from beamsum.core.summary._latest import Rivals
from beamsum.core.text import Line, Report

_MOST_READ = 12  # of the latest articles, and of the best others, so that any story takes a bounded time
_CITED_WITHIN = 3  # words, as in "according to the Courier"
_VOTING = 3  # sentences at the top of an article
_SAME_FACT, _FEWEST_SHARED = 1 / 3, 3  # a sentence bears out another if it has this share of its terms


class StoryIndex:
    """The story's `reports` in order of time, and what they show together."""

    def __init__(self, draft: Draft, scores: Floats) -> None:
        self.draft, self.scores = draft, scores
        self._reports: dict[int, Report] = {}
        self.reports = [self._report(place) for place in _worth_reading(draft, scores)]
        self._replaced: dict[int, bool] = {}

    @cached_property
    def votes(self) -> Votes:
        return Votes(list(self.ballots.values()))

    @cached_property
    def ballots(self) -> dict[Report, Ballot]:
        def ballot_of(report: Report) -> Ballot:
            lines = report.top(_VOTING) if len(self.reports) > 1 else ()
            lead = frozenset().union(*(line.claim.facts for line in lines))
            return Ballot(outlet_of(report.article.document), report.time, report.headline, lead)

        return {report: ballot_of(report) for report in self.reports}

    @cached_property
    def second_hand_and_answered(self) -> set[Report]:
        """The articles that pass on a source's report, where a later title is about that source itself.

        A source becomes the news when it withdraws its report, or adds to it. Either way the report is old.
        """
        titled = Counter(term for report in self.reports for term in report.headline.terms)

        def is_answered(report: Report) -> bool:
            cited = {term for term in _sources_cited(report) if 2 * titled[term] <= len(self.reports) + 1}
            later = (each for each in self.reports if cited and report.is_older_than(each))
            return any(cited & each.headline.terms - _sources_cited(each) for each in later)

        return set(filter(is_answered, self.reports))

    @cached_property
    def rivals(self) -> Rivals:
        return Rivals(self.draft)

    @cached_property
    def corrections(self) -> list[int]:
        """The rows which say that something readers were told no longer holds."""
        return self.rivals.corrections_of_told()

    def line(self, row: int) -> Line:
        graph = self.draft.graph
        return self._report(graph.doc.item(row)).line(graph.index.item(row))

    def cost(self, line: Line) -> int:
        """In the budget's unit."""
        return int(self.draft.costs.item(line.row))

    def is_replaced(self, line: Line) -> bool:
        """Whether a like sentence of a later article says something else in its place."""
        row, rivals = line.row, self.rivals
        if row not in self._replaced:
            self._replaced[row] = any(rivals.replaces(other, row) for other in rivals.of(row))
        return self._replaced[row]

    def witnesses(self, line: Line) -> list[Line]:
        """The sentences that bear one out: of each other article the closest, if it is close enough."""
        return list(map(self.line, self._witnesses.get(line.row, ())))

    def is_borne_out(self, line: Line, fewest: int = 1) -> bool:
        """Whether it has so many witnesses."""
        return len(self.reports) > fewest and len(self._witnesses.get(line.row, ())) >= fewest

    @cached_property
    def _witnesses(self) -> dict[int, list[int]]:
        """The rows of each sentence's witnesses, among the sentences at the top of the reports."""
        graph = self.draft.graph
        tops = (report.first_row + index for report in self.reports for index in report.top_indices)
        rows = np.array(sorted(tops), dtype=np.int64)
        shared, doc = overlaps(graph.vectors.take(rows))[1], graph.doc[rows]
        least = np.maximum(_SAME_FACT * shared.diagonal(), _FEWEST_SHARED)
        a, b = ((shared >= least[:, None]) & (doc[:, None] != doc)).nonzero()
        closest = places_within(a * len(graph.articles) + doc[b], shared[a, b]) == 0
        witnesses = defaultdict(list)
        for row, other in zip(rows[a[closest]].tolist(), rows[b[closest]].tolist(), strict=True):
            witnesses[row].append(other)
        return witnesses

    def _report(self, place: int) -> Report:
        if place not in self._reports:
            graph = self.draft.graph
            first, end = graph.doc.searchsorted([place, place + 1]).tolist()
            self._reports[place] = Report(graph.articles[place], first, self.draft.grades[first:end])
        return self._reports[place]


def _sources_cited(report: Report) -> set[int]:
    """The names that stand beside a "reported" or an "according to" in its first sentence."""
    return {
        word.term
        for line in report.top(1)
        if not line.lists.second_hand.isdisjoint(line.spellings)
        for place, mark in enumerate(line.words)
        if mark.text in line.lists.second_hand
        for word in line.words[max(place - 1, 0) : place + _CITED_WITHIN + 1]
        if word.term in line.claim.names
    }


def _worth_reading(draft: Draft, scores: Floats) -> list[int]:
    """The places of the latest articles, and of those others that have the best sentences."""
    graph = draft.graph
    best_scores = np.maximum.reduceat(scores, (graph.index == 0).nonzero()[0])
    by_time = sorted(
        range(len(graph.articles)),
        key=lambda place: (time_of(graph.articles[place].document) or "", best_scores[place]),
    )
    best_others = set(sorted(by_time[:-_MOST_READ], key=lambda place: -best_scores[place])[:_MOST_READ])
    return [place for place in by_time[:-_MOST_READ] if place in best_others] + by_time[-_MOST_READ:]

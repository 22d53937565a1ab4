"""What the briefing knows of a story before it writes."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from beamsum.core.briefing._lines import Line, Report
from beamsum.core.numerics import Floats
from beamsum.core.records import time_of
from beamsum.core.selection import Draft, Rivals, weigh_concepts

_MOST_READ = 12  # of the latest articles, and of the best others, so that any story takes a bounded time
_SAME_FACT, _FEWEST_SHARED = 1 / 3, 3  # a sentence bears out another if it has this share of its terms


class Dossier:
    """The story's `reports` in order of time, and what they show together."""

    def __init__(self, draft: Draft, scores: Floats) -> None:
        self.draft, self.scores = draft, scores
        self._reports: dict[int, Report] = {}
        self.reports = [self._report(place) for place in _worth_reading(draft, scores)]
        concepts, self._weights = weigh_concepts(draft.graph, scores, draft.told, draft.knobs.tuning.concepts)
        self._concepts_of = concepts.by_rows()
        self._witnesses: dict[int, list[Line]] = {}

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

    def worth(self, lines: Iterable[Line], beyond: Iterable[Line] = ()) -> float:
        """The weight of the words and pairs of words that these sentences have, and the others lack."""
        return float(self._weights[list(self._concepts(lines) - self._concepts(beyond))].sum())

    def witnesses(self, line: Line) -> list[Line]:
        """The sentences that bear one out: of each other article the closest, if it is close enough."""
        if line.row not in self._witnesses:
            least = max(_SAME_FACT * len(line.terms), _FEWEST_SHARED)
            closest = (
                max(report.top, key=lambda other: len(line.terms & other.terms))
                for report in self.reports
                if report is not line.report and report.top
            )
            self._witnesses[line.row] = [other for other in closest if len(line.terms & other.terms) >= least]
        return self._witnesses[line.row]

    def _concepts(self, lines: Iterable[Line]) -> set[int]:
        return {concept for line in lines for concept in self._concepts_of(line.row)[0].tolist()}

    def _report(self, place: int) -> Report:
        if place not in self._reports:
            self._reports[place] = Report(self.draft, place)
        return self._reports[place]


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

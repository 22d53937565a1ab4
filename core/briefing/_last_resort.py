"""The opening of a story in which no sentence makes a good lead. Its news is still told."""

from itertools import islice

from beamsum.core.briefing._dossier import Dossier
from beamsum.core.briefing._junk import is_in_a_digression, is_junk
from beamsum.core.briefing._lines import Line
from beamsum.core.briefing._references import dangles
from beamsum.core.briefing._stale import is_stale
from beamsum.core.numerics import best_first
from beamsum.core.text import DEPENDENT, FRAGMENT, HEADING

_MOST_TRIED = 200  # untold sentences, so that the time is bounded for any story


def last_resort(dossier: Dossier) -> list[Line]:
    """A correction of what was told, or else the least bad sentence that has not been told, if any."""
    if dossier.corrections:
        return [dossier.line(dossier.corrections[0])]
    draft = dossier.draft
    rows = (
        row
        for row in best_first(dossier.scores).tolist()
        if draft.grades[row] <= HEADING and not draft.was_told(row)
    )
    lines = [dossier.line(row) for row in islice(rows, _MOST_TRIED)]
    if draft.told:
        lines = [line for line in lines if _may_be_news(line)]
    return [min(lines, key=lambda line: _faults(line, dossier))] if lines else []


def _may_be_news(line: Line) -> bool:
    """Where the rest was told, a heading or a gallery is no news. A teaser that has nothing better may be."""
    worst = max(FRAGMENT, line.report.article.grades.min())
    return line.grade <= worst and not is_in_a_digression(line)


def _faults(line: Line, dossier: Dossier) -> tuple[int, ...]:
    """What speaks against it, the gravest first."""
    return (
        max(line.grade, DEPENDENT),
        is_junk(line),
        is_stale(line, line, dossier),
        line.cost > dossier.draft.room,
        line.report.is_past_beside(dossier.reports[-1]),
        line.terms.isdisjoint(line.report.headline.terms),
        not line.opens_article and dangles(line, []),
        line.index,
    )

"""The order in which a briefing is read, and why each of its sentences is there."""

from beamsum.core.briefing._lines import Line
from beamsum.core.briefing._references import dangles
from beamsum.core.selection import Choice

LEAD, CORRECTION, OTHER_ACCOUNT, ON_THE_QUERY = "lead", "correction", "other account", "query"
NEW_FIGURE, DETAIL, REACTION, PAST = "new figure", "detail", "reaction", "background"
_ORDER = (LEAD, CORRECTION, OTHER_ACCOUNT, ON_THE_QUERY, NEW_FIGURE, DETAIL, REACTION, PAST)


def arrange(lines: list[Line], given: dict[int, str]) -> list[Choice]:
    """The run as its writer had it, with each other sentence among those of its kind.

    `lines` open with the lead and its run. `given` has the reasons that are already known, by row.
    """
    reasons = {
        line.row: given.get(line.row) or _reason(line, lines[:place]) for place, line in enumerate(lines)
    }
    own = sorted((line for line in lines[1:] if line.report is lines[0].report), key=lambda line: line.index)
    others = [line for line in lines[1:] if line not in own]
    ordered = [lines[0], *own]
    for line in others:
        ordered.insert(_place_for(line, ordered, reasons), line)
    return [Choice(line.row, reasons[line.row], line.skip) for line in ordered]


def _place_for(line: Line, ordered: list[Line], reasons: dict[int, str]) -> int:
    """The end, or else before the sentences there that matter less. Only a correction interrupts the run."""
    rank = _ORDER.index(reasons[line.row])
    place = len(ordered)
    for earlier in range(len(ordered) - 1, 0, -1):
        other = ordered[earlier]
        is_of_the_run = other.report is ordered[0].report and reasons[other.row] != PAST
        if _ORDER.index(reasons[other.row]) <= rank or (is_of_the_run and rank >= _ORDER.index(NEW_FIGURE)):
            break
        if _can_stand_at(earlier, line, ordered):
            place = earlier
    return place


def _can_stand_at(place: int, line: Line, ordered: list[Line]) -> bool:
    """Whether it can be read there, and does not part a sentence from the one that it leans on."""
    before = ordered[:place]
    return not dangles(line, before, borrowed=True) and not dangles(
        ordered[place], [*before, line], borrowed=True
    )


def _reason(line: Line, earlier: list[Line]) -> str:
    if not earlier:
        return LEAD
    looks_back = bool(line.spellings & line.lists.background)
    if looks_back or line.report.is_past_beside(earlier[0].report) or _names_an_earlier_year(line):
        return PAST
    if line.has_quotation:
        return REACTION
    return NEW_FIGURE if line.figures.difference(*(each.figures for each in earlier)) else DETAIL


def _names_an_earlier_year(line: Line) -> bool:
    time = line.report.time
    return time is not None and any(year < time.year for year in line.years)

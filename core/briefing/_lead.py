"""The sentences that could open the briefing: those on the story's latest main event."""

import math
from collections import Counter

from beamsum.core.briefing._dossier import Dossier
from beamsum.core.briefing._lines import Line, Report
from beamsum.core.briefing._openings import best_put, opening, shared_with_title, tells_its_title
from beamsum.core.selection import newest_turn

_GOOD_LEAD = 0.7  # of the best opening's aptness; with less, an opening does not lead
_ON_THE_STORY = 0.5  # and with less than this, it is a sidelight
_FEWEST_TO_TELL_MAIN = 5  # fewer articles cannot show that the latest is only a sidelight
_USUAL_LENGTH = 10  # terms that are added to each length, so that a very short sentence gains little
_MOST_LEADS = 8


def find_leads(dossier: Dossier) -> list[Line]:
    """A few sentences, each from another article, that stand alone and tell the latest main event."""
    openings = [line for report in dossier.reports if (line := opening(report, dossier))]
    openings = _telling_their_titles(openings, dossier)
    turn = _turn_without_a_lead(openings, dossier)
    if turn or not openings:
        return [turn] if turn else []
    leads = best_put(_of_the_latest_event(openings, dossier))
    of_their_days = [
        each for each in dossier.reports if any(each.is_of_one_day_with(lead.report) for lead in leads)
    ]
    event = _event(of_their_days)
    leads.sort(key=lambda line: -_aptness(line, event))
    least = _GOOD_LEAD * _aptness(leads[0], event)
    return [line for line in leads[:_MOST_LEADS] if _aptness(line, event) >= least]


def _telling_their_titles(openings: list[Line], dossier: Dossier) -> list[Line]:
    """Those that do. If the day of most articles has none, its openings that have a term of their title."""
    telling = list(filter(tells_its_title, openings)) or openings
    if any(_has_company(line, dossier) for line in telling):
        return telling
    return [
        line
        for line in openings
        if line in telling or (_has_company(line, dossier) and shared_with_title(line))
    ]


def _turn_without_a_lead(openings: list[Line], dossier: Dossier) -> Line | None:
    """The newest turn of a small story, if all good openings are older. A poor lead beats an outdated one."""
    is_small = len(dossier.reports) < _FEWEST_TO_TELL_MAIN
    row = newest_turn(dossier.draft, dossier.rivals.times) if is_small else None
    if row is None:
        return None
    turn = dossier.line(row)
    if not all(line.report.is_older_than(turn.report) for line in openings):
        return None
    return opening(turn.report, dossier) or (turn if openings else None)


def _of_the_latest_event(openings: list[Line], dossier: Dossier) -> list[Line]:
    """Those of the day on which the story last moved, or all that are on it if nothing shows that day.

    In a story of many articles, a late sidelight does not count.
    """
    event = _event(dossier.reports)
    least = _ON_THE_STORY * max(_aptness(line, event) for line in openings)
    is_small = len(dossier.reports) < _FEWEST_TO_TELL_MAIN
    on_the_story = [
        line for line in openings if is_small or _aptness(line, event) >= least or _has_company(line, dossier)
    ]
    since_turn = _since_the_newest_turn(on_the_story, dossier)
    moves = [
        line for line in on_the_story if is_small or line in since_turn or _has_a_new_title(line, dossier)
    ]
    if not moves:
        return on_the_story
    return [line for line in since_turn or on_the_story if line.report.is_of_one_day_with(moves[-1].report)]


def _has_company(line: Line, dossier: Dossier) -> bool:
    """Whether most of the articles are of its day, so that it is no late sidelight."""
    return 2 * sum(map(line.report.is_of_one_day_with, dossier.reports)) > len(dossier.reports)


def _has_a_new_title(line: Line, dossier: Dossier) -> bool:
    """Whether it and its title have a term that no title of an earlier day has."""
    earlier = (report.headline.terms for report in dossier.reports if report.is_past_beside(line.report))
    return bool((line.terms & line.report.headline.terms).difference(*earlier))


def _since_the_newest_turn(openings: list[Line], dossier: Dossier) -> list[Line]:
    """Those that are no older than the story's newest turn, if it has taken one."""
    # A rewording that is taken for a turn does no harm here: it is as good a lead as any.
    turn = newest_turn(dossier.draft, dossier.rivals.times, few_leads=_FEWEST_TO_TELL_MAIN - 1)
    if turn is None:
        return []
    return [line for line in openings if not line.report.is_older_than(dossier.line(turn).report)]


def _event(reports: list[Report]) -> Counter[int]:
    """How many of the articles have each term in their title or first sentence."""
    return Counter(term for report in reports for term in report.subject)


def _aptness(line: Line, event: Counter[int]) -> float:
    """How much of the event a sentence and its title tell, for their length. Their own votes do not count."""
    terms = line.terms | line.report.headline.terms
    votes = sum(max(event[term] - 1, 0) for term in terms)
    return votes / math.sqrt(len(terms) + _USUAL_LENGTH)

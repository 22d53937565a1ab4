"""The sentences that could open the briefing."""

import math
from collections import Counter
from itertools import islice

from beamsum.core.briefing._dossier import Dossier
from beamsum.core.briefing._facts import is_on_its_article
from beamsum.core.briefing._junk import is_junk
from beamsum.core.briefing._lines import Line, Report
from beamsum.core.briefing._references import dangles, opens_with_a_known_thing, shortens_a_name_of
from beamsum.core.briefing._stale import is_stale
from beamsum.core.selection import newest_turn

_DEPTH = 5  # an article has told its news within so many sentences
_NEARLY_AS_APT = 0.6  # of a later sentence's title terms; with so many, an earlier one opens the article
# How well an opening must tell the event, beside the best opening.
_GOOD_LEAD, _ON_THE_STORY = 0.7, 0.5
_FEWEST_TO_TELL_MAIN = 5  # fewer articles cannot show that the latest is only a sidelight
_OF_ITS_TITLE, _FEWEST_OF_TITLE = 0.25, 2  # the share of a title's terms that its news has, and their number
_USUAL_LENGTH = 10  # terms that are added to each length, so that a very short sentence gains little
_MOST_LEADS = 8


def find_leads(dossier: Dossier) -> list[Line]:
    """A few sentences, each from another article, that stand alone and tell the latest main event."""
    openings = [line for report in dossier.reports if (line := _opening(report, dossier))]
    openings = [line for line in openings if _tells_its_title(line)] or openings
    turn = _turn_without_a_lead(openings, dossier)
    if turn or not openings:
        return [turn] if turn else []
    leads = _of_the_latest_event(openings, dossier)
    leads = [line for line in leads if _is_as_written(line)] or leads
    leads = [line for line in leads if not shortens_a_name_of(line, leads)] or leads
    of_their_days = [
        each for each in dossier.reports if any(each.is_of_one_day_with(lead.report) for lead in leads)
    ]
    event = _event(of_their_days)
    leads.sort(key=lambda line: -_aptness(line, event))
    least = _GOOD_LEAD * _aptness(leads[0], event)
    return [line for line in leads[:_MOST_LEADS] if _aptness(line, event) >= least]


def _turn_without_a_lead(openings: list[Line], dossier: Dossier) -> Line | None:
    """The newest turn of a small story, if all good openings are older. A poor lead beats an outdated one."""
    row = newest_turn(dossier.draft, dossier.rivals.times)
    if row is None or len(dossier.reports) >= _FEWEST_TO_TELL_MAIN:
        return None
    turn = dossier.line(row)
    if not all(line.report.is_older_than(turn.report) for line in openings):
        return None
    return _opening(turn.report, dossier) or (turn if openings else None)


def _of_the_latest_event(openings: list[Line], dossier: Dossier) -> list[Line]:
    """Those of the day on which the story last moved, or all that are on it if nothing shows that day.

    In a story of many articles, a late sidelight does not count.
    """
    event = _event(dossier.reports)
    least = _ON_THE_STORY * max(_aptness(line, event) for line in openings)
    is_small = len(dossier.reports) < _FEWEST_TO_TELL_MAIN
    on_the_story = [line for line in openings if is_small or _aptness(line, event) >= least]
    since_turn = _since_the_newest_turn(on_the_story, dossier)
    moves = [
        line for line in on_the_story if is_small or line in since_turn or _has_a_new_title(line, dossier)
    ]
    if not moves:
        return on_the_story
    return [line for line in since_turn or on_the_story if line.report.is_of_one_day_with(moves[-1].report)]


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
    return Counter(
        term
        for report in reports
        for term in report.headline.terms.union(*(line.terms for line in report.top[:1]))
    )


def _aptness(line: Line, event: Counter[int]) -> float:
    """How much of the event a sentence and its title tell, for their length. Their own votes do not count."""
    terms = line.terms | line.report.headline.terms
    votes = sum(max(event[term] - 1, 0) for term in terms)
    return votes / math.sqrt(len(terms) + _USUAL_LENGTH)


def _opening(report: Report, dossier: Dossier) -> Line | None:
    """The first sentence that tells an article's news and needs nothing before it. A teaser does not."""
    lines = [line for line in islice(report.prose(), _DEPTH) if not is_junk(line) and is_on_its_article(line)]
    lines = [line.without_connective() or line for line in lines]
    lines = [line for line in lines if line is lines[0] or not opens_with_a_known_thing(line)]
    lines = [line for line in lines if _can_open(line, dossier)]
    least = _NEARLY_AS_APT * max(map(_shared_with_title, lines), default=0)
    return next((line for line in lines if _shared_with_title(line) >= least), None)


def _is_as_written(line: Line) -> bool:
    """Whether its writer put it first, and did not count on the title to say what "the tanker" is."""
    above = [each for each in line.report.top if each.index < line.index]
    is_first = all(map(is_junk, above)) or above[0].text == line.text  # a page may show its lead twice
    return is_first and not opens_with_a_known_thing(line)


def _shared_with_title(line: Line) -> int:
    return len(line.terms & line.report.headline.terms)


def _tells_its_title(line: Line) -> bool:
    """Whether it has the news that its title names. With no title, only the first sentence is trusted to."""
    title = line.report.headline.terms
    if len(title) < _FEWEST_OF_TITLE:
        return line.opens_article
    return _shared_with_title(line) >= max(_OF_ITS_TITLE * len(title), _FEWEST_OF_TITLE)


def _can_open(line: Line, dossier: Dossier) -> bool:
    """Whether it fits, stands alone, still holds and has not been told."""
    draft = dossier.draft
    return (
        line.cost <= draft.room
        and line.is_tensed
        and not dangles(line, [])
        and not draft.was_told(line.row)
        and not is_stale(line, line, dossier)
    )

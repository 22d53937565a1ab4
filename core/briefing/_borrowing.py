"""Which sentences of other articles could earn a place beside a lead.

A sentence from the middle of an article takes that article's event for granted. So it is borrowed only from
an article on the lead's own event, whose opening in turn would be a repeat. Of an article on another event,
it is the opening that can be borrowed. Background, which many articles tell, can come from any.
"""

from datetime import timedelta
from itertools import filterfalse

from beamsum.core.briefing._dossier import Dossier
from beamsum.core.briefing._lines import Line, Report
from beamsum.core.briefing._stale import may_be_overtaken

_SAME_EVENT = 0.35  # the kinship of two articles on one event
_ONE_EVENT = timedelta(days=2)  # further apart, like articles may be on two events of one kind
_ONE_CHAPTER = timedelta(days=30)  # further apart, nothing of one can be trusted beside the other
_WIDELY_TOLD = 3  # other articles that bear a fact out
_FEWEST_WORDS = 12  # a shorter sentence seldom means much away from its neighbours
_TEASER = 3  # sentences; an article with no more has too few to be choosy among


def facts_of_others(lead: Line, dossier: Dossier) -> list[Line]:
    """The sentences that may be borrowed, if they turn out to add something."""
    reports = [each for each in dossier.reports if _are_within(_ONE_CHAPTER, each, lead.report)]
    return [
        line.without_connective
        for report in reports
        if report.article.language == lead.language
        for line in _facts_of(report, lead, dossier)
        if not may_be_overtaken(line, lead, dossier) and line.is_tensed
    ]


def is_background(line: Line, dossier: Dossier) -> bool:
    """Whether several articles tell it, on more than one day, and it is not about its own title's event."""
    if line.terms & line.report.headline.terms - line.claim.names:
        return False
    return dossier.is_borne_out(line, _WIDELY_TOLD) and any(
        not each.report.is_of_one_day_with(line.report) for each in dossier.witnesses(line)
    )


def _facts_of(report: Report, lead: Line, dossier: Dossier) -> list[Line]:
    if report is lead.report:
        return [line for line in _background_in(report, dossier) if line.index > lead.index]
    is_same_day = report.is_of_one_day_with(lead.report)
    is_same_event = _kinship(report, lead) >= _SAME_EVENT
    if is_same_event and is_same_day:
        rest = filterfalse(_is_an_opening, _long_enough_in(report))
        return [line for line in rest if _is_a_teaser(report) or dossier.is_borne_out(line)]
    if is_same_event and _are_within(_ONE_EVENT, report, lead.report):
        rest = filterfalse(_is_an_opening, _long_enough_in(report))
        return [line for line in rest if dossier.is_borne_out(line, _WIDELY_TOLD)]
    background = list(filterfalse(_is_an_opening, _background_in(report, dossier)))
    if is_same_event or is_same_day:  # on one day, leads that share few words still tell one event
        return background
    openings = filter(_is_an_opening, _long_enough_in(report))
    return [line for line in openings if dossier.is_borne_out(line)] + background


def _background_in(report: Report, dossier: Dossier) -> list[Line]:
    """Its background. A story of few articles, or of one day, can have none, and need not be read for it."""
    if len(dossier.reports) <= _WIDELY_TOLD or all(map(report.is_of_one_day_with, dossier.reports)):
        return []
    return [line for line in _long_enough_in(report) if is_background(line, dossier)]


def _long_enough_in(report: Report) -> list[Line]:
    is_teaser = _is_a_teaser(report)
    return [line for line in report.top() if is_teaser or len(line.words) >= _FEWEST_WORDS]


def _is_a_teaser(report: Report) -> bool:
    return len(report.top_indices) <= _TEASER


def _is_an_opening(line: Line) -> bool:
    return line.opens_article or line.tells_its_title_again


def _are_within(span: timedelta, report: Report, other: Report) -> bool:
    return not report.time or not other.time or abs(report.time - other.time) <= span


def _kinship(report: Report, lead: Line) -> float:
    """The share of terms that an article has in common with the lead's, in title and opening."""
    ours, theirs = lead.terms | lead.report.headline.terms, report.subject
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)

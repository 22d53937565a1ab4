"""Which sentences of other articles could earn a place beside a lead.

A sentence from the middle of an article takes that article's event for granted. So it is borrowed only from
an article on the lead's own event, whose opening in turn would be a repeat. Of an article on another event,
it is the opening that can be borrowed. Background, which many articles tell, can come from any.
"""

from datetime import timedelta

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
    reports = [each for each in dossier.reports if each.top and _are_within(_ONE_CHAPTER, each, lead.report)]
    return [
        line.without_connective() or line
        for report in reports
        if report.article.language == lead.language
        for line in _facts_of(report, lead, dossier)
        if line.is_tensed and not may_be_overtaken(line, lead, dossier)
    ]


def is_background(line: Line, dossier: Dossier) -> bool:
    """Whether several articles tell it, on more than one day, and it is not about its own title's event."""
    witnesses = dossier.witnesses(line)
    is_of_its_event = bool(line.terms & line.report.headline.terms - line.claim.names)
    return (
        not is_of_its_event
        and len(witnesses) >= _WIDELY_TOLD
        and any(not each.report.is_of_one_day_with(line.report) for each in witnesses)
    )


def _facts_of(report: Report, lead: Line, dossier: Dossier) -> list[Line]:
    is_teaser = len(report.top) <= _TEASER
    lines = [line for line in report.top if is_teaser or len(line.words) >= _FEWEST_WORDS]
    if report is lead.report:
        return [line for line in lines if line.index > lead.index and is_background(line, dossier)]
    openings = [line for line in lines if line.opens_article or line.tells_its_title_again]
    rest = [line for line in lines if line not in openings]
    is_same_day = report.is_of_one_day_with(lead.report)
    is_same_event = _kinship(report, lead) >= _SAME_EVENT
    if is_same_event and is_same_day:
        return [line for line in rest if is_teaser or dossier.witnesses(line)]
    if is_same_event and _are_within(_ONE_EVENT, report, lead.report):
        return [line for line in rest if len(dossier.witnesses(line)) >= _WIDELY_TOLD]
    background = [line for line in rest if is_background(line, dossier)]
    if is_same_event or is_same_day:  # on one day, leads that share few words still tell one event
        return background
    return [line for line in openings if dossier.witnesses(line)] + background


def _are_within(span: timedelta, report: Report, other: Report) -> bool:
    return not report.time or not other.time or abs(report.time - other.time) <= span


def _kinship(report: Report, lead: Line) -> float:
    """The share of terms that an article has in common with the lead's, in title and opening."""
    ours, theirs = lead.terms | lead.report.headline.terms, report.top[0].terms | report.headline.terms
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)

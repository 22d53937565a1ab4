"""Which sentences of other articles could earn a place beside a lead.

A sentence from the middle of an article takes that article's event for granted. So it is borrowed only from
an article on the lead's own event, whose opening in turn would be a repeat. Of an article on another event,
it is the opening that can be borrowed.
"""

from collections.abc import Iterator
from datetime import timedelta

from beamsum.core.briefing._dossier import Dossier
from beamsum.core.briefing._lines import Line, Report
from beamsum.core.briefing._stale import may_be_overtaken

_SAME_EVENT = 0.35  # the share of terms that two articles on one event have in common, in title and opening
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


def _facts_of(report: Report, lead: Line, dossier: Dossier) -> Iterator[Line]:
    is_same_day = report.is_of_one_day_with(lead.report)
    is_same_event = _kinship(report, lead) >= _SAME_EVENT
    is_teaser = len(report.top) <= _TEASER
    for line in report.top:
        if (len(line.words) < _FEWEST_WORDS and not is_teaser) or (
            report is lead.report and line.index <= lead.index
        ):
            continue
        if line.opens_article or line.tells_its_title_again:
            may_be_borrowed = not is_same_event and not is_same_day and bool(dossier.witnesses(line))
        elif is_same_event and _are_within(_ONE_EVENT, report, lead.report) and report is not lead.report:
            may_be_borrowed = (is_teaser and is_same_day) or len(dossier.witnesses(line)) >= (
                1 if is_same_day else _WIDELY_TOLD
            )
        else:
            may_be_borrowed = is_background(line, dossier)
        if may_be_borrowed:
            yield line


def _are_within(span: timedelta, report: Report, other: Report) -> bool:
    return not report.time or not other.time or abs(report.time - other.time) <= span


def _kinship(report: Report, lead: Line) -> float:
    ours, theirs = lead.terms | lead.report.headline.terms, report.top[0].terms | report.headline.terms
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)

"""Whether a sentence is out of date."""

from datetime import datetime
from itertools import pairwise

from beamsum.core.briefing._dossier import Dossier
from beamsum.core.briefing._lines import Line, Report, counts_in
from beamsum.core.claims import Claim, Figure

_DAYS_IN_A_WEEK = 7
_SAME_SUBJECT = 3  # terms
_OPENING = 3  # sentences in which an article gives its main figures


def is_stale(line: Line, lead: Line, dossier: Dossier) -> bool:
    """Whether a later article replaces it, or its "today" would be taken for another day."""
    written, told, latest = line.report.time, lead.report.time, dossier.reports[-1].time
    if written and told and misleads(line.claim, written, told):
        return True
    if not written or not latest or written >= latest:
        return False
    return (
        (written.date() != latest.date() and _names_a_relative_day(line.claim))
        or _has_an_old_figure(line, dossier)
        or dossier.is_replaced(line)
    )


def misleads(claim: Claim, written: datetime, read: datetime) -> bool:
    """Whether its "yesterday", "on Monday" or "next month" would be taken for another time."""
    if written.date() == read.date():
        return False
    if _names_a_relative_day(claim):
        return True
    if abs((read - written).days) >= _DAYS_IN_A_WEEK and any(
        word.is_time and word.text.endswith("day") for word in claim.words
    ):
        return True
    relative = claim.lists.this_last_next
    if relative.isdisjoint(claim.spellings):
        return False
    words = [word.text for word in claim.words]
    beside = {word for pair in pairwise(words) if not relative.isdisjoint(pair) for word in pair}
    periods = zip(claim.lists.periods, _periods(written), _periods(read), strict=False)
    return any(then != now and not beside.isdisjoint(names) for names, then, now in periods)


def may_be_overtaken(line: Line, lead: Line, dossier: Dossier) -> bool:
    """Whether it is from an earlier day than the lead, and nothing shows that it is still so.

    What had already happened stays true, but that shows only where the language lists its tenses.
    """
    if not line.report.is_past_beside(lead.report):
        return False
    voice = {word.text for word in line.own_words}
    if not line.lists.future or not voice.isdisjoint(line.lists.future):
        return True
    is_told_again = any(not each.report.is_past_beside(lead.report) for each in dossier.witnesses(line))
    return not is_told_again and not voice.isdisjoint(line.lists.present)


def _names_a_relative_day(claim: Claim) -> bool:
    return not claim.lists.relative_days.isdisjoint(claim.spellings)


def _periods(time: datetime) -> tuple[object, ...]:
    """Its day, week, month and year."""
    return time.date(), time.isocalendar()[:2], (time.year, time.month), time.year


def _has_an_old_figure(line: Line, dossier: Dossier) -> bool:
    """Whether a later article opens with another figure in its place, and none since then gives it again."""
    figures = counts_in(line.claim)
    for report in reversed(dossier.reports):
        if not figures or not line.report.is_older_than(report):
            break
        figures = [figure for figure in figures if figure.text not in report.figures]
        if any(_is_replaced(figure, line, report) for figure in figures):
            return True
    return False


def _is_replaced(old: Figure, line: Line, later: Report) -> bool:
    def new_in(claim: Claim) -> list[Figure]:
        return [figure for figure in counts_in(claim) if figure.text not in line.report.figures]

    # A title has room for the main figure alone, so two titles' figures count the same thing.
    if any(old.text == figure.text for figure in counts_in(line.report.headline)) and new_in(later.headline):
        return True
    return any(
        len(claim.terms & line.terms) >= _SAME_SUBJECT and any(map(old.counts_the_same_as, new_in(claim)))
        for claim in (later.headline, *(each.claim for each in later.top(_OPENING)))
    )

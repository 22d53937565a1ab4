"""A night's time, taken from its articles' dates."""

from dataclasses import replace
from itertools import pairwise

from beamsum.core.inputs import LONGEST_GAP, SLACK, is_clock_zero
from beamsum.core.news._vectors import day_of
from beamsum.core.summary import Group

_FEW = 0.05  # of the articles, or else one


def newest_credible(days: list[tuple[str, int]], now: str) -> str | None:
    """The latest date but for those that cannot be right. `days` has each day's latest date and its count.

    A few are mistakes if they follow the rest by a long gap, and by more than the rest span.
    The clock, `now`, only rules dates out, and only where that leaves some, so a rerun gives the same time.
    """
    latest = max(days, default=("", 0))[0]
    days = sorted(day for day in days if not is_clock_zero(day[0], latest))
    past = [(date, count) for date, count in days if day_of(date) <= day_of(now) + SLACK]
    days = past or (days if sum(count for _, count in days) > 1 else [])
    total, later = sum(count for _, count in days), 0
    newest = days[-1][0] if days else None
    for (before, _), (after, count) in reversed(list(pairwise(days))):
        later += count
        if later > max(_FEW * total, 1) or 2 * later >= total:
            break
        if day_of(after) - day_of(before) > max(LONGEST_GAP, day_of(before) - day_of(days[0][0])):
            newest = before
    return newest


def is_ahead(date: str | None, night: str | None) -> bool:
    """Whether a date is too far after the night's time to be right. With no time, no date was credible."""
    return date is not None and (night is None or day_of(date) > day_of(night) + SLACK)


def without_dates_ahead(group: Group, night: str | None) -> Group:
    """The group with each article whose date cannot be right as an undated one."""
    articles = [
        replace(each, document=replace(each.document, published=None, updated=None))
        if (date := each.document.published) and (is_ahead(date, night) or is_clock_zero(date, night or ""))
        else each
        for each in group.articles
    ]
    return replace(group, articles=articles)

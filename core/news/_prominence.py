"""A night's time, taken from its articles' dates, and how high a story stands at that time."""

import math
from dataclasses import replace
from itertools import pairwise

from beamsum.core.inputs import LONGEST_GAP, SLACK, is_clock_zero, outlet_of
from beamsum.core.news._vectors import day_of
from beamsum.core.summary import Group
from beamsum.schemas import Source, Summary

_FEW = 0.05  # of the articles, or else one

_COPY_WEIGHT = 0.25
_AGE_OF_UNDATED = 1.0  # days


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


def prominence(row: Summary, night: str | None) -> float:
    """Breadth times freshness. Days of age take away less and less."""
    newest = max((document.published for document in row.documents if document.published), default=None)
    age = max(day_of(night) - day_of(newest), 0) if night and newest else _AGE_OF_UNDATED
    return breadth(row.documents) / (1 + age)


def breadth(documents: list[Source]) -> float:
    """How widely a story is reported. An outlet's further articles add less and less."""
    articles: dict[str, float] = {}
    for document in documents:
        outlet = outlet_of(document) or document.id
        articles[outlet] = articles.get(outlet, 0) + (_COPY_WEIGHT if document.duplicate_of else 1)
    return sum(map(math.sqrt, articles.values()))

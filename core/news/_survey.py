"""What a night's articles show as a whole: its time, its blocked pages, and each outlet's habits.

A habit is a sentence that an outlet repeats in unrelated articles, its furniture, or a title that it prints
daily. Finding them needs no word list, and so holds in every language and on every site.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from beamsum.core.inputs import LONGEST_GAP, SLACK, is_clock_zero, outlet_of
from beamsum.core.news._copies import lead_article
from beamsum.core.news._kinds import title_frame
from beamsum.core.news._revisions import gists_of
from beamsum.core.news._state import SeenArticle
from beamsum.core.news._stubs import is_stub, no_story
from beamsum.core.news._vectors import day_of
from beamsum.core.summary import Group
from beamsum.core.text import BOILERPLATE, Article, Claim, Junk
from beamsum.schemas import Reject

_FEW_MISDATED = 0.05  # of the articles, or else one

SAMPLED_PER_OUTLET = 200  # articles, so that neither the work nor the result grows with the feed
_MOST_SENTENCES = 200  # of an article, and of an outlet's furniture
_FEWEST_UNRELATED = 2  # articles
_RELATED = 2  # terms that the subjects of two articles have in common
_FEWEST_TITLE_TERMS = 3  # a shorter title does not show what an article is about
_DAYS_OF_A_FIXTURE = 3
_FURNITURE = -1  # in the place of a title's frame

Habits = dict[str, frozenset[int]]  # each outlet's gists and frames of titles


@dataclass
class Night:
    """Freshness counts from `time`. `number` is 1 more than that of the `previous` run, given by its path."""

    time: str | None
    number: int
    previous: str | None


@dataclass
class Census:
    """How many pages a night has, and for each day the latest date and the number of its articles."""

    pages: int = 0
    stubs: int = 0
    days: dict[str, tuple[str, int]] = field(default_factory=dict)

    def newest(self, now: str) -> str:
        return newest_credible(list(self.days.values()), now) or ""

    def warnings(self, night: str | None) -> Iterator[str]:
        if ahead := [day for day in self.days.values() if _is_ahead(day[0], night)]:
            how_many = f"{sum(count for _, count in ahead):,} in all, to {max(ahead)[0]}"
            yield f"some dates are far ahead, so their articles count as undated: {how_many}"
        if self.pages and not self.days:
            yield (
                "no article has a date, so the latest news cannot be told from older; "
                "--date-field names the field that has it"
            )

    def notices(self) -> Iterator[str]:
        """The warnings that are for readers too."""
        if 2 * self.stubs > self.pages:  # as when a crawler has been locked out
            yield f"{self.stubs:,} of {self.pages:,} pages had no story, only a paywall, a login or the like"


def census_of(page: Group) -> Census:
    # Testing each page again is cheap. Counting the rejects would give the fused step one more output.
    if is_stub(article := lead_article(page)):
        return Census(pages=1, stubs=1)
    date = article.document.published
    return Census(pages=1, days={date.partition("T")[0]: (date, 1)} if date else {})


def whole_census(parts: Iterable[Census]) -> Census:
    total = Census()
    for part in parts:
        total.pages, total.stubs = total.pages + part.pages, total.stubs + part.stubs
        for day, (date, count) in part.days.items():
            latest, others = total.days.get(day, ("", 0))
            total.days[day] = max(date, latest), count + others
    return total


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
        if later > max(_FEW_MISDATED * total, 1) or 2 * later >= total:
            break
        if day_of(after) - day_of(before) > max(LONGEST_GAP, day_of(before) - day_of(days[0][0])):
            newest = before
    return newest


def _is_ahead(date: str | None, night: str | None) -> bool:
    """Whether a date is too far after the night's time to be right. With no time, no date was credible."""
    return date is not None and (night is None or day_of(date) > day_of(night) + SLACK)


def without_dates_ahead(group: Group, night: str | None) -> Group:
    """The group with each article whose date cannot be right as an undated one."""
    articles = [
        replace(each, document=replace(each.document, published=None, updated=None))
        if (date := each.document.published) and (_is_ahead(date, night) or is_clock_zero(date, night or ""))
        else each
        for each in group.articles
    ]
    return replace(group, articles=articles)


@dataclass(frozen=True, order=True)
class _Page:
    """What the search needs of an article. The order is that of `fingerprint`, and so is a fair sample."""

    fingerprint: bytes
    title: str
    lead: str
    language: str
    gists: bytes


def signs_of_habits(article: SeenArticle) -> Iterator[tuple[tuple[str, int], Any]]:
    """Under its outlet, an article's page, and under its title's frame, its day and those that it names."""
    lead = article.lead
    if lead and lead.outlet and lead.title:
        page = _Page(article.fingerprint, lead.title, lead.text, lead.language, article.gists)
        yield (lead.outlet, _FURNITURE), page
        if lead.time:
            frame, named = title_frame(lead.title, lead.language)
            yield (lead.outlet, frame), (lead.time[:10], named)


def habits_in(key: tuple[str, int], sample: list[Any]) -> Iterator[Any]:
    """Gives the size of a sample of the signs under one key, the key, and the habits, if it shows any."""
    found = _furniture_in(sample) if key[1] == _FURNITURE else frozenset(key[1:] if _is_daily(sample) else ())
    if found:
        yield len(sample), key, found


def by_outlet(found: Any) -> Habits:
    habits: Habits = {}
    for _, (outlet, _), hashes in found:
        habits[outlet] = hashes | habits.get(outlet, frozenset())
    return habits


def _is_daily(uses: Iterable[tuple[str, str]]) -> bool:
    """Whether a title is a fixture. Two tolls may share theirs, but then they name no day."""
    days, named = map(set, zip(*uses, strict=True))
    return len(days) >= _DAYS_OF_A_FIXTURE or (len(days) > 1 and len(named) > 1)


def _furniture_in(pages: Iterable[_Page]) -> frozenset[int]:
    """The gists that one outlet's pages on unrelated things have in common."""
    pages = sorted(pages)
    gists = [np.frombuffer(page.gists, "<u4")[:_MOST_SENTENCES].tolist() for page in pages]
    users = Counter(gist for own in gists for gist in set(own))
    unrelated: defaultdict[int, list[frozenset[int]]] = defaultdict(list)
    for page, own in zip(pages, gists, strict=True):
        shared = [gist for gist in own if users[gist] >= _FEWEST_UNRELATED]
        subject = _subject_of(page) if shared else frozenset()
        for gist in shared if subject else ():
            if all(len(subject & other) < _RELATED for other in unrelated[gist]):
                unrelated[gist].append(subject)
    repeated = sorted(
        (-len(each), gist) for gist, each in unrelated.items() if len(each) >= _FEWEST_UNRELATED
    )
    return frozenset(gist for _, gist in repeated[:_MOST_SENTENCES])


def _subject_of(page: _Page) -> frozenset[int]:
    """The terms of its title, and of a lead that agrees: an article may have been given a new title."""
    title, lead = Claim(page.title, page.language).terms, Claim(page.lead, page.language).terms
    if len(title) < _FEWEST_TITLE_TERMS:
        return frozenset()
    return title | lead if title & lead else title


def without_furniture(story: Group, furniture: Habits) -> Iterator[Group | Reject]:
    """The story with its outlets' furniture graded as boilerplate, or else rejects if that leaves nothing."""
    articles = [_marked(each, furniture.get(outlet_of(each.document) or "")) for each in story.articles]
    had_text = any(each.grades.min() < BOILERPLATE for each in story.articles)
    if had_text and all(each.grades.min() == BOILERPLATE for each in articles):
        yield from map(no_story, articles)
    else:
        yield replace(story, articles=articles)


def _marked(article: Article, furniture: frozenset[int] | None) -> Article:
    """A sentence that is on the article's own title is kept: it may be the news, quoted elsewhere."""
    if not furniture:
        return article
    places = [place for place, gist in enumerate(gists_of(article).tolist()) if gist in furniture]
    title = Claim(article.document.title or "", article.language).terms if places else frozenset()
    grades, junk = article.grades.copy(), article.junk.copy()
    for place in places:
        if title and len(title & Claim(article.sentence(place), article.language).terms) < _RELATED:
            grades[place], junk[place] = BOILERPLATE, Junk.FURNITURE
    return replace(article, grades=grades, junk=junk)

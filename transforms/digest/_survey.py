"""What a night's articles show as a whole: its time, its blocked pages, and each outlet's habits."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList

from beamsum.core.inputs import DataError
from beamsum.core.news import (
    SAMPLED_PER_OUTLET,
    SeenArticle,
    day_by_title,
    furniture_in,
    is_ahead,
    is_daily,
    is_stub,
    lead_article,
    newest_credible,
    page_by_outlet,
)
from beamsum.core.summary import Group
from beamsum.transforms.digest._previous import History, Start, check_shard, state_shards

_MOST_HABITS = 20_000  # those that most articles show, since every worker is given them
_FURNITURE = -1  # in the place of a title's hash

Day = tuple[str, int]  # the latest date of one day's articles, and how many they are
Found = tuple[int, tuple[str, int], frozenset[int]]  # the size of a sample, its key, and what it shows


@dataclass
class _Census:
    days: dict[str, Day] = field(default_factory=dict)
    pages: int = 0
    stubs: int = 0


class StartTheNight(beam.PTransform):
    """Takes split pages, and gives the one `Start`. The state of the run that it chooses has been checked."""

    def __init__(self, history: History) -> None:
        self._history = history

    def expand(self, pages: beam.PCollection[Group]) -> beam.PCollection[Any]:
        census = pages | "Count" >> beam.Map(_census_of) | "Census" >> beam.CombineGlobally(_added_up)
        now = datetime.now(UTC).isoformat()
        faults = (
            census
            | "Shards" >> beam.FlatMap(_shards_to_check, self._history, now)
            | "Spread" >> beam.Reshuffle()
            | "Check" >> beam.Filter(_is_damaged)
        )
        return census | "Start" >> beam.Map(_start, self._history, now, AsList(faults))


class FindHabits(beam.PTransform):
    """Takes remembered articles. Gives one dict of what each outlet repeats: furniture, and daily titles."""

    def expand(self, articles: beam.PCollection[SeenArticle]) -> beam.PCollection[Any]:
        return (
            articles
            | "ByOutlet" >> beam.FlatMap(_evidence).with_output_types(tuple[tuple[str, int], object])
            | "Sample" >> beam.combiners.Top.PerKey(SAMPLED_PER_OUTLET)
            | "Compare" >> beam.FlatMapTuple(_habits_in)
            | "Commonest" >> beam.combiners.Top.Of(_MOST_HABITS, key=_without_hashes)
            | "AsDict" >> beam.Map(_by_outlet)
        )


def _evidence(article: SeenArticle) -> Iterator[tuple[tuple[str, int], Any]]:
    """Both searches share one shuffle."""
    yield from (((outlet, _FURNITURE), page) for outlet, page in page_by_outlet(article))
    yield from day_by_title(article)


def _habits_in(key: tuple[str, int], sample: list[Any]) -> Iterator[Any]:
    found = furniture_in(sample) if key[1] == _FURNITURE else frozenset(key[1:] if is_daily(sample) else ())
    if found:
        yield len(sample), key, found


def _without_hashes(found: Found) -> Any:
    return found[:2]


def _by_outlet(found: Any) -> dict[str, frozenset[int]]:
    habits: dict[str, frozenset[int]] = {}
    for _, (outlet, _), hashes in found:
        habits[outlet] = hashes | habits.get(outlet, frozenset())
    return habits


def _census_of(page: Group) -> _Census:
    # Testing each page again is cheap. Counting the rejects would give the fused step one more output.
    if is_stub(article := lead_article(page)):
        return _Census(pages=1, stubs=1)
    date = article.document.published
    return _Census({date.partition("T")[0]: (date, 1)} if date else {}, pages=1)


def _added_up(parts: Iterable[_Census]) -> _Census:
    total = _Census()
    for part in parts:
        total.pages, total.stubs = total.pages + part.pages, total.stubs + part.stubs
        for name, day in part.days.items():
            total.days[name] = _add_days([day, total.days.get(name, ("", 0))])
    return total


def _add_days(days: list[Day]) -> Day:
    return max(date for date, _ in days), sum(count for _, count in days)


def _shards_to_check(census: _Census, history: History, now: str) -> Sequence[str | None]:
    """The state of the run that is first in line. None stands for a shard that is missing or has changed."""
    try:
        return state_shards(history.tonight(newest_credible(list(census.days.values()), now) or ""))
    except DataError:
        return [None]


def _is_damaged(path: str | None) -> bool:
    if path is None:
        return True
    try:
        check_shard(path)
    except DataError:
        return True
    return False


def _start(census: _Census, history: History, now: str, faults: list[Any]) -> Start:
    days = list(census.days.values())
    start = history.start(newest_credible(days, now) or "", is_whole=not faults)
    if ahead := [day for day in days if is_ahead(day[0], start.night.time)]:
        latest, count = _add_days(ahead)
        start.warnings.append(
            f"some dates are far ahead, so their articles count as undated: {count:,} in all, to {latest}"
        )
    if census.pages and not days:
        start.warnings.append(
            "no article has a date, so the latest news cannot be told from older; "
            "--date-field names the field that has it"
        )
    if 2 * census.stubs > census.pages:  # as when a crawler has been locked out
        start.notices.append(
            f"{census.stubs:,} of {census.pages:,} pages had no story, only a paywall, a login or the like"
        )
    return start

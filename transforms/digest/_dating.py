"""The night's time, and the warning about dates that cannot be right."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsSingleton

from beamsum.core.inputs import DataError
from beamsum.core.news import is_ahead, lead_article, newest_credible
from beamsum.core.summary import Group
from beamsum.transforms.digest._previous import History, Start, check_shard, state_shards
from beamsum.transforms.plumbing import WithSeveralCollections

Day = tuple[str, int]  # the latest date of one day's articles, and how many they are


class DateTheNight(WithSeveralCollections):
    """Takes split articles. Gives the one `night`, and the `warnings` about dates and earlier runs."""

    def __init__(self, history: History) -> None:
        self._history = history

    def expand(self, articles: beam.PCollection[Group]) -> dict[str, Any]:
        days = (
            articles
            | "Dates" >> beam.FlatMap(_day_of_article)
            | "ByDay" >> beam.CombinePerKey(_add_days)
            | beam.Values()
            | beam.combiners.ToList()
        )
        now = datetime.now(UTC).isoformat()
        faults = (
            days
            | "Shards" >> beam.FlatMap(_shards_to_check, self._history, now)
            | "Spread" >> beam.Reshuffle()
            | "Check" >> beam.Map(_is_damaged)
            | "AnyFault" >> beam.CombineGlobally(any).without_defaults()
        )
        start = days | "Start" >> beam.Map(_start, self._history, now, AsSingleton(faults, False))
        return {
            "night": start | "Night" >> beam.Map(attrgetter("night")),
            "warnings": start | "Warnings" >> beam.FlatMap(attrgetter("warnings")),
        }


def _day_of_article(article: Group) -> Iterator[tuple[str, Day]]:
    if published := lead_article(article).document.published:
        yield published.partition("T")[0], (published, 1)


def _add_days(parts: Iterable[Day]) -> Day:
    days = list(parts)
    return max((date for date, _ in days), default=""), sum(count for _, count in days)


def _shards_to_check(days: list[Day], history: History, now: str) -> Sequence[str | None]:
    """The state of the run that is first in line. None stands for a shard that is missing or has changed."""
    try:
        return state_shards(history.tonight(newest_credible(days, now) or ""))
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


def _start(days: list[Day], history: History, now: str, is_damaged: bool) -> Start:
    start = history.start(newest_credible(days, now) or "", is_whole=not is_damaged)
    ahead = [day for day in days if is_ahead(day[0], start.night.time)]
    if not ahead:
        return start
    latest, count = _add_days(ahead)
    warning = f"some dates are far ahead, so their articles count as undated: {count:,} in all, to {latest}"
    return replace(start, warnings=[*start.warnings, warning])

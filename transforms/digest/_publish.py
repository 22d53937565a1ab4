"""From an edition's stories to its pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import nsmallest
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsList, AsSingleton

from beamsum.core.stories import Excerpt, unshown_in
from beamsum.schemas import Story
from beamsum.transforms.pages import (
    LISTED,
    Best,
    Edition,
    Envelope,
    Front,
    front_files,
    lay_out,
    page_of,
    rank_of,
    stories_page,
)
from beamsum.transforms.plumbing import Concatenate, WithSeveralCollections, restored, side_copy

_EVERYTHING = ""  # the key of all stories, which no section can have as its name


@dataclass(kw_only=True, eq=False)
class Publish(WithSeveralCollections):
    """Takes the `stories`, the one `edition` and, for a night, the `state` rows.

    Gives the `files`, the one `front` page, and the one set of ids that are `shown` there in full.
    `sections` are as the manifest records them.
    """

    top: int
    sections: Iterable[dict[str, Any]]
    envelope: Envelope

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, Any]:
        stories = inputs["stories"] | "Restore" >> beam.Map(restored)
        edition = AsSingleton(side_copy(inputs["edition"], "Edition"))
        tops = {section["name"]: section["top"] or self.top for section in self.sections}
        best = (
            stories
            | "BySection" >> beam.FlatMap(_by_section)
            | "Best" >> beam.CombinePerKey(_KeepBest(max([self.top, *tops.values()]) + LISTED))
        )
        front = inputs["edition"] | "LayOut" >> beam.Map(_front, AsDict(best), self.top, tops)
        shown = front | "Shown" >> beam.Map(_shown_ids)

        by_page = stories | "Page" >> beam.FlatMap(_on_later_page, AsSingleton(shown)) | beam.GroupByKey()
        numbers = AsList(by_page | "Numbers" >> beam.Keys())
        later = by_page | "LaterPages" >> beam.Map(_later_page, edition, numbers)

        unshown: Any = {}
        if "state" in inputs:
            unshown = AsDict(inputs["state"] | "Unshown" >> beam.FlatMap(_unshown, AsSingleton(shown)))
        first = front | "FrontPage" >> beam.FlatMap(front_files, edition, numbers, unshown, self.envelope)
        return {"files": (first, later) | "Files" >> Concatenate(), "front": front, "shown": shown}


class _KeepBest(beam.CombineFn):
    """Counts stories, and keeps the first few by rank."""

    def __init__(self, most: int) -> None:
        self._most = most

    def create_accumulator(self) -> Best:
        return Best()

    def add_input(self, best: Best, story: Story) -> Best:
        return self.merge_accumulators([best, Best([story], 1, len(story.documents))])

    def merge_accumulators(self, parts: Iterable[Best]) -> Best:
        parts = list(parts)
        stories = nsmallest(self._most, (story for part in parts for story in part.stories), key=rank_of)
        return Best(stories, sum(part.total for part in parts), sum(part.articles for part in parts))

    def extract_output(self, best: Best) -> Best:
        return best


def _by_section(story: Story) -> list[tuple[str, Any]]:
    return [(name, story) for name in (_EVERYTHING, *story.sections)]


def _front(edition: Edition, best: dict[str, Any], top: int, tops: dict[str, int]) -> Front:
    sections = [(name, own_top, best.get(name, Best())) for name, own_top in tops.items()]
    return lay_out(best.get(_EVERYTHING, Best()), top, sections)


def _shown_ids(front: Front) -> set[str]:
    return front.shown_ids


def _on_later_page(story: Story, shown: set[str]) -> Iterator[tuple[int, Any]]:
    if story.group not in shown:
        yield page_of(story), story


def _later_page(page: tuple[int, Iterable[Any]], edition: Edition, numbers: list[int]) -> tuple[str, bytes]:
    return stories_page(*page, edition, numbers)


def _unshown(row: dict[str, Any], shown: set[str]) -> list[tuple[str, list[Excerpt]]]:
    return [(row["id"], unshown_in(row))] if row.get("id") in shown else []

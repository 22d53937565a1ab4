"""From an edition's stories to its pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import nsmallest
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsSingleton

from beamsum.core.news import Excerpt, unshown_in
from beamsum.schemas import Story
from beamsum.transforms.digest._bins import Exchange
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
_PAGES_LINKED = 500  # from the front page. Each page links to the next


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
        # The edition is there so that a night with no story has a front page too.
        parts = {"best": best | beam.WithKeys(0), "edition": inputs["edition"] | "Once" >> beam.WithKeys(0)}
        front = parts | "LayOut" >> Exchange(_front, self.top, tops)
        shown = front | "Shown" >> beam.Map(_shown_ids)

        by_page = stories | "Page" >> beam.FlatMap(_on_later_page, AsSingleton(shown))
        numbers = by_page | "Numbers" >> beam.Keys() | beam.Distinct()
        pages = {"stories": by_page, "neighbours": numbers | beam.FlatMap(_to_neighbours)}
        later = pages | "LaterPages" >> Exchange(_later_page, edition)
        linked = AsSingleton(numbers | "Linked" >> beam.combiners.Top.Of(_PAGES_LINKED, reverse=True))

        unshown: Any = {}
        if "state" in inputs:
            unshown = AsDict(inputs["state"] | "Unshown" >> beam.FlatMap(_unshown, AsSingleton(shown)))
        first = front | "FrontPage" >> beam.FlatMap(front_files, edition, linked, unshown, self.envelope)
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


def _front(_: int, parts: dict[str, Any], top: int, tops: dict[str, int]) -> Iterator[Front]:
    best = dict(parts["best"])
    sections = [(name, own_top, best.get(name, Best())) for name, own_top in tops.items()]
    yield lay_out(best.get(_EVERYTHING, Best()), top, sections)


def _shown_ids(front: Front) -> set[str]:
    return front.shown_ids


def _on_later_page(story: Story, shown: set[str]) -> Iterator[tuple[int, Any]]:
    if story.group not in shown:
        yield page_of(story), story


def _to_neighbours(number: int) -> list[tuple[int, int]]:
    return [(number - 1, number), (number + 1, number)]


def _later_page(number: int, page: dict[str, Any], edition: Edition) -> Iterator[tuple[str, bytes]]:
    if stories := list(page["stories"]):
        yield stories_page(number, stories, edition, list(page["neighbours"]))


def _unshown(row: dict[str, Any], shown: set[str]) -> list[tuple[str, list[Excerpt]]]:
    return [(row["id"], unshown_in(row))] if row.get("id") in shown else []

"""From an edition's stories to their ranks, and to its pages."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from heapq import nsmallest
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsSingleton

from beamsum.core.news import Excerpt, Interests, Place, plan_edition, stable_hash, standing_of, unshown_in
from beamsum.schemas import Story
from beamsum.transforms.digest._packed import by_type
from beamsum.transforms.digest._previous import Night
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
from beamsum.transforms.plumbing import Concatenate, OnOneWorker, WithSeveralCollections, restored

_EVERYTHING = ""  # the key of all stories, which no section can have as its name
_PAGES_LINKED = 500  # from the front page. Each page links to the next


class RankStories(beam.PTransform):
    """Ranks the stories and folds angles. One worker plans that, and each story then meets its place."""

    def __init__(self, night: AsSingleton, interests: Interests) -> None:
        self._night, self._interests = night, interests

    def expand(self, stories: beam.PCollection[Story]) -> beam.PCollection[Story]:
        standings = stories | "Standings" >> beam.Map(_standing, self._night, self._interests)
        return (
            (stories | beam.Map(_by_id), standings | "Sort" >> OnOneWorker(plan_edition))
            | Concatenate()
            | "ById" >> beam.GroupByKey()
            | "Number" >> beam.FlatMapTuple(_in_its_place).with_output_types(Story)
        )


def _standing(story: Story, night: Night, interests: Interests) -> Any:
    return standing_of(story, night.time, interests)


def _by_id(story: Story) -> tuple[int, Any]:
    return stable_hash(story.group), restored(story)


def _in_its_place(id: int, items: Iterable[Any]) -> Iterator[Story]:
    found = by_type(items)
    place = min(found[Place], key=lambda each: each.rank)
    return (replace(story, **vars(place)) for story in found[Story])


@dataclass
class Layout:
    """An edition's front page, and the numbers of its later pages."""

    front: Front
    pages: list[int]


@dataclass(kw_only=True, eq=False)
class Publish(WithSeveralCollections):
    """Takes the `stories`, the one `edition` and, for a night, the `state` rows.

    Gives the `files`, the one `layout`, and a side input with the ids that are `shown` in full on the front
    page. `sections` are as the manifest records them.
    """

    top: int
    sections: Iterable[dict[str, Any]]
    envelope: Envelope

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, Any]:
        stories, edition = inputs["stories"] | "Restore" >> beam.Map(restored), AsSingleton(inputs["edition"])
        tops = {section["name"]: section["top"] or self.top for section in self.sections}
        best = stories | "Best" >> beam.CombineGlobally(_KeepBest(max([self.top, *tops.values()]) + LISTED))
        layout = best | "LayOut" >> beam.Map(_laid_out, self.top, tops)
        shown = AsSingleton(layout | "Shown" >> beam.Map(_shown_ids))
        later = (
            stories
            | "Page" >> beam.FlatMap(_on_later_page, shown)
            | "ByPage" >> beam.GroupByKey()
            | "LaterPages" >> beam.Map(_later_page, edition, AsSingleton(layout | beam.Map(_pages)))
        )
        unshown = (
            AsDict(inputs["state"] | "Unshown" >> beam.FlatMap(_unshown, shown)) if "state" in inputs else {}
        )
        first = layout | "FrontPage" >> beam.FlatMap(_front_files, edition, unshown, self.envelope)
        return {"files": [first, later], "layout": layout, "shown": shown}


@dataclass
class _Tops:
    """The best stories by section, and how many stories each page would have."""

    best: dict[str, Best] = field(default_factory=dict)
    pages: Counter[int] = field(default_factory=Counter)


class _KeepBest(beam.CombineFn):
    """Counts stories, and keeps the first few by rank."""

    def __init__(self, most: int) -> None:
        self._most = most

    def create_accumulator(self) -> _Tops:
        return _Tops()

    def add_input(self, tops: _Tops, story: Story) -> _Tops:
        own = dict.fromkeys((_EVERYTHING, *story.sections), Best([story], 1, len(story.documents)))
        return self.merge_accumulators([tops, _Tops(own, Counter([page_of(story)]))])

    def merge_accumulators(self, parts: Iterable[_Tops]) -> _Tops:
        total, *others = parts
        for part in others:
            total.pages.update(part.pages)
            for name, more in part.best.items():
                best = total.best.setdefault(name, Best())
                best.stories += more.stories
                best.total, best.articles = best.total + more.total, best.articles + more.articles
                if len(best.stories) > 2 * self._most:
                    best.stories = nsmallest(self._most, best.stories, key=rank_of)
        return total

    def extract_output(self, tops: _Tops) -> _Tops:
        for best in tops.best.values():
            best.stories = nsmallest(self._most, best.stories, key=rank_of)
        return tops


def _laid_out(found: _Tops, top: int, tops: dict[str, int]) -> Layout:
    sections = [(name, own_top, found.best.get(name, Best())) for name, own_top in tops.items()]
    front = lay_out(found.best.get(_EVERYTHING, Best()), top, sections)
    return Layout(front, sorted(found.pages - Counter(map(page_of, front.shown))))


def _shown_ids(layout: Layout) -> set[str]:
    return layout.front.shown_ids


def _pages(layout: Layout) -> set[int]:
    return set(layout.pages)


def _front_files(
    layout: Layout, edition: Edition, unshown: Any, envelope: Envelope
) -> list[tuple[str, bytes]]:
    return front_files(layout.front, edition, layout.pages[:_PAGES_LINKED], unshown, envelope)


def _on_later_page(story: Story, shown: set[str]) -> Iterator[tuple[int, Any]]:
    if story.group not in shown:
        yield page_of(story), story


def _later_page(page: Any, edition: Edition, pages: set[int]) -> tuple[str, bytes]:
    number, stories = page
    return stories_page(number, stories, edition, list(pages & {number - 1, number + 1}))


def _unshown(row: dict[str, Any], shown: set[str]) -> list[tuple[str, list[Excerpt]]]:
    return [(row["id"], unshown_in(row))] if row.get("id") in shown else []

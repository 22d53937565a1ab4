"""From an edition's stories to their ranks, and to its pages."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from heapq import nsmallest
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsSingleton

from beamsum.core.news import Excerpt, Interests, Place, plan_edition, stable_hash, standing_of, unshown_in
from beamsum.schemas import Story
from beamsum.transforms.digest._nights import PLACES, with_pages
from beamsum.transforms.digest._packed import by_type
from beamsum.transforms.digest._previous import Night
from beamsum.transforms.pages import (
    LISTED,
    Best,
    Edition,
    Envelope,
    Front,
    Paging,
    for_index,
    front_files,
    language_for_readers,
    later_files,
    lay_out,
    page_of,
    rank_of,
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
    """An edition with its front page. `pages` has the page that every story's rank belongs to."""

    edition: Edition
    front: Front
    paging: Paging
    pages: dict[str, int]

    @property
    def details(self) -> dict[str, Any]:
        """What the manifest records for the index."""
        return {"edition": for_index(self.front, self.edition, self.paging.searched)}


@dataclass(kw_only=True, eq=False)
class Publish(WithSeveralCollections):
    """Takes the `stories`, the one `edition` and, for a night, the `state` rows.

    Gives the `files`, the one `layout`, and a side input with the ids that are `shown` in full on the front
    page. `sections` are as the manifest records them. With no `language`, the pages take their stories'.
    """

    top: int
    sections: Iterable[dict[str, Any]]
    envelope: Envelope
    language: str | None

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, Any]:
        stories, edition = inputs["stories"] | "Restore" >> beam.Map(restored), AsSingleton(inputs["edition"])
        tops = _tops_of(self.sections, self.top)
        best = stories | "Best" >> beam.CombineGlobally(_KeepBest(self.top, tops))
        layout = best | "LayOut" >> beam.Map(_laid_out, edition, self.top, tops, self.language)
        shown = AsSingleton(layout | "Shown" >> beam.Map(_shown_ids))
        by_page, unshown = [stories | "Page" >> beam.Map(_by_page)], {}
        if state := inputs.get("state"):
            pages = AsSingleton(layout | "Pages" >> beam.Map(_pages_by_rank))
            by_page.append(state | "Names" >> beam.FlatMap(_names_by_page, pages))
            unshown = AsDict(state | "Unshown" >> beam.FlatMap(_unshown, shown))
        later = (
            tuple(by_page)
            | "Together" >> Concatenate()
            | "ByPage" >> beam.GroupByKey()
            | "LaterPages" >> beam.FlatMap(_later_files, AsSingleton(layout | beam.Map(_for_later_pages)))
        )
        first = layout | "FrontPage" >> beam.FlatMap(_front_files, unshown, self.envelope)
        return {"files": [first, later], "layout": layout, "shown": shown}


class FrontStories(beam.PTransform):
    """Gives one list of the stories that the front page will show in full, by rank."""

    def __init__(self, top: int, sections: Iterable[dict[str, Any]]) -> None:
        self._top, self._tops = top, _tops_of(sections, top)

    def expand(self, stories: beam.PCollection[Story]) -> beam.PCollection[Any]:
        best = stories | "Best" >> beam.CombineGlobally(_KeepBest(self._top, self._tops))
        return best | "Shown" >> beam.Map(_shown_stories, self._top, self._tops)


def _tops_of(sections: Iterable[dict[str, Any]], top: int) -> dict[str, int]:
    return {section["name"]: section["top"] or top for section in sections}


@dataclass
class _Tops:
    """The best stories by section, each story's page by its rank, and the stories that others link to."""

    best: dict[str, Best] = field(default_factory=dict)
    pages: dict[str, int] = field(default_factory=dict)
    folded: set[str] = field(default_factory=set)
    earlier: set[tuple[int, str]] = field(default_factory=set)  # each with its night's number


class _KeepBest(beam.CombineFn):
    """Counts stories, and keeps the first few by rank."""

    def __init__(self, top: int, tops: dict[str, int]) -> None:
        self._most = max([top, *tops.values()]) + LISTED

    def create_accumulator(self) -> _Tops:
        return _Tops()

    def add_input(self, tops: _Tops, story: Story) -> _Tops:
        own = dict.fromkeys((_EVERYTHING, *story.sections), Best([story], 1, len(story.documents)))
        folded = {story.group} if story.parent else set()
        earlier = {(entry.night, entry.story) for entry in story.timeline}
        return self.merge_accumulators([tops, _Tops(own, {story.group: page_of(story)}, folded, earlier)])

    def merge_accumulators(self, parts: Iterable[_Tops]) -> _Tops:
        total, *others = parts
        for part in others:
            total.pages |= part.pages
            total.folded |= part.folded
            total.earlier |= part.earlier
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


def _front_of(found: _Tops, top: int, tops: dict[str, int]) -> Front:
    sections = [(name, own_top, found.best.get(name, Best())) for name, own_top in tops.items()]
    return lay_out(found.best.get(_EVERYTHING, Best()), top, sections)


def _shown_stories(found: _Tops, top: int, tops: dict[str, int]) -> Any:
    return sorted(_front_of(found, top, tops).shown, key=rank_of)


def _laid_out(found: _Tops, edition: Edition, top: int, tops: dict[str, int], language: str | None) -> Layout:
    front = _front_of(found, top, tops)
    pages = _places(front, found.pages)
    paging = Paging(
        numbers=sorted(set(pages.values()) - {0}),
        searched=sorted(set(found.pages.values())),
        shown=front.shown_ids,
        folded={id: pages[id] for id in found.folded},
    )
    told_in = ((story.written or story).language for story in front.shown)
    edition = replace(
        edition,
        language=language or language_for_readers(told_in, edition.earlier_language),
        earlier=with_pages(edition.earlier, found.earlier),
    )
    return Layout(edition, front, paging, found.pages)


def _places(front: Front, pages: dict[str, int]) -> dict[str, int]:
    """The page on which each story stands in full."""
    return pages | dict.fromkeys(front.shown_ids, 0)


def _shown_ids(layout: Layout) -> set[str]:
    return layout.front.shown_ids


def _front_files(layout: Layout, unshown: Any, envelope: Envelope) -> list[tuple[str, bytes]]:
    paging = replace(layout.paging, numbers=layout.paging.numbers[:_PAGES_LINKED])
    places = PLACES, json.dumps(_places(layout.front, layout.pages), sort_keys=True).encode()
    return [*front_files(layout.front, layout.edition, paging, unshown, envelope), places]


def _by_page(story: Story) -> tuple[int, Any]:
    return page_of(story), story


def _pages_by_rank(layout: Layout) -> dict[str, int]:
    return layout.pages


def _names_by_page(row: dict[str, Any], pages: dict[str, int]) -> Iterator[tuple[int, Any]]:
    """The state has each story's strongest words, as its articles spell them."""
    if row["id"] in pages:
        names = [word for words in row["words"].values() for word in words if not word.islower()]
        yield pages[row["id"]], (row["id"], names)


def _for_later_pages(layout: Layout) -> Any:
    return layout.edition, layout.paging


def _later_files(page: Any, shared: Any) -> Iterator[tuple[str, bytes]]:
    (number, items), (edition, paging) = page, shared
    found = by_type(items)
    return later_files(number, found[Story], edition, paging, dict(found[tuple]))


def _unshown(row: dict[str, Any], shown: set[str]) -> list[tuple[str, list[Excerpt]]]:
    return [(row["id"], unshown_in(row))] if row.get("id") in shown else []

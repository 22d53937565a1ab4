"""From an edition's stories to their ranks, the writer's words for the top ones, and its pages."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from heapq import nsmallest
from operator import attrgetter
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsList, AsSingleton

from beamsum.core import news
from beamsum.core.summary import Options, assignment_for, with_outcome
from beamsum.core.writer import Evidence, Outcome, evidence_of_row, with_context
from beamsum.schemas import Story
from beamsum.transforms.digest._grouping import by_type
from beamsum.transforms.digest._previous import PLACES, with_pages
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
from beamsum.transforms.stages import RunWriter

_EVERYTHING = ""  # the key of all stories, which no section can have as its name
_PAGES_LINKED = 500  # from the front page. Each page links to the next


class RankStories(beam.PTransform):
    """Ranks the stories and folds angles. One worker plans that, and each story then meets its place."""

    def __init__(self, night: AsSingleton | news.Night, interests: news.Interests) -> None:
        self._night, self._interests = night, interests

    def expand(self, stories: beam.PCollection[Story]) -> beam.PCollection[Story]:
        standings = stories | "Standings" >> beam.Map(_standing, self._night, self._interests)
        return (
            (stories | beam.Map(_by_id), standings | "Sort" >> OnOneWorker(news.plan_edition))
            | Concatenate()
            | "ById" >> beam.GroupByKey()
            | "Number" >> beam.FlatMapTuple(_in_its_place).with_output_types(Story)
        )


def _standing(story: Story, night: news.Night, interests: news.Interests) -> Any:
    return news.standing_of(story, night.time, interests)


def _by_id(story: Story) -> tuple[int, Any]:
    return news.stable_hash(story.group), restored(story)


def _in_its_place(id: int, items: Iterable[Any]) -> Iterator[Story]:
    found = by_type(items)
    place = min(found[news.Place], key=lambda each: each.rank)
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
    """Takes the ranked `stories`, the one `edition` and, for a night, the `evidence` and the `state` rows.

    Gives the `stories` and the `state` as they are to be stored, the `files`, and the one `layout`.
    `sections` are as the manifest records them. With no `language`, the pages take their stories'.
    """

    top: int
    sections: Iterable[dict[str, Any]]
    envelope: Envelope
    language: str | None
    writer: RunWriter | None
    options: Options

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, Any]:
        rows, state = inputs["stories"], inputs.get("state")
        if self.writer:
            rows, cited = self._written(rows, inputs.get("evidence"))
            state = state and state | "AfterCiting" >> beam.Map(news.after_citing, cited)
        stories = rows | "Restore" >> beam.Map(restored)
        best = stories | "Best" >> beam.CombineGlobally(_KeepBest(self.top, self.sections))
        layout = best | "LayOut" >> beam.Map(_laid_out, AsSingleton(inputs["edition"]), self.language)
        by_page, unshown = [stories | "Page" >> beam.Map(_by_page)], {}
        if state:
            shown = AsSingleton(layout | "Shown" >> beam.Map(attrgetter("front.shown_ids")))
            pages = AsSingleton(layout | "Pages" >> beam.Map(attrgetter("pages")))
            by_page.append(state | "Names" >> beam.FlatMap(_names_by_page, pages))
            unshown = AsDict(state | "Unshown" >> beam.FlatMap(_unshown, shown))
            state |= "AfterShowing" >> beam.Map(news.after_showing, shown)
        shared = AsSingleton(layout | "Shared" >> beam.Map(attrgetter("edition", "paging")))
        later = (
            tuple(by_page)
            | "Together" >> Concatenate()
            | "ByPage" >> beam.GroupByKey()
            | "LaterPages" >> beam.FlatMap(_later_files, shared)
        )
        first = layout | "FrontPage" >> beam.FlatMap(_front_files, unshown, self.envelope)
        return {"stories": rows, "state": state, "files": [first, later], "layout": layout}

    def _written(self, stories: Any, evidence: Any) -> tuple[Any, AsSingleton]:
        """The stories with the writer's words, and what it cited. One worker asks, so its limits hold."""
        stories |= "RestoreUnwritten" >> beam.Map(restored)
        best = stories | "BestUnwritten" >> beam.CombineGlobally(_KeepBest(self.top, self.sections))
        front = best | "ToWrite" >> beam.Map(lambda both: both[0].shown)
        wanted = AsSingleton(front | "Wanted" >> beam.Map(_ids_with_angles))
        evidence = evidence or stories | "OwnEvidence" >> beam.Map(_evidence_of)
        found = AsList(evidence | "Evidence" >> beam.Filter(lambda each, ids: each.id in ids, wanted))
        asked = front | "Ask" >> beam.Map(_ask, found, self.writer, self.options)
        outcomes = AsSingleton(asked | "Outcomes" >> beam.Map(lambda both: both[0]))
        written = stories | "Written" >> beam.Map(_with_outcome, outcomes).with_output_types(Story)
        return written, AsSingleton(asked | "Cited" >> beam.Map(lambda both: both[1]))


@dataclass
class _Tops:
    """The best stories by section, each story's page by its rank, and the stories that others link to."""

    best: dict[str, Best] = field(default_factory=dict)
    pages: dict[str, int] = field(default_factory=dict)
    folded: set[str] = field(default_factory=set)
    earlier: set[tuple[int, str]] = field(default_factory=set)  # each with its night's number


class _KeepBest(beam.CombineFn):
    """Counts stories, and keeps the first few by rank. Gives the `Front`, and the rest of the `_Tops`."""

    def __init__(self, top: int, sections: Iterable[dict[str, Any]]) -> None:
        self._top, self._tops = top, {section["name"]: section["top"] or top for section in sections}
        self._most = max([top, *self._tops.values()]) + LISTED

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

    def extract_output(self, tops: _Tops) -> Any:
        for best in tops.best.values():
            best.stories = nsmallest(self._most, best.stories, key=rank_of)
        sections = [(name, top, tops.best.get(name, Best())) for name, top in self._tops.items()]
        return lay_out(tops.best.get(_EVERYTHING, Best()), self._top, sections), replace(tops, best={})


def _laid_out(best: Any, edition: Edition, language: str | None) -> Layout:
    front, found = best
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


def _front_files(layout: Layout, unshown: Any, envelope: Envelope) -> list[tuple[str, bytes]]:
    paging = replace(layout.paging, numbers=layout.paging.numbers[:_PAGES_LINKED])
    places = PLACES, json.dumps(_places(layout.front, layout.pages), sort_keys=True).encode()
    return [*front_files(layout.front, layout.edition, paging, unshown, envelope), places]


def _by_page(story: Story) -> tuple[int, Any]:
    return page_of(story), story


def _names_by_page(row: dict[str, Any], pages: dict[str, int]) -> Iterator[tuple[int, Any]]:
    """The state has each story's strongest words, as its articles spell them."""
    if row["id"] in pages:
        names = [word for words in row["words"].values() for word in words if not word.islower()]
        yield pages[row["id"]], (row["id"], names)


def _later_files(page: Any, shared: Any) -> Iterator[tuple[str, bytes]]:
    (number, items), (edition, paging) = page, shared
    found = by_type(items)
    return later_files(number, found[Story], edition, paging, dict(found[tuple]))


def _unshown(row: dict[str, Any], shown: set[str]) -> list[tuple[str, list[news.Excerpt]]]:
    return [(row["id"], news.unshown_in(row))] if row.get("id") in shown else []


def _evidence_of(row: Any) -> Any:
    return news.StoryEvidence(row.group, evidence_of_row(row), [])


def _ids_with_angles(front: Any) -> set[str]:
    return {id for row in front for id in (row.group, *(each.story for each in row.angles))}


def _ask(front: Any, found: list[Any], writer: RunWriter, options: Options) -> Any:
    """A story that is only a title has nothing to be written from."""
    lines = {each.id: each.lines for each in found}

    def evidence_for(row: Story) -> list[Evidence]:
        return with_context(lines.get(row.group, []), row, (lines.get(each.story, []) for each in row.angles))

    rows = [row for row in front if row.sentences or len(lines.get(row.group, ())) > 1]
    results = writer.get().write(
        [assignment_for(row, evidence_for(row), options, options.query) for row in rows]
    )
    written = (each for each in results if not isinstance(each, str))
    used = {(one.doc_id, one.text) for each in written for said in each.sentences for one in said.sources}
    cited = {
        each.id: [
            told
            for line, told in zip(each.lines, each.as_told, strict=False)
            if (line.citation.doc_id, line.citation.text) in used
        ]
        for each in found
    }
    return {row.group: outcome for row, outcome in zip(rows, results, strict=True)}, cited


def _with_outcome(row: Any, outcomes: dict[str, Outcome]) -> Any:
    return with_outcome(row, outcomes[row.group]) if row.group in outcomes else row

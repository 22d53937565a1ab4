"""One night's digest: from documents and last night's memory to ranked stories and tonight's memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import apache_beam as beam
import numpy as np
from apache_beam.pvalue import AsSingleton, TaggedOutput
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.methods import Options
from beamsum.core.stages import Group
from beamsum.core.stories import (
    SeenArticle,
    Table,
    ToldStory,
    after_telling,
    continue_story,
    from_row,
    headline_of,
    lead_article,
    merge_story,
    prominence,
    stable_hash,
    still_standing,
    story_id,
    to_row,
    uid_of_story,
    vector_of,
)
from beamsum.schemas import Reject, Story, Summary
from beamsum.transforms.digest._duplicates import RemoveSeen
from beamsum.transforms.digest._pairs import as_table
from beamsum.transforms.digest._parcels import Parcel, open_parcel
from beamsum.transforms.digest._stories import find_stories, label_of
from beamsum.transforms.plumbing import Concatenate, FlatMapOrReject, options_of
from beamsum.transforms.stages import BuildMatrices, ClusterSentences, RankSentences, SelectSentences


@dataclass
class Night:
    """Freshness counts from `time`. `number` is 1 more than that of the `previous` run, given by its path."""

    time: str | None
    number: int
    previous: str | None


@dataclass
class _Telling:
    """A story that has articles tonight."""

    story: ToldStory
    status: str


class TellStories(beam.PTransform):
    """Takes split `articles`, the `state` rows of the night before, and one `night`.

    Gives the `stories`, counts of the articles `seen` before, and the new `state` rows. What has been absent
    for `remember` nights is left out of those.
    """

    def __init__(self, *, remember: int, error_handler: ErrorHandler | None) -> None:
        self._remember = remember
        self._error_handler = error_handler

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, beam.PCollection[Any]]:
        options, night = options_of(inputs["articles"]), AsSingleton(inputs["night"])
        earlier = inputs["state"] | beam.Map(_recall).with_outputs("articles", main="stories")
        articles = {"articles": inputs["articles"], "earlier": earlier.articles} | RemoveSeen(
            error_handler=self._error_handler
        )
        vectors = earlier.stories | beam.Map(vector_of, options.knobs.stemmer)
        found = find_stories(articles["news"], vectors)
        clusters = (
            (found.articles, found.vectors, earlier.stories | beam.Map(_label_story, found.labels))
            | "Stories" >> _Join()
            | beam.Map(_with_night, night)
            | "Merge" >> FlatMapOrReject(partial(_continue, options=options), Any, self._error_handler)
            | beam.Map(_sort_out).with_outputs("quiet", "tonight", main="groups")
        )
        summaries = (
            clusters.groups | BuildMatrices() | ClusterSentences() | RankSentences() | SelectSentences()
        )
        told = (
            (summaries | beam.Map(_summary_by_id), clusters.tonight | beam.Map(_telling_by_id))
            | "Rows" >> _Join()
            | beam.FlatMap(_tell, options).with_outputs("memory", "seen", main="stories")
        )
        memory = (articles["memory"], clusters.quiet, told.memory) | "Memory" >> Concatenate()
        return {
            "stories": told.stories | "Rank" >> _Rank(night),
            "seen": (articles["seen"], told.seen) | "Seen" >> Concatenate(),
            "state": memory | beam.FlatMap(_unless_forgotten, self._remember),
        }


class _Join(beam.PTransform):
    """Groups several keyed collections, whose values the next step tells apart by their type."""

    def expand(self, keyed: tuple[beam.PCollection[Any], ...]) -> beam.PCollection[Any]:
        return keyed | Concatenate() | beam.GroupByKey()


class _Rank(beam.PTransform):
    """Numbers the stories. One worker sorts their scores, and sees no text."""

    def __init__(self, night: AsSingleton) -> None:
        self._night = night

    def expand(self, stories: beam.PCollection[Any]) -> beam.PCollection[Any]:
        ranks = stories | beam.Map(_standing, self._night) | beam.combiners.ToList() | beam.Map(_ranks)
        return stories | beam.Map(_with_rank, as_table(ranks))


def _recall(row: dict[str, Any]) -> Any:
    memory = from_row(row)
    return TaggedOutput("articles", memory) if isinstance(memory, SeenArticle) else memory


def _label_story(story: ToldStory, labels: Table) -> tuple[int, Any]:
    return label_of(uid_of_story(story), labels), story


def _with_night(cluster: tuple[int, Iterable[Any]], night: Night) -> tuple[str, Any]:
    """Keyed by the id that the story gets if it is new."""
    return story_id(cluster[0], night.number), cluster[1]


def _continue(cluster: tuple[str, Any], options: Options) -> Iterator[Group | Reject | _Telling | ToldStory]:
    new_id, members = cluster[0], list(cluster[1])
    parcels = [member for member in members if isinstance(member, Parcel)]
    sets = [open_parcel(parcel) for parcel in sorted(parcels, key=lambda parcel: parcel.uid)]
    vectors = [member for member in members if isinstance(member, bytes)]
    earlier = [member for member in members if isinstance(member, ToldStory)]
    if not sets:
        yield from earlier
        return
    leads = [lead_article(group) for group in sets]
    story = continue_story(new_id, vectors, leads, earlier, options.knobs.stemmer)
    yield _Telling(story, "continuing" if earlier else "new")
    for result in merge_story(story.id, sets, options):
        if isinstance(result, Group):
            result = replace(result, told=(*result.told, *still_standing(story, result.articles)))
        yield result


def _sort_out(result: Any) -> Any:
    if isinstance(result, Group):
        return result
    return TaggedOutput("quiet" if isinstance(result, ToldStory) else "tonight", result)


def _summary_by_id(row: Summary) -> tuple[str, Any]:
    return row.group, row


def _telling_by_id(telling: _Telling) -> tuple[str, Any]:
    return telling.story.id, telling


def _tell(joined: tuple[str, Iterable[Any]], options: Options) -> Iterator[Any]:
    members = list(joined[1])
    (telling,) = (member for member in members if isinstance(member, _Telling))
    story = telling.story
    for row in (member for member in members if isinstance(member, Summary)):  # none if all were rejected
        if row.sentences:
            story = after_telling(story, row)
            headline = headline_of(row, options.knobs.stemmer)
            yield Story(**vars(row), rank=0, headline=headline, status=telling.status)
        else:
            yield TaggedOutput("seen", len(row.documents))
    if story.told:
        yield TaggedOutput("memory", story)


def _standing(story: Story, night: Night) -> tuple[float, int]:
    return -round(prominence(story, night.time), 12), stable_hash(story.group)


def _ranks(standings: list[tuple[float, int]]) -> Table:
    by_rank = np.array([key for _, key in sorted(standings)], dtype=np.int64)
    return Table(np.sort(by_rank), by_rank.argsort() + 1)


def _with_rank(story: Story, ranks: Table) -> Story:
    return replace(story, rank=ranks.get(stable_hash(story.group)) or 0)


def _unless_forgotten(memory: SeenArticle | ToldStory, remember: int) -> Iterator[dict[str, Any]]:
    if memory.age < remember:
        yield to_row(memory)

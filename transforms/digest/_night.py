"""One night's digest: from documents and last night's memory to ranked stories and tonight's memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsSingleton, TaggedOutput
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.inputs import without_credentials
from beamsum.core.news import (
    MUTED,
    RETELLING,
    ActiveStory,
    Interests,
    Seen,
    SeenArticle,
    ToldStory,
    Vectorizing,
    continue_story,
    from_row,
    headline_of,
    knowing_what_was_told,
    lead_article,
    merge_story,
    sort_out_returns,
    stories_in,
    story_id,
    to_row,
    uid_of,
    vectors_alone,
    without_dates_ahead,
    without_furniture,
)
from beamsum.core.summary import Group, Options
from beamsum.schemas import Reject, Story, Summary
from beamsum.transforms.digest._duplicates import RemoveSeen
from beamsum.transforms.digest._furniture import FindFurniture
from beamsum.transforms.digest._packed import unpack
from beamsum.transforms.digest._placing import PlaceStories
from beamsum.transforms.digest._previous import Night, state_shards
from beamsum.transforms.digest._rank import RankStories
from beamsum.transforms.digest._stories import Contents, FindStories
from beamsum.transforms.plumbing import Concatenate, FlatMapOrReject, WithSeveralCollections, side_copy
from beamsum.transforms.writing import read_shard


@dataclass(kw_only=True, eq=False)
class TellStories(WithSeveralCollections):
    """Takes split `articles` and one `night`, and reads the state that the night goes on from.

    Gives the ranked `stories`, a row for each article `seen` before or muted, and the rows of the new
    `article_state` and `story_state`. What has been absent for `remember` nights is left out of those.
    `summarize` is the chain from groups to summaries.
    """

    summarize: beam.PTransform
    options: Options
    remember: int
    similarity: float
    interests: Interests
    error_handler: ErrorHandler

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, beam.PCollection[Any]]:
        night = AsSingleton(side_copy(inputs["night"], "Night"))
        model, errors = self.options.model, self.error_handler
        vectorizing = Vectorizing(self.options.knobs.stemmer, self.options.model_name)
        # With the night as a side input, Flink has finished sending it out before it starts to read the
        # state. Both at once would need more network memory than Flink has by default.
        earlier = (
            inputs["night"].pipeline
            | "Once" >> beam.Impulse()
            | "FindState" >> beam.FlatMap(_state_shards, night)
            | "SpreadState" >> beam.Reshuffle()
            | "ReadState" >> beam.FlatMap(read_shard)
            | "Recall" >> beam.Map(_recall).with_outputs("article", "story")
        )

        articles = {"articles": inputs["articles"], "earlier": earlier.article} | RemoveSeen(
            error_handler=errors
        )
        found = {"articles": articles["news"], "earlier": earlier.story} | FindStories(
            self.similarity, model, vectorizing
        )
        continuing = beam.FlatMap(_continue, night, vectorizing).with_outputs("quiet", "seen", main="tonight")
        clusters = found["clusters"] | "Continue" >> continuing
        furniture = AsSingleton(articles["memory"] | FindFurniture())
        summaries = (
            clusters.tonight
            | "Merge" >> FlatMapOrReject(_as_group, Group, errors, furniture)
            | "Summarize" >> self.summarize
        )
        told = (
            {
                "summary": summaries | beam.Map(_summary_by_id),
                "active": clusters.tonight | "Place" >> PlaceStories(self.interests, model),
            }
            | "Match" >> beam.CoGroupByKey()
            | "Tell"
            >> beam.FlatMap(_tell, night, self.options.summary_language).with_outputs(
                "memory", "seen", main="stories"
            )
        )
        memory = (found["quiet"], clusters.quiet, told.memory) | "Memory" >> Concatenate()
        return {
            "stories": told.stories | "Rank" >> RankStories(night),
            "seen": (articles["seen"], clusters.seen, told.seen) | "Seen" >> Concatenate(),
            "article_state": articles["memory"]
            | "ForgetArticles" >> beam.FlatMap(_unless_forgotten, self.remember),
            "story_state": memory | "ForgetStories" >> beam.FlatMap(_unless_forgotten, self.remember),
        }


def _state_shards(_: bytes, night: Night) -> list[str]:
    return state_shards(night)


def _recall(row: dict[str, Any]) -> Any:
    return TaggedOutput(row["kind"], from_row(without_credentials(row)))  # earlier releases stored them


def _continue(labelled: tuple[int, Contents], night: Night, vectorizing: Vectorizing) -> Iterator[Any]:
    """Each story of a cluster, with its sets of copies. One with no article tonight stays quiet."""
    label, cluster = labelled
    tonight = [without_dates_ahead(unpack(packed), night.time) for packed in cluster.articles]
    for found, remembered in stories_in(tonight, cluster.earlier):
        sets, earlier, seen = sort_out_returns(found, remembered)
        yield from (TaggedOutput("seen", row) for row in seen)
        if not sets:
            yield from (TaggedOutput("quiet", story) for story in earlier)
            continue
        leads = [lead_article(group) for group in sets]
        is_whole = len(found) == len(tonight)
        vectors = cluster.vectors if is_whole else vectors_alone(leads, cluster.vectors)
        new_id = story_id(label if is_whole else uid_of(leads[0].document), night.number)
        story = continue_story(new_id, vectors, leads, earlier, vectorizing, night.time)
        yield ActiveStory.of(story, leads), sets


def _as_group(
    tonight: tuple[ActiveStory, list[Group]], furniture: dict[str, frozenset[int]]
) -> Iterator[Group | Reject]:
    """The story's articles as one group, which knows what the story has told."""
    story, sets = tonight[0].story, tonight[1]
    for result in merge_story(story.id, sets):
        if isinstance(result, Reject):
            yield result
        else:
            yield from without_furniture(knowing_what_was_told(result, story), furniture)


def _summary_by_id(row: Summary) -> tuple[str, Any]:
    return row.group, row


def _tell(by_id: tuple[str, dict[str, Any]], night: Night, languages: tuple[str, ...]) -> Iterator[Any]:
    """The story's row, or else its articles as seen or muted, and what the next night must know of it."""
    _, matched = by_id
    ((active, placing),) = matched["active"]
    story = active.story
    for summary in matched["summary"]:  # none if all its articles were rejected
        if summary.sentences and not placing.is_muted:
            row = Story(
                **vars(summary),
                rank=0,
                headline=headline_of(summary),
                status=active.status,
                sections=placing.sections,
                matches=placing.matches,
                first_seen=story.first_seen,
                timeline=active.timeline_before(summary),
                untranslated=bool(languages) and summary.language not in languages,
            )
            story = active.after(row, night.number, night.time)
            yield row
        else:
            reason, repeats = (MUTED, None) if placing.is_muted else (RETELLING, story.lead)
            seen = (Seen.of(source, reason, repeats, story.id) for source in summary.documents)
            yield from (TaggedOutput("seen", each) for each in seen)
    if story.told:
        yield TaggedOutput("memory", story)


def _unless_forgotten(memory: SeenArticle | ToldStory, remember: int) -> Iterator[dict[str, Any]]:
    if memory.age < remember:
        yield to_row(memory)

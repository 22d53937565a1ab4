"""The `Digest` transform, with its steps before and after the grouping."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, date, datetime
from functools import partial
from operator import attrgetter
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.pvalue import AsList, AsSingleton, TaggedOutput
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core import news
from beamsum.core.inputs import DataError, date_argument, without_credentials
from beamsum.core.news import Census, Interests, Seen, SeenArticle, ToldStory
from beamsum.core.summary import Group, size_of_group, takes_options
from beamsum.schemas import Story
from beamsum.transforms.digest._grouping import FindCopies, FindStories
from beamsum.transforms.digest._previous import History, Start, check_shard, history_of, state_shards
from beamsum.transforms.digest._publish import RankStories
from beamsum.transforms.plumbing import (
    Account,
    Chain,
    Concatenate,
    Digesting,
    FailOnRejects,
    FlatMapOrReject,
    MapInBatches,
    RejectLog,
    Tally,
    account_of,
    in_one_window,
    with_account,
)
from beamsum.transforms.stages import REPLIES, RunWriter, SplitSentences
from beamsum.transforms.storage import PathLike, join
from beamsum.transforms.writing import read_shard

# A feed that is saved every hour repeats its entries, and any crawl meets paywalls.
ROUTINE_REJECTS = ("duplicate_id", news.NO_STORY)

_MOST_HABITS = 20_000  # those that most articles show, since every worker is given them
_TAGS = {Seen: "seen", ToldStory: "memory", news.StoryEvidence: "evidence"}
_SUMMARIZED = Metrics.counter("beamsum", "summarized")


@takes_options
@dataclass(kw_only=True, eq=False, repr=False)
class Digest(Chain):
    """Turns a night's `Document`s, dicts or schema rows into ranked `Story` rows that tell what is new.

    It drops copies, groups the articles on each event, and leaves out what earlier nights have told. The
    input must be bounded. `WriteDigest` stores the rows with the pages, and the state for the next night.
    It also has a `writer` word the stories, since only it knows which are shown in full.

    Args:
        previous: Last night's output folder, or a folder of such runs, of which the latest before this night
            is taken. Without it, every story is new.
        remember: A story or an article is forgotten once this many runs in a row did not have it.
        until: The night's time. By default it is the `until` of `ReadDocuments`, or else the date of the
            newest article.
        output: The folder that `WriteDigest` is given. Name it here to run a night again in a folder of
            runs, so that the digest does not go on from itself.
        sections: Parts of the page, each a mapping with a `name` and any of `include`, `exclude`, `all`,
            `anywhere`, `kinds`, `addresses`, `fields`, `language` and `top`. Each row lists its sections.
        mute: Terms. A story that is about one of them is left out.
        mute_outlets: Names or sites, whose articles are left out.
        mute_addresses: An article whose address has one of these, such as "/sport/", is left out.
        mute_kinds: Kinds of article, such as "opinion" or "deal", that are left out.
        watch: Terms. A story whose headline or summary has one ranks higher.
        pin: Stories to put first, in this order: each its id, or the address of one of its articles.
        drop: Stories to leave out, named in the same way. They come back only when they have news.
        outlet_weights: What each of these names or sites counts for in a story's rank, where others count 1.
        story_similarity: How alike articles must be to tell one story, from 0 to 1. Higher splits more.
        error_handler: Receives a `Reject` for each record that cannot be used. Without it, such a record
            fails the pipeline, unless it is only another version of an article (`duplicate_id`) or a page
            with no story (`no_story`).
    """

    method: str = "briefing"
    previous: PathLike | None = None
    remember: int = 7
    until: str | date | None = None
    output: PathLike | None = None
    sections: Sequence[Mapping[str, Any]] = ()
    mute: Sequence[str] = ()
    mute_outlets: Sequence[str] = ()
    mute_addresses: Sequence[str] = ()
    mute_kinds: Sequence[str] = ()
    watch: Sequence[str] = ()
    pin: Sequence[str] = ()
    drop: Sequence[str] = ()
    outlet_weights: Mapping[str, float] | None = None
    story_similarity: float = news.STORY_SIMILARITY
    error_handler: ErrorHandler | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if type(self.remember) is not int or self.remember < 1:
            raise ValueError(f"remember must be a whole number of at least 1, not {self.remember!r}")
        if type(self.story_similarity) not in (int, float) or not 0 < self.story_similarity <= 1:
            raise ValueError(f"story_similarity must be above 0 and at most 1, not {self.story_similarity!r}")
        self._interests = news.interests_from(**{name: getattr(self, name) for name in news.INTERESTS})
        self._previous = None if self.previous is None else os.fspath(self.previous)
        self._until = date_argument("until", self.until)

    def expand(self, documents: beam.PCollection[Any]) -> beam.PCollection[Story]:
        if not documents.is_bounded:
            raise ValueError("Digest needs bounded input, since it compares all the articles of a night.")
        account, options, interests = account_of(documents), self._options, self._interests
        _check_fields_are_kept(interests, account)
        history = self._history(account)
        if writer := RunWriter.of(options, history.output and join(history.output, REPLIES)):
            writer.check()
        errors = RejectLog(then=self.error_handler or FailOnRejects(ROUTINE_REJECTS))

        split = _SplitArticles(error_handler=errors, **self._for_first_stage())
        pages, muted = _without_outlets(in_one_window(documents, "Documents") | split, interests)
        start = _start_of_night(pages, history)
        night = AsSingleton(start | "Night" >> beam.Map(attrgetter("night")))
        earlier = _state_before(documents.pipeline, night)

        articles = pages | "DropStubs" >> FlatMapOrReject(news.unless_a_stub, Group, errors)
        copies = {"articles": articles, "earlier": earlier.article} | FindCopies(errors)
        find = FindStories(self.story_similarity, options)
        found = {"articles": copies["news"], "earlier": earlier.story} | find
        habits = AsSingleton(copies["memory"] | FindHabits())
        opened, told = self._told(found["clusters"], night, habits, errors)

        story_memory = (found["quiet"], opened.memory, told.memory) | "Memory" >> Concatenate()
        seen = (copies["seen"], opened.seen, told.seen, *muted) | "Seen" >> Concatenate()
        arguments = {"remember": self.remember, "story_similarity": self.story_similarity}
        digest = Digesting(
            arguments={"previous": self._previous, **arguments, **asdict(interests)},
            history=history,
            start=start,
            article_state=copies["memory"] | "ArticleState" >> beam.FlatMap(_to_state, self.remember),
            story_state=story_memory | "StoryState" >> beam.FlatMap(_to_state, self.remember),
            seen=seen,
            evidence=told.evidence,
            tallies=_unknown_names(told.stories, seen, interests),
            rejects=errors.sources,
            milestones={
                "compared": [found["compared"], copies["seen"]],
                "summarized": [told.stories, copies["seen"], opened.seen, told.seen],
            },
        )
        stories = told.stories | RankStories(night, interests)
        return with_account(stories, replace(account, options=(options,), digests=(digest,)))

    def _history(self, account: Account) -> History:
        """Asked only now: a remote folder can be read once the pipeline has given Beam its options."""
        asked = [reading.arguments for reading in account.readings]
        until = self._until or max((each["until"] or "" for each in asked), default="")
        since = min((each["since"] or "" for each in asked), default="")
        output = None if self.output is None else os.fspath(self.output)
        history = history_of(self._previous, output, until or None, since or None)
        return replace(history, model=self._options.model_name)

    def _told(self, clusters: Any, night: AsSingleton, habits: AsSingleton, errors: RejectLog) -> Any:
        """The outputs of opening the clusters, and of telling their stories. Neither takes a shuffle."""
        options, interests = self._options, self._interests
        open_cluster = partial(news.open_cluster, options=options, interests=interests)
        opened = (
            clusters
            | "Open" >> FlatMapOrReject(open_cluster, Any, errors, night, habits)
            | "SortOpened" >> beam.Map(_tagged).with_outputs("seen", "memory", main="stories")
        )
        untold = opened.stories
        if options.model is not None:
            from beamsum.transforms.inference import WithModel

            untold |= "Embed" >> WithModel(partial(news.with_embeddings, interests=interests), options.model)
        by_kind = beam.FlatMap(_each_tagged).with_outputs(*_TAGS.values(), main="stories")
        tell = MapInBatches(partial(_tell, interests), lambda each: size_of_group(each.group), then=by_kind)
        return opened, untold | "Tell" >> tell


class _SplitArticles(SplitSentences):
    """Takes a record with only a title for an article."""

    titles_suffice = True

    def default_label(self) -> str:
        return "SplitSentences"


def _without_outlets(pages: beam.PCollection[Group], interests: Interests) -> tuple[Any, list[Any]]:
    """The other outlets' pages, and a collection with a row for each that was muted, if any can be."""
    if not interests.mute_outlets and not interests.mute_addresses:
        return pages, []
    sort = beam.Map(lambda page: _tagged(news.unless_from_muted(page, interests))).with_output_types(Group)
    results = pages | "MuteOutlets" >> sort.with_outputs("seen", main="wanted")
    results.seen.element_type = Any
    return results.wanted, [results.seen]


def _start_of_night(pages: beam.PCollection[Group], history: History) -> beam.PCollection[Any]:
    """Gives the one `Start`. The state of the run that is first in line is checked in parallel."""
    census = pages | "Count" >> beam.Map(news.census_of) | "Census" >> beam.CombineGlobally(news.whole_census)
    now = datetime.now(UTC).isoformat()
    faults = (
        census
        | "Shards" >> beam.FlatMap(_shards_to_check, history, now)
        | "Spread" >> beam.Reshuffle()
        | "Check" >> beam.Filter(_is_damaged)
    )
    return census | "Start" >> beam.Map(_start, history, now, AsList(faults))


def _shards_to_check(census: Census, history: History, now: str) -> Sequence[str | None]:
    """None stands for a shard that is missing or has changed."""
    try:
        return state_shards(history.tonight(census.newest(now)))
    except DataError:
        return [None]


def _is_damaged(path: str | None) -> bool:
    with suppress(DataError):
        if path is not None:
            check_shard(path)
            return False
    return True


def _start(census: Census, history: History, now: str, faults: list[Any]) -> Start:
    start = history.start(census.newest(now), is_whole=not faults)
    return Start(start.night, [*start.warnings, *census.warnings(start.night.time)], list(census.notices()))


class FindHabits(beam.PTransform):
    """Takes remembered articles. Gives one dict of what each outlet repeats: furniture, and daily titles."""

    def expand(self, articles: beam.PCollection[SeenArticle]) -> beam.PCollection[Any]:
        return (
            articles
            | "Signs" >> beam.FlatMap(news.signs_of_habits).with_output_types(tuple[tuple[str, int], object])
            | "Sample" >> beam.combiners.Top.PerKey(news.SAMPLED_PER_OUTLET)
            | "Compare" >> beam.FlatMapTuple(news.habits_in)
            | "Commonest" >> beam.combiners.Top.Of(_MOST_HABITS, key=lambda found: found[:2])
            | "ByOutlet" >> beam.Map(news.by_outlet)
        )


def _tell(interests: Interests, stories: list[Any]) -> list[list[Any]]:
    _SUMMARIZED.inc(len(stories))
    return news.tell_stories(stories, interests)


def _tagged(result: Any) -> Any:
    return TaggedOutput(_TAGS[type(result)], result) if type(result) in _TAGS else result


def _each_tagged(results: Any) -> Iterator[Any]:
    return map(_tagged, results)


def _unknown_names(stories: Any, seen: Any, interests: Interests) -> list[beam.PCollection[Tally]]:
    """A warning for each story that the editor has pinned or dropped, and that the night does not have."""
    if not interests.pin and not interests.drop:
        return []
    pinned = stories | "Pinned" >> beam.FlatMap(
        lambda row: news.names_of_story(interests.pin, row.group, (each.url for each in row.documents))
    )
    dropped = seen | "Dropped" >> beam.FlatMap(
        lambda row: news.names_of_story(interests.drop, row.story, [row.url])
    )
    found = (pinned, dropped) | "Named" >> Concatenate() | beam.combiners.ToSet()
    return [found | "Unknown" >> beam.Map(_as_warnings, interests.pin + interests.drop)]


def _as_warnings(found: Any, names: tuple[str, ...]) -> Tally:
    unknown = (without_credentials(name) for name in names if name not in found)
    return Tally(warnings=[f"no story of this night has the id or the address {name}" for name in unknown])


def _state_before(pipeline: beam.Pipeline, night: AsSingleton) -> Any:
    """Each remembered `article` and `story`, a night older."""
    # With the night as a side input, Flink has finished sending it out before it starts to read the state.
    # Both at once would need more network memory than Flink has by default.
    return (
        pipeline
        | "Once" >> beam.Impulse()
        | "FindState" >> beam.FlatMap(lambda _, night: state_shards(night), night)
        | "SpreadState" >> beam.Reshuffle()
        | "Recall" >> beam.FlatMap(_recall).with_outputs("article", "story")
    )


def _recall(path: str) -> Iterator[Any]:
    for row in read_shard(path):
        memory = news.from_row(without_credentials(row))  # earlier releases stored them
        yield TaggedOutput(row["kind"], memory)


def _to_state(memory: SeenArticle | ToldStory, remember: int) -> Iterator[dict[str, Any]]:
    if memory.age < remember:  # or else it is forgotten
        yield news.to_row(memory)


def _check_fields_are_kept(interests: Interests, account: Account) -> None:
    for name in interests.kept_fields():
        if account.readings and not any(name in reading.arguments["keep"] for reading in account.readings):
            raise ValueError(f"A section asks for the field {name!r}, so give ReadDocuments keep=[{name!r}].")

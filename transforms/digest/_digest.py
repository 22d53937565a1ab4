"""The `Digest` transform."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from operator import attrgetter
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsSingleton, TaggedOutput
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.inputs import date_argument, without_credentials
from beamsum.core.news import (
    INTERESTS,
    MUTED,
    NO_STORY,
    STORY_SIMILARITY,
    Interests,
    Seen,
    SeenArticle,
    ToldStory,
    Vectorizing,
    from_row,
    has_muted_origin,
    interests_from,
    lead_article,
    names_of_story,
    to_row,
    unless_a_stub,
)
from beamsum.core.summary import Group, takes_options
from beamsum.schemas import Story
from beamsum.transforms.digest._copies import FindCopies
from beamsum.transforms.digest._previous import History, Night, history_of, state_shards
from beamsum.transforms.digest._publish import RankStories
from beamsum.transforms.digest._stories import FindStories
from beamsum.transforms.digest._survey import FindHabits, StartTheNight
from beamsum.transforms.digest._telling import TellStories
from beamsum.transforms.plumbing import (
    Account,
    Chain,
    Concatenate,
    Digesting,
    FailOnRejects,
    FlatMapOrReject,
    RejectLog,
    Tally,
    account_of,
    in_one_window,
    with_account,
)
from beamsum.transforms.stages import REPLIES, RunWriter, SplitSentences
from beamsum.transforms.storage import PathLike, absolute, join
from beamsum.transforms.writing import read_shard

# A feed that is saved every hour repeats its entries, and any crawl meets paywalls.
ROUTINE_REJECTS = ("duplicate_id", NO_STORY)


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
    story_similarity: float = STORY_SIMILARITY
    error_handler: ErrorHandler | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if type(self.remember) is not int or self.remember < 1:
            raise ValueError(f"remember must be a whole number of at least 1, not {self.remember!r}")
        if type(self.story_similarity) not in (int, float) or not 0 < self.story_similarity <= 1:
            raise ValueError(f"story_similarity must be above 0 and at most 1, not {self.story_similarity!r}")
        self._interests = interests_from(**{name: getattr(self, name) for name in INTERESTS})
        self._previous = _path(self.previous)
        self._until = date_argument("until", self.until)

    def expand(self, documents: beam.PCollection[Any]) -> beam.PCollection[Story]:
        if not documents.is_bounded:
            raise ValueError("Digest needs bounded input, since it compares all the articles of a night.")
        account = account_of(documents)
        _check_fields_are_kept(self._interests, account)
        history, options = self._history(account), self._options
        if writer := RunWriter.of(options, self.output and join(absolute(self.output), REPLIES)):
            writer.check()
        errors = RejectLog(then=self.error_handler or FailOnRejects(ROUTINE_REJECTS))

        split = _SplitArticles(error_handler=errors, **self._for_first_stage())
        pages, muted = _without_outlets(in_one_window(documents, "Documents") | split, self._interests)
        start = pages | StartTheNight(history)
        night = AsSingleton(start | "Night" >> beam.Map(attrgetter("night")))
        earlier = _state_before(documents.pipeline, night)

        articles = pages | "DropStubs" >> FlatMapOrReject(unless_a_stub, Group, errors)
        copies = {"articles": articles, "earlier": earlier.article} | FindCopies(errors)
        vectorizing = Vectorizing(options.knobs.stemmer, options.model_name)
        find = FindStories(self.story_similarity, options.model, vectorizing)
        found = {"articles": copies["news"], "earlier": earlier.story} | find
        told = found["clusters"] | TellStories(
            night=night,
            habits=AsSingleton(copies["memory"] | FindHabits()),
            options=options,
            interests=self._interests,
            error_handler=errors,
        )
        story_memory = (found["quiet"], *told["memory"]) | "Memory" >> Concatenate()
        seen = (copies["seen"], *told["seen"], *muted) | "Seen" >> Concatenate()
        digest = Digesting(
            arguments={
                "previous": self._previous,
                "remember": self.remember,
                "story_similarity": self.story_similarity,
                **asdict(self._interests),
            },
            history=history,
            start=start,
            article_state=copies["memory"]
            | "ForgetArticles" >> beam.FlatMap(_unless_forgotten, self.remember),
            story_state=story_memory | "ForgetStories" >> beam.FlatMap(_unless_forgotten, self.remember),
            seen=seen,
            evidence=told["evidence"],
            tallies=_unknown_names(told["stories"], seen, self._interests),
            rejects=errors.sources,
            milestones={
                "compared": [found["compared"], copies["seen"]],
                "summarized": [told["stories"], copies["seen"], *told["seen"]],
            },
        )
        stories = told["stories"] | RankStories(night, self._interests)
        return with_account(stories, replace(account, options=(options,), digests=(digest,)))

    def _history(self, account: Account) -> History:
        """Asked only now: a remote folder can be read once the pipeline has given Beam its options."""
        until = self._until or _until_of(account)
        history = history_of(self._previous, _path(self.output), until, _since_of(account))
        return replace(history, model=self._options.model_name)


class _SplitArticles(SplitSentences):
    """Takes a record with only a title for an article."""

    titles_suffice = True

    def default_label(self) -> str:
        return "SplitSentences"


def _without_outlets(pages: beam.PCollection[Group], interests: Interests) -> tuple[Any, list[Any]]:
    """The other outlets' pages, and a collection with a row for each that was muted, if any can be."""
    if not interests.mute_outlets and not interests.mute_addresses:
        return pages, []
    sort = beam.Map(_unless_muted, interests).with_output_types(Group)
    results = pages | "MuteOutlets" >> sort.with_outputs("muted", main="wanted")
    results.muted.element_type = Any
    return results.wanted, [results.muted]


def _unless_muted(page: Group, interests: Interests) -> Any:
    document = lead_article(page).document
    is_muted = has_muted_origin(document, interests)
    return TaggedOutput("muted", Seen.of(document, MUTED, None)) if is_muted else page


def _unknown_names(stories: Any, seen: Any, interests: Interests) -> list[beam.PCollection[Tally]]:
    """A warning for each story that the editor has pinned or dropped, and that the night does not have."""
    if not interests.pin and not interests.drop:
        return []
    pinned = stories | "Pinned" >> beam.FlatMap(
        lambda row: names_of_story(interests.pin, row.group, (each.url for each in row.documents))
    )
    dropped = seen | "Dropped" >> beam.FlatMap(
        lambda row: names_of_story(interests.drop, row.story, [row.url])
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
        | "FindState" >> beam.FlatMap(_state_shards, night)
        | "SpreadState" >> beam.Reshuffle()
        | "Recall" >> beam.FlatMap(_recall).with_outputs("article", "story")
    )


def _state_shards(_: bytes, night: Night) -> list[str]:
    return state_shards(night)


def _recall(path: str) -> Iterator[Any]:
    for row in read_shard(path):
        yield TaggedOutput(row["kind"], from_row(without_credentials(row)))  # earlier releases stored them


def _unless_forgotten(memory: SeenArticle | ToldStory, remember: int) -> Iterator[dict[str, Any]]:
    if memory.age < remember:
        yield to_row(memory)


def _check_fields_are_kept(interests: Interests, account: Account) -> None:
    for name in interests.kept_fields():
        if account.readings and not any(name in reading.arguments["keep"] for reading in account.readings):
            raise ValueError(f"A section asks for the field {name!r}, so give ReadDocuments keep=[{name!r}].")


def _path(path: PathLike | None) -> str | None:
    return None if path is None else os.fspath(path)


def _until_of(account: Account) -> str | None:
    ends = (reading.arguments["until"] for reading in account.readings)
    return max(filter(None, ends), default=None)


def _since_of(account: Account) -> str | None:
    return min((reading.arguments["since"] or "" for reading in account.readings), default="") or None

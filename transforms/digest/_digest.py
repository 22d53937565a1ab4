"""The `Digest` transform."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.inputs import date_argument
from beamsum.core.news import NO_STORY, STORY_SIMILARITY, Interests, interests_from, unless_a_stub
from beamsum.core.summary import Group, takes_options
from beamsum.schemas import Story
from beamsum.transforms.digest._blocked import NoticeBlockedPages
from beamsum.transforms.digest._dating import DateTheNight
from beamsum.transforms.digest._muting import without_outlets
from beamsum.transforms.digest._night import TellStories
from beamsum.transforms.digest._previous import history_of
from beamsum.transforms.plumbing import (
    Account,
    Chain,
    Concatenate,
    Digesting,
    FailOnRejects,
    FlatMapOrReject,
    RejectLog,
    account_of,
    in_one_window,
    with_account,
)
from beamsum.transforms.stages import (
    BuildMatrices,
    ClusterSentences,
    RankSentences,
    SelectSentences,
    SplitSentences,
)
from beamsum.transforms.storage import PathLike

# A feed that is saved every hour repeats its entries, and any crawl meets paywalls.
ROUTINE_REJECTS = ("duplicate_id", NO_STORY)


@takes_options
@dataclass(kw_only=True, eq=False, repr=False)
class Digest(Chain):
    """Turns a night's `Document`s, dicts or schema rows into ranked `Story` rows that tell what is new.

    It drops copies, groups the articles on each event, and leaves out what earlier nights have told. The
    input must be bounded. `WriteDigest` stores the rows with the pages, and the state for the next night.

    Args:
        previous: Last night's output folder, or a folder of such runs, of which the latest before this night
            is taken. Without it, every story is new.
        remember: A story or an article is forgotten once this many runs in a row did not have it.
        until: The night's time. By default it is the `until` of `ReadDocuments`, or else the date of the
            newest article.
        output: The folder that `WriteDigest` is given. Name it here to run a night again in a folder of
            runs, so that the digest does not go on from itself.
        sections: Parts of the page, each a mapping with a `name` and any of `include`, `exclude`, `fields`,
            `language` and `top`. Each row lists the sections that it is in.
        mute: Terms. A story that is about one of them is left out.
        mute_outlets: Names or sites, whose articles are left out.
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
    story_similarity: float = STORY_SIMILARITY
    error_handler: ErrorHandler | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if type(self.remember) is not int or self.remember < 1:
            raise ValueError(f"remember must be a whole number of at least 1, not {self.remember!r}")
        if type(self.story_similarity) not in (int, float) or not 0 < self.story_similarity <= 1:
            raise ValueError(f"story_similarity must be above 0 and at most 1, not {self.story_similarity!r}")
        self._interests = interests_from(self.sections, self.mute, self.mute_outlets)
        self._previous = _path(self.previous)
        self._until = date_argument("until", self.until)

    def expand(self, documents: beam.PCollection[Any]) -> beam.PCollection[Story]:
        if not documents.is_bounded:
            raise ValueError("Digest needs bounded input, since it compares all the articles of a night.")
        account = account_of(documents)
        _check_fields_are_kept(self._interests, account)
        # Not before this: a remote folder can be read only once the pipeline has given Beam its options.
        until = self._until or _until_of(account)
        history = history_of(self._previous, _path(self.output), until, _since_of(account))
        history.model = self._options.model_name
        errors = RejectLog(then=self.error_handler or FailOnRejects(ROUTINE_REJECTS))

        pages = in_one_window(documents, "Documents") | SplitSentences(
            error_handler=errors, **self._for_first_stage()
        )
        pages, muted = without_outlets(pages, self._interests.mute_outlets)
        articles = pages | "DropStubs" >> FlatMapOrReject(unless_a_stub, Group, errors)
        start = articles | DateTheNight(history)
        night = start["night"]
        told = {"articles": articles, "night": night} | TellStories(
            summarize=_SummarizeGroups(self._after_shuffles()),
            options=self._options,
            remember=self.remember,
            similarity=self.story_similarity,
            interests=self._interests,
            error_handler=errors,
        )

        blocked = pages | NoticeBlockedPages()

        digest = Digesting(
            arguments={
                "previous": self._previous,
                "remember": self.remember,
                "story_similarity": self.story_similarity,
                **asdict(self._interests),
            },
            history=history,
            night=night,
            article_state=told["article_state"],
            story_state=told["story_state"],
            seen=told["seen"] if muted is None else (told["seen"], muted) | "LeftOut" >> Concatenate(),
            rejects=errors.sources,
            blocked=blocked,
            warnings=(start["warnings"], blocked) | "Warnings" >> Concatenate(),
        )
        return with_account(told["stories"], replace(account, options=(self._options,), digests=(digest,)))


class _SummarizeGroups(beam.PTransform):
    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options

    def expand(self, groups: beam.PCollection[Group]) -> beam.PCollection[Any]:
        return (
            groups | BuildMatrices(**self._options) | ClusterSentences() | RankSentences() | SelectSentences()
        )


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

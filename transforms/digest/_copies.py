"""Copies within a night, and articles that an earlier night has seen. It takes three shuffles:

Plan      one worker gets every signature, and labels the sets of near copies
ByUid     each article meets its label
ByLabel   the articles of each set meet, and their words are compared
"""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import TaggedOutput
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.news import (
    SeenArticle,
    label_copies,
    latest_memory,
    lead_article,
    merge_copies,
    remember_article,
    signature_of,
    sort_out_seen,
    uid_in,
)
from beamsum.core.summary import Group
from beamsum.transforms.digest._packed import PackedArticle, by_type, pack, unpack
from beamsum.transforms.plumbing import (
    Concatenate,
    FlatMapOrReject,
    OnOneWorker,
    WithSeveralCollections,
    account_of,
    with_account,
)


class RemoveDuplicates(beam.PTransform):
    """Joins each article with its exact and near copies, so that they weigh once in a summary.

    Follows `SplitSentences`. All copies stay in the row's `documents`, where `duplicate_of` names the
    earliest. Of the versions of an article, the latest is kept and the others are rejected as
    `duplicate_id`. The text is shuffled once, compressed, and that of copies once more.

    Args:
        error_handler: Receives the rejects. Without it, each fails the pipeline.
    """

    def __init__(self, *, error_handler: ErrorHandler | None = None) -> None:
        self._error_handler = error_handler

    def expand(self, articles: beam.PCollection[Any]) -> beam.PCollection[Any]:
        found = {"articles": articles} | FindCopies(self._error_handler)
        return with_account(found["news"] | beam.Map(unpack), account_of(articles))


class FindCopies(WithSeveralCollections):
    """Takes split `articles` and, if there are any, the `earlier` nights' `SeenArticle`s.

    Gives the packed `news`, a row for each article `seen` before, and the `memory` for the next night.
    """

    def __init__(self, error_handler: ErrorHandler | None) -> None:
        self._error_handler = error_handler

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, beam.PCollection[Any]]:
        keyed = inputs["articles"] | "Remember" >> beam.FlatMap(_packed_and_remembered)
        if "earlier" in inputs:
            earlier = inputs["earlier"] | "EarlierByUid" >> beam.Map(_memory_by_uid)
            keyed = (keyed, earlier) | "WithEarlier" >> Concatenate()
        labels = keyed | "Sign" >> beam.FlatMapTuple(_signature) | "Plan" >> OnOneWorker(label_copies)
        routed = (
            (keyed, labels)
            | "WithLabels" >> Concatenate()
            | "ByUid" >> beam.GroupByKey()
            | "Route" >> beam.FlatMapTuple(_route).with_outputs("alone", "memory", main="linked")
        )
        sets = (
            routed.linked
            | "ByLabel" >> beam.GroupByKey()
            | "DropSeen" >> beam.FlatMapTuple(_drop_seen).with_outputs("seen", main="news")
        )
        merged = sets.news | "Merge" >> FlatMapOrReject(merge_copies, Group, self._error_handler)
        routed.alone.element_type = PackedArticle
        news = (routed.alone, merged | "Pack" >> beam.Map(pack)) | "News" >> Concatenate()
        return {"news": news, "seen": sets.seen, "memory": routed.memory}


def _packed_and_remembered(group: Group) -> Iterator[tuple[int, Any]]:
    packed = pack(group)
    yield packed.uid, packed
    yield _memory_by_uid(remember_article(lead_article(group)))


def _memory_by_uid(article: SeenArticle) -> tuple[int, Any]:
    return uid_in(article.fingerprint), article


def _signature(uid: int, item: Any) -> Iterator[bytes]:
    if isinstance(item, SeenArticle):
        yield signature_of(item.fingerprint, item.names, is_remembered=item.age > 0)


def _route(uid: int, items: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """Sends what has one uid to its set of copies. An article that has no copy needs no further shuffle."""
    found = by_type(items)
    tonight, memories, labels = found[PackedArticle], found[SeenArticle], found[int]
    yield TaggedOutput("memory", latest_memory(memories))
    if labels:
        yield from ((labels[0], each) for each in (*tonight, *(each for each in memories if each.age)))
    else:
        yield from (TaggedOutput("alone", packed) for packed in tonight)


def _drop_seen(label: int, items: Iterable[Any]) -> Iterator[Any]:
    found = by_type(items)
    news, seen = sort_out_seen(list(map(unpack, found[PackedArticle])), found[SeenArticle])
    yield from news
    yield from (TaggedOutput("seen", row) for row in seen)

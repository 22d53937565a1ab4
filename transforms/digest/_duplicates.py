"""Copies within a night, and articles that an earlier night has seen."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
import numpy as np
from apache_beam.pvalue import TaggedOutput
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.news import (
    BANDS,
    LINK,
    FirstShared,
    SeenArticle,
    Signature,
    fingerprint,
    latest_memory,
    lead_article,
    link_copies,
    lowest_labels,
    merge_copies,
    names_of,
    remember_article,
    sort_out_seen,
    uid_in,
    words_in,
)
from beamsum.core.numerics import Ints
from beamsum.core.summary import Group
from beamsum.transforms.digest._bins import Bin, Exchange, at_home, bin_count, gather
from beamsum.transforms.digest._blocks import MeetInBlocks, can_link
from beamsum.transforms.digest._packed import PackedArticle, by_uid, pack, unpack
from beamsum.transforms.digest._pieces import SpreadLabels, to_both_ends
from beamsum.transforms.plumbing import (
    Concatenate,
    FlatMapOrReject,
    WithSeveralCollections,
    account_of,
    with_account,
)

_HOPS = 3  # a set of copies is a few stars, since each links to its lowest. Only a long chain is cut
_EVERY_LINK = 2**62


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
        routed = (
            {
                "tonight": articles | beam.Map(pack) | beam.Map(by_uid),
                "labels": articles | beam.Map(_signature_of_group) | _LabelCopies(),
            }
            | "ByUid" >> beam.CoGroupByKey()
            | "Route" >> beam.FlatMapTuple(_route).with_outputs("alone", main="linked")
        )
        sets = routed.linked | "Copies" >> beam.GroupByKey() | "Open" >> beam.MapTuple(_opened)
        groups = _rejoin(routed.alone, sets, self._error_handler) | beam.Map(unpack)
        return with_account(groups, account_of(articles))


class RemoveSeen(WithSeveralCollections):
    """`RemoveDuplicates` with a memory. Takes `articles` and the earlier nights' `SeenArticle`s.

    Gives the packed `news`, a row for each article `seen` before, and the `memory` for the next night.
    """

    def __init__(self, *, error_handler: ErrorHandler | None) -> None:
        self._error_handler = error_handler

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, beam.PCollection[Any]]:
        articles, earlier = inputs["articles"], inputs["earlier"]
        memories = articles | "Remember" >> beam.Map(_remember)
        signatures = (
            memories | "SightTonight" >> beam.Map(_signature_of_known),
            earlier | "SightEarlier" >> beam.Map(_signature_of_known),
        )
        routed = (
            {
                "tonight": articles | beam.Map(pack) | beam.Map(by_uid),
                "memories": memories | "MemoriesByUid" >> beam.Map(_known_by_uid),
                "earlier": earlier | "EarlierByUid" >> beam.Map(_known_by_uid),
                "labels": signatures | "Signatures" >> Concatenate() | _LabelCopies(),
            }
            | "ByUid" >> beam.CoGroupByKey()
            | "Route" >> beam.FlatMapTuple(_route_known).with_outputs("alone", "memory", main="linked")
        )
        sets = (
            routed.linked
            | "Copies" >> beam.GroupByKey()
            | "DropSeen" >> beam.FlatMapTuple(_drop_seen).with_outputs("seen", main="news")
        )
        news = _rejoin(routed.alone, sets.news, self._error_handler)
        return {"news": news, "seen": sets.seen, "memory": routed.memory}


class _LabelCopies(beam.PTransform):
    """Takes `Signature`s. Gives the uid of each that has a near copy, with a label that the copies share."""

    def expand(self, signatures: beam.PCollection[Any]) -> beam.PCollection[tuple[int, int]]:
        return (
            signatures
            | beam.Map(at_home, bin_count(signatures, "Count"))
            | MeetInBlocks(keys_of=_keys, choose=FirstShared(BANDS + 1), meet=_link)
            | SpreadLabels(hops=_HOPS, most=_EVERY_LINK)
            | "Labels" >> Exchange(_labels)
        )


def _rejoin(
    alone: beam.PCollection[PackedArticle],
    sets: beam.PCollection[list[Group]],
    error_handler: ErrorHandler | None,
) -> beam.PCollection[PackedArticle]:
    """Packs each set of copies, and each article that has none."""
    alone.element_type = PackedArticle
    merged = sets | "Merge" >> FlatMapOrReject(merge_copies, Group, error_handler) | "Pack" >> beam.Map(pack)
    return (alone, merged) | "All" >> Concatenate()


def _signature_of_group(group: Group) -> Signature:
    document = lead_article(group).document
    return Signature(False, fingerprint(document, words_in(document.text)), tuple(names_of(document)))


def _remember(group: Group) -> SeenArticle:
    return remember_article(lead_article(group))


def _signature_of_known(article: SeenArticle) -> Signature:
    return Signature(article.age > 0, article.fingerprint, tuple(article.names))


def _known_by_uid(article: SeenArticle) -> tuple[int, Any]:
    return uid_in(article.fingerprint), article


def _keys(signature: Signature) -> Ints:
    return signature.keys


def _link(own: Bin, blocks: list[list[Signature]]) -> Iterator[tuple[Bin, bytes]]:
    distinct = {frozenset(block) for block in blocks if can_link(block)}  # copies share most of their bands
    links = [link_copies(list(block)) for block in distinct]
    return to_both_ends(np.concatenate([np.empty(0, LINK), *links]), own[1])


def _labels(home: Bin, letters: Iterable[bytes]) -> Iterator[tuple[int, int]]:
    labels = lowest_labels(gather(letters, LINK))
    return zip(labels.keys.tolist(), labels.values.tolist(), strict=True)


def _route(uid: int, joined: dict[str, Any]) -> Iterator[tuple[int, Any]]:
    """Sends what has one uid to its set of copies. An article that has no copy needs no further shuffle."""
    tonight, labels = list(joined["tonight"]), list(joined["labels"])
    items = [*tonight, *joined.get("earlier", ())]
    if labels or (tonight and len(items) > 1):
        yield from ((min(labels, default=uid), each) for each in items)
    else:
        yield from (TaggedOutput("alone", packed) for packed in tonight)


def _route_known(uid: int, joined: dict[str, Any]) -> Iterator[tuple[int, Any]]:
    yield TaggedOutput("memory", latest_memory([*joined["memories"], *joined["earlier"]]))
    yield from _route(uid, joined)


def _opened(label: int, packed_articles: Iterable[Any]) -> list[Group]:
    return [unpack(packed) for packed in packed_articles]


def _drop_seen(label: int, copies: Iterable[Any]) -> Iterator[Any]:
    copies = list(copies)
    tonight = _opened(label, (each for each in copies if isinstance(each, PackedArticle)))
    news, seen = sort_out_seen(tonight, [each for each in copies if isinstance(each, SeenArticle)])
    yield from news
    yield from (TaggedOutput("seen", row) for row in seen)

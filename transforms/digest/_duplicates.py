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
    Sighting,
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
from beamsum.transforms.digest._parcels import Parcel, by_uid, make_parcel, open_parcel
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
                "tonight": articles | beam.Map(make_parcel) | beam.Map(by_uid),
                "labels": articles | beam.Map(_sight_group) | _LabelCopies(),
            }
            | "ByUid" >> beam.CoGroupByKey()
            | "Route" >> beam.FlatMapTuple(_route).with_outputs("alone", main="linked")
        )
        sets = routed.linked | "Copies" >> beam.GroupByKey() | "Open" >> beam.MapTuple(_opened)
        groups = _rejoin(routed.alone, sets, self._error_handler) | beam.Map(open_parcel)
        return with_account(groups, account_of(articles))


class RemoveSeen(WithSeveralCollections):
    """`RemoveDuplicates` with a memory. Takes `articles` and the earlier nights' `SeenArticle`s.

    Gives the `news` as `Parcel`s, a row for each article `seen` before, and the `memory` for the next night.
    """

    def __init__(self, *, error_handler: ErrorHandler | None) -> None:
        self._error_handler = error_handler

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, beam.PCollection[Any]]:
        articles, earlier = inputs["articles"], inputs["earlier"]
        memories = articles | "Remember" >> beam.Map(_remember)
        sightings = (
            memories | "SightTonight" >> beam.Map(_sight_known),
            earlier | "SightEarlier" >> beam.Map(_sight_known),
        )
        routed = (
            {
                "tonight": articles | beam.Map(make_parcel) | beam.Map(by_uid),
                "memories": memories | "MemoriesByUid" >> beam.Map(_known_by_uid),
                "earlier": earlier | "EarlierByUid" >> beam.Map(_known_by_uid),
                "labels": sightings | "Sightings" >> Concatenate() | _LabelCopies(),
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
    """Takes `Sighting`s. Gives the uid of each that has a near copy, with a label that those copies share."""

    def expand(self, sightings: beam.PCollection[Any]) -> beam.PCollection[tuple[int, int]]:
        return (
            sightings
            | beam.Map(at_home, bin_count(sightings, "Count"))
            | MeetInBlocks(keys_of=_keys, choose=FirstShared(BANDS + 1), meet=_link)
            | SpreadLabels(hops=_HOPS, most=_EVERY_LINK)
            | "Labels" >> Exchange(_labels)
        )


def _rejoin(
    alone: beam.PCollection[Parcel], sets: beam.PCollection[list[Group]], error_handler: ErrorHandler | None
) -> beam.PCollection[Parcel]:
    """A parcel for each set of copies, with those of the articles that have none."""
    alone.element_type = Parcel
    merged = (
        sets
        | "Merge" >> FlatMapOrReject(merge_copies, Group, error_handler)
        | "Pack" >> beam.Map(make_parcel)
    )
    return (alone, merged) | "All" >> Concatenate()


def _sight_group(group: Group) -> Sighting:
    document = lead_article(group).document
    return Sighting(False, fingerprint(document, words_in(document.text)), tuple(names_of(document)))


def _remember(group: Group) -> SeenArticle:
    return remember_article(lead_article(group))


def _sight_known(article: SeenArticle) -> Sighting:
    return Sighting(article.age > 0, article.fingerprint, tuple(article.names))


def _known_by_uid(article: SeenArticle) -> tuple[int, Any]:
    return uid_in(article.fingerprint), article


def _keys(sighting: Sighting) -> Ints:
    return sighting.keys


def _link(own: Bin, blocks: list[list[Sighting]]) -> Iterator[tuple[Bin, bytes]]:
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
        yield from (TaggedOutput("alone", parcel) for parcel in tonight)


def _route_known(uid: int, joined: dict[str, Any]) -> Iterator[tuple[int, Any]]:
    yield TaggedOutput("memory", latest_memory([*joined["memories"], *joined["earlier"]]))
    yield from _route(uid, joined)


def _opened(label: int, parcels: Iterable[Any]) -> list[Group]:
    return [open_parcel(parcel) for parcel in parcels]


def _drop_seen(label: int, copies: Iterable[Any]) -> Iterator[Any]:
    copies = list(copies)
    tonight = _opened(label, (each for each in copies if isinstance(each, Parcel)))
    news, seen = sort_out_seen(tonight, [each for each in copies if isinstance(each, SeenArticle)])
    yield from news
    yield from (TaggedOutput("seen", row) for row in seen)

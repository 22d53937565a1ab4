"""Copies within a night, and articles that an earlier night has seen."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsSingleton, TaggedOutput
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.stages import Group
from beamsum.core.stories import (
    BANDS,
    SeenArticle,
    Table,
    band_keys,
    components,
    distinct_links,
    fingerprint,
    lead_article,
    link_copies,
    merge_copies,
    remember_article,
    sort_out_seen,
    uid_in,
    words_in,
)
from beamsum.transforms.digest._pairs import LabelByPairs, as_table, first_shared
from beamsum.transforms.digest._parcels import Parcel, make_parcel, open_parcel
from beamsum.transforms.plumbing import (
    Concatenate,
    FlatMapOrReject,
    WithSeveralCollections,
    account_of,
    with_account,
)


class RemoveDuplicates(beam.PTransform):
    """Joins each article with its exact and near copies, so that they weigh once in a summary.

    Follows `SplitSentences`. All copies stay in the row's `documents`, where `duplicate_of` names the
    earliest. Of copies with one id, the latest is kept and the others are rejected as `duplicate_id`.
    Only the texts of copies are shuffled.

    Args:
        error_handler: Receives the rejects. Without it, each fails the pipeline.
    """

    def __init__(self, *, error_handler: ErrorHandler | None = None) -> None:
        self._error_handler = error_handler

    def expand(self, articles: beam.PCollection[Any]) -> beam.PCollection[Any]:
        labels = _label_copies(articles | "Fingerprint" >> beam.Map(_fingerprint))
        alone, linked = _set_apart(articles, labels)
        sets = linked | "Copies" >> beam.GroupByKey() | "Open" >> beam.MapTuple(_opened)
        groups = _rejoin(alone, sets, self._error_handler) | beam.Map(open_parcel)
        return with_account(groups, account_of(articles))


class RemoveSeen(WithSeveralCollections):
    """`RemoveDuplicates` with a memory. Takes `articles` and the earlier nights' `SeenArticle`s.

    Gives the `news` as `Parcel`s, a row for each article `seen` before, and the `memory` for the next night.
    """

    def __init__(self, *, error_handler: ErrorHandler | None) -> None:
        self._error_handler = error_handler

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, beam.PCollection[Any]]:
        articles, earlier = inputs["articles"], inputs["earlier"]
        known = (articles | "Remember" >> beam.Map(_remember), earlier) | "Known" >> Concatenate()
        # Both readers follow the shuffle, since Flink charges memory for each output of the step before it.
        versions = known | beam.Map(_by_uid) | "Versions" >> beam.GroupByKey()
        labels = _label_copies(versions | "Fingerprint" >> beam.FlatMap(_fingerprints_in))
        alone, linked = _set_apart(articles, labels)
        sets = (
            {"tonight": linked, "earlier": earlier | "RouteEarlier" >> beam.FlatMap(_route_earlier, labels)}
            | "Copies" >> beam.CoGroupByKey()
            | "DropSeen" >> beam.FlatMapTuple(_drop_seen).with_outputs("seen", main="news")
        )
        memory = versions | beam.Map(_youngest)
        return {"news": _rejoin(alone, sets.news, self._error_handler), "seen": sets.seen, "memory": memory}


def _label_copies(fingerprints: beam.PCollection[bytes]) -> AsSingleton:
    """The table from the uid of each article that has a copy to a label that all those copies share."""
    find = LabelByPairs(
        keys_of=band_keys,
        choose=partial(first_shared, most=BANDS),
        link=link_copies,
        prune=distinct_links,
        label=components,
    )
    return as_table(fingerprints | "FindCopies" >> find)


def _set_apart(
    articles: beam.PCollection[Group], labels: AsSingleton
) -> tuple[beam.PCollection[Parcel], beam.PCollection[tuple[int, Parcel]]]:
    """The articles that have no copy, which need no shuffle, and the others by label."""
    route = beam.FlatMap(_route, labels).with_outputs("alone", main="linked")
    routed = articles | "Parcel" >> beam.Map(make_parcel) | "Route" >> route
    routed.alone.element_type = Parcel
    return routed.alone, routed.linked


def _rejoin(
    alone: beam.PCollection[Parcel], sets: beam.PCollection[list[Group]], error_handler: ErrorHandler | None
) -> beam.PCollection[Parcel]:
    """A parcel for each set of copies, with those of the articles that have none."""
    merged = sets | "Merge" >> FlatMapOrReject(merge_copies, Group, error_handler) | beam.Map(make_parcel)
    return (alone, merged) | "All" >> Concatenate()


def _fingerprint(group: Group) -> bytes:
    document = lead_article(group).document
    return fingerprint(document, words_in(document.text))


def _remember(group: Group) -> SeenArticle:
    return remember_article(lead_article(group))


def _fingerprints_in(versions: tuple[int, Iterable[SeenArticle]]) -> list[bytes]:
    return [article.fingerprint for article in versions[1]]


def _by_uid(article: SeenArticle) -> tuple[int, SeenArticle]:
    return uid_in(article.fingerprint), article


def _youngest(versions: tuple[int, Iterable[SeenArticle]]) -> SeenArticle:
    return min(versions[1], key=lambda article: article.age)


def _route(parcel: Parcel, labels: Table) -> Iterator[tuple[int, Any]]:
    label = labels.get(parcel.uid)
    yield TaggedOutput("alone", parcel) if label is None else (label, parcel)


def _route_earlier(article: SeenArticle, labels: Table) -> Iterator[tuple[int, Any]]:
    label = labels.get(uid_in(article.fingerprint))
    if label is not None:
        yield label, article


def _opened(label: int, parcels: Iterable[Parcel]) -> list[Group]:
    return [open_parcel(parcel) for parcel in parcels]


def _drop_seen(label: int, copies: dict[str, Any]) -> Iterator[Any]:
    tonight = _opened(label, copies["tonight"])
    news, seen = sort_out_seen(tonight, list(copies["earlier"]))
    yield news
    yield from (TaggedOutput("seen", row) for row in seen)

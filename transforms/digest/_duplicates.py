"""Copies within a night, and articles that an earlier night has seen."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import apache_beam as beam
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
    news_in,
    remember_article,
    uid_in,
    words_in,
)
from beamsum.transforms.digest._pairs import LabelByPairs, as_table, first_shared
from beamsum.transforms.digest._parcels import Parcel, make_parcel, open_parcel
from beamsum.transforms.plumbing import Concatenate, FlatMapOrReject, options_of


class RemoveDuplicates(beam.PTransform):
    """Joins each article with its exact and near copies, so that they weigh once in a summary.

    Follows `SplitSentences`. All copies stay in the row's `documents`, where `duplicate_of` names the
    earliest. Of copies with one id, the latest is kept and the others are rejected as `duplicate_id`.
    Only the texts of copies are shuffled.
    """

    def __init__(self, *, error_handler: ErrorHandler | None = None) -> None:
        self._error_handler = error_handler

    def expand(self, articles: beam.PCollection[Any]) -> beam.PCollection[Any]:
        fingerprints = articles | beam.Map(_fingerprint)
        parcels, _ = _join_copies(articles, fingerprints, None, self._error_handler)
        return parcels | beam.Map(open_parcel)


class RemoveSeen(beam.PTransform):
    """`RemoveDuplicates` with a memory. Takes `articles` and the earlier nights' `SeenArticle`s.

    Gives the `news` as `Parcel`s, a count of the articles `seen` before, and the `memory` for the next night.
    """

    def __init__(self, *, error_handler: ErrorHandler | None) -> None:
        self._error_handler = error_handler

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, beam.PCollection[Any]]:
        articles, earlier = inputs["articles"], inputs["earlier"]
        known = (articles | beam.Map(_remember), earlier) | "Known" >> Concatenate()
        fingerprints = known | beam.Map(_fingerprint_in)
        news, seen = _join_copies(articles, fingerprints, earlier, self._error_handler)
        memory = known | beam.Map(_by_uid) | "Versions" >> beam.GroupByKey() | beam.Map(_youngest)
        return {"news": news, "seen": seen, "memory": memory}


def _join_copies(
    articles: beam.PCollection[Any],
    fingerprints: beam.PCollection[Any],
    earlier: beam.PCollection[Any] | None,
    error_handler: ErrorHandler | None,
) -> tuple[beam.PCollection[Any], beam.PCollection[Any]]:
    labels = as_table(
        fingerprints
        | "FindCopies"
        >> LabelByPairs(
            keys_of=band_keys,
            choose=partial(first_shared, most=BANDS),
            link=link_copies,
            prune=distinct_links,
            label=components,
        )
    )
    route = beam.FlatMap(_route, labels).with_outputs("alone", main="linked")
    routed = articles | beam.Map(make_parcel) | "Route" >> route
    routed.alone.element_type = Parcel
    linked = routed.linked
    if earlier is not None:
        linked = (linked, earlier | beam.FlatMap(_route_earlier, labels)) | "Linked" >> Concatenate()
    sets = linked | "Copies" >> beam.GroupByKey() | beam.FlatMap(_drop_seen).with_outputs("seen", main="news")
    sets.seen.element_type = int
    merge = partial(merge_copies, options=options_of(articles))
    merged = (
        sets.news
        | "Merge" >> FlatMapOrReject(merge, Group, error_handler)
        | "Parcel" >> beam.Map(make_parcel)
    )
    return (routed.alone, merged) | "All" >> Concatenate(), sets.seen


def _fingerprint(group: Group) -> bytes:
    document = lead_article(group).document
    return fingerprint(document, words_in(document.text))


def _remember(group: Group) -> SeenArticle:
    return remember_article(lead_article(group).document)


def _fingerprint_in(article: SeenArticle) -> bytes:
    return article.fingerprint


def _by_uid(article: SeenArticle) -> tuple[int, SeenArticle]:
    return uid_in(article.fingerprint), article


def _youngest(versions: tuple[int, Iterable[SeenArticle]]) -> SeenArticle:
    return min(versions[1], key=lambda article: article.age)


def _route(parcel: Parcel, labels: Table) -> Iterator[tuple[int, Any]]:
    label = labels.get(parcel.uid)
    yield beam.pvalue.TaggedOutput("alone", parcel) if label is None else (label, parcel)


def _route_earlier(article: SeenArticle, labels: Table) -> Iterator[tuple[int, Any]]:
    label = labels.get(uid_in(article.fingerprint))
    if label is not None:
        yield label, article


def _drop_seen(copies: tuple[int, Iterable[Any]]) -> Iterator[Any]:
    members = list(copies[1])
    tonight = [open_parcel(member) for member in members if isinstance(member, Parcel)]
    news = news_in(tonight, [member for member in members if isinstance(member, SeenArticle)])
    yield news
    yield beam.pvalue.TaggedOutput("seen", len(tonight) - len(news))

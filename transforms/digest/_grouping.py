"""Finds a night's copies, and then the articles on each event.

Copies, and articles that an earlier night has seen, take three shuffles:

Plan          one worker gets every signature, and labels the sets of near copies
ByUid         each article meets its label
ByLabel       the articles of each set meet, and their words are compared

Stories take seven, and only the last two move text:

Frequencies   how many articles have each term, which weighs the terms of a vector
Sharers       how many vectors have each key
ByBlock       the vectors that share a key meet, and each pair is scored
Nearest       each vector keeps its best edges from all its blocks
Plan          one worker gets every vector with its edges, and labels the clusters
ByUid         each article meets its label
ByLabel       the articles of each cluster meet
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import apache_beam as beam
import numpy as np
from apache_beam.pvalue import AsSingleton, TaggedOutput
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core import news
from beamsum.core.models import Encoder
from beamsum.core.news import Cluster, PackedArticle, SeenArticle, Table, TermCounts, ToldStory
from beamsum.core.numerics import opens_run
from beamsum.core.summary import Group, Options
from beamsum.transforms.plumbing import (
    Concatenate,
    FlatMapOrReject,
    OnOneWorker,
    WithSeveralCollections,
    account_of,
    with_account,
)

_BLOCKS_AT_ONCE = 500
_PARTS_HELD = 2000  # arrays of counts, before they are added up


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
        return with_account(found["news"] | beam.Map(news.unpack), account_of(articles))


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
        labels = keyed | "Sign" >> beam.FlatMapTuple(_signature) | "Plan" >> OnOneWorker(news.label_copies)
        routed = (
            (keyed, labels)
            | "WithLabels" >> Concatenate()
            | "ByUid" >> beam.GroupByKey()
            | "Route" >> beam.FlatMapTuple(_to_its_copies).with_outputs("alone", "memory", main="linked")
        )
        sets = (
            routed.linked
            | "ByLabel" >> beam.GroupByKey()
            | "DropSeen" >> beam.FlatMapTuple(_drop_seen).with_outputs("seen", main="news")
        )
        merged = sets.news | "Merge" >> FlatMapOrReject(news.merge_copies, Group, self._error_handler)
        routed.alone.element_type = PackedArticle
        packed = (routed.alone, merged | "Pack" >> beam.Map(news.pack)) | "News" >> Concatenate()
        return {"news": packed, "seen": sets.seen, "memory": routed.memory}


def _packed_and_remembered(group: Group) -> Iterator[tuple[int, Any]]:
    packed = news.pack(group)
    yield packed.uid, packed
    yield _memory_by_uid(news.remember_article(news.lead_article(group)))


def _memory_by_uid(article: SeenArticle) -> tuple[int, Any]:
    return news.uid_in(article.fingerprint), article


def _signature(uid: int, item: Any) -> Iterator[bytes]:
    if isinstance(item, SeenArticle):
        yield news.signature_of(item.fingerprint, item.names, is_remembered=item.age > 0)


def _to_its_copies(uid: int, items: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """Sends what has one uid to its set of copies. An article that has no copy needs no further shuffle."""
    found = by_type(items)
    tonight, memories, labels = found[PackedArticle], found[SeenArticle], found[int]
    yield TaggedOutput("memory", news.latest_memory(memories))
    if labels:
        yield from ((labels[0], each) for each in (*tonight, *(each for each in memories if each.age)))
    else:
        yield from (TaggedOutput("alone", packed) for packed in tonight)


def _drop_seen(label: int, items: Iterable[Any]) -> Iterator[Any]:
    found = by_type(items)
    sets, seen = news.sort_out_seen(list(map(news.unpack, found[PackedArticle])), found[SeenArticle])
    yield from sets
    yield from (TaggedOutput("seen", row) for row in seen)


class GroupStories(beam.PTransform):
    """Groups the articles on one event, by their text, titles and dates. A lone article is a story too.

    Follows `SplitSentences` or `RemoveDuplicates`, and stands in the place of `GroupDocuments`. Articles are
    compared only where they share a strong term or, with a `model`, have a like meaning. One worker holds
    about a kilobyte for each article, and no worker more text than one story's.

    Args:
        error_handler: Receives the rejects `duplicate_id` and `group_too_large`. Without it, each fails the
            pipeline.
    """

    def __init__(self, *, error_handler: ErrorHandler | None = None) -> None:
        self._error_handler = error_handler

    def expand(self, articles: beam.PCollection[Any]) -> beam.PCollection[Any]:
        account = account_of(articles)
        options = next(iter(account.options), Options())
        found = {"articles": articles | beam.Map(news.pack)} | FindStories(news.STORY_SIMILARITY, options)
        stories = found["clusters"] | "Merge" >> FlatMapOrReject(news.groups_in, Group, self._error_handler)
        return with_account(stories, account)


@dataclass(eq=False)
class FindStories(WithSeveralCollections):
    """Takes packed `articles` and, if there are any, the `earlier` nights' stories.

    Gives each of the `clusters` that has articles, the earlier stories that are `quiet`, and a record for
    each vector that has been `compared`.
    """

    threshold: float
    options: Options

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, beam.PCollection[Any]]:
        articles = inputs["articles"]
        vectors, items = self._vectors(articles), [articles | "ArticlesByUid" >> beam.Map(_article_by_uid)]
        if (earlier := inputs.get("earlier")) is not None:
            remembered = earlier | "RememberedVectors" >> beam.Map(news.vector_of, self.options)
            vectors = (vectors, remembered) | "WithRemembered" >> Concatenate()
            items.append(earlier | "StoriesByUid" >> beam.Map(_story_by_uid))
        compared = self._with_edges(vectors)
        labels = compared | "Plan" >> OnOneWorker(news.plan_stories, self.threshold)
        routed = (
            (*items, labels)
            | "WithLabels" >> Concatenate()
            | "ByUid" >> beam.GroupByKey()
            | "Route" >> beam.FlatMapTuple(_to_its_cluster).with_outputs("quiet", main="labelled")
        )
        clusters = routed.labelled | "ByLabel" >> beam.GroupByKey() | "Sort" >> beam.MapTuple(_cluster)
        return {"clusters": clusters, "quiet": routed.quiet, "compared": compared}

    def _vectors(self, articles: beam.PCollection[Any]) -> beam.PCollection[bytes]:
        if self.options.model is None:
            terms = articles | "Terms" >> beam.Map(attrgetter("terms"))
        else:
            from beamsum.transforms.inference import WithModel

            terms = articles | "Embed" >> WithModel(_terms_with_embeddings, self.options.model)
        count = _Count(lambda article: news.once_each(article.counted()))
        counted = terms | "Frequencies" >> beam.CombineGlobally(count).without_defaults()
        frequencies = AsSingleton(counted | "Commonest" >> beam.Map(news.as_frequencies), Table())
        return terms | "Weigh" >> beam.Map(news.article_vector, frequencies)

    def _with_edges(self, vectors: beam.PCollection[bytes]) -> beam.PCollection[Any]:
        count = _Count(lambda vector: news.once_each(news.keys_of(vector), not news.is_remembered(vector)))
        counted = vectors | "Sharers" >> beam.CombineGlobally(count).without_defaults()
        sharers = AsSingleton(counted | "Shared" >> beam.Map(news.shared_terms), Table())
        return (
            vectors
            | "Post" >> beam.FlatMap(_post, sharers)
            | "ByBlock" >> beam.GroupByKey()
            | "Blocks" >> beam.MapTuple(_block)
            | beam.BatchElements(_BLOCKS_AT_ONCE, _BLOCKS_AT_ONCE, record_metrics=False)
            | "Score" >> beam.FlatMap(_score, self.threshold)
            | "Nearest" >> beam.GroupByKey()
            | "Best" >> beam.MapTuple(_with_best_edges)
        )


class _Count(beam.CombineFn):
    """Adds up the `counts_of` each record."""

    def __init__(self, counts_of: Callable[[Any], TermCounts]) -> None:
        self._counts_of = counts_of

    def create_accumulator(self) -> list[TermCounts]:
        return []

    def add_input(self, parts: list[TermCounts], record: Any) -> list[TermCounts]:
        parts.append(self._counts_of(record))
        return self.compact(parts) if len(parts) > _PARTS_HELD else parts

    def merge_accumulators(self, accumulators: Iterable[list[TermCounts]]) -> list[TermCounts]:
        total: list[TermCounts] = []
        for parts in accumulators:
            total = self.compact(total + parts)
        return total

    def compact(self, parts: list[TermCounts]) -> list[TermCounts]:
        return [news.add_up(parts)]

    def extract_output(self, parts: list[TermCounts]) -> Any:
        return news.add_up(parts)


def _terms_with_embeddings(articles: Sequence[Any], encoder: Encoder) -> list[Any]:
    embeddings = news.embeddings_of([news.lead_article(news.unpack(packed)) for packed in articles], encoder)
    return [replace(packed.terms, embedding=own) for packed, own in zip(articles, embeddings, strict=True)]


def _article_by_uid(packed: PackedArticle) -> tuple[int, Any]:
    return packed.uid, replace(packed, terms=None)  # its vector has been made


def _story_by_uid(story: ToldStory) -> tuple[int, Any]:
    return news.uid_of_story(story), story


def _post(vector: bytes, sharers: Table) -> list[tuple[int, bytes]]:
    """Sends a vector to its blocks, and under a negative key on to its edges."""
    return [
        (-news.uid_in(vector) - 1, vector),
        *((block, vector) for block in news.blocks_of(vector, sharers)),
    ]


def _block(key: int, vectors: Iterable[bytes]) -> tuple[bool, Any]:
    return key >= 0, list(set(vectors))


def _score(blocks: Any, threshold: float) -> Iterator[tuple[int, tuple[bytes, bytes]]]:
    """Gives, by uid, either a vector or some of its edges."""
    yield from ((news.uid_in(own[0]), (min(own), b"")) for is_block, own in blocks if not is_block)
    edges = news.link_similar((own for is_block, own in blocks if is_block and len(own) > 1), threshold)
    for own in np.split(edges, opens_run(edges["a"]).nonzero()[0])[1:]:
        yield int(own["a"][0]), (b"", own.tobytes())


def _with_best_edges(uid: int, parts: Iterable[tuple[bytes, bytes]]) -> tuple[bytes, bytes]:
    vector, edges = map(b"".join, zip(*parts, strict=True))
    return vector, news.as_neighbours(np.frombuffer(edges, news.EDGE))


def _to_its_cluster(uid: int, items: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    found = by_type(items)
    if not found[tuple]:
        yield from (TaggedOutput("quiet", story) for story in found[ToldStory])
    for label, vector in found[tuple]:
        yield from ((label, each) for each in found[ToldStory] or (*found[PackedArticle], vector))


def _cluster(label: int, items: Iterable[Any]) -> Cluster:
    found = by_type(items)
    articles = sorted(found[PackedArticle], key=attrgetter("uid"))
    return Cluster(label, articles, sorted(found[bytes]), sorted(found[ToldStory], key=attrgetter("id")))


def by_type(items: Iterable[Any]) -> defaultdict[type, list[Any]]:
    """Sorts what has met under one key. A `CoGroupByKey` would do that with several more steps."""
    found = defaultdict(list)
    for item in items:
        found[type(item)].append(item)
    return found

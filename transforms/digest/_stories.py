"""Articles on one event become one group. It takes seven shuffles, and only the last two move text:

Frequencies   how many articles have each term, which weighs the terms of a vector
Sharers       how many vectors have each key
ByBlock       the vectors that share a key meet, and each pair is scored
Nearest       each vector keeps its best edges from all its blocks
Plan          one worker gets every vector with its edges, and labels the clusters
ByUid         each article meets its label
ByLabel       the articles of each cluster meet
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam
import numpy as np
from apache_beam.pvalue import AsSingleton, TaggedOutput
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.models import Encoder, Model
from beamsum.core.news import (
    EDGE,
    STORY_SIMILARITY,
    ArticleTerms,
    Frequencies,
    Table,
    TermCounts,
    ToldStory,
    Vectorizing,
    add_up,
    article_vector,
    as_frequencies,
    as_neighbours,
    blocks_of,
    embeddings_of,
    is_remembered,
    keys_of,
    lead_article,
    link_similar,
    merge_story,
    once_each,
    plan_stories,
    shared_terms,
    stories_in,
    story_id,
    uid_in,
    uid_of,
    uid_of_story,
    vector_of,
)
from beamsum.core.numerics import opens_run
from beamsum.core.summary import Group
from beamsum.schemas import Reject
from beamsum.transforms.digest._packed import PackedArticle, by_type, pack, unpack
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
        model = next((options.model for options in account.options), None)
        found = {"articles": articles | beam.Map(pack)} | FindStories(STORY_SIMILARITY, model)
        stories = found["clusters"] | "Merge" >> FlatMapOrReject(_merge, Group, self._error_handler)
        return with_account(stories, account)


@dataclass
class Cluster:
    """What has one label, in a set order. `vectors` are those of the articles."""

    label: int
    articles: list[PackedArticle]
    vectors: list[bytes]
    earlier: list[ToldStory]


@dataclass(eq=False)
class FindStories(WithSeveralCollections):
    """Takes packed `articles` and, if it has `vectorizing` for them, the `earlier` nights' stories.

    Gives each of the `clusters` that has articles, the earlier stories that are `quiet`, and a record for
    each vector that has been `compared`.
    """

    threshold: float
    model: Model | None
    vectorizing: Vectorizing | None = None

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, beam.PCollection[Any]]:
        articles = inputs["articles"]
        vectors, items = self._vectors(articles), [articles | "ArticlesByUid" >> beam.Map(_article_by_uid)]
        if (earlier := inputs.get("earlier")) is not None:
            remembered = earlier | "RememberedVectors" >> beam.Map(vector_of, self.vectorizing)
            vectors = (vectors, remembered) | "WithRemembered" >> Concatenate()
            items.append(earlier | "StoriesByUid" >> beam.Map(_story_by_uid))
        compared = self._with_edges(vectors)
        labels = compared | "Plan" >> OnOneWorker(_labels, self.threshold)
        routed = (
            (*items, labels)
            | "WithLabels" >> Concatenate()
            | "ByUid" >> beam.GroupByKey()
            | "Route" >> beam.FlatMapTuple(_route).with_outputs("quiet", main="labelled")
        )
        clusters = routed.labelled | "ByLabel" >> beam.GroupByKey() | "Sort" >> beam.MapTuple(_cluster)
        return {"clusters": clusters, "quiet": routed.quiet, "compared": compared}

    def _vectors(self, articles: beam.PCollection[Any]) -> beam.PCollection[bytes]:
        if self.model is None:
            terms = articles | "Terms" >> beam.Map(_terms)
        else:
            from beamsum.transforms.inference import WithModel

            terms = articles | "Embed" >> WithModel(_terms_with_embeddings, self.model)
        counted = terms | "Frequencies" >> beam.CombineGlobally(_CountTerms()).without_defaults()
        frequencies = AsSingleton(counted | "Commonest" >> beam.Map(as_frequencies), Frequencies())
        return terms | "Weigh" >> beam.Map(article_vector, frequencies)

    def _with_edges(self, vectors: beam.PCollection[bytes]) -> beam.PCollection[Any]:
        counted = vectors | "Sharers" >> beam.CombineGlobally(_CountKeys()).without_defaults()
        sharers = AsSingleton(counted | "Shared" >> beam.Map(shared_terms), Table())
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


class _CountTerms(beam.CombineFn):
    """Counts the terms of `ArticleTerms`."""

    def counts_of(self, article: Any) -> TermCounts:
        return once_each(article.counted())

    def create_accumulator(self) -> list[TermCounts]:
        return []

    def add_input(self, parts: list[TermCounts], record: Any) -> list[TermCounts]:
        parts.append(self.counts_of(record))
        return self.compact(parts) if len(parts) > _PARTS_HELD else parts

    def merge_accumulators(self, accumulators: Iterable[list[TermCounts]]) -> list[TermCounts]:
        total: list[TermCounts] = []
        for parts in accumulators:
            total = self.compact(total + parts)
        return total

    def compact(self, parts: list[TermCounts]) -> list[TermCounts]:
        return [add_up(parts)]

    def extract_output(self, parts: list[TermCounts]) -> Any:
        return add_up(parts)


class _CountKeys(_CountTerms):
    """Counts the keys of vectors."""

    def counts_of(self, vector: Any) -> TermCounts:
        return once_each(keys_of(vector), is_tonights=not is_remembered(vector))


def _terms(packed: PackedArticle) -> ArticleTerms:
    assert packed.terms
    return packed.terms


def _terms_with_embeddings(packed_articles: Sequence[PackedArticle], encoder: Encoder) -> list[ArticleTerms]:
    articles = [lead_article(unpack(packed)) for packed in packed_articles]
    embeddings = embeddings_of(articles, encoder)
    return [
        replace(_terms(packed), embedding=embedding)
        for packed, embedding in zip(packed_articles, embeddings, strict=True)
    ]


def _article_by_uid(packed: PackedArticle) -> tuple[int, Any]:
    return packed.uid, replace(packed, terms=None)  # its vector has been made


def _story_by_uid(story: ToldStory) -> tuple[int, Any]:
    return uid_of_story(story), story


def _post(vector: bytes, sharers: Table) -> list[tuple[int, bytes]]:
    """Sends a vector to its blocks, and under a negative key on to its edges."""
    return [(-uid_in(vector) - 1, vector), *((block, vector) for block in blocks_of(vector, sharers))]


def _block(key: int, vectors: Iterable[bytes]) -> tuple[bool, Any]:
    return key >= 0, list(set(vectors))


def _score(blocks: Any, threshold: float) -> Iterator[tuple[int, tuple[bytes, bytes]]]:
    """Gives, by uid, either a vector or some of its edges."""
    yield from ((uid_in(own[0]), (min(own), b"")) for is_block, own in blocks if not is_block)
    edges = link_similar((own for is_block, own in blocks if is_block and len(own) > 1), threshold)
    for own in np.split(edges, opens_run(edges["a"]).nonzero()[0])[1:]:
        yield int(own["a"][0]), (b"", own.tobytes())


def _with_best_edges(uid: int, parts: Iterable[tuple[bytes, bytes]]) -> tuple[bytes, bytes]:
    vector, edges = map(b"".join, zip(*parts, strict=True))
    return vector, as_neighbours(np.frombuffer(edges, EDGE))


def _labels(records: Iterable[tuple[bytes, bytes]], threshold: float) -> Iterator[tuple[int, Any]]:
    return ((uid, (label, vector)) for uid, label, vector in plan_stories(records, threshold))


def _route(uid: int, items: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    found = by_type(items)
    if not found[tuple]:
        yield from (TaggedOutput("quiet", story) for story in found[ToldStory])
    for label, vector in found[tuple]:
        yield from ((label, each) for each in found[ToldStory] or (*found[PackedArticle], vector))


def _cluster(label: int, items: Iterable[Any]) -> Cluster:
    found = by_type(items)
    articles = sorted(found[PackedArticle], key=lambda packed: packed.uid)
    return Cluster(
        label, articles, sorted(found[bytes]), sorted(found[ToldStory], key=lambda story: story.id)
    )


def _merge(cluster: Cluster) -> Iterator[Group | Reject]:
    stories = stories_in(list(map(unpack, cluster.articles)), [])
    for sets, _ in stories:
        label = cluster.label if len(stories) == 1 else uid_of(lead_article(sets[0]).document)
        yield from merge_story(story_id(label, night=1), sets)

"""Articles on one event become one group."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import TaggedOutput
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.models import Model
from beamsum.core.news import (
    MEANING_KEYS,
    STORY_SIMILARITY,
    Cluster,
    ToldStory,
    Vectorizing,
    lead_article,
    merge_story,
    merged,
    stories_in,
    story_id,
    uid_of,
    uid_of_story,
    vector_of,
)
from beamsum.core.summary import Group
from beamsum.schemas import Reject
from beamsum.transforms.digest._bins import Bin, at_home, bin_count
from beamsum.transforms.digest._packed import PackedArticle, by_uid, pack, unpack
from beamsum.transforms.digest._rounds import DenseRound, SparseRound
from beamsum.transforms.digest._vectors import Vectorize
from beamsum.transforms.plumbing import (
    Concatenate,
    FlatMapOrReject,
    WithSeveralCollections,
    account_of,
    with_account,
)

_KEYS_POSTED = 10  # the strongest shared terms, under each of which a vector meets others


class GroupStories(beam.PTransform):
    """Groups the articles on one event, by their text, titles and dates. A lone article is a story too.

    Follows `SplitSentences` or `RemoveDuplicates`, and stands in the place of `GroupDocuments`. Articles are
    compared only where they share a strong term or, with a `model`, have a like meaning. No worker needs more
    than a few thousand vectors at once, or the text of one story. The text is shuffled twice, compressed.

    Args:
        error_handler: Receives the rejects `duplicate_id` and `group_too_large`. Without it, each fails the
            pipeline.
    """

    def __init__(self, *, error_handler: ErrorHandler | None = None) -> None:
        self._error_handler = error_handler

    def expand(self, articles: beam.PCollection[Any]) -> beam.PCollection[Any]:
        model = next((options.model for options in account_of(articles).options), None)
        found = {"articles": articles | beam.Map(pack)} | FindStories(STORY_SIMILARITY, model)
        stories = found["clusters"] | "Merge" >> FlatMapOrReject(_merge, Group, self._error_handler)
        return with_account(stories, account_of(articles))


@dataclass(eq=False)
class FindStories(WithSeveralCollections):
    """Takes packed `articles` and, if it has `vectorizing` for them, the `earlier` nights' stories.

    Gives the `clusters` that have articles, each as its label with its `Contents`, and the earlier stories
    that are `quiet`. Those take part only in the last round, once tonight's stories have formed.
    """

    threshold: float
    model: Model | None
    vectorizing: Vectorizing | None = None

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, beam.PCollection[Any]]:
        articles, earlier = inputs["articles"], inputs.get("earlier")
        items = articles | "ArticlesByUid" >> beam.Map(by_uid)
        if earlier is not None:
            items = (items, earlier | beam.Map(_story_by_uid)) | "WithEarlier" >> Concatenate()
        bins = bin_count(items, "Count")
        keys = _KEYS_POSTED + (0 if self.model is None else MEANING_KEYS)

        clusters = (
            articles
            | Vectorize(model=self.model, bins=bins)
            | "Start" >> beam.Map(_as_cluster, bins)
            | "Round1" >> SparseRound(threshold=self.threshold, keys=keys)
            | "Merge1" >> beam.MapTuple(_merged)
            | "Round2" >> DenseRound(threshold=self.threshold)
            | "Merge2" >> beam.MapTuple(_merged)
        )
        if earlier is not None:
            remembered = (
                earlier | beam.Map(vector_of, self.vectorizing) | "Restart" >> beam.Map(_as_cluster, bins)
            )
            clusters = (clusters, remembered) | "WithRemembered" >> Concatenate()
        places = (
            clusters
            | "Round3" >> SparseRound(threshold=self.threshold, keys=keys)
            | "Places" >> beam.FlatMapTuple(_places)
        )
        routed = (
            {"items": items, "places": places}
            | "ByUid" >> beam.CoGroupByKey()
            | "Route" >> beam.FlatMapTuple(_route).with_outputs("quiet", main="labelled")
        )
        labelled = routed.labelled | "ByLabel" >> beam.GroupByKey()
        return {"clusters": labelled | "Sort" >> beam.MapTuple(_contents), "quiet": routed.quiet}


@dataclass
class Contents:
    """What is in one cluster, in a set order. `vectors` are of the parts that the last round joined."""

    articles: list[PackedArticle]
    vectors: list[bytes]
    earlier: list[ToldStory]


def _story_by_uid(story: ToldStory) -> tuple[int, Any]:
    return uid_of_story(story), story


def _as_cluster(vector: bytes, bins: int) -> tuple[Bin, Any]:
    return at_home(Cluster.of(vector), bins)


def _merged(own: Bin, clusters: Any) -> tuple[Bin, Any]:
    return at_home(merged(clusters), own[1])


def _places(own: Bin, clusters: Any) -> Iterator[tuple[int, Any]]:
    """Tells each member its label. A cluster's vector goes along with the member that gave it its uid."""
    if all(cluster.is_remembered for cluster in clusters):
        return
    label = min(cluster.uid for cluster in clusters)
    for cluster in clusters:
        for uid in cluster.members:
            yield uid, (label, [cluster.vector] if uid == cluster.uid and not cluster.is_remembered else [])


def _route(uid: int, joined: dict[str, Any]) -> Iterator[tuple[int, Any]]:
    if not (places := list(joined["places"])):
        yield from (TaggedOutput("quiet", story) for story in joined["items"])
        return
    ((label, vectors),) = places
    yield from ((label, each) for each in (*joined["items"], *vectors))


def _contents(label: int, items: Iterable[Any]) -> tuple[int, Any]:
    items = list(items)
    return label, Contents(
        sorted((each for each in items if isinstance(each, PackedArticle)), key=lambda packed: packed.uid),
        sorted(each for each in items if isinstance(each, bytes)),
        sorted((each for each in items if isinstance(each, ToldStory)), key=lambda story: story.id),
    )


def _merge(cluster: tuple[int, Contents]) -> Iterator[Group | Reject]:
    label, contents = cluster
    stories = stories_in([unpack(packed) for packed in contents.articles], [])
    for sets, _ in stories:
        own_label = label if len(stories) == 1 else uid_of(lead_article(sets[0]).document)
        yield from merge_story(story_id(own_label, night=1), sets)

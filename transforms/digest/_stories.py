"""Articles on one event become one group."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.numerics import Ints
from beamsum.core.stages import Group
from beamsum.core.stories import (
    Table,
    article_vector,
    average_link,
    cluster_block,
    components,
    distinct_links,
    distinct_terms,
    key_terms,
    lead_article,
    link_similar,
    mean_vector,
    merge_story,
    nearest_edges,
    stories_in,
    story_id,
    uid_in,
    uid_of,
)
from beamsum.schemas import Reject
from beamsum.transforms.digest._pairs import CountKeys, LabelByPairs, as_table, first_shared, most_shared
from beamsum.transforms.digest._parcels import Parcel, make_parcel, open_parcel
from beamsum.transforms.plumbing import Concatenate, FlatMapOrReject, account_of, with_account

_SPARSE: dict[str, Any] = {
    "choose": partial(first_shared, most=10),
    "link": link_similar,
    "prune": nearest_edges,
    "label": average_link,
}
_DENSE: dict[str, Any] = {
    "choose": most_shared,
    "link": cluster_block,
    "prune": distinct_links,
    "label": components,
}
_ROUNDS = (_SPARSE, _DENSE, _SPARSE)


class GroupStories(beam.PTransform):
    """Groups the articles on one event, by their text, titles and dates. A lone article is a story too.

    Follows `SplitSentences` or `RemoveDuplicates`, and stands in the place of `GroupDocuments`. Articles are
    compared only where they share a strong term. The last step of each round runs on one worker and sees
    only edges, at most 16 for each article. The text is shuffled once.

    Args:
        error_handler: Receives the rejects `duplicate_id` and `group_too_large`. Without it, each fails the
            pipeline.
    """

    def __init__(self, *, error_handler: ErrorHandler | None = None) -> None:
        self._error_handler = error_handler

    def expand(self, articles: beam.PCollection[Any]) -> beam.PCollection[Any]:
        stories = (
            find_stories(articles | beam.Map(make_parcel)).articles
            | "Stories" >> beam.GroupByKey()
            | "Merge" >> FlatMapOrReject(_merge, Group, self._error_handler)
        )
        return with_account(stories, account_of(articles))


@dataclass
class Found:
    """Tonight's parcels and vectors, both keyed by their story's label, and the last round's labels."""

    articles: beam.PCollection[Any]
    vectors: beam.PCollection[Any]
    labels: Any


def find_stories(articles: beam.PCollection[Any], earlier: beam.PCollection[Any] | None = None) -> Found:
    """The vectors of `earlier` stories take part in the last round, once tonight's stories have formed."""
    frequencies = articles | beam.Map(_distinct_terms) | "Frequencies" >> CountKeys()
    vectors = articles | beam.Map(_vector, as_table(frequencies))
    rounds = []
    for number, kind in enumerate(_ROUNDS, 1):
        last = number == len(_ROUNDS)
        every = (vectors, earlier) | "WithEarlier" >> Concatenate() if last and earlier else vectors
        labels = every | f"Round{number}" >> LabelByPairs(keys_of=key_terms, **kind)
        rounds.append(as_table(labels))
        vectors = vectors | f"Relabel{number}" >> beam.Map(_label_vector, rounds[-1])
        if not last:
            vectors = vectors | f"Clusters{number}" >> beam.GroupByKey() | f"Mean{number}" >> beam.Map(_mean)
    return Found(articles | beam.Map(_label_article, *rounds), vectors, rounds[-1])


def label_of(uid: int, *rounds: Table) -> int:
    for labels in rounds:
        uid = labels.get(uid) or uid
    return uid


def _distinct_terms(parcel: Parcel) -> Ints:
    return distinct_terms(lead_article(open_parcel(parcel)))


def _vector(parcel: Parcel, frequencies: Table) -> bytes:
    return article_vector(lead_article(open_parcel(parcel)), parcel.uid, frequencies)


def _label_vector(vector: bytes, labels: Table) -> tuple[int, bytes]:
    return label_of(uid_in(vector), labels), vector


def _mean(cluster: tuple[int, Iterable[bytes]]) -> bytes:
    label, vectors = cluster[0], list(cluster[1])
    return vectors[0] if len(vectors) == 1 else mean_vector(label, vectors, remembered=False)


def _label_article(parcel: Parcel, *rounds: Table) -> tuple[int, Any]:
    return label_of(parcel.uid, *rounds), parcel


def _merge(cluster: tuple[int, Iterable[Parcel]]) -> Iterator[Group | Reject]:
    label, parcels = cluster
    stories = stories_in(
        [open_parcel(parcel) for parcel in sorted(parcels, key=lambda parcel: parcel.uid)], []
    )
    for sets, _ in stories:
        own_label = label if len(stories) == 1 else uid_of(lead_article(sets[0]).document)
        yield from merge_story(story_id(own_label, night=1), sets)

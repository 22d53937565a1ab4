"""Articles on one event become one group."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.meaning import Encoder, Model
from beamsum.core.numerics import Ints
from beamsum.core.stages import Group
from beamsum.core.stories import (
    MEANING_KEYS,
    STORY_SIMILARITY,
    Table,
    article_vector,
    average_link,
    cluster_block,
    components,
    distinct_links,
    distinct_terms,
    key_terms,
    keys_by_meaning_and_terms,
    lead_article,
    link_similar,
    mean_vector,
    merge_story,
    nearest_edges,
    senses_of,
    stories_in,
    story_id,
    uid_in,
    uid_of,
)
from beamsum.schemas import Reject
from beamsum.transforms.digest._pairs import CountKeys, LabelByPairs, as_table, first_shared, most_shared
from beamsum.transforms.digest._parcels import Parcel, make_parcel, open_parcel
from beamsum.transforms.plumbing import Concatenate, FlatMapOrReject, account_of, with_account

_KEYS_POSTED = 10  # the strongest shared terms, under each of which a vector meets others


class GroupStories(beam.PTransform):
    """Groups the articles on one event, by their text, titles and dates. A lone article is a story too.

    Follows `SplitSentences` or `RemoveDuplicates`, and stands in the place of `GroupDocuments`. Articles are
    compared only where they share a strong term or, with a `model`, have a like meaning. The last step of
    each round runs on one worker and sees only edges, at most 16 for each article. The text is shuffled once.

    Args:
        error_handler: Receives the rejects `duplicate_id` and `group_too_large`. Without it, each fails the
            pipeline.
    """

    def __init__(self, *, error_handler: ErrorHandler | None = None) -> None:
        self._error_handler = error_handler

    def expand(self, articles: beam.PCollection[Any]) -> beam.PCollection[Any]:
        model = next((options.model for options in account_of(articles).options), None)
        stories = (
            find_stories(articles | beam.Map(make_parcel), STORY_SIMILARITY, model).articles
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


def find_stories(
    articles: beam.PCollection[Any],
    threshold: float,
    model: Model | None,
    earlier: beam.PCollection[Any] | None = None,
) -> Found:
    """The vectors of `earlier` stories take part in the last round, once tonight's stories have formed."""
    frequencies = articles | beam.Map(_distinct_terms) | "Frequencies" >> CountKeys()
    if model is None:
        vectors = articles | beam.Map(_vector, as_table(frequencies))
    else:
        from beamsum.transforms.inference import WithModel

        pairs = articles | beam.Map(_with_vector, as_table(frequencies))
        vectors = pairs | "Embed" >> WithModel(_with_senses, model, bytes)
    rounds = []
    sparse_round = partial(_sparse_round, keys=_KEYS_POSTED + (0 if model is None else MEANING_KEYS))
    kinds: tuple[Callable[[float], LabelByPairs], ...] = (sparse_round, _dense_round, sparse_round)
    for number, kind in enumerate(kinds, 1):
        last = number == len(kinds)
        every = (vectors, earlier) | "WithEarlier" >> Concatenate() if last and earlier else vectors
        labels = every | f"Round{number}" >> kind(threshold)
        rounds.append(as_table(labels))
        vectors = vectors | f"Relabel{number}" >> beam.Map(_label_vector, rounds[-1])
        if not last:
            vectors = vectors | f"Clusters{number}" >> beam.GroupByKey() | f"Mean{number}" >> beam.Map(_mean)
    return Found(articles | beam.Map(_label_article, *rounds), vectors, rounds[-1])


def _sparse_round(threshold: float, keys: int) -> LabelByPairs:
    return LabelByPairs(
        keys_of=keys_by_meaning_and_terms,
        choose=partial(first_shared, most=keys),
        link=partial(link_similar, threshold=threshold),
        prune=nearest_edges,
        label=partial(average_link, threshold=threshold),
    )


def _dense_round(threshold: float) -> LabelByPairs:
    return LabelByPairs(
        keys_of=key_terms,
        choose=most_shared,
        link=partial(cluster_block, threshold=threshold),
        prune=distinct_links,
        label=components,
    )


def label_of(uid: int, *rounds: Table) -> int:
    for labels in rounds:
        uid = labels.get(uid) or uid
    return uid


def _distinct_terms(parcel: Parcel) -> Ints:
    return distinct_terms(lead_article(open_parcel(parcel)))


def _vector(parcel: Parcel, frequencies: Table) -> bytes:
    return article_vector(lead_article(open_parcel(parcel)), parcel.uid, frequencies)


def _with_vector(parcel: Parcel, frequencies: Table) -> Any:
    return parcel, _vector(parcel, frequencies)


def _with_senses(pairs: Sequence[tuple[Parcel, bytes]], encoder: Encoder) -> list[bytes]:
    senses = senses_of([lead_article(open_parcel(parcel)) for parcel, _ in pairs], encoder)
    return [vector + sense for (_, vector), sense in zip(pairs, senses, strict=True)]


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

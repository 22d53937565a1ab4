"""From a night's articles to their vectors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam
import numpy as np
from apache_beam.pvalue import AsSingleton

from beamsum.core.models import Encoder, Model
from beamsum.core.news import (
    TERM_COUNT,
    ArticleTerms,
    Frequencies,
    article_terms,
    article_vector,
    as_frequencies,
    commonest,
    count_terms,
    embeddings_of,
    lead_article,
)
from beamsum.transforms.digest._bins import Bin, Exchange, gather, scatter
from beamsum.transforms.digest._packed import PackedArticle, unpack

_COUNTED_AT_ONCE = 1000  # articles


@dataclass(kw_only=True, eq=False)
class Vectorize(beam.PTransform):
    """Takes `PackedArticle`s, and gives a vector for each. `bins` is the side input from `bin_count`."""

    model: Model | None
    bins: AsSingleton

    def expand(self, packed_articles: beam.PCollection[Any]) -> beam.PCollection[bytes]:
        if self.model is None:
            articles = packed_articles | "Terms" >> beam.Map(_terms)
        else:
            from beamsum.transforms.inference import WithModel

            articles = packed_articles | "Embed" >> WithModel(_terms_with_embeddings, self.model)
        frequencies = (
            articles
            | beam.BatchElements(_COUNTED_AT_ONCE, _COUNTED_AT_ONCE, record_metrics=False)
            | "Count" >> beam.Map(_count)
            | "ToTerms" >> beam.FlatMap(_to_terms, self.bins)
            | "AddUp" >> Exchange(_add_up)
            | "Commonest" >> beam.CombineGlobally(commonest).without_defaults()
            | "AsTable" >> beam.Map(as_frequencies)
        )
        return articles | "Weigh" >> beam.Map(article_vector, AsSingleton(frequencies, Frequencies()))


def _terms(packed: PackedArticle) -> ArticleTerms:
    return article_terms(lead_article(unpack(packed)), packed.uid)


def _terms_with_embeddings(packed_articles: Sequence[PackedArticle], encoder: Encoder) -> list[ArticleTerms]:
    articles = [lead_article(unpack(packed)) for packed in packed_articles]
    return [
        replace(article_terms(article, packed.uid), embedding=embedding)
        for packed, article, embedding in zip(
            packed_articles, articles, embeddings_of(articles, encoder), strict=True
        )
    ]


def _count(articles: Any) -> Any:
    return count_terms(np.concatenate([article.counted() for article in articles]))


def _to_terms(counts: Any, bins: int) -> Iterator[tuple[Bin, bytes]]:
    return scatter(counts, counts["term"], bins)


def _add_up(own: Bin, letters: Iterable[bytes]) -> Iterator[Any]:
    counts = gather(letters, TERM_COUNT)
    yield commonest([count_terms(counts["term"], counts["count"])])

"""Finds what each outlet repeats across unrelated articles."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from beamsum.core.news import SAMPLED_PER_OUTLET, Page, SeenArticle, furniture_in, page_by_outlet

_MOST_OUTLETS = 5000  # those with the most articles, since every worker is given their furniture

Found = tuple[int, str, frozenset[int]]  # the size of an outlet's sample, its name and its furniture


class FindFurniture(beam.PTransform):
    """Takes remembered articles. Gives one dict, from outlets to the gists of their furniture."""

    def expand(self, articles: beam.PCollection[SeenArticle]) -> beam.PCollection[Any]:
        return (
            articles
            | "ByOutlet" >> beam.FlatMap(page_by_outlet).with_output_types(tuple[str, object])
            | "Sample" >> beam.combiners.Top.PerKey(SAMPLED_PER_OUTLET)
            | "Compare" >> beam.FlatMapTuple(_furniture_of)
            | "Largest" >> beam.combiners.Top.Of(_MOST_OUTLETS, key=_size_and_name)
            | "AsDict" >> beam.Map(_by_outlet)
        )


def _furniture_of(outlet: str, pages: list[Page]) -> Iterator[Any]:
    if furniture := furniture_in(pages):
        yield len(pages), outlet, furniture


def _size_and_name(found: Found) -> tuple[int, str]:
    return found[:2]


def _by_outlet(found: Any) -> dict[str, frozenset[int]]:
    return {outlet: furniture for _, outlet, furniture in found}

"""Finds what each outlet repeats across unrelated articles."""

from collections.abc import Iterator

import apache_beam as beam

from beamsum.core.stories import SAMPLED_PER_OUTLET, Page, SeenArticle, furniture_in, page_by_outlet


class FindFurniture(beam.PTransform):
    """Takes remembered articles. Gives each outlet that has furniture, with the gists of those sentences."""

    def expand(self, articles: beam.PCollection[SeenArticle]) -> beam.PCollection[tuple[str, frozenset[int]]]:
        return (
            articles
            | "ByOutlet" >> beam.FlatMap(page_by_outlet).with_output_types(tuple[str, object])
            | "Sample" >> beam.combiners.Top.PerKey(SAMPLED_PER_OUTLET)
            | "Compare" >> beam.FlatMapTuple(_furniture_of)
        )


def _furniture_of(outlet: str, pages: list[Page]) -> Iterator[tuple[str, frozenset[int]]]:
    if furniture := furniture_in(pages):
        yield outlet, furniture

"""Leaves out the articles of muted outlets, before they can count towards a story."""

from typing import Any

import apache_beam as beam

from beamsum.core.news import MUTED, Seen, is_from_muted_outlet, lead_article
from beamsum.core.summary import Group


def without_outlets(
    articles: beam.PCollection[Group], outlets: tuple[str, ...]
) -> tuple[beam.PCollection[Group], beam.PCollection[Seen] | None]:
    """The other outlets' articles, and a row for each that was muted. With no outlets it adds no step."""
    if not outlets:
        return articles, None
    sort = beam.Map(_unless_muted, outlets).with_output_types(Group)
    results = articles | "MuteOutlets" >> sort.with_outputs("muted", main="wanted")
    results.muted.element_type = Any
    return results.wanted, results.muted


def _unless_muted(article: Group, outlets: tuple[str, ...]) -> Any:
    document = lead_article(article).document
    if is_from_muted_outlet(document, outlets):
        return beam.pvalue.TaggedOutput("muted", Seen.of(document, MUTED, None))
    return article

"""Notices a night on which most pages had no story, as when a crawler has been locked out."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsSingleton

from beamsum.core.stories import NO_STORY
from beamsum.schemas import Reject
from beamsum.transforms.plumbing import WithSeveralCollections


class NoticeBlockedPages(WithSeveralCollections):
    """Takes all the `pages` and the `rejects`. Gives one notice if over half had no story, or else none."""

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> beam.PCollection[str]:
        pages = inputs["pages"] | "CountPages" >> beam.combiners.Count.Globally()
        return (
            inputs["rejects"]
            | beam.Filter(_has_no_story)
            | "CountStubs" >> beam.combiners.Count.Globally()
            | beam.FlatMap(_notice, AsSingleton(pages))
        )


def _has_no_story(reject: Reject) -> bool:
    return reject.reason == NO_STORY


def _notice(stubs: int, pages: int) -> Iterator[str]:
    if 2 * stubs > pages:
        yield f"{stubs:,} of {pages:,} pages had no story, only a paywall, a login or the like"

"""Notices a night on which most pages had no story, as when a crawler has been locked out."""

from collections.abc import Iterator

import apache_beam as beam

from beamsum.core.news import is_stub, lead_article
from beamsum.core.summary import Group


class NoticeBlockedPages(beam.PTransform):
    """Takes split pages. Gives one notice if over half of them are stubs, and otherwise none."""

    def expand(self, pages: beam.PCollection[Group]) -> beam.PCollection[str]:
        return (
            pages
            | beam.Map(_stubs_and_pages)
            | beam.CombineGlobally(beam.combiners.TupleCombineFn(sum, sum))
            | beam.FlatMapTuple(_notice)
        )


def _stubs_and_pages(page: Group) -> tuple[int, int]:
    # Testing each page again is cheap. Counting the rejects would give the fused step one more output.
    return int(is_stub(lead_article(page))), 1


def _notice(stubs: int, pages: int) -> Iterator[str]:
    if 2 * stubs > pages:
        yield f"{stubs:,} of {pages:,} pages had no story, only a paywall, a login or the like"

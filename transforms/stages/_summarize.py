"""The chain of stages as one transform."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.records import BadRecord
from beamsum.schemas import Document, Reject, Summary
from beamsum.transforms.plumbing import FlatMapOrReject
from beamsum.transforms.stages._elements import GroupBy, as_document, check_group_by, key_of, reject_of
from beamsum.transforms.stages._stages import (
    BuildMatrices,
    ClusterSentences,
    GroupDocuments,
    RankSentences,
    SelectSentences,
    SplitSentences,
)


class Summarize(beam.PTransform):
    """Gives a `Summary` for each `Document`, dict or schema row, or for each key and window.

    Args:
        group_by: The name of an attribute or field, or a function of the element. Without it each document
            is summarized alone, with no shuffle.
        error_handler: Receives a `Reject` for each record that cannot be used. Without it, such a record
            fails the pipeline.
        **options: Those in docs/api.md; by default, `coverage` within 100 words.
    """

    def __init__(
        self, *, group_by: GroupBy | None = None, error_handler: ErrorHandler | None = None, **options: Any
    ) -> None:
        if group_by is not None:
            check_group_by(group_by)
        self._split = SplitSentences(error_handler=error_handler, **options)
        self._group_by = group_by
        self._error_handler = error_handler

    def expand(self, documents: beam.PCollection[Any]) -> beam.PCollection[Summary]:
        if self._group_by is None:
            groups = documents | self._split
        else:
            # A row's own columns are gone once it is a document, so its key is taken first.
            label = FlatMapOrReject(partial(_labelled, by=self._group_by), Document, self._error_handler)
            groups = (
                documents | "Label" >> label | self._split | GroupDocuments(error_handler=self._error_handler)
            )
        return groups | BuildMatrices() | ClusterSentences() | RankSentences() | SelectSentences()


def _labelled(element: Any, by: GroupBy) -> Iterator[Document | Reject]:
    try:
        yield replace(as_document(element), group=key_of(element, by))
    except BadRecord as error:
        yield reject_of(element, error)

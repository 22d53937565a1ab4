"""The chain of stages as one transform."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.methods import takes_options
from beamsum.core.records import BadRecord
from beamsum.schemas import Document, Reject, Summary
from beamsum.transforms.plumbing import Chain, FlatMapOrReject, account_of, restored, with_account
from beamsum.transforms.stages._elements import GroupBy, as_document, check_group_by, key_of, reject_of
from beamsum.transforms.stages._stages import (
    BuildMatrices,
    ClusterSentences,
    GroupDocuments,
    RankSentences,
    SelectSentences,
    SplitSentences,
)


@takes_options
@dataclass(kw_only=True, eq=False, repr=False)
class Summarize(Chain):
    """Gives a `Summary` for each `Document`, dict or schema row, or for each key and window.

    Args:
        group_by: The name of an attribute or field, or a function of the element. Without it each document
            is summarized alone, with no shuffle.
        error_handler: Receives a `Reject` for each record that cannot be used. Without it, such a record
            fails the pipeline.
    """

    group_by: GroupBy | None = None
    error_handler: ErrorHandler | None = None

    def __post_init__(self) -> None:
        if self.group_by is not None:
            check_group_by(self.group_by)
        super().__post_init__()

    def expand(self, documents: beam.PCollection[Any]) -> beam.PCollection[Summary]:
        split = SplitSentences(error_handler=self.error_handler, **self._for_first_stage())
        if self.group_by is None:
            groups = documents | split
        else:
            # A row's own columns are gone once it is a document, so its key is taken first.
            label = FlatMapOrReject(partial(_labelled, by=self.group_by), Document, self.error_handler)
            labelled = with_account(documents | "Label" >> label, account_of(documents))
            groups = labelled | split | GroupDocuments(error_handler=self.error_handler)
        return (
            groups
            | BuildMatrices(**self._after_shuffles())
            | ClusterSentences()
            | RankSentences()
            | SelectSentences()
        )


def _labelled(element: Any, by: GroupBy) -> Iterator[Document | Reject]:
    element = restored(element)
    try:
        yield replace(as_document(element), group=key_of(element, by))
    except BadRecord as error:
        yield reject_of(element, error)

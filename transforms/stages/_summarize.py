"""The chain of stages as one transform."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.inputs import BadRecord, FieldNames
from beamsum.core.summary import takes_options
from beamsum.schemas import Document, Reject, Summary
from beamsum.transforms.plumbing import Chain, FlatMapOrReject, account_of, restored, with_account
from beamsum.transforms.stages._elements import (
    FieldArguments,
    GroupBy,
    as_document,
    check_group_by,
    check_has_fields,
    key_of,
    reject_of,
)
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
class Summarize(FieldArguments, Chain):
    """Gives a `Summary` for each `Document`, dict or schema row, or for each key and window.

    Args:
        text_field: The field of a dict or schema row that holds the text, dotted if it is nested.
            `Document`s and strings have no such choice, so any other name is an error with them.
        query_field: Likewise, the field with each row's own query. By default none is read.
        language_field: The field with each row's language code. By default none is read.
        sentences_field: A field with a list of sentences, which is used as given. By default none is read.
        group_by: The name of an attribute or field, a list of such names, or a function of the element.
            Several names give a `group` that is a JSON array of their values. Without it each document is
            summarized alone, with no shuffle.
        error_handler: Receives a `Reject` for each record that cannot be used. Without it, such a record
            fails the pipeline.
    """

    group_by: GroupBy | None = None
    error_handler: ErrorHandler | None = None

    def __post_init__(self) -> None:
        if self.group_by is not None:
            check_group_by(self.group_by)
        self._names = self._field_names(self.query)
        super().__post_init__()

    def expand(self, documents: beam.PCollection[Any]) -> beam.PCollection[Summary]:
        check_has_fields(self._names, documents.element_type)
        split = partial(SplitSentences, error_handler=self.error_handler, **self._for_first_stage())
        if self.group_by is None:
            groups = documents | split(**self._named_fields())
        else:
            # A row's own columns are gone once it is a document, so its key is taken first.
            with_key = partial(_labelled, names=self._names, by=self.group_by)
            label = FlatMapOrReject(with_key, Document, self.error_handler)
            labelled = with_account(documents | "Label" >> label, account_of(documents))
            groups = labelled | split() | GroupDocuments(error_handler=self.error_handler)
        return (
            groups
            | BuildMatrices(**self._after_shuffles())
            | ClusterSentences()
            | RankSentences()
            | SelectSentences()
        )


def _labelled(element: Any, names: FieldNames, by: GroupBy) -> Iterator[Document | Reject]:
    element = restored(element)
    try:
        yield replace(as_document(element, names), group=key_of(element, by))
    except BadRecord as error:
        yield reject_of(element, error)

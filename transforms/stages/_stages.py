"""The stages from documents to summaries, each a thin wrapper of a function in `core`, and their whole chain.

A `Group` carries its options, so it is enough to give them all to the first stage. A later stage takes them
too, and refuses one that an earlier stage has acted on or was given with another value.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.inputs import BadRecord, FieldNames, attempt
from beamsum.core.summary import (
    Group,
    Options,
    build_matrices,
    cluster_sentences,
    embed_groups,
    extended,
    merge_groups,
    options_from,
    rank_sentences,
    select_sentences,
    size_of_group,
    split_documents,
    takes_options,
    write_rows,
)
from beamsum.schemas import Document, Reject, Summary
from beamsum.transforms.plumbing import (
    Chain,
    FlatMapOrReject,
    MapInBatches,
    Stage,
    account_of,
    restored,
    with_account,
)
from beamsum.transforms.stages._elements import (
    FieldArguments,
    GroupBy,
    as_document,
    check_group_by,
    check_has_fields,
    key_of,
    reject_of,
    size_of_element,
)
from beamsum.transforms.stages._run_writer import RunWriter
from beamsum.transforms.storage import PathLike

_SUMMARIZED = Metrics.counter("beamsum", "summarized")


@takes_options
@dataclass(kw_only=True, eq=False, repr=False)
class SplitSentences(FieldArguments, Stage):
    """Splits and tokenizes `Document`s, strings, dicts or schema rows. Each becomes a `Group` of its own.

    The group carries the options to all later stages.

    Args:
        text_field: The field of a dict or schema row that holds the text, dotted if it is nested.
            `Document`s and strings have no such choice, so any other name is an error with them.
        id_field: Likewise, the field with each row's id.
        query_field: The field with each row's own query. By default none is read.
        language_field: The field with each row's language code. By default none is read.
        sentences_field: A field with a list of sentences, which is used as given. By default none is read.
        error_handler: Receives a `Reject` for each element with no usable text. Without it, such an element
            fails the pipeline.
    """

    error_handler: ErrorHandler | None = None
    titles_suffice: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._names = self._field_names(self.query)
        self._options = options_from(self._given)

    def expand(self, documents: beam.PCollection[Any]) -> beam.PCollection[Group]:
        check_has_fields(self._names, documents.element_type)
        split = partial(_split, names=self._names, options=self._options, titles_suffice=self.titles_suffice)
        divert = FlatMapOrReject(_alone, Group, self.error_handler)
        groups = documents | "Split" >> MapInBatches(split, size_of_element, then=divert)
        account = replace(account_of(documents), options=(self._options,))
        return with_account(groups, account)


class _LaterStage(Stage):
    """A stage that takes groups, and adds its own options to theirs."""

    _name: ClassVar[str]

    def expand(self, groups: beam.PCollection[Group]) -> beam.PCollection[Any]:
        # Each group is checked as it passes. Where the options are known now, a conflict need not wait.
        account = account_of(groups)
        options = tuple(extended(earlier, self._name, self._given) for earlier in account.options)
        if self._given:
            groups |= "Options" >> beam.ParDo(_AddOptions(self._name, self._given)).with_output_types(Group)
        return with_account(self._apply(groups), replace(account, options=options))

    def _apply(self, groups: beam.PCollection[Group]) -> beam.PCollection[Any]:
        raise NotImplementedError


class _AddOptions(beam.DoFn):
    def __init__(self, stage: str, given: dict[str, Any]) -> None:
        self._stage = stage
        self._given = given
        self._last: tuple[Options, Options] | None = None  # most groups have the options of the one before

    def process(self, group: Group) -> Iterator[Group]:
        if self._last is None or self._last[0] is not group.options:
            self._last = group.options, extended(group.options, self._stage, self._given)
        yield replace(group, options=self._last[1])


@takes_options
@dataclass(kw_only=True, eq=False, repr=False)
class GroupDocuments(_LaterStage):
    """Joins the documents that share a key, within each window. This is the only shuffle.

    Args:
        group_by: The name of a `Document`'s attribute or kept field, a list of such names, or a function
            of the `Document`. Several names give a key that is a JSON array of their values.
        error_handler: Receives the rejects `no_group`, `duplicate_id` and `group_too_large`. Without it,
            each fails the pipeline.
    """

    group_by: GroupBy = field(default="group", kw_only=False)
    error_handler: ErrorHandler | None = None
    _name = "GroupDocuments"

    def __post_init__(self) -> None:
        check_group_by(self.group_by)
        super().__post_init__()

    def _apply(self, groups: beam.PCollection[Group]) -> beam.PCollection[Group]:
        return (
            groups
            | "Key"
            >> FlatMapOrReject(partial(_keyed, by=self.group_by), tuple[str, Group], self.error_handler)
            | "Gather" >> beam.GroupByKey()
            | "Merge" >> FlatMapOrReject(_merge, Group, self.error_handler)
        )


@takes_options
class BuildMatrices(_LaterStage):
    """Builds each group's sparse matrix of sentences and terms. With a `model`, it embeds them first."""

    _name = "BuildMatrices"

    def _apply(self, groups: beam.PCollection[Group]) -> beam.PCollection[Group]:
        models = [self._given.get("model"), *(options.model for options in account_of(groups).options)]
        if model := next((each for each in models if each is not None), None):
            from beamsum.transforms.inference import WithModel

            groups |= "Embed" >> WithModel(embed_groups, model, Group)
        return groups | "Apply" >> _in_batches(build_matrices, Group)


@takes_options
class ClusterSentences(_LaterStage):
    """Gives each group's sentences their first themes."""

    _name = "ClusterSentences"

    def _apply(self, groups: beam.PCollection[Group]) -> beam.PCollection[Group]:
        return groups | "Apply" >> _in_batches(cluster_sentences, Group)


@takes_options
class RankSentences(_LaterStage):
    """Scores each group's sentences. `reinforced` revises the themes as it does so."""

    _name = "RankSentences"

    def _apply(self, groups: beam.PCollection[Group]) -> beam.PCollection[Group]:
        return groups | "Apply" >> _in_batches(rank_sentences, Group)


@takes_options
@dataclass(kw_only=True, eq=False, repr=False)
class SelectSentences(_LaterStage):
    """Chooses the sentences and keyphrases of each group and of its themes, and gives `Summary` rows.

    Args:
        writer_replies: A folder in which a writer's replies are kept, so that a rerun pays for none twice.
    """

    writer_replies: PathLike | None = None
    _name = "SelectSentences"

    def _apply(self, groups: beam.PCollection[Group]) -> beam.PCollection[Summary]:
        chains = (options_from(self._given | {"method_options": None}), *account_of(groups).options)
        writer = RunWriter.of(next((each for each in chains if each.writing), None), self.writer_replies)
        if writer:
            writer.check()
        return groups | "Apply" >> _in_batches(partial(_select, writer=writer), Summary)


def _in_batches(stage: Callable[[list[Group]], list[Any]], output_type: type) -> beam.PTransform:
    """Every stage cuts the same batches, so one that is fused with the last takes over its arrays."""
    return MapInBatches(stage, size_of_group, then=beam.FlatMap(_alone).with_output_types(output_type))


def _split(
    elements: list[Any], names: FieldNames, options: Options, titles_suffice: bool
) -> Iterator[Group | Reject]:
    elements = list(map(restored, elements))
    documents = [attempt(as_document, element, names) for element in elements]
    if titles_suffice:
        documents = [each if isinstance(each, BadRecord) else _with_any_text(each) for each in documents]
    for element, result in zip(elements, split_documents(documents, options), strict=True):
        yield reject_of(element, result, names) if isinstance(result, BadRecord) else result


def _with_any_text(document: Document) -> Document:
    text = document.text or ""
    has_none = isinstance(text, str) and not any(map(str.isalnum, text))
    return replace(document, text=document.title) if has_none and document.title else document


def _alone(result: Any) -> list[Any]:
    return [result]


def _keyed(group: Group, by: GroupBy) -> Iterator[tuple[str, Group] | Reject]:
    try:
        key = key_of(group.originals()[0].document, by)
    except BadRecord as error:
        yield from (reject_of(article.document, error) for article in group.articles)
    else:
        yield key, group


def _merge(keyed: tuple[str, Iterable[Group]]) -> Iterator[Group | Reject]:
    return merge_groups(*keyed)


def _select(groups: list[Group], writer: RunWriter | None) -> list[Summary]:
    _SUMMARIZED.inc(len(groups))
    rows = select_sentences(groups)
    return write_rows(groups, rows, writer.get()) if writer else rows


@takes_options
@dataclass(kw_only=True, eq=False, repr=False)
class Summarize(FieldArguments, Chain):
    """Gives a `Summary` for each `Document`, dict or schema row, or for each key and window.

    Args:
        text_field: The field of a dict or schema row that holds the text, dotted if it is nested.
            `Document`s and strings have no such choice, so any other name is an error with them.
        id_field: Likewise, the field with each row's id.
        query_field: The field with each row's own query. By default none is read.
        language_field: The field with each row's language code. By default none is read.
        sentences_field: A field with a list of sentences, which is used as given. By default none is read.
        group_by: The name of an attribute or field, a list of such names, or a function of the element.
            Several names give a `group` that is a JSON array of their values. Without it each document is
            summarized alone, with no shuffle.
        error_handler: Receives a `Reject` for each record that cannot be used. Without it, such a record
            fails the pipeline.
        writer_replies: A folder in which a writer's replies are kept, so that a rerun pays for none twice.
    """

    group_by: GroupBy | None = None
    error_handler: ErrorHandler | None = None
    writer_replies: PathLike | None = None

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
            | SelectSentences(writer_replies=self.writer_replies)
        )


def _labelled(element: Any, names: FieldNames, by: GroupBy) -> Iterator[Document | Reject]:
    element = restored(element)
    try:
        yield replace(as_document(element, names), group=key_of(element, by))
    except BadRecord as error:
        yield reject_of(element, error, names)

"""The stages from documents to summaries, each a thin wrapper of a function in `core`.

Every stage takes the options of `Summarize`. They flow down the chain, so it is enough to give them all to
the first. One that an earlier stage has already acted on, or was given another value, is refused.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, ClassVar

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.methods import Options, options_from
from beamsum.core.records import BadRecord
from beamsum.core.stages import (
    Group,
    build_matrix,
    cluster_sentences,
    merge_groups,
    rank_sentences,
    select_sentences,
    split_document,
)
from beamsum.schemas import Reject, Summary
from beamsum.transforms.plumbing import FlatMapOrReject, mark, settle, start
from beamsum.transforms.stages._elements import GroupBy, as_document, check_group_by, key_of, reject_of

_SUMMARIZED = Metrics.counter("beamsum", "summarized")


class SplitSentences(beam.PTransform):
    """Splits and tokenizes `Document`s, dicts or schema rows. Each becomes a `Group` of its own.

    One with no usable text goes to `error_handler` as a `Reject`, or fails the pipeline if there is none.
    """

    def __init__(self, *, error_handler: ErrorHandler | None = None, **options: Any) -> None:
        self._options = options_from(options)
        self._given = options
        self._error_handler = error_handler

    def expand(self, documents: beam.PCollection[Any]) -> beam.PCollection[Group]:
        split = FlatMapOrReject(partial(_split, options=self._options), Group, self._error_handler)
        uses = ("method", "method_options", "language", "max_group_sentences")
        return mark(documents | "Split" >> split, start(self._given, "SplitSentences", uses))


class GroupDocuments(beam.PTransform):
    """Joins the documents that share a key, within each window. This is the only shuffle.

    `group_by` is the name of a `Document`'s attribute or kept field, or a function of the `Document`.
    The rejects are `no_group`, `duplicate_id` and `group_too_large`.
    """

    def __init__(
        self, group_by: GroupBy = "group", *, error_handler: ErrorHandler | None = None, **options: Any
    ) -> None:
        check_group_by(group_by)
        options_from(options)
        self._group_by = group_by
        self._given = options
        self._error_handler = error_handler

    def expand(self, groups: beam.PCollection[Group]) -> beam.PCollection[Group]:
        settings = settle(groups, "GroupDocuments", self._given, ())
        key, merge = partial(_keyed, by=self._group_by), partial(_merge, options=options_from(settings.given))
        merged = (
            groups
            | "Key" >> FlatMapOrReject(key, tuple[str, Group], self._error_handler)
            | "Gather" >> beam.GroupByKey()
            | "Merge" >> FlatMapOrReject(merge, Group, self._error_handler)
        )
        return mark(merged, settings)


class _Step(beam.PTransform):
    """Applies one function to each group. `_uses` names the options that it is the first to act on."""

    _function: ClassVar[Callable[..., Any]]
    _uses: ClassVar[tuple[str, ...]] = ()
    _output: ClassVar[type] = Group

    def __init__(self, **options: Any) -> None:
        # A method's knobs can be judged only once the chain's method is known.
        options_from({name: value for name, value in options.items() if name != "method_options"})
        self._given = options

    def expand(self, groups: beam.PCollection[Group]) -> beam.PCollection[Any]:
        stage = type(self)
        settings = settle(groups, stage.__name__, self._given, self._uses)
        step = beam.Map(partial(stage._function, options=options_from(settings.given)))
        return mark(groups | "Apply" >> step.with_output_types(self._output), settings)


class BuildMatrices(_Step):
    """Builds each group's sparse matrix of sentences and terms."""

    _function = build_matrix
    _uses = ("stop_words", "query")


class ClusterSentences(_Step):
    """Gives each group's sentences their first themes."""

    _function = cluster_sentences
    _uses = ("themes", "clusterer")


class RankSentences(_Step):
    """Scores each group's sentences. `reinforced` revises the themes as it does so."""

    _function = rank_sentences
    _uses = ("ranker",)


def _select(group: Group, options: Options) -> Summary:
    _SUMMARIZED.inc()
    return select_sentences(group, options)


class SelectSentences(_Step):
    """Chooses the sentences and keyphrases of each group and of its themes, and gives `Summary` rows."""

    _function = _select
    _output = Summary


def _split(element: Any, options: Options) -> Iterator[Group | Reject]:
    try:
        yield split_document(as_document(element), options)
    except BadRecord as error:
        yield reject_of(element, error)


def _keyed(group: Group, by: GroupBy) -> Iterator[tuple[str, Group] | Reject]:
    try:
        key = key_of(group.originals()[0].document, by)
    except BadRecord as error:
        yield from (reject_of(article.document, error) for article in group.articles)
    else:
        yield key, group


def _merge(keyed: tuple[str, Iterable[Group]], options: Options) -> Iterator[Group | Reject]:
    return merge_groups(*keyed, options)

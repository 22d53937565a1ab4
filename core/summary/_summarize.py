"""The whole chain of stages with no Beam, with the trial run that shows a model what to embed.

A model takes a hundred times as long for a sentence as all other stages do. So to skip rewordings, a group is
summarized on trial, only the chosen sentences are embedded, and the trial is repeated if one was a repeat.
"""

import inspect
import warnings
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from itertools import chain
from typing import Any, ParamSpec, TypeVar

from beamsum.core.inputs import BadRecord, document_without_credentials, html_to_text
from beamsum.core.models import Encoder, Meanings, Query, encoder_for
from beamsum.core.summary._by_meaning import rows_for_query, rows_to_support, terms_to_link
from beamsum.core.summary._group import Group, made_by, merge_groups, split_documents
from beamsum.core.summary._methods import METHODS
from beamsum.core.summary._options import Options, OptionTable, options_from, options_in, takes_options
from beamsum.core.summary._stages import (
    batches_of_documents,
    build_matrices,
    cluster_sentences,
    drafts_of,
    rank_sentences,
    select_sentences,
    write_rows,
)
from beamsum.core.writer import Writer
from beamsum.schemas import Document, Summary

_Given = ParamSpec("_Given")
_Call = TypeVar("_Call")
_Result = TypeVar("_Result")

_MOST_TRIALS = 5
_MOST_CHOSEN = 60  # sentences of a summary that are embedded
_LATEST_TOLD = 40  # sentences of earlier nights

# Yields the texts whose vectors it needs before it can go on, so that many groups' texts make one batch.
_Needs = Generator[list[str], None, None]


def embed_groups(groups: Sequence[Group], encoder: Encoder) -> list[Group]:
    """Copies of the groups, each with its `meanings` and the `language` in which it is told."""
    copies = [replace(group, meanings=Meanings(encoder.opposites)) for group in groups]
    waiting = [(made_by("BuildMatrices", group.meanings), _needs(group)) for group in copies]
    while waiting:
        asked = [(meanings, needs, next(needs, None)) for meanings, needs in waiting]
        lacking = [(meanings, text) for meanings, _, texts in asked for text in meanings.lacking(texts or ())]
        vectors = encoder.encode([text for _, text in lacking])
        for (meanings, text), vector in zip(lacking, vectors, strict=True):
            meanings.vectors[text] = vector
        waiting = [(meanings, needs) for meanings, needs, texts in asked if texts is not None]
    return copies


def _needs(group: Group) -> _Needs:
    """Sets the group's language to the first in which it has something to tell."""
    languages = group.languages()
    if _skips_rewordings(group):
        yield list(group.told[-_LATEST_TOLD:])
    for language in languages:
        group.language = language
        yield _before_ranking(group)
        if len(group.distinct_articles()) == 1 and not group.told:  # a writer seldom repeats a sentence
            return
        if openings := group.openings_in_other_languages():
            ranked = _ranked(group)
            yield [*_texts(ranked, rows_to_support(ranked.scores)), *chain(*openings)]
        is_settled = len(languages) == 1 and not _skips_rewordings(group)
        if is_settled or (yield from _in_trials(_ranked(group))):
            return
    group.language = languages[0]


def _before_ranking(group: Group) -> list[str]:
    """The query with the sentences that may answer it, and the terms that may be linked."""
    query, links_terms = group.query_text(), group.options.knobs.term_links > 0
    if not query and not links_terms:
        return []
    graph = made_by("BuildMatrices", build_matrices([group])[0].graph)  # by words, as nothing has a vector
    answers = list(map(graph.text, rows_for_query(graph)))
    on_query = [Query(query), *answers] if query and answers else []
    return on_query + (terms_to_link(graph)[1] if links_terms else [])


def _in_trials(ranked: Group) -> Generator[list[str], None, bool]:
    """Goes on until every chosen sentence has a vector. Returns whether the summary has any."""
    for _ in range(_MOST_TRIALS):
        chosen = _texts(ranked, sorted(drafts_of([ranked])[0].rows)[:_MOST_CHOSEN])
        if not (_skips_rewordings(ranked) and made_by("BuildMatrices", ranked.meanings).lacking(chosen)):
            break
        yield chosen
    return bool(chosen)


def _skips_rewordings(group: Group) -> bool:
    return group.options.knobs.rewordings == "skip"


def _ranked(group: Group) -> Group:
    return rank_sentences(cluster_sentences(build_matrices([group])))[0]


def _texts(group: Group, rows: list[int]) -> list[str]:
    return [made_by("BuildMatrices", group.graph).text(row) for row in rows]


def summarize_batch(
    documents: Sequence[Document | BadRecord],
    options: Options,
    is_whole: bool = True,
    writer: Writer | None = None,
) -> list[Summary | BadRecord]:
    """Summarizes each document alone, or says that it has no word or too many sentences.

    An error in the place of a document stays there. Only whole rows have sentences, themes and documents.
    """
    if not (is_whole or METHODS[options.method].needs_themes) and options.knobs.theme_share is None:
        options = options_from({**options.given, "themes": 1, "depth": 1})
    split = split_documents(documents, options)
    groups = [each for each in split if isinstance(each, Group)]
    summaries = iter(summaries_of(groups, options, is_whole, writer))
    return [next(summaries) if isinstance(each, Group) else each for each in split]


def summaries_of(
    groups: list[Group], options: Options, is_whole: bool = True, writer: Writer | None = None
) -> list[Summary]:
    """All that follows the grouping, in this process."""
    if options.model is not None:
        groups = embed_groups(groups, encoder_for(options.model))
    return summarize_groups(groups, is_whole, writer)


def summarize_groups(
    groups: list[Group], is_whole: bool = True, writer: Writer | None = None
) -> list[Summary]:
    """All the stages from the matrices on. With a model, the groups must have their meanings."""
    ranked = rank_sentences(cluster_sentences(build_matrices(groups)))
    rows = select_sentences(ranked, is_whole)
    return write_rows(ranked, rows, writer) if writer else rows


def _called_as(
    arguments: Callable[_Given, _Call],
) -> Callable[[Callable[[_Call], _Result]], Callable[_Given, _Result]]:
    """Lets a function of a dataclass be called as that class is, so that it need not list every option."""

    def decorate(function: Callable[[_Call], _Result]) -> Callable[_Given, _Result]:
        @wraps(function)
        def public(*values: _Given.args, **keywords: _Given.kwargs) -> _Result:
            return function(arguments(*values, **keywords))

        result = function.__annotations__["return"]
        vars(public)["__signature__"] = inspect.signature(arguments).replace(return_annotation=result)
        return takes_options(public)

    return decorate


@dataclass(kw_only=True, eq=False, repr=False)
class _Summarize(OptionTable):
    documents: str | Document | Iterable[str | Document] = field(kw_only=False)
    keep_order: bool = False
    html: bool = False


@_called_as(_Summarize)
def summarize(call: _Summarize) -> Summary:
    """Summarizes one text, or a list of texts or `Document`s as one group, as `Summarize` would.

    Raises `ValueError` for a wrong option, a text with no word, or a group over the limit. Of a document's
    versions the latest is used, with a warning; a repeated text with no id is marked as a copy. Time and
    memory grow in step with the text.

    Args:
        keep_order: Whether the sentences and the row's `documents` follow the list's order, such as a
            retriever's. By default they go by date and then id.
        html: Whether the texts are HTML, of which only what a browser shows is summarized.
    """
    documents, options = call.documents, options_in(call)
    _check_order_can_be_kept(call, options)
    if isinstance(documents, str | Document):
        (group,) = _split([documents], options, call.html)
    elif isinstance(documents, Iterable) and not isinstance(documents, bytes | dict):
        group = _merged(_split(documents, options, call.html), call.keep_order)
    else:
        raise TypeError(f"summarize takes a string, a Document or a list, not {type(documents).__name__}")
    return summaries_of([group], options, writer=options.new_writer())[0]


def _check_order_can_be_kept(call: _Summarize, options: Options) -> None:
    if not isinstance(call.keep_order, bool):
        raise ValueError(f"keep_order must be True or False, not {call.keep_order!r}")
    if call.keep_order and isinstance(call.documents, set | frozenset):
        raise ValueError("keep_order needs a list: a set has no order")
    if call.keep_order and METHODS[options.method].composes:
        raise ValueError(f"keep_order does not go with {call.method}, which puts the news first")


def _split(documents: Iterable[str | Document], options: Options, html: bool) -> list[Group]:
    """Raises the first `BadRecord`."""
    groups = []
    for batch in batches_of_documents(map(_as_document, documents)):
        for group in split_documents(list(map(_without_markup, batch)) if html else batch, options):
            if isinstance(group, BadRecord):
                raise group
            groups.append(group)
    return groups


def _as_document(given: str | Document) -> Document:
    if not isinstance(given, str | Document):
        raise TypeError(f"each document must be a string or a Document, not {type(given).__name__}")
    return Document("", given) if isinstance(given, str) else document_without_credentials(given)


def _without_markup(document: Document) -> Document:
    is_html = isinstance(document.text, str) and not document.sentences
    return replace(document, text=html_to_text(document.text)) if is_html else document


def _merged(groups: list[Group], keep_order: bool) -> Group:
    """The group takes the `group` value that its documents share, or else their lowest id."""
    if not groups:
        raise ValueError("there are no documents to summarize")
    shared = {group.articles[0].document.group for group in groups}
    key = (shared.pop() if len(shared) == 1 else None) or min(group.key for group in groups)
    for result in merge_groups(str(key), groups, keep_order):
        if isinstance(result, Group):
            merged = result
        elif result.reason != "duplicate_id":
            raise BadRecord(result.reason, result.message)
        else:
            warnings.warn(result.message, stacklevel=5)
    return merged


@dataclass(kw_only=True, eq=False, repr=False)
class _SummarizeMany(OptionTable):
    texts: Iterable[Any] = field(kw_only=False)
    html: bool = False
    workers: int = 1


@_called_as(_SummarizeMany)
def summarize_many(call: _SummarizeMany) -> list[Summary | None]:
    """Summarizes each text alone, and gives a list that is in step with them.

    It has None for a value that is null, is not a string, has no word, or has over `max_group_sentences`.
    Raises `ValueError` for a wrong option, before any text is read.

    Args:
        texts: Strings or `Document`s, in any iterable or in a column of pandas, Polars, Arrow or NumPy.
        html: Whether the texts are HTML, of which only what a browser shows is summarized.
        workers: How many processes share the texts. They start as those of `multiprocessing` do, so a script
            should call this under `if __name__ == "__main__":`.
    """
    options, workers = options_in(call), call.workers
    _check_is_a_column(call.texts)
    if type(workers) is not int or workers < 1:
        raise ValueError(f"workers must be a whole number from 1, not {workers!r}")
    batches = batches_of_documents(map(_cell_as_document, call.texts))
    if writer := options.new_writer():
        writer.check()
    summaries = partial(_summaries_or_none, options=options, html=call.html, writer=writer)
    if workers == 1 or writer:  # so that its limits hold for the whole call
        return list(chain.from_iterable(map(summaries, batches)))
    with ProcessPoolExecutor(workers) as processes:
        return list(chain.from_iterable(processes.map(summaries, batches)))


def _summaries_or_none(
    documents: list[Document], options: Options, html: bool, writer: Writer | None
) -> list[Summary | None]:
    documents = list(map(_without_markup, documents)) if html else documents
    outcomes = summarize_batch(documents, options, writer=writer)
    return [each if isinstance(each, Summary) else None for each in outcomes]


def _check_is_a_column(texts: object) -> None:
    """Refuses what can be iterated, but would give characters, column names or whole rows."""
    kind = type(texts).__name__
    if isinstance(texts, str | bytes | Document):
        raise TypeError(f"summarize_many takes many texts, not one {kind}; call summarize, or pass a list")
    if isinstance(texts, Mapping) or hasattr(type(texts), "columns") or getattr(texts, "ndim", 1) > 1:
        raise TypeError(f'summarize_many takes one column, such as frame["body"], not a whole {kind}')
    if not isinstance(texts, Iterable):
        raise TypeError(f"summarize_many takes a list or a column of texts, not {kind}")


def _cell_as_document(value: Any) -> Document:
    """Anything but a text becomes an empty document, which gets no summary."""
    if hasattr(value, "as_py"):  # an Arrow scalar
        value = value.as_py()
    if isinstance(value, Document):
        return document_without_credentials(value)
    return Document("", str(value) if isinstance(value, str) else "")  # NumPy has a subclass of `str`

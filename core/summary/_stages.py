"""The stages from a group to its row, and which groups they work on together. None changes its input."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial, wraps
from itertools import repeat
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from beamsum.core.genres import genre_of_group
from beamsum.core.summary._budget import Budget
from beamsum.core.summary._by_meaning import add_meanings, supported_by_all
from beamsum.core.summary._clustering import find_themes
from beamsum.core.summary._draft import Draft, by_score
from beamsum.core.summary._group import Group, made_by
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._latest import tell_the_latest
from beamsum.core.summary._methods import METHODS
from beamsum.core.summary._options import Options
from beamsum.core.summary._ranking import from_scores
from beamsum.core.summary._rows import describe
from beamsum.core.summary._spectral import Passages
from beamsum.core.text import Graph, build_graphs, in_one_batch
from beamsum.core.writer import (
    EVIDENCE_WORDS,
    Assignment,
    Evidence,
    Outcome,
    Writer,
    evidence_of_extract,
    evidence_of_story,
)
from beamsum.schemas import Document, Summary

_Item = TypeVar("_Item")
_Row = TypeVar("_Row", bound=Summary)
_Result = TypeVar("_Result")
_Further = ParamSpec("_Further")
_Stage = Callable[Concatenate[list[Group], _Further], list[_Result]]

BATCH_SIZE = 200_000  # characters, so that its arrays fit a processor's cache. A longer text is alone
_LEAST_SIZE = 200  # that any text counts for
_FEWEST_WORDS = 25  # for a writer under a ratio, which still gives one whole sentence


def size_of(text: object) -> int:
    """What a text counts for in a batch."""
    return max(len(text) if isinstance(text, str) else 0, _LEAST_SIZE)


def size_of_row(row: Mapping[Any, Any]) -> int:
    """What a row counts for: as much as its longest text."""
    return max(map(size_of, row.values()), default=_LEAST_SIZE)


def size_of_group(group: Group) -> int:
    return sum([size_of(article.document.text) for article in group.articles])


def batches_of(items: Iterable[_Item], size: Callable[[_Item], int]) -> Iterator[list[_Item]]:
    """Cuts a stream into batches."""
    batch: list[_Item] = []
    total = 0
    for item in items:
        own = size(item)
        if batch and total + own > BATCH_SIZE:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += own
    if batch:
        yield batch


def batches_of_documents(documents: Iterable[Document]) -> Iterator[list[Document]]:
    return batches_of(documents, lambda document: size_of(document.text))


def _in_batches(stage: _Stage[_Further, _Result]) -> _Stage[_Further, _Result]:
    """Lets a stage for groups of like options and genre take any groups. The results keep their order."""

    @wraps(stage)
    def for_any(groups: list[Group], /, *values: _Further.args, **keywords: _Further.kwargs) -> list[_Result]:
        if len(groups) == 1:
            return stage(groups, *values, **keywords)
        alike: dict[object, list[int]] = {}
        for place, group in enumerate(groups):
            alike.setdefault(_kind_of(group), []).append(place)
        results: dict[int, _Result] = {}
        for places in alike.values():
            own = [groups[place] for place in places]
            results.update(zip(places, stage(own, *values, **keywords), strict=True))
        return [results[place] for place in range(len(groups))]

    return for_any


def _kind_of(group: Group) -> object:
    """Groups of one kind can share a batch. Sub-themes take one group, as their ranking is iterated."""
    articles = group.graph.articles if group.graph else group.in_its_language().originals()
    return object() if group.options.depth > 1 else (id(group.options), genre_of_group(articles).name)


@_in_batches
def build_matrices(groups: list[Group]) -> list[Group]:
    """Adds the graph of sentences and terms."""
    options = groups[0].options
    if options.model is not None and any(group.meanings is None for group in groups):
        raise ValueError("these groups were split with a model, so give BuildMatrices the same model=")
    if options.knobs.term_links and options.model is None:
        raise ValueError("the method option term_links needs a model")
    groups = [group.in_its_language() for group in groups]
    articles, queries = [group.originals() for group in groups], [group.query_text() for group in groups]
    graphs = build_graphs(articles, queries, options.stop_words, options.knobs.terms == "phrases")
    for group, graph in zip(groups, graphs, strict=True):
        if group.meanings is not None:
            add_meanings(graph, group.meanings)
    return [
        group.with_parts(graph=graph, labels=None, ranking=None)
        for group, graph in zip(groups, graphs, strict=True)
    ]


@_in_batches
def cluster_sentences(groups: list[Group]) -> list[Group]:
    """Adds the first partition of the sentences into themes."""
    graphs, options = _graphs_of(groups), groups[0].options
    batch, share = graphs[0].batch, options.knobs.theme_share
    counts = [options.themes if isinstance(options.themes, int) else None] * len(groups)
    if share is not None:  # Cai et al., eq. 13
        counts = [max(round(share * len(graph.words)), 1) for graph in graphs]
    labels = np.zeros_like(batch.group)
    if options.themes != 1:
        labels = find_themes(Passages.of(batch), counts, str(options.clusterer), options.knobs)
        labels -= labels[batch.starts][batch.group]
    return [
        group.with_parts(graph=graph, labels=labels[graph.rows], ranking=None)
        for group, graph in zip(groups, graphs, strict=True)
    ]


@_in_batches
def rank_sentences(groups: list[Group]) -> list[Group]:
    """Adds a score for each sentence, and may revise the themes."""
    graphs, options = _graphs_of(groups), groups[0].options
    labels = [made_by("ClusterSentences", group.labels) for group in groups]
    if options.ranker is None:
        rankings = METHODS[options.method].rank(graphs, labels, _knobs_for(graphs[0], options))
    else:
        scores = [options.ranker(graph.counts.to_scipy()) for graph in graphs]
        rankings = list(map(from_scores, graphs, labels, scores))
    for group, graph, ranking in zip(groups, graphs, rankings, strict=True):
        if group.meanings is not None:
            ranking.scores = supported_by_all(graph, ranking.scores, group.openings_in_other_languages())
    return [
        group.with_parts(graph=graph, labels=ranking.labels, ranking=ranking)
        for group, graph, ranking in zip(groups, graphs, rankings, strict=True)
    ]


@_in_batches
def select_sentences(groups: list[Group], is_whole: bool = True) -> list[Summary]:
    """Chooses the sentences and the keyphrases. Only whole rows have sentences, themes and documents."""
    return describe(groups, drafts_of(groups), is_whole)


def drafts_of(groups: list[Group]) -> list[Draft]:
    """Chooses the sentences of one batch's groups.

    Tokens do not simply add up, so where the joined text has too many they are chosen again with less room.
    That ends at the latest with no room, which gives one sentence that is cut to fit.
    """
    drafts = _drafts_within([groups[0].options.budget] * len(groups), groups)
    while any(tighter := [draft.tighter_budget() for draft in drafts]):
        drafts = _drafts_within([new or old.budget for new, old in zip(tighter, drafts, strict=True)], groups)
    return drafts


def _drafts_within(budgets: list[Budget], groups: list[Group]) -> list[Draft]:
    graphs, options = _graphs_of(groups), groups[0].options
    rankings = [made_by("RankSentences", group.ranking) for group in groups]
    knobs, method = _knobs_for(graphs[0], options), METHODS[options.method]
    knobs, select = (replace(knobs, readable=False), by_score) if options.ranker else (knobs, method.select)
    drafts = list(map(Draft, graphs, budgets, repeat(knobs), [group.told for group in groups]))
    select(drafts, rankings)
    if options.ranker or not method.composes:
        for group, draft, ranking in zip(groups, drafts, rankings, strict=True):
            draft.finish(ranking.scores)
            draft.add_other_facts(ranking.scores)
            tell_the_latest(draft, ranking.scores, group.is_story)
    return drafts


def _knobs_for(graph: Graph, options: Options) -> Knobs:
    """The options' knobs, with the tuning of the group's genre."""
    tuning = genre_of_group(graph.articles).tuning
    return replace(options.knobs, tuning=tuning) if tuning else options.knobs


def _graphs_of(groups: list[Group]) -> list[Graph]:
    return in_one_batch([made_by("BuildMatrices", group.graph) for group in groups])


def write_rows(groups: list[Group], rows: list[Summary], writer: Writer) -> list[Summary]:
    """The rows of these ranked groups, each with `written` or `unwritten`."""
    assignments = [
        assignment_for(row, evidence, group.options, group.query_text())
        for group, row, evidence in zip(groups, rows, _evidence_of(groups), strict=True)
    ]
    return list(map(with_outcome, rows, writer.write(assignments)))


@_in_batches
def _evidence_of(groups: list[Group]) -> list[list[Evidence]]:
    """A briefing stops when its news runs out, so its evidence is the articles' openings and no extract."""
    if METHODS[groups[0].options.method].composes:
        return [evidence_of_story(group.distinct_articles(), group.told) for group in groups]
    drafts = _drafts_within([Budget(words=EVIDENCE_WORDS)] * len(groups), groups)
    return [
        evidence_of_extract(draft.graph.source_of(each.row) for each in draft.choices()) for draft in drafts
    ]


def assignment_for(row: Summary, evidence: list[Evidence], options: Options, query: str | None) -> Assignment:
    language, budget = next(iter(options.summary_language), row.language), options.budget
    if budget.ratio:
        budget = Budget(words=max(len(row.summary.split()), _FEWEST_WORDS))
    return Assignment(
        evidence, language, row.genre, query, budget.in_words(), partial(budget.holds, language)
    )


def with_outcome(row: _Row, outcome: Outcome) -> _Row:
    return replace(row, unwritten=outcome) if isinstance(outcome, str) else replace(row, written=outcome)

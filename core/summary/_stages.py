"""One plain function for each stage, and which groups it works on together. None changes its input."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from itertools import chain, repeat
from typing import Any, TypeVar

import numpy as np

from beamsum.core.genres import GENRES, NEWS, REVIEWS, Genre, genre_of, genre_of_group, is_group_of_reviews
from beamsum.core.inputs import BadRecord, attempt, to_json
from beamsum.core.summary._budget import Budget
from beamsum.core.summary._by_meaning import add_meanings
from beamsum.core.summary._clustering import find_themes
from beamsum.core.summary._draft import Draft, by_score
from beamsum.core.summary._group import (
    Group,
    in_its_language,
    made_by,
    openings_in_other_languages,
    supported_by_all,
)
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._latest import tell_the_latest
from beamsum.core.summary._methods import METHODS
from beamsum.core.summary._options import Options, check_same
from beamsum.core.summary._ranking import Ranking, from_scores
from beamsum.core.summary._rows import describe
from beamsum.core.summary._spectral import Passages
from beamsum.core.summary._versions import is_same_unnamed_text, latest_versions, with_distinct_ids
from beamsum.core.text import Article, Graph, Split, build_graphs, in_one_batch, read_articles, split_text
from beamsum.schemas import Document, Reject, Summary

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

BATCH_SIZE = 200_000  # characters, so that its arrays fit a processor's cache. A longer text is alone
_LEAST_SIZE = 200  # that any text counts for

_LONGEST_RECORD = 100_000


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


def _in_batches(stage: Callable[[list[Group]], list[_Result]]) -> Callable[[Sequence[Group]], list[_Result]]:
    """Lets a stage for groups of like options and genre take any groups. The results keep their order."""

    @wraps(stage)
    def for_any(groups: Sequence[Group]) -> list[_Result]:
        if len(groups) == 1:
            return stage(list(groups))
        alike: dict[object, list[int]] = {}
        for place, group in enumerate(groups):
            alike.setdefault(_kind_of(group), []).append(place)
        results: list[Any] = [None] * len(groups)
        for places in alike.values():
            for place, result in zip(places, stage([groups[place] for place in places]), strict=True):
                results[place] = result
        return results

    return for_any


def _kind_of(group: Group) -> object:
    """Groups of one kind can share a batch. The papers' rankings, and so sub-themes, take one group."""
    options = group.options
    if not METHODS[options.method].batched or options.depth > 1:
        return object()
    articles = group.graph.articles if group.graph else in_its_language(group).originals()
    return id(options), genre_of_group(articles).name


def _read_in_genre(
    documents: Sequence[Document | BadRecord], options: Options, genre: Genre | None = None
) -> list[Article | BadRecord]:
    """Reads each document in the genre that is given, or asked for, or else in the one that it shows."""
    splits = [
        each if isinstance(each, BadRecord) else attempt(_split, each, options, genre) for each in documents
    ]
    articles = iter(
        read_articles([each for each in splits if isinstance(each, Split)], options.knobs.stemmer)
    )
    return [next(articles) if isinstance(each, Split) else each for each in splits]


def _split(document: Document, options: Options, genre: Genre | None) -> Split:
    is_cut_by_caller = bool(document.sentences) or options.knobs.unit == "paragraph"
    genre = genre or _genre_for(document, options, is_cut_by_caller)
    layout = None if is_cut_by_caller else genre.layout
    return split_text(document, options.language, options.knobs.unit, genre.name, layout)


def _with_reviews_alike(articles: list[Article], options: Options) -> list[Article]:
    """Reads again, as reviews, the plain texts that only their company shows to be such."""
    if options.genre != "auto" or METHODS[options.method].composes or not is_group_of_reviews(articles):
        return articles
    plain = [each for each in articles if each.genre == NEWS.name and not each.document.sentences]
    again = zip(plain, _read_in_genre([each.document for each in plain], options, REVIEWS), strict=True)
    reviews = {
        old: replace(new, duplicate_of=old.duplicate_of) for old, new in again if isinstance(new, Article)
    }
    return [reviews.get(each, each) for each in articles]


def _knobs_for(graph: Graph, options: Options) -> Knobs:
    """The options' knobs, with the tuning of the group's genre."""
    tuning = genre_of_group(graph.articles).tuning
    return replace(options.knobs, tuning=tuning) if tuning else options.knobs


def _genre_for(document: Document, options: Options, is_cut_by_caller: bool) -> Genre:
    if options.genre != "auto":
        return GENRES[options.genre]
    if is_cut_by_caller or METHODS[options.method].composes or not isinstance(document.text, str):
        return NEWS
    return GENRES.get(document.genre or "") or genre_of(document.text)


def split_documents(documents: Sequence[Document | BadRecord], options: Options) -> list[Group | BadRecord]:
    """Makes each document a group of its own, or says that it has no word, or too many sentences.

    An error in the place of a document stays there.
    """

    def group_of(article: Article | BadRecord) -> Group | BadRecord:
        if isinstance(article, BadRecord):
            return article
        if len(article.spans) > options.max_group_sentences:
            return _too_large(article.document.id, options)
        return Group(article.document.id, [article], options)

    return list(map(group_of, _read_in_genre(documents, options)))


def split_document(document: Document, options: Options) -> Group:
    """As `split_documents`, for one. Raises its `BadRecord`."""
    (group,) = split_documents([document], options)
    if isinstance(group, BadRecord):
        raise group
    return group


def merge_groups(key: str, groups: Iterable[Group], keep_order: bool = False) -> Iterator[Group | Reject]:
    """One group, ordered by date and id or as given, after a reject for each document that it leaves out.

    Past the limit on sentences every document is rejected, and no more than the limit is ever held.
    """
    others = iter(groups)
    first = next(others)
    options = first.options
    articles = chain(first.articles, _articles_of(others, options))
    held, size = [], 0
    for article in articles:
        held.append(article)
        size += 0 if article.duplicate_of else len(article.spans)
        if size > options.max_group_sentences:
            yield from (rejected(each.document, _too_large(key, options)) for each in chain(held, articles))
            return
    kept, outdated = latest_versions(held)
    by_id = {article.document.id: article for article in kept}
    place_of = {article: place for place, article in enumerate(held)}
    places = [place_of[article] for article in kept]
    for article in outdated:
        if is_same_unnamed_text(article, by_id[article.document.id]):  # such as two users' "Works great."
            kept.append(replace(article, duplicate_of=article.document.id))
            places.append(place_of[article])
        else:
            yield outdated_version(article, key)
    given_place = dict(zip(with_distinct_ids(kept), places, strict=True))
    order: Callable[[Article], Any] = given_place.__getitem__ if keep_order else _reading_order
    yield Group(key, _with_reviews_alike(sorted(given_place, key=order), options), options)


def outdated_version(article: Article, key: str) -> Reject:
    """The reject for a version that a later one replaces in the group `key`."""
    message = f"the group {key!r} has another version of {article.document.id!r}, which is used"
    return rejected(article.document, BadRecord("duplicate_id", message))


@_in_batches
def build_matrices(groups: list[Group]) -> list[Group]:
    """Adds the graph of sentences and terms."""
    options = groups[0].options
    if options.model is not None and any(group.meanings is None for group in groups):
        raise ValueError("these groups were split with a model, so give BuildMatrices the same model=")
    if options.knobs.term_links and options.model is None:
        raise ValueError("the method option term_links needs a model")
    groups = list(map(in_its_language, groups))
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
            ranking.scores = supported_by_all(graph, ranking.scores, openings_in_other_languages(group))
    return [
        group.with_parts(graph=graph, labels=ranking.labels, ranking=ranking)
        for group, graph, ranking in zip(groups, graphs, rankings, strict=True)
    ]


@_in_batches
def select_sentences(groups: list[Group]) -> list[Summary]:
    """Chooses the sentences and the keyphrases, and gives the rows."""
    return _rows(groups, is_whole=True)


@_in_batches
def select_for_columns(groups: list[Group]) -> list[Summary]:
    """As `select_sentences`, but each row's sentences, themes and documents are left empty."""
    return _rows(groups, is_whole=False)


def _rows(groups: list[Group], is_whole: bool) -> list[Summary]:
    keys, articles = [group.key for group in groups], [group.articles for group in groups]
    return describe(keys, articles, drafts_of(groups), _rankings_of(groups), groups[0].options, is_whole)


def drafts_of(groups: list[Group]) -> list[Draft]:
    """Chooses the sentences of one batch's groups.

    Tokens do not simply add up, so where the joined text has too many they are chosen again with less room.
    That ends at the latest with no room, which gives one sentence that is cut to fit.
    """
    drafts = _drafts_within([groups[0].options.budget] * len(groups), groups)
    while any(tighter := [draft.tighter_budget() for draft in drafts]):
        drafts = _drafts_within([new or old.budget for new, old in zip(tighter, drafts, strict=True)], groups)
    return drafts


def extracts(groups: Sequence[Group], budget: Budget) -> list[list[tuple[Article, int]]]:
    """The sentences that each group's summary would have at another budget."""

    @_in_batches
    def choose(alike: list[Group]) -> list[Draft]:
        return _drafts_within([budget] * len(alike), alike)

    return [[draft.graph.source_of(each.row) for each in draft.choices()] for draft in choose(groups)]


def _drafts_within(budgets: list[Budget], groups: list[Group]) -> list[Draft]:
    graphs, rankings, options = _graphs_of(groups), _rankings_of(groups), groups[0].options
    knobs, method = _knobs_for(graphs[0], options), METHODS[options.method]
    knobs = replace(knobs, readable=False) if options.ranker else knobs
    drafts = list(map(Draft, graphs, budgets, repeat(knobs), [group.told for group in groups]))
    if options.ranker:
        for draft, ranking in zip(drafts, rankings, strict=True):
            by_score(draft, ranking)
    else:
        method.select(drafts, rankings)
    if options.ranker or not method.composes:
        for group, draft, ranking in zip(groups, drafts, rankings, strict=True):
            draft.finish(ranking.scores)
            draft.add_other_facts(ranking.scores)
            tell_the_latest(draft, ranking.scores, group.is_story)
    return drafts


def _graphs_of(groups: list[Group]) -> list[Graph]:
    return in_one_batch([made_by("BuildMatrices", group.graph) for group in groups])


def _rankings_of(groups: list[Group]) -> list[Ranking]:
    return [made_by("RankSentences", group.ranking) for group in groups]


def rejected(document: Document, error: BadRecord) -> Reject:
    """The reject row for a document."""
    place = ("file", "position", "snapshot", "genre", "tags")
    record = {
        name: value for name, value in vars(document).items() if value is not None and name not in place
    }
    text = to_json(record).decode()[:_LONGEST_RECORD]
    return Reject(document.file, document.position, document.id or None, error.reason, error.message, text)


def _articles_of(groups: Iterable[Group], options: Options) -> Iterator[Article]:
    for group in groups:
        check_same(options, group.options)
        yield from group.articles


def _too_large(key: str, options: Options) -> BadRecord:
    limit = options.max_group_sentences
    return BadRecord("group_too_large", f"{key!r} has over {limit:,} sentences; raise max_group_sentences")


def _reading_order(article: Article) -> tuple[bool, str, str]:
    document = article.document
    return document.published is None, (document.published or "").removesuffix("Z"), document.id

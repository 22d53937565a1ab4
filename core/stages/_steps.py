"""One plain function for each stage. None changes its input."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from beamsum.core.clustering import Passages, find_themes
from beamsum.core.matrices import add_meanings, build_graph
from beamsum.core.methods import METHODS, Options, check_same
from beamsum.core.numerics import one_thread
from beamsum.core.ranking import from_scores
from beamsum.core.records import BadRecord, to_json
from beamsum.core.rows import describe
from beamsum.core.selection import Draft, by_score, tell_the_latest
from beamsum.core.settings import Budget
from beamsum.core.stages._genres import knobs_for, read_in_genre, with_reviews_alike
from beamsum.core.stages._group import Group, made_by
from beamsum.core.stages._languages import languages_in_order, openings_in_other_languages, supported_by_all
from beamsum.core.stages._versions import is_same_unnamed_text, latest_versions, with_distinct_ids
from beamsum.core.text import Article
from beamsum.schemas import Document, Reject, Summary

_LONGEST_RECORD = 100_000


def split_document(document: Document, options: Options) -> Group:
    """A document as a group of its own. Raises `BadRecord` if it has no word, or too many sentences."""
    article = read_in_genre(document, options)
    if len(article.spans) > options.max_group_sentences:
        raise _too_large(article.document.id, options)
    return Group(article.document.id, [article], options)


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
    yield Group(key, with_reviews_alike(sorted(given_place, key=order), options), options)


def outdated_version(article: Article, key: str) -> Reject:
    """The reject for a version that a later one replaces in the group `key`."""
    message = f"the group {key!r} has another version of {article.document.id!r}, which is used"
    return rejected(article.document, BadRecord("duplicate_id", message))


def build_matrix(group: Group) -> Group:
    """Adds the graph of sentences and terms."""
    options = group.options
    if options.model is not None and group.meanings is None:
        raise ValueError("these groups were split with a model, so give BuildMatrices the same model=")
    if options.summary_language and group.language is None:
        group = replace(group, language=languages_in_order(group)[0])
    graph = build_graph(
        group.originals(), options.stop_words, options.knobs.terms == "phrases", group.query_text()
    )
    if group.meanings is not None:
        add_meanings(graph, group.meanings)
    elif options.knobs.term_links:
        raise ValueError("the method option term_links needs a model")
    return replace(group, graph=graph, labels=None, ranking=None)


def cluster_sentences(group: Group) -> Group:
    """Adds the first partition of the sentences into themes."""
    graph, options = made_by("BuildMatrices", group.graph), group.options
    count = options.themes if isinstance(options.themes, int) else None
    if options.knobs.theme_share is not None:  # Cai et al., eq. 13
        count = max(round(options.knobs.theme_share * len(graph.doc)), 1)
    if count == 1:
        return replace(group, labels=np.zeros_like(graph.doc), ranking=None)
    with one_thread():
        labels = find_themes(Passages.of(graph), count, str(options.clusterer), options.knobs)
    return replace(group, labels=labels, ranking=None)


def rank_sentences(group: Group) -> Group:
    """Adds a score for each sentence, and may revise the themes."""
    options = group.options
    graph, labels = made_by("BuildMatrices", group.graph), made_by("ClusterSentences", group.labels)
    if options.ranker is None:
        ranking = METHODS[options.method].rank(graph, labels, knobs_for(graph, options))
    else:
        ranking = from_scores(graph, labels, options.ranker(graph.counts.to_scipy()))
    if group.meanings is not None and (openings := openings_in_other_languages(group)):
        ranking = replace(ranking, scores=supported_by_all(graph, ranking.scores, openings))
    return replace(group, labels=ranking.labels, ranking=ranking)


def select_sentences(group: Group) -> Summary:
    """Chooses the sentences and the keyphrases, and gives the row."""
    draft, ranking = draft_of(group), made_by("RankSentences", group.ranking)
    with one_thread() if group.options.depth > 1 else nullcontext():  # only sub-themes need BLAS here
        return describe(group.key, group.articles, draft, ranking, group.options)


def draft_of(group: Group) -> Draft:
    """Chooses the sentences.

    Tokens do not simply add up, so where the joined text has too many they are chosen again with less room.
    That ends at the latest with no room, which gives one sentence that is cut to fit.
    """
    draft = _draft_within(group.options.budget, group)
    while tighter := draft.tighter_budget():
        draft = _draft_within(tighter, group)
    return draft


def _draft_within(budget: Budget, group: Group) -> Draft:
    options = group.options
    graph, ranking = made_by("BuildMatrices", group.graph), made_by("RankSentences", group.ranking)
    knobs = knobs_for(graph, options)
    knobs = replace(knobs, readable=False) if options.ranker else knobs
    draft = Draft(graph, budget, knobs, group.told)
    method = METHODS[options.method]
    with one_thread():
        (by_score if options.ranker else method.select)(draft, ranking)
        if options.ranker or not method.composes:
            draft.finish(ranking.scores)
            draft.add_other_facts(ranking.scores)
            tell_the_latest(draft, ranking.scores, group.is_story)
    return draft


def rejected(document: Document, error: BadRecord) -> Reject:
    """The reject row for a document."""
    place = ("file", "position", "snapshot", "genre")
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

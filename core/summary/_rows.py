"""From the chosen sentences to `Summary` rows, with their relevance, keyphrases and themes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from beamsum.core.genres import genre_of_group
from beamsum.core.inputs import clean_text
from beamsum.core.numerics import Floats, Ints, Matrix, members_of, opens_run, places_within, sums
from beamsum.core.summary._clustering import find_themes
from beamsum.core.summary._draft import Choice, Draft
from beamsum.core.summary._group import Group, made_by
from beamsum.core.summary._keyphrases import choose_keyphrases, find_phrases
from beamsum.core.summary._options import Options
from beamsum.core.summary._ranking import Ranking, rank_within
from beamsum.core.summary._spectral import Passages
from beamsum.core.text import (
    BOILERPLATE,
    CONTENT,
    WORD,
    Article,
    Batch,
    Graph,
    terms_of,
    without_stop_phrases,
)
from beamsum.schemas import Keyphrase, Member, Sentence, Source, Summary, Theme

_STRETCH = 100  # words, about a paragraph. A long text has almost any word somewhere, but not side by side

_FEWEST_PHRASES, _MOST_PHRASES = 3, 5  # of a theme
_SENTENCES_PER_PHRASE = 3  # between those limits
_DIGITS = 6
_LEAST_SCORE = 1e-12  # in case every score is zero

_TOP_TERMS = 5  # that a theme withholds from its sub-themes
_SMALLEST_PARENT = 4  # sentences
_FEWEST_CHILDREN, _MOST_CHILDREN = 2, 5
_LOOKED_AT = 4  # sentences for each one wanted in a theme's summary


def describe(groups: list[Group], drafts: list[Draft], is_whole: bool) -> list[Summary]:
    """The rows for a batch's finished drafts."""
    graphs, options, tuning = [draft.graph for draft in drafts], groups[0].options, drafts[0].knobs.tuning
    rankings = [made_by("RankSentences", group.ranking) for group in groups]
    batch, genre, ranking = graphs[0].batch, genre_of_group(graphs[0].articles).name, Ranking.joined(rankings)
    phrases = find_phrases(graphs, tuning) if options.keyphrases else None

    def keyphrases(support: Floats, scopes: Ints, counts: Ints) -> list[list[Keyphrase]]:
        if phrases is None or not any(counts.tolist()):
            return [[] for _ in range(len(counts))]
        return choose_keyphrases(batch, phrases, support, scopes, counts, tuning.keyphrases)

    rows, chosen = [], keyphrases(ranking.support, batch.group, np.full(len(groups), options.keyphrases))
    for group, draft, own, best in zip(groups, drafts, rankings, chosen, strict=True):
        row = Summary(group.key, draft.text(), [], best, [], [], draft.graph.language, own.trace, genre=genre)
        row.relevance = _relevance_of(draft.graph, options.stop_words) if draft.graph.query_text else None
        if is_whole:
            row.sentences = [_sentence(draft, own, each, options.explain) for each in draft.choices()]
            row.documents = [source_of(article, options.keep_text) for article in group.articles]
        rows.append(row)
    if is_whole:
        levels = _levels(batch, np.concatenate([draft.grades for draft in drafts]), ranking, options)
        _add_themes(rows, batch, levels, keyphrases, options)
    return rows


def _relevance_of(graph: Graph, stop_words: tuple[str, ...]) -> float | None:
    """The largest share of the query's content words that one stretch of a document and its title have.

    With a model, it is the nearest sentence's nearness in meaning if that is higher. None without a query.

    The scale is the same for every group, so nothing is weighed by how rare it is in the group, or scaled by
    the group's best sentence.
    """
    query = clean_text(graph.query_text or "")
    if not query.strip():
        return None
    starts = np.cumsum([len(article.tokens) for article in graph.articles])[:-1]
    texts = zip(graph.articles, np.split(graph.tokens, starts), strict=True)
    by_words = max(_share_found(query, each, tokens, stop_words + each.stop_words) for each, tokens in texts)
    return round(max(by_words, graph.nearness), _DIGITS)


def _share_found(query: str, article: Article, tokens: Ints, stop_words: tuple[str, ...]) -> float:
    """The query is read in the article's language, so that both have the same stems and stop words."""
    asked = without_stop_phrases(replace(article, tokens=article.lexicon.tokenize([query])), stop_words)
    terms = np.unique(terms_of(asked[asked & CONTENT != 0]))
    if not len(terms):
        return 0.0
    sought = terms[~np.isin(terms, article.title_terms())]
    stretch = max(_STRETCH, int(np.count_nonzero(asked & WORD)))
    found = _most_in_a_stretch(sought, tokens[tokens & WORD != 0], stretch)
    return (len(terms) - len(sought) + found) / len(terms)


def _most_in_a_stretch(sought: Ints, words: Ints, stretch: int) -> int:
    """The most of these terms that any `stretch` words in a row have."""
    terms = terms_of(words)
    places = (np.isin(terms, sought) & (words & CONTENT != 0)).nonzero()[0]
    if not len(places):
        return 0
    places = places[terms[places].argsort(kind="stable")]
    previous_use = np.where(opens_run(terms[places]), -1, np.roll(places, 1))
    # A use counts for the stretches that start from `firsts` up to its place: they have no earlier use.
    firsts = np.maximum(places - stretch, previous_use) + 1
    size = len(words) + 1
    return int((np.bincount(firsts, minlength=size) - np.bincount(places + 1, minlength=size)).cumsum().max())


def _sentence(draft: Draft, ranking: Ranking, choice: Choice, explain: bool) -> Sentence:
    row = choice.row
    (article, index), (start, end) = draft.graph.source_of(row), draft.span_of(choice)
    text, score = article.document.text[start:end], round(ranking.scores.item(row), _DIGITS)
    reason = choice.reason if explain else None
    theme, speaker = ranking.labels.item(row), article.speaker(index)
    return Sentence(article.document.id, index, start, end, text, score, theme, reason, speaker)


def source_of(article: Article, keep_text: bool) -> Source:
    """An article as a row lists it."""
    document = article.document
    return Source(
        id=document.id,
        title=document.title,
        url=document.url,
        source=document.source,
        published=document.published,
        duplicate_of=article.duplicate_of,
        text=document.text if keep_text or article.text_replaced else None,
        fields=document.fields,
        language=article.language,
        kind=article.kind,
    )


@dataclass
class _Level:
    """A partition of all the sentences of a batch, whose clusters are numbered across its groups."""

    ranking: Ranking
    groups: Ints  # each cluster's
    parents: list[int]  # each cluster's, or -1 if that did not split
    shown: list[list[int]]  # each cluster's summary


def _levels(batch: Batch, grades: Ints, ranking: Ranking, options: Options) -> list[_Level]:
    """Gives the top themes and up to `depth` - 1 levels of sub-themes, each with its summary (Zha, 3.2)."""

    def level(ranking: Ranking, parents: list[int]) -> _Level:
        groups = np.zeros(ranking.labels.max() + 1, dtype=np.int64)
        groups[ranking.labels] = batch.group
        shown = _best_sentences(batch, grades, ranking, options.knobs.theme_sentences)
        return _Level(ranking, groups, parents, shown)

    counts = np.maximum.reduceat(ranking.labels, batch.starts) + 1
    levels = [level(replace(ranking, labels=ranking.labels + (counts.cumsum() - counts)[batch.group]), [])]
    edges = batch.vectors
    for _ in range(1, options.depth):
        above = levels[-1].ranking
        if options.knobs.hierarchy == "distinct":
            edges = _without_top_terms(edges, above)
        labels, parents = _split(batch, above.labels, options)
        if max(parents) < 0:
            break
        levels.append(level(rank_within(edges, labels), parents))
    if options.knobs.hierarchy == "summaries":
        for child, parent in pairwise(reversed(levels)):
            _summarize_summaries(batch.vectors, grades, parent, child, options.knobs.theme_sentences)
    return levels


def _best_sentences(batch: Batch, grades: Ints, ranking: Ranking, count: int) -> list[list[int]]:
    """Gives each cluster's highest-scoring sentences among those that read best, with no text twice."""
    order = np.lexsort((-ranking.scores, grades, ranking.labels)).tolist()
    best = []
    for start, end in pairwise([0, *np.bincount(ranking.labels).cumsum().tolist()]):
        rows: dict[str, int] = {}
        for row in order[start : min(end, start + _LOOKED_AT * count)]:
            if len(rows) == count or (rows and grades[row] == BOILERPLATE):
                break
            rows.setdefault(batch.text(row), row)
        best.append(sorted(rows.values()))
    return best


def _split(batch: Batch, labels: Ints, options: Options) -> tuple[Ints, list[int]]:
    """Clusters each theme again. Gives the new labels, and `_Level.parents` for them."""
    whole = Passages.of(batch)
    finer = np.empty_like(labels)
    parents: list[int] = []
    for label, rows in enumerate(members_of(labels)):
        text = whole.take(rows)
        is_gap = (np.diff(rows) > 1) | (np.diff(text.passage) > 0)
        text.passage = np.concatenate(([0], is_gap.cumsum()))
        parts = find_themes(text, [_child_count(len(rows))], str(options.clusterer), options.knobs)
        finer[rows] = parts + len(parents)
        parents += [label] * (int(parts.max()) + 1) if parts.any() else [-1]
    return finer, parents


def _child_count(sentences: int) -> int:
    """Gives the number of sub-themes to look for: about half the square root of the theme's size."""
    if sentences < _SMALLEST_PARENT:
        return 1
    return min(max(math.isqrt(sentences) // 2, _FEWEST_CHILDREN), _MOST_CHILDREN)


def _without_top_terms(edges: Matrix, above: Ranking) -> Matrix:
    """Zeroes the edges from each theme's sentences to that theme's most salient terms."""
    blocks, clusters, _ = edges.in_blocks(above.labels)
    saliency = sums(blocks.columns, above.support, blocks.width).round(9)
    return edges.with_values(edges.values * (places_within(clusters, saliency) >= _TOP_TERMS)[blocks.columns])


def _summarize_summaries(vectors: Matrix, grades: Ints, parent: _Level, child: _Level, count: int) -> None:
    """Summarizes each theme that has sub-themes again, from their summaries alone."""
    labels = parent.ranking.labels
    offered = np.zeros(len(labels), dtype=bool)
    offered[[row for rows in child.shown for row in rows]] = True
    scores = rank_within(vectors.entries(offered[vectors.rows]), labels).scores
    rows = offered.nonzero()[0]
    kept = rows[places_within(labels[rows], scores[rows] - grades[rows]) < count]
    for label in set(child.parents) - {-1}:
        parent.shown[label] = kept[labels[kept] == label].tolist()


def _add_themes(
    rows: list[Summary],
    batch: Batch,
    levels: list[_Level],
    keyphrases: Callable[[Floats, Ints, Ints], list[list[Keyphrase]]],
    options: Options,
) -> None:
    """Gives each row its themes: the top level, whose ids are the labels, then each deeper."""
    above: list[int] = []
    for level in levels:
        labels, groups, ids = level.ranking.labels, level.groups, []
        sizes = np.bincount(labels)
        totals = sums(labels, levels[0].ranking.scores + _LEAST_SCORE, len(groups))
        weights = (totals / sums(groups, totals, 0)[groups]).round(_DIGITS).tolist()
        by_size = np.maximum(sizes // _SENTENCES_PER_PHRASE, _FEWEST_PHRASES)
        counts = np.minimum(by_size, min(_MOST_PHRASES, options.keyphrases))
        is_part = np.bincount(groups)[groups] > 1  # a theme that is all of its group takes its phrases
        own = keyphrases(level.ranking.support, labels, counts * is_part)
        members = _members(batch, level, options)
        for label, (group, size) in enumerate(zip(groups.tolist(), sizes.tolist(), strict=True)):
            row = rows[group]
            ids.append(len(row.themes))
            if not above or level.parents[label] >= 0:
                parent = above[level.parents[label]] if above else None
                best = own[label] if is_part[label] else row.keyphrases[: counts[label]]
                summary = " ".join([batch.label(each) + batch.text(each) for each in level.shown[label]])
                row.themes.append(Theme(ids[-1], parent, size, weights[label], best, summary, members[label]))
        above = ids


def _members(batch: Batch, level: _Level, options: Options) -> list[list[Member]]:
    members: list[list[Member]] = [[] for _ in level.shown]
    if options.explain:
        labels, scores = level.ranking.labels.tolist(), level.ranking.scores.round(_DIGITS).tolist()
        for label, (article, index), score in zip(labels, batch.sources, scores, strict=True):
            members[label].append(Member(article.document.id, index, score))
    return members

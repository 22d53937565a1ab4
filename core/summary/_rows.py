"""From the chosen sentences to `Summary` rows, with their relevance, keyphrases and themes."""

from dataclasses import replace

import numpy as np

from beamsum.core.genres import genre_of_group
from beamsum.core.inputs import clean_text
from beamsum.core.numerics import Floats, Ints, opens_run, sums
from beamsum.core.summary._draft import Choice, Draft
from beamsum.core.summary._hierarchy import Level, build_levels
from beamsum.core.summary._keyphrases import Phrases, choose_keyphrases, find_phrases
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._options import Options
from beamsum.core.summary._ranking import Ranking
from beamsum.core.text import CONTENT, WORD, Article, Batch, Graph, terms_of, without_stop_phrases
from beamsum.schemas import Keyphrase, Member, Sentence, Source, Summary, Theme

_STRETCH = 100  # words, about a paragraph. A long text has almost any word somewhere, but not side by side

_FEWEST_PHRASES, _MOST_PHRASES = 3, 5  # of a theme
_SENTENCES_PER_PHRASE = 3  # between those limits
_DIGITS = 6
_LEAST_SCORE = 1e-12  # in case every score is zero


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
    return round(max(by_words, graph.nearness), 6)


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


def _describe_themes(
    batch: Batch,
    levels: list[Level],
    phrases: Phrases | None,
    of_groups: list[list[Keyphrase]],
    knobs: Knobs,
    options: Options,
) -> list[list[Theme]]:
    """Gives each group's themes: the top level, whose ids are the labels, then each deeper.

    `of_groups` has the groups' own keyphrases.
    """
    themes: list[list[Theme]] = [[] for _ in batch.starts]
    above: list[int] = []
    for level in levels:
        ids = []
        details = zip(
            level.groups.tolist(),
            np.bincount(level.ranking.labels).tolist(),
            _weights(level, levels[0].ranking.scores),
            _keyphrases(batch, level, phrases, of_groups, knobs, options.keyphrases),
            _members(batch, level, options.explain),
            strict=True,
        )
        for label, (group, size, weight, keyphrases, members) in enumerate(details):
            ids.append(len(themes[group]))
            if not above or level.parents[label] >= 0:
                parent = above[level.parents[label]] if above else None
                summary = " ".join([batch.label(row) + batch.text(row) for row in level.shown[label]])
                themes[group].append(Theme(ids[-1], parent, size, weight, keyphrases, summary, members))
        above = ids
    return themes


def _weights(level: Level, scores: Floats) -> list[float]:
    """Each theme's share of its group's scores."""
    totals = sums(level.ranking.labels, scores + _LEAST_SCORE, len(level.groups))
    return list((totals / sums(level.groups, totals, 0)[level.groups]).round(_DIGITS).tolist())


def _keyphrases(
    batch: Batch,
    level: Level,
    phrases: Phrases | None,
    of_groups: list[list[Keyphrase]],
    knobs: Knobs,
    most: int,
) -> list[list[Keyphrase]]:
    """A theme that is all of its group takes the group's first."""
    labels, support = level.ranking.labels, level.ranking.support
    by_size = np.maximum(np.bincount(labels) // _SENTENCES_PER_PHRASE, _FEWEST_PHRASES)
    counts, is_part = (
        np.minimum(by_size, min(_MOST_PHRASES, most)),
        np.bincount(level.groups)[level.groups] > 1,
    )
    chosen = [
        of_groups[group][:count] for group, count in zip(level.groups.tolist(), counts.tolist(), strict=True)
    ]
    if phrases is None or len(chosen) == len(of_groups):
        return chosen
    own = choose_keyphrases(batch, phrases, support, labels, counts * is_part, knobs.tuning.keyphrases)
    return [own[theme] if is_own else chosen[theme] for theme, is_own in enumerate(is_part.tolist())]


def _members(batch: Batch, level: Level, explain: bool) -> list[list[Member]]:
    members: list[list[Member]] = [[] for _ in level.shown]
    if explain:
        labels, scores = level.ranking.labels.tolist(), level.ranking.scores.round(_DIGITS).tolist()
        for label, (article, index), score in zip(labels, batch.sources, scores, strict=True):
            members[label].append(Member(article.document.id, index, score))
    return members


def describe(
    keys: list[str],
    articles: list[list[Article]],
    drafts: list[Draft],
    rankings: list[Ranking],
    options: Options,
    is_whole: bool = True,
) -> list[Summary]:
    """The rows for a batch's finished drafts. Only whole rows have sentences, themes and documents."""
    graphs, knobs = [draft.graph for draft in drafts], drafts[0].knobs
    batch, genre, ranking = graphs[0].batch, genre_of_group(graphs[0].articles).name, Ranking.joined(rankings)
    rows = [
        Summary(key, draft.text(), [], [], [], [], draft.graph.language, own.trace, genre=genre)
        for key, draft, own in zip(keys, drafts, rankings, strict=True)
    ]
    for row, graph in zip(rows, graphs, strict=True):
        row.relevance = _relevance_of(graph, options.stop_words) if graph.query_text else None
    phrases = find_phrases(graphs, knobs.tuning) if options.keyphrases else None
    if phrases is not None:
        counts = np.full(len(rows), options.keyphrases)
        chosen = choose_keyphrases(
            batch, phrases, ranking.support, batch.group, counts, knobs.tuning.keyphrases
        )
        for row, keyphrases in zip(rows, chosen, strict=True):
            row.keyphrases = keyphrases
    if is_whole:
        levels = build_levels(batch, np.concatenate([draft.grades for draft in drafts]), ranking, options)
        themes = _describe_themes(batch, levels, phrases, [row.keyphrases for row in rows], knobs, options)
        for place, (row, draft) in enumerate(zip(rows, drafts, strict=True)):
            row.sentences = [
                _sentence(draft, rankings[place], each, options.explain) for each in draft.choices()
            ]
            row.themes = themes[place]
            row.documents = [source_of(article, options.keep_text) for article in articles[place]]
    return rows


def _sentence(draft: Draft, ranking: Ranking, choice: Choice, explain: bool) -> Sentence:
    row = choice.row
    (article, index), (start, end) = draft.graph.source_of(row), draft.span_of(choice)
    text, score = article.document.text[start:end], round(ranking.scores.item(row), 6)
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

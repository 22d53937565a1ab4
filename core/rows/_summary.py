"""The summary row."""

import numpy as np

from beamsum.core.genres import genre_of_group
from beamsum.core.keyphrases import choose_keyphrases, find_phrases
from beamsum.core.methods import Options
from beamsum.core.ranking import Ranking
from beamsum.core.rows._relevance import relevance_of
from beamsum.core.rows._themes import describe_themes
from beamsum.core.selection import Choice, Draft
from beamsum.core.text import Article
from beamsum.core.themes import build_levels
from beamsum.schemas import Sentence, Source, Summary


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
        row.relevance = relevance_of(graph, options.stop_words) if graph.query_text else None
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
        themes = describe_themes(batch, levels, phrases, [row.keyphrases for row in rows], knobs, options)
        for place, (row, draft) in enumerate(zip(rows, drafts, strict=True)):
            row.sentences = [
                _sentence(draft, rankings[place], each, options.explain) for each in draft.choices()
            ]
            row.themes = themes[place]
            row.documents = [_source(article, options.keep_text) for article in articles[place]]
    return rows


def _sentence(draft: Draft, ranking: Ranking, choice: Choice, explain: bool) -> Sentence:
    row = choice.row
    (article, index), (start, end) = draft.graph.source_of(row), draft.span_of(choice)
    text, score = article.document.text[start:end], round(ranking.scores.item(row), 6)
    reason = choice.reason if explain else None
    theme, speaker = ranking.labels.item(row), article.speaker(index)
    return Sentence(article.document.id, index, start, end, text, score, theme, reason, speaker)


def _source(article: Article, keep_text: bool) -> Source:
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
    )

"""The summary row."""

from beamsum.core.genres import genre_of_group
from beamsum.core.methods import Options
from beamsum.core.ranking import Ranking
from beamsum.core.rows._relevance import relevance_of
from beamsum.core.rows._themes import describe_themes
from beamsum.core.selection import Choice, Draft
from beamsum.core.text import Article
from beamsum.schemas import Sentence, Source, Summary


def describe(key: str, articles: list[Article], draft: Draft, ranking: Ranking, options: Options) -> Summary:
    """The row for a finished draft."""
    sentences = [_sentence(draft, ranking, choice, options.explain) for choice in draft.choices()]
    keyphrases, themes = describe_themes(draft, ranking, options)
    return Summary(
        group=key,
        summary=draft.text(),
        sentences=sentences,
        keyphrases=keyphrases,
        themes=themes,
        documents=[_source(article, options.keep_text) for article in articles],
        language=draft.graph.language,
        trace=ranking.trace,
        relevance=relevance_of(draft.graph, options.stop_words),
        genre=genre_of_group(draft.graph.articles).name,
    )


def _sentence(draft: Draft, ranking: Ranking, choice: Choice, explain: bool) -> Sentence:
    row = choice.row
    article, start, end = draft.place_of(choice)
    index = draft.graph.index.item(row)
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

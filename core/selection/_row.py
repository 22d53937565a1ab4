"""The summary row."""

import numpy as np

from beamsum.core.ranking import Ranking
from beamsum.core.selection._draft import Draft
from beamsum.core.selection._keyphrases import best_phrases
from beamsum.core.selection._phrases import find_phrases
from beamsum.core.selection._themes import describe_themes
from beamsum.core.text import Article
from beamsum.schemas import Sentence, Source, Summary


def describe(key: str, articles: list[Article], draft: Draft, ranking: Ranking) -> Summary:
    options = draft.options
    sentences = [_sentence(draft, ranking, row) for row in sorted(draft.rows)]
    phrases = find_phrases(draft.graph) if options.keyphrases else None
    whole = np.zeros_like(ranking.labels)
    return Summary(
        group=key,
        summary=" ".join(" ".join(sentence.text for sentence in sentences).split()),
        sentences=sentences,
        keyphrases=best_phrases(draft.graph, phrases, whole, ranking.support, options.keyphrases)[0] if phrases else [],
        themes=describe_themes(draft, ranking, phrases),
        documents=[_source(article, options.keep_text) for article in articles],
        language=draft.graph.language,
        trace=ranking.trace,
    )


def _sentence(draft: Draft, ranking: Ranking, row: int) -> Sentence:
    article, index = draft.graph.articles[draft.graph.doc[row]], int(draft.graph.index[row])
    start, end = article.spans[index].tolist()
    end = start + draft.length if draft.length else end
    text, score = article.document.text[start:end], round(float(ranking.scores[row]), 6)
    return Sentence(article.document.id, index, start, end, text, score, int(ranking.labels[row]))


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
    )

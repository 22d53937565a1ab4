"""Lets a briefing quote titles, since on teasers the news is often only there.

Each title becomes its article's first sentence. In the finished row it is taken out again.
"""

from dataclasses import replace

import numpy as np

from beamsum.core.news._kinds import without_label
from beamsum.core.summary import METHODS, Group
from beamsum.core.text import COUNTED, HEADING, Article, clean_title, gist_of
from beamsum.schemas import Member, Sentence, Source, Summary

_BREAK = "\n\n"
_LONGEST_QUOTED = 300  # characters


def with_titles(story: Group) -> Group:
    if not METHODS[story.options.method].composes:
        return story
    told = set(story.distinct_articles())
    return story.with_parts(articles=[_with_title(each) if each in told else each for each in story.articles])


def _with_title(article: Article) -> Article:
    document = article.document
    title = without_label(clean_title(document) or "")
    if not title or title not in (document.title or "") or len(title) > _LONGEST_QUOTED or article.units:
        return article
    tokens, shift = article.lexicon.tokenize([title]), len(title + _BREAK)
    own = slice(0 if is_only_a_title(article) else None)
    return replace(
        article,
        document=replace(document, text=title + _BREAK + document.text),
        spans=np.concatenate(([(0, len(title))], article.spans[own] + shift)),
        words=np.concatenate(([np.count_nonzero(tokens & COUNTED)], article.words[own])),
        grades=np.concatenate(([HEADING], article.grades[own])),
        tokens=np.concatenate((tokens, article.tokens[own])),
        junk={index + 1: reason for index, reason in article.junk.items()},
        text_start=shift,
    )


def is_only_a_title(article: Article) -> bool:
    text, title = article.document.text, article.document.title or ""
    if article.opens_with_title:
        return len(article.spans) == 1
    return len(text) <= 2 * len(title) and gist_of(text) == gist_of(title)


def without_titles(row: Summary, articles: list[Article]) -> Summary:
    """The row with every place as in the caller's documents. A quoted title has the index -1."""
    titled = {each.document.id: each for each in articles if each.opens_with_title}

    def sentence(own: Sentence) -> Sentence:
        if (article := titled.get(own.doc_id)) is None:
            return own
        shift = article.text_start if own.index else -(article.document.title or "").index(own.text)
        return replace(own, index=own.index - 1, start=own.start - shift, end=own.end - shift)

    def member(own: Member) -> Member:
        return replace(own, index=own.index - (own.doc_id in titled))

    def source(own: Source) -> Source:
        article = titled.get(own.id)
        return replace(own, text=own.text[article.text_start :]) if own.text and article else own

    return replace(
        row,
        sentences=list(map(sentence, row.sentences)),
        themes=[
            replace(each, members=list(map(member, each.members))) if each.members else each
            for each in row.themes
        ],
        documents=list(map(source, row.documents)),
    )

"""Whether a copy of an article that an earlier night has seen holds any news."""

from dataclasses import replace

import numpy as np

from beamsum.core.numerics import Bools, Floats, Ints, sums
from beamsum.core.stages import Group
from beamsum.core.stories._copies import fingerprint
from beamsum.core.stories._state import SeenArticle
from beamsum.core.stories._tables import short_hash
from beamsum.core.stories._wording import Wording, numbers_in, runs_of, words_in
from beamsum.core.text import DEPENDENT, FRAGMENT, Article
from beamsum.schemas import Document

_REWRITTEN = 0.7  # with this share of its runs of words unknown, a sentence is new and not an edited one
_MORE_THAN_A_NOTE = 15  # words
_ON_TOPIC = 2  # terms shared with the known text
_VERSIONS_COMPARED = 32


def remember_article(document: Document) -> SeenArticle:
    words = words_in(document.text)
    return SeenArticle(0, _names(document), fingerprint(document, words), Wording.of(document.text, words))


def news_in(groups: list[Group], earlier: list[SeenArticle]) -> list[Group]:
    """Of tonight's copies of earlier articles, the corrected and the updated ones.

    Their other sentences count as told.
    """
    if not earlier:
        return groups
    earlier = sorted(earlier, key=lambda seen: (seen.age, seen.fingerprint))
    by_name: dict[int, list[SeenArticle]] = {}
    for seen in earlier:
        for name in seen.names:
            by_name.setdefault(name, []).append(seen)
    revised = []
    for group in groups:
        (article,) = group.articles
        own = [
            seen for name in _names(article.document) for seen in by_name.get(name, [])[:_VERSIONS_COMPARED]
        ]
        known = [seen.wording for seen in own + earlier[:_VERSIONS_COMPARED]]
        sentences = [" ".join(article.sentence(index).split()) for index in range(len(article.spans))]
        unknown = _unknown_shares([runs_of(words_in(text), 3) for text in sentences], known)
        if own:
            news = (unknown > 0) & (article.grades <= max(FRAGMENT, article.grades.min()))
        else:
            news = _updates(article, sentences, unknown, known)
        if news.any():
            told = tuple(text for text, is_news in zip(sentences, news, strict=True) if not is_news)
            revised.append(replace(group, told=told))
    return revised


def _updates(article: Article, sentences: list[str], unknown: Floats, known: list[Wording]) -> Bools:
    """Another outlet's edits and footer are no news. A changed figure is, and so is more on the subject."""
    readable, rewritten = article.grades <= DEPENDENT, unknown >= _REWRITTEN
    new_figure = _unknown_shares([numbers_in(text) for text in sentences], known) > 0
    refigured = readable & ~rewritten & (unknown > 0) & new_figure
    added = readable & rewritten
    if added.any():
        subject = set(article.terms_in(" ".join(sentences[i] for i in (~rewritten).nonzero()[0])).tolist())
        on_topic = [
            index
            for index in added.nonzero()[0]
            if len(subject.intersection(article.terms_in(sentences[index]).tolist())) >= _ON_TOPIC
        ]
        if article.words[on_topic].sum() >= _MORE_THAN_A_NOTE:
            return np.asarray(refigured | added)
    return np.asarray(refigured)


def _unknown_shares(sentences: list[Ints], known: list[Wording]) -> Floats:
    """For each sentence, the share of its items that the closest known version lacks."""
    sizes = np.array([len(items) for items in sentences])
    rows, items = np.arange(len(sizes)).repeat(sizes), np.concatenate(sentences)
    lacking = np.min([sums(rows, ~wording.has(items), len(sizes)) for wording in known], axis=0)
    return np.asarray(lacking / np.maximum(sizes, 1))


def _names(document: Document) -> list[int]:
    """Between texts that are nearly the same, an equal id or an equal address means the same article."""
    return [short_hash(name) for name in (document.id, document.url) if name]

"""Finds a watchlist's terms by their meaning, in other words and in other languages."""

from collections.abc import Sequence
from itertools import compress, pairwise

from beamsum.core.claims import words_of
from beamsum.core.meaning import Encoder, Vectors, cosines
from beamsum.core.text import Article

_ON_THE_SUBJECT = 0.5  # the cosine of a term to a story that is about it
# From this cosine, a story is about the term if a title has a word or two that mean the same.
_NEAR_THE_SUBJECT, _SAME_MEANING = 0.2, 0.8
_MOST_TITLES = 6


def terms_meant(
    stories: Sequence[tuple[Vectors, list[Article]]], terms: tuple[str, ...], encoder: Encoder
) -> list[frozenset[str]]:
    """For each story, given by its meaning and its articles, the terms that it is about."""
    wanted = encoder.encode_once(terms)
    nearness = [cosines(meaning[None], wanted)[0] for meaning, _ in stories]
    phrases = [
        _phrases(articles) if near.max() >= _NEAR_THE_SUBJECT else []
        for near, (_, articles) in zip(nearness, stories, strict=True)
    ]
    vectors = encoder.encode([phrase for each in phrases for phrase in each])
    found, start = [], 0
    for near, each in zip(nearness, phrases, strict=True):
        in_title = (cosines(vectors[start : start + len(each)], wanted) >= _SAME_MEANING).any(axis=0)
        is_about = (near >= _ON_THE_SUBJECT) | (in_title & (near >= _NEAR_THE_SUBJECT))
        found.append(frozenset(compress(terms, is_about)))
        start += len(each)
    return found


def _phrases(articles: list[Article]) -> list[str]:
    """The words and pairs of words of some titles. The first sentence stands for a missing one."""
    phrases = []
    for article in articles[-_MOST_TITLES:]:
        words = words_of(article.document.title or article.sentence(0), article.language)
        texts = [
            word.text.capitalize() if word.is_capital else word.text for word in words if word.is_content
        ]
        phrases += [*texts, *map(" ".join, pairwise(texts))]
    return list(dict.fromkeys(phrases))

"""Single articles into sets of copies, and those into stories."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from beamsum.core.stages import Group, latest_versions, merge_groups, outdated_version, with_distinct_ids
from beamsum.core.stories._copies import precedence
from beamsum.core.stories._originals import true_copies
from beamsum.core.text import END, Article
from beamsum.schemas import Reject


def lead_article(group: Group) -> Article:
    """The article that stands for a set of copies."""
    originals = [article for article in group.articles if article.duplicate_of is None]
    if len(originals) != 1:
        raise ValueError("Stories and copies are found among single articles: do not group them first.")
    return originals[0]


def merge_copies(groups: list[Group]) -> Iterator[Group | Reject]:
    """Near copies as one group for each original, named after it, in which the others are marked.

    An article that says something which the earlier ones do not is an original itself.
    """
    group_of = {id(article): group for group in groups for article in group.articles}
    kept, outdated = latest_versions(article for group in groups for article in group.articles)
    yield from (outdated_version(article, article.document.id) for article in outdated)
    for copies in true_copies(kept):
        told = _told_in([group_of[id(article)] for article in copies])
        articles = marked(with_distinct_ids(copies))
        yield replace(group_of[id(copies[0])], key=articles[0].document.id, articles=articles, told=told)


def merge_story(key: str, sets: list[Group]) -> Iterator[Group | Reject]:
    """Sets of copies as one group, after a reject for each version that a later one replaces."""
    sets = _within(sets[0].options.max_group_sentences, sets)
    kept, outdated = latest_versions(article for copies in sets for article in copies.articles)
    yield from (outdated_version(article, key) for article in outdated)
    distinct = dict(zip(map(id, kept), with_distinct_ids(kept), strict=True))
    remarked = []
    for copies in sets:
        # Where the original was replaced by a later version, its earliest copy takes its place.
        left = [
            distinct[id(article)]
            for article in sorted(copies.articles, key=_original_first)
            if id(article) in distinct
        ]
        remarked.append(replace(copies, articles=marked(left)))
    for result in merge_groups(key, remarked):
        yield result if isinstance(result, Reject) else replace(result, told=_told_in(sets), is_story=True)


def marked(copies: list[Article]) -> list[Article]:
    """The first as the original, and the others as its copies."""
    return [
        replace(each, duplicate_of=copies[0].document.id if place else None)
        for place, each in enumerate(copies)
    ]


def _original_first(article: Article) -> tuple[bool, Any]:
    return article.duplicate_of is not None, precedence(article)


def _told_in(groups: list[Group]) -> tuple[str, ...]:
    return tuple(sorted({text for group in groups for text in group.told}))


def _within(limit: int, sets: list[Group]) -> list[Group]:
    """The night's biggest story must not be the one that is rejected, so it is told from its leads."""
    lengths = np.array([len(lead_article(group).spans) for group in sets])
    if lengths.sum() <= limit:
        return sets
    most = max(bisect(range(1, limit + 1), limit, key=lambda cut: np.minimum(lengths, cut).sum()), 1)
    return [replace(group, articles=[_opening(each, most) for each in group.articles]) for group in sets]


def _opening(article: Article, sentences: int) -> Article:
    last_token = (article.tokens == END).nonzero()[0][:sentences][-1]
    return replace(
        article,
        spans=article.spans[:sentences],
        words=article.words[:sentences],
        grades=article.grades[:sentences],
        tokens=article.tokens[: last_token + 1],
    )

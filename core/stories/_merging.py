"""Single articles into sets of copies, and those into stories."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from beamsum.core.stages import Group, merge_groups
from beamsum.core.stories._copies import original_of
from beamsum.core.text import END, Article
from beamsum.schemas import Reject


def lead_article(group: Group) -> Article:
    """The article that stands for a set of copies."""
    originals = [article for article in group.articles if article.duplicate_of is None]
    if len(originals) != 1:
        raise ValueError("Stories and copies are found among single articles: do not group them first.")
    return originals[0]


def merge_copies(groups: list[Group]) -> Iterator[Group | Reject]:
    """One group, named after the original, in which every other article is marked as its copy."""
    if groups:
        original = original_of([lead_article(group) for group in groups]).document.id
        marked = [
            replace(group, articles=[_mark(each, original) for each in group.articles]) for group in groups
        ]
        yield from _merge(original, marked)


def merge_story(key: str, sets: list[Group]) -> Iterator[Group | Reject]:
    sets = _within(sets[0].options.max_group_sentences, sets)
    for result in _merge(key, sets):
        yield _adopt_orphans(result, sets) if isinstance(result, Group) else result


def _merge(key: str, groups: list[Group]) -> Iterator[Group | Reject]:
    told = tuple(sorted({text for group in groups for text in group.told}))
    for result in merge_groups(key, groups):
        yield replace(result, told=told) if isinstance(result, Group) else result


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


def _adopt_orphans(story: Group, sets: list[Group]) -> Group:
    """Where an original was rejected, as when another outlet uses its id, a copy takes its place."""
    kept = {id(article): article for article in story.articles}
    for copies in sets:
        orphans = [article for article in copies.articles if id(article) in kept]
        if orphans and id(lead_article(copies)) not in kept:
            original = original_of(orphans).document.id
            kept.update({id(article): _mark(article, original) for article in orphans})
    return replace(story, articles=list(kept.values()))


def _mark(article: Article, original: str) -> Article:
    """Other versions under the original's id stay unmarked: only the latest of them is kept."""
    return replace(article, duplicate_of=None if article.document.id == original else original)

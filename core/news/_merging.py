"""Single articles into sets of copies, and those into stories. A near copy may say something of its own.

In between, the sets wait packed, without their tokens, which are as large as the text.
"""

import pickle
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import zstandard

from beamsum.core.inputs import time_of
from beamsum.core.news._copies import lead_article, precedence
from beamsum.core.news._revisions import NearCopy, remember_article
from beamsum.core.news._state import SeenArticle
from beamsum.core.news._subjects import own_names, subject_of_article
from beamsum.core.news._tables import uid_of
from beamsum.core.news._vectors import ArticleTerms, article_terms
from beamsum.core.summary import (
    Group,
    IdDealer,
    latest_versions,
    merge_groups,
    outdated_version,
    with_distinct_ids,
)
from beamsum.core.text import END, Article, gist_of
from beamsum.schemas import Reject, Source

_ORIGINALS_COMPARED = 8  # so that a thousand articles of one template take a bounded time each
_FASTEST = 1  # of the levels of compression


@dataclass
class PackedArticle:
    """An article with its copies. The uid, the time and the terms are the original's."""

    uid: int
    time: str
    compressed: bytes
    terms: ArticleTerms | None


def pack(group: Group) -> PackedArticle:
    bare = group.with_parts(articles=[replace(each, tokens=each.tokens[:0]) for each in group.articles])
    original, compressed = lead_article(group), zstandard.compress(pickle.dumps(bare), _FASTEST)
    uid, time = uid_of(original.document), time_of(original.document) or ""
    return PackedArticle(uid, time, compressed, article_terms(original, uid))


def without_tokens(packed: PackedArticle) -> Group:
    group: Group = pickle.loads(zstandard.decompress(packed.compressed))
    return group


def unpack(packed: PackedArticle) -> Group:
    group = without_tokens(packed)
    for article in group.articles:
        article.tokens = article.lexicon.tokenize(article.sentences())
    return group


def _true_copies(articles: list[Article]) -> list[list[Article]]:
    """Lists of articles that add nothing to the first of their list."""
    originals: list[_Original] = []
    by_content: dict[tuple[str | None, str], _Original] = {}
    by_lead: dict[str, list[_Original]] = {}
    for article in sorted(articles, key=precedence):
        content = article.document.title, article.document.text
        if content not in by_content:
            candidate = _Original(article)
            same_lead = by_lead.setdefault(gist_of(candidate.subject.lead.text), [])
            nearest = dict.fromkeys([*same_lead[-_ORIGINALS_COMPARED:], *originals[-_ORIGINALS_COMPARED:]])
            by_content[content] = next((each for each in nearest if each.has_all_of(candidate)), candidate)
            if by_content[content] is candidate:
                originals.append(candidate)
                same_lead.append(candidate)
        by_content[content].copies.append(article)
    return [original.copies for original in originals]


class _Original:
    """An article and its copies. What a comparison needs is worked out only if there is one to make."""

    def __init__(self, article: Article) -> None:
        self.article = article
        self.copies: list[Article] = []
        self.subject = subject_of_article(article)
        self.as_copy = NearCopy(article)

    @cached_property
    def memory(self) -> SeenArticle:
        return remember_article(self.article)

    def has_all_of(self, other: "_Original") -> bool:
        return (
            not own_names(self.subject, other.subject) and not other.as_copy.news_beside([self.memory]).any()
        )


def merge_copies(groups: list[Group]) -> Iterator[Group | Reject]:
    """Near copies as one group for each original, named after it, in which the others are marked.

    An article that says something which the earlier ones do not is an original itself.
    """
    group_of = {id(article): group for group in groups for article in group.articles}
    kept, outdated = latest_versions(article for group in groups for article in group.articles)
    yield from (outdated_version(article, article.document.id) for article in outdated)
    for copies in _true_copies(kept):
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
        in_turn = sorted(copies.articles, key=lambda each: (each.duplicate_of is not None, precedence(each)))
        left = [distinct[id(article)] for article in in_turn if id(article) in distinct]
        remarked.append(replace(copies, articles=marked(left)))
    for result in merge_groups(key, remarked):
        yield result if isinstance(result, Reject) else replace(result, told=_told_in(sets), is_story=True)


def with_more_sources(sources: list[Source], sets: list[list[Source]]) -> list[Source]:
    """A row's articles with further sets of copies, by date and id. An id that is taken becomes `ID~2`."""
    if not sets:
        return sources
    free_id, listed = IdDealer({each.id for each in sources}), list(sources)
    for original, *copies in sets:
        listed.append(first := replace(original, id=free_id(original.id)))
        listed += [replace(each, id=free_id(each.id), duplicate_of=first.id) for each in copies]
    return sorted(
        listed, key=lambda each: (each.published is None, (each.published or "").removesuffix("Z"), each.id)
    )


def marked(copies: list[Article]) -> list[Article]:
    """The first as the original, and the others as its copies."""
    return [
        replace(each, duplicate_of=copies[0].document.id if place else None)
        for place, each in enumerate(copies)
    ]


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

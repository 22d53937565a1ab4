"""Articles wait, compressed, while copies and stories are found.

They are shuffled to meet their labels, so they leave their tokens behind, which are as large as the text.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import zstandard

from beamsum.core.inputs import time_of
from beamsum.core.news import ArticleTerms, article_terms, lead_article, uid_of
from beamsum.core.summary import Group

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


def by_type(items: Iterable[Any]) -> defaultdict[type, list[Any]]:
    """Sorts what has met under one key. A `CoGroupByKey` would do that with several more steps."""
    found = defaultdict(list)
    for item in items:
        found[type(item)].append(item)
    return found

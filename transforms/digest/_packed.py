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
from beamsum.core.news import lead_article, uid_of
from beamsum.core.summary import Group

_FASTEST = 1  # of the levels of compression


@dataclass
class PackedArticle:
    """An article with its copies, and the uid and the time of the original."""

    uid: int
    time: str
    compressed: bytes


def pack(group: Group) -> PackedArticle:
    bare = group.with_parts(articles=[replace(each, tokens=each.tokens[:0]) for each in group.articles])
    document, compressed = lead_article(group).document, zstandard.compress(pickle.dumps(bare), _FASTEST)
    return PackedArticle(uid_of(document), time_of(document) or "", compressed)


def without_tokens(packed: PackedArticle) -> Group:
    group: Group = pickle.loads(zstandard.decompress(packed.compressed))
    return group


def unpack(packed: PackedArticle) -> Group:
    group = without_tokens(packed)
    for article in group.articles:
        article.tokens = article.lexicon.tokenize(article.sentences())
    return group


def by_uid(packed: PackedArticle) -> tuple[int, Any]:
    return packed.uid, packed


def by_type(items: Iterable[Any]) -> defaultdict[type, list[Any]]:
    """Sorts what has met under one key. A `CoGroupByKey` would do that with several more steps."""
    found = defaultdict(list)
    for item in items:
        found[type(item)].append(item)
    return found

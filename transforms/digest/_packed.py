"""Articles wait, compressed, while copies and stories are found.

They are shuffled to meet their labels, so they leave their tokens behind, which are as large as the text.
"""

import pickle
from dataclasses import dataclass, replace
from typing import Any

import zstandard

from beamsum.core.news import lead_article, uid_of
from beamsum.core.summary import Group
from beamsum.core.text import Article

_FASTEST = 1  # of the levels of compression


@dataclass
class PackedArticle:
    """An article with its copies, and the uid of the original."""

    uid: int
    compressed: bytes


def pack(group: Group) -> PackedArticle:
    bare = replace(group, articles=[replace(each, tokens=each.tokens[:0]) for each in group.articles])
    return PackedArticle(
        uid_of(lead_article(group).document), zstandard.compress(pickle.dumps(bare), _FASTEST)
    )


def by_uid(packed: PackedArticle) -> tuple[int, Any]:
    return packed.uid, packed


def unpack(packed: PackedArticle) -> Group:
    bare: Group = pickle.loads(zstandard.decompress(packed.compressed))
    return replace(bare, articles=[_with_tokens(each) for each in bare.articles])


def _with_tokens(article: Article) -> Article:
    sentences = [article.sentence(index) for index in range(len(article.spans))]
    return replace(article, tokens=article.lexicon.tokenize(sentences))

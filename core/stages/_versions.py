"""Which of the documents that share an id are versions of one article, and which version is the latest."""

import re
from collections.abc import Iterable
from dataclasses import replace
from hashlib import blake2b
from itertools import count

from beamsum.core.records import host_of, time_of, to_json
from beamsum.core.text import Article
from beamsum.schemas import Document

_DERIVED_ID = re.compile(r"[0-9a-f]{20}")  # what `content_id` gives a record that has no id
_LONGEST_NUMBER = 20  # digits in a file's name, padded so that 9 sorts before 10
_FEEDS_COMPARED = 64  # so that an id which thousands of feeds use takes a bounded time for each


def latest_versions(articles: Iterable[Article]) -> tuple[list[Article], list[Article]]:
    """The latest version of each article, in a fixed order, and the other versions.

    An id belongs to its feed, so two of those that are kept may still share one.
    """
    by_id: dict[str, list[Article]] = {}
    for article in articles:
        by_id.setdefault(article.document.id, []).append(article)
    kept: list[Article] = []
    outdated: list[Article] = []
    for _, sharing in sorted(by_id.items()):
        latest: list[Article] = []
        for article in sorted(sharing, key=_recency, reverse=True) if len(sharing) > 1 else sharing:
            is_known = any(
                _are_versions(article.document, each.document) for each in latest[-_FEEDS_COMPARED:]
            )
            (outdated if is_known else latest).append(article)
        kept += reversed(latest)
    return kept, outdated


def with_distinct_ids(articles: list[Article]) -> list[Article]:
    """The same articles, with `~2`, `~3` and so on after an id that an earlier one has."""
    taken = {article.document.id for article in articles}
    if len(taken) == len(articles):
        return articles
    numbers: dict[str, count[int]] = {}
    distinct = []
    for article in articles:
        id_ = article.document.id
        if id_ in numbers:
            free = next(new for number in numbers[id_] if (new := f"{id_}~{number}") not in taken)
            article = replace(article, document=replace(article.document, id=free))
        numbers.setdefault(id_, count(2))
        distinct.append(article)
    return distinct


def is_same_unnamed_text(one: Article, other: Article) -> bool:
    """Whether two articles share an id only because they had none, and have the same text."""
    return one.document.text == other.document.text and bool(_DERIVED_ID.fullmatch(one.document.id))


def _are_versions(one: Document, other: Document) -> bool:
    """Whether two documents with one id can be of one feed."""
    if one.url and one.url == other.url:
        return True
    origins = (one.source, other.source), (host_of(one.url), host_of(other.url))
    return not any(a and b and a != b for a, b in origins)


def _recency(article: Article) -> tuple[str, str, str, bytes, str, int]:
    """Sorts versions by time, and then by the feed's saves. At last a hash decides, as length must not."""
    document = article.document
    content = blake2b(to_json(replace(document, file=None, position=None, snapshot=None))).digest()
    save = re.sub(r"\d+", lambda digits: digits[0].zfill(_LONGEST_NUMBER), document.snapshot or "")
    place = document.file or "", document.position or 0
    return time_of(document) or "", document.updated or "", save, content, *place

"""Which of the documents that share an id are versions of one article, and which version is the latest."""

import re
from collections.abc import Iterable
from dataclasses import replace
from hashlib import blake2b
from itertools import count

from beamsum.core.inputs import host_of, time_of, to_json
from beamsum.core.text import Article, Change, Claim, Comparison
from beamsum.schemas import Document

_DERIVED_ID = re.compile(r"[0-9a-f]{20}")  # what `content_id` gives a record that has no id
_LONGEST_NUMBER = 20  # digits in a file's name, padded so that 9 sorts before 10
_MOST_COMPARED = 64  # so that an id which thousands of documents have takes a bounded time for each
_OF_SHORTER = 1 / 3  # the share of its terms that a text keeps in an update
_OF_LONGER = 0.8  # and that it must keep if only a new date of publication shows the update


def latest_versions(articles: Iterable[Article]) -> tuple[list[Article], list[Article]]:
    """The latest version of each article, in a fixed order, and the other versions.

    An id alone shows nothing, so those that are kept may still share one.
    """
    by_id: dict[str, list[Article]] = {}
    for article in articles:
        by_id.setdefault(article.document.id, []).append(article)
    kept: list[Article] = []
    outdated: list[Article] = []
    for _, sharing in sorted(by_id.items()):
        latest: list[Article] = []
        for article in sorted(sharing, key=_recency, reverse=True) if len(sharing) > 1 else sharing:
            is_known = any(_replaces(each, article) for each in latest[-_MOST_COMPARED:])
            (outdated if is_known else latest).append(article)
        kept += reversed(latest)
    return kept, outdated


class IdDealer:
    """Gives an id the first time that it is asked for, and then `ID~2`, `ID~3` and so on.

    Args:
        taken: Ids that count as given out.
        reserved: Ids that will be asked for, and so are never made up.
    """

    def __init__(self, taken: Iterable[str] = (), reserved: Iterable[str] = ()) -> None:
        self._numbers = {id_: count(2) for id_ in taken}
        self._reserved = set(reserved)

    def __call__(self, id_: str) -> str:
        free = id_
        while free in self._numbers or (free != id_ and free in self._reserved):
            free = f"{id_}~{next(self._numbers[id_])}"
        self._numbers[free] = count(2)
        return free


def with_distinct_ids(articles: list[Article]) -> list[Article]:
    """The same articles, with `~2`, `~3` and so on after an id that an earlier one has."""
    ids = [article.document.id for article in articles]
    if len(set(ids)) == len(ids):
        return articles
    return [
        each if new == each.document.id else replace(each, document=replace(each.document, id=new))
        for each, new in zip(articles, map(IdDealer(reserved=ids), ids), strict=True)
    ]


def is_same_unnamed_text(one: Article, other: Article) -> bool:
    """Whether two articles share an id only because they had none, and have the same text."""
    return one.document.text == other.document.text and bool(_DERIVED_ID.fullmatch(one.document.id))


def _replaces(later: Article, earlier: Article) -> bool:
    """Whether one of two documents with one id is the other again, or a later version of it.

    Exports count their rows from 1, a ticket's messages have its id, and a page's chunks have its address.
    So something must say which is later, and something besides the id that they are one article.
    """
    new, old = later.document, earlier.document
    has_its_address = bool(new.url) and new.url == old.url
    origins = (new.source, old.source), (host_of(new.url), host_of(old.url))
    if not has_its_address and any(a and b and a != b for a, b in origins):
        return False
    if (new.title, new.text) == (old.title, old.text):
        return True
    if _time_and_save(new) == _time_and_save(old):
        return False
    has_its_date, is_group_key = new.published == old.published, new.group == new.id
    if has_its_address and not is_group_key:
        return has_its_date or (bool(new.title) and new.title == old.title) or _share_terms(later, earlier)
    are_saves = bool(new.snapshot and old.snapshot)
    is_of_its_source = new.url == old.url if are_saves else new.file == old.file
    if are_saves or has_its_date:  # then a save or a time of update says which is later
        return _share_terms(later, earlier) and (is_of_its_source or _has_its_subject(later, earlier))
    is_republished = is_of_its_source and not is_group_key and _share_terms(later, earlier, nearly_all=True)
    return is_republished and _has_its_subject(later, earlier)


def _share_terms(one: Article, other: Article, nearly_all: bool = False) -> bool:
    """Both are read in one language, since a short text may not show its own."""
    terms, others = set(one.content_terms().tolist()), set(one.terms_in(other.document.text).tolist())
    shorter, longer = sorted((len(terms), len(others)))
    return len(terms & others) >= max(_OF_LONGER * longer if nearly_all else _OF_SHORTER * shorter, 1)


def _has_its_subject(later: Article, earlier: Article) -> bool:
    return Comparison(_opening(earlier), _opening(later)).change is not Change.SUBJECT


def _opening(article: Article) -> Claim:
    first = article.sentence(int(article.grades.argmin()))
    return Claim(f"{article.document.title or ''} {first}", article.language)


def _time_and_save(document: Document) -> tuple[str, str, str]:
    save = re.sub(r"\d+", lambda digits: digits[0].zfill(_LONGEST_NUMBER), document.snapshot or "")
    return time_of(document) or "", document.updated or "", save


def _recency(article: Article) -> tuple[tuple[str, ...], bytes, str, int]:
    """Sorts by time, then by the feed's saves, and at last by a hash, so that no order of input shows."""
    document = article.document
    content = blake2b(to_json(replace(document, file=None, position=None, snapshot=None))).digest()
    return _time_and_save(document), content, document.file or "", document.position or 0

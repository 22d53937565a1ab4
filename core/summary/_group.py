"""What passes from one stage to the next, and how documents and their versions become such a group."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from hashlib import blake2b
from itertools import chain, count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from beamsum.core.genres import GENRES, REVIEWS, genre_of, is_group_of_reviews
from beamsum.core.inputs import BadRecord, attempt, host_of, time_of, to_json
from beamsum.core.models import Meanings
from beamsum.core.numerics import Floats, Ints
from beamsum.core.summary._methods import METHODS
from beamsum.core.summary._options import Options, check_same
from beamsum.core.summary._ranking import Ranking, from_scores
from beamsum.core.text import (
    DEPENDENT,
    NEWS,
    Article,
    Change,
    Claim,
    Comparison,
    Graph,
    Split,
    read_articles,
    split_text,
)
from beamsum.schemas import Document, Reject, Source

_Part = TypeVar("_Part")

_UP_TO_DATE = timedelta(hours=2)  # a language whose articles are all further behind may lack the latest turn
_OTHER_ARTICLES, _OF_EACH = 8, 3  # the latest in other languages, and their first sentences

_LONGEST_RECORD = 100_000

_DERIVED_ID = re.compile(r"[0-9a-f]{20}")  # what `content_id` gives a record that has no id
_LONGEST_NUMBER = 20  # digits in a file's name, padded so that 9 sorts before 10
_MOST_COMPARED = 64  # so that an id which thousands of documents have takes a bounded time for each
_OF_SHORTER = 1 / 3  # the share of its terms that a text keeps in an update
_OF_LONGER = 0.8  # and that it must keep if only a new date of publication shows the update


@dataclass(eq=False, repr=False)
class Group:
    """The documents that get one summary, and what the stages have found out about them so far.

    Only `key`, `with_scores` and the properties are public. `sentences`, the rows of `matrix`, `themes` and
    `scores` are in step, in reading order; so are `terms` and the columns. Marked duplicates take no part,
    and nor do other languages than the summary's under `model` or `summary_language`.
    """

    key: str
    articles: list[Article]
    options: Options
    told: tuple[str, ...] = ()  # sentences that the reader has had, which the summary must not repeat
    copy_of: Source | None = None  # an earlier night's article that has all its sentences
    is_reissue: bool = False  # it makes an earlier night's report again, which is news after a reversal
    is_story: bool = False  # its articles report one event, so a later one may overturn an earlier one
    language: str | None = None  # if it is set, only the articles in it are summarized
    meanings: Meanings | None = None
    graph: Graph | None = None
    labels: Ints | None = None
    ranking: Ranking | None = None

    @property
    def sentences(self) -> list[str]:
        return [sentence for article in self.originals() for sentence in article.sentences()]

    @property
    def terms(self) -> list[str]:
        """Each term as the source first spells it, in lower case."""
        return made_by("BuildMatrices", self.graph).term_names()

    @property
    def matrix(self) -> Any:
        """How often each sentence has each term, as a `scipy.sparse.csr_array`."""
        return made_by("BuildMatrices", self.graph).counts.to_scipy()

    @property
    def themes(self) -> Ints:
        """Each sentence's theme, from 0."""
        return made_by("ClusterSentences", self.labels).copy()

    @property
    def scores(self) -> Floats:
        """Each sentence's score, from 0 to 1."""
        return made_by("RankSentences", self.ranking).scores.copy()

    def with_scores(self, scores: ArrayLike) -> "Group":
        """A copy that is ranked by your own scores: one finite number for each of `sentences`.

        Higher is better. The scores are shifted if any is negative, and scaled to a largest of 1.
        `SelectSentences` then chooses in the method's usual way, so under `coverage` the summary still
        covers the subject, avoids repeats and reads well. The group must have been through
        `ClusterSentences`, and `RankSentences` may be left out.
        """
        graph, labels = made_by("BuildMatrices", self.graph), made_by("ClusterSentences", self.labels)
        return self.with_parts(ranking=from_scores(graph, labels, scores))

    def with_parts(self, **parts: Any) -> "Group":
        """Gives what `dataclasses.replace` does, several times as fast."""
        copy = Group.__new__(Group)
        copy.__dict__ = self.__dict__ | parts
        return copy

    def originals(self) -> list[Article]:
        """The articles that are summarized."""
        return [article for article in self.distinct_articles() if self.language in (None, article.language)]

    def query_text(self) -> str | None:
        """The options' query, or else the first that a document has."""
        return self.options.query or next(filter(None, (each.document.query for each in self.articles)), None)

    def distinct_articles(self) -> list[Article]:
        """The articles that are not marked as copies. In a digest, only the news among them, if any is."""
        distinct = [article for article in self.articles if article.duplicate_of is None] or self.articles
        return [article for article in distinct if article.kind == NEWS] or distinct

    def languages(self) -> list[str]:
        """The reader's languages first, then those that are up to date, and then those with most articles."""
        articles = self.distinct_articles()
        counts = Counter(article.language for article in articles)
        times = [
            (datetime.fromisoformat(at), each.language) for each in articles if (at := time_of(each.document))
        ]
        newest = max(times, default=None)
        current = {language for time, language in times if newest and newest[0] - time <= _UP_TO_DATE}
        # English breaks a tie because the pages' own words are English.
        others = sorted(counts, key=lambda code: (code not in current, -counts[code], code != "en", code))
        return [code for code in dict.fromkeys((*self.options.summary_language, *others)) if code in counts]

    def in_its_language(self) -> "Group":
        """Sets the language in which it is told, if the reader has named any."""
        if self.language is None and self.options.summary_language:
            return self.with_parts(language=self.languages()[0])
        return self

    def openings_in_other_languages(self) -> list[list[str]]:
        """The first sentences of each of the latest articles that the summary cannot quote."""
        others = [each for each in self.distinct_articles() if self.language not in (None, each.language)]
        openings = []
        for article in others[-_OTHER_ARTICLES:]:
            if places := np.flatnonzero(article.grades <= DEPENDENT)[:_OF_EACH].tolist():
                openings.append([" ".join(article.sentence(place).split()) for place in places])
        return openings

    def __repr__(self) -> str:
        return f"Group({self.key!r}, {len(self.articles)} documents)"


def made_by(stage: str, part: _Part | None) -> _Part:
    """A part of a group, or an error that names the stage which was left out."""
    if part is None:
        raise ValueError(f"this needs a group that has been through {stage}")
    return part


def split_documents(documents: Sequence[Document | BadRecord], options: Options) -> list[Group | BadRecord]:
    """Makes each document a group of its own, or says that it has no word, or too many sentences.

    An error in the place of a document stays there.
    """

    def group_of(article: Article | BadRecord) -> Group | BadRecord:
        if isinstance(article, BadRecord):
            return article
        if len(article.spans) > options.max_group_sentences:
            return _too_large(article.document.id, options)
        return Group(article.document.id, [article], options)

    return list(map(group_of, _read(documents, options, options.genre)))


def split_document(document: Document, options: Options) -> Group:
    """As `split_documents`, for one. Raises its `BadRecord`."""
    (group,) = split_documents([document], options)
    if isinstance(group, BadRecord):
        raise group
    return group


def _read(
    documents: Sequence[Document | BadRecord], options: Options, genre: str
) -> list[Article | BadRecord]:
    """Reads each document in this genre, or under "auto" in the one that it shows."""
    splits = [
        each if isinstance(each, BadRecord) else attempt(_split, each, options, genre) for each in documents
    ]
    usable = [each for each in splits if isinstance(each, Split)]
    articles = iter(read_articles(usable, options.knobs.stemmer))
    return [next(articles) if isinstance(each, Split) else each for each in splits]


def _split(document: Document, options: Options, genre: str) -> Split:
    is_cut_by_caller = bool(document.sentences) or options.knobs.unit == "paragraph"
    if genre != "auto":
        own = GENRES[genre]
    elif is_cut_by_caller or METHODS[options.method].composes or not isinstance(document.text, str):
        own = GENRES["news"]
    else:
        own = GENRES.get(document.genre or "") or genre_of(document.text)
    layout = None if is_cut_by_caller else own.layout
    return split_text(document, options.language, options.knobs.unit, own.name, layout)


def merge_groups(key: str, groups: Iterable[Group], keep_order: bool = False) -> Iterator[Group | Reject]:
    """One group, ordered by date and id or as given, after a reject for each document that it leaves out.

    Past the limit on sentences every document is rejected, and no more than the limit is ever held.
    """
    others = iter(groups)
    first = next(others)
    options = first.options
    articles = chain(first.articles, _articles_of(others, options))
    held, size = [], 0
    for article in articles:
        held.append(article)
        size += 0 if article.duplicate_of else len(article.spans)
        if size > options.max_group_sentences:
            yield from (rejected(each.document, _too_large(key, options)) for each in chain(held, articles))
            return
    kept, outdated = latest_versions(held)
    by_id = {article.document.id: article for article in kept}
    place_of = {article: place for place, article in enumerate(held)}
    places = [place_of[article] for article in kept]
    for article in outdated:
        if _is_same_unnamed_text(article, by_id[article.document.id]):  # such as two users' "Works great."
            kept.append(replace(article, duplicate_of=article.document.id))
            places.append(place_of[article])
        else:
            yield outdated_version(article, key)
    given_place = dict(zip(with_distinct_ids(kept), places, strict=True))
    order: Callable[[Article], Any] = given_place.__getitem__ if keep_order else _reading_order
    yield Group(key, _with_reviews_alike(sorted(given_place, key=order), options), options)


def _articles_of(groups: Iterable[Group], options: Options) -> Iterator[Article]:
    for group in groups:
        check_same(options, group.options)
        yield from group.articles


def _reading_order(article: Article) -> tuple[bool, str, str]:
    document = article.document
    return document.published is None, (document.published or "").removesuffix("Z"), document.id


def _with_reviews_alike(articles: list[Article], options: Options) -> list[Article]:
    """Reads again, as reviews, the plain texts that only their company shows to be such."""
    if options.genre != "auto" or METHODS[options.method].composes or not is_group_of_reviews(articles):
        return articles
    plain = [each for each in articles if each.genre == "news" and not each.document.sentences]
    again = zip(plain, _read([each.document for each in plain], options, REVIEWS.name), strict=True)
    reviews = {
        old: replace(new, duplicate_of=old.duplicate_of) for old, new in again if isinstance(new, Article)
    }
    return [reviews.get(each, each) for each in articles]


def _too_large(key: str, options: Options) -> BadRecord:
    limit = options.max_group_sentences
    return BadRecord("group_too_large", f"{key!r} has over {limit:,} sentences; raise max_group_sentences")


def outdated_version(article: Article, key: str) -> Reject:
    """The reject for a version that a later one replaces in the group `key`."""
    message = f"the group {key!r} has another version of {article.document.id!r}, which is used"
    return rejected(article.document, BadRecord("duplicate_id", message))


def rejected(document: Document, error: BadRecord) -> Reject:
    """The reject row for a document."""
    place = ("file", "position", "snapshot", "genre", "tags")
    record = {
        name: value for name, value in vars(document).items() if value is not None and name not in place
    }
    text = to_json(record).decode()[:_LONGEST_RECORD]
    return Reject(document.file, document.position, document.id or None, error.reason, error.message, text)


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


def _is_same_unnamed_text(one: Article, other: Article) -> bool:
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

"""What passes from one stage to the next, and how documents become such a group."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from beamsum.core.genres import GENRES, REVIEWS, genre_of, is_group_of_reviews
from beamsum.core.inputs import BadRecord, attempt, time_of, to_json
from beamsum.core.models import Meanings
from beamsum.core.numerics import Floats, Ints
from beamsum.core.summary._methods import METHODS
from beamsum.core.summary._options import Options, check_same
from beamsum.core.summary._ranking import Ranking, from_scores
from beamsum.core.summary._versions import is_same_unnamed_text, latest_versions, with_distinct_ids
from beamsum.core.text import DEPENDENT, NEWS, Article, Graph, Split, read_articles, split_text
from beamsum.schemas import Document, Reject, Source

_Part = TypeVar("_Part")

_UP_TO_DATE = timedelta(hours=2)  # a language whose articles are all further behind may lack the latest turn
_OTHER_ARTICLES, _OF_EACH = 8, 3  # the latest in other languages, and their first sentences

_LONGEST_RECORD = 100_000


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
        if is_same_unnamed_text(article, by_id[article.document.id]):  # such as two users' "Works great."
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

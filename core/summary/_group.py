"""What passes from one stage to the next, and the one language in which it is told."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from beamsum.core.inputs import time_of
from beamsum.core.models import Meanings
from beamsum.core.numerics import Floats, Ints, best_first, scaled
from beamsum.core.summary._options import Options
from beamsum.core.summary._ranking import Ranking, from_scores
from beamsum.core.text import DEPENDENT, NEWS, Article, Graph
from beamsum.schemas import Source

_Part = TypeVar("_Part")

_UP_TO_DATE = timedelta(hours=2)  # a language whose articles are all further behind may lack the latest turn
_OTHER_ARTICLES, _OF_EACH = 8, 3  # the latest in other languages, and their first sentences
_COMPARED = 24  # the best sentences in the language that is told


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

    def __repr__(self) -> str:
        return f"Group({self.key!r}, {len(self.articles)} documents)"


def made_by(stage: str, part: _Part | None) -> _Part:
    """A part of a group, or an error that names the stage which was left out."""
    if part is None:
        raise ValueError(f"this needs a group that has been through {stage}")
    return part


def languages_in_order(group: Group) -> list[str]:
    """The reader's languages first, then those that are up to date, and then those with most articles."""
    articles, wanted = group.distinct_articles(), group.options.summary_language
    counts = Counter(article.language for article in articles)
    times = [
        (datetime.fromisoformat(time), each.language) for each in articles if (time := time_of(each.document))
    ]
    newest = max(times, default=None)
    current = {language for time, language in times if newest and newest[0] - time <= _UP_TO_DATE}
    # English breaks a tie because the pages' own words are English.
    others = sorted(counts, key=lambda code: (code not in current, -counts[code], code != "en", code))
    return [code for code in dict.fromkeys((*wanted, *others)) if code in counts]


def in_its_language(group: Group) -> Group:
    """Sets the language in which a group is told, if the reader has named any."""
    if group.language is None and group.options.summary_language:
        return group.with_parts(language=languages_in_order(group)[0])
    return group


def openings_in_other_languages(group: Group) -> list[list[str]]:
    """The first sentences of each of the latest articles that the summary cannot quote."""
    others = [each for each in group.distinct_articles() if group.language not in (None, each.language)]
    return [opening for article in others[-_OTHER_ARTICLES:] if (opening := _opening(article))]


def rows_to_support(scores: Floats) -> list[int]:
    """The sentences that are compared with those openings."""
    return list(best_first(scores)[:_COMPARED].tolist())


def supported_by_all(graph: Graph, scores: Floats, openings: list[list[str]]) -> Floats:
    """The scores, raised for each sentence that articles in other languages open with, or come near."""
    if graph.meanings is None or not openings:
        return scores
    rows = rows_to_support(scores)
    texts = [graph.text(row) for row in rows]
    nearest = [graph.meanings.cosines(texts, opening).max(axis=1) for opening in openings]
    raised = scores.copy()
    raised[rows] *= 1 + np.square(np.maximum(nearest, 0)).sum(axis=0)
    return scaled(raised)


def _opening(article: Article) -> list[str]:
    places = np.flatnonzero(article.grades <= DEPENDENT)[:_OF_EACH].tolist()
    return [" ".join(article.sentence(place).split()) for place in places]

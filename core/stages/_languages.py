"""The one language in which a group of several is told, and what its other articles add to the ranking."""

from collections import Counter
from datetime import datetime, timedelta

import numpy as np

from beamsum.core.matrices import Graph
from beamsum.core.numerics import Floats, best_first, scaled
from beamsum.core.records import time_of
from beamsum.core.stages._group import Group
from beamsum.core.text import DEPENDENT, Article

_UP_TO_DATE = timedelta(hours=2)  # a language whose articles are all further behind may lack the latest turn
_OTHER_ARTICLES, _OF_EACH = 8, 3  # the latest in other languages, and their first sentences
_COMPARED = 24  # the best sentences in the language that is told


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

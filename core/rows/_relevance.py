"""How relevant a group is to its query, on a scale that is the same for every group.

So nothing here is weighed by how rare it is in the group, or scaled by the group's best sentence.
"""

from dataclasses import replace

import numpy as np

from beamsum.core.matrices import Graph, without_stop_phrases
from beamsum.core.numerics import Ints, opens_run
from beamsum.core.records import clean_text
from beamsum.core.text import CONTENT, WORD, Article, terms_of

_STRETCH = 100  # words, about a paragraph. A long text has almost any word somewhere, but not side by side


def relevance_of(graph: Graph, stop_words: tuple[str, ...]) -> float | None:
    """The largest share of the query's content words that one stretch of a document and its title have.

    With a model, it is the nearest sentence's nearness in meaning if that is higher. None without a query.
    """
    query = clean_text(graph.query_text or "")
    if not query.strip():
        return None
    starts = np.cumsum([len(article.tokens) for article in graph.articles])[:-1]
    texts = zip(graph.articles, np.split(graph.tokens, starts), strict=True)
    by_words = max(_share_found(query, each, tokens, stop_words + each.stop_words) for each, tokens in texts)
    return round(max(by_words, graph.nearness), 6)


def _share_found(query: str, article: Article, tokens: Ints, stop_words: tuple[str, ...]) -> float:
    """The query is read in the article's language, so that both have the same stems and stop words."""
    asked = without_stop_phrases(replace(article, tokens=article.lexicon.tokenize([query])), stop_words)
    terms = np.unique(terms_of(asked[asked & CONTENT != 0]))
    if not len(terms):
        return 0.0
    sought = terms[~np.isin(terms, article.title_terms())]
    stretch = max(_STRETCH, int(np.count_nonzero(asked & WORD)))
    found = _most_in_a_stretch(sought, tokens[tokens & WORD != 0], stretch)
    return (len(terms) - len(sought) + found) / len(terms)


def _most_in_a_stretch(sought: Ints, words: Ints, stretch: int) -> int:
    """The most of these terms that any `stretch` words in a row have."""
    terms = terms_of(words)
    places = (np.isin(terms, sought) & (words & CONTENT != 0)).nonzero()[0]
    if not len(places):
        return 0
    places = places[terms[places].argsort(kind="stable")]
    previous_use = np.where(opens_run(terms[places]), -1, np.roll(places, 1))
    # A use counts for the stretches that start from `firsts` up to its place: they have no earlier use.
    firsts = np.maximum(places - stretch, previous_use) + 1
    size = len(words) + 1
    return int((np.bincount(firsts, minlength=size) - np.bincount(places + 1, minlength=size)).cumsum().max())

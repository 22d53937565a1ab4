"""What a model adds to a group's graph: the sentences that are near its query, and links between terms."""

import numpy as np

from beamsum.core.matrices._graph import Graph
from beamsum.core.matrices._matrix import Matrix
from beamsum.core.meaning import Meanings
from beamsum.core.numerics import Ints, best_first, unit_length
from beamsum.core.text import DEPENDENT

_FOUND_BY_WORDS = 0.6  # the share of a query's weight; where the group has more, a model adds nothing
_COMPARED_WITH_QUERY = 200  # sentences
_ON_THE_QUERY = 0.3  # the cosine from which a sentence may be on a query's subject
_ANSWERS = 10  # the nearest sentences, whose terms join the query
_WEIGHT_OF_ANSWERS = 2.0  # beside the query's own terms
_LINKED_TERMS = 300  # the most frequent
_SYNONYMS, _MOST_LINKS = 0.7, 3  # the cosine from which two terms are linked, and the links of each


def rows_for_query(graph: Graph) -> list[int]:
    """The sentences to compare with the query: those with most of its words, and then the earliest.

    There are none if there is no query, or if the group has most of its words.
    """
    if not graph.query_text or np.square(graph.vectorize([graph.query_text]).values).sum() >= _FOUND_BY_WORDS:
        return []
    prose = np.flatnonzero(graph.grades <= max(DEPENDENT, graph.grades.min()))
    by_words = graph.relevance()
    promise = 1 / (1 + graph.position) + (0 if by_words is None else by_words)
    return sorted(prose[best_first(promise[prose].round(9))[:_COMPARED_WITH_QUERY]].tolist())


def add_meanings(graph: Graph, meanings: Meanings) -> None:
    """Gives a new graph its vectors. Its query gains the terms of the sentences nearest in meaning."""
    graph.meanings = meanings
    rows = rows_for_query(graph)
    if not graph.query_text or not rows:
        return
    cosines = meanings.cosines([graph.query_text], [graph.text(row) for row in rows])[0]
    nearest = [place for place in best_first(cosines)[:_ANSWERS].tolist() if cosines[place] > _ON_THE_QUERY]
    graph.answers = answers = [rows[place] for place in nearest]
    weights = np.zeros(len(graph.doc))
    weights[answers] = cosines[nearest] - _ON_THE_QUERY
    graph.nearness = min(float(weights.max()) / (1 - _ON_THE_QUERY), 1.0)
    if (found := graph.vectors.transposed_times(weights)).any():
        graph.query = unit_length(
            (0 if graph.query is None else graph.query) + _WEIGHT_OF_ANSWERS * unit_length(found)
        )


def terms_to_link(graph: Graph) -> tuple[Ints, list[str]]:
    """The columns of the most frequent terms, and their spellings."""
    columns = np.sort(best_first(graph.counts.transposed_times(np.ones(len(graph.doc))))[:_LINKED_TERMS])
    names = graph.term_names()
    return columns, [names[column] for column in columns.tolist()]


def term_links(graph: Graph) -> Matrix | None:
    """Gives W_TT of Cai et al., section 3.1: each frequent term's cosine to its few nearest in meaning."""
    if graph.meanings is None:
        return None
    columns, names = terms_to_link(graph)
    cosines = graph.meanings.cosines(names, names)
    np.fill_diagonal(cosines, 0)
    least = np.sort(cosines, axis=1)[:, -_MOST_LINKS:].min(axis=1, keepdims=True, initial=1)
    is_linked = cosines >= np.maximum(least, _SYNONYMS)
    a, b = (is_linked | is_linked.T).nonzero()
    return Matrix(columns[a], columns[b], cosines[a, b], len(graph.terms), len(graph.terms))

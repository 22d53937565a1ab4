"""What a summary should cover: content words and pairs of words, each with a weight."""

from collections.abc import Sequence

import numpy as np

from beamsum.core._arrays import Bools, Floats, Ints, chained, divide, factorize, maxima, sums
from beamsum.core._tune import P
from beamsum.core.matrices import Graph, Matrix
from beamsum.core.text._tokens import CONTENT, PHRASAL, STOPPED, WORD, terms_of

_HEAVIEST = 4096  # weights are whole numbers, so that their sums are exact in any order


def weigh_concepts(graph: Graph, scores: Floats, said: Sequence[str]) -> tuple[Matrix, Floats]:
    """A 0/1 matrix of sentences and concepts, and the concepts' weights.

    Each document adds the score of its best sentence that has the concept, and less for the others.
    """
    firsts, lasts, keys = _find(graph.tokens)
    concepts, ids = factorize(keys)
    rows, size = graph.token_rows[firsts], len(concepts)
    cells, places = factorize(ids * len(graph.doc) + rows)
    columns, rows = np.divmod(cells, len(graph.doc))
    opens = np.ones(len(cells), dtype=bool)  # a run of one concept in one document
    opens[1:] = (columns[1:] != columns[:-1]) | (graph.doc[rows[1:]] != graph.doc[rows[:-1]])
    starts = opens.nonzero()[0]
    best, total = np.maximum.reduceat(scores[rows], starts), np.add.reduceat(scores[rows], starts)
    mass = sums(columns[starts], best ** (1 - P["again"]) * total ** P["again"], size)

    both = graph.tokens[firsts] & graph.tokens[lasts]
    kinds = 3 * (firsts != lasts) + (both & CONTENT != 0) + (both & PHRASAL != 0)
    kind = np.zeros(size, dtype=np.int64)
    np.maximum.at(kind, ids, kinds)
    weights = divide(mass, mass.max(initial=0)) ** P["power"] * np.array([0, P["k_word0"], P["k_word"], P["k_half"], P["k_pair0"], 1])[kind]
    weights[_among(graph, concepts, [article.document.title for article in graph.articles])] *= 1 + P["title"]
    weights[_among(graph, concepts, [graph.query_text])] *= 1 + P["q_term"]
    weights = weights / (weights + P["sat"]) * np.where(kind < 3, P["word"], 1)
    weights[_among(graph, concepts, said)] *= 0.25
    order = rows.argsort(kind="stable")
    uses = Matrix(rows[order], columns[order], np.ones(len(rows)), len(graph.doc), size)
    return uses, (divide(weights, weights.max(initial=0)) * _HEAVIEST).round()


def _find(tokens: Ints) -> tuple[Ints, Ints, Ints]:
    """The first token, last token and hash of each content word, and of each two words of which one is such."""
    left, right = tokens[:-1], tokens[1:]
    words = (tokens & CONTENT).nonzero()[0]
    pairs = ((left & right & WORD != 0) & ((left | right) & (CONTENT | STOPPED) == CONTENT)).nonzero()[0]
    terms = terms_of(tokens)
    keys = np.concatenate((terms[words], chained(terms[pairs], terms[pairs + 1])))
    return np.concatenate((words, pairs)), np.concatenate((words, pairs + 1)), keys


def _among(graph: Graph, concepts: Ints, texts: Sequence[str | None]) -> Ints:
    """The concepts that any of the texts has."""
    if not any(texts) or not len(concepts):
        return np.zeros(0, dtype=np.int64)
    keys = _find(graph.lexicon.tokenize(filter(None, texts)))[2]
    places = np.minimum(concepts.searchsorted(keys), len(concepts) - 1)
    return places[concepts[places] == keys]

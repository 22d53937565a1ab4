"""What a summary should cover: content words and pairs of words, each with a weight."""

import numpy as np

from beamsum.core._arrays import Floats, Ints, chained, factorize, maxima, sums, divide
from beamsum.core.matrices import Graph, Matrix
from beamsum.core.text._tokens import CONTENT, WORD, STOPPED, CAPITAL, PHRASAL, terms_of
from beamsum.core._tune import P


def weigh_concepts(graph: Graph, scores: Floats, said: tuple[str, ...]) -> tuple[Matrix, Floats]:
    """Which sentence has which concept, and each concept's weight."""
    if not hasattr(graph, "C"):
        firsts, lasts, keys = _find(graph.tokens)
        concepts, ids = factorize(keys)
        uses = Matrix.summing(graph.token_rows[firsts], ids, None, len(graph.doc), len(concepts))
        both = graph.tokens[firsts] & graph.tokens[lasts]
        kind = np.zeros(len(concepts), dtype=np.int64)
        kind[ids] = 3 * (firsts != lasts) + (both & CONTENT != 0) + (both & PHRASAL != 0)

        def among(texts):
            return np.isin(concepts, _find(graph.lexicon.tokenize(texts))[2])

        graph.C = (
            uses,
            kind,
            among([a.document.title or "" for a in graph.articles]),
            among([graph.query_text or ""]),
            factorize(uses.columns * len(graph.articles) + graph.doc[uses.rows]),
        )
    uses, kind, title, query, (cells, places) = graph.C
    own = scores[uses.rows]
    best = maxima(places, own, len(cells))
    total = sums(places, own, len(cells))
    mass = sums(cells // len(graph.articles), best * divide(total, best) ** P["again"], uses.width)
    weights = (
        divide(mass, mass.max(initial=0)) ** P["power"]
        * np.array([0, P["k_word0"], P["k_word"], P["k_half"], P["k_pair0"], 1])[kind]
    )
    weights *= (1 + P["title"] * title) * (1 + P["q_term"] * query)
    weights = weights / (weights + P["sat"]) * np.where(kind < 3, P["word"], 1)
    return uses, weights


def _find(tokens: Ints) -> tuple[Ints, Ints, Ints]:
    left, right = tokens[:-1], tokens[1:]
    words = (tokens & CONTENT).nonzero()[0]
    pairs = ((left & right & WORD != 0) & ((left | right) & (CONTENT | STOPPED) == CONTENT)).nonzero()[0]
    terms = terms_of(tokens)
    keys = np.concatenate((terms[words], chained(terms[pairs], terms[pairs + 1])))
    return np.concatenate((words, pairs)), np.concatenate((words, pairs + 1)), keys

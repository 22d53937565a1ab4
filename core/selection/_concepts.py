"""What a summary should cover: content words and pairs of words, each with a weight."""

from collections.abc import Iterable, Sequence

import numpy as np

from beamsum.core.matrices import Graph, Matrix
from beamsum.core.numerics import Floats, Ints, chained, opens_run
from beamsum.core.text import CONTENT, PHRASAL, STOPPED, WORD, terms_of

_HEAVIEST = 4096
# By kind: a verb or number, any other word, a pair with a stop word, a pair with a verb or number, any other.
_WORTH = np.array([0.0, 0.45, 1.0, 2.2, 0.6, 1.0])
_CEILING = np.array([0.0, 0.8, 0.8, 1.0, 1.0, 1.0])
_IN_TITLE, _IN_QUERY, _TOLD_BEFORE = 1.5, 2.5, 0.25


def weigh_concepts(graph: Graph, scores: Floats, told: Sequence[str]) -> tuple[Matrix, Floats]:
    """A 0/1 matrix of sentences and concepts, and the concepts' weights, which are whole numbers.

    Each document adds the score of its best sentence that has the concept, and less for its others.
    """
    found, kinds, keys = _find(graph.tokens)
    if not len(keys):
        return Matrix(found, found, np.zeros(0), len(scores), 0), np.zeros(0)
    # One sort brings each concept's uses together, in reading order.
    shift = len(scores).bit_length() + 3
    uses = np.sort(keys << shift | graph.token_rows[found] << 3 | kinds)
    uses = uses[opens_run(uses >> 3)]
    rows, opens = uses >> 3 & (1 << shift - 3) - 1, opens_run(uses >> shift)
    columns, concepts, kind = opens.cumsum() - 1, uses[opens] >> shift, uses[opens] & 7

    in_document = (opens | opens_run(graph.doc[rows])).nonzero()[0]
    best, total = np.maximum.reduceat(scores[rows], in_document), np.add.reduceat(scores[rows], in_document)
    mass = np.bincount(columns[in_document], best**0.6 * total**0.4) + 1e-12
    weights = (mass / mass.max()) ** 2 * _WORTH[kind]

    def boost(texts: Iterable[str | None], factor: float) -> None:
        if given := [text for text in texts if text]:
            wanted = _find(graph.lexicon.tokenize(given))[2] << shift >> shift
            places = np.minimum(concepts.searchsorted(wanted), len(concepts) - 1)
            weights[places[concepts[places] == wanted]] *= factor

    boost((article.document.title for article in graph.articles), _IN_TITLE)
    boost([graph.query_text], _IN_QUERY)
    weights *= _CEILING[kind] / (weights + (1.1 if graph.query is None else 0.1))
    boost(told, _TOLD_BEFORE)
    return Matrix(rows, columns, np.ones(len(rows)), len(scores), len(concepts)), np.rint(weights * _HEAVIEST)


def _find(tokens: Ints) -> tuple[Ints, Ints, Ints]:
    """The place, kind and hash of each content word, and of each two words of which one is such."""
    both, either = tokens[:-1] & tokens[1:], tokens[:-1] | tokens[1:]
    words = (tokens & CONTENT != 0).nonzero()[0]
    pairs = (both & WORD | either & (CONTENT | STOPPED) == WORD | CONTENT).nonzero()[0]
    terms = terms_of(tokens)
    flags = np.concatenate((tokens[words], both[pairs]))
    kinds = (flags & CONTENT != 0) + (flags & PHRASAL)
    kinds[len(words) :] += 3
    keys = np.concatenate((terms[words], chained(terms[pairs], terms[1:][pairs])))
    return np.concatenate((words, pairs)), kinds, keys

"""What a summary should cover: content words and pairs of words, each with a weight."""

from collections.abc import Iterable, Sequence

import numpy as np

from beamsum.core.matrices import Graph, Matrix
from beamsum.core.numerics import Floats, Ints, chained, opens_run, sums
from beamsum.core.settings import ConceptTuning
from beamsum.core.text import CONTENT, PHRASAL, STOPPED, WORD, terms_of

_UNITS = 4096  # weights are whole numbers of so small a part, so that equal sentences tie exactly
_LEAST_VOTES = 1e-12  # in case every score is zero

# The kinds of concept. The others are made of words that may be part of a keyphrase.
_VERB_OR_NUMBER, _OTHER_WORD, _PAIR_WITH_STOP_WORD, _PAIR_WITH_VERB_OR_NUMBER, _OTHER_PAIR = range(5)


def weigh_concepts(
    graph: Graph, scores: Floats, told: Sequence[str], tuning: ConceptTuning
) -> tuple[Matrix, Floats]:
    """Gives a 0/1 matrix of which sentence has which concept, and each concept's weight."""
    has, hashes, kinds = _index_concepts(graph)
    if not has.width:
        return has, np.zeros(0)
    factors, ceilings = _by_kind(tuning)
    votes = _votes(graph, has, scores, tuning)
    weights = (votes / votes.max()) ** tuning.votes_power * factors[kinds]

    def multiply_those_in(texts: Iterable[str | None], factor: float) -> None:
        if given := [text for text in texts if text]:
            _, _, wanted = _find_uses(graph.lexicon.tokenize(given))
            places = np.minimum(hashes.searchsorted(wanted), len(hashes) - 1)
            weights[places[hashes[places] == wanted]] *= factor

    multiply_those_in((article.document.title for article in graph.articles), tuning.in_title)
    multiply_those_in([graph.query_text], tuning.in_query)
    half_ceiling_at = tuning.half_ceiling_at if graph.query is None else tuning.query_half_ceiling_at
    weights *= ceilings[kinds] / (weights + half_ceiling_at)
    multiply_those_in(told, tuning.told)
    return has, np.rint(weights * _UNITS)


def _find_uses(tokens: Ints) -> tuple[Ints, Ints, Ints]:
    """Finds each content word, and each two neighbouring words of which at least one is a content word.

    Gives the words' places, the places of the pairs' first words, and the hashes of the words and then of
    the pairs. All uses of a concept have the same hash.
    """
    in_both, in_either = tokens[:-1] & tokens[1:], tokens[:-1] | tokens[1:]  # the flags of each two tokens
    words = (tokens & CONTENT != 0).nonzero()[0]
    pairs = ((in_both & WORD != 0) & (in_either & (CONTENT | STOPPED) == CONTENT)).nonzero()[0]
    terms = terms_of(tokens)
    return words, pairs, np.concatenate((terms[words], chained(terms[pairs], terms[1:][pairs])))


def _kinds(tokens: Ints, words: Ints, pairs: Ints) -> Ints:
    """Gives the kind of each of these words, and then of each pair."""
    in_both = tokens[pairs] & tokens[1:][pairs]
    of_words = np.where(tokens[words] & PHRASAL, _OTHER_WORD, _VERB_OR_NUMBER)
    of_lesser_pairs = np.where(in_both & CONTENT, _PAIR_WITH_VERB_OR_NUMBER, _PAIR_WITH_STOP_WORD)
    return np.concatenate((of_words, np.where(in_both & PHRASAL, _OTHER_PAIR, of_lesser_pairs)))


def _index_concepts(graph: Graph) -> tuple[Matrix, Ints, Ints]:
    """Gives the matrix of sentences and concepts, the concepts' hashes in rising order, and their kinds.

    The matrix has its entries by concept and then by sentence. Where the uses of a concept differ in kind,
    it takes the lowest kind in its first sentence.
    """
    words, pairs, hashes = _find_uses(graph.tokens)
    order = hashes.argsort(kind="stable")  # keeps each concept's uses in reading order
    hashes, rows = hashes[order], graph.token_rows[np.concatenate((words, pairs))[order]]
    opens_concept = opens_run(hashes)
    entries = (opens_concept | opens_run(rows)).nonzero()[0]
    is_first = opens_concept[entries]
    kinds = np.minimum.reduceat(_kinds(graph.tokens, words, pairs)[order], entries)[is_first]
    has = Matrix(rows[entries], is_first.cumsum() - 1, np.ones(len(entries)), len(graph.doc), len(kinds))
    return has, hashes[opens_concept], kinds


def _votes(graph: Graph, has: Matrix, scores: Floats, tuning: ConceptTuning) -> Floats:
    """Sums each concept's votes. A document gives its best sentence's score, and less for its others."""
    opens_vote = (opens_run(has.columns) | opens_run(graph.doc[has.rows])).nonzero()[0]
    by_entry = scores[has.rows]
    best, total = np.maximum.reduceat(by_entry, opens_vote), np.add.reduceat(by_entry, opens_vote)
    votes = best**tuning.best_power * total**tuning.total_power
    return sums(has.columns[opens_vote], votes, has.width) + _LEAST_VOTES


def _by_kind(tuning: ConceptTuning) -> tuple[Floats, Floats]:
    """Gives the factor and the ceiling of each kind, in the order of the kinds."""
    word_factors = [tuning.verb_or_number, 1.0]
    pair_factors = [tuning.pair_with_stop_word, tuning.pair_with_verb_or_number, tuning.other_pair]
    ceilings = [tuning.word_ceiling] * len(word_factors) + [1.0] * len(pair_factors)
    return np.array(word_factors + pair_factors), np.array(ceilings)

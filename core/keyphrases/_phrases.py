"""Candidate keyphrases: runs of up to five words, each use weighed by its shape, length and place."""

from dataclasses import dataclass

import numpy as np

from beamsum.core.keyphrases._negation import negated_tokens
from beamsum.core.keyphrases._shape import ShapeFactors, roles_of, shape_factors
from beamsum.core.matrices import Graph
from beamsum.core.numerics import Bools, Floats, Ints, chained, opens_run, sums
from beamsum.core.settings import KeyphraseTuning, Tuning
from beamsum.core.text import CAPITAL, FRAGMENT, KIND, Kind, terms_of

_MOST_WORDS = 5
_WORD_OFFSETS = np.arange(_MOST_WORDS)[:, None]  # from a phrase's first token to each of its words


@dataclass(eq=False)
class Phrases:
    """One entry for each use of a candidate."""

    firsts: Ints  # its first token
    lasts: Ints
    rows: Ints  # its sentence
    ids: Ints  # the same for all uses with the same stems: the entry whose spelling is quoted
    weights: Floats


def find_phrases(graph: Graph, tuning: Tuning) -> Phrases:
    """Finds and weighs every use of a candidate.

    The tables here have a row for each length, and a column for each token that may start a phrase.
    """
    # Blank tokens let every start have five words and one after.
    tokens = np.concatenate((graph.tokens, np.zeros(_MOST_WORDS, dtype=np.int64)))
    roles, factors = roles_of(tokens), shape_factors(tuning.phrase_shape)
    shortness = _shortness(graph, tuning.keyphrases)
    starts = factors.can_start.take(roles).nonzero()[0]
    ends = starts + _WORD_OFFSETS
    weights = _by_shape(roles, ends, factors) * _by_length(shortness, tuning.keyphrases)

    kept = (weights > tuning.keyphrases.least_weight).ravel().nonzero()[0]
    firsts, lasts = (ends - _WORD_OFFSETS).take(kept), ends.take(kept)
    rows = graph.token_rows[firsts]
    ids = _uses_to_quote(graph, _hashes(tokens[ends]).take(kept), firsts, lasts, rows)
    by_place = _by_place(graph, shortness, tuning.keyphrases)
    is_affirmed = _are_affirmed(graph, ids, firsts, lasts)
    return Phrases(firsts, lasts, rows, ids, weights.take(kept) * by_place[rows] * is_affirmed)


def _are_affirmed(graph: Graph, ids: Ints, firsts: Ints, lasts: Ints) -> Bools:
    """Says, for each use, whether its phrase is affirmed at least as often as it is negated.

    A lone common word needs a majority, since it may be a verdict: "sold as waterproof, and not waterproof".
    """
    majority = sums(ids, np.where(negated_tokens(graph)[firsts], -1, 1), len(ids))
    is_common_word = (firsts == lasts) & (graph.tokens[firsts] & CAPITAL == 0)
    is_affirmed: Bools = (majority >= is_common_word)[ids]
    return is_affirmed


def _shortness(graph: Graph, tuning: KeyphraseTuning) -> float:
    """Gives a share that is near 1 for a paragraph, and near 0 for a long article or a group of them.

    Outside English it is 0: with no lists of verbs, the lone words and long runs that it favours are poor.
    """
    if graph.language != "en":
        return 0.0
    return 1.0 / (1.0 + (int(graph.words.sum()) / tuning.half_short_words) ** 2)


def _by_shape(roles: Ints, ends: Ints, factors: ShapeFactors) -> Floats:
    """Multiplies the factors for each run's opening, for each two words in it, and for its closing."""
    pairs = roles.copy()  # each token with the one before, as a place in a flattened table, for speed
    pairs[1:] += roles[:-1] * len(factors.joining)
    entering, leaving = pairs.take(ends), pairs[1:].take(ends)
    so_far = factors.joining.take(entering)
    so_far[0] = factors.opening.take(entering[0])
    for word in range(1, _MOST_WORDS):  # several times as fast as `cumprod` down columns
        so_far[word] *= so_far[word - 1]
    so_far[0] *= factors.alone.take(roles.take(ends[0]))
    return so_far * factors.closing.take(leaving)


def _by_length(shortness: float, tuning: KeyphraseTuning) -> Floats:
    """Gives the factor for each length.

    In a long text a lone word gathers many uses, and must be held back. In a short one little is said twice.
    """
    one_word = tuning.one_word * tuning.one_word_if_short**shortness
    each_further = tuning.further_word * tuning.further_word_if_short**shortness
    return np.array([one_word, *(each_further**further for further in range(_MOST_WORDS - 1))])[:, None]


def _by_place(graph: Graph, shortness: float, tuning: KeyphraseTuning) -> Floats:
    """Gives each sentence's factor, which is highest for prose at the top of a document.

    A short text has no room for background, so its end counts nearly as much as its top.
    """
    by_grade = np.array([1.0, 1.0, tuning.in_fragment, tuning.in_heading, 0.0])  # from best to boilerplate
    power = tuning.depth_power * (1.0 - shortness)
    factors: Floats = by_grade[graph.grades] / (1.0 + graph.position) ** power
    return factors


def _hashes(last_tokens: Ints) -> Ints:
    """Hashes the stems of each run."""
    hashes = terms_of(last_tokens)
    for word in range(1, _MOST_WORDS):
        hashes[word] = chained(hashes[word - 1], hashes[word])
    return hashes


def _uses_to_quote(graph: Graph, hashes: Ints, firsts: Ints, lasts: Ints, rows: Ints) -> Ints:
    """Gives, for each use, the use of the same phrase that has the best spelling, and is first among such."""
    ends_in_gerund = graph.tokens[lasts] & KIND == Kind.GERUND.value  # "crash" is better than "crashing"
    outside_prose = graph.grades[rows] >= FRAGMENT  # a heading's capitals mean nothing
    opens_sentence = graph.token_rows[firsts - 1] != rows  # nor do a first word's
    order = np.lexsort((opens_sentence, outside_prose, ends_in_gerund, hashes))  # the last key counts most
    is_best = opens_run(hashes[order])
    quoted = np.empty(len(order), dtype=np.int64)
    quoted[order] = order[is_best][is_best.cumsum() - 1]
    return quoted

"""Candidate keyphrases: runs of up to four words, each weighed by how much it looks like a noun phrase.

The weight is a product over neighbouring tokens, so each factor is tabulated for every two kinds of token.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from beamsum.core.matrices import Graph
from beamsum.core.numerics import Bools, Floats, Ints, opens_run
from beamsum.core.text import (
    AFTER_VERB,
    BEFORE_VERB,
    CAPITAL,
    FRAGMENT,
    GERUND,
    HYPHENATED,
    LINK,
    MODIFIER,
    PHRASAL,
    terms_of,
)

_BY_LENGTH = np.array([[0.3], [1.0], [0.7], [0.5]])
_LEAST_WEIGHT = 0.05
_BY_GRADE = np.array([1.0, 1.0, 0.8, 0.6, 0.0])
STEPS = np.arange(len(_BY_LENGTH))[:, None]
_MIXERS = np.array([[1], [0x2545F4914F6CDD1D], [0x1B03738712FAD5C9], [0x5851F42D4C957F2D]])


@dataclass(eq=False)
class Phrases:
    """One entry for each use of a candidate. Uses with the same stems share an id: the entry to quote."""

    firsts: Ints  # tokens
    lasts: Ints
    rows: Ints
    ids: Ints
    weights: Floats


def find_phrases(graph: Graph) -> Phrases:
    """A use weighs more the earlier it stands in its document."""
    tokens = np.concatenate((graph.tokens, np.zeros(len(STEPS), dtype=np.int64)))
    kinds = tokens & 0xFF
    pairs = kinds[:-1] << 8 | kinds[1:]  # each token with the next; the last pair serves as the one before
    starts = (kinds & (PHRASAL | HYPHENATED) == PHRASAL).nonzero()[0]
    places = starts + STEPS
    factors = _JOINING[pairs[places - 1]]
    factors[0] = _OPENING[pairs[starts - 1]]
    keys = terms_of(tokens[places]) * _MIXERS
    for step in range(1, len(STEPS)):  # several times as fast as `cumprod` and `cumsum` down columns
        factors[step] *= factors[step - 1]
        keys[step] += keys[step - 1]
    weights = factors * _CLOSING[pairs[places]] * _BY_LENGTH
    found = (weights > _LEAST_WEIGHT).ravel().nonzero()[0]
    extra, start = np.divmod(found, len(starts) or 1)
    firsts = starts[start]
    rows = graph.token_rows[firsts]
    keys = keys.take(found)
    lasts, weights = (
        firsts + extra,
        weights.take(found) * (_BY_GRADE[graph.grades] / np.sqrt(1 + graph.position))[rows],
    )
    return Phrases(firsts, lasts, rows, _uses_to_quote(graph, keys, firsts, lasts, rows), weights)


def _uses_to_quote(graph: Graph, keys: Ints, firsts: Ints, lasts: Ints, rows: Ints) -> Ints:
    """For each use, its phrase's first in running text and inside a sentence, where capitals mean most."""
    flaws = (graph.grades[rows] >= FRAGMENT) * 2 + (graph.token_rows[firsts - 1] != rows)
    flaws += graph.tokens[lasts] & GERUND  # "crash" before "crashing"
    shift = len(keys).bit_length()
    order = (keys << shift + 3 | flaws << shift | np.arange(len(keys))).argsort()
    opens = opens_run(keys[order] << shift + 3)
    quoted = np.empty(len(keys), dtype=np.int64)
    quoted[order] = order[opens][opens.cumsum() - 1]
    return quoted


def _tabulated(factor: Callable[[Ints, Ints], Floats]) -> Floats:
    return factor(*np.divmod(np.arange(1 << 16), 1 << 8))


def _is(kinds: Ints, wanted: int, unwanted: int = 0) -> Bools:
    has: Bools = kinds & (wanted | unwanted) == wanted
    return has


def _discounts(*rules: tuple[Bools, float]) -> Floats:
    return np.asarray(np.prod([np.where(applies, factor, 1.0) for applies, factor in rules], axis=0))


def _opening(before: Ints, first: Ints) -> Floats:
    return _discounts(
        (_is(before, PHRASAL), 0.2),  # the tail of a longer phrase
        (_is(before & first, PHRASAL | CAPITAL), 0.4),  # or of a name
        (_is(before, BEFORE_VERB) & _is(first, 0, CAPITAL), 0.6),
        (_is(before, LINK | MODIFIER), 0.6),
        (_is(first, GERUND), 0.6),
        (_is(first, MODIFIER), 0.8),
    )


def _joining(left: Ints, right: Ints) -> Floats:
    follows_noun = _is(left, PHRASAL, MODIFIER | GERUND) & _is(right, 0, HYPHENATED)
    return _discounts(
        (_is(right, 0, PHRASAL | LINK), 0.0),
        (_is(right, LINK, MODIFIER), 0.5),
        (_is(right, LINK, MODIFIER) & _is(left, 0, CAPITAL), 0.4),
        (follows_noun & _is(right, PHRASAL | MODIFIER), 0.25),  # "reporters fired questions"
        (follows_noun & _is(right, GERUND), 0.5),
        (_is(left, PHRASAL, CAPITAL) & _is(right, CAPITAL, HYPHENATED), 0.7),
    )


def _closing(last: Ints, after: Ints) -> Floats:
    goes_on = _is(after, PHRASAL, MODIFIER | GERUND)
    return _discounts(
        (~_is(last, PHRASAL, MODIFIER) | _is(after, HYPHENATED), 0.0),
        (goes_on, 0.15),
        (_is(after, LINK | MODIFIER), 0.6),
        (goes_on & _is(last & after, CAPITAL), 0.4),
        (_is(after, AFTER_VERB) & _is(last, 0, CAPITAL), 0.4),
    )


_OPENING, _JOINING, _CLOSING = map(_tabulated, (_opening, _joining, _closing))

"""How much a run of words looks like a whole noun phrase, judged from each two neighbouring tokens.

A token's role is the set of its flags that matter here. Roles are few, so each rule is worked out once, for
every two roles, and a text only looks its factors up.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beamsum.core.numerics import Bools, Floats, Ints
from beamsum.core.settings import PhraseShapeTuning
from beamsum.core.text import AFTER_VERB, BEFORE_VERB, CAPITAL, GERUND, HYPHENATED, LINK, MODIFIER, PHRASAL

_ROLE_FLAGS = PHRASAL | MODIFIER | GERUND | LINK | CAPITAL | HYPHENATED | BEFORE_VERB | AFTER_VERB
_COMPOUND_LINK = LINK | MODIFIER  # makes compounds in the Romance languages: "tremblement de terre"
_NEVER = 0.0


class ShapeFactors(NamedTuple):
    """Each table has a factor at [a token's role, the next token's role]."""

    opening: Floats  # for a phrase that starts between the two
    joining: Floats  # that has both
    closing: Floats  # that ends between them


def roles_of(tokens: Ints) -> Ints:
    return tokens & _ROLE_FLAGS


@lru_cache(maxsize=2)
def shape_factors(tuning: PhraseShapeTuning) -> ShapeFactors:
    """Tabulates the rules below."""
    left, right = np.indices((_ROLE_FLAGS + 1, _ROLE_FLAGS + 1))
    return ShapeFactors(*(rules(left, right, tuning) for rules in (_opening, _joining, _closing)))


def can_start(roles: Ints) -> Bools:
    """Says which tokens may be a phrase's first."""
    return _has(roles, PHRASAL, but_not=HYPHENATED)


def _opening(before: Ints, first: Ints, tuning: PhraseShapeTuning) -> Floats:
    return _product(
        (_has(before, PHRASAL), tuning.starts_inside_phrase),
        (_has(before, PHRASAL | CAPITAL) & _has(first, PHRASAL | CAPITAL), tuning.starts_inside_name),
        (_has(before, BEFORE_VERB) & _lacks(first, CAPITAL), tuning.starts_like_verb),
        (_has(before, _COMPOUND_LINK), tuning.starts_after_compound_link),
        (_has(first, GERUND), tuning.starts_with_gerund),
        (_has(first, MODIFIER), tuning.starts_with_modifier),
    )


def _joining(left: Ints, right: Ints, tuning: PhraseShapeTuning) -> Floats:
    is_link = _has(right, LINK, but_not=MODIFIER)
    follows_noun = _is_noun(left) & _lacks(right, HYPHENATED)
    turns_capital = _has(left, PHRASAL, but_not=CAPITAL) & _has(right, CAPITAL, but_not=HYPHENATED)
    return _product(
        (_lacks(right, PHRASAL | LINK), _NEVER),
        (is_link, tuning.has_link),
        (is_link & _lacks(left, CAPITAL), tuning.has_link_after_lower_case),
        (follows_noun & _has(right, PHRASAL | MODIFIER), tuning.has_modifier_after_noun),
        (follows_noun & _has(right, GERUND), tuning.has_gerund_after_noun),
        (turns_capital, tuning.has_capital_after_lower_case),
    )


def _closing(last: Ints, after: Ints, tuning: PhraseShapeTuning) -> Floats:
    return _product(
        (~_has(last, PHRASAL, but_not=MODIFIER) | _has(after, HYPHENATED), _NEVER),
        (_is_noun(after), tuning.ends_inside_phrase),
        (_has(after, _COMPOUND_LINK), tuning.ends_before_compound_link),
        (_is_noun(after) & _has(last, CAPITAL) & _has(after, CAPITAL), tuning.ends_inside_name),
        (_has(after, AFTER_VERB) & _lacks(last, CAPITAL), tuning.ends_like_verb),
    )


def _product(*rules: tuple[Bools, float]) -> Floats:
    """Multiplies the factors of the rules that apply."""
    return np.asarray(np.prod([np.where(applies, factor, 1.0) for applies, factor in rules], axis=0))


def _is_noun(roles: Ints) -> Bools:
    return _has(roles, PHRASAL, but_not=MODIFIER | GERUND)


def _has(roles: Ints, flags: int, but_not: int = 0) -> Bools:
    """Says which roles have all of `flags`, and none of `but_not`."""
    has: Bools = roles & (flags | but_not) == flags
    return has


def _lacks(roles: Ints, flags: int) -> Bools:
    """Says which roles have none of `flags`."""
    lacks: Bools = roles & flags == 0
    return lacks

"""How much a run of words looks like a whole noun phrase, judged from each two neighbouring tokens.

A token's role is its kind, with the flags that matter here. Roles are few, so each rule is worked out once,
for every two roles, and a text only looks its factors up.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beamsum.core.genres import PhraseShapeTuning
from beamsum.core.numerics import Bools, Floats, Ints
from beamsum.core.text import CAPITAL, HYPHENATED, KIND, LINK, PHRASAL, Kind

ROLE = KIND | PHRASAL | LINK | CAPITAL | HYPHENATED
_NEVER = 0.0


class ShapeFactors(NamedTuple):
    """The first three tables have a factor at [a token's role, the next token's role]."""

    opening: Floats  # for a phrase that starts between the two
    joining: Floats  # that has both
    closing: Floats  # that ends between them
    alone: Floats  # by role, for a phrase of one word
    can_start: Bools  # by role


@lru_cache(maxsize=4)
def shape_factors(tuning: PhraseShapeTuning) -> ShapeFactors:
    """Tabulates the rules below."""
    roles = np.arange(ROLE + 1)
    left, right = roles[:, None], roles[None, :]
    return ShapeFactors(
        _opening(left, right, tuning),
        _joining(left, right, tuning),
        _closing(left, right, tuning),
        _alone(roles, tuning),
        can_start=(_has(roles, PHRASAL) | _is_bound(roles)) & _lacks(roles, HYPHENATED),
    )


def _opening(before: Ints, first: Ints, tuning: PhraseShapeTuning) -> Floats:
    return _product(
        (_is(before, Kind.DASH), _NEVER),
        (_is_noun(before), tuning.starts_inside_phrase),
        (_is_name(before) & _is_name(first), tuning.starts_inside_name),
        (_is(before, Kind.BEFORE_VERB) & _lacks(first, CAPITAL), tuning.starts_like_verb),
        (_is(before, Kind.AFTER_VERB, Kind.PREPOSITION), tuning.starts_like_noun),
        (_is(before, Kind.OPENING_MARK), tuning.starts_after_opening_mark),
        (_is(before, Kind.COMPOUND_LINK), tuning.starts_after_compound_link),
        (_is(first, Kind.GERUND), tuning.starts_with_gerund),
        (_is(first, Kind.PARTICIPLE), tuning.starts_with_participle),
        (_is(first, Kind.GENERAL_NOUN) & _lacks(first, CAPITAL), tuning.starts_with_general_noun),
        (_is_outsider(first), tuning.has_verb_or_vague_word),
    )


def _joining(left: Ints, right: Ints, tuning: PhraseShapeTuning) -> Floats:
    is_link = _has(right, LINK) & ~_is(right, Kind.COMPOUND_LINK, Kind.BOUND, Kind.DASH)
    is_apart = _lacks(right, HYPHENATED)
    follows_noun = _is_noun(left) & is_apart
    turns_capital = _has(left, PHRASAL, but_not=CAPITAL) & _has(right, CAPITAL) & ~_is(right, Kind.ACRONYM)
    return _product(
        (_lacks(right, PHRASAL | LINK), _NEVER),
        (_is_bound(left) & _lacks(left, HYPHENATED) & is_apart, _NEVER),
        (is_link, tuning.has_link),
        (is_link & _lacks(left, CAPITAL), tuning.has_link_after_lower_case),
        (follows_noun & _is(right, Kind.PARTICIPLE), tuning.has_participle_after_noun),
        (follows_noun & _is(right, Kind.GERUND), tuning.has_gerund_after_noun),
        (_is(left, Kind.PLURAL) & _has(right, PHRASAL) & is_apart, tuning.has_word_after_plural),
        (_is_outsider(right) & is_apart, tuning.has_verb_or_vague_word),
        (turns_capital & is_apart, tuning.has_capital_after_lower_case),
    )


def _closing(last: Ints, after: Ints, tuning: PhraseShapeTuning) -> Floats:
    can_end = _has(last, PHRASAL) & ~_is(last, Kind.PARTICIPLE, Kind.BOUND) & _lacks(after, HYPHENATED)
    return _product(
        (~can_end, _NEVER),
        (_is(last, Kind.VAGUE_ADJECTIVE) & _lacks(last, CAPITAL | HYPHENATED), _NEVER),
        (_is_noun(after), tuning.ends_inside_phrase),
        (_is_name(last) & _is_name(after), tuning.ends_inside_name),
        (_has(after, LINK) & _is(after, Kind.PREPOSITION, Kind.COMPOUND_LINK), tuning.ends_before_link),
        (_is(after, Kind.AFTER_VERB) & _lacks(last, CAPITAL), tuning.ends_like_verb),
        (_is(after, Kind.OPENING_MARK), tuning.ends_before_opening_mark),
    )


def _alone(word: Ints, tuning: PhraseShapeTuning) -> Floats:
    return _product(
        (_is(word, Kind.GENERAL_NOUN, Kind.VERB, Kind.VAGUE_ADJECTIVE), tuning.lone_general_word),
        (_is(word, Kind.ADJECTIVE), tuning.lone_adjective),
        (_is(word, Kind.ACRONYM), tuning.lone_acronym),
    )


def _product(*rules: tuple[Bools, float]) -> Floats:
    """Multiplies the factors of the rules that apply."""
    return np.asarray(math.prod(np.where(applies, factor, 1.0) for applies, factor in rules))


def _is_noun(roles: Ints) -> Bools:
    """Says which roles are likely part of a noun phrase, as a noun or an adjective."""
    return _has(roles, PHRASAL) & ~_is(roles, Kind.PARTICIPLE, Kind.GERUND, Kind.BOUND) & ~_is_outsider(roles)


def _is_name(roles: Ints) -> Bools:
    return _is_noun(roles) & _has(roles, CAPITAL)


def _is_outsider(roles: Ints) -> Bools:
    """Says which roles mostly stand outside noun phrases. With a capital they may not: "New Arden"."""
    return _is(roles, Kind.VERB, Kind.VAGUE_ADJECTIVE) & _lacks(roles, CAPITAL)


def _is_bound(roles: Ints) -> Bools:
    """Says which roles need a hyphen. One of the user's stop words keeps its kind, but has neither flag."""
    return _is(roles, Kind.BOUND) & ~_lacks(roles, PHRASAL | LINK)


def _is(roles: Ints, *kinds: Kind) -> Bools:
    return np.isin(roles & KIND, kinds)


def _has(roles: Ints, flags: int, but_not: int = 0) -> Bools:
    """Says which roles have all of `flags`, and none of `but_not`."""
    has: Bools = roles & (flags | but_not) == flags
    return has


def _lacks(roles: Ints, flags: int) -> Bools:
    """Says which roles have none of `flags`."""
    lacks: Bools = roles & flags == 0
    return lacks

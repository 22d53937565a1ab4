"""Keyphrases: runs of up to five words, weighed by their shape, their place and their terms' saliency.

Each is chosen within a scope, which is a whole group or one of its themes. A run's shape is how much it looks
like a whole noun phrase, judged from each two neighbouring tokens' roles: their kinds, with the flags that
matter here. Roles are few, so each rule is worked out once, and a text only looks its factors up.
"""

import math
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from beamsum.core.genres import KeyphraseTuning, PhraseShapeTuning, Tuning
from beamsum.core.numerics import Bools, Floats, Ints, Matrix, chained, for_kernels, kernel, numbered, sums
from beamsum.core.text import (
    CAPITAL,
    END,
    FRAGMENT,
    HYPHENATED,
    KIND,
    LINK,
    NEGATES_NEXT,
    NEGATION,
    PAIRED,
    PHRASAL,
    WORD,
    Batch,
    Graph,
    Kind,
    terms_of,
    token_for,
)
from beamsum.schemas import Keyphrase

_ROLE = KIND | PHRASAL | LINK | CAPITAL | HYPHENATED
_NEVER = 0.0

_LONGEST_SCOPE = 19  # tokens
_COMMA = terms_of(token_for(","))

_MOST_WORDS = 5

_LOOKED_AT = 20  # candidates for each keyphrase wanted
_UNITS = 10**6  # a score is a whole number of so small a part


class _ShapeFactors(NamedTuple):
    """The first three tables have a factor at [a token's role, the next token's role]."""

    opening: Floats  # for a phrase that starts between the two
    joining: Floats  # that has both
    closing: Floats  # that ends between them
    alone: Floats  # by role, for a phrase of one word
    can_start: Bools  # by role


@lru_cache(maxsize=4)
def _shape_factors(tuning: PhraseShapeTuning) -> _ShapeFactors:
    """Tabulates the rules below."""
    roles = np.arange(_ROLE + 1)
    left, right = roles[:, None], roles[None, :]
    return _ShapeFactors(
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


@kernel
def _negated_tokens(tokens: Ints) -> Bools:
    """Says which tokens a negation governs: those after it, or before it where the language puts it last.

    That is the first phrase of the clause, and the next too if the first is one word, and so maybe a verb.
    A list counts as one phrase: "no charger, cable or case". In "no-deal talks", the hyphen ends it.
    """
    negated = np.zeros(len(tokens), np.bool_)
    for negation in range(len(tokens)):
        if not tokens[negation] & NEGATION or (tokens[negation] | tokens[negation + 1]) & HYPHENATED:
            continue
        step = 1 if tokens[negation] & NEGATES_NEXT else -1
        words = gap = 0  # the phrasal words so far, and the tokens since the last
        for distance in range(1, _LONGEST_SCOPE + 1):
            place = negation + step * distance
            token = tokens[place]
            if token & PHRASAL:
                is_listed = gap == 1 and tokens[place - step] & KIND == Kind.OTHER
                if gap and not is_listed and words > 1:
                    break
                words, gap = words + 1, 0
            elif token & (WORD | PAIRED) or (
                not gap and terms_of(token) == _COMMA and tokens[place + step] & PHRASAL
            ):
                gap += 1
            else:
                break
            negated[place] = True
    return negated


class Phrases(NamedTuple):
    """One entry for each use of a candidate, in reading order."""

    firsts: Ints  # its first token
    lasts: Ints
    rows: Ints  # its sentence
    ids: Ints  # the same for all of a group's uses with the same stems: the entry whose spelling is quoted
    weights: Floats


def find_phrases(graphs: list[Graph], tuning: Tuning) -> Phrases:
    """Finds and weighs every use of a candidate in a batch."""
    batch, shapes, own = graphs[0].batch, _shape_factors(tuning.phrase_shape), tuning.keyphrases
    # In a long text a lone word gathers many uses, and is held back. In a short one little is said twice.
    shortness = _shortness(graphs, own)
    one_word = own.one_word * own.one_word_if_short**shortness
    further_word = own.further_word * own.further_word_if_short**shortness
    firsts, lasts, hashes, weights = _find_runs(
        batch.tokens, batch.token_rows, shapes, one_word, further_word, own.least_weight
    )
    rows = batch.token_rows[firsts]
    stems, distinct = numbered(chained(hashes, batch.group[rows]))
    ids = _uses_to_quote(stems, len(distinct), firsts, lasts, batch.tokens, batch.grades[rows])
    weights *= _by_place(batch, shortness, own)[rows]
    weights *= _are_affirmed(batch.tokens, ids, firsts, lasts)
    return Phrases(firsts, lasts, rows, ids, weights)


def _shortness(graphs: list[Graph], tuning: KeyphraseTuning) -> Floats:
    """Gives each sentence a share that is near 1 in a paragraph, and near 0 in a long article or a group.

    Outside English it is 0: with no lists of verbs, the lone words and long runs that it favours are poor.
    """
    batch, is_english = graphs[0].batch, np.array([graph.language == "en" for graph in graphs])
    words = np.add.reduceat(batch.words, batch.starts)
    shortness: Floats = (is_english / (1.0 + (words / tuning.half_short_words) ** 2))[batch.group]
    return shortness


def _by_place(batch: Batch, shortness: Floats, tuning: KeyphraseTuning) -> Floats:
    """Gives each sentence's factor, which is highest for prose at the top of a document.

    A short text has no room for background, so its end counts nearly as much as its top.
    """
    by_grade = np.array([1.0, 1.0, tuning.in_fragment, tuning.in_heading, 0.0])  # from best to boilerplate
    power = tuning.depth_power * (1.0 - shortness)
    factors: Floats = by_grade[batch.grades] / (1.0 + batch.position) ** power
    return factors


def _are_affirmed(tokens: Ints, ids: Ints, firsts: Ints, lasts: Ints) -> Bools:
    """Says, for each use, whether its phrase is affirmed at least as often as it is negated.

    A lone common word needs a majority, since it may be a verdict: "sold as waterproof, and not waterproof".
    """
    majority = sums(ids, np.where(_negated_tokens(tokens)[firsts], -1.0, 1.0), len(ids))
    is_common_word = (firsts == lasts) & (tokens[firsts] & CAPITAL == 0)
    is_affirmed: Bools = (majority >= is_common_word)[ids]
    return is_affirmed


@kernel
def _find_runs(
    tokens: Ints,
    token_rows: Ints,
    factors: _ShapeFactors,
    one_word: Floats,
    further_word: Floats,
    least_weight: float,
) -> tuple[Ints, Ints, Ints, Floats]:
    """Gives each run's first and last token, the hash of its stems, and its weight.

    That is the product of the factors for its opening, each two words in it, its closing and its length.
    """
    most = count = 0
    for token in tokens:
        most += _MOST_WORDS * factors.can_start[token & _ROLE]
    firsts, lasts, hashes = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    weights = np.empty(most)
    for first in range(len(tokens)):
        role, row = tokens[first] & _ROLE, token_rows[first]
        if not factors.can_start[role]:
            continue
        so_far, stems = factors.opening[tokens[first - 1] & _ROLE, role], terms_of(tokens[first])
        for last in range(first, first + _MOST_WORDS):  # a sentence's end joins nothing
            after = tokens[last + 1] & _ROLE
            weight = so_far * factors.closing[role, after]
            if last == first:
                weight *= factors.alone[role] * one_word[row]
            if weight > least_weight:
                firsts[count], lasts[count], hashes[count], weights[count] = first, last, stems, weight
                count += 1
            so_far *= factors.joining[role, after] * (1.0 if last == first else further_word[row])
            if not so_far:
                break
            role, stems = after, chained(stems, terms_of(tokens[last + 1]))
    return firsts[:count], lasts[:count], hashes[:count], weights[:count]


@kernel
def _uses_to_quote(phrases: Ints, count: int, firsts: Ints, lasts: Ints, tokens: Ints, grades: Ints) -> Ints:
    """Gives, for each use, the use of the same phrase that has the best spelling, and is first among such."""
    best, merits = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for use in range(len(phrases)):
        is_no_gerund = tokens[lasts[use]] & KIND != Kind.GERUND  # "crash" is better than "crashing"
        is_in_prose = grades[use] < FRAGMENT  # a heading's capitals mean nothing
        is_inside = tokens[firsts[use] - 1] != END  # nor do a first word's
        merit = 1 + 4 * is_no_gerund + 2 * is_in_prose + is_inside  # each counts more than all after it
        if merit > merits[phrases[use]]:
            best[phrases[use]], merits[phrases[use]] = use, merit
    quoted = np.zeros(len(phrases), np.int64)
    for use in range(len(phrases)):
        quoted[use] = best[phrases[use]]
    return quoted


def choose_keyphrases(
    batch: Batch, phrases: Phrases, support: Floats, scopes: Ints, counts: Ints, tuning: KeyphraseTuning
) -> list[list[Keyphrase]]:
    """Gives up to its count of keyphrases for each scope, best first. `scopes` has each sentence's."""
    terms, vectors = batch.terms, batch.vectors
    # A term's saliency is the sum of its support within the scope.
    cells, distinct = numbered(scopes[vectors.rows] * vectors.width + vectors.columns)
    saliency = (sums(cells, support, len(distinct)) ** tuning.saliency_power)[cells]
    table, ranks = _scores(phrases, scopes[phrases.rows], terms.token_entries, saliency, len(counts))
    best = _without_variants(table, ranks.argsort(), phrases, terms.token_columns, counts)

    uses = table.columns[best]
    spellings = batch.spellings(phrases.firsts[uses], phrases.lasts[uses])
    keyphrases = map(Keyphrase, spellings, table.values[best].tolist())
    found = np.bincount(table.rows[best], minlength=len(counts))
    return [list(islice(keyphrases, count)) for count in found.tolist()]


@kernel
def _scores(
    phrases: Phrases, scopes: Ints, token_entries: Ints, saliency: Floats, height: int
) -> tuple[Matrix, Ints]:
    """Gives the scores by scope and phrase id, in which each scope's best is 1, and keys that rank them.

    Each use of a phrase adds its weight times the summed saliency of its tokens. A tie goes to the earlier.
    """
    firsts, lasts, _, ids, weights = phrases
    keys = np.zeros(len(ids), np.int64)
    for use in range(len(ids)):
        keys[use] = scopes[use] * len(ids) + ids[use]
    cells, distinct = numbered(keys)
    size = len(distinct)
    rows, columns, scores = np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(size)
    best, ranks = np.zeros(height), np.zeros(size, np.int64)
    for use in range(len(ids)):
        cell = cells[use]
        rows[cell], columns[cell] = scopes[use], ids[use]
        for place in range(firsts[use], lasts[use] + 1):
            if token_entries[place] >= 0:
                scores[cell] += weights[use] * saliency[token_entries[place]]
        best[scopes[use]] = max(best[scopes[use]], scores[cell])
    for cell in range(size):
        units = int(scores[cell] / best[rows[cell]] * _UNITS + 0.5) if scores[cell] else -1
        scores[cell], ranks[cell] = units / _UNITS, (rows[cell] * 2 * _UNITS - units) * size + cell
    return Matrix(rows, columns, scores, height, len(ids)), ranks


@kernel
def _without_variants(
    table: Matrix, order: Ints, phrases: Phrases, token_columns: Ints, counts: Ints
) -> Ints:
    """Gives the cells of each scope's best phrases. `order` has all, by scope and best first within it."""
    found, tried = np.zeros(len(counts), np.int64), np.zeros(len(counts), np.int64)
    kept, total = np.zeros(len(order), np.int64), 0
    firsts, lasts = phrases.firsts, phrases.lasts
    for cell in order:
        scope = table.rows[cell]
        if found[scope] < counts[scope] and tried[scope] < _LOOKED_AT * counts[scope]:
            tried[scope] += 1
            is_new = table.values[cell] >= 0
            for earlier in range(total - found[scope], total):
                one, other = table.columns[cell], table.columns[kept[earlier]]
                is_new = is_new and not _are_variants(one, other, firsts, lasts, token_columns)
            kept[total] = cell
            found[scope] += is_new
            total += is_new
    return kept[:total]


@for_kernels
def _are_variants(one: int, other: int, firsts: Ints, lasts: Ints, token_columns: Ints) -> bool:
    """Says whether two phrases share two terms, or the only term of either. A stop word is no term."""
    shared = -1
    for place in range(firsts[one], lasts[one] + 1):
        for across in range(firsts[other], lasts[other] + 1):
            if token_columns[place] == token_columns[across] >= 0:
                if 0 <= shared != token_columns[place]:
                    return True
                shared = token_columns[place]
    if shared < 0:
        return False
    for use in (one, other):
        further = 0
        for place in range(firsts[use], lasts[use] + 1):
            further += 0 <= token_columns[place] != shared
        if not further:
            return True
    return False

"""Keyphrases: runs of up to five words, weighed by their shape, their place and their terms' saliency.

Each is chosen within a scope, which is a whole group or one of its themes.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np

from beamsum.core.genres import KeyphraseTuning, Tuning
from beamsum.core.numerics import Bools, Floats, Ints, Matrix, chained, for_kernels, kernel, numbered, sums
from beamsum.core.summary._phrase_shape import ROLE, ShapeFactors, shape_factors
from beamsum.core.text import (
    CAPITAL,
    END,
    FRAGMENT,
    HYPHENATED,
    KIND,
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

_LONGEST_SCOPE = 19  # tokens
_COMMA = terms_of(token_for(","))

_MOST_WORDS = 5

_LOOKED_AT = 20  # candidates for each keyphrase wanted
_UNITS = 10**6  # a score is a whole number of so small a part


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
    batch, shortness = graphs[0].batch, _shortness(graphs, tuning.keyphrases)
    firsts, lasts, hashes, weights = _find_runs(
        batch.tokens,
        batch.token_rows,
        shape_factors(tuning.phrase_shape),
        *_by_length(shortness, tuning.keyphrases),
        tuning.keyphrases.least_weight,
    )
    rows = batch.token_rows[firsts]
    stems, distinct = numbered(chained(hashes, batch.group[rows]))
    ids = _uses_to_quote(stems, len(distinct), firsts, lasts, batch.tokens, batch.grades[rows])
    weights *= _by_place(batch, shortness, tuning.keyphrases)[rows]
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


def _by_length(shortness: Floats, tuning: KeyphraseTuning) -> tuple[Floats, Floats]:
    """Gives each sentence's factor for a phrase of one word, and for each word after the second.

    In a long text a lone word gathers many uses, and must be held back. In a short one little is said twice.
    """
    one_word = tuning.one_word * tuning.one_word_if_short**shortness
    return one_word, tuning.further_word * tuning.further_word_if_short**shortness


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
    factors: ShapeFactors,
    one_word: Floats,
    further_word: Floats,
    least_weight: float,
) -> tuple[Ints, Ints, Ints, Floats]:
    """Gives each run's first and last token, the hash of its stems, and its weight.

    That is the product of the factors for its opening, each two words in it, its closing and its length.
    """
    most = count = 0
    for token in tokens:
        most += _MOST_WORDS * factors.can_start[token & ROLE]
    firsts, lasts, hashes = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    weights = np.empty(most)
    for first in range(len(tokens)):
        role, row = tokens[first] & ROLE, token_rows[first]
        if not factors.can_start[role]:
            continue
        so_far, stems = factors.opening[tokens[first - 1] & ROLE, role], terms_of(tokens[first])
        for last in range(first, first + _MOST_WORDS):  # a sentence's end joins nothing
            after = tokens[last + 1] & ROLE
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
    best, merits, quoted = (
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
        np.zeros(len(phrases), np.int64),
    )
    for use in range(len(phrases)):
        is_no_gerund = tokens[lasts[use]] & KIND != Kind.GERUND  # "crash" is better than "crashing"
        is_in_prose = grades[use] < FRAGMENT  # a heading's capitals mean nothing
        is_inside = tokens[firsts[use] - 1] != END  # nor do a first word's
        merit = 1 + 4 * is_no_gerund + 2 * is_in_prose + is_inside  # each counts more than all after it
        if merit > merits[phrases[use]]:
            best[phrases[use]], merits[phrases[use]] = use, merit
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
    for cell in order:
        scope = table.rows[cell]
        if found[scope] < counts[scope] and tried[scope] < _LOOKED_AT * counts[scope]:
            tried[scope] += 1
            is_new = table.values[cell] >= 0
            for earlier in range(total - found[scope], total):
                one, other = table.columns[cell], table.columns[kept[earlier]]
                is_new = is_new and not _are_variants(
                    one, other, phrases.firsts, phrases.lasts, token_columns
                )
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

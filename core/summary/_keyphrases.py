"""Keyphrases: the candidates that are used most, and whose terms are the most salient.

Each is chosen within a scope, which is a whole group or one of its themes.
"""

from itertools import islice

import numpy as np

from beamsum.core.genres import KeyphraseTuning
from beamsum.core.numerics import Floats, Ints, Matrix, for_kernels, kernel, numbered, sums
from beamsum.core.summary._phrases import Phrases
from beamsum.core.text import Batch
from beamsum.schemas import Keyphrase

_LOOKED_AT = 20  # candidates for each keyphrase wanted
_UNITS = 10**6  # a score is a whole number of so small a part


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

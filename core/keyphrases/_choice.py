"""Keyphrases: the candidates that are used most, and whose terms are the most salient.

The whole group and its themes are scored together, as scopes: scope 0 is the group, and scope t + 1 is
theme t. Each sentence is in two scopes, so the tables here have two rows, the group's and the themes'.
"""

from collections.abc import Iterable
from itertools import islice, pairwise

import numpy as np

from beamsum.core.keyphrases._phrases import Phrases
from beamsum.core.matrices import Graph, Matrix
from beamsum.core.numerics import Floats, Ints, divide, factorize, maxima, sums
from beamsum.core.ranking import Ranking
from beamsum.core.settings import Tuning
from beamsum.schemas import Keyphrase

_FEWEST_FOR_THEME, _MOST_FOR_THEME = 3, 5
_SENTENCES_PER_PHRASE = 3  # of a theme, between those limits
_LOOKED_AT = 20  # candidates for each keyphrase wanted
_DIGITS = 6  # of a score
_NO_TERM = -1  # a stop word's column and entry in the graph


def choose_keyphrases(
    graph: Graph, phrases: Phrases, ranking: Ranking, count: int, tuning: Tuning
) -> tuple[list[Keyphrase], list[list[Keyphrase]]]:
    """Gives up to `count` keyphrases for the group, and a few for each theme, best first."""
    theme_sizes = np.bincount(ranking.labels).tolist()
    counts = [count, *(min(_count_for_theme(size), count) for size in theme_sizes)]
    scopes = np.array([np.zeros(len(ranking.labels), dtype=np.int64), ranking.labels + 1])
    saliency = _token_saliency(graph, scopes, len(counts), ranking.support, tuning.keyphrases.saliency_power)
    table = _score_phrases(phrases, scopes, len(counts), saliency)

    order = np.lexsort((-table.values, table.rows))  # by scope, and best first within it
    ids, scores = table.columns[order], table.values[order]
    spans = pairwise(table.rows.searchsorted(np.arange(len(counts) + 1)).tolist())
    chosen = [
        [start + place for place in _without_variants(graph, phrases, ids[start:end], wanted)]
        for (start, end), wanted in zip(spans, counts, strict=True)
    ]

    every = np.array([place for places in chosen for place in places], dtype=np.int64)
    spellings = graph.spellings(phrases.firsts[ids[every]], phrases.lasts[ids[every]])
    keyphrases = map(Keyphrase, spellings, scores[every].tolist())
    of_group, *of_themes = [list(islice(keyphrases, len(places))) for places in chosen]
    return of_group, of_themes


def _count_for_theme(sentences: int) -> int:
    return min(max(sentences // _SENTENCES_PER_PHRASE, _FEWEST_FOR_THEME), _MOST_FOR_THEME)


def _token_saliency(graph: Graph, scopes: Ints, scope_count: int, support: Floats, power: float) -> Floats:
    """Gives each token the saliency of its term: the sum of the term's support within the scope."""
    counts = graph.counts
    cells = scopes.take(counts.rows, axis=1) * counts.width + counts.columns  # in a table of scopes by terms
    distinct, cell_of_entry = factorize(cells.ravel(), below=scope_count * counts.width)
    by_cell = sums(cell_of_entry, np.concatenate((support, support)), len(distinct)) ** power
    by_entry = np.zeros((len(scopes), len(support) + 1))  # `_NO_TERM` finds the spare zero at the end
    by_entry[:, :-1] = by_cell[cell_of_entry].reshape(cells.shape)
    return by_entry.take(graph.token_entries, axis=1)


def _score_phrases(phrases: Phrases, scopes: Ints, scope_count: int, saliency: Floats) -> Matrix:
    """Gives a matrix of scores by scope and phrase id, in which each scope's best is 1.

    Each use of a phrase adds its weight times the summed saliency of its tokens.
    """
    before = np.zeros((len(scopes), saliency.shape[1] + 1))  # the sum over all tokens before each
    saliency.cumsum(axis=1, out=before[:, 1:])
    inside = before.take(phrases.lasts + 1, axis=1) - before.take(phrases.firsts, axis=1)
    table = Matrix.summing(
        rows=scopes.take(phrases.rows, axis=1).ravel(),
        columns=np.concatenate((phrases.ids, phrases.ids)),
        values=(inside * phrases.weights).ravel(),
        height=scope_count,
        width=len(phrases.ids),
    )
    table = table.entries(table.values > 0)
    best = maxima(table.rows, table.values, scope_count)
    return table.with_values(divide(table.values, best[table.rows]).round(_DIGITS))


def _without_variants(graph: Graph, phrases: Phrases, ids: Ints, count: int) -> list[int]:
    """Gives the first `count` places in `ids` whose phrases are no variants of earlier ones.

    A phrase of one term is a variant of any phrase that has the term.
    """
    kept: dict[int, set[int]] = {}
    seen: set[int] = set()
    for place in range(min(len(ids), _LOOKED_AT * count)):
        use = ids.item(place)
        terms = set(graph.token_columns[phrases.firsts.item(use) : phrases.lasts.item(use) + 1].tolist())
        terms.discard(_NO_TERM)
        if seen.isdisjoint(terms) or (len(terms) > 1 and not _is_variant(terms, kept.values())):
            kept[place] = terms
            seen |= terms
            if len(kept) == count:
                break
    return list(kept)


def _is_variant(terms: set[int], others: Iterable[set[int]]) -> bool:
    """Says whether a phrase shares two terms with any of the others, or has the only term of one."""
    return any(len(terms & other) > 1 or other <= terms for other in others)

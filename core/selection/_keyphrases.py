"""Keyphrases: the candidates that are used most, and whose terms are the most salient."""

from itertools import pairwise

import numpy as np

from beamsum.core._arrays import Floats, Ints, factorize, sums
from beamsum.core.matrices import Graph
from beamsum.core.selection._phrases import Phrases
from beamsum.core.text._prose import HEADING
from beamsum.core.text._tokens import GERUND
from beamsum.schemas import Keyphrase

_SALIENCY_POWER = 0.7
_LOOKED_AT = 8  # candidates for each keyphrase wanted


def best_phrases(
    graph: Graph, phrases: Phrases, labels: Ints, support: Floats, count: int
) -> list[list[Keyphrase]]:
    """For each cluster of sentences, up to `count` phrases, of which none is a variant of a better one."""
    clusters = int(labels.max()) + 1
    cells, places = factorize(labels[phrases.rows] * len(phrases.ids) + phrases.ids)
    saliency = _token_saliency(graph, labels, support).cumsum()
    inside = saliency[phrases.lasts + 1] - saliency[phrases.firsts]
    scores = sums(places, phrases.weights * inside, len(cells)).round(6)
    quoted = _use_to_quote(graph, phrases, places, len(cells))
    firsts, lasts, cluster = phrases.firsts[quoted], phrases.lasts[quoted], labels[phrases.rows[quoted]]
    order = np.lexsort((lasts, firsts, -scores, cluster))

    chosen: list[list[int]] = []
    for start, end in pairwise(cluster.searchsorted(np.arange(clusters + 1)).tolist()):
        part = order[start : min(end, start + _LOOKED_AT * count)]
        chosen.append(_distinct(graph, part[scores[part] > 0], firsts, lasts, count))
    every = [cell for part in chosen for cell in part]
    texts = iter(graph.spellings(firsts[every], lasts[every]))
    return [
        [Keyphrase(next(texts), round(scores.item(cell) / scores.item(part[0]), 6)) for cell in part]
        for part in chosen
    ]


def _token_saliency(graph: Graph, labels: Ints, support: Floats) -> Floats:
    """A zero, and then for each token the saliency of its term in its cluster."""
    counts, content = graph.counts, (graph.token_columns >= 0).nonzero()[0]
    cells, places = factorize(labels[counts.rows] * counts.width + counts.columns)
    saliency = np.zeros(len(graph.tokens) + 1)
    by_cell = sums(places, support, len(cells)) ** _SALIENCY_POWER
    saliency[content + 1] = by_cell[places[graph.token_entries[content]]]
    return saliency


def _use_to_quote(graph: Graph, phrases: Phrases, places: Ints, size: int) -> Ints:
    """The first use in running text that does not open its sentence, where capitals mean least."""
    uses, rows = len(places), phrases.rows
    flaws = 2 * (graph.grades[rows] >= HEADING) + (graph.token_rows[phrases.firsts - 1] != rows)
    flaws += 4 * (graph.tokens[phrases.lasts] & GERUND != 0)  # "crash" before "crashing"
    best = np.full(size, 8 * uses)
    np.minimum.at(best, places, flaws * uses + np.arange(uses))
    return best % max(uses, 1)


def _distinct(graph: Graph, cells: Ints, firsts: Ints, lasts: Ints, count: int) -> list[int]:
    """Two phrases are variants if one has all the other's terms, or they share two."""
    kept: dict[int, set[int]] = {}
    seen: set[int] = set()
    for cell, first, last in zip(cells.tolist(), firsts[cells].tolist(), lasts[cells].tolist(), strict=True):
        terms = set(graph.token_columns[first : last + 1].tolist()) - {-1}
        if seen.isdisjoint(terms) or all(len(terms & old) < min(2, len(terms), len(old)) for old in kept.values()):
            kept[cell] = terms
            seen |= terms
            if len(kept) == count:
                break
    return list(kept)

"""Keyphrases: the candidates that are used most, and whose terms are the most salient."""

from collections.abc import Iterable
from itertools import islice, pairwise

import numpy as np

from beamsum.core.keyphrases._phrases import STEPS, Phrases
from beamsum.core.matrices import Graph
from beamsum.core.numerics import Floats, Ints, factorize, maxima, sums
from beamsum.core.ranking import Ranking
from beamsum.schemas import Keyphrase

_SALIENCY_POWER = 0.7
_LOOKED_AT = 20  # candidates for each keyphrase wanted


def choose_keyphrases(
    graph: Graph, phrases: Phrases, ranking: Ranking, count: int
) -> tuple[list[Keyphrase], list[list[Keyphrase]]]:
    """Those of the group, and of each theme. A theme gets up to five, and a short one three."""
    labels, support = ranking.labels, ranking.support
    counts = [min(max(size // 3, 3), 5, count) for size in np.bincount(labels).tolist()]
    whole, *themes = _best_phrases(
        graph, phrases, np.array([0 * labels, 1 + labels]), support, [count, *counts]
    )
    return whole, themes


def _best_phrases(
    graph: Graph, phrases: Phrases, labels: Ints, support: Floats, counts: list[int]
) -> list[list[Keyphrase]]:
    """For each cluster of sentences, up to its count of phrases, of which none is a variant of a better one.

    `labels` has a row for each partition of the sentences. No two partitions share a label.
    """
    clusters, uses = len(counts), len(phrases.ids)
    saliency = _token_saliency(graph, labels, support, clusters).cumsum(axis=1)
    inside = saliency.take(phrases.lasts + 1, axis=1) - saliency.take(phrases.firsts, axis=1)
    keys = labels.take(phrases.rows, axis=1) * uses + phrases.ids
    cells, places = factorize(keys.ravel(), below=clusters * uses)
    cluster, quoted = np.divmod(cells, max(uses, 1))
    scores = sums(places, (inside * phrases.weights).ravel(), len(cells))
    scores = (scores / (maxima(cluster, scores, clusters) + 1e-300)[cluster]).round(6)
    order = (2 * cluster - scores).argsort(kind="stable")

    quoted, scores = quoted[order], scores[order]
    firsts, lasts = phrases.firsts[quoted], phrases.lasts[quoted]
    terms = graph.token_columns[np.minimum(firsts + STEPS, lasts)].T
    bounds = pairwise(cluster.searchsorted(np.arange(clusters + 1)).tolist())
    chosen = [_distinct(terms, *span, count) for span, count in zip(bounds, counts, strict=True)]
    every = np.array([place for part in chosen for place in part], dtype=np.int64)
    made = map(Keyphrase, graph.spellings(firsts[every], lasts[every]), scores[every].tolist())
    return [list(islice(made, len(part))) for part in chosen]


def _token_saliency(graph: Graph, labels: Ints, support: Floats, clusters: int) -> Floats:
    """For each partition a zero, and then for each token the saliency of its term in its cluster."""
    counts = graph.counts
    keys = labels.take(counts.rows, axis=1) * counts.width + counts.columns
    cells, places = factorize(keys.ravel(), below=clusters * counts.width)
    by_cell = sums(places, np.concatenate([support] * len(labels)), len(cells)) ** _SALIENCY_POWER
    by_entry = np.zeros((len(labels), len(support) + 1))
    by_entry[:, :-1] = by_cell[places].reshape(keys.shape)
    return by_entry.take(np.concatenate(([-1], graph.token_entries)), axis=1)


def _distinct(terms_of: Ints, start: int, end: int, count: int) -> list[int]:
    """Two phrases are variants if one has all the other's terms, or they share two."""
    kept: dict[int, set[int]] = {}
    seen: set[int] = set()
    end = min(end, start + _LOOKED_AT * count)
    for batch in range(start, end, 2 * count):
        for place, terms in enumerate(
            map(set, terms_of[batch : min(batch + 2 * count, end)].tolist()), batch
        ):
            terms.discard(-1)
            if seen.isdisjoint(terms) or (len(terms) > 1 and _is_new(terms, kept.values())):
                kept[place] = terms
                seen |= terms
                if len(kept) == count:
                    return list(kept)
    return list(kept)


def _is_new(terms: set[int], others: Iterable[set[int]]) -> bool:
    return not any(len(terms & old) > (len(old) > 1) for old in others)

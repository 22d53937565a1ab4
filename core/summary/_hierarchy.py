"""Each theme's summary, and the hierarchy of sub-themes (Zha, section 3.2)."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from beamsum.core.numerics import Ints, Matrix, members_of, places_within, sums
from beamsum.core.summary._clustering import find_themes
from beamsum.core.summary._options import Options
from beamsum.core.summary._ranking import Ranking, rank_within
from beamsum.core.summary._spectral import Passages
from beamsum.core.text import BOILERPLATE, Batch

_TOP_TERMS = 5  # that a theme withholds from its sub-themes
_SMALLEST_PARENT = 4  # sentences
_FEWEST_CHILDREN, _MOST_CHILDREN = 2, 5
_LOOKED_AT = 4  # sentences for each one wanted in a theme's summary


@dataclass
class Level:
    """A partition of all the sentences of a batch, whose clusters are numbered across its groups."""

    ranking: Ranking
    groups: Ints  # each cluster's
    parents: list[int]  # each cluster's, or -1 if that did not split
    shown: list[list[int]]  # each cluster's summary


def build_levels(batch: Batch, grades: Ints, ranking: Ranking, options: Options) -> list[Level]:
    """Gives the top themes and up to `depth` - 1 levels of sub-themes, each theme with its summary.

    `ranking` has each group's own labels. Sub-themes need a batch of one, as their ranking is iterated.
    """

    def level(ranking: Ranking, parents: list[int]) -> Level:
        groups = np.zeros(ranking.labels.max() + 1, dtype=np.int64)
        groups[ranking.labels] = batch.group
        shown = _best_sentences(batch, grades, ranking, options.knobs.theme_sentences)
        return Level(ranking, groups, parents, shown)

    counts = np.maximum.reduceat(ranking.labels, batch.starts) + 1
    levels = [level(replace(ranking, labels=ranking.labels + (counts.cumsum() - counts)[batch.group]), [])]
    edges = batch.vectors
    for _ in range(1, options.depth):
        above = levels[-1].ranking
        if options.knobs.hierarchy == "distinct":
            edges = _without_top_terms(edges, above)
        labels, parents = _split(batch, above.labels, options)
        if max(parents) < 0:
            break
        levels.append(level(rank_within(edges, labels), parents))
    if options.knobs.hierarchy == "summaries":
        for child, parent in pairwise(reversed(levels)):
            _summarize_summaries(batch.vectors, grades, parent, child, options.knobs.theme_sentences)
    return levels


def _best_sentences(batch: Batch, grades: Ints, ranking: Ranking, count: int) -> list[list[int]]:
    """Gives each cluster's highest-scoring sentences among those that read best, with no text twice."""
    order = np.lexsort((-ranking.scores, grades, ranking.labels)).tolist()
    best = []
    for start, end in pairwise([0, *np.bincount(ranking.labels).cumsum().tolist()]):
        rows: dict[str, int] = {}
        for row in order[start : min(end, start + _LOOKED_AT * count)]:
            if len(rows) == count or (rows and grades[row] == BOILERPLATE):
                break
            rows.setdefault(batch.text(row), row)
        best.append(sorted(rows.values()))
    return best


def _split(batch: Batch, labels: Ints, options: Options) -> tuple[Ints, list[int]]:
    """Clusters each theme again. Gives the new labels, and `Level.parents` for them."""
    whole = Passages.of(batch)
    finer = np.empty_like(labels)
    parents: list[int] = []
    for label, rows in enumerate(members_of(labels)):
        text = whole.take(rows)
        is_gap = (np.diff(rows) > 1) | (np.diff(text.passage) > 0)
        text.passage = np.concatenate(([0], is_gap.cumsum()))
        parts = find_themes(text, [_child_count(len(rows))], str(options.clusterer), options.knobs)
        finer[rows] = parts + len(parents)
        parents += [label] * (int(parts.max()) + 1) if parts.any() else [-1]
    return finer, parents


def _child_count(sentences: int) -> int:
    """Gives the number of sub-themes to look for: about half the square root of the theme's size."""
    if sentences < _SMALLEST_PARENT:
        return 1
    return min(max(math.isqrt(sentences) // 2, _FEWEST_CHILDREN), _MOST_CHILDREN)


def _without_top_terms(edges: Matrix, above: Ranking) -> Matrix:
    """Zeroes the edges from each theme's sentences to that theme's most salient terms."""
    blocks, clusters, _ = edges.in_blocks(above.labels)
    saliency = sums(blocks.columns, above.support, blocks.width).round(9)
    return edges.with_values(edges.values * (places_within(clusters, saliency) >= _TOP_TERMS)[blocks.columns])


def _summarize_summaries(vectors: Matrix, grades: Ints, parent: Level, child: Level, count: int) -> None:
    """Summarizes each theme that has sub-themes again, from their summaries alone."""
    labels = parent.ranking.labels
    offered = np.zeros(len(labels), dtype=bool)
    offered[[row for rows in child.shown for row in rows]] = True
    scores = rank_within(vectors.entries(offered[vectors.rows]), labels).scores
    rows = offered.nonzero()[0]
    kept = rows[places_within(labels[rows], scores[rows] - grades[rows]) < count]
    for label in set(child.parents) - {-1}:
        parent.shown[label] = kept[labels[kept] == label].tolist()

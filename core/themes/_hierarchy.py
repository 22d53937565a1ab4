"""Each theme's summary, and the hierarchy of sub-themes (Zha, section 3.2)."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from beamsum.core.clustering import Passages, find_themes
from beamsum.core.matrices import Graph, Matrix
from beamsum.core.methods import Options
from beamsum.core.numerics import Floats, Ints, members_of, places_within, sums
from beamsum.core.ranking import Ranking, rank_within
from beamsum.core.selection import Draft
from beamsum.core.text import BOILERPLATE

_TOP_TERMS = 5  # that a theme withholds from its sub-themes
_SMALLEST_PARENT = 4  # sentences
_FEWEST_CHILDREN, _MOST_CHILDREN = 2, 5
_LOOKED_AT = 4  # sentences for each one wanted in a theme's summary


@dataclass
class Level:
    """A partition of all sentences. `parents` has each cluster's parent, or -1 if that did not split."""

    ranking: Ranking
    parents: list[int]
    shown: list[list[int]]  # each cluster's summary


def build_levels(draft: Draft, ranking: Ranking, options: Options) -> list[Level]:
    """Gives the top themes and up to `depth` - 1 levels of sub-themes, each theme with its summary."""
    graph = draft.graph
    levels = [Level(ranking, [], _best_sentences(draft, ranking.labels, ranking.scores))]
    edges = graph.vectors
    for _ in range(1, options.depth):
        above = levels[-1].ranking
        if options.knobs.hierarchy == "distinct":
            edges = _without_top_terms(edges, above)
        labels, parents = _split(graph, above.labels, options)
        if max(parents) < 0:
            break
        below = rank_within(edges, labels)
        levels.append(Level(below, parents, _best_sentences(draft, labels, below.scores)))
    if options.knobs.hierarchy == "summaries":
        for child, parent in pairwise(reversed(levels)):
            _summarize_summaries(draft, parent, child)
    return levels


def _best_sentences(draft: Draft, labels: Ints, scores: Floats) -> list[list[int]]:
    """Gives each cluster's highest-scoring sentences among those that read best, with no text twice."""
    count, text = draft.knobs.theme_sentences, draft.graph.text
    order = np.lexsort((-scores, draft.grades, labels))
    bounds = [0, *np.bincount(labels).cumsum().tolist()]
    best = []
    for start, end in pairwise(bounds):
        rows: dict[str, int] = {}
        for row in order[start : min(end, start + _LOOKED_AT * count)].tolist():
            if len(rows) == count or (rows and draft.grades[row] == BOILERPLATE):
                break
            rows.setdefault(text(row), row)
        best.append(sorted(rows.values()))
    return best


def _split(graph: Graph, labels: Ints, options: Options) -> tuple[Ints, list[int]]:
    """Clusters each theme again. Gives the new labels, and `Level.parents` for them."""
    whole = Passages.of(graph)
    finer = np.empty_like(labels)
    parents: list[int] = []
    for label, rows in enumerate(members_of(labels)):
        text = whole.take(rows)
        is_gap = (np.diff(rows) > 1) | (np.diff(text.passage) > 0)
        text.passage = np.concatenate(([0], is_gap.cumsum()))
        parts = find_themes(text, _child_count(len(rows)), str(options.clusterer), options.knobs)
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


def _summarize_summaries(draft: Draft, parent: Level, child: Level) -> None:
    """Summarizes each theme that has sub-themes again, from their summaries alone."""
    vectors, labels = draft.graph.vectors, parent.ranking.labels
    offered = np.zeros(len(labels), dtype=bool)
    offered[[row for rows in child.shown for row in rows]] = True
    scores = rank_within(vectors.entries(offered[vectors.rows]), labels).scores
    rows = offered.nonzero()[0]
    kept = rows[places_within(labels[rows], scores[rows] - draft.grades[rows]) < draft.knobs.theme_sentences]
    for label in set(child.parents) - {-1}:
        parent.shown[label] = kept[labels[kept] == label].tolist()

"""Each theme's keyphrases and summary, and the hierarchy of sub-themes (Zha, section 3.2)."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from beamsum.core._arrays import Floats, Ints, divide, members_of, places_within, sums
from beamsum.core.clustering import Passages, find_themes
from beamsum.core.matrices import Graph, Matrix
from beamsum.core.ranking import Ranking
from beamsum.core.ranking._mutual import rank_within
from beamsum.core.selection._draft import Draft
from beamsum.core.selection._keyphrases import best_phrases
from beamsum.core.selection._phrases import Phrases
from beamsum.core.text._prose import BOILERPLATE
from beamsum.schemas import Member, Theme

if TYPE_CHECKING:
    from beamsum.core._options import Options

_KEYPHRASES = 5
_TOP_TERMS = 5  # that a theme withholds from its sub-themes
_SMALLEST_PARENT = 4
_MOST_CHILDREN = 5


@dataclass
class _Level:
    """A partition of all sentences. `parents` has each cluster's one level up, or -1 if that did not split."""

    ranking: Ranking
    parents: list[int]
    shown: list[list[int]]  # each cluster's summary


def describe_themes(draft: Draft, ranking: Ranking, phrases: Phrases | None) -> list[Theme]:
    """The top level first, whose ids are the labels, and then each deeper one."""
    graph, options = draft.graph, draft.options
    levels = [_Level(ranking, [], _best_sentences(draft, ranking.labels, ranking.scores))]
    edges = graph.vectors
    for _ in range(1, options.depth):
        above = levels[-1].ranking
        if options.knobs.hierarchy == "distinct":
            edges = _without_top_terms(edges, above)
        labels, parents = _split(graph, above.labels, options)
        if max(parents) < 0:
            break
        below = rank_within(edges, labels)
        levels.append(_Level(below, parents, _best_sentences(draft, labels, below.scores)))
    if options.knobs.hierarchy == "summaries":
        for child, parent in pairwise(reversed(levels)):
            _summarize_summaries(draft, parent, child)

    themes: list[Theme] = []
    ids: list[int] = []
    for level in levels:
        ids = _report(draft, level, ids, ranking.scores, phrases, themes)
    return themes


def _best_sentences(draft: Draft, labels: Ints, scores: Floats) -> list[list[int]]:
    """For each cluster, the highest scores among those that read best, with no text twice."""
    count, text = draft.options.knobs.theme_sentences, draft.graph.text
    order = np.lexsort((-scores, draft.grades, labels))
    bounds = [0, *np.bincount(labels).cumsum().tolist()]
    best = []
    for start, end in pairwise(bounds):
        rows: dict[str, int] = {}
        for row in order[start : min(end, start + 4 * count)].tolist():
            if len(rows) < count and (not rows or draft.grades[row] < BOILERPLATE):
                rows.setdefault(text(row), row)
        best.append(sorted(rows.values()))
    return best


def _split(graph: Graph, labels: Ints, options: "Options") -> tuple[Ints, list[int]]:
    """Clusters each theme again, into about half the square root of its size."""
    whole = Passages.of(graph)
    finer = np.empty_like(labels)
    parents: list[int] = []
    for label, rows in enumerate(members_of(labels)):
        count = (
            min(max(math.isqrt(len(rows)) // 2, 2), _MOST_CHILDREN) if len(rows) >= _SMALLEST_PARENT else 1
        )
        text = whole.take(rows)
        text.passage = np.concatenate(([0], ((np.diff(rows) > 1) | (np.diff(text.passage) > 0)).cumsum()))
        parts = find_themes(text, count, str(options.clusterer), options.knobs)
        finer[rows] = parts + len(parents)
        parents += [label] * (int(parts.max()) + 1) if parts.any() else [-1]
    return finer, parents


def _without_top_terms(edges: Matrix, above: Ranking) -> Matrix:
    blocks, clusters, _ = edges.in_blocks(above.labels)
    saliency = sums(blocks.columns, above.support, blocks.width).round(9)
    return edges.with_values(edges.values * (places_within(clusters, saliency) >= _TOP_TERMS)[blocks.columns])


def _summarize_summaries(draft: Draft, parent: _Level, child: _Level) -> None:
    """A theme that has sub-themes is summarized from their summaries alone."""
    vectors, labels = draft.graph.vectors, parent.ranking.labels
    offered = np.zeros(len(labels), dtype=bool)
    offered[[row for rows in child.shown for row in rows]] = True
    scores = rank_within(vectors.entries(offered[vectors.rows]), labels).scores
    rows = offered.nonzero()[0]
    kept = rows[
        places_within(labels[rows], scores[rows] - draft.grades[rows]) < draft.options.knobs.theme_sentences
    ]
    for label in set(child.parents) - {-1}:
        parent.shown[label] = kept[labels[kept] == label].tolist()


def _report(
    draft: Draft,
    level: _Level,
    above: list[int],
    scores: Floats,
    phrases: Phrases | None,
    themes: list[Theme],
) -> list[int]:
    """Adds a level's themes, and gives each cluster's id. A theme's weight is its share of all the scores."""
    graph, labels = draft.graph, level.ranking.labels
    sizes = np.bincount(labels).tolist()
    shares = scores if scores.any() else np.ones(len(scores))
    weights = divide(sums(labels, shares, len(sizes)), shares.sum()).round(6).tolist()
    count = min(_KEYPHRASES, draft.options.keyphrases)
    keyphrases = best_phrases(graph, phrases, labels, level.ranking.support, count) if phrases else [[] for _ in sizes]
    members: list[list[Member]] = [[] for _ in sizes]
    if draft.options.explain:
        names = [article.document.id for article in graph.articles]
        columns = (labels, graph.doc, graph.index, level.ranking.scores.round(6))
        for label, doc, index, score in zip(*(column.tolist() for column in columns), strict=True):
            members[label].append(Member(names[doc], index, score))
    ids = []
    for label, size in enumerate(sizes):
        ids.append(len(themes))
        if not above or level.parents[label] >= 0:
            parent = above[level.parents[label]] if above else None
            summary = " ".join(map(graph.text, level.shown[label]))
            themes.append(
                Theme(ids[-1], parent, size, weights[label], keyphrases[label], summary, members[label])
            )
    return ids

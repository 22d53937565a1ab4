"""The themes of a summary row, and the keyphrases."""

import numpy as np

from beamsum.core.keyphrases import choose_keyphrases, find_phrases
from beamsum.core.methods import Options
from beamsum.core.numerics import Floats, sums
from beamsum.core.ranking import Ranking
from beamsum.core.selection import Draft
from beamsum.core.themes import Level, build_levels
from beamsum.schemas import Keyphrase, Member, Theme


def describe_themes(draft: Draft, ranking: Ranking, options: Options) -> tuple[list[Keyphrase], list[Theme]]:
    """The group's keyphrases, and its themes: the top level, whose ids are the labels, then each deeper."""
    graph, count = draft.graph, options.keyphrases
    levels = build_levels(draft, ranking, options)
    if count:
        phrases = find_phrases(graph, draft.knobs.tuning)
        keyphrases = [
            choose_keyphrases(graph, phrases, level.ranking, count, draft.knobs.tuning) for level in levels
        ]
    else:
        keyphrases = [([], [[] for _ in level.shown]) for level in levels]

    themes: list[Theme] = []
    above: list[int] = []
    for level, (_, of_themes) in zip(levels, keyphrases, strict=True):
        ids = []
        sizes = np.bincount(level.ranking.labels).tolist()
        details = zip(
            sizes,
            _weights(level, ranking.scores),
            of_themes,
            _members(draft, level, options.explain),
            strict=True,
        )
        for label, (size, weight, own, members) in enumerate(details):
            ids.append(len(themes))
            if not above or level.parents[label] >= 0:
                parent = above[level.parents[label]] if above else None
                summary = " ".join(map(graph.labelled, level.shown[label]))
                themes.append(Theme(ids[-1], parent, size, weight, own, summary, members))
        above = ids
    return keyphrases[0][0], themes


def _weights(level: Level, scores: Floats) -> list[float]:
    """Each theme's share of all the scores."""
    totals = sums(level.ranking.labels, scores + 1e-12, len(level.shown)).tolist()
    whole = sum(totals)
    return [round(total / whole, 6) for total in totals]


def _members(draft: Draft, level: Level, explain: bool) -> list[list[Member]]:
    members: list[list[Member]] = [[] for _ in level.shown]
    if explain:
        graph = draft.graph
        names = [article.document.id for article in graph.articles]
        columns = (level.ranking.labels, graph.doc, graph.index, level.ranking.scores.round(6))
        for label, doc, index, score in zip(*(column.tolist() for column in columns), strict=True):
            members[label].append(Member(names[doc], index, score))
    return members

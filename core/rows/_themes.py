"""The themes and the keyphrases of a batch's rows."""

import numpy as np

from beamsum.core.keyphrases import Phrases, choose_keyphrases
from beamsum.core.matrices import Batch
from beamsum.core.methods import Options
from beamsum.core.numerics import Floats, sums
from beamsum.core.settings import Knobs
from beamsum.core.themes import Level
from beamsum.schemas import Keyphrase, Member, Theme

_FEWEST_PHRASES, _MOST_PHRASES = 3, 5  # of a theme
_SENTENCES_PER_PHRASE = 3  # between those limits
_DIGITS = 6
_LEAST_SCORE = 1e-12  # in case every score is zero


def describe_themes(
    batch: Batch,
    levels: list[Level],
    phrases: Phrases | None,
    of_groups: list[list[Keyphrase]],
    knobs: Knobs,
    options: Options,
) -> list[list[Theme]]:
    """Gives each group's themes: the top level, whose ids are the labels, then each deeper.

    `of_groups` has the groups' own keyphrases.
    """
    themes: list[list[Theme]] = [[] for _ in batch.starts]
    above: list[int] = []
    for level in levels:
        ids = []
        details = zip(
            level.groups.tolist(),
            np.bincount(level.ranking.labels).tolist(),
            _weights(level, levels[0].ranking.scores),
            _keyphrases(batch, level, phrases, of_groups, knobs, options.keyphrases),
            _members(batch, level, options.explain),
            strict=True,
        )
        for label, (group, size, weight, keyphrases, members) in enumerate(details):
            ids.append(len(themes[group]))
            if not above or level.parents[label] >= 0:
                parent = above[level.parents[label]] if above else None
                summary = " ".join([batch.label(row) + batch.text(row) for row in level.shown[label]])
                themes[group].append(Theme(ids[-1], parent, size, weight, keyphrases, summary, members))
        above = ids
    return themes


def _weights(level: Level, scores: Floats) -> list[float]:
    """Each theme's share of its group's scores."""
    totals = sums(level.ranking.labels, scores + _LEAST_SCORE, len(level.groups))
    return list((totals / sums(level.groups, totals, 0)[level.groups]).round(_DIGITS).tolist())


def _keyphrases(
    batch: Batch,
    level: Level,
    phrases: Phrases | None,
    of_groups: list[list[Keyphrase]],
    knobs: Knobs,
    most: int,
) -> list[list[Keyphrase]]:
    """A theme that is all of its group takes the group's first."""
    labels, support = level.ranking.labels, level.ranking.support
    by_size = np.maximum(np.bincount(labels) // _SENTENCES_PER_PHRASE, _FEWEST_PHRASES)
    counts, is_part = (
        np.minimum(by_size, min(_MOST_PHRASES, most)),
        np.bincount(level.groups)[level.groups] > 1,
    )
    chosen = [
        of_groups[group][:count] for group, count in zip(level.groups.tolist(), counts.tolist(), strict=True)
    ]
    if phrases is None or len(chosen) == len(of_groups):
        return chosen
    own = choose_keyphrases(batch, phrases, support, labels, counts * is_part, knobs.tuning.keyphrases)
    return [own[theme] if is_own else chosen[theme] for theme, is_own in enumerate(is_part.tolist())]


def _members(batch: Batch, level: Level, explain: bool) -> list[list[Member]]:
    members: list[list[Member]] = [[] for _ in level.shown]
    if explain:
        labels, scores = level.ranking.labels.tolist(), level.ranking.scores.round(_DIGITS).tolist()
        for label, (article, index), score in zip(labels, batch.sources, scores, strict=True):
            members[label].append(Member(article.document.id, index, score))
    return members

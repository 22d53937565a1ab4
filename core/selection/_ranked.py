"""The papers' two ways to choose sentences, one at a time."""

import numpy as np

from beamsum.core.numerics import best_first, places_within
from beamsum.core.ranking import Ranking
from beamsum.core.selection._draft import Draft
from beamsum.core.text import STANDS_ALONE


def by_score(draft: Draft, ranking: Ranking) -> None:
    """Cai et al., section 3.5: the best sentences that are not too like one already chosen."""
    draft.fill(filter(draft.reads_well, best_first(ranking.scores).tolist()))


def by_turns(draft: Draft, ranking: Ranking) -> None:
    """Each theme's best sentence, then each one's second, and so on.

    The largest theme goes first (Cai et al., section 4.1), or under a query the one with the best sentence.
    """
    labels, scores = ranking.labels, ranking.scores
    turns = places_within(labels, np.where(draft.grades == STANDS_ALONE, scores, -1))
    precedence = np.bincount(labels)[labels] if draft.graph.query is None else scores
    draft.fill(filter(draft.reads_well, np.lexsort((-precedence, turns)).tolist()))

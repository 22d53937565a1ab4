"""A score for every sentence."""

from beamsum.core.ranking._baselines import lead, lexrank
from beamsum.core.ranking._bitype import cluster_hits, global_rank, local_rank
from beamsum.core.ranking._given import from_scores
from beamsum.core.ranking._mutual import mutual, rank_within
from beamsum.core.ranking._ranking import Ranking
from beamsum.core.ranking._reinforced import reinforced
from beamsum.core.ranking._salience import salience

__all__ = [
    "Ranking",
    "cluster_hits",
    "from_scores",
    "global_rank",
    "lead",
    "lexrank",
    "local_rank",
    "mutual",
    "rank_within",
    "reinforced",
    "salience",
]

"""Every method: a clusterer, a ranker and a selector."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from beamsum.core import briefing, ranking, selection
from beamsum.core.matrices import Graph
from beamsum.core.numerics import Ints
from beamsum.core.ranking import Ranking
from beamsum.core.selection import Draft
from beamsum.core.settings import Knobs


@dataclass(frozen=True)
class Method:
    """`knobs` are those that it takes beyond the common ones. `literal` has the paper's own settings.

    The summary of a method that `composes` is final: it is neither filled up nor mended afterwards.
    """

    clusterer: str
    rank: Callable[[Graph, Ints, Knobs], Ranking]
    select: Callable[[Draft, Ranking], None]
    knobs: tuple[str, ...] = ()
    defaults: dict[str, Any] = field(default_factory=dict)
    literal: dict[str, Any] = field(default_factory=dict)
    literal_clusterer: str | None = None
    composes: bool = False


COMMON_KNOBS = (
    *("stemmer", "unit", "terms", "redundancy", "rewordings", "readable"),
    *("hierarchy", "theme_sentences", "theme_share"),
)
SPECTRAL_KNOBS = ("alpha", "link_span")

_WEIGHTED = ("weights", "sentence_weight", "term_weight", "bonus_words", "literal")
_PAPERS = {"stemmer": "porter", "sentence_weight": "length-position", "redundancy": 0.7}
_ZHA_LITERAL = {"weights": "count", "sentence_weight": "printed", "redundancy": 1.0, "readable": False}
_CAI = _PAPERS | {"weights": "count", "alpha": 0.0}
_CAI_LITERAL = {"weights": "count", "sentence_weight": "none", "redundancy": 0.7, "readable": False}


def _cai(clusterer: str, rank: Any, select: Any, *knobs: str) -> Method:
    return Method(clusterer, rank, select, (*_WEIGHTED, *knobs), _CAI, _CAI_LITERAL, "kmeans")


METHODS = {
    "coverage": Method("segments", ranking.salience, selection.cover),
    "briefing": Method("segments", ranking.salience, briefing.brief, composes=True),
    "reinforced": _cai("spectral", ranking.reinforced, selection.by_score, "lambda", "rounds", "term_links"),
    "mutual": Method("spectral", ranking.mutual, selection.by_turns, _WEIGHTED, _PAPERS, _ZHA_LITERAL),
    "global-rank": _cai("kmeans", ranking.global_rank, selection.by_score, "lambda", "term_links"),
    "local-rank": _cai("kmeans", ranking.local_rank, selection.by_turns, "lambda"),
    "cluster-hits": _cai("kmeans", ranking.cluster_hits, selection.by_score),
    "lexrank": Method("segments", ranking.lexrank, selection.by_score),
    "lead": Method("segments", ranking.lead, selection.by_score, defaults={"redundancy": 1.0}),
}

"""Every method: a clusterer, a ranker and a selector."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

from beamsum.core.numerics import Ints
from beamsum.core.summary._briefing import brief
from beamsum.core.summary._cai import cluster_hits, global_rank, local_rank, reinforced
from beamsum.core.summary._coverage import cover
from beamsum.core.summary._draft import Draft, by_score, by_turns
from beamsum.core.summary._knobs import Knobs
from beamsum.core.summary._ranking import Ranking, lead, lexrank, mutual, salience
from beamsum.core.text import Graph

# Each takes the groups of one batch.
Ranker = Callable[[list[Graph], list[Ints], Knobs], list[Ranking]]
Selector = Callable[[list[Draft], list[Ranking]], None]


@dataclass(frozen=True)
class Method:
    """`knobs` are those that it takes beyond the common ones. `literal` has the paper's own settings.

    The summary of a method that `composes` is final: it is neither filled up nor mended afterwards.
    One that `needs_themes` ranks or selects by them.
    """

    clusterer: str
    rank: Ranker
    select: Selector
    knobs: tuple[str, ...] = ()
    defaults: dict[str, Any] = field(default_factory=dict)
    literal: dict[str, Any] = field(default_factory=dict)
    literal_clusterer: str | None = None
    composes: bool = False
    needs_themes: bool = False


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


def _each(rank: Callable[[Graph, Ints, Knobs], Ranking]) -> Ranker:
    return lambda graphs, labels, knobs: list(map(rank, graphs, labels, repeat(knobs)))


def _cai(clusterer: str, rank: Any, select: Selector, *knobs: str) -> Method:
    knobs = (*_WEIGHTED, *knobs)
    return Method(clusterer, _each(rank), select, knobs, _CAI, _CAI_LITERAL, "kmeans", needs_themes=True)


METHODS = {
    "coverage": Method("segments", salience, cover),
    "briefing": Method("segments", salience, brief, composes=True),
    "reinforced": _cai("spectral", reinforced, by_score, "lambda", "rounds", "term_links"),
    "mutual": Method(
        "spectral", _each(mutual), by_turns, _WEIGHTED, _PAPERS, _ZHA_LITERAL, needs_themes=True
    ),
    "global-rank": _cai("kmeans", global_rank, by_score, "lambda", "term_links"),
    "local-rank": _cai("kmeans", local_rank, by_turns, "lambda"),
    "cluster-hits": _cai("kmeans", cluster_hits, by_score),
    "lexrank": Method("segments", _each(lexrank), by_score),
    "lead": Method("segments", _each(lead), by_score, defaults={"redundancy": 1.0}),
}

"""What every ranker gives, and the iteration that most of them use."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from beamsum.core.matrices import Graph
from beamsum.core.numerics import Floats, Ints, scaled
from beamsum.schemas import Round

_TOLERANCE = 1e-7  # an iteration ends when no value moves by more than this share of the largest
_MOST_STEPS = 100


@dataclass(eq=False)
class Ranking:
    """Holds each sentence's theme and score. The highest score is 1.

    `support` has, for each entry of the graph's matrix, what its sentence adds to its term's saliency.
    """

    labels: Ints
    scores: Floats
    support: Floats
    trace: list[Round] = field(default_factory=list)

    @classmethod
    def of(cls, graph: Graph, labels: Ints, scores: Floats, trace: list[Round] | None = None) -> "Ranking":
        """Makes a ranking from sentence scores. A sentence supports its terms by their tf-idf weights."""
        scores = scaled(scores)
        return cls(labels, scores, graph.vectors.values * scores[graph.vectors.rows], trace or [])

    @classmethod
    def joined(cls, rankings: list["Ranking"]) -> "Ranking":
        """Puts those of a batch's groups end to end. Each keeps its labels."""
        parts = zip(*((each.labels, each.scores, each.support) for each in rankings), strict=True)
        labels, scores, support = map(np.concatenate, parts)
        return cls(labels, scores, support)


def fixed_point(step: Callable[[Floats], Floats], start: Floats) -> Floats:
    """Repeats `step` until it changes next to nothing, or `_MOST_STEPS` times."""
    current = start
    for _ in range(_MOST_STEPS):
        before, current = current, step(current)
        if np.abs(current - before).max(initial=0) <= _TOLERANCE * current.max(initial=0):
            break
    return current

"""Finds the sentences of a story that are on the same fact as a given one."""

import numpy as np

from beamsum.core.matrices import Graph
from beamsum.core.numerics import Bools, Ints

# A sentence is on the same fact if it has these parts of the given one's terms, and they of its own.
_OF_GIVEN, _OF_OWN, _FEWEST_SHARED = 0.6, 0.4, 2
_MOST = 12  # so that a large story takes a bounded number of comparisons


class Alike:
    """`times` has each sentence's time, and `usable` says which sentences may be found."""

    def __init__(self, graph: Graph, times: list[str | None], usable: Bools) -> None:
        self._has = graph.vectors.with_values(np.ones(len(graph.vectors.values)))
        self._sizes = np.bincount(self._has.rows, minlength=self._has.height)
        self._times = times
        self._usable = usable

    def to_row(self, row: int) -> list[int]:
        """Those like one of the story's sentences, which is among them."""
        return self.to_terms(self._has.columns[self._has.rows == row])

    def to_terms(self, columns: Ints) -> list[int]:
        """Those like a sentence with these terms: the latest first, and among equals the nearest."""
        wanted = np.zeros(self._has.width)
        wanted[columns] = 1
        shared = self._has.times(wanted)
        least = np.maximum(max(_OF_GIVEN * len(columns), _FEWEST_SHARED), _OF_OWN * self._sizes)
        rows: list[int] = ((shared >= least) & self._usable).nonzero()[0].tolist()
        rows.sort(key=lambda row: (self._times[row] or "", shared[row] / self._sizes[row]), reverse=True)
        return rows[:_MOST]

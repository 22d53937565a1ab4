"""Whether a sentence says what another has said (Cai et al., section 3.5)."""

import re
from collections import defaultdict, deque
from functools import partial

from beamsum.core.matrices import Graph
from beamsum.core.numerics import Floats, Ints
from beamsum.core.settings import Knobs
from beamsum.core.text import fold_word

# A repeat shares rare terms with its original, so the list for a common term can be cut short.
_KEPT_PER_TERM = 32
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class Repeats:
    """Contains each row that repeats an added or a told sentence. A check takes a bounded time."""

    def __init__(self, graph: Graph, knobs: Knobs, told: tuple[str, ...]) -> None:
        self._graph = graph
        self._threshold = knobs.redundancy
        self._told_threshold = knobs.tuning.repeats.told_cosine
        self._vector_of = graph.vectors.by_rows()
        self._chosen = _Index()
        self._texts = {_folded(text) for text in told}
        self._told = _Index()
        self._numbers = {number for text in told for number in _NUMBER.findall(text)}
        if told:
            vector_of = graph.vectorize(told).by_rows()
            for row in range(len(told)):
                self._told.add(row, _entries(*vector_of(row)))

    def add(self, row: int) -> None:
        self._texts.add(_folded(self._graph.text(row)))
        self._chosen.add(row, _entries(*self._vector_of(row)))

    def __contains__(self, row: int) -> bool:
        text = self._graph.text(row)
        if _folded(text) in self._texts:
            return True
        entries = _entries(*self._vector_of(row))
        if self._chosen.closest(entries) >= self._threshold:
            return True
        # A known sentence with a new figure in it is news.
        is_known = self._told.closest(entries) >= self._told_threshold
        return is_known and self._numbers.issuperset(_NUMBER.findall(text))


class _Index:
    """For each term, the latest rows that have it and its weight in each."""

    def __init__(self) -> None:
        self._uses: defaultdict[int, deque[tuple[int, float]]] = defaultdict(
            partial(deque, maxlen=_KEPT_PER_TERM)
        )

    def add(self, row: int, entries: list[tuple[int, float]]) -> None:
        for column, value in entries:
            self._uses[column].append((row, value))

    def closest(self, entries: list[tuple[int, float]]) -> float:
        """The highest cosine with any row, or -1 if none shares a term."""
        cosines: defaultdict[int, float] = defaultdict(float)
        for column, value in entries:
            for row, other in self._uses.get(column, ()):
                cosines[row] += value * other
        return round(max(cosines.values(), default=-1.0), 9)


def _entries(columns: Ints, values: Floats) -> list[tuple[int, float]]:
    return list(zip(columns.tolist(), values.tolist(), strict=True))


def _folded(text: str) -> str:
    return fold_word(" ".join(text.split()))

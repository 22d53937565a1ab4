"""Whether a sentence says what another has said (Cai et al., section 3.5)."""

from collections import defaultdict, deque
from collections.abc import Sequence
from functools import partial

from beamsum.core.claims import Change, Claim, change_between
from beamsum.core.matrices import Graph
from beamsum.core.meaning import repeats_in_other_words, was_told_in_other_words
from beamsum.core.numerics import Floats, Ints
from beamsum.core.settings import Knobs
from beamsum.core.text import fold_word

# A repeat shares rare terms with its original, so the list for a common term can be cut short.
_KEPT_PER_TERM = 32


class Repeats:
    """Contains each row that repeats an added or a told sentence. A check takes a bounded time."""

    def __init__(self, graph: Graph, knobs: Knobs, told: tuple[str, ...]) -> None:
        self._graph = graph
        self._threshold = knobs.redundancy
        self._told_threshold = knobs.tuning.repeats.told_cosine
        self._vector_of = graph.vectors.by_rows()
        self._chosen = _Index()
        self._chosen_texts: list[str] = []
        self._texts = {_folded(text) for text in told}
        self._told_texts = frozenset(self._texts)
        self._told = told
        self._told_index = _Index()
        self._told_claims: dict[int, Claim] = {}
        if told:
            vector_of = graph.vectorize(told).by_rows()
            for row in range(len(told)):
                self._told_index.add(row, _entries(*vector_of(row)))

    def add(self, row: int) -> None:
        self._texts.add(_folded(self._graph.text(row)))
        self._chosen.add(row, _entries(*self._vector_of(row)))
        self._chosen_texts.append(self._graph.text(row))

    def __contains__(self, row: int) -> bool:
        if _folded(self._graph.text(row)) in self._texts:
            return True
        return (
            bool(self._chosen.alike(_entries(*self._vector_of(row)), self._threshold))
            or (self._threshold < 1 and rewords(self._graph, row, self._chosen_texts))
            or self.was_told(row)
        )

    def was_told(self, row: int) -> bool:
        """Whether it retells a told sentence, and none that was told since then says otherwise."""
        if not self._told:
            return False
        text, language = self._graph.text(row), self._graph.language
        if _folded(text) in self._told_texts:
            return True
        if alike := self._told_index.alike(_entries(*self._vector_of(row)), self._told_threshold):
            claim = Claim(text, language)
            for place in sorted(alike, reverse=True):
                if place not in self._told_claims:
                    self._told_claims[place] = Claim(self._told[place], language)
                change = change_between(self._told_claims[place], claim)
                if change in (Change.NONE, Change.CORRECTION):
                    return change is Change.NONE
        meanings = self._graph.meanings
        return meanings is not None and was_told_in_other_words(text, self._told, language, meanings)


def rewords(graph: Graph, row: int, texts: Sequence[str]) -> bool:
    """Whether a model shows that a sentence says in other words what one of these texts does."""
    meanings = graph.meanings
    return meanings is not None and repeats_in_other_words(graph.text(row), texts, graph.language, meanings)


class _Index:
    """For each term, the latest rows that have it and its weight in each."""

    def __init__(self) -> None:
        self._uses: defaultdict[int, deque[tuple[int, float]]] = defaultdict(
            partial(deque, maxlen=_KEPT_PER_TERM)
        )

    def add(self, row: int, entries: list[tuple[int, float]]) -> None:
        for column, value in entries:
            self._uses[column].append((row, value))

    def alike(self, entries: list[tuple[int, float]], least: float) -> list[int]:
        """The rows that share a term with these entries, and have at least this cosine with them."""
        cosines: defaultdict[int, float] = defaultdict(float)
        for column, value in entries:
            for row, other in self._uses.get(column, ()):
                cosines[row] += value * other
        return [row for row, cosine in cosines.items() if round(cosine, 9) >= least]


def _entries(columns: Ints, values: Floats) -> list[tuple[int, float]]:
    return list(zip(columns.tolist(), values.tolist(), strict=True))


def _folded(text: str) -> str:
    return fold_word(" ".join(text.split()))

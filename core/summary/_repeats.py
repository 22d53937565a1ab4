"""Whether a sentence says what another has said (Cai et al., section 3.5)."""

from collections import defaultdict, deque
from functools import cache, cached_property, partial
from itertools import permutations

import numpy as np

from beamsum.core.genres import RepeatTuning, genre_of_group
from beamsum.core.inputs import time_of
from beamsum.core.numerics import DIGITS, Floats, Ints, Matrix, earlier_entries, kernel, rounded
from beamsum.core.summary._by_meaning import repeats_in_other_words, was_told_in_other_words
from beamsum.core.summary._knobs import Knobs
from beamsum.core.text import PERSONAL, Batch, Change, Claim, Comparison, Graph, fold_word

# A repeat shares rare terms with its original, so the list for a common term can be cut short.
_KEPT_PER_TERM = 32
_MOST_COMPARED = 8  # like sentences, the nearest, so that a thousand of one template take a bounded time each


class Repeats:
    """Contains each row that repeats an added or a told sentence. A check takes a bounded time.

    A cosine only finds the like sentences. Their words decide, except in the papers' literal forms.
    """

    def __init__(self, graph: Graph, knobs: Knobs, told: tuple[str, ...]) -> None:
        self._graph, self._knobs, self._told = graph, knobs, told
        self._vector_of = graph.vectors.by_rows()
        self.claim_of = cache(partial(Claim, language=graph.language))
        self._asked = Claim(graph.query_text, graph.language).terms if graph.query_text else frozenset()
        self._meanings = graph.meanings if knobs.rewordings == "skip" else None
        self._embedded: list[int] = []  # the added rows that the model has given a vector
        self._comparisons: dict[tuple[int, int], Comparison] = {}
        self._told_texts = frozenset(map(_folded, told))
        self._texts = set(self._told_texts)
        self._chosen, self._told_index = _Index(), _Index()
        if told:
            vector_of = graph.vectorize(told).by_rows()
            for place in range(len(told)):
                self._told_index.add(place, *vector_of(place))

    def add(self, row: int) -> None:
        self._texts.add(_folded(self._statement(row)))
        self._chosen.add(row, *self._vector_of(row))
        if self._is_embedded(row):
            self._embedded.append(row)

    def claim(self, row: int) -> Claim:
        return self.claim_of(self._statement(row))

    def compare(self, old: int, new: int) -> Comparison:
        if (old, new) not in self._comparisons:
            self._comparisons[old, new] = Comparison(self.claim(old), self.claim(new))
        return self._comparisons[old, new]

    def __contains__(self, row: int) -> bool:
        if _folded(self._statement(row)) in self._texts:
            return True
        alike = self._nearest(row, self._knobs.redundancy) + self._reworded(row)
        return not all(self.contrast(other, row) for other in alike) or self.was_told(row)

    def _nearest(self, row: int, least: float) -> list[int]:
        return self._chosen.alike(*self._vector_of(row), least)[:_MOST_COMPARED]

    def contrast(self, row: int, other: int) -> bool:
        """Whether two sentences state different facts in like words, and so neither repeats the other."""
        if self._knobs.literal:
            return False
        forth, back = self.compare(row, other), self.compare(other, row)
        if not (forth.contrasts or (self._answers_more(forth) and self._answers_more(back))):
            return False
        return not (self.amends(row, other) or self.amends(other, row))

    def _answers_more(self, comparison: Comparison) -> bool:
        """Whether the new sentence has a fact on a part of the query that the old one does not touch."""
        return bool(self._asked & comparison.gained) and comparison.adds_a_fact

    @cached_property
    def times(self) -> list[str | None]:
        """When each sentence was written, as far as is known."""
        by_article = [time_of(article.document) for article in self._graph.articles]
        return [by_article[doc] for doc in self._graph.doc.tolist()]

    def is_later(self, row: int, other: int) -> bool:
        time, other_time = self.times[row], self.times[other]
        return time is not None and other_time is not None and time > other_time

    def amends(self, row: int, other: int) -> bool:
        """Whether a sentence brings an earlier one up to date. Reviews do not: each is its writer's own."""
        return (
            self.is_later(row, other)
            and self.compare(other, row).amends
            and not genre_of_group(self._graph.articles).by_consensus
        )

    def is_another_fact(self, row: int) -> bool:
        """Whether it is like some added sentences, but has a fact that none of those has."""
        if self._knobs.literal or _folded(self._statement(row)) in self._texts:
            return False
        alike = self._passed_over_for(row)
        return (
            bool(alike)
            and all(self.compare(other, row).adds_a_fact for other in alike)
            and not any(self.amends(other, row) for other in alike)
            and not self.was_told(row)
        )

    def _passed_over_for(self, row: int) -> list[int]:
        """The added rows that are like it by any measure."""
        graph, knobs = self._graph, self._knobs
        nearest = self._nearest(row, min(knobs.tuning.repeats.other_fact_cosine, knobs.redundancy))
        rows = sorted([*nearest, row])
        pairs = like_pairs(graph.batch, knobs, graph.start + np.array(rows)) if nearest else []
        alike = {rows[place] for pair in pairs if row in (rows[pair[0]], rows[pair[1]]) for place in pair}
        passed_over = [other for other in nearest if other in alike or self.contrast(other, row)]
        return passed_over + self._reworded(row)

    def _reworded(self, row: int) -> list[int]:
        """The added rows that a model shows to say the same in other words."""
        return [other for other in self._embedded if self.rewords(row, other)]

    def _is_embedded(self, row: int) -> bool:
        return self._meanings is not None and self._graph.text(row) in self._meanings.vectors

    def reworded_pairs(self, rows: Ints) -> list[tuple[int, int]]:
        """The places of each two of these rows of a batch that are this group's, and are rewordings."""
        own = (rows - self._graph.start).tolist()
        places = [
            at for at, row in enumerate(own) if 0 <= row < len(self._graph.words) and self._is_embedded(row)
        ]
        return [(a, b) for a, b in permutations(places, 2) if self.rewords(own[a], own[b])]

    def rewords(self, row: int, other: int) -> bool:
        """Whether the model shows that a sentence says in other words what another does."""
        if self._meanings is None or self._knobs.redundancy >= 1:
            return False
        graph = self._graph
        return repeats_in_other_words(graph.text(row), graph.text(other), graph.language, self._meanings)

    def _statement(self, row: int) -> str:
        """A sentence, with its speaker if that is whom it is about."""
        graph = self._graph
        is_personal = graph.speaker(row) and (graph.lexicon.tokenize([graph.text(row)]) & PERSONAL).any()
        return graph.labelled(row) if is_personal else graph.text(row)

    def was_told(self, row: int) -> bool:
        """Whether it retells a told sentence, and none that was told since then says otherwise."""
        if not self._told:
            return False
        text, language, meanings = self._graph.text(row), self._graph.language, self._meanings
        if _folded(text) in self._told_texts:
            return True
        alike = self._told_index.alike(*self._vector_of(row), self._knobs.tuning.repeats.told_cosine)
        for place in sorted(alike, reverse=True):
            change = Comparison(self.claim_of(self._told[place]), self.claim_of(text)).change
            if change in (Change.NONE, Change.CORRECTION):
                return change is Change.NONE
        return meanings is not None and was_told_in_other_words(text, self._told, language, meanings)


def like_pairs(batch: Batch, knobs: Knobs, rows: Ints) -> list[tuple[int, int]]:
    """Gives the places of each two of these rows of a batch that share enough words, the earlier first."""
    found = _like_pairs(batch.vectors.take(rows), batch.doc[rows], knobs.redundancy, knobs.tuning.repeats)
    return [divmod(pair, len(rows)) for pair in found]


@kernel
def _like_pairs(vectors: Matrix, doc: Ints, threshold: float, tuning: RepeatTuning) -> list[int]:
    """Two are alike if their cosine is high. Between documents, which reword the same facts, less will do.

    A pair (a, b) is given as a * height + b.
    """
    rows, columns, values, height, _ = vectors
    cosines, shared, sizes = np.zeros(height), np.zeros(height), np.zeros(height)  # with the current row
    earlier, pairs, first = earlier_entries(columns), [], height
    for entry in range(len(rows)):
        b, other = rows[entry], earlier[entry]
        sizes[b] += 1
        while other >= 0:
            cosines[rows[other]] += values[entry] * values[other]
            shared[rows[other]] += 1
            first, other = min(first, rows[other]), earlier[other]
        if entry + 1 < len(rows) and rows[entry + 1] == b:
            continue
        for a in range(first, b):
            is_alike = shared[a] > 0 and rounded(cosines[a]) >= threshold
            if doc[a] != doc[b] and threshold < 1 and shared[a] >= tuning.rewording_terms:
                is_alike |= rounded(cosines[a]) >= tuning.rewording_cosine * threshold
                is_alike |= shared[a] >= tuning.rewording_overlap * threshold * min(sizes[a], sizes[b])
            if is_alike:
                pairs.append(a * height + b)
            cosines[a] = shared[a] = 0
        first = height
    return pairs


class _Index:
    """For each term, the latest rows that have it and its weight in each."""

    def __init__(self) -> None:
        self._uses: dict[int, deque[tuple[int, float]]] = defaultdict(partial(deque, maxlen=_KEPT_PER_TERM))

    def add(self, row: int, columns: Ints, values: Floats) -> None:
        for column, value in zip(columns.tolist(), values.tolist(), strict=True):
            self._uses[column].append((row, value))

    def alike(self, columns: Ints, values: Floats, least: float) -> list[int]:
        """The rows that share a term with this vector, and have at least this cosine: the nearest first."""
        cosines: defaultdict[int, float] = defaultdict(float)
        for column, value in zip(columns.tolist(), values.tolist(), strict=True):
            for row, other in self._uses.get(column, ()):
                cosines[row] += value * other
        ranked = sorted((-round(cosine, DIGITS), row) for row, cosine in cosines.items())
        return [row for negated, row in ranked if -negated >= least]


def _folded(text: str) -> str:
    return fold_word(" ".join(text.split()))

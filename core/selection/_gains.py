"""What each sentence of a batch would add to its group's summary."""

from typing import NamedTuple

import numpy as np

from beamsum.core.matrices import Graph, Matrix
from beamsum.core.numerics import Bools, Floats, Ints
from beamsum.core.selection._concepts import weigh_concepts
from beamsum.core.selection._draft import Draft


class Gains(NamedTuple):
    """A sentence gains its `scale` times the weight that its concepts have left, plus its `bonus`."""

    concepts: Matrix  # which sentence has which concept
    weights: Floats  # what each concept has left
    left_once_covered: float
    # For each sentence:
    scale: Floats
    bonus: Floats
    is_aside: Bools  # would be chosen only because it fits the last of the room

    def of_group(self, graph: Graph) -> "Gains":
        """Gives the rows of one group. The concepts and their weights stay those of the batch."""
        rows, concepts = graph.rows, self.concepts.take(np.arange(graph.start, graph.end))
        return self._replace(
            concepts=concepts, scale=self.scale[rows], bonus=self.bonus[rows], is_aside=self.is_aside[rows]
        )

    def of_all(self) -> Floats:
        """Gives every sentence's gain."""
        return self.concepts.times(self.weights) * self.scale + self.bonus

    def of_one(self, row: int, concepts: Ints) -> float:
        """Gives the gain of one sentence, whose concepts these are."""
        return float(self.weights[concepts].sum() * self.scale[row] + self.bonus[row])

    def mark_covered(self, concepts: Ints) -> None:
        """Lowers the weights of the concepts that a chosen sentence has."""
        self.weights[concepts] = np.floor(self.weights[concepts] * self.left_once_covered)


def find_gains(drafts: list[Draft], scores: Floats) -> Gains:
    """Works out each sentence's gain for an empty summary.

    The bonus favours a full budget, early sentences, and a few long sentences over many short ones.
    """
    graphs, budget, knobs = [draft.graph for draft in drafts], drafts[0].budget, drafts[0].knobs
    batch, tuning = graphs[0].batch, knobs.tuning.gains
    concepts, weights = weigh_concepts(
        graphs, scores, [draft.told for draft in drafts], knobs.tuning.concepts
    )
    scale, length = scores**tuning.score_power, batch.words + tuning.length_padding
    if budget.sentences:  # length costs nothing then, so the longest sentences would always win
        scale = scale / length**tuning.length_power
    from_concepts = concepts.times(weights) * scale
    density = from_concepts / length
    best_density = np.maximum(batch.highest(density), 1.0)

    has_query = np.array([graph.query is not None for graph in graphs])[batch.group]
    without_query = tuning.word_bonus + tuning.early_word_bonus / (1.0 + batch.position)
    by_word = np.where(has_query, tuning.query_word_bonus, without_query)
    bonus = 0.0 if budget.sentences else best_density * (batch.words * by_word - tuning.sentence_charge)

    is_slight = (density < tuning.aside_density * best_density) & (batch.words < tuning.aside_words)
    return Gains(
        concepts=concepts,
        weights=weights,
        left_once_covered=tuning.left_once_covered,
        scale=scale,
        bonus=np.maximum(bonus, 1.0 - from_concepts),  # every sentence starts with some gain
        is_aside=is_slight & np.array([draft.room_is_scarce for draft in drafts])[batch.group],
    )

"""What each sentence would add to a summary."""

from dataclasses import dataclass

import numpy as np

from beamsum.core.matrices import Matrix
from beamsum.core.numerics import Bools, Floats, Ints
from beamsum.core.selection._concepts import weigh_concepts
from beamsum.core.selection._draft import Draft


@dataclass(eq=False, slots=True)
class Gains:
    """A sentence gains its `scale` times the weight that its concepts have left, plus its `bonus`."""

    concepts: Matrix  # which sentence has which concept
    weights: Floats  # what each concept has left
    left_once_covered: float
    # For each sentence:
    scale: Floats
    bonus: Floats
    is_aside: Bools  # would be chosen only because it fits the last of the room

    def of_all(self) -> Floats:
        """Gives every sentence's gain."""
        return self.concepts.times(self.weights) * self.scale + self.bonus

    def of_one(self, row: int, concepts: Ints) -> float:
        """Gives the gain of one sentence, whose concepts these are."""
        return float(self.weights[concepts].sum() * self.scale[row] + self.bonus[row])

    def mark_covered(self, concepts: Ints) -> None:
        """Lowers the weights of the concepts that a chosen sentence has."""
        self.weights[concepts] = np.floor(self.weights[concepts] * self.left_once_covered)


def find_gains(draft: Draft, scores: Floats) -> Gains:
    """Works out each sentence's gain for an empty summary.

    The bonus favours a full budget, early sentences, and a few long sentences over many short ones.
    """
    graph, tuning = draft.graph, draft.knobs.tuning.gains
    concepts, weights = weigh_concepts(graph, scores, draft.told, draft.knobs.tuning.concepts)
    scale, length = scores**tuning.score_power, graph.words + tuning.length_padding
    if draft.budget.sentences:  # length costs nothing then, so the longest sentences would always win
        scale = scale / length**tuning.length_power
    from_concepts = concepts.times(weights) * scale
    density = from_concepts / length
    best_density = max(density.max(), 1.0)

    by_word: Floats | float = tuning.query_word_bonus
    if graph.query is None:
        by_word = tuning.word_bonus + tuning.early_word_bonus / (1.0 + graph.position)
    bonus = 0.0 if draft.budget.sentences else best_density * (graph.words * by_word - tuning.sentence_charge)

    is_slight = (density < tuning.aside_density * best_density) & (graph.words < tuning.aside_words)
    return Gains(
        concepts=concepts,
        weights=weights,
        left_once_covered=tuning.left_once_covered,
        scale=scale,
        bonus=np.maximum(bonus, 1.0 - from_concepts),  # every sentence starts with some gain
        is_aside=is_slight & draft.room_is_scarce,
    )

"""The vectors that a group has been given."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from beamsum.core.meaning._encoder import SCALE, Vectors, cosines
from beamsum.core.numerics import Floats


@dataclass(eq=False)
class Meanings:
    """Vectors by their text. Only texts that can change the result have one, and the others are like none."""

    opposites: Floats  # see `Encoder.opposites`
    vectors: dict[str, Vectors] = field(default_factory=dict)

    def lacking(self, texts: Iterable[str]) -> list[str]:
        return [text for text in texts if text not in self.vectors]

    def of(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, which is zero if it has no vector."""
        none = np.zeros(self.opposites.shape[1], np.int8)
        return np.array([self.vectors.get(text, none) for text in texts], np.int8).reshape(-1, len(none))

    def cosines(self, texts: Sequence[str], others: Sequence[str]) -> Floats:
        return cosines(self.of(texts), self.of(others))

    def turn_between(self, old: str, new: str) -> float:
        """How far one text lies from another in the direction of a reversal, at most."""
        before, after = self.of([old, new]) / SCALE
        return round(float(np.abs(self.opposites @ (after - before)).max()), 6)

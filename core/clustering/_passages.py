"""What a clusterer is given."""

from dataclasses import dataclass

from beamsum.core.matrices import Batch, Matrix
from beamsum.core.numerics import Bools, Ints
from beamsum.core.text import DEPENDENT, FRAGMENT


@dataclass(eq=False, slots=True)
class Passages:
    """Sentences in reading order. Only those of one passage are neighbours."""

    vectors: Matrix  # unit rows
    passage: Ints  # rising
    leans: Bools  # on the sentence before
    group: Ints  # rising. Each group is clustered apart

    @classmethod
    def of(cls, batch: Batch) -> "Passages":
        """Each document is a passage."""
        leans = (batch.grades == DEPENDENT) | (batch.grades == FRAGMENT)
        return cls(batch.vectors, batch.doc, leans, batch.group)

    def take(self, rows: Ints) -> "Passages":
        return Passages(self.vectors.take(rows), self.passage[rows], self.leans[rows], self.group[rows])

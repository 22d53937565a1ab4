"""What a clusterer is given."""

from dataclasses import dataclass

from beamsum.core.matrices import Graph, Matrix
from beamsum.core.numerics import Bools, Ints
from beamsum.core.text import DEPENDENT, FRAGMENT


@dataclass(eq=False, slots=True)
class Passages:
    """Sentences in reading order. Only those of one passage are neighbours."""

    vectors: Matrix  # unit rows, with the entries by column and then by row
    passage: Ints  # rising
    leans: Bools  # on the sentence before

    @classmethod
    def of(cls, graph: Graph) -> "Passages":
        """Each document is a passage."""
        return cls(graph.vectors, graph.doc, (graph.grades == DEPENDENT) | (graph.grades == FRAGMENT))

    def take(self, rows: Ints) -> "Passages":
        return Passages(self.vectors.take(rows), self.passage[rows], self.leans[rows])

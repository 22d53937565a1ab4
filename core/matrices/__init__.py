"""From a group's tokens to its graph of sentences and terms."""

from beamsum.core.matrices._graph import Graph, build_graph
from beamsum.core.matrices._matrix import Matrix

__all__ = ["Graph", "Matrix", "build_graph"]

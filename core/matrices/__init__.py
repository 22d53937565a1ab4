"""From a group's tokens to its graph of sentences and terms."""

from beamsum.core.matrices._graph import Graph, build_graph
from beamsum.core.matrices._matrix import Matrix
from beamsum.core.matrices._meaning import add_meanings, rows_for_query, term_links, terms_to_link
from beamsum.core.matrices._terms import without_stop_phrases

__all__ = [
    "Graph",
    "Matrix",
    "add_meanings",
    "build_graph",
    "rows_for_query",
    "term_links",
    "terms_to_link",
    "without_stop_phrases",
]

"""From a group's tokens to its graph of sentences and terms."""

from beamsum.core.matrices._batch import Batch, locate
from beamsum.core.matrices._graph import Graph, build_graphs, in_one_batch
from beamsum.core.matrices._matrix import Matrix, earlier_entries, overlaps, taken, tally
from beamsum.core.matrices._meaning import add_meanings, rows_for_query, term_links, terms_to_link
from beamsum.core.matrices._terms import without_stop_phrases

__all__ = [
    "Batch",
    "Graph",
    "Matrix",
    "add_meanings",
    "build_graphs",
    "earlier_entries",
    "in_one_batch",
    "locate",
    "overlaps",
    "rows_for_query",
    "taken",
    "tally",
    "term_links",
    "terms_to_link",
    "without_stop_phrases",
]

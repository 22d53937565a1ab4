"""The rounds of clustering. Each takes clusters under the bins of their uids, and gives lists to merge.

A sparse round:

    MeetInBlocks    each block gives the edges to its members' nearest neighbours
    Nearest         each cluster keeps its best edges from all its blocks
    SpreadLabels    labels spread along the best few, and cut the graph into pieces
    ToPieces        each cluster takes its edges to the bin of its piece
    Join            average link, within each bin
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import apache_beam as beam

from beamsum.core.news import (
    LINK,
    Cluster,
    FirstShared,
    join_block,
    join_by_edges,
    joining_edges,
    key_terms,
    keys_by_meaning_and_terms,
    link_similar,
    lowest_labels,
    most_shared,
    nearest_edges,
)
from beamsum.core.numerics import Ints
from beamsum.transforms.digest._bins import Bin, Exchange, bin_of, gather, scatter
from beamsum.transforms.digest._blocks import MeetInBlocks, can_link, distinct
from beamsum.transforms.digest._pieces import SpreadLabels, to_both_ends, to_nodes

# A label travels so many links, and one more at the start, so a piece has some 12 ** 4 clusters at most.
_HOPS = 3
_TOLD = 12  # neighbours, in each hop


@dataclass(kw_only=True, eq=False)
class SparseRound(beam.PTransform):
    """Joins clusters by the edges to their nearest neighbours, which they meet under so many `keys`."""

    threshold: float
    keys: int

    def expand(self, clusters: beam.PCollection[Any]) -> beam.PCollection[Any]:
        link = partial(_link, threshold=self.threshold)
        edges = (
            clusters
            | MeetInBlocks(keys_of=_meanings_and_terms, choose=FirstShared(self.keys), meet=link)
            | "Nearest" >> Exchange(_nearest)
        )
        heard = (
            edges | "Joining" >> beam.FlatMap(_joining, self.threshold) | SpreadLabels(hops=_HOPS, most=_TOLD)
        )
        return (
            {"clusters": clusters, "edges": edges, "heard": heard}
            | "ToPieces" >> Exchange(_to_pieces)
            | "Join" >> Exchange(_join_pieces, self.threshold)
        )


@dataclass(kw_only=True, eq=False)
class DenseRound(beam.PTransform):
    """Joins clusters by every pair within disjoint blocks."""

    threshold: float

    def expand(self, clusters: beam.PCollection[Any]) -> beam.PCollection[Any]:
        join = partial(_join_blocks, threshold=self.threshold)
        return clusters | MeetInBlocks(keys_of=_terms, choose=most_shared, meet=join, keep_alone=True)


def _meanings_and_terms(cluster: Cluster) -> Ints:
    return keys_by_meaning_and_terms(cluster.vector)


def _terms(cluster: Cluster) -> Ints:
    return key_terms(cluster.vector)


def _link(own: Bin, blocks: list[list[Cluster]], threshold: float) -> Iterator[tuple[Bin, bytes]]:
    return to_nodes(link_similar([block for block in blocks if can_link(block)], threshold), own[1])


def _nearest(home: Bin, letters: Iterable[bytes]) -> Iterator[tuple[Bin, bytes]]:
    yield home, nearest_edges(gather(letters, LINK)).tobytes()


def _joining(nearest: Any, threshold: float) -> Iterator[tuple[Bin, bytes]]:
    home, edges = nearest
    return to_both_ends(joining_edges(gather([edges], LINK), threshold), home[1])


def _to_pieces(home: Bin, mail: dict[str, Any]) -> Iterator[tuple[Bin, Any]]:
    """Gives clusters, and letters of edges."""
    labels, edges = lowest_labels(gather(mail["heard"], LINK)), gather(mail["edges"], LINK)
    for cluster in distinct(mail["clusters"]):
        yield bin_of(labels.get(cluster.uid) or cluster.uid, home[1]), cluster
    yield from scatter(edges, labels.get_all(edges["a"], default=edges["a"]), home[1])


def _join_pieces(own: Bin, mail: Iterable[Any], threshold: float) -> Iterator[tuple[Bin, Any]]:
    mail = list(mail)
    clusters = [each for each in mail if isinstance(each, Cluster)]
    edges = gather((each for each in mail if isinstance(each, bytes)), LINK)
    return ((own, joined) for joined in join_by_edges(clusters, edges, threshold))


def _join_blocks(own: Bin, blocks: list[list[Cluster]], threshold: float) -> Iterator[tuple[Bin, Any]]:
    return ((own, joined) for block in blocks for joined in join_block(block, threshold))

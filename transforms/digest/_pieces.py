"""The hops in which labels spread along links. `beamsum.core.news` explains the pieces that they make."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import numpy as np

from beamsum.core.news import LINK, Links, pass_on
from beamsum.transforms.digest._bins import Bin, Exchange, gather, scatter


def to_nodes(links: Links, bins: int) -> Iterator[tuple[Bin, bytes]]:
    """Letters that bring each link to the bin of its node."""
    return scatter(links, links["a"], bins)


def to_both_ends(links: Links, bins: int) -> Iterator[tuple[Bin, bytes]]:
    """Letters that make both ends of each link know of it."""
    return to_nodes(np.concatenate((links, pass_on(links, most=len(links)))), bins)


@dataclass(kw_only=True, eq=False)
class SpreadLabels(beam.PTransform):
    """Takes letters of links, and gives the letters of the last hop, which `lowest_labels` reads.

    Each node tells its `most` strongest neighbours, which bounds how many nodes one label can reach.
    """

    hops: int
    most: int

    def expand(self, letters: beam.PCollection[Any]) -> beam.PCollection[Any]:
        for hop in range(1, self.hops + 1):
            letters = letters | f"Hop{hop}" >> Exchange(_tell, self.most)
        return letters


def _tell(own: Bin, letters: Iterable[bytes], most: int) -> Iterator[tuple[Bin, bytes]]:
    return to_nodes(pass_on(gather(letters, LINK), most), own[1])

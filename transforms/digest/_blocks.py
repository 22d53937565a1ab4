"""Brings like records together by their keys, with no all-pairs comparison, no hot key and no broadcast.

Its four shuffles:

    Count     each bin counts its records' keys
    AddUp     the bin of a key adds those counts up, and answers
    Post      each bin chooses its records' keys, and deals a hot key's records into blocks
    Meet      the records of each block meet
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import numpy as np

from beamsum.core.news import KEY_COUNT, Cluster, Signature, add_up, blocks_for, count_keys, sharers_table
from beamsum.core.numerics import Ints
from beamsum.transforms.digest._bins import Bin, Exchange, bin_of, gather, scatter

Record = Cluster | Signature
Meet = Callable[[Bin, list[list[Any]]], Iterable[Any]]


@dataclass(kw_only=True, eq=False)
class MeetInBlocks(beam.PTransform):
    """Takes records under the bins of their uids. Gives what `meet` yields for each bin and its blocks.

    `choose` picks among a record's keys, given how many records have each. One that has chosen none is left
    out, unless `keep_alone` gives it a block of its own.
    """

    keys_of: Callable[[Any], Ints]
    choose: Callable[[Ints], Ints]
    meet: Meet
    keep_alone: bool = False

    def expand(self, records: beam.PCollection[Any]) -> beam.PCollection[Any]:
        totals = records | "Count" >> Exchange(_count, self.keys_of) | "AddUp" >> Exchange(_answer)
        return (
            {"records": records, "totals": totals}
            | "Post" >> Exchange(_post, self.keys_of, self.choose, self.keep_alone)
            | "Meet" >> Exchange(_meet, self.meet)
        )


def distinct(records: Iterable[Any]) -> list[Any]:
    """One record for each uid, which is tonight's if there is one."""
    by_uid = defaultdict(list)
    for record in records:
        by_uid[record.uid].append(record)
    return list(map(min, by_uid.values()))


def _count(
    home: Bin, records: Iterable[Record], keys_of: Callable[[Any], Ints]
) -> Iterator[tuple[Bin, bytes]]:
    number, bins = home
    records = distinct(records)
    keys = [keys_of(record) for record in records]
    is_tonights = np.repeat([not record.is_remembered for record in records], list(map(len, keys)))
    counts = count_keys(np.concatenate(keys), is_tonights, number)
    return scatter(counts, counts["key"], bins)


def _answer(own: Bin, letters: Iterable[bytes]) -> Iterator[tuple[Bin, bytes]]:
    totals = add_up(gather(letters, KEY_COUNT))
    return scatter(totals, totals["home"], own[1])


def _post(
    home: Bin,
    mail: dict[str, Any],
    keys_of: Callable[[Any], Ints],
    choose: Callable[[Ints], Ints],
    keep_alone: bool,
) -> Iterator[tuple[Bin, Any]]:
    table = sharers_table(gather(mail["totals"], KEY_COUNT))
    shared = set(table.keys.tolist())
    for record in distinct(mail["records"]):
        keys, blocks = keys_of(record), []
        if not shared.isdisjoint(keys.tolist()):  # most fingerprints share none
            sharers = table.get_all(keys, default=1)
            chosen = choose(sharers)
            blocks = blocks_for(record.uid, keys[chosen], sharers[chosen]).tolist()
        for block in blocks or ([record.uid] if keep_alone else []):
            yield bin_of(block, home[1]), (block, record)


def _meet(own: Bin, posts: Iterable[tuple[int, Record]], meet: Meet) -> Iterable[Any]:
    blocks = defaultdict(list)
    for block, record in posts:
        blocks[block].append(record)
    return meet(own, [blocks[block] for block in sorted(blocks)])


def can_link(block: Sequence[Record]) -> bool:
    """Whether a block has a pair to compare."""
    return len(block) > 1 and not all(record.is_remembered for record in block)

"""Finding pairs of like records by key, with no all-pairs comparison and no hot key."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import apache_beam as beam
import numpy as np
from numpy.typing import NDArray

from beamsum.core.numerics import Ints
from beamsum.core.stories import Table, add_tallies, count_of, repeated, scramble, tally, uid_in

Array = NDArray[Any]

_BLOCK = 400  # records that share a key are dealt into blocks of about this many at most
_PENDING_ITEMS = 1 << 16


def as_table(tables: beam.PCollection[Any]) -> Any:
    """The side input for a table, which is empty if nothing came."""
    return beam.pvalue.AsSingleton(tables, default_value=Table())


class CountKeys(beam.PTransform):
    """Arrays of keys to one `Table` for `count_of`."""

    def expand(self, keys: beam.PCollection[Any]) -> beam.PCollection[Any]:
        return (
            keys | beam.Map(tally) | beam.CombineGlobally(_Gather(add_tallies, repeated)).without_defaults()
        )


class LabelByPairs(beam.PTransform):
    """Records, each opening with a uid, to one `Table` from the uids of linked records to their label.

    `choose` picks the keys that a record is sent to, given how many records have each. `link` turns a block
    of records into edges, `prune` drops needless edges, and `label` sees all that remain, on one worker.
    """

    def __init__(
        self,
        *,
        keys_of: Callable[[bytes], Ints],
        choose: Callable[[Ints], Ints],
        link: Callable[[list[bytes]], Array],
        prune: Callable[[Array], Array],
        label: Callable[[Array], Table],
    ) -> None:
        self._keys_of = keys_of
        self._choose = choose
        self._link = link
        self._gather = _Gather(prune, label)

    def expand(self, records: beam.PCollection[Any]) -> beam.PCollection[Any]:
        counts = records | "Keys" >> beam.Map(self._keys_of) | CountKeys()
        return (
            records
            | "Post" >> beam.FlatMap(_post, self._keys_of, self._choose, as_table(counts))
            | "Meet" >> beam.GroupByKey()
            | "Link" >> beam.FlatMap(_link_block, self._link)
            | "Label" >> beam.CombineGlobally(self._gather).without_defaults()
        )


def first_shared(sharers: Ints, most: int) -> Ints:
    return (sharers > 1).nonzero()[0][:most]


def most_shared(sharers: Ints) -> Ints:
    """One key at most, so the blocks are disjoint."""
    return first_shared(sharers * (sharers == sharers.max(initial=0)), 1)


def _post(
    record: bytes, keys_of: Callable[[bytes], Ints], choose: Callable[[Ints], Ints], counts: Table
) -> Iterator[tuple[int, bytes]]:
    keys = keys_of(record)
    sharers = count_of(keys, counts)
    used = choose(sharers)
    # The deal differs from key to key, so records that share several hot keys get several chances to meet.
    blocks = scramble(keys[used] ^ uid_in(record)) % -(-sharers[used] // _BLOCK)
    for key in (scramble(keys[used]) ^ blocks).tolist():
        yield key, record


def _link_block(block: tuple[int, Iterable[bytes]], link: Callable[[list[bytes]], Array]) -> Iterator[Any]:
    records = list(block[1])
    if len(records) > 1 and len(edges := link(records)):
        yield edges


@dataclass
class _Pile:
    arrays: list[Array] = field(default_factory=list)
    pending: int = 0  # items added since the arrays were last reduced to one


class _Gather(beam.CombineFn):
    """Joins arrays, and shrinks the whole with `reduce` whenever it has doubled."""

    def __init__(self, reduce: Callable[[Array], Array], finish: Callable[[Array], Table]) -> None:
        self._reduce = reduce
        self._finish = finish

    def create_accumulator(self) -> _Pile:
        return _Pile()

    def add_input(self, pile: _Pile, array: Array) -> _Pile:
        pile.arrays.append(array)
        pile.pending += len(array)
        return self.compact(pile) if pile.pending > len(pile.arrays[0]) + _PENDING_ITEMS else pile

    def merge_accumulators(self, piles: Iterable[_Pile]) -> _Pile:
        merged = _Pile()
        for pile in piles:
            for array in pile.arrays:
                merged = self.add_input(merged, array)
        return merged

    def compact(self, pile: _Pile) -> _Pile:
        return _Pile([self._reduce(np.concatenate(pile.arrays))]) if pile.pending else pile

    def extract_output(self, pile: _Pile) -> Table:
        return self._finish(self.compact(pile).arrays[0]) if pile.arrays else Table()

"""Bins, the keys of the digest's shuffles of small records.

A bin has a few thousand records whatever the feed's size, since a larger feed has more bins. That is enough
for NumPy to pay, and little enough for any worker. A record's bin follows from a hash, its address. The
number of bins follows from the number of records alone, so no result depends on the runner or its workers.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import apache_beam as beam
import numpy as np
from apache_beam.pvalue import AsSingleton
from numpy.typing import NDArray

from beamsum.core.numerics import Ints, factorize, members_of
from beamsum.transforms.plumbing import WithSeveralCollections

_RECORDS_PER_BIN = 2500

Bin = tuple[int, int]  # its number, and how many bins there are


class Exchange(WithSeveralCollections):
    """One shuffle, after which `step` is called with each key, its values and the `arguments`.

    Given a dict of collections, the values come as a dict too. It gives all that `step` yields.
    """

    def __init__(self, step: Callable[..., Iterable[Any]], *arguments: Any) -> None:
        self._step = step
        self._arguments = arguments

    def expand(self, mail: Any) -> beam.PCollection[Any]:
        grouped = mail | (beam.CoGroupByKey() if isinstance(mail, dict) else beam.GroupByKey())
        return grouped | "Step" >> beam.FlatMap(_take_step, self._step, *self._arguments)


def _take_step(grouped: Any, step: Callable[..., Iterable[Any]], *arguments: Any) -> Iterable[Any]:
    return step(*grouped, *arguments)


def bin_count(records: beam.PCollection[Any], label: str) -> AsSingleton:
    """How many bins a collection needs, as a side input. It may have any elements."""
    total = records | label >> beam.CombineGlobally(beam.combiners.CountCombineFn()).without_defaults()
    return AsSingleton(total | f"{label}Bins" >> beam.Map(_bins_for), default_value=1)


def _bins_for(records: int) -> int:
    return max(-(-records // _RECORDS_PER_BIN), 1)


def bin_of(address: int, bins: int) -> Bin:
    return address % bins, bins


def at_home(record: Any, bins: int) -> tuple[Bin, Any]:
    """A record under the bin of its uid."""
    return bin_of(record.uid, bins), record


def scatter(rows: NDArray[Any], addresses: Ints, bins: int) -> Iterator[tuple[Bin, bytes]]:
    """An array's rows, in one letter for each bin that any of them is addressed to."""
    numbers, places = factorize(addresses.astype(np.int64) % bins)
    for number, own in zip(numbers.tolist(), members_of(places), strict=True):
        yield (number, bins), rows[own].tobytes()


def gather(letters: Iterable[bytes], row_type: np.dtype[Any]) -> NDArray[Any]:
    """The rows of a bin's letters, in no set order."""
    return np.frombuffer(b"".join(letters), row_type)

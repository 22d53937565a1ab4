"""From a source's parts, which its format chooses, to tasks that each make whole pieces.

    rows    1 . . . . . . . . . . . . . . . . . . . . . . . . . . . ?
    parts   |    A    |    B    |    C    |    D    |       E       |
    pieces  |       0       |       1       |       2       |  3 ...
    tasks   | reads A and B | reads B to D  | reads D and E | reads E to its end

A piece belongs to the task of the part in which it starts. Pieces depend only on the positions of rows, so
the output is the same whatever the runner and the number of workers.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from beamsum.transforms.enrich._sources import Source
from beamsum.transforms.reading.base import Part

_SMALLEST_SHARED = 1 << 18  # bytes; a smaller file has too few pieces to be worth reading twice


@dataclass(frozen=True)
class Task:
    """The pieces from `first` up to `end`, which is None for all the rest, and the parts that hold them.

    A source that can only be read from its start has `shares` tasks, which take its pieces in turn.
    """

    source: Source
    parts: list[Part]
    first: int
    end: int | None
    share: int = 0
    shares: int = 1

    def makes(self, piece: int) -> bool:
        """Whether one of the task's pieces is neither done already nor another share's."""
        return piece % self.shares == self.share and piece not in self.source.done


def piece_of(position: int, rows_per_piece: int) -> int:
    return (position - 1) // rows_per_piece


def plan_tasks(source: Source, parts: list[Part], rows_per_piece: int, workers: int) -> Iterator[Task]:
    """Gives the tasks that make a source's missing pieces. `parts` are numbered, and in order."""
    if len(parts) == 1:
        shares = workers if parts[0].format and source.file.size >= _SMALLEST_SHARED else 1
        yield from (Task(source, parts, 0, None, share, shares) for share in range(shares))
        return
    starts = [part.first for part in parts]
    first_pieces = [0, *(piece_of(start - 1, rows_per_piece) + 1 for start in starts[1:])]
    for index, (first, end) in enumerate(pairwise(first_pieces)):
        if not source.done.issuperset(range(first, end)):
            yield Task(source, parts[index : bisect_right(starts, end * rows_per_piece)], first, end)
    yield Task(source, parts[-1:], first_pieces[-1], None)

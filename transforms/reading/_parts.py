"""The units of reading: a file, a part of it, and the settings that every part is read with."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from beamsum.core.records import BadRecord, FieldNames

MAX_RECORD_BYTES = 10_000_000
EXCERPT = 1000  # characters kept of a record that is too large to keep whole

# Each record's position from 1, the record or why it is bad, and its source text where there is one.
Records = Iterator[tuple[int | None, Any, str | None]]


@dataclass(frozen=True)
class InputFile:
    """`named` is false for a file that was only found in a folder or by a pattern."""

    path: str
    size: int
    named: bool


@dataclass(frozen=True)
class Part:
    """What one worker reads in one go. Parts are shuffled, so that the text need not be.

    `start` and `end` count bytes in JSON lines and rows of `row_group` in Parquet; `first` is the
    position of the part's first record. A stream that cannot be entered midway is read by `shares`
    workers, each of which keeps its `share` of the lines.
    """

    path: str
    kind: str
    start: int = 0
    end: int | None = None
    first: int = 1
    row_group: int = 0
    share: int = 0
    shares: int = 1


@dataclass(frozen=True)
class ReadSettings:
    names: FieldNames = field(default_factory=FieldNames)
    encoding: str = "utf-8"
    max_record_bytes: int = MAX_RECORD_BYTES
    since: str | None = None
    until: str | None = None
    html: bool = False


def too_large(limit: int) -> BadRecord:
    return BadRecord("too_large", f"the record is over the limit of {limit:,} bytes (--max-record-bytes)")

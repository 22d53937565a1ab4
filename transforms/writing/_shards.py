"""Writes each bundle's rows to a staged file of its own.

A file counts only once its tally has come out of the bundle, so a failed or repeated try leaves no trace.
"""

from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

import apache_beam as beam
import pyarrow as pa
from apache_beam.metrics import Metrics
from apache_beam.transforms.window import GlobalWindows

from beamsum.core.inputs import to_dict
from beamsum.core.writer import counts_of
from beamsum.schemas import Reject, Summary, arrow_schema
from beamsum.transforms import storage
from beamsum.transforms.plumbing import StagedFile, Tally, restored
from beamsum.transforms.writing._kept import encode_fields
from beamsum.transforms.writing._manifest import is_inside
from beamsum.transforms.writing._row_writers import JsonLines, RowGroups

ROWS_PER_SHARD = 200_000
_DOCUMENTS_AT_ONCE = 1000  # that are held as dicts


class Shard:
    """A file of JSON lines that is being written."""

    extension = "jsonl"

    def __init__(self, staging: str, table: str, row_type: type) -> None:
        self.path = storage.unique_path(staging, self.extension)
        self.rows = 0
        self.tally = Tally()
        self._table = table
        self._row_type = row_type
        self._first = ""
        with storage.explained("write", self.path):
            self._stream = storage.create_file(self.path)
            self._writer = self._open()

    def add(self, row: Any) -> None:
        if not self.rows:
            self._first = getattr(row, "group", "")
        self.rows += 1
        try:
            self._write(row)
        except storage.faults() as error:  # not `explained`, which costs too much for each row
            self._abandon()
            raise storage.failure("write", self.path, error) from error

    def close(self) -> Tally:
        with storage.explained("write", self.path), closing(self._stream):
            self._finish()
            size = self._stream.tell()
        self.tally.files.append(StagedFile(self._table, self._first, self.path, size))
        return self.tally

    def _abandon(self) -> None:
        with suppress(*storage.faults()):  # the first fault is the one to report
            self._stream.close()

    def _open(self) -> Any:
        return JsonLines(self._stream, compressed=self.extension.endswith(".zst"))

    def _write(self, row: Any) -> None:
        self._writer.write(row)

    def _finish(self) -> None:
        self._writer.close()


class CompressedShard(Shard):
    """JSON lines in zstd, for a table that only beamsum reads."""

    extension = "jsonl.zst"


class ParquetShard(Shard):
    extension = "parquet"

    def _open(self) -> Any:
        self._pending: list[dict[str, Any]] = []
        self._documents = 0
        return RowGroups(self._stream, arrow_schema(self._row_type))

    def _write(self, row: Any) -> None:
        values = to_dict(row)
        for source in values["documents"]:
            source["fields"] = encode_fields(source["fields"], self.tally) if source["fields"] else None
        self._pending.append(values)
        self._documents += len(row.documents)
        if self._documents >= _DOCUMENTS_AT_ONCE:
            self._convert()

    def _convert(self) -> None:
        if self._pending:
            self._writer.write(pa.Table.from_pylist(self._pending, self._writer.schema))
        self._pending, self._documents = [], 0

    def _finish(self) -> None:
        self._convert()
        super()._finish()


FORMATS = {"jsonl": Shard, "parquet": ParquetShard}


class WriteShards(beam.DoFn):
    def __init__(self, staging: str, table: str, format: str = "jsonl") -> None:
        self._staging = staging
        self._table = table
        self._format = format
        self._written = Metrics.counter("beamsum", "written")

    def start_bundle(self) -> None:
        self._shard: Shard | None = None

    def process(self, row: Any) -> Iterator[Tally]:
        row = restored(row)
        if self._shard is None:
            kind = CompressedShard if self._table == "state" else FORMATS[self._format]
            self._shard = kind(self._staging, self._table, type(row))
        if self._table == "summaries":
            _count_summary(row, self._shard.tally)
            self._written.inc()
        elif self._table == "rejects":
            _count_reject(row, self._shard.tally)
        self._shard.add(row)
        if self._shard.rows >= ROWS_PER_SHARD:
            yield self._shard.close()
            self._shard = None

    def finish_bundle(self) -> Iterator[Any]:
        if self._shard is not None:
            yield GlobalWindows.windowed_value(self._shard.close())


def _count_summary(row: Summary, tally: Tally) -> None:
    if not isinstance(row, Summary):
        raise TypeError(f"WriteSummaries takes Summary rows, not {type(row).__name__}; use Beam's own sinks")
    tally.counts["summaries"] += 1
    tally.counts["used"] += len(row.documents)
    if row.written or row.unwritten:
        tally.counts.update(counts_of(row))


def _count_reject(reject: Reject, tally: Tally) -> None:
    tally.counts["rejected"] += 1
    tally.reject_reasons[reject.reason] += 1
    tally.note(reject.reason, reject.file, reject.position, reject.message)


def stage_file(named: tuple[str, bytes], staging: str) -> Tally:
    name, data = named
    if not is_inside(name):
        raise ValueError(f"{name!r} is not a path within the output folder")
    path = storage.draft_path(staging, name)
    storage.write_bytes(path, data)
    return Tally(files=[StagedFile(None, name, path, len(data))])

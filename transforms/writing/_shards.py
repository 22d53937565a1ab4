"""Rows as files of JSON lines or Parquet. Each bundle stages shards of its own.

A shard counts only once its tally has come out of the bundle, so a failed or repeated try leaves no trace.

JSON declares no types for the fields that are kept, and every shard of Parquet must have the same, so they
are known only when all rows have been seen. Until then a shard holds them pickled, and `retype` rewrites it.
"""

import pickle
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any, BinaryIO
from uuid import UUID

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
import zstandard
from apache_beam.metrics import Metrics
from apache_beam.transforms.window import GlobalWindows

from beamsum.core.inputs import DataError, to_dict, to_json
from beamsum.core.writer import counts_of
from beamsum.schemas import Reject, Source, Summary, arrow_schema
from beamsum.transforms import storage
from beamsum.transforms.plumbing import StagedFile, Tally, restored
from beamsum.transforms.reading import open_parquet
from beamsum.transforms.writing._folder import is_inside

ARROW_ERRORS = (pa.ArrowException, OverflowError, TypeError)
ROWS_PER_SHARD = 200_000
_ROW_GROUP_BYTES = 1 << 24
_DOCUMENTS_AT_ONCE = 1000  # that are held as dicts


class JsonLines:
    """Writes rows to a stream, in zstd if `compressed`. Closing it leaves the stream open."""

    def __init__(self, stream: BinaryIO, compressed: bool = False) -> None:
        self._stream = stream
        self._compressor = zstandard.ZstdCompressor(write_checksum=True).compressobj() if compressed else None

    def write(self, row: Any) -> None:
        """Takes a row, or its line in bytes."""
        line = (row if isinstance(row, bytes) else to_json(row)) + b"\n"
        self._stream.write(self._compressor.compress(line) if self._compressor else line)

    def close(self) -> None:
        if self._compressor:
            self._stream.write(self._compressor.flush())


class RowGroups:
    """Writes tables to a stream as Parquet, joined into row groups of a good size."""

    def __init__(self, stream: BinaryIO, schema: pa.Schema, as_int96: bool = False) -> None:
        self.schema = schema
        self._writer = pq.ParquetWriter(
            stream, schema, compression="zstd", use_deprecated_int96_timestamps=as_int96
        )
        self._waiting: list[pa.Table] = []
        self._waiting_bytes = 0

    def write(self, table: pa.Table) -> None:
        self._waiting.append(table)
        self._waiting_bytes += table.nbytes
        if self._waiting_bytes >= _ROW_GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def _flush(self) -> None:
        if self._waiting:
            self._writer.write_table(pa.concat_tables(self._waiting))
        self._waiting, self._waiting_bytes = [], 0


class _ParquetSummaries:
    """Writes summaries as Parquet, and notes the types of their kept values in `tally`."""

    def __init__(self, stream: BinaryIO, row_type: type, tally: Tally) -> None:
        self._writer, self._tally = RowGroups(stream, arrow_schema(row_type)), tally
        self._pending: list[dict[str, Any]] = []
        self._documents = 0

    def write(self, row: Summary) -> None:
        values = to_dict(row)
        for source in values["documents"]:
            for name, value in (source["fields"] or {}).items():
                self._tally.value_types.setdefault(name, set()).add(type_of(value))
            source["fields"] = pickle.dumps(source["fields"]) if source["fields"] else None
        self._pending.append(values)
        self._documents += len(row.documents)
        if self._documents >= _DOCUMENTS_AT_ONCE:
            self._convert()

    def close(self) -> None:
        self._convert()
        self._writer.close()

    def _convert(self) -> None:
        if self._pending:
            self._writer.write(pa.Table.from_pylist(self._pending, self._writer.schema))
        self._pending, self._documents = [], 0


class Shard:
    """A staged file that is being written. The state is compressed, since only beamsum reads it."""

    def __init__(self, staging: str, table: str, row_type: type, format: str = "jsonl") -> None:
        self.path = storage.unique_path(staging, "jsonl.zst" if table == "state" else format)
        self.rows, self.tally = 0, Tally()
        self._table, self._first = table, ""
        with storage.explained("write", self.path):
            self._stream = storage.create_file(self.path)
            self._writer = (
                _ParquetSummaries(self._stream, row_type, self.tally)
                if format == "parquet"
                else JsonLines(self._stream, compressed=table == "state")
            )

    def add(self, row: Any) -> None:
        if not self.rows:
            self._first = getattr(row, "group", "")
        self.rows += 1
        try:
            self._writer.write(row)
        except storage.faults() as error:  # not `explained`, which costs too much for each row
            with suppress(*storage.faults()):  # the first fault is the one to report
                self._stream.close()
            raise storage.failure("write", self.path, error) from error

    def close(self) -> Tally:
        with storage.explained("write", self.path), closing(self._stream):
            self._writer.close()
            self.tally.files.append(StagedFile(self._table, self._first, self.path, self._stream.tell()))
        return self.tally


class WriteShards(beam.DoFn):
    def __init__(self, staging: str, table: str, format: str = "jsonl") -> None:
        self._staging, self._table, self._format = staging, table, format
        self._written = Metrics.counter("beamsum", "written")

    def start_bundle(self) -> None:
        self._shard: Shard | None = None

    def process(self, row: Any) -> Iterator[Tally]:
        row = restored(row)
        self._shard = self._shard or Shard(self._staging, self._table, type(row), self._format)
        if self._table == "summaries":
            _count_summary(row, self._shard.tally)
            self._written.inc()
        elif self._table == "rejects":
            count_reject(row, self._shard.tally)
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


def count_reject(reject: Reject, tally: Tally) -> None:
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


def type_of(value: Any) -> pa.DataType | None:
    """A value's type, or None if Arrow has none for it, as for a list of unlike things."""
    if isinstance(value, str):  # the commonest, and Arrow would copy it
        return pa.string()
    try:
        return pa.scalar(value).type
    except ARROW_ERRORS:
        return None


def common_type(kinds: set[Any]) -> pa.DataType | None:
    """The type that holds all of these, or None if Parquet has none."""
    if not kinds or any(kind is None for kind in kinds):
        return None
    schemas = [pa.schema([("value", kind)]) for kind in sorted(kinds, key=str)]
    try:
        kind = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except ARROW_ERRORS:
        return None
    # Parquet has no struct without fields, and Arrow builds no nested extension types, such as UUID.
    return None if pa.types.is_null(kind) or "struct<>" in str(kind) or "extension<" in str(kind) else kind


def as_string(value: Any) -> str | None:
    """A value for a column of strings, which is what a field with no common type becomes."""
    if value is None:
        return None
    return str(value) if isinstance(value, str | UUID) else to_json(value).decode()


def with_kept_type(tally: Tally) -> list[tuple[StagedFile, Any]]:
    """Pairs each file with the kept fields' type: as all inputs declare it, or else as the values show."""
    columns = []
    for name in sorted(tally.declared_types.keys() | tally.value_types.keys()):
        declared, of_values = tally.declared_types.get(name, set()), tally.value_types.get(name, set())
        columns.append((name, common_type(declared) or common_type(of_values) or pa.string()))
    return [(file, pa.struct(columns) if columns else None) for file in tally.files]


def retype(file: StagedFile, kept: pa.DataType | None) -> StagedFile:
    if kept is None or file.table != "summaries":
        return file
    path = storage.unique_path(file.path.rpartition("/")[0], "parquet")
    documents = pa.list_(pa.struct(arrow_schema(Source, kept)))
    as_text = {field.name for field in kept if field.type == pa.string()}
    with open_parquet(file.path) as packed:
        index = packed.schema_arrow.get_field_index("documents")
        schema = packed.schema_arrow.set(index, pa.field("documents", documents))
        with (
            storage.explained("write", path),
            storage.create_file(path) as stream,
            closing(RowGroups(stream, schema)) as writer,
        ):
            for group in range(packed.num_row_groups):
                table = packed.read_row_group(group)
                column = _unpack(table["documents"].to_pylist(), documents, as_text)
                writer.write(table.set_column(index, "documents", column))
    return replace(file, path=path, size=storage.size_of(path))


def _unpack(rows: list[list[dict[str, Any]]], kind: pa.DataType, as_text: set[str]) -> pa.Array:
    for source in (source for sources in rows for source in sources if source["fields"]):
        fields = source["fields"] = pickle.loads(source["fields"])  # bytes that this run staged itself
        for name in as_text:
            fields[name] = as_string(fields.get(name))
    try:
        return pa.array(rows, kind)
    except ARROW_ERRORS as error:
        raise DataError(
            f"a kept field's values do not fit one Parquet type ({error}); use --format jsonl"
        ) from None

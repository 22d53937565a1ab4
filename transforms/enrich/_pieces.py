"""The pipeline of `beamsum enrich`, whose workers make and commit each piece. It never shuffles the text."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, BinaryIO

import apache_beam as beam
import numpy as np
import pyarrow as pa
from apache_beam.pvalue import AsSingleton

from beamsum.core.inputs import (
    BadRecord,
    DataError,
    Lookup,
    clean_text,
    fold_name,
    id_of_record,
    without_credentials,
)
from beamsum.core.writer import counts_of
from beamsum.schemas import Document, Reject
from beamsum.transforms import storage
from beamsum.transforms.enrich._delta import name_in_delta
from beamsum.transforms.enrich._job import REJECTS, Job, Source, hash_of
from beamsum.transforms.enrich._ledger import RETYPED, Receipt, in_the_way
from beamsum.transforms.enrich._reuse import NO_KEY, EarlierResults, Index, as_one_batch, keys_of, save_keys
from beamsum.transforms.enrich._schema import (
    TableSchema,
    has_only_int96_times,
    merge_seen,
    see_columns,
    settle_schema,
)
from beamsum.transforms.enrich._tasks import Batch, Row, Task, TaskReader, TypedRows, in_batches, plan_tasks
from beamsum.transforms.enrich._writers import JsonWriter, ParquetWriter, lost_types
from beamsum.transforms.plumbing import Tally
from beamsum.transforms.reading import PlanParts
from beamsum.transforms.reading.base import (
    Format,
    Part,
    is_longer,
    partition_fields,
    prepare_text,
    too_large,
)
from beamsum.transforms.reading.formats import JSON_LINES, PARQUET
from beamsum.transforms.storage import shown
from beamsum.transforms.writing import STAGING, JsonLines


class _NewValues:
    """Gives the added columns for one piece's rows, and counts in `tally`. `keys` gets one for each row."""

    def __init__(self, path: str, format: Format, job: Job, earlier: EarlierResults, tally: Tally) -> None:
        self.keys: list[bytes] = []
        self._file, self._job, self._earlier, self._tally = shown(path), job, earlier, tally
        self._partition = partition_fields(path)
        self._columns = job.columns_for(format)
        self._format = format
        self._new_names = {fold_name(name) for name in self._columns.types}
        self._checked: set[str] = set()
        self.check_are_new(list(self._partition))

    def of(self, batch: Batch) -> pa.RecordBatch:
        """Takes each result that the earlier output has, and makes the others. Unusable text gets nulls."""
        self._check_fields(batch)
        keys = keys_of(batch, self._partition, self._job, self._format)
        reused, results = self._earlier.find(keys)
        lacking = sorted(set(range(len(keys))).difference(reused))
        documents = [
            self._document(self._partition | batch.records[at], batch.positions[at]) for at in lacking
        ]
        writer, counts = self._job.writer, self._tally.counts
        made, rows = self._columns.filled(documents, self._job.options, writer.get() if writer else None)
        counts.update(used=len(keys), reused=len(reused), summaries=len(reused))
        if writer:
            counts["written"] += len(reused)
        for at, row in zip(lacking, rows, strict=True):
            if isinstance(row, BadRecord):
                self._tally.count(
                    f"null_{row.reason}", self._file, batch.positions[at], clean_text(row.message)
                )
            else:
                counts.update(["summaries", *counts_of(row)])
            if isinstance(row, BadRecord) or row.unwritten:
                keys[at] = NO_KEY
        self.keys += keys
        return as_one_batch(pa.Table.from_batches([*results, made]).take(np.argsort(reused + lacking)))

    def check_are_new(self, names: list[str]) -> None:
        """Refuses a column that a new one would repeat. Spark and DuckDB ignore the case of names."""
        for name in set(names) - self._checked:
            if fold_name(name) in self._new_names:
                raise DataError(
                    f"{self._file} already has a column {name!r}; give the new one another name, "
                    "with --output-field or --keyphrases-field"
                )
            self._checked.add(name)

    def _check_fields(self, batch: Batch) -> None:
        sample = batch if batch.table is None else replace(batch, table=batch.table[:1])
        self.check_are_new(list(set().union(*sample.records)))
        for name in self._columns.read[1:]:
            records = batch.records if "." in name else sample.records  # a map's keys differ by row
            if any(Lookup(self._partition | record).has(name) for record in records):
                self._tally.counts[f"has {name}"] = 1

    def _document(self, record: dict[str, Any], position: int) -> Document | BadRecord:
        try:
            document = self._columns.document(record)
            if is_longer(document.text, self._job.reading.max_record_bytes):
                raise too_large(self._job.reading.max_record_bytes)
            if prepare_text(document, self._format, self._job.reading):
                self._tally.count("markup", self._file, position, "the text has HTML tags")
        except BadRecord as error:
            return error
        return document


class _RunTasks(beam.DoFn):
    """Makes and commits each task's pieces. It gives the number of rows in each batch, to show progress."""

    def __init__(self, job: Job, index: Index) -> None:
        self._job, self._index = job, index
        self._earlier: EarlierResults | None = None

    def process(self, task: Task, table: Any) -> Iterator[int]:
        self._earlier = self._earlier or EarlierResults(self._index, self._job)
        work = _Work(task, self._job, table, self._earlier, TaskReader(task, self._job))
        for number, rows in work.reader.pieces():
            piece = _Piece(work, number)
            yield from piece.write(rows)
            piece.commit()

    def teardown(self) -> None:
        if self._earlier:
            self._earlier.close()


@dataclass(frozen=True)
class _Work:
    """What the pieces of one task share."""

    task: Task
    job: Job
    table: TableSchema
    earlier: EarlierResults
    reader: TaskReader

    @cached_property
    def as_int96(self) -> bool:
        return self.task.parts[0].format == PARQUET and has_only_int96_times(self.task.source.file.path)

    @cached_property
    def lost_types(self) -> dict[str, str]:
        return lost_types(self.task.source.file.path) if self.task.parts[0].format == PARQUET else {}


class _Piece:
    def __init__(self, work: _Work, number: int) -> None:
        self._work, self._number = work, number
        self._task, self._job, self._reader = work.task, work.job, work.reader
        self._source = work.task.source
        self._file = storage.shown(self._source.file.path)
        self._tally = Tally()
        self._keys: list[bytes] = []
        self._drafts: dict[str, str] = {}  # by the name that each will get
        self._sizes: dict[str, int] = {}
        self._open = ExitStack()
        self._rejects: BinaryIO | None = None

    def write(self, rows: Iterable[Row | TypedRows]) -> Iterator[int]:
        with storage.explained("write", self._job.folder.locate(STAGING)), self._open:
            if format := self._task.parts[0].format:
                yield from self._write_rows(rows, format)
            elif not self._reader.problem:
                self._note("skipped_files", self._task.parts[0].skipped or "its format is unknown")
            if self._reader.problem and self._reader.has_ended:
                self._reject(None, BadRecord("bad_file", self._reader.problem), None)
            while self._reader.warnings:
                self._note("faulty_files", self._reader.warnings.pop())

    def commit(self) -> None:
        folder, tally, has_ended = self._job.folder, self._tally, self._reader.has_ended
        receipt = Receipt(
            self._source.name,
            self._source.stamp,
            self._number,
            is_last=has_ended and self._task.end is None,
            problem=self._reader.problem if has_ended else None,
            counts=dict(tally.counts),
            reject_reasons=dict(tally.reject_reasons),
            examples=tally.examples,
            hashes={},
            partition=self._source.partition,
            keys=save_keys(self._keys, folder) if self._keys else None,
            schema=self._work.table.id,
        )
        moves, hashes = [], {}
        for planned, draft in self._drafts.items():
            hash, is_by_content = hash_of(draft), self._job.is_delta and not planned.startswith(REJECTS)
            name = name_in_delta(receipt, hash) if is_by_content else planned
            receipt.files[name], hashes[name] = self._sizes[planned], hash
            path = folder.locate(name)
            if storage.is_file(path):
                if is_by_content and hash_of(path) == hash:
                    continue  # a reader may have it open
                if not (is_by_content or self._may_replace(name, receipt)):
                    raise in_the_way(name, folder)
            moves.append((draft, path))
        replace(receipt, hashes=hashes).save(folder)
        storage.move(moves)

    def _may_replace(self, name: str, receipt: Receipt) -> bool:
        """Whether a file that has a new one's name is an earlier try at it, or what is left of one."""
        folder = self._job.folder
        path = folder.locate(name)
        if (earlier := receipt.earlier_try(folder)) and earlier.wrote(name, storage.size_of(path), folder):
            return True
        is_cut = name in self._source.cut
        return is_cut and storage.read_bytes(self._drafts[name]).startswith(storage.read_bytes(path))

    def _write_rows(self, rows: Iterable[Row | TypedRows], format: Format) -> Iterator[int]:
        values = _NewValues(self._source.file.path, format, self._job, self._work.earlier, self._tally)
        declared = self._reader.schema
        values.check_are_new(declared.names if declared else [])
        writer = None
        for batch in in_batches(self._without_rejects(rows), self._job.columns.read):
            added = values.of(batch)
            writer = writer or self._new_writer(format)
            writer.write(batch, added)
            yield len(added)
        if not writer and declared and self._number == 0 and self._job.format_for(format) == "parquet":
            self._new_writer(format)  # a file with no rows keeps its columns and its partition
        self._keys = values.keys
        retyped = self._work.lost_types if writer else {}
        if isinstance(writer, ParquetWriter):
            retyped = writer.retyped | retyped
            for name in writer.as_text:
                self._note("as_text", f"the column {name!r}")
        for name, change in retyped.items():
            self._tally.note(RETYPED + name, self._file, None, f"the column {name!r} {change}")

    def _new_writer(self, format: Format) -> JsonWriter | ParquetWriter:
        work, output = self._work, self._job.format_for(format)
        stream = self._draft(self._source.output(self._number, output))
        if output == "jsonl":
            return JsonWriter(stream, keeps_lines=format == JSON_LINES)
        partition = self._source.only_in_folders(self._job)
        writer = ParquetWriter(stream, self._reader.schema, work.table, self._job, work.as_int96, partition)
        return self._open.enter_context(closing(writer))

    def _draft(self, name: str) -> BinaryIO:
        """Opens a file that is to become `name`. Its own extension hides it from DuckDB's patterns."""
        self._drafts[name] = storage.unique_path(self._job.folder.locate(STAGING), "draft")
        stream = self._open.enter_context(storage.create_file(self._drafts[name]))
        self._open.callback(lambda: self._sizes.update({name: stream.tell()}))
        return stream

    def _without_rejects(self, rows: Iterable[Row | TypedRows]) -> Iterator[Row | TypedRows]:
        for row in rows:
            if isinstance(row, Row) and isinstance(row.record, BadRecord):
                self._reject(row.position, row.record, row.line)
            else:
                yield row

    def _reject(self, position: int | None, error: BadRecord, line: str | None) -> None:
        message, line = clean_text(error.message), without_credentials(line)
        reject = Reject(self._file, position, id_of_record(error.record), error.reason, message, line)
        self._rejects = self._rejects or self._draft(self._source.rejects(self._number))
        JsonLines(self._rejects).write(reject)
        self._tally.counts["rejected"] += 1
        self._tally.reject_reasons[error.reason] += 1
        self._tally.note(error.reason, self._file, position, message)

    def _note(self, kind: str, what: str) -> None:
        self._tally.count(kind, self._file, None, what)


@dataclass(eq=False, repr=False)
class EnrichFiles(beam.PTransform):
    """Makes and commits the missing pieces of some sources. Its output is numbers of rows, for progress.

    `workers` is the number of local ones, or None on a cluster.
    """

    sources: list[Source]
    job: Job
    index: Index = Index()  # noqa: RUF009 - it is frozen
    workers: int | None = None

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[int]:
        sources = {source.file.path: source for source in self.sources}
        files = begin | PlanParts([source.file for source in self.sources], self.job.reading, shares=1)
        schema = (
            files
            | "PartsToSee" >> beam.FlatMap(_parts_to_see, self.job)
            | "SpreadParts" >> beam.Reshuffle()
            | "SeeColumns" >> beam.Map(_see_columns, sources, self.job)
            | "MergeColumns" >> beam.CombineGlobally(merge_seen)
            | "SettleSchema" >> beam.Map(settle_schema, self.job)
        )
        return (
            files
            | "PlanTasks" >> beam.FlatMap(_plan_tasks, sources, self.job, self.workers)
            | "SpreadTasks" >> beam.Reshuffle()
            | "RunTasks" >> beam.ParDo(_RunTasks(self.job, self.index), AsSingleton(schema))
        )


def _parts_to_see(parts: list[Part], job: Job) -> list[Part]:
    format = parts[0].format
    if format is None or job.format_for(format) != "parquet":
        return []
    return parts[:1] if format.batches else parts


def _see_columns(part: Part, sources: dict[str, Source], job: Job) -> Any:
    return see_columns(part, sources[part.path], job)


def _plan_tasks(
    parts: list[Part], sources: dict[str, Source], job: Job, workers: int | None
) -> Iterator[Task]:
    return plan_tasks(sources[parts[0].path], parts, job.rows_per_file, workers)

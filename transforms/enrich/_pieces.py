"""The pipeline of `beamsum enrich`, whose workers make and commit each piece. It never shuffles the text."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import apache_beam as beam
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
from beamsum.core.summary import batches_of, size_of, size_of_row, summarize_batch
from beamsum.schemas import Document, Reject
from beamsum.transforms import storage
from beamsum.transforms.enrich._job import Job, Source, hash_of
from beamsum.transforms.enrich._ledger import Receipt, in_the_way
from beamsum.transforms.enrich._tasks import Row, Task, TaskReader, plan_tasks
from beamsum.transforms.enrich._writers import (
    JsonWriter,
    ParquetWriter,
    has_only_int96_times,
    merge_seen,
    see_columns,
    settle_schema,
)
from beamsum.transforms.plumbing import Tally
from beamsum.transforms.reading import PlanParts, local_shares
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
    """Summarizes rows of one file, and counts in `tally`."""

    def __init__(self, path: str, format: Format, job: Job, tally: Tally) -> None:
        self._file, self._job, self._tally = shown(path), job, tally
        self._partition = partition_fields(path)
        self._columns = replace(job.columns, text_field="text") if format.fixed_fields else job.columns
        self._format = format
        self._unseen = set(self._columns.read[1:])
        self._new_names = {fold_name(name) for name in self._columns.types}
        self._checked: set[str] = set()
        self.check_are_new(list(self._partition))

    def of(self, rows: list[Row]) -> list[dict[str, Any]]:
        """The added columns of each row, which are null where its text is unusable."""
        outcomes = summarize_batch(list(map(self._document, rows)), self._job.options, is_whole=False)
        values = []
        for row, outcome in zip(rows, outcomes, strict=True):
            if isinstance(outcome, BadRecord):
                self._tally.count(
                    f"null_{outcome.reason}", self._file, row.position, clean_text(outcome.message)
                )
                values.append(self._columns.nulls())
            else:
                self._tally.counts["summaries"] += 1
                values.append(self._columns.values(outcome))
        self._tally.counts["used"] += len(rows)
        return values

    def check_are_new(self, names: list[str]) -> None:
        """Refuses a column that a new one would repeat. Spark and DuckDB ignore the case of names."""
        for name in set(names) - self._checked:
            if fold_name(name) in self._new_names:
                raise DataError(
                    f"{self._file} already has a column {name!r}; give the new one another name, "
                    "with --output-field or --keyphrases-field"
                )
            self._checked.add(name)

    def _document(self, row: Row) -> Document | BadRecord:
        self.check_are_new(list(row.record))
        record = self._partition | row.record
        for name in [name for name in self._unseen if Lookup(record).has(name)]:
            self._unseen.remove(name)
            self._tally.counts[f"has {name}"] = 1
        try:
            document = self._columns.document(record)
            if is_longer(document.text, self._job.reading.max_record_bytes):
                raise too_large(self._job.reading.max_record_bytes)
            if prepare_text(document, self._format, self._job.reading):
                self._tally.count("markup", self._file, row.position, "the text has HTML tags")
        except BadRecord as error:
            return error
        return document


def run_task(task: Task, job: Job, inferred: pa.Schema) -> Iterator[int]:
    """Makes and commits a task's pieces. It gives the number of rows in each batch, to show progress."""
    reader = TaskReader(task, job)
    for number, rows in reader.pieces():
        piece = _Piece(task, number, job, reader)
        yield from piece.write(rows, inferred)
        piece.commit()


class _Piece:
    def __init__(self, task: Task, number: int, job: Job, reader: TaskReader) -> None:
        self._task, self._number, self._job, self._reader = task, number, job, reader
        self._source = task.source
        self._file = storage.shown(task.source.file.path)
        self._tally = Tally()
        self._drafts: dict[str, str] = {}  # by the name that each will get
        self._sizes: dict[str, int] = {}
        self._open = ExitStack()
        self._rejects: BinaryIO | None = None

    def write(self, rows: Iterable[Row], inferred: pa.Schema) -> Iterator[int]:
        with storage.explained("write", self._job.folder.locate(STAGING)), self._open:
            if format := self._task.parts[0].format:
                yield from self._write_rows(rows, format, inferred)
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
            files=self._sizes,
            counts=dict(tally.counts),
            reject_reasons=dict(tally.reject_reasons),
            examples=tally.examples,
            hashes={name: hash_of(draft) for name, draft in self._drafts.items()},
        )
        for name in self._drafts:
            if storage.is_file(folder.locate(name)) and not self._may_replace(name, receipt):
                raise in_the_way(name, folder)
        receipt.save(folder)
        storage.move([(draft, folder.locate(name)) for name, draft in self._drafts.items()])

    def _may_replace(self, name: str, receipt: Receipt) -> bool:
        """Whether a file that has a new one's name is an earlier try at it, or what is left of one."""
        folder = self._job.folder
        path = folder.locate(name)
        if (earlier := receipt.earlier_try(folder)) and earlier.wrote(name, storage.size_of(path), folder):
            return True
        is_cut = name in self._source.cut
        return is_cut and storage.read_bytes(self._drafts[name]).startswith(storage.read_bytes(path))

    def _write_rows(self, rows: Iterable[Row], format: Format, inferred: pa.Schema) -> Iterator[int]:
        values = _NewValues(self._source.file.path, format, self._job, self._tally)
        declared = self._reader.schema
        values.check_are_new(declared.names if declared else [])
        schema = inferred if declared is None else declared
        writer = None
        for batch in batches_of(self._without_rejects(rows), _size_of):
            added = values.of(batch)
            writer = writer or self._new_writer(format, schema)
            writer.write(batch, added)
            yield len(batch)
        if not writer and declared and self._number == 0 and self._job.format_for(format) == "parquet":
            self._new_writer(format, declared)  # a file with no rows keeps its columns and its partition
        for name in writer.as_text if isinstance(writer, ParquetWriter) else ():
            self._note("as_text", f"the column {name!r}")

    def _new_writer(self, format: Format, schema: pa.Schema) -> JsonWriter | ParquetWriter:
        output = self._job.format_for(format)
        stream = self._draft(self._source.output(self._number, output))
        if output == "jsonl":
            return JsonWriter(stream, keeps_lines=format == JSON_LINES)
        as_int96 = format == PARQUET and has_only_int96_times(self._source.file.path)
        return self._open.enter_context(closing(ParquetWriter(stream, schema, self._job.columns, as_int96)))

    def _draft(self, name: str) -> BinaryIO:
        """Opens a file that is to become `name`. Its own extension hides it from DuckDB's patterns."""
        self._drafts[name] = storage.unique_path(self._job.folder.locate(STAGING), "draft")
        stream = self._open.enter_context(storage.create_file(self._drafts[name]))
        self._open.callback(lambda: self._sizes.update({name: stream.tell()}))
        return stream

    def _without_rejects(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if isinstance(row.record, BadRecord):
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


def _size_of(row: Row) -> int:
    return size_of(row.line) if row.line else size_of_row(row.record)


@dataclass(eq=False, repr=False)
class EnrichFiles(beam.PTransform):
    """Makes and commits the missing pieces of some sources. Its output is numbers of rows, for progress."""

    sources: list[Source]
    job: Job

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[int]:
        sources = {source.file.path: source for source in self.sources}
        files = begin | PlanParts([source.file for source in self.sources], self.job.reading, shares=1)
        inferred = (
            files
            | "UntypedParts" >> beam.FlatMap(_untyped_parts, self.job)
            | "SpreadParts" >> beam.Reshuffle()
            | "SeeColumns" >> beam.Map(see_columns, self.job)
            | "MergeColumns" >> beam.CombineGlobally(merge_seen)
            | "SettleSchema" >> beam.Map(settle_schema, self.job.folder)
        )
        return (
            files
            | "PlanTasks" >> beam.FlatMap(_plan_tasks, sources, self.job, local_shares(begin.pipeline))
            | "SpreadTasks" >> beam.Reshuffle()
            | "RunTasks" >> beam.FlatMap(run_task, self.job, AsSingleton(inferred))
        )


def _untyped_parts(parts: list[Part], job: Job) -> Iterator[Part]:
    return (part for part in parts if part.format and job.needs_inferred_types(part.format))


def _plan_tasks(parts: list[Part], sources: dict[str, Source], job: Job, workers: int) -> Iterator[Task]:
    return plan_tasks(sources[parts[0].path], parts, job.rows_per_file, workers)

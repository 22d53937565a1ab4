"""The pipelines of `beamsum enrich`, whose workers make and commit each piece. No text is shuffled."""

import io
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any, BinaryIO

import apache_beam as beam
import numpy as np
import pyarrow as pa
from apache_beam.pvalue import AsSingleton

from beamsum.core.inputs import (
    BadRecord,
    DataError,
    Lookup,
    attempt,
    clean_text,
    content_id,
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
from beamsum.transforms.enrich._reuse import (
    NO_KEY,
    EarlierResults,
    Index,
    as_one_batch,
    keys_of,
    save_keys,
    stored_results,
    stored_rows,
)
from beamsum.transforms.enrich._schema import TableSchema, merge_seen, see_columns, settle_schema
from beamsum.transforms.enrich._tasks import (
    Batch,
    Row,
    Task,
    TaskReader,
    TypedRows,
    has_only_int96_times,
    in_batches,
    plan_tasks,
)
from beamsum.transforms.enrich._writers import JsonWriter, ParquetWriter, piece_schema
from beamsum.transforms.plumbing import Tally
from beamsum.transforms.reading import PlanParts, open_parquet
from beamsum.transforms.reading.base import Format, Part, is_longer, partition_fields, prepare_text, too_large
from beamsum.transforms.reading.formats import JSON_LINES
from beamsum.transforms.writing import STAGING, JsonLines, count_reject

WAITING = "_enrich/waiting"  # for a widened piece while its receipt is replaced, so the next run can move it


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
            | "SeeColumns" >> beam.Map(see_columns, sources, self.job)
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


def _plan_tasks(parts: list[Part], sources: dict[str, Source], job: Job, workers: int | None) -> list[Task]:
    return list(plan_tasks(sources[parts[0].path], parts, job.rows_per_file, workers))


class _RunTasks(beam.DoFn):
    """Makes and commits each task's pieces. It gives the number of rows in each batch, to show progress."""

    def __init__(self, job: Job, index: Index) -> None:
        self._job, self._index = job, index
        self._earlier: EarlierResults | None = None

    def process(self, task: Task, table: Any) -> Iterator[int]:
        self._earlier = self._earlier or EarlierResults(self._index, self._job)
        reader = TaskReader(task, self._job)
        for number, rows in reader.pieces():
            piece = _Piece(number, reader, table, self._earlier)
            yield from piece.write(rows)
            piece.commit()

    def teardown(self) -> None:
        if self._earlier:
            self._earlier.close()


class _Piece:
    """Writes a piece's rows with their new columns to drafts, and then commits these."""

    def __init__(self, number: int, reader: TaskReader, table: TableSchema, earlier: EarlierResults) -> None:
        self._number, self._reader, self._table, self._earlier = number, reader, table, earlier
        self._job, self._source = reader.job, reader.task.source
        self._file = storage.shown(self._source.file.path)
        self._partition = partition_fields(self._source.file.path)
        self._columns = self._job.columns_for(reader.format)
        self._tally = Tally()
        self._keys: list[bytes] = []
        self._drafts: dict[str, str] = {}  # by the name that each will get
        self._open = ExitStack()
        self._rejects: BinaryIO | None = None

    def write(self, rows: Iterable[Row | TypedRows]) -> Iterator[int]:
        reader = self._reader
        with storage.explained("write", self._job.folder.locate(STAGING)), self._open:
            if reader.format:
                yield from self._write_rows(rows, reader.format)
            elif not reader.problem:
                why = reader.task.parts[0].skipped or "its format is unknown"
                self._tally.count("skipped_files", self._file, None, why)
            if reader.problem and reader.has_ended:
                self._reject(None, BadRecord("bad_file", reader.problem), None)
            while reader.warnings:
                self._tally.count("faulty_files", self._file, None, reader.warnings.pop())

    def commit(self) -> None:
        folder, tally, has_ended = self._job.folder, self._tally, self._reader.has_ended
        receipt = Receipt(
            self._source.name,
            self._source.stamp,
            self._number,
            is_last=has_ended and self._reader.task.end is None,
            problem=self._reader.problem if has_ended else None,
            counts=dict(tally.counts),
            reject_reasons=dict(tally.reject_reasons),
            examples=tally.examples,
            partition=self._source.partition,
            keys=save_keys(self._keys, folder) if self._keys else None,
            schema=self._table.id,
        )
        moves, hashes = [], {}
        for planned, draft in self._drafts.items():
            hash, is_by_content = hash_of(draft), self._job.is_delta and not planned.startswith(REJECTS)
            name = name_in_delta(receipt, hash) if is_by_content else planned
            receipt.files[name], hashes[name] = storage.size_of(draft), hash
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
        declared, writer = self._reader.schema, None
        self._check_are_new([*self._partition, *(declared.names if declared else ())])
        for batch in in_batches(self._without_rejects(rows), self._job.columns.read):
            self._check_fields(batch)
            added = self._new_columns(batch, format)
            writer = writer or self._new_writer(format)
            writer.write(batch, added)
            yield len(added)
        if not writer and declared and self._number == 0 and self._job.format_for(format) == "parquet":
            self._new_writer(format)  # a file with no rows keeps its columns and its partition
        retyped = self._reader.lost_types if writer else {}
        if isinstance(writer, ParquetWriter):
            retyped = writer.retyped | retyped
            for name in writer.as_text:
                self._tally.count("as_text", self._file, None, f"the column {name!r}")
        _note_retyped(retyped, self._file, self._tally)

    def _check_are_new(self, names: Iterable[str]) -> None:
        """Refuses a column that a new one would repeat. Spark and DuckDB ignore the case of names."""
        new = set(map(fold_name, self._columns.types))
        if taken := [name for name in names if fold_name(name) in new]:
            raise DataError(
                f"{self._file} already has a column {min(taken)!r}; give the new one another name, "
                "with --output-field or --keyphrases-field"
            )

    def _check_fields(self, batch: Batch) -> None:
        sample = batch if batch.table is None else replace(batch, table=batch.table[:1])
        self._check_are_new(batch.names)
        for name in self._columns.read[1:]:
            records = batch.records if "." in name else sample.records  # a map's keys differ by row
            if any(Lookup(self._partition | record).has(name) for record in records):
                self._tally.counts[f"has {name}"] = 1

    def _new_columns(self, batch: Batch, format: Format) -> pa.RecordBatch:
        """Takes each result that the earlier output has, and makes the others. Unusable text gets nulls."""
        keys = keys_of(batch, self._partition, self._job, format)
        reused, results = self._earlier.find(keys)
        lacking = sorted(set(range(len(keys))).difference(reused))
        documents = [
            attempt(self._document, batch.records[at], batch.positions[at], format) for at in lacking
        ]
        writer, counts = self._job.writer, self._tally.counts
        made, rows = self._columns.filled(documents, self._job.options, writer.get() if writer else None)
        counts.update(used=len(keys), reused=len(reused), summaries=len(reused))
        if writer:
            counts["written"] += len(reused)
        for at, row in zip(lacking, rows, strict=True):
            if isinstance(row, BadRecord):
                message = clean_text(row.message)
                self._tally.count(f"null_{row.reason}", self._file, batch.positions[at], message)
            else:
                counts.update(["summaries", *counts_of(row)])
            if isinstance(row, BadRecord) or row.unwritten:
                keys[at] = NO_KEY
        self._keys += keys
        return as_one_batch(pa.Table.from_batches([*results, made]).take(np.argsort(reused + lacking)))

    def _document(self, record: dict[str, Any], position: int, format: Format) -> Document:
        document, reading = self._columns.document(self._partition | record), self._job.reading
        if is_longer(document.text, reading.max_record_bytes):
            raise too_large(reading.max_record_bytes)
        if prepare_text(document, format, reading):
            self._tally.count("markup", self._file, position, "the text has HTML tags")
        return document

    def _new_writer(self, format: Format) -> JsonWriter | ParquetWriter:
        reader, output = self._reader, self._job.format_for(format)
        stream = self._draft(self._source.output(self._number, output))
        if output == "jsonl":
            return JsonWriter(stream, keeps_lines=format == JSON_LINES)
        partition = self._source.only_in_folders(self._job)
        writer = ParquetWriter(stream, reader.schema, self._table, self._job, reader.as_int96, partition)
        return self._open.enter_context(closing(writer))

    def _draft(self, name: str) -> BinaryIO:
        """Opens a file that is to become `name`. Its own extension hides it from DuckDB's patterns."""
        self._drafts[name] = storage.unique_path(self._job.folder.locate(STAGING), "draft")
        return self._open.enter_context(storage.create_file(self._drafts[name]))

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
        count_reject(reject, self._tally)


def _note_retyped(changes: dict[str, str], file: str, tally: Tally) -> None:
    for name, change in changes.items():
        tally.note(RETYPED + name, file, None, f"the column {name!r} {change}")


def widen(receipt: Receipt, table: TableSchema, job: Job) -> None:
    """Gives a piece the columns that the table has gained. It reads no source, which may have expired."""
    folder, path, new = job.folder, job.folder.locate(receipt.data), job.columns.schema
    if (earlier := receipt.earlier_try(folder)) and earlier.schema == table.id:  # the runner repeats this
        finish_moves([earlier], storage.list_files(folder.locate(WAITING)), job)
        return
    receipt = replace(receipt, schema=table.id)
    with open_parquet(path) as parquet:
        stored = parquet.schema_arrow
    own = pa.schema([column for column in stored if column.name not in new.names], stored.metadata)
    if not job.is_delta and piece_schema(own, table, job) == stored:
        receipt.save(folder)
        return
    content = storage.read_bytes(path)
    if sha256(content).hexdigest() != receipt.hash:
        raise in_the_way(receipt.data, folder)
    with closing(ParquetWriter(again := io.BytesIO(), own, table, job, has_only_int96_times(path))) as writer:
        writer.write(stored_rows(content, receipt.data, []), stored_results(content, receipt.data, new))
    hash = sha256(again.getvalue()).hexdigest()
    name = name_in_delta(receipt, hash) if job.is_delta else receipt.data
    sizes = {other: size for other, size in receipt.files.items() if other != receipt.data}
    hashes = {other: (receipt.hashes or {})[other] for other in sizes}
    _note_retyped(writer.retyped, storage.shown(receipt.source), noted := Tally())
    receipt.files, receipt.hashes = sizes | {name: again.tell()}, hashes | {name: hash}
    receipt.examples = noted.examples | receipt.examples
    folder.replace(_waiting(receipt), again.getvalue())
    receipt.save(folder)
    storage.move([(folder.locate(_waiting(receipt)), folder.locate(name))])


def _waiting(receipt: Receipt) -> str:
    return f"{WAITING}/{content_id(receipt.hash, receipt.data)}"


def finish_moves(receipts: list[Receipt], waiting: Container[str], job: Job) -> None:
    """Moves each widened piece into place that has its receipt, but is still among the `waiting` paths."""
    moves = [(job.folder.locate(_waiting(one)), job.folder.locate(one.data)) for one in receipts]
    storage.move([move for move in moves if move[0] in waiting])

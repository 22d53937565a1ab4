"""Takes a row's result from the earlier output, wherever the row has moved.

Each piece has a file of keys, one for each row. The driver sorts them all into runs of bounded size. A worker
copies these, and the results of each piece that it needs, to a temporary file. So memory stays bounded.

A piece of ledger version 1 has no keys, and its stamp was a size and a time, which prove nothing about its
source. But it holds the rows that it was made from. These give its keys, and where they are still the
source's, it gets the source's stamp. Any other piece is left to be found stale, and its results are reused.
"""

import io
import json
import mmap
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from beamsum.core.inputs import MISSING, BadRecord, parse_json
from beamsum.transforms import storage
from beamsum.transforms.enrich._job import Job, Partition, Source, hash_of
from beamsum.transforms.enrich._ledger import Receipt
from beamsum.transforms.enrich._schema import TableSchema
from beamsum.transforms.enrich._tasks import Batch, Row, Task, TaskReader, batch_of
from beamsum.transforms.enrich._writers import JsonWriter, ParquetWriter
from beamsum.transforms.reading import PlanParts, open_parquet
from beamsum.transforms.reading.base import Format, Part, partition_fields
from beamsum.transforms.reading.formats import JSON_LINES
from beamsum.transforms.writing import ARROW_ERRORS, STAGING, OutputFolder

KEYS = "_enrich/keys"
RETIRED = "_enrich/retired"  # for pieces that have left the table, once their hashes are checked
_KEY_BYTES = 16
NO_KEY = bytes(_KEY_BYTES)  # for a row whose result is not to be reused
_RUN_ROWS = 1 << 20
_ROW_BITS = 32  # a place is a piece's number, and then a row's in these bits
_FILES_AT_A_TIME = 64
_MOST_MAPPED = 1 << 27  # bytes of the temporary file that stay in memory between batches
_UNREADABLE = (ValueError, KeyError, *ARROW_ERRORS)


def keys_of(batch: Batch, partition: Partition, job: Job, format: Format | None) -> list[bytes]:
    """Hashes each row's fields that are read, with the options. A null counts as an empty text."""
    start, keys = sha256(job.deciding(format)), []
    for values in zip(*(batch.values(name, partition) for name in job.columns_for(format).read), strict=True):
        key = start.copy()
        for value in values:
            data = value if isinstance(value, memoryview | bytes) else _as_bytes(value)
            key.update(b"%d:" % len(data))
            key.update(data)
        keys.append(key.digest()[:_KEY_BYTES])
    return keys


def _as_bytes(value: Any) -> bytes:
    if isinstance(value, str):
        return value.encode(errors="surrogatepass")
    return b"" if value is None or value is MISSING else b"\xff%a" % (value,)  # which no text starts with


def save_keys(keys: list[bytes], folder: OutputFolder) -> str:
    """Writes a piece's keys, and gives the name for its receipt."""
    data = b"".join(keys)
    folder.replace(f"{KEYS}/{_name_of(data)}", data)
    return _name_of(data)


def _name_of(keys: bytes) -> str:
    return sha256(keys).hexdigest()[: 2 * _KEY_BYTES]


def stored_rows(content: bytes, name: str, fields: list[str]) -> Batch:
    """The rows of a piece, given its bytes and its name."""
    if name.endswith(".jsonl"):
        return Batch([], fields, [Row(0, parse_json(line.decode())) for line in content.split(b"\n")[:-1]])
    parquet = pq.ParquetFile(pa.BufferReader(content), coerce_int96_timestamp_unit="us")
    return Batch([], fields, [], parquet.read(use_threads=False))


def stored_results(content: bytes, name: str, schema: pa.Schema) -> pa.RecordBatch:
    """Only the added columns of a piece."""
    if name.endswith(".jsonl"):
        return pa.RecordBatch.from_pylist(stored_rows(content, name, []).records, schema)
    return _results_in(pq.ParquetFile(pa.BufferReader(content)), schema)


def _results_in(parquet: pq.ParquetFile, schema: pa.Schema) -> pa.RecordBatch:
    return as_one_batch(parquet.read(schema.names, use_threads=False).select(schema.names).cast(schema))


def as_one_batch(table: pa.Table) -> pa.RecordBatch:
    return pa.record_batch([column.combine_chunks() for column in table.columns], schema=table.schema)


@dataclass(frozen=True)
class Index:
    """The paths of a list of earlier pieces, and of the sorted runs of their keys."""

    pieces: str = ""
    runs: tuple[str, ...] = ()


def write_index(pieces: list[tuple[Receipt, str]], folder: OutputFolder) -> Index:
    """Stages the index of some pieces, each of which comes with its present name."""

    def staged(data: bytes) -> str:
        path = storage.unique_path(folder.locate(STAGING), "index")
        storage.write_bytes(path, data)
        return path

    runs = tuple(staged(run.tobytes()) for run in _sorted_runs([one for one, _ in pieces], folder))
    listed = [(name, receipt.data, receipt.hash) for receipt, name in pieces]
    return Index(staged(json.dumps(listed).encode()), runs) if runs else Index()


def _sorted_runs(receipts: list[Receipt], folder: OutputFolder) -> Iterator[np.ndarray]:
    """Each run has three rows: the two halves of the keys, and their places."""
    held: list[np.ndarray] = []
    total = 0
    for number, data in enumerate(_keys_files(receipts, folder)):
        if _name_of(data) == receipts[number].keys:  # else it is damaged
            keys = np.frombuffer(data, np.uint64).reshape(-1, 2)
            rows = np.flatnonzero(keys.any(axis=1))
            held.append(np.vstack([keys[rows].T, (rows + (number << _ROW_BITS)).astype(np.uint64)]))
            total += len(rows)
        if total and (total >= _RUN_ROWS or number == len(receipts) - 1):
            run, held, total = np.hstack(held), [], 0
            yield run[:, np.argsort(run[0], kind="stable")]


def _keys_files(receipts: list[Receipt], folder: OutputFolder) -> Iterator[bytes]:
    paths = [folder.locate(f"{KEYS}/{receipt.keys}") for receipt in receipts]
    with ThreadPoolExecutor() as threads:
        for start in range(0, len(paths), _FILES_AT_A_TIME):
            yield from threads.map(storage.read_bytes, paths[start : start + _FILES_AT_A_TIME])


class _Spool:
    """Bytes in a temporary file that has no name, so that not even a kill leaves it behind."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115 - its owner closes it
        self._mapped = pa.py_buffer(b"")

    def add(self, data: Any) -> slice:
        start = self.file.tell()
        with storage.explained("write", tempfile.gettempdir()):
            self.file.write(data)
            self.file.flush()
        return slice(start, self.file.tell())

    def __getitem__(self, place: slice) -> pa.Buffer:
        if place.stop > len(self._mapped):
            self._mapped = pa.py_buffer(mmap.mmap(self.file.fileno(), 0, access=mmap.ACCESS_READ))
        return self._mapped[place]

    def release(self) -> None:
        if len(self._mapped) > _MOST_MAPPED:
            self._mapped = pa.py_buffer(b"")


class EarlierResults:
    """A worker's way to the results that an index lists."""

    def __init__(self, index: Index, job: Job) -> None:
        self._folder, self._schema = job.folder, job.columns.schema
        self._spool = _Spool()
        self._pieces = json.loads(storage.read_bytes(index.pieces)) if index.runs else []
        self._runs = [self._spool.add(storage.read_bytes(path)) for path in index.runs]
        self._results: dict[int, slice | None] = {}

    def close(self) -> None:
        self._spool.file.close()

    def find(self, keys: list[bytes]) -> tuple[list[int], list[pa.RecordBatch]]:
        """Gives the numbers of the keys that have a result, and those results in the same order."""
        places = self._places(np.frombuffer(b"".join(keys), np.uint64).reshape(-1, 2))
        pieces, rows = np.divmod(places, 1 << _ROW_BITS)
        spooled = {piece: self._spooled(piece) for piece in np.unique(pieces[places >= 0]).tolist()}
        found: list[int] = []
        results = []
        for piece, place in spooled.items():
            if place is not None:
                asking = np.flatnonzero(pieces == piece)
                results.append(pa.ipc.read_record_batch(self._spool[place], self._schema).take(rows[asking]))
                found += asking.tolist()
        self._spool.release()
        return found, results

    def _places(self, keys: np.ndarray) -> np.ndarray:
        """The place of each key, or -1."""
        places = np.full(len(keys), -1, np.int64)
        for run in self._runs:
            first, second, place = np.frombuffer(self._spool[run], np.uint64).reshape(3, -1)
            at = np.minimum(np.searchsorted(first, keys[:, 0]), len(first) - 1)
            is_found = (first[at] == keys[:, 0]) & (second[at] == keys[:, 1])
            places[is_found] = place[at[is_found]]
            self._spool.release()
        return places

    def _spooled(self, piece: int) -> slice | None:
        if piece not in self._results:
            results = self._read(*self._pieces[piece])
            self._results[piece] = None if results is None else self._spool.add(results.serialize())
        return self._results[piece]

    def _read(self, name: str, made_as: str, hash: str) -> pa.RecordBatch | None:
        """A piece's results. One that has been edited gives none."""
        if name.startswith(RETIRED) and made_as.endswith(".parquet"):
            with open_parquet(self._folder.locate(name)) as parquet:
                return _results_in(parquet, self._schema)
        content = storage.read_bytes(self._folder.locate(name))
        return stored_results(content, made_as, self._schema) if sha256(content).hexdigest() == hash else None


@dataclass(eq=False, repr=False)
class RenewReceipts(beam.PTransform):
    """Leaves a new receipt for each old one. `receipts` are by the name of a source, which may be gone."""

    receipts: dict[str, list[Receipt]]
    sources: list[Source]
    root: str
    job: Job

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[None]:
        known = [source for source in self.sources if source.name in self.receipts]
        names = {source.name for source in known}
        others = [one for name, receipts in self.receipts.items() if name not in names for one in receipts]
        _ = begin | "Others" >> beam.Create(others) | "AddKeys" >> beam.Map(_renew, self.root, None, self.job)
        pairs = {source.file.path: (source, self.receipts[source.name]) for source in known}
        return (
            begin
            | PlanParts([source.file for source in known], self.job.reading, shares=1)
            | "Compare" >> beam.Map(_compare, pairs, self.root, self.job)
        )


def _renew(receipt: Receipt, root: str, format: Format | None, job: Job) -> None:
    """Saves a receipt with the hashes of its files, and with keys if their rows can be read."""
    hashes = receipt.hashes or {name: hash_of(job.folder.locate(name)) for name in receipt.files}
    keys = None
    if receipt.data:
        content = storage.read_bytes(job.folder.locate(receipt.data))
        with suppress(*_UNREADABLE):
            results = stored_results(content, receipt.data, job.columns.schema)
            batch = stored_rows(content, receipt.data, job.columns_for(format).read)
            made = keys_of(batch, partition_fields(root + receipt.source) | receipt.partition, job, format)
            pairs = zip(made, results[job.columns.written_field or 0].is_valid().to_pylist(), strict=True)
            keys = save_keys([key if has_result else NO_KEY for key, has_result in pairs], job.folder)
    replace(receipt, hashes=hashes, keys=keys).save(job.folder)


def _compare(parts: list[Part], pairs: dict[str, tuple[Source, list[Receipt]]], root: str, job: Job) -> None:
    source, receipts = pairs[parts[0].path]
    reader, by_piece = TaskReader(Task(source, parts, 0, None), job), {one.piece: one for one in receipts}

    def renew(receipt: Receipt, rows: list[Any]) -> None:
        is_unproven = receipt.hashes is None and not reader.problem
        if is_unproven and (reader.has_ended or not receipt.is_last) and _holds(receipt, rows, reader):
            receipt = replace(receipt, stamp=source.stamp)
        _renew(receipt, root, reader.format, job)

    for number, rows in reader.pieces():
        if number in by_piece:
            renew(by_piece.pop(number), list(rows))
    for receipt in by_piece.values():  # a source may end with an empty piece
        renew(receipt, [])


def _holds(receipt: Receipt, rows: list[Any], reader: TaskReader) -> bool:
    """Whether writing these rows again, with the piece's own summaries, gives the piece."""
    job, format, name = reader.job, reader.format, receipt.data
    good = [row for row in rows if not (isinstance(row, Row) and isinstance(row.record, BadRecord))]
    if len(rows) - len(good) != receipt.counts.get("rejected", 0):
        return False
    if not (good and format):
        return not receipt.files  # such a piece costs nothing to make again
    if name != reader.task.source.output(receipt.piece, job.format_for(format)):
        return False
    stored, again = storage.read_bytes(job.folder.locate(name)), io.BytesIO()
    with suppress(*_UNREADABLE):
        added = stored_results(stored, name, job.columns.schema)
        if job.format_for(format) == "jsonl":
            JsonWriter(again, keeps_lines=format == JSON_LINES).write(batch_of(good, []), added)
            return again.getvalue() == stored
        old: pa.Table = stored_rows(stored, name, []).table
        table = TableSchema(old.drop_columns(added.schema.names).schema)
        with closing(ParquetWriter(again, reader.schema, table, job, reader.as_int96)) as writer:
            writer.write(batch_of(good, []), added)
        return _are_equal(stored_rows(again.getvalue(), name, []).table, old)
    return False


def _are_equal(one: pa.Table, other: pa.Table) -> bool:
    """Arrow's quick test fails on NaN, and on the same values under different dictionaries."""
    return one.schema == other.schema and all(
        one[name] == other[name] or repr(one[name].to_pylist()) == repr(other[name].to_pylist())
        for name in one.schema.names
    )

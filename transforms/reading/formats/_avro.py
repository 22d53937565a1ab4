"""Avro's container files, a block at a time, with their types."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import pyarrow as pa

from beamsum.core.inputs import DataError
from beamsum.transforms.reading.base import (
    ArrowType,
    Batches,
    Format,
    Head,
    InputFile,
    Part,
    ReadSettings,
    Records,
    arrow_type,
    kept_types,
    plan_shares,
    records_of,
    require_columns,
)
from beamsum.transforms.storage import explained, faults, one_line, open_file, shown

_SUFFIXES = frozenset({".avro"})
_BATCH_ROWS = 256


@contextmanager
def _open(path: str) -> Iterator[tuple[ArrowType, Iterator[Any]]]:
    """Gives the type of a file's rows, and its blocks. Damage that shows later becomes a `DataError` too."""
    import fastavro  # slow to import

    with explained("read", path), open_file(path) as stream:
        try:
            reader = fastavro.block_reader(stream)
            row = arrow_type(fastavro.parse_schema(reader.writer_schema), {})
            if not pa.types.is_struct(row.kind):
                raise DataError(f"{shown(path)}: its Avro values are not records with fields")
            _keep_stored_values(reader.writer_schema)
            yield row, _to_the_end(reader, stream)
        except DataError:
            raise
        except faults():
            raise
        except Exception as error:  # fastavro and its codecs have no common class of error
            cause = one_line(error) or type(error).__name__
            raise DataError(f"{shown(path)}: truncated or damaged Avro ({cause})") from error


def _keep_stored_values(schema: Any) -> None:
    """Takes the logical types out of a schema, since Arrow takes values that Python cannot, such as year 0.

    Decimals still need converting, and so do the values of a union that becomes text.
    """
    if isinstance(schema, list) and sum(branch != "null" for branch in schema) == 1:
        for branch in schema:
            _keep_stored_values(branch)
    elif isinstance(schema, dict):
        if schema.get("logicalType") != "decimal":
            schema.pop("logicalType", None)
        for inner in (*schema.get("fields", ()), *map(schema.get, ("type", "items", "values"))):
            _keep_stored_values(inner)


def _to_the_end(blocks: Iterator[Any], stream: io.BufferedReader) -> Iterator[Any]:
    """fastavro takes a file that is cut within a block's first bytes for a whole one."""
    end = stream.tell()
    for block in blocks:
        end = stream.tell()
        yield block
    if stream.tell() != end:
        raise EOFError("it ends too early")


def _recognises(head: Head) -> bool:
    return head.is_marked_or_named(b"Obj\x01", _SUFFIXES)


def _plan(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    path = head.file.path
    if head.compressed:
        raise DataError(f"{shown(path)}: Avro inside a compressed file cannot be read; unpack it first")
    with _open(path) as (row, blocks):
        if any(block.num_records for block in blocks):
            require_columns(path, pa.schema(row.kind), settings.names)
    return plan_shares(head.file, workers)


def _batches(part: Part, settings: ReadSettings) -> Batches:
    with _open(part.path) as (row, blocks):
        schema, rows_before = pa.schema(row.kind), 0
        for number, block in enumerate(blocks):
            if number % part.shares == part.share:
                records, first = iter(block), rows_before + 1
                while rows := [row.of(record) for record in islice(records, _BATCH_ROWS)]:
                    yield first, pa.RecordBatch.from_pylist(rows, schema)
                    first += len(rows)
            rows_before += block.num_records
        if not rows_before:
            yield 1, pa.RecordBatch.from_pylist([], schema)


def _read(part: Part, settings: ReadSettings) -> Records:
    return records_of(_batches(part, settings), settings.max_record_bytes)


def _column_types(part: Part, keep: tuple[str, ...]) -> dict[str, set[pa.DataType]]:
    with _open(part.path) as (row, _):
        return kept_types(pa.schema(row.kind), keep)


def _estimate(file: InputFile) -> float:
    with _open(file.path) as (_, blocks):
        first = next(blocks, None)
    return float(first.num_records * file.size / (first.offset + first.size)) if first else 0


AVRO = Format(
    name="avro",
    title="Avro",
    suffixes=_SUFFIXES,
    recognises=_recognises,
    plan=_plan,
    read=_read,
    batches=_batches,
    estimate=_estimate,
    column_types=_column_types,
)

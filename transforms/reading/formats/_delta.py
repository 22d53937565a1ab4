"""A live file of a Delta table: Parquet, with the columns and partition values that the table's log gives."""

from collections.abc import Container

import pyarrow as pa

from beamsum.core.inputs import DataError, fold_name
from beamsum.transforms.reading.base import (
    Batches,
    Format,
    Head,
    InputFile,
    Part,
    ReadSettings,
    Records,
    TableEntry,
    kept_types,
    partition_fields,
    records_of,
    require_columns,
)
from beamsum.transforms.reading.formats._parquet import PARQUET, open_parquet, plan_row_ranges, read_columns
from beamsum.transforms.storage import one_line, shown


def _recognises(head: Head) -> bool:
    return head.file.entry is not None


def _entry(file: InputFile) -> TableEntry:
    assert file.entry
    return file.entry


def _plan(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    require_columns(head.file.path, _entry(head.file).schema, settings.names)
    with open_parquet(head.file.path) as parquet:
        return plan_row_ranges(head.file.path, parquet)


def _read(part: Part, settings: ReadSettings) -> Records:
    wanted = {fold_name(form) for name in settings.names.wanted() for form in (name, name.partition(".")[0])}
    return records_of(_columns(part, settings, wanted), settings.max_record_bytes)


def _batches(part: Part, settings: ReadSettings) -> Batches:
    """Leaves a partition's column to the folder that names it, since Arrow refuses a table with both."""
    entry = _entry(part.input)
    in_folders = entry.partition.keys() & partition_fields(part.path).keys()
    wanted = {fold_name(name) for name in entry.schema.names if name not in in_folders}
    return _columns(part, settings, wanted)


def _columns(part: Part, settings: ReadSettings, wanted: Container[str]) -> Batches:
    entry = _entry(part.input)
    schema = pa.schema(field for field in entry.schema if fold_name(field.name) in wanted)
    for first, batch in read_columns(part, settings, schema.names):
        try:
            columns = [_column(batch, field, entry) for field in schema]
        except pa.ArrowException as error:
            problem = f"its columns do not fit the Delta table's ({one_line(error)})"
            raise DataError(f"{shown(part.path)}: {problem}") from error
        yield first, pa.RecordBatch.from_arrays(columns, schema=schema)


def _column(batch: pa.RecordBatch, field: pa.Field, entry: TableEntry) -> pa.Array:
    """A column in the table's type. One that the table gained after the file was written is null."""
    stored = [name for name in batch.schema.names if fold_name(name) == fold_name(field.name)]
    if stored and field.name not in entry.partition:
        return batch[stored[0]].cast(field.type)
    return pa.repeat(pa.scalar(entry.partition.get(field.name), field.type), len(batch))


def _column_types(part: Part, keep: tuple[str, ...]) -> dict[str, set[pa.DataType]]:
    return kept_types(_entry(part.input).schema, keep)


DELTA = Format(
    name="delta",
    title="part of a Delta table",
    suffixes=frozenset(),
    recognises=_recognises,
    plan=_plan,
    read=_read,
    batches=_batches,
    estimate=PARQUET.estimate,
    column_types=_column_types,
)

"""A live file of a Delta table: Parquet, with the columns and partition values that the table's log gives.

Rows that the log has deleted take no position, so the file's other rows are numbered without a gap.
"""

import zlib
from collections.abc import Container
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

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
    records_of,
    require_columns,
)
from beamsum.transforms.reading.formats._parquet import PARQUET, open_parquet, plan_row_ranges, read_columns
from beamsum.transforms.storage import one_line, shown

_PHYSICAL_NAME, _ID = b"delta.columnMapping.physicalName", b"delta.columnMapping.id"


def _recognises(head: Head) -> bool:
    return head.file.entry is not None


def _entry(file: InputFile) -> TableEntry:
    assert file.entry
    return file.entry


def _plan(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    path, entry = head.file.path, _entry(head.file)
    require_columns(path, entry.schema, settings.names)
    with open_parquet(path) as parquet:
        _check_is_mapped_by_name(path, parquet.schema_arrow, entry.schema)
        parts = plan_row_ranges(path, parquet)
        if not entry.deleted:
            return parts
        is_live = _is_live(entry, parquet)
    before = np.concatenate([[0], np.cumsum(is_live)])
    ranges = [(part, before[part.first - 1], before[part.first - 1 + _length(part)]) for part in parts]
    live = [replace(part, first=int(start) + 1) for part, start, end in ranges if start < end]
    return live or [Part(path, end=0)]


def _length(part: Part) -> int:
    return (part.end or 0) - part.start


def _is_live(entry: TableEntry, parquet: pq.ParquetFile) -> np.ndarray:
    bits = np.frombuffer(zlib.decompress(entry.deleted), np.uint8)
    return np.logical_not(np.unpackbits(bits, count=parquet.metadata.num_rows))


def _stored_name(field: pa.Field) -> str:
    """With column mapping, files have a name for each field that no renaming changes."""
    return str((field.metadata or {}).get(_PHYSICAL_NAME, field.name.encode()).decode())


def _check_is_mapped_by_name(path: str, stored: pa.Schema, table: pa.Schema) -> None:
    by_id = {field.metadata[_ID]: field for field in table if _ID in (field.metadata or {})}
    for column in stored:
        field = by_id.get((column.metadata or {}).get(b"PARQUET:field_id"))
        if field and fold_name(_stored_name(field)) != fold_name(column.name):
            raise DataError(
                f"{shown(path)}: only an id ties its column {column.name!r} to the Delta table's "
                f"{field.name!r}, which beamsum cannot follow; rewrite the table's files"
            )


def _read(part: Part, settings: ReadSettings) -> Records:
    wanted = {fold_name(form) for name in settings.names.wanted() for form in (name, name.partition(".")[0])}
    return records_of(_columns(part, settings, wanted), settings.max_record_bytes)


def _batches(part: Part, settings: ReadSettings) -> Batches:
    return _columns(part, settings, set(map(fold_name, _entry(part.input).schema.names)))


def _columns(part: Part, settings: ReadSettings, wanted: Container[str]) -> Batches:
    entry = _entry(part.input)
    fields = [field for field in entry.schema if fold_name(field.name) in wanted]
    schema = pa.schema(map(_without_mapping, fields))
    names = [_stored_name(field) for field in fields]
    folded = list(map(fold_name, names))
    for first, batch in _live_rows(part, settings, names):
        stored = dict(zip(map(fold_name, batch.schema.names), batch.columns, strict=True))
        try:
            columns = [
                _column(stored.get(name), field, entry, len(batch))
                for name, field in zip(folded, fields, strict=True)
            ]
        except pa.ArrowException as error:
            problem = f"its columns do not fit the Delta table's ({one_line(error)})"
            raise DataError(f"{shown(part.path)}: {problem}") from error
        yield first, pa.RecordBatch.from_arrays(columns, schema=schema)


def _live_rows(part: Part, settings: ReadSettings, names: list[str]) -> Batches:
    entry = _entry(part.input)
    if not entry.deleted or part.end == 0:
        yield from read_columns(part, settings, names)
        return
    with open_parquet(part.path) as parquet:
        is_live = _is_live(entry, parquet)
        before = sum(parquet.metadata.row_group(index).num_rows for index in range(part.block))
    position = part.first
    for offset, batch in read_columns(replace(part, first=before + part.start), settings, names):
        if len(live := batch.filter(is_live[offset : offset + len(batch)])):
            yield position, live
            position += len(live)


def _column(stored: pa.Array | None, field: pa.Field, entry: TableEntry, rows: int) -> pa.Array:
    """A column in the table's type. One that the table gained after the file was written is null."""
    if stored is None or field.name in entry.partition:
        return pa.repeat(pa.scalar(entry.partition.get(field.name), field.type), rows)
    if stored.type == field.type and not field.type.num_fields:
        return stored
    return stored.view(_renamed(stored.type, field.type)).cast(field.type)


def _renamed(stored: pa.DataType, table: pa.DataType) -> pa.DataType:
    """A stored type with the table's names for its fields, by which Arrow casts."""
    if pa.types.is_struct(stored) and pa.types.is_struct(table):
        known = {fold_name(_stored_name(field)): field for field in table}
        pairs = [(inner, known.get(fold_name(inner.name))) for inner in stored]
        return pa.struct(
            inner.with_name(field.name).with_type(_renamed(inner.type, field.type))
            if field
            else inner.with_name(f"dropped {inner.name}")  # since a new field may have taken its name
            for inner, field in pairs
        )
    if pa.types.is_map(stored) and pa.types.is_map(table):
        return pa.map_(_renamed(stored.key_type, table.key_type), _renamed(stored.item_type, table.item_type))
    if (pa.types.is_list(stored) or pa.types.is_large_list(stored)) and pa.types.is_list(table):
        item = stored.value_field.with_type(_renamed(stored.value_type, table.value_type))
        return pa.list_(item) if pa.types.is_list(stored) else pa.large_list(item)
    return stored


def _without_mapping(field: pa.Field) -> pa.Field:
    """A field with its comment, but with none of Delta's own notes, which hold only in its table."""
    kind = field.type
    if pa.types.is_struct(kind):
        kind = pa.struct(map(_without_mapping, kind))
    elif pa.types.is_map(kind):
        kind = pa.map_(_without_mapping(kind.key_field), _without_mapping(kind.item_field))
    elif pa.types.is_list(kind):
        kind = pa.list_(_without_mapping(kind.value_field))
    comment = {key: value for key, value in (field.metadata or {}).items() if key == b"comment"}
    return pa.field(field.name, kind, field.nullable, comment or None)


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

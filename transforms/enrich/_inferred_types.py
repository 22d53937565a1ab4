"""One Parquet schema for all the files that declare no types, such as CSV and JSON.

Files with schemas of their own would not read as one table. So the values of every file are looked at before
any is written, and the schema is stored for the files of later runs.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from beamsum.core.inputs import DataError
from beamsum.transforms import storage
from beamsum.transforms.enrich._job import Job
from beamsum.transforms.enrich._rows import untyped_rows
from beamsum.transforms.reading.base import Part
from beamsum.transforms.writing import DamagedDataError, OutputFolder, common_type, type_of

SCHEMA = "_enrich/schema"
_MOST_SHAPES = 1000  # a field with more is a dictionary of data rather than a record, and is kept as text


@dataclass
class SeenColumn:
    """Where a column first occurs, as a path, a position and an index in that row, and its values' types."""

    place: tuple[str, int, int]
    types: set[Any] = field(default_factory=set)

    def add(self, types: Iterable[Any]) -> None:
        if None not in self.types:  # which stands for "no common type"
            self.types.update(types)
        if len(self.types) > _MOST_SHAPES:
            self.types = {None}


Seen = dict[str, SeenColumn]


def see_columns(part: Part, job: Job) -> Seen:
    seen: Seen = {}
    assert part.format
    with suppress(DataError):  # the task that reads the part will meet the same fault, and report it
        for row in untyped_rows(part, part.format, job, warnings=[]):
            for index, (name, value) in enumerate(row.record.items() if isinstance(row.record, dict) else ()):
                seen.setdefault(name, SeenColumn((part.path, row.position, index))).add([type_of(value)])
    return seen


def merge_seen(many: Iterable[Seen]) -> Seen:
    merged: Seen = {}
    for seen in many:
        for name, column in seen.items():
            total = merged.setdefault(name, SeenColumn(column.place))
            total.place = min(total.place, column.place)
            total.add(column.types)
    return merged


def settle_schema(seen: Seen, folder: OutputFolder) -> pa.Schema:
    """Extends the stored schema by the columns that were seen, and stores it again."""
    types = {column.name: column.type for column in _stored_schema(folder)}
    for name, column in sorted(seen.items(), key=lambda pair: pair[1].place):
        stored = types.get(name)
        kind = common_type(column.types | ({stored} if stored else set())) or pa.string()
        if stored and not _extends(kind, stored):
            raise DataError(
                f"the column {name!r} is {stored} in the files that are written, but new rows need {kind}; "
                "--overwrite writes all files again, and --format jsonl needs no types"
            )
        types[name] = kind
    schema = pa.schema(types)
    if seen:
        folder.replace(SCHEMA, schema.serialize().to_pybytes())
    return schema


def _stored_schema(folder: OutputFolder) -> pa.Schema:
    path = folder.locate(SCHEMA)
    if not storage.is_file(path):
        return pa.schema([])
    try:
        return pa.ipc.read_schema(pa.py_buffer(storage.read_bytes(path)))
    except (pa.ArrowException, OSError):
        raise DamagedDataError(f"{path} is damaged; --overwrite writes all files again") from None


def _extends(new: pa.DataType, old: pa.DataType) -> bool:
    """Whether a type at most adds fields to another, which readers of tables accept."""
    if pa.types.is_struct(new) and pa.types.is_struct(old):
        return all(_extends(new.field(inner.name).type, inner.type) for inner in old)
    if pa.types.is_list(new) and pa.types.is_list(old):
        return _extends(new.value_type, old.value_type)
    return bool(new == old)

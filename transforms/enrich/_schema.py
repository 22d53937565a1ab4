"""The one schema of a table's Parquet files, from the types that its sources declare or their values show.

Readers take a folder's columns from its first file. So all sources are looked at before any is written, each
piece gets the columns that it lacks, and the schema is stored for the files of later runs.
"""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

import pyarrow as pa

from beamsum.core.inputs import DataError, fold_name
from beamsum.transforms import storage
from beamsum.transforms.enrich._job import Job, Source
from beamsum.transforms.enrich._tasks import has_only_int96_times, untyped_rows
from beamsum.transforms.reading import open_parquet
from beamsum.transforms.reading.base import Part
from beamsum.transforms.reading.formats import PARQUET
from beamsum.transforms.writing import DamagedDataError, OutputFolder, common_type, type_of

SCHEMA = "_enrich/schema"
SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_PARTITIONS = b"beamsum.partition_by"
_MOST_SHAPES = 1000  # a field with more is a dictionary of data rather than a record, and is kept as text

_PLAIN = {
    pa.large_string(): pa.string(),
    pa.string_view(): pa.string(),
    pa.large_binary(): pa.binary(),
    pa.binary_view(): pa.binary(),
    pa.date64(): pa.date32(),
}
_IN_DELTA = {
    *(pa.null(), pa.bool_(), pa.int8(), pa.int16(), pa.int32(), pa.int64()),
    *(pa.float32(), pa.float64(), pa.string(), pa.binary(), pa.date32()),
}
_WIDER_IN_DELTA = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20),
    pa.float16(): pa.float32(),
}
_DELTA_DIGITS = 38


def _with_leaves(kind: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """A type in Arrow's plainest layout, with a change to each type in it that holds no other."""

    def inner(field: pa.Field) -> pa.Field:
        return pa.field(field.name, _with_leaves(field.type, change), field.nullable)

    if pa.types.is_dictionary(kind):
        return _with_leaves(kind.value_type, change)
    if pa.types.is_struct(kind):
        return pa.struct(map(inner, kind))
    if pa.types.is_map(kind):
        return pa.map_(inner(kind.key_field), inner(kind.item_field))
    if hasattr(kind, "value_field"):
        return pa.list_(inner(kind.value_field))
    return change(kind if isinstance(kind, pa.BaseExtensionType) else _PLAIN.get(kind, kind))


def for_nulls(kind: pa.DataType) -> pa.DataType:
    """The type for a column that some files lack. Arrow cannot read a null list of fixed size back."""
    stored = getattr(kind, "storage_type", kind)
    return _with_leaves(stored, lambda leaf: leaf) if _has_fixed_size(stored) else kind


def _has_fixed_size(kind: pa.DataType) -> bool:
    return "fixed_size_list<" in str(kind)


def holds_the_same(new: pa.DataType, old: pa.DataType) -> bool:
    """Whether readers see no change in going to a type, but for added fields."""
    plain = (_with_leaves(kind, lambda leaf: leaf) for kind in (new, old))
    return extends(*plain) and _has_fixed_size(new) == _has_fixed_size(old)


def extends(new: pa.DataType, old: pa.DataType) -> bool:
    """Whether a type at most adds fields to another, or gives a type to what was always null."""
    if pa.types.is_struct(new) and pa.types.is_struct(old):
        names = {inner.name: inner.type for inner in new}
        return all(inner.name in names and extends(names[inner.name], inner.type) for inner in old)
    if pa.types.is_list(new) and pa.types.is_list(old):
        return extends(new.value_type, old.value_type)
    return bool(new == old or pa.types.is_null(old))


def _for_delta(column: pa.Field, zone: str | None = None) -> pa.Field:
    """A column in the nearest type that Delta has. `zone` is that of a timestamp that names none."""

    def nearest(kind: pa.DataType) -> pa.DataType:
        if isinstance(kind, pa.BaseExtensionType):
            return _with_leaves(kind.storage_type, nearest)
        if pa.types.is_timestamp(kind):
            return pa.timestamp("us", "UTC" if kind.tz else zone)
        if pa.types.is_fixed_size_binary(kind):
            return pa.binary()
        if pa.types.is_decimal(kind) and kind.precision <= _DELTA_DIGITS:
            return pa.decimal128(kind.precision, kind.scale)
        if kind in _IN_DELTA or kind in _WIDER_IN_DELTA:
            return _WIDER_IN_DELTA.get(kind, kind)
        raise DataError(f"the column {column.name!r} holds {kind}, which Delta lacks; use --format parquet")

    comment = {key: value for key, value in (column.metadata or {}).items() if key == b"comment"}
    return pa.field(column.name, _with_leaves(column.type, nearest), column.nullable, comment or None)


@dataclass(frozen=True)
class TableSchema:
    """The columns of a table but for the added ones, and an id that changes when they do."""

    columns: pa.Schema
    id: str | None = None

    @property
    def partition_by(self) -> list[str]:
        """Only a Delta table has these."""
        return list(json.loads((self.columns.metadata or {}).get(_PARTITIONS, "[]")))

    def in_delta(self) -> list[pa.Field]:
        """Delta has no type for what was always null, which is text until a value comes."""

        def typed(kind: pa.DataType) -> pa.DataType:
            return pa.string() if pa.types.is_null(kind) else kind

        return [column.with_type(_with_leaves(column.type, typed)) for column in self.columns]


def stored_schema(folder: OutputFolder) -> TableSchema:
    path = folder.locate(SCHEMA)
    if not storage.is_file(path):
        return TableSchema(pa.schema([]))
    data = storage.read_bytes(path)
    try:
        return TableSchema(pa.ipc.read_schema(pa.py_buffer(data)), sha256(data).hexdigest()[:16])
    except (pa.ArrowException, OSError):
        raise DamagedDataError(f"{path} is damaged; --overwrite writes all files again") from None


def spark_fields(schema: pa.Schema) -> dict[str, Any]:
    """The columns in Spark's note on a file, which has types that Parquet lacks, such as vectors."""
    with suppress(KeyError, ValueError, TypeError):
        return {each["name"]: each for each in json.loads(schema.metadata[SPARK_SCHEMA])["fields"]}
    return {}


def spark_note(fields: Iterable[Any]) -> dict[bytes, bytes]:
    return {SPARK_SCHEMA: json.dumps({"type": "struct", "fields": list(fields)}).encode()}


@dataclass
class _SeenColumn:
    """What is known of a column."""

    place: tuple[str, int, int]  # where it first occurs: a path, a position and an index in that row
    first: pa.Field  # as it is declared there
    types: set[Any] = field(default_factory=set)  # None stands for "no common type"
    is_inferred: bool = False  # some of the types are those of values
    spark: Any = None  # what Spark's note says of it

    def add(self, types: Iterable[Any]) -> None:
        if None not in self.types:
            self.types.update(types)
        if len(self.types) > _MOST_SHAPES:
            self.types = {None}


@dataclass
class _Seen:
    """What is known of some files. `shared` is None if there are none."""

    columns: dict[str, _SeenColumn] = field(default_factory=dict)
    shared: dict[str, bool] | None = None  # the columns that all declare, and whether they may be null
    partitions: dict[tuple[str, ...], str] = field(default_factory=dict)  # a file for each list of names


def _declared(schema: pa.Schema, path: str) -> _Seen:
    spark = spark_fields(schema)
    columns = {
        each.name: _SeenColumn((path, 0, index), each, {each.type}, spark=spark.get(each.name))
        for index, each in enumerate(schema)
    }
    return _Seen(columns, {each.name: each.nullable for each in schema})


def see_piece(path: str) -> _Seen:
    with open_parquet(path) as parquet:
        return _declared(parquet.schema_arrow, path)


def see_columns(part: Part, sources: dict[str, Source], job: Job) -> _Seen:
    """Reads the types that a part's file declares, or else all of the part's values."""
    assert part.format
    source, seen, batch, zone = sources[part.path], _Seen(shared={}), None, None
    try:
        if part.format.batches:
            is_parquet = part.format == PARQUET or source.file.entry
            _, batch = next(part.format.batches(replace(part, end=0) if is_parquet else part, job.reading))
            if job.is_delta and part.format == PARQUET and has_only_int96_times(part.path):
                zone = "UTC"
        else:
            for row in untyped_rows(part, part.format, job, warnings=[]):
                _see_values(row.record, (part.path, row.position), seen)
    except DataError:  # the task that reads the part will meet the same fault, and report it
        if not seen.columns:
            return _Seen()
    if batch is not None:
        fields = [_for_delta(each, zone) for each in batch.schema] if job.is_delta else batch.schema
        seen = _declared(pa.schema(fields, batch.schema.metadata), part.path)
    for index, name in enumerate(source.only_in_folders(job)):
        last = (part.path, 1 << 62, index)
        seen.columns.setdefault(name, _SeenColumn(last, pa.field(name, pa.string()), {pa.string()}))
    if job.is_delta:
        seen.partitions[tuple(source.partition)] = part.path
    return seen


def _see_values(record: Any, place: tuple[str, int], seen: _Seen) -> None:
    for index, (name, value) in enumerate(record.items() if isinstance(record, dict) else ()):
        if name not in seen.columns:
            seen.columns[name] = _SeenColumn((*place, index), pa.field(name, pa.string()), is_inferred=True)
        seen.columns[name].add([type_of(value)])


def merge_seen(many: Iterable[_Seen]) -> _Seen:
    merged = _Seen()
    for seen in many:
        for name, column in seen.columns.items():
            total = merged.columns.setdefault(name, replace(column, types=set()))
            if column.place < total.place:
                total.place, total.first, total.spark = column.place, column.first, column.spark
            total.add(column.types)
            total.is_inferred |= column.is_inferred
        if seen.shared is not None:
            known = seen.shared if merged.shared is None else merged.shared
            merged.shared = {name: known[name] or seen.shared[name] for name in known.keys() & seen.shared}
        merged.partitions |= seen.partitions
    return merged


def settle_schema(seen: _Seen, job: Job) -> TableSchema:
    """Extends the stored schema by the columns that were seen, and stores it again."""
    stored = stored_schema(job.folder)
    if not seen.columns:
        return stored
    if stored.id:
        before = replace(_declared(stored.columns, ""), partitions={tuple(stored.partition_by): "the table"})
        seen = merge_seen([before, seen])
    added = set(map(fold_name, job.columns.types))  # the task refuses a source that has one of them
    by_place = sorted(seen.columns.items(), key=lambda pair: pair[1].place)
    columns = {name: column for name, column in by_place if fold_name(name) not in added}
    types = {name: _type_for(name, column, stored, job) for name, column in columns.items()}
    shared = seen.shared or {}
    if job.is_delta:
        _check_for_delta(columns, seen.partitions)
        notes = {_PARTITIONS: json.dumps(next(iter(seen.partitions))).encode()}
        fields = [
            _for_delta(columns[name].first.with_type(kind).with_nullable(shared.get(name, True)))
            for name, kind in types.items()
        ]
    else:
        notes = spark_note(column.spark for column in columns.values() if column.spark)
        fields = [pa.field(name, kind if name in shared else for_nulls(kind)) for name, kind in types.items()]
    schema = pa.schema(fields, notes)
    if not (stored.id and schema.equals(stored.columns, check_metadata=True)):
        job.folder.replace(SCHEMA, schema.serialize().to_pybytes())
    return stored_schema(job.folder)


def _type_for(name: str, column: _SeenColumn, stored: TableSchema, job: Job) -> pa.DataType:
    common = common_type(column.types)
    if column.is_inferred:
        kind = common or pa.string()
        if name in stored.columns.names and not extends(kind, written := stored.columns.field(name).type):
            raise DataError(
                f"the column {name!r} is {written} in the files that are written, but new rows need {kind}; "
                "--overwrite writes all files again, and --format jsonl needs no types"
            )
        return kind
    if len(column.types) == 1:
        return column.first.type
    if not job.is_delta:  # a file of Parquet can keep a type of its own
        return common if common and all(extends(common, kind) for kind in column.types) else column.first.type
    is_exact = any(pa.types.is_integer(kind) or pa.types.is_decimal(kind) for kind in column.types)
    if not common or (is_exact and pa.types.is_floating(common)):
        kinds = " and ".join(sorted(map(str, column.types)))
        raise DataError(f"the column {name!r} is {kinds} in different files, and Delta needs one type for it")
    return common


def _check_for_delta(names: Iterable[str], partitions: dict[tuple[str, ...], str]) -> None:
    if len(partitions) > 1:
        cases = sorted(
            f"{storage.shown(path)} has {', '.join(by) or 'none'}" for by, path in partitions.items()
        )
        raise DataError(f"a Delta table needs the same partitions for all rows, but {' and '.join(cases)}")
    spellings: dict[str, str] = {}
    for name in names:
        if (other := spellings.setdefault(name.lower(), name)) != name:
            raise DataError(f"Delta takes the columns {other!r} and {name!r} for one; rename one of them")

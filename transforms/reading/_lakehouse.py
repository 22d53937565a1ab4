"""The files of Delta Lake, Iceberg and Hudi tables. The first are sifted by their log, the others refused.

Such a table keeps deleted and replaced rows in its Parquet files, and only its log says which rows are live.
"""

import json
import os
import posixpath
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import pyarrow as pa

from beamsum.core.inputs import DataError
from beamsum.transforms import storage
from beamsum.transforms.reading.base import InputFile, TableEntry
from beamsum.transforms.reading.formats import AVRO, FORMATS, PARQUET

DELTA_LOG = "_delta_log"
# A table may declare the last two without using them. Their use is refused below.
_KNOWN_FEATURES = {
    *("timestampNtz", "typeWidening", "v2Checkpoint", "vacuumProtocolCheck"),
    *("columnMapping", "deletionVectors"),
}
_EXPORT = "export the table to plain Parquet in another folder, and read that"

_DELTA = "a Delta Lake"
_LOG_FOLDERS = {DELTA_LOG: _DELTA, ".hoodie": "a Hudi"}
_ICEBERG_LOG = re.compile(r"version-hint\.text|v?\d+(-[\w-]+)?(\.gz)?\.metadata\.json(\.gz)?")


def _live_files(table: str) -> list[InputFile]:
    """Lists the files of a table's latest version. A table that they would misrepresent is a `DataError`."""
    name = storage.shown(table)
    try:
        from deltalake import DeltaTable
    except ImportError:
        raise DataError(
            f"{name} is a Delta Lake table, whose files also hold its deleted rows; "
            "to read its live rows, install the extra: pip install 'beamsum[delta]'"
        ) from None
    # deltalake reads a copy: it has its own clients, which know neither Beam's credentials nor HDFS.
    with tempfile.TemporaryDirectory() as copy:
        _copy_log(storage.join(table, DELTA_LOG), Path(copy, DELTA_LOG))
        try:
            log = DeltaTable(copy)
            features, settings = log.protocol().reader_features or [], log.metadata().configuration
            schema = pa.schema(log.schema().to_arrow())
            actions = pa.table(log.get_add_actions())
        except Exception as error:  # not all of deltalake's errors have its own class
            cause = storage.one_line(error).replace(copy, name)
            raise DataError(f"{name} is a Delta Lake table whose log cannot be read ({cause})") from error
    needed = {"path", "size_bytes", "partition", "deletion_vector"}
    files = actions.select([column for column in actions.schema.names if column in needed]).to_pylist()
    if obstacle := _obstacle(features, settings, files):
        raise DataError(f"{name} is a Delta Lake table with {obstacle}")
    return [_input_file(table, file, schema) for file in files]


def _copy_log(log: str, copy: Path) -> None:
    """Copies the last checkpoint and all that is later."""
    try:
        start = int(json.loads(storage.read_bytes(storage.join(log, "_last_checkpoint")))["version"])
    except (ValueError, LookupError, TypeError):  # the file is only a hint, and a young table has none
        start = 0
    for path in storage.list_files(log):
        name = path.removeprefix(storage.join(log, ""))
        version = name.partition(".")[0]
        if name.startswith("_sidecars/") or (version.isdecimal() and int(version) >= start):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_bytes(storage.read_bytes(path))


def _obstacle(features: list[str], settings: dict[str, str], files: list[dict[str, Any]]) -> str | None:
    if unknown := sorted(set(features) - _KNOWN_FEATURES):
        return f"the feature {unknown[0]}, which beamsum cannot read; {_EXPORT}"
    if settings.get("delta.columnMapping.mode", "none") != "none":
        return f"column mapping, which beamsum cannot read; {_EXPORT}"
    if "deletionVectors" in features and any(file["deletion_vector"] for file in files):
        return "deletion vectors, which beamsum cannot read; remove them with REORG TABLE ... APPLY (PURGE)"
    if any(urlsplit(file["path"]).scheme or file["path"].startswith("/") for file in files):
        return f"files in other folders, as a shallow clone has; {_EXPORT}"
    return None


def _input_file(table: str, action: dict[str, Any], schema: pa.Schema) -> InputFile:
    entry = TableEntry(schema, action.get("partition") or {})
    described = repr(([(field.name, str(field.type)) for field in schema], entry.partition))
    revision = blake2b(described.encode(), digest_size=8).hexdigest()
    path = storage.join(table, unquote(action["path"]))
    return InputFile(path, action["size_bytes"], named=False, revision=revision, entry=entry)


def only_live(files: list[InputFile], whole_tables: Iterable[str], folders: Iterable[str]) -> list[InputFile]:
    """Leaves out the files that a Delta table has removed, and refuses those of other tables.

    A live file in one of `whole_tables` or `folders` is given even if the listing lacks it, so that
    one with a hidden name is read, and one that is lost is an error.
    """
    other_formats = {
        suffix for format in FORMATS if format not in (PARQUET, AVRO) for suffix in format.suffixes
    }
    may_be_rows = {file.path for file in files if not file.suffixes & other_formats}
    whole = {real_path(table): table for table in whole_tables}
    tables = {real_path(table): table for table in reversed(_delta_tables_above(may_be_rows))} | whole
    if not tables:
        return files
    live = {real_path(file.path): file for table in tables.values() for file in _live_files(table)}
    asked_for = {*whole, *map(real_path, folders)}
    kept = {real: file for real, file in live.items() if not asked_for.isdisjoint(_and_above(real))}
    for file in files:
        real = real_path(file.path)
        table = next((folder for folder in _and_above(real) if folder in tables), None)
        if real in live:
            kept[real] = replace(live[real], path=file.path, named=file.named)
        elif table is None or (file.path not in may_be_rows and (file.named or table not in whole)):
            kept[real] = file
        elif file.named:
            raise DataError(
                f"{storage.shown(file.path)} is not a live file of the Delta table {storage.shown(table)}"
            )
    return list(kept.values())


def real_path(path: str) -> str:
    """Gives the one spelling of a path that all links to it share."""
    return storage.with_slashes(os.path.realpath(path)) if storage.is_local(path) else path


def _delta_tables_above(paths: Iterable[str]) -> list[str]:
    """Finds the Delta tables that files lie in, at any depth. Any other table is a `DataError`."""
    tables = []
    for folder in _folders_to_check(list(paths)):
        kind = _table_kind(folder)
        if kind == _DELTA:
            tables.append(folder)
        elif kind:
            raise DataError(
                f"{storage.shown(folder)} is {kind} table, whose files also hold its deleted rows; "
                "export the table to plain Parquet or JSON lines in another folder, and read that"
            )
    return tables


def _folders_to_check(paths: list[str]) -> list[str]:
    """Lists the folders above the files, outermost first."""
    targets = [os.path.realpath(path) for path in paths if storage.is_local(path)]
    parents = {posixpath.dirname(path.replace(os.sep, "/")) for path in paths + targets}
    folders: dict[str, str] = {}
    for folder in sorted({above for parent in parents for above in _and_above(parent)}):
        parent, name = posixpath.split(folder)
        # Each look at remote storage is a request, so there one partition stands for its siblings.
        key, equals, _ = name.partition("=")
        folders.setdefault(folder if storage.is_local(folder) else f"{parent}/{key}{equals}", folder)
    return list(folders.values())


def _and_above(folder: str) -> Iterator[str]:
    while folder and not folder.endswith(":"):  # what is left of `s3://bucket`
        yield folder
        folder, inner = posixpath.dirname(folder), folder
        if folder == inner:
            return


def _table_kind(folder: str) -> str | None:
    for name, kind in _LOG_FOLDERS.items():
        log = storage.join(folder, name)
        if os.path.isdir(log) if storage.is_local(log) else _names_in(log):
            return kind
    is_iceberg = any(map(_ICEBERG_LOG.fullmatch, _names_in(storage.join(folder, "metadata"))))
    return "an Iceberg" if is_iceberg else None


def _names_in(folder: str) -> list[str]:
    """Lists what a folder holds. A refusal gives nothing, since users may lack rights above their input."""
    try:
        if storage.is_local(folder):
            return os.listdir(folder)
        return [path.removeprefix(f"{folder}/") for path in storage.list_files(folder)]
    except (OSError, DataError):
        return []

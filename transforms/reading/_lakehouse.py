"""The files of tables with a log. Those of Delta Lake and of a Spark stream are sifted, the others refused.

Such a table keeps deleted, replaced or uncommitted rows in its files, and only its log says which are live.
"""

import json
import os
import posixpath
import re
import tempfile
import zlib
from base64 import b85decode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from uuid import UUID

import numpy as np
import pyarrow as pa

from beamsum.core.inputs import DataError
from beamsum.transforms import storage
from beamsum.transforms.reading.base import InputFile, TableEntry
from beamsum.transforms.reading.formats import AVRO, FORMATS, PARQUET

DELTA_LOG = "_delta_log"
_KNOWN_FEATURES = {
    *("timestampNtz", "typeWidening", "v2Checkpoint", "vacuumProtocolCheck"),
    *("columnMapping", "deletionVectors"),
}
_Z85_AS_BASE85 = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~",
)
_UUID_CHARACTERS = 20  # in Z85
_EXPORT = "export the table to plain Parquet in another folder, and read that"

_ICEBERG_LOG = re.compile(r"version-hint\.text|v?\d+(-[\w-]+)?(\.gz)?\.metadata\.json(\.gz)?")
_STREAM_LOG = "_spark_metadata"
_STREAM_BATCH = re.compile(r"(\d+)(\.compact)?")


def _live_files(table: str) -> Iterator[InputFile]:
    """Gives the files of a table's latest version. A table that they would misrepresent is a `DataError`."""
    subject = f"{storage.shown(table)} is a Delta Lake table"
    try:
        from deltalake import DeltaTable
    except ImportError:
        raise DataError(
            f"{subject}, whose files also hold its deleted rows; "
            "to read its live rows, install the extra: pip install 'beamsum[delta]'"
        ) from None
    with copied_log(table, "read") as copy:
        log = DeltaTable(copy)
        schema = pa.schema(log.schema().to_arrow())
        actions = pa.table(log.get_add_actions())
        needed = {"path", "size_bytes", "partition", "deletion_vector"}
        files = actions.select([column for column in actions.schema.names if column in needed]).to_pylist()
        if unknown := sorted(set(log.protocol().reader_features or []) - _KNOWN_FEATURES):
            raise DataError(f"{subject} with the feature {unknown[0]}, which beamsum cannot read; {_EXPORT}")
        if any(map(_lies_elsewhere, files)):
            raise DataError(f"{subject} with files in other folders, as a shallow clone has; {_EXPORT}")
        deleted = _deleted_rows(log, table, copy, files)
        order = log.metadata().partition_columns
        spelled = json.dumps(json.loads(log.schema().to_json()), sort_keys=True)  # its own order varies
    columns = blake2b(spelled.encode()).digest()
    for file in files:
        name = unquote(file["path"])
        if file.get("deletion_vector") and name not in deleted:
            raise DataError(f"{subject} that lacks the deleted rows of {name}")
        entry = TableEntry(schema, {key: file["partition"][key] for key in order}, deleted.get(name, b""))
        revision = blake2b(
            columns + repr(entry.partition).encode() + entry.deleted, digest_size=8
        ).hexdigest()
        path = storage.join(table, name)
        yield InputFile(path, file["size_bytes"], named=False, revision=revision, entry=entry)


@contextmanager
def copied_log(table: str, action: str) -> Iterator[Path]:
    """Gives a local folder with a table's log from its last checkpoint on, and words deltalake's faults.

    deltalake works on a copy because it has its own clients, which know neither Beam's credentials nor HDFS.
    """
    log = storage.join(table, DELTA_LOG, "")
    try:
        start = int(json.loads(storage.read_bytes(f"{log}_last_checkpoint"))["version"])
    except (ValueError, LookupError, TypeError):  # the file is only a hint, and a young table has none
        start = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder).resolve()
        for path in storage.list_files(log):
            name = path.removeprefix(log)
            version = name.partition(".")[0]
            if name.startswith("_sidecars/") or (version.isdecimal() and int(version) >= start):
                _copy(table, f"{DELTA_LOG}/{name}", copy)
        try:
            yield copy
        except DataError:
            raise
        except Exception as error:  # not all of deltalake's errors have its own class
            name = storage.shown(table)
            cause = storage.one_line(error).replace(str(copy), name)
            raise DataError(f"{name} is a Delta Lake table whose log cannot be {action} ({cause})") from error


def _copy(table: str, name: str, copy: Path) -> None:
    (copy / name).parent.mkdir(parents=True, exist_ok=True)
    (copy / name).write_bytes(storage.read_bytes(storage.join(table, name)))


def _lies_elsewhere(action: dict[str, Any]) -> bool:
    path, vector = action["path"], _vector_file(action) or ""
    is_absolute = urlsplit(path).scheme or path.startswith("/") or vector.startswith("/") or ":" in vector
    return bool(is_absolute) or ".." in vector.split("/")


def _vector_file(action: dict[str, Any]) -> str | None:
    """The path of the file with a data file's deletion vector. None if it has none, or the log holds it."""
    vector = action.get("deletion_vector")
    if not vector or vector["storageType"] == "i":
        return None
    place: str = vector["pathOrInlineDv"]
    if vector["storageType"] != "u":
        return place
    key = UUID(bytes=b85decode(place[-_UUID_CHARACTERS:].translate(_Z85_AS_BASE85)))
    return posixpath.join(place[:-_UUID_CHARACTERS], f"deletion_vector_{key}.bin")


def _deleted_rows(log: Any, table: str, copy: Path, files: list[dict[str, Any]]) -> dict[str, bytes]:
    """`TableEntry.deleted` for each file with a deletion vector, by its path within the table."""
    if not any(file.get("deletion_vector") for file in files):
        return {}
    for name in set(filter(None, map(_vector_file, files))):
        _copy(table, name, copy)
    deleted = {}
    for batch in pa.RecordBatchReader.from_stream(log.deletion_vectors()):
        for address, is_kept in zip(batch["filepath"].to_pylist(), batch["selection_vector"], strict=True):
            bits = np.packbits(~is_kept.values.to_numpy(zero_copy_only=False))
            deleted[unquote(address).partition(f"/{copy.name}/")[2]] = zlib.compress(bits.tobytes())
    return deleted


def _committed_files(folder: str, names: list[str]) -> list[InputFile]:
    """Lists the files that a Spark stream's log has, from its last compacted batch on."""
    log = storage.join(folder, _STREAM_LOG)
    by_number = {int(name.partition(".")[0]): name for name in sorted(filter(_STREAM_BATCH.fullmatch, names))}
    start = max((number for number, name in by_number.items() if "." in name), default=0)
    files: dict[str, InputFile] = {}
    for number in range(start, max(by_number, default=-1) + 1):
        batch = storage.join(log, by_number.get(number, str(number)))
        lines = storage.read_bytes(batch).splitlines()
        try:
            for entry in map(json.loads, lines[1:]):  # after the version
                path = storage.join(folder, _within_stream(unquote(entry["path"]), folder))
                files[path] = InputFile(path, entry["size"], named=False)
                if entry["action"] != "add":
                    del files[path]
        except (ValueError, LookupError, TypeError):
            raise DataError(f"{storage.shown(batch)}, in the log of a Spark stream, is damaged") from None
    return list(files.values())


def _within_stream(path: str, folder: str) -> str:
    """A file's partition folders and name. The log has the whole address from which it may have moved."""
    *folders, name = path.split("/")
    while folders and "=" in folders[-1] and folders[-1] != posixpath.basename(folder):
        name = f"{folders.pop()}/{name}"
    return name


def only_live(files: list[InputFile], whole_tables: Iterable[str], folders: Iterable[str]) -> list[InputFile]:
    """Leaves out the files that the log of a Delta table or a stream lacks, and refuses other tables' files.

    A live file in one of `whole_tables` or `folders` is given even if the listing lacks it, so that
    one with a hidden name is read, and one that is lost is an error.
    """
    other_formats = {
        suffix for format in FORMATS if format not in (PARQUET, AVRO) for suffix in format.suffixes
    }
    may_be_rows = {file.path for file in files if not file.suffixes & other_formats}
    whole = {real_path(table): table for table in whole_tables}
    above = [folder for folder in _folders_to_check(list(may_be_rows)) if _is_delta_table(folder)]
    tables = {real_path(table): table for table in reversed(above)} | whole
    folders_above = _folders_to_check([file.path for file in files])
    streams = {
        folder: log for folder in folders_above if (log := _names_in(storage.join(folder, _STREAM_LOG)))
    }
    if not tables and not streams:
        return files
    logged = [*map(_live_files, tables.values()), *(_committed_files(*stream) for stream in streams.items())]
    live = {real_path(file.path): file for listed in logged for file in listed}
    in_streams = set(map(real_path, streams))
    asked_for = {*whole, *map(real_path, folders)}
    kept = {real: file for real, file in live.items() if not asked_for.isdisjoint(_and_above(real))}
    for file in files:
        real = real_path(file.path)
        table = next((folder for folder in _and_above(real) if folder in tables), None)
        if real in live:
            kept[real] = replace(live[real], path=file.path, named=file.named)
        elif not in_streams.isdisjoint(_and_above(real)):
            if file.named:
                raise DataError(f"{storage.shown(file.path)} was never committed by its Spark stream")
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


def _is_delta_table(folder: str) -> bool:
    """Raises `DataError` for a table of another kind."""
    if _is_folder(storage.join(folder, DELTA_LOG)):
        return True
    is_hudi = _is_folder(storage.join(folder, ".hoodie"))
    if is_hudi or any(map(_ICEBERG_LOG.fullmatch, _names_in(storage.join(folder, "metadata")))):
        kind = "a Hudi" if is_hudi else "an Iceberg"
        raise DataError(
            f"{storage.shown(folder)} is {kind} table, whose files also hold its deleted rows; {_EXPORT}"
        )
    return False


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) if storage.is_local(path) else bool(_names_in(path))


def _names_in(folder: str) -> list[str]:
    """Lists what a folder holds. A refusal gives nothing, since users may lack rights above their input."""
    try:
        if storage.is_local(folder):
            return os.listdir(folder)
        return [path.removeprefix(f"{folder}/") for path in storage.list_files(folder)]
    except (OSError, DataError):
        return []

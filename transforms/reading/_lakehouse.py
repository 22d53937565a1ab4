"""Refuses the files of Delta Lake, Iceberg and Hudi tables.

Such a table keeps deleted and replaced rows in its Parquet files, and only its log says which rows are live.
"""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator

from beamsum.core.records import DataError
from beamsum.transforms import storage
from beamsum.transforms.reading.base import InputFile
from beamsum.transforms.reading.formats import FORMATS

_LOG_FOLDERS = {"_delta_log": "a Delta Lake", ".hoodie": "a Hudi"}
_ICEBERG_LOG = re.compile(r"version-hint\.text|v?\d+(-[\w-]+)?(\.gz)?\.metadata\.json(\.gz)?")


def refuse_tables(files: Iterable[InputFile]) -> None:
    """Raises `DataError` if a file that may be a table's data lies within a table, at any depth."""
    other_formats = {suffix for format in FORMATS if format.name != "parquet" for suffix in format.suffixes}
    paths = [file.path for file in files if not file.suffixes & other_formats]
    for folder in _folders_to_check(paths):
        if kind := _table_kind(folder):
            raise DataError(
                f"{storage.shown(folder)} is {kind} table, whose files also hold its deleted rows; "
                "export the table to plain Parquet or JSON lines in another folder, and read that"
            )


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

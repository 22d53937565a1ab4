"""Files on any Beam file system, with paths taken literally. tests/test_storage.py is their contract."""

import io
import os
from contextlib import suppress
from typing import BinaryIO

from beamsum.transforms.storage._paths import explained, faults, file_systems, is_local, unique_path
from beamsum.transforms.storage._stores import Hdfs, LocalDisk, ObjectStore, allow_empty_upload

_AS_STORED = "uncompressed"  # Beam's `CompressionTypes.UNCOMPRESSED`
_UNKNOWN_TYPE = "application/octet-stream"
# Not `mimetypes`, whose answers depend on the machine.
_CONTENT_TYPES = {
    "atom": "application/atom+xml",
    "eml": "message/rfc822",
    "html": "text/html; charset=utf-8",
    "js": "text/javascript; charset=utf-8",
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "md": "text/markdown; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
    "txt": "text/plain; charset=utf-8",
}


def _store_of(path: str) -> LocalDisk | ObjectStore:
    if is_local(path):
        return LocalDisk()
    return Hdfs(path) if path.startswith("hdfs://") else ObjectStore()


def is_file(path: str) -> bool:
    with explained("reach", path):
        return _store_of(path).is_file(path)


def size_of(path: str) -> int:
    with explained("read", path):
        return (
            os.path.getsize(path) if is_local(path) else int(file_systems().get_filesystem(path).size(path))
        )


def list_files(folder: str) -> dict[str, int]:
    """Lists every file at any depth in a folder, with its size. A missing folder gives nothing."""
    with explained("list", folder):
        return _store_of(folder).list_files(folder)


def list_folders(parent: str) -> list[str]:
    """Lists the names of the folders directly in a folder, in order. A missing folder gives nothing."""
    with explained("list", parent):
        return sorted(_store_of(parent).list_folders(parent))


def match_pattern(pattern: str, literal_brackets: bool) -> dict[str, int]:
    """Lists the files that a pattern matches, and those in the folders that it matches, with their sizes."""
    with explained("list", pattern):
        return _store_of(pattern).match(pattern, literal_brackets)


def times_changed(paths: list[str]) -> dict[str, float]:
    """Gives the time of each file's last change, in seconds. A file that is gone is left out."""
    if not paths:
        return {}
    with explained("list", _named(paths)):
        times = _store_of(paths[0]).times_changed(paths)
    return {path: times[path] for path in paths if path in times}


def open_file(path: str) -> io.BufferedReader:
    """Opens a file to read its bytes as they are stored, whatever its extension."""
    if is_local(path):
        return io.BufferedReader(io.FileIO(path), 1 << 18)
    stream = file_systems().open(path, compression_type=_AS_STORED)
    if isinstance(stream, io.BufferedReader):  # on S3 it fetches 16 MB at a time, far more than a part needs
        stream = stream.detach()
    return io.BufferedReader(stream, 1 << 22)


def create_file(path: str) -> BinaryIO:
    """Opens a new file to write bytes as they are given. Its extension sets only its content type."""
    has_type = not path.startswith("hdfs://")  # where Beam would log a warning for each file
    content_type = _CONTENT_TYPES.get(_extension(path), _UNKNOWN_TYPE) if has_type else _UNKNOWN_TYPE
    stream: BinaryIO = file_systems().create(path, content_type, _AS_STORED)
    if isinstance(stream, io.BufferedWriter):  # the default buffer holds about one row
        raw = stream.detach()
        allow_empty_upload(raw)
        return io.BufferedWriter(raw, 1 << 18)
    return stream


def draft_path(folder: str, name: str) -> str:
    """A new path in `folder` for a file that will move to `name`, which keeps the draft's content type."""
    return unique_path(folder, _extension(name) if _extension(name) in _CONTENT_TYPES else "draft")


def _extension(path: str) -> str:
    return path.rpartition(".")[2]


def read_bytes(path: str) -> bytes:
    with explained("read", path), open_file(path) as stream:
        return stream.read()


def write_bytes(path: str, data: bytes) -> None:
    with explained("write", path), create_file(path) as stream:
        stream.write(data)


def replace_file(path: str, data: bytes, drafts: str) -> None:
    """Writes a file whole or not at all, by way of a draft in the folder `drafts`."""
    draft = draft_path(drafts, path)
    write_bytes(draft, data)
    move([(draft, path)])


def make_folder(folder: str) -> None:
    """Makes a folder if it is missing, on a file system that has folders."""
    with explained("create", folder):
        _store_of(folder).make_folder(folder)


def move(pairs: list[tuple[str, str]]) -> None:
    """Moves files. Each appears at its new path whole or not at all, and replaces what was there."""
    if pairs:
        with explained("write", _named([target for _, target in pairs])):
            _store_of(pairs[0][1]).move(pairs)


def delete_files(paths: list[str]) -> None:
    if paths:
        with explained("delete", _named(paths)):
            _store_of(paths[0]).delete_files(paths)


def _named(paths: list[str]) -> str:
    return paths[0] if len(paths) == 1 else f"{paths[0]} or one of {len(paths) - 1} more"


def delete_folder(folder: str) -> None:
    with explained("delete", folder):
        _store_of(folder).delete_folder(folder)


def delete_folder_if_empty(folder: str) -> None:
    with suppress(*faults()):
        _store_of(folder).delete_folder_if_empty(folder)

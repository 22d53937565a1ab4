"""Files on the local disk, object stores and HDFS, with paths taken literally.

tests/test_storage.py is their contract.
"""

import glob
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from os.path import commonprefix
from typing import Any, BinaryIO

from beamsum.core.inputs import DataError
from beamsum.transforms.storage._paths import (
    WILDCARD,
    absolute,
    explained,
    faults,
    file_systems,
    is_local,
    join,
    literal_start,
    matching,
    unique_path,
)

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
_HINT = "hdfs:// needs beamsum's hdfs extra, and --hdfs_host, --hdfs_port and --hdfs_user"


class LocalDisk:
    """Beam's own takes `[1]` for a pattern even when it deletes, and cannot replace a file on Windows."""

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def list_files(self, folder: str) -> dict[str, int]:
        return dict(_walk(folder, ())) if os.path.isdir(folder) else {}

    def list_folders(self, parent: str) -> set[str]:
        return {entry.name for entry in _entries(parent) if entry.is_dir()}

    def match(self, pattern: str, literal_brackets: bool) -> dict[str, int]:
        pattern = os.path.expanduser(pattern)
        found: dict[str, int] = {}
        for match in glob.glob(pattern.replace("[", "[[]") if literal_brackets else pattern, recursive=True):
            path = absolute(match)
            found |= {path: os.path.getsize(path)} if self.is_file(path) else self.list_files(path)
        return found

    def times_changed(self, paths: list[str]) -> dict[str, float]:
        return {path: os.path.getmtime(path) for path in paths if os.path.exists(path)}

    def make_folder(self, folder: str) -> None:
        os.makedirs(folder, exist_ok=True)

    def move(self, pairs: list[tuple[str, str]]) -> None:
        for source, target in pairs:
            self.make_folder(os.path.dirname(target))
            os.replace(source, target)

    def delete_files(self, paths: list[str]) -> None:
        for path in paths:
            with suppress(FileNotFoundError):
                os.remove(path)

    def delete_folder(self, folder: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)

    def delete_folder_if_empty(self, folder: str) -> None:
        os.rmdir(folder)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _walk(folder: str, above: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    real = os.path.realpath(folder)
    if real in above:  # a link that leads in a circle
        return
    for entry in _entries(folder):
        path = join(folder, entry.name)
        if entry.is_dir():
            yield from _walk(path, (*above, real))
        elif entry.is_file():
            with suppress(FileNotFoundError):  # another process has just removed it
                yield path, entry.stat().st_size
        elif entry.is_symlink():
            yield path, 0  # broken: whoever reads it will say so


class ObjectStore:
    def is_file(self, path: str) -> bool:
        is_bucket = "/" not in path.partition("://")[2]
        return not is_bucket and bool(file_systems().exists(path))

    def files_starting(self, prefix: str) -> dict[str, int]:
        """Lists the files whose paths start with some text, with their sizes."""
        [matches] = file_systems().match([literal_start(prefix) + "**"])
        found = {match.path: match.size_in_bytes for match in matches.metadata_list}
        return {path: size for path, size in found.items() if path.startswith(prefix) and path[-1] != "/"}

    def list_files(self, folder: str) -> dict[str, int]:
        return self.files_starting(join(folder, ""))

    def list_folders(self, parent: str) -> set[str]:
        names = (path.removeprefix(join(parent, "")) for path in self.list_files(parent))
        return {name.partition("/")[0] for name in names if "/" in name}

    def match(self, pattern: str, literal_brackets: bool) -> dict[str, int]:
        sizes = self.files_starting(literal_start(pattern))
        return {path: sizes[path] for path in matching(sizes, pattern, literal_brackets)}

    def times_changed(self, paths: list[str]) -> dict[str, float]:
        """Takes one listing, since a request for each file would be far slower."""
        shared = commonprefix(paths)  # noqa: RUF071 - a store lists by characters, not by folders
        [matches] = file_systems().match([literal_start(shared) + "**"])
        return {match.path: match.last_updated_in_seconds for match in matches.metadata_list}

    def make_folder(self, folder: str) -> None:
        pass

    def move(self, pairs: list[tuple[str, str]]) -> None:
        file_systems().rename([source for source, _ in pairs], [target for _, target in pairs])

    def delete_files(self, paths: list[str]) -> None:
        if paths and not paths[0].startswith("s3://") and any(map(WILDCARD.search, paths)):
            raise DataError(f"cannot delete {paths[0]}: Beam would take its *, ? or [ for a pattern")
        file_systems().delete(paths)

    def delete_folder(self, folder: str) -> None:
        self.delete_files(list(self.list_files(folder)))

    def delete_folder_if_empty(self, folder: str) -> None:
        pass


class Hdfs(ObjectStore):
    """`url` is any path on the cluster."""

    def __init__(self, url: str) -> None:
        try:
            self._system = file_systems().get_filesystem(url)
        except (ValueError, OSError) as error:
            raise DataError(f"cannot reach {url}: {_HINT}") from error
        if not (hasattr(self._system, "_hdfs_client") and hasattr(self._system, "_parse_url")):
            raise DataError(f"cannot reach {url}: beamsum cannot use HDFS with this version of Beam")
        self._client = self._system._hdfs_client  # Beam has no public name for it

    def _path(self, url: str) -> str:
        """The path by which the client knows a URL."""
        return str(self._system._parse_url(url)[1])

    def is_file(self, path: str) -> bool:
        return self._type_of(path) == "FILE"

    def files_starting(self, prefix: str) -> dict[str, int]:
        folder = prefix[: prefix.rindex("/") + 1]
        return dict(self._walk(folder, prefix)) if self._type_of(folder) == "DIRECTORY" else {}

    def list_folders(self, parent: str) -> set[str]:
        entries = self._entries(parent) if self._type_of(parent) == "DIRECTORY" else []
        return {name for name, status in entries if status["type"] == "DIRECTORY"}

    def times_changed(self, paths: list[str]) -> dict[str, float]:
        folders = {path.rpartition("/")[0] for path in paths}
        return {
            join(folder, name): status["modificationTime"] / 1000
            for folder in folders
            for name, status in self._entries(folder)
        }

    def make_folder(self, folder: str) -> None:
        self._client.makedirs(self._path(folder))

    def move(self, pairs: list[tuple[str, str]]) -> None:
        """HDFS renames only to a free name, in a folder that exists."""
        for folder in {target.rpartition("/")[0] for _, target in pairs}:
            self.make_folder(folder)
        for source, target in pairs:
            if self._type_of(target) == "DIRECTORY":  # the file would move into it
                raise DataError(f"cannot write {target}: Is a directory")
            if self.is_file(source):
                self.delete_files([target])
            self._system.rename([source], [target])

    def delete_files(self, paths: list[str]) -> None:
        self._system.delete([path for path in paths if self.is_file(path)])

    def delete_folder(self, folder: str) -> None:
        if self._type_of(folder):
            self._system.delete([folder])

    def delete_folder_if_empty(self, folder: str) -> None:
        if self._type_of(folder) == "DIRECTORY" and not self._entries(folder):
            self._client.delete(self._path(folder), recursive=False)  # so it fails if a file has just arrived

    def _walk(self, folder: str, prefix: str) -> Iterator[tuple[str, int]]:
        for name, status in self._entries(folder):
            path = folder + name
            if path.startswith(prefix) and status["type"] == "DIRECTORY":
                yield from self._walk(join(path, ""), prefix)
            elif path.startswith(prefix):
                yield path, status["length"]

    def _entries(self, folder: str) -> list[tuple[str, dict[str, Any]]]:
        return list(self._client.list(self._path(folder), status=True))

    def _type_of(self, url: str) -> str | None:
        status = self._client.status(self._path(url), strict=False)
        return None if status is None else str(status["type"])


def _store_of(path: str) -> LocalDisk | ObjectStore:
    if is_local(path):
        return LocalDisk()
    return Hdfs(path) if path.startswith("hdfs://") else ObjectStore()


def is_file(path: str) -> bool:
    with explained("reach", path):
        return _store_of(path).is_file(path)


def size_of(path: str) -> int:
    with explained("read", path):
        if is_local(path):
            return os.path.getsize(path)
        return int(file_systems().get_filesystem(path).size(path))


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
        _allow_empty_upload(raw)
        return io.BufferedWriter(raw, 1 << 18)
    return stream


def _allow_empty_upload(stream: io.RawIOBase) -> None:
    """Lets a stream to S3 close with no bytes. Beam would end an upload of no parts, which S3 refuses.

    Any other stream is left as it is, and so is one of a Beam that uploads in another way.
    """
    uploader = getattr(stream, "_uploader", None)
    if uploader is None or not all(hasattr(uploader, name) for name in ("parts", "buffer", "_write_to_s3")):
        return
    finish = uploader.finish

    def finish_with_a_part() -> None:
        if not uploader.parts and not uploader.buffer:
            uploader._write_to_s3(b"")
        finish()

    uploader.finish = finish_with_a_part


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

"""The kinds of file system: the local disk, object stores such as S3, and HDFS.

Not Beam's `LocalFileSystem`, which reads `[1]` in a path as a pattern even when it deletes, fails to make a
folder that exists, and cannot replace a file on Windows.
"""

import glob
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from os.path import commonprefix
from typing import Any

from beamsum.core.inputs import DataError
from beamsum.transforms.storage._paths import WILDCARD, absolute, file_systems, join, literal_start, matching

_HINT = "hdfs:// needs beamsum's hdfs extra, and --hdfs_host, --hdfs_port and --hdfs_user"


class LocalDisk:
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


def allow_empty_upload(stream: io.RawIOBase) -> None:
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


class Hdfs(ObjectStore):
    """`url` is any path on the cluster."""

    def __init__(self, url: str) -> None:
        try:
            self._system = file_systems().get_filesystem(url)
        except (ValueError, OSError) as error:
            raise DataError(f"cannot reach {url}: {_HINT}") from error
        if not (hasattr(self._system, "_hdfs_client") and hasattr(self._system, "_parse_url")):
            raise DataError(f"cannot reach {url}: beamsum cannot use HDFS with this version of Beam")

    def _client_and_path(self, url: str) -> tuple[Any, str]:
        """Beam's `hdfs.Client`, for which it has no public name, and the path by which that knows a URL."""
        return self._system._hdfs_client, self._system._parse_url(url)[1]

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
        entries = (
            (join(folder, name), status) for folder in folders for name, status in self._entries(folder)
        )
        return {path: status["modificationTime"] / 1000 for path, status in entries}

    def make_folder(self, folder: str) -> None:
        client, path = self._client_and_path(folder)
        client.makedirs(path)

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
            client, path = self._client_and_path(folder)
            client.delete(path, recursive=False)  # so it fails if a file has just arrived

    def _walk(self, folder: str, prefix: str) -> Iterator[tuple[str, int]]:
        for name, status in self._entries(folder):
            path = folder + name
            if path.startswith(prefix) and status["type"] == "DIRECTORY":
                yield from self._walk(join(path, ""), prefix)
            elif path.startswith(prefix):
                yield path, status["length"]

    def _entries(self, folder: str) -> list[tuple[str, dict[str, Any]]]:
        client, path = self._client_and_path(folder)
        return list(client.list(path, status=True))

    def _type_of(self, url: str) -> str | None:
        client, path = self._client_and_path(url)
        status = client.status(path, strict=False)
        return None if status is None else str(status["type"])

"""HDFS, which has real folders. Beam lists only one level of them, and does not tell them from files."""

from collections.abc import Iterator
from typing import Any

from apache_beam.io.filesystems import FileSystems

from beamsum.core.inputs import DataError
from beamsum.transforms.storage._objects import ObjectStore
from beamsum.transforms.storage._paths import join

_HINT = "hdfs:// needs beamsum's hdfs extra, and --hdfs_host, --hdfs_port and --hdfs_user"


class Hdfs(ObjectStore):
    """`url` is any path on the cluster."""

    def __init__(self, url: str) -> None:
        try:
            self._system = FileSystems.get_filesystem(url)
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

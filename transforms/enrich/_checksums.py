"""Telling files apart by their content, since archives and builds give different files one size and time."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from hashlib import file_digest

from apache_beam.io.filesystems import FileSystems

from beamsum.core.inputs import StorageDataError
from beamsum.transforms import storage

_STORES_WITH_CHECKSUMS = ("s3://", "gs://", "azfs://")


def hash_of(path: str) -> str:
    """A hash of a file's bytes, which stays the same wherever the file is copied."""
    with storage.explained("read", path), storage.open_file(path) as stream:
        return file_digest(stream, "sha256").hexdigest()


def checksums_of(paths: Iterable[str]) -> list[str | None]:
    """For each file, something that changes when its bytes do, or None if it cannot be read."""
    with ThreadPoolExecutor() as threads:
        return list(threads.map(_checksum, paths))


def _checksum(path: str) -> str | None:
    try:
        if not path.startswith(_STORES_WITH_CHECKSUMS):
            return hash_of(path)
        with storage.explained("read", path):  # the store's own spares a download
            return str(FileSystems.checksum(path))
    except StorageDataError:
        return None

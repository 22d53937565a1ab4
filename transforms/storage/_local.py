"""The local disk.

Not Beam's `LocalFileSystem`, which reads `[1]` in a path as a pattern even when it deletes, fails to make a
folder that exists, and cannot replace a file on Windows.
"""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress

from beamsum.transforms.storage._paths import absolute, join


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

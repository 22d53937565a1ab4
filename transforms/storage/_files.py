"""Files on any Beam file system, with paths taken literally and faults put into one line.

Beam reads `[1]` in a path as a pattern, even when it deletes, so local folders are listed and deleted here.
"""

import glob
import io
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from apache_beam.io.filesystem import CompressionTypes, FileSystem
from apache_beam.io.filesystems import FileSystems

from beamsum.core.records import DataError

PathLike = str | os.PathLike[str]
WILDCARD = re.compile(r"[*?\[]")


def failure(action: str, path: str, error: OSError) -> DataError:
    """Words an `OSError` as one line, such as "cannot write PATH: No space left on device"."""
    return DataError(f"cannot {action} {shown(path)}: {one_line(error.strerror or error)}")


@contextmanager
def explained(action: str, path: str) -> Iterator[None]:
    """Turns an `OSError` in the block into a `DataError` that names the action and the path."""
    try:
        yield
    except OSError as error:
        raise failure(action, path, error) from error


def one_line(message: object) -> str:
    return " ".join(str(message).split())


def shown(path: str) -> str:
    """Gives the path as valid Unicode, whatever the locale made of its bytes."""
    return path.encode(errors="surrogateescape").decode(errors="replace")


def is_local(path: str) -> bool:
    return "://" not in path


def absolute(path: PathLike) -> str:
    """Makes a path mean the same on a worker with another working directory."""
    path = os.fspath(path).removeprefix("file://")
    if not path:
        raise DataError("a path is empty")
    if is_local(path):
        return os.path.abspath(os.path.expanduser(path))
    try:
        FileSystems.get_filesystem(path)
    except ValueError:
        hint = "s3:// needs beamsum's aws extra, and gs:// its gcp extra"
        raise DataError(f"no file system is installed for {path} ({hint})") from None
    return path.rstrip("/")


def join(folder: str, *names: str) -> str:
    return "/".join([folder.rstrip("/"), *names])


def unique_path(folder: str, extension: str) -> str:
    return join(folder, f"{uuid.uuid4().hex}.{extension}")


def relative(path: str, folder: str) -> str | None:
    """Says where `path` lies in `folder`, links resolved: "" if they are the same, None if outside."""
    path, folder = (os.path.realpath(one) if is_local(one) else one for one in (path, folder))
    inside = join(folder, "")
    return (path + "/").removeprefix(inside).rstrip("/") if (path + "/").startswith(inside) else None


def same_place(one: PathLike, other: PathLike) -> bool:
    return relative(absolute(one), absolute(other)) == ""


def is_file(path: str) -> bool:
    if is_local(path):
        return os.path.isfile(path)
    with explained("reach", path):
        return path.count("/") > 2 and bool(FileSystems.exists(path))


def size_of(path: str) -> int:
    with explained("read", path):
        return int(FileSystems.get_filesystem(path).size(path))


def list_files(folder: str) -> dict[str, int]:
    """Lists every file at any depth in a folder, with its size. A missing folder gives nothing."""
    if not is_local(folder):
        return _objects(join(folder, ""))
    with explained("list", folder):
        return dict(_walk(folder, ())) if os.path.isdir(folder) else {}


def _walk(folder: str, above: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    real = os.path.realpath(folder)
    if real in above:  # a link that leads in a circle
        return
    for entry in list(os.scandir(folder)):
        if entry.is_dir():
            yield from _walk(entry.path, (*above, real))
        elif entry.is_file():
            yield entry.path, entry.stat().st_size
        elif entry.is_symlink():
            yield entry.path, 0  # broken: whoever reads it will say so


def _objects(prefix: str) -> dict[str, int]:
    with explained("list", prefix):
        [matches] = FileSystems.match([WILDCARD.split(prefix)[0] + "**"])
    found = {match.path: match.size_in_bytes for match in matches.metadata_list}
    return {path: size for path, size in found.items() if path.startswith(prefix) and not path.endswith("/")}


def match_pattern(pattern: str, literal_brackets: bool) -> dict[str, int]:
    """Lists the files that a pattern matches, and those in the folders that it matches, with their sizes."""
    if not is_local(pattern):
        masked = pattern.replace("[", "\0") if literal_brackets else pattern
        wanted = re.compile(FileSystem.translate_pattern(masked.replace("**/", "**")).replace("\0", r"\["))
        objects = _objects(WILDCARD.split(pattern)[0])
        return {path: size for path, size in objects.items() if any(map(wanted.match, _and_parents(path)))}
    # Not `FileSystems.match`, which finds no folders and cannot take brackets literally.
    pattern = os.path.expanduser(pattern)
    found: dict[str, int] = {}
    for match in glob.glob(pattern.replace("[", "[[]") if literal_brackets else pattern, recursive=True):
        path = os.path.abspath(match)
        found |= {path: size_of(path)} if is_file(path) else list_files(path)
    return found


def _and_parents(path: str) -> list[str]:
    return [path[: slash.start()] for slash in re.finditer("/|$", path)]


def open_file(path: str) -> io.BufferedReader:
    """Opens a file to read its bytes as they are stored, whatever its extension."""
    stream = FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)
    if isinstance(stream, io.BufferedReader):  # on S3 it fetches 16 MB at a time, far more than a part needs
        stream = stream.detach()
    return io.BufferedReader(stream, 1 << 18 if is_local(path) else 1 << 22)


def create_file(path: str) -> BinaryIO:
    """Opens a file to write bytes as they are given, whatever its extension."""
    stream: BinaryIO = FileSystems.create(path, compression_type=CompressionTypes.UNCOMPRESSED)
    if isinstance(stream, io.BufferedWriter):  # the default buffer holds about one row
        return io.BufferedWriter(stream.detach(), 1 << 18)
    return stream


def read_bytes(path: str) -> bytes:
    with explained("read", path), open_file(path) as stream:
        return stream.read()


def write_bytes(path: str, data: bytes) -> None:
    with explained("write", path), create_file(path) as stream:
        stream.write(data)


def make_folder(folder: str) -> None:
    """Makes a local folder if it is missing. Not `FileSystems.mkdirs`, which fails on one that exists."""
    if is_local(folder):
        with explained("create", folder):
            os.makedirs(folder, exist_ok=True)


def move(pairs: list[tuple[str, str]]) -> None:
    """Moves files. Each appears at its new path whole or not at all, and replaces what was there."""
    if pairs and not is_local(pairs[0][1]):
        with explained("write", pairs[0][1]):
            FileSystems.rename([source for source, _ in pairs], [target for _, target in pairs])
        return
    for source, target in pairs:  # Beam's local rename cannot replace a file on Windows
        make_folder(os.path.dirname(target))
        with explained("write", target):
            os.replace(source, target)


def delete_files(paths: list[str]) -> None:
    if paths and not is_local(paths[0]):
        if not paths[0].startswith("s3://") and any(map(WILDCARD.search, paths)):
            raise DataError(f"cannot delete {paths[0]}: Beam would take its *, ? or [ for a pattern")
        with explained("delete", paths[0]):
            FileSystems.delete(paths)
        return
    for path in paths:
        with explained("delete", path), suppress(FileNotFoundError):
            os.remove(path)


def delete_folder(folder: str) -> None:
    if not is_local(folder):
        delete_files(list(list_files(folder)))
        return
    with explained("delete", folder), suppress(FileNotFoundError):
        shutil.rmtree(folder)


def delete_folder_if_empty(folder: str) -> None:
    if is_local(folder):
        with suppress(OSError):
            os.rmdir(folder)

"""Paths as text. Every path that leaves this package has forward slashes, on Windows too."""

import os
import uuid

from apache_beam.io.filesystem import FileSystem
from apache_beam.io.filesystems import FileSystems

from beamsum.core.inputs import DataError

PathLike = str | os.PathLike[str]


def shown(path: str) -> str:
    """Gives the path as valid Unicode, whatever the locale made of its bytes."""
    return path.encode(errors="surrogateescape").decode(errors="replace")


def is_local(path: str) -> bool:
    return "://" not in path


def with_slashes(path: str) -> str:
    """Turns Windows' backslashes into slashes. Anywhere else, a backslash is part of a name."""
    return path.replace(os.path.sep, "/") if is_local(path) else path


def absolute(path: PathLike) -> str:
    """Makes a path mean the same on a worker with another working directory. It needs no pipeline."""
    path = os.fspath(path).removeprefix("file://")
    if not path:
        raise DataError("a path is empty")
    if is_local(path):
        return with_slashes(os.path.abspath(os.path.expanduser(path)))
    if FileSystems.get_scheme(path) not in {system.scheme() for system in FileSystem.get_all_subclasses()}:
        hint = "s3:// needs beamsum's aws extra, and gs:// its gcp extra"
        raise DataError(f"no file system is installed for {path} ({hint})")
    return path.rstrip("/")


def join(folder: str, *names: str) -> str:
    return "/".join([folder.rstrip("/"), *names])


def unique_path(folder: str, extension: str) -> str:
    return join(folder, f"{uuid.uuid4().hex}.{extension}")


def relative(path: str, folder: str) -> str | None:
    """Says where `path` lies in `folder`, links resolved: "" if they are the same, None if outside."""
    path, folder = (with_slashes(os.path.realpath(one)) if is_local(one) else one for one in (path, folder))
    inside = join(folder, "")
    return (path + "/").removeprefix(inside).rstrip("/") if (path + "/").startswith(inside) else None


def same_place(one: PathLike, other: PathLike) -> bool:
    return relative(absolute(one), absolute(other)) == ""

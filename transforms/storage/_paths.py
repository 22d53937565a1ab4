"""Paths as text, patterns for remote ones, and each file system's faults as a line that names the path."""

import fnmatch
import os
import re
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from beamsum.core.inputs import DataError, StorageDataError

PathLike = str | os.PathLike[str]

WILDCARD = re.compile(r"[*?\[]")
_STARS = r"(?<=/)\*\*/|\*\*|\*|\?"
_BRACKETS = r"\[!?+\]?+[^\]/]*\]"
# `**.jsonl` reaches into folders, as it does in Beam's own patterns.
_MEANINGS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}

# Beam's streams let the errors of S3 and HDFS through as they are.
_OTHER_FAULTS = {"apache_beam.io.aws.clients.s3.messages": "S3ClientError", "hdfs": "HdfsError"}


def file_systems() -> Any:
    """Beam's `FileSystems`. To read a local file must not wait for Beam's import."""
    from apache_beam.io.filesystems import FileSystems

    return FileSystems


def faults() -> tuple[type[Exception], ...]:
    """The errors of file systems. A client that was never imported has raised none."""
    return OSError, *(
        getattr(sys.modules[at], name) for at, name in _OTHER_FAULTS.items() if at in sys.modules
    )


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
    from apache_beam.io.filesystem import FileSystem

    if file_systems().get_scheme(path) not in {system.scheme() for system in FileSystem.get_all_subclasses()}:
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


def literal_start(pattern: str) -> str:
    """The part of a pattern before its first wildcard."""
    return WILDCARD.split(pattern)[0]


def matching(paths: Iterable[str], pattern: str, literal_brackets: bool) -> list[str]:
    """Keeps the paths that match a pattern, or lie in a folder that does."""
    wildcards = _STARS if literal_brackets else f"{_STARS}|{_BRACKETS}"
    expression = ""
    for place, token in enumerate(re.split(f"({wildcards})", pattern)):
        if place % 2 == 0:  # the text between two wildcards
            expression += re.escape(token)
        else:  # `fnmatch` ends its expression with an anchor of two characters
            expression += _MEANINGS.get(token) or f"(?!/){fnmatch.translate(token)[:-2]}"
    wanted = re.compile(expression + ("" if pattern.endswith("/") else r"(?:/|\Z)"), re.DOTALL)
    return list(filter(wanted.match, paths))


def failure(action: str, path: str, error: Exception) -> DataError:
    """Words a fault as one line, such as "cannot write PATH: No space left on device"."""
    return StorageDataError(
        f"cannot {action} {shown(path)}: {one_line(getattr(error, 'strerror', None) or error)}"
    )


@contextmanager
def explained(action: str, path: str) -> Iterator[None]:
    """Turns a file system's fault in the block into a `DataError` that names the action and the path."""
    try:
        yield
    except faults() as error:
        raise failure(action, path, error) from error


def one_line(message: object) -> str:
    return " ".join(str(message).split())

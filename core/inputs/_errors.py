"""The errors for a record that cannot be used, for data that ends a run, and for a missing extra."""

import re
from collections.abc import Callable
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version
from typing import Any, TypeVar

_FLOOR = re.compile(r"""(?P<name>[\w.-]+)>=(?P<floor>[\d.]+); extra == ["'](?P<extra>\w+)["']""")


class BadRecord(ValueError):
    """Pipelines turn this into a reject row, with `reason` as its short code.

    `record` is what could be made of the record, if that is enough to tell its id and its date.
    """

    def __init__(self, reason: str, message: str, record: object = None) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message
        self.record = record

    def __str__(self) -> str:
        return self.message


class DataError(ValueError):
    """A file or folder cannot be used. The message is one line that names it and the cause.

    `cause` is the code that `--json` prints. A worker's error reaches the command as text, so the name of
    every subclass must end as this one does.
    """

    cause = "bad_data"


class NoDataError(DataError):
    """The input is not there, or is empty."""

    cause = "no_input"


class RejectedDataError(DataError):
    """More of the input was rejected than the run allows."""

    cause = "too_many_rejects"


class StorageDataError(DataError):
    """A file system failed, or refused."""

    cause = "storage"


class BusyDataError(DataError):
    """Another run has the output folder."""

    cause = "busy"


class ExistingDataError(DataError):
    """The output folder has an earlier result, which only `--overwrite` may replace."""

    cause = "output_exists"


_Result = TypeVar("_Result")


def attempt(function: Callable[..., _Result], *arguments: Any) -> _Result | BadRecord:
    """Gives a function's result, or the `BadRecord` that it raises, so that a batch can go on."""
    try:
        return function(*arguments)
    except BadRecord as error:
        return error.with_traceback(None)


class MissingExtra(ValueError):
    """No `DataError`: the data is sound, so this must end the run, and not become a reject."""


def require_extra(extra: str, job: str) -> None:
    """Raises `MissingExtra`, which names the `job`, unless each of the extra's libraries is new enough."""
    if not _is_installed(extra):
        raise MissingExtra(f"{job} needs the extra `{extra}`: pip install 'beamsum[{extra}]'")


@cache
def _is_installed(extra: str) -> bool:
    floors = filter(None, map(_FLOOR.fullmatch, requires("beamsum") or ()))
    try:
        return all(
            _numbers(version(each["name"])) >= _numbers(each["floor"])
            for each in floors
            if each["extra"] == extra
        )
    except PackageNotFoundError:
        return False


def _numbers(text: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", text)))

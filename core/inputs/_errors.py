"""The errors for one record that cannot be used, and for data that ends a run."""

from collections.abc import Callable
from typing import Any, TypeVar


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


Result = TypeVar("Result")


def attempt(function: Callable[..., Result], *arguments: Any) -> Result | BadRecord:
    """Gives a function's result, or the `BadRecord` that it raises, so that a batch can go on."""
    try:
        return function(*arguments)
    except BadRecord as error:
        return error.with_traceback(None)

"""What can go wrong with a record or a run, and the tally of what did.

Tallies travel as data. Metrics would not do: some runners return none, and a retried bundle counts twice.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version
from typing import Any, TypeVar

_FLOOR = re.compile(r"""(?P<name>[\w.-]+)>=(?P<floor>[\d.]+); extra == ["'](?P<extra>\w+)["']""")

_MOST_MISSING = 20  # few enough to name on a page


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


@dataclass(frozen=True, order=True)
class StagedFile:
    """A finished file that waits for the commit. A table's shards are numbered in the order of `name`."""

    table: str | None
    name: str
    path: str
    size: int


@dataclass(frozen=True)
class MissingInput:
    """Input that the run had to do without.

    Attributes:
        name: The file's absolute path, or the path or pattern as it was given, in valid Unicode.
        cause: A few plain words that can follow the name and a colon, such as "2 records were rejected".
        in_part: Whether only some of the file's records were lost.
    """

    name: str
    cause: str
    in_part: bool = False


@dataclass
class Tally:
    """`examples` has the first case of each kind of trouble. The types are Arrow's, by kept field.

    `missing` has the first few of `missing_total` entries: whole losses first, and then by name.
    `unread_bytes` is how much of the `input_bytes` was in files that were rejected as unreadable.
    `ended` is the time at which the last step had the tally of the whole run.
    """

    counts: Counter[str] = field(default_factory=Counter)
    reject_reasons: Counter[str] = field(default_factory=Counter)
    examples: dict[str, tuple[str, int, str]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    declared_types: dict[str, set[Any]] = field(default_factory=dict)
    value_types: dict[str, set[Any]] = field(default_factory=dict)
    files: list[StagedFile] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    missing: list[MissingInput] = field(default_factory=list)
    missing_total: int = 0
    input_bytes: int = 0
    unread_bytes: int = 0
    ended: float = 0.0

    def miss(self, missing: MissingInput) -> None:
        self.missing = _first_few([*self.missing, missing])
        self.missing_total += 1

    def note(self, kind: str, file: str | None, position: int | None, what: str) -> None:
        case = (file or "", position or 0, what)
        self.examples[kind] = min(self.examples.get(kind, case), case)

    def count(self, kind: str, file: str | None, position: int | None, what: str) -> None:
        """Counts a case of some trouble, and keeps it if it is the first."""
        self.counts[kind] += 1
        self.note(kind, file, position, what)

    def example(self, kind: str) -> str:
        """Such as "news.jsonl:12: the text is empty"."""
        file, position, what = self.examples[kind]
        place = f"{file}:{position}" if position else file
        return f"{place}: {what}" if place else what

    def warnings_of(self, troubles: dict[str, str]) -> list[str]:
        """Words each kind of trouble that was counted, given what to call it, with its first case."""
        return [
            f"{what}: {self.counts[kind]:,} in all, first {self.example(kind)}"
            for kind, what in troubles.items()
            if self.counts[kind]
        ]


def merge_tallies(tallies: Iterable[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.counts.update(tally.counts)
        total.reject_reasons.update(tally.reject_reasons)
        total.warnings += tally.warnings
        total.files += tally.files
        total.details |= tally.details
        total.missing = _first_few(total.missing + tally.missing)
        total.missing_total += tally.missing_total
        total.input_bytes += tally.input_bytes
        total.unread_bytes += tally.unread_bytes
        for kind, case in tally.examples.items():
            total.note(kind, *case)
        for name, types in tally.declared_types.items():
            total.declared_types.setdefault(name, set()).update(types)
        for name, types in tally.value_types.items():
            total.value_types.setdefault(name, set()).update(types)
    return total


def _first_few(missing: list[MissingInput]) -> list[MissingInput]:
    return sorted(missing, key=lambda one: (one.in_part, one.name, one.cause))[:_MOST_MISSING]

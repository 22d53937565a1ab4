"""A run's rejects by reason and file. The page lists the first of each, and counts what it leaves out."""

import os
from bisect import insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from beamsum.schemas import Reject

_FILES = 20  # listed under a reason
_EXAMPLES = 3  # of a file's rejects, shown with their messages
_POSITIONS = 20  # of its further ones


@dataclass
class FileRejects:
    """The rejects that have one reason in one file. Only the `first` are held, however many there are."""

    file: str | None
    count: int = 0
    first: list[Reject] = field(default_factory=list)

    def add(self, reject: Reject) -> None:
        self.count += 1
        insort(self.first, replace(reject, record=None), key=_place)
        del self.first[_EXAMPLES + _POSITIONS :]

    @property
    def examples(self) -> list[Reject]:
        return self.first[:_EXAMPLES]

    @property
    def further_positions(self) -> list[int]:
        return [reject.position for reject in self.first[_EXAMPLES:] if reject.position is not None]


@dataclass
class Reason:
    """`files` are those that the page lists, and `other_files` the rest."""

    name: str
    count: int
    files: list[FileRejects]
    other_files: list[FileRejects]


@dataclass
class Rejects:
    """The commonest reason comes first. `folder` is the start that all the files' paths share."""

    reasons: list[Reason]
    folder: str


def count_rejects(rejects: Iterable[Reject]) -> Rejects:
    """The result does not depend on the order of the rejects."""
    found: dict[str, dict[str | None, FileRejects]] = defaultdict(dict)
    for reject in rejects:
        found[reject.reason].setdefault(reject.file, FileRejects(reject.file)).add(reject)
    reasons = [_reason(name, files.values()) for name, files in found.items()]
    reasons.sort(key=lambda each: (-each.count, each.name))
    return Rejects(reasons, _shared_folder([file for files in found.values() for file in files if file]))


def _shared_folder(paths: list[str]) -> str:
    start = os.path.commonprefix(paths)  # noqa: RUF071, since `commonpath` would turn s3:// into s3:/
    return start[: start.rfind("/") + 1]


def _reason(name: str, files: Iterable[FileRejects]) -> Reason:
    worst_first = sorted(files, key=lambda each: (-each.count, each.file or ""))
    return Reason(name, sum(each.count for each in worst_first), worst_first[:_FILES], worst_first[_FILES:])


def _place(reject: Reject) -> tuple[int, str, str]:
    return reject.position or 0, reject.id or "", reject.message

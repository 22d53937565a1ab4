"""The input files as sources: where each lies in the table, and what its output is called."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from beamsum.core.records import DataError
from beamsum.transforms import storage
from beamsum.transforms.reading import InputFile

_FORMATS = ("jsonl", "parquet")
_HIDING = "._"  # readers of tables skip a name that starts with one of these


@dataclass(frozen=True)
class Source:
    """An input file. `name` is its path within the table, and `done` has the pieces that it needs no more."""

    file: InputFile
    name: str
    stamp: str
    done: frozenset[int] = frozenset()

    def output(self, piece: int, format: str) -> str:
        """Gives `dt=1/a-00002.parquet` for `dt=1/a.parquet`, and `a.csv-00002.parquet` for `a.csv`."""
        return f"{_visible(self.name).removesuffix(f'.{format}')}-{piece:05}.{format}"

    def rejects(self, piece: int) -> str:
        """Its extension keeps it out of a pattern such as `**/*.jsonl`, with which DuckDB reads a table."""
        return f"_rejects/{_visible(self.name)}-{piece:05}.ndjson"


def root_of(patterns: Iterable[str], files: list[InputFile]) -> str:
    """The folder that the output mirrors. It follows from the paths as typed, so no new file moves it."""
    named = {file.path for file in files if file.named}
    starts = [_start_of(storage.absolute(pattern), named) for pattern in patterns]
    shared = os.path.commonprefix(starts)  # noqa: RUF071 - `commonpath` would mangle `s3://`
    return shared[: shared.rfind("/") + 1]


def sources_of(files: list[InputFile], root: str) -> list[Source]:
    """Stamps each file, and refuses two whose outputs would have the same name."""
    times = storage.times_changed([file.path for file in files])
    sources = [
        Source(file, file.path.removeprefix(root), f"{file.size} {times.get(file.path)} {file.revision}")
        for file in files
    ]
    owners: dict[str, Source] = {}
    for source in sources:
        for format in _FORMATS:
            if (other := owners.setdefault(source.output(0, format), source)) is not source:
                raise DataError(
                    f"{storage.shown(other.file.path)} and {storage.shown(source.file.path)} would have "
                    "the same output file; rename one of them"
                )
    return sources


def _start_of(path: str, named: set[str]) -> str:
    """The text with which every file that a path finds must start."""
    if path in named:
        return path
    is_folder = not storage.WILDCARD.search(path) or storage.list_files(path)
    return storage.join(path, "") if is_folder else storage.literal_start(path)


def _visible(name: str) -> str:
    steps = storage.shown(name).replace("\\", "-").split("/")
    return "/".join(filter(None, (step.lstrip(_HIDING) for step in steps)))

"""The input files as sources: where each lies in the table, and what its output is called."""

import os
from dataclasses import dataclass
from uuid import uuid4

from beamsum.core.inputs import DataError, content_id, fold_name
from beamsum.transforms import storage
from beamsum.transforms.enrich._checksums import checksums_of
from beamsum.transforms.enrich._job import Job
from beamsum.transforms.reading import InputFile
from beamsum.transforms.reading.base import partition_fields

_FORMATS = ("jsonl", "parquet")
_HIDING = "._"  # readers of tables skip a name that starts with one of these


@dataclass(frozen=True)
class Source:
    """An input file. `done` has the pieces that it needs no more, and `cut` its files that became shorter."""

    file: InputFile
    stamp: str
    done: frozenset[int] = frozenset()
    cut: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        """Its path within the table."""
        return self.file.name

    def output(self, piece: int, format: str) -> str:
        """Gives `dt=1/a-00002.parquet` for `dt=1/a.parquet`, and `a.csv-00002.parquet` for `a.csv`."""
        return f"{_visible(self.name).removesuffix(f'.{format}')}-{piece:05}.{format}"

    def rejects(self, piece: int) -> str:
        """Its extension keeps it out of a pattern such as `**/*.jsonl`, with which DuckDB reads a table."""
        return f"_rejects/{_visible(self.name)}-{piece:05}.ndjson"


def sources_of(files: list[InputFile], job: Job) -> list[Source]:
    """Stamps each file, and refuses two whose outputs would have the same name."""
    model = _model_files(job)
    checksums = zip(files, checksums_of(file.path for file in files), strict=True)
    sources = [Source(file, _stamp(file, checksum, model, job)) for file, checksum in checksums]
    owners: dict[str, Source] = {}
    for source in sources:
        for format in _FORMATS:
            if (other := owners.setdefault(source.output(0, format), source)) is not source:
                raise DataError(
                    f"{storage.shown(other.file.path)} and {storage.shown(source.file.path)} would have "
                    "the same output file; rename one of them"
                )
    return sources


def _stamp(file: InputFile, checksum: str | None, model: str, job: Job) -> str:
    """A hash of all that decides a source's output, but for the job's settings."""
    if checksum is None:
        return uuid4().hex  # so it is tried again, and the reader says what is wrong
    partition = partition_fields(file.path).items()
    read = [
        f"{name}={value}" for name, value in partition if fold_name(name) in map(fold_name, job.columns.read)
    ]
    role = "beside data" if file.beside_data else None  # which decides whether a text file is a row or a note
    return content_id(checksum, file.revision, role, model, *read)


def _model_files(job: Job) -> str:
    """The content of a model's folder, since the settings have only its name."""
    folder = job.options.model_name
    if not (folder and os.path.isdir(folder)):
        return ""
    root = storage.join(storage.absolute(folder), "")
    paths = [path for path in storage.list_files(root) if "/." not in f"/{path.removeprefix(root)}"]
    return " ".join(map(str, checksums_of(sorted(paths))))


def _visible(name: str) -> str:
    steps = storage.shown(name).replace("\\", "-").split("/")
    return "/".join(filter(None, (step.lstrip(_HIDING) for step in steps)))

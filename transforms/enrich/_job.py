"""What an enrichment is given: its settings, and its input files as sources, known by their content."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from hashlib import file_digest
from typing import Any
from uuid import uuid4

from apache_beam.io.filesystems import FileSystems

from beamsum.core.inputs import DataError, StorageDataError, content_id, fold_name
from beamsum.core.summary import NewColumns, Options
from beamsum.transforms import storage
from beamsum.transforms.reading import InputFile
from beamsum.transforms.reading.base import Format, ReadSettings, partition_fields
from beamsum.transforms.reading.formats import JSON_LINES
from beamsum.transforms.writing import OutputFolder, recorded_options

_READING = ("input_format", "encoding", "html", "max_record_bytes")

_STORES_WITH_CHECKSUMS = ("s3://", "gs://", "azfs://")

_FORMATS = ("jsonl", "parquet")
_HIDING = "._"  # readers of tables skip a name that starts with one of these


@dataclass(frozen=True)
class Job:
    """Everything that decides what an enriched table holds. A `format` of None follows each input file."""

    folder: OutputFolder
    columns: NewColumns
    options: Options
    reading: ReadSettings
    format: str | None
    rows_per_file: int

    def format_for(self, input_format: Format) -> str:
        """The format in which a file's rows are written, which is also their extension."""
        return self.format or ("jsonl" if input_format == JSON_LINES else "parquet")

    def needs_inferred_types(self, input_format: Format) -> bool:
        return self.format_for(input_format) == "parquet" and input_format.batches is None

    def recorded(self) -> dict[str, Any]:
        """The settings as JSON values, defaults included."""
        layout = {"format": self.format, "rows_per_file": self.rows_per_file}
        return _as_json(self.columns, self.options, self.reading) | layout

    def chosen(self) -> dict[str, Any]:
        """The settings that are not defaults. These stay the same when a later release adds an option."""
        defaults = _as_json(NewColumns(), Options(), ReadSettings())
        return {name: value for name, value in self.recorded().items() if value != defaults.get(name)}


def _as_json(columns: NewColumns, options: Options, reading: ReadSettings) -> dict[str, Any]:
    return asdict(columns) | {name: getattr(reading, name) for name in _READING} | recorded_options([options])


def hash_of(path: str) -> str:
    """A hash of a file's bytes, which stays the same wherever the file is copied."""
    with storage.explained("read", path), storage.open_file(path) as stream:
        return file_digest(stream, "sha256").hexdigest()


def _checksums_of(paths: Iterable[str]) -> list[str | None]:
    """For each file, something that changes when its bytes do, or None if it cannot be read."""
    with ThreadPoolExecutor() as threads:
        return list(threads.map(_checksum, paths))


def _checksum(path: str) -> str | None:
    try:
        if not path.startswith(_STORES_WITH_CHECKSUMS):
            return hash_of(path)
        with storage.explained("read", path):  # the store's own spares a download
            return str(FileSystems.checksum(path))
    except StorageDataError:
        return None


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
    checksums = zip(files, _checksums_of(file.path for file in files), strict=True)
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
    return " ".join(map(str, _checksums_of(sorted(paths))))


def _visible(name: str) -> str:
    steps = storage.shown(name).replace("\\", "-").split("/")
    return "/".join(filter(None, (step.lstrip(_HIDING) for step in steps)))

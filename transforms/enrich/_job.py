"""What an enrichment is given: its settings, its sources, and the partitions that these speak for."""

import os
import posixpath
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property
from hashlib import file_digest
from typing import Any
from urllib.parse import quote
from uuid import uuid4

from apache_beam.io.filesystems import FileSystems

from beamsum.core.inputs import DataError, ExistingDataError, StorageDataError, content_id, fold_name, to_json
from beamsum.core.summary import NewColumns, Options
from beamsum.transforms import storage
from beamsum.transforms.reading import InputFile
from beamsum.transforms.reading.base import Format, ReadSettings, partition_fields
from beamsum.transforms.reading.formats import JSON_LINES
from beamsum.transforms.stages import RunWriter
from beamsum.transforms.writing import OutputFolder, recorded_options

REJECTS = "_rejects/"
REPLIES = "_enrich/replies"  # a writer's, until the run is over and the table has them
_READING = ("input_format", "encoding", "html", "max_record_bytes")
_LAYOUT = ("format", "rows_per_file")
_STORES_WITH_CHECKSUMS = ("s3://", "gs://", "azfs://")
_HIDING = "._"  # readers of tables skip a name that starts with one of these
_NULL = "__HIVE_DEFAULT_PARTITION__"

Partition = dict[str, str | None]


@dataclass(frozen=True)
class Job:
    """Everything that decides what an enriched table holds. A `format` of None follows each input file.

    `model_files` stands for the content of a model's folder, since the options have only its name.
    """

    folder: OutputFolder
    columns: NewColumns
    options: Options
    reading: ReadSettings
    format: str | None
    rows_per_file: int
    model_files: str = ""

    @cached_property
    def writer(self) -> RunWriter | None:
        return RunWriter.of(self.options, self.folder.locate(REPLIES))

    @property
    def is_delta(self) -> bool:
        return self.format == "delta"

    def format_for(self, input_format: Format) -> str:
        """The format in which a file's rows are written, which is also their extension."""
        is_json = self.format == "jsonl" or (self.format is None and input_format == JSON_LINES)
        return "jsonl" if is_json else "parquet"

    def columns_for(self, input_format: Format | None) -> NewColumns:
        is_fixed = input_format and input_format.fixed_fields
        return replace(self.columns, text_field="text") if is_fixed else self.columns

    def recorded(self) -> dict[str, Any]:
        """The settings as JSON values, defaults included."""
        layout = {name: getattr(self, name) for name in _LAYOUT}
        return _as_json(self.columns, self.options, self.reading) | layout

    def chosen(self) -> dict[str, Any]:
        """The settings that are not defaults. These stay the same when a later release adds an option."""
        defaults = _as_json(NewColumns(), Options(), ReadSettings())
        return {name: value for name, value in self.recorded().items() if value != defaults.get(name)}

    def deciding(self, format: Format | None) -> bytes:
        """All that decides a row's result, but for its own fields. It is part of the key for reuse."""
        settings = sorted(pair for pair in self.chosen().items() if pair[0] not in _LAYOUT)
        reading = [format.genre and format.name, format.fixed_fields] if format else [None, False]
        return to_json([settings, self.model_files, reading])


def _as_json(columns: NewColumns, options: Options, reading: ReadSettings) -> dict[str, Any]:
    return asdict(columns) | {name: getattr(reading, name) for name in _READING} | recorded_options([options])


def hash_of(path: str) -> str:
    """A hash of a file's bytes, which stays the same wherever the file is copied."""
    with storage.explained("read", path), storage.open_file(path) as stream:
        return file_digest(stream, "sha256").hexdigest()


def _checksum(path: str) -> str | None:
    """Something that changes when a file's bytes do, or None if it cannot be read."""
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

    @property
    def partition(self) -> Partition:
        """The values that its folders name, and those that its Delta table's log has."""
        in_folders = list(partition_fields(self.name).items())
        if not self.file.entry:
            return dict(in_folders)
        logged = {name: _spelled(value) for name, value in self.file.entry.partition.items()}
        return dict(in_folders[: len(in_folders) - self._logged_folders]) | logged

    @property
    def _logged_folders(self) -> int:
        """How many of the last folders only repeat a Delta table's log, perhaps under older names."""
        last = self.name.split("/")[:-1][::-1][: len(self.file.entry.partition) if self.file.entry else 0]
        return sum("=" in folder for folder in last)

    def only_in_folders(self, job: Job) -> Partition:
        """The partitions that become columns of a Parquet file, unless it has them: Arrow skips `_day=1`."""
        return {name: value for name, value in self.partition.items() if job.is_delta or name[:1] == "_"}

    def output(self, piece: int, format: str) -> str:
        """Gives `dt=1/a-00002.parquet` for `dt=1/a.parquet`, and `a.csv-00002.parquet` for `a.csv`.

        A partition whose value is in the file gets a folder such as `dt-1`, from which readers guess nothing.
        """
        *folders, name = _steps(self.name)
        named = len(folders) - self._logged_folders
        for at, folder in enumerate(folders):
            if at >= named or (folder.startswith("_") and format == "parquet"):
                folders[at] = folder.replace("=", "-")
        shown = [step if "=" in step and step[0] == "_" else step.lstrip(_HIDING) for step in folders]
        stem = name.lstrip(_HIDING).removesuffix(f".{format}")
        return "/".join([*filter(None, shown), f"{stem}-{piece:05}.{format}"])

    def rejects(self, piece: int) -> str:
        """Its extension keeps it out of a pattern such as `**/*.jsonl`, with which DuckDB reads a table."""
        visible = filter(None, (step.lstrip(_HIDING) for step in _steps(self.name)))
        return f"{REJECTS}{'/'.join(visible)}-{piece:05}.ndjson"


def _steps(name: str) -> list[str]:
    return storage.shown(name).replace("\\", "-").split("/")


def _spelled(value: Any) -> str | None:
    """A partition's value as Delta's log spells it."""
    if isinstance(value, datetime):
        naive = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        return naive.isoformat("T" if value.tzinfo else " ", "microseconds") + ("Z" if value.tzinfo else "")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return None if value is None else str(value)


def folder_of(partition: Partition) -> str:
    """Such as `dt=1/desk=port`."""
    values = {name: _NULL if value is None else quote(value, safe="") for name, value in partition.items()}
    return "/".join(f"{quote(name, safe='')}={value}" for name, value in values.items())


def sources_of(files: list[InputFile], job: Job) -> list[Source]:
    """Stamps each file, and refuses two whose outputs would have the same name."""
    with ThreadPoolExecutor() as threads:
        sources = list(threads.map(lambda file: Source(file, _stamp(file, job)), files))
    owners: dict[str, Source] = {}
    for source in sources:
        for format in ("jsonl", "parquet"):
            if (other := owners.setdefault(source.output(0, format), source)) is not source:
                raise DataError(
                    f"{storage.shown(other.file.path)} and {storage.shown(source.file.path)} would have "
                    "the same output file; rename one of them"
                )
    return sources


def _stamp(file: InputFile, job: Job) -> str:
    """A hash of all that decides a source's output, but for the job's settings."""
    if (checksum := _checksum(file.path)) is None:
        return uuid4().hex  # so it is tried again, and the reader says what is wrong
    fields = set(map(fold_name, job.columns.read))
    read = [
        f"{name}={value}" for name, value in partition_fields(file.path).items() if fold_name(name) in fields
    ]
    role = "beside data" if file.beside_data else None  # which decides whether a text file is a row or a note
    return content_id(checksum, file.revision, role, job.model_files, *read)


def model_files_of(options: Options) -> str:
    folder = options.model_name
    if not (folder and os.path.isdir(folder)):
        return ""
    root = storage.join(storage.absolute(folder), "")
    paths = [path for path in storage.list_files(root) if "/." not in f"/{path.removeprefix(root)}"]
    with ThreadPoolExecutor() as threads:
        return " ".join(map(str, threads.map(_checksum, sorted(paths))))


def table_root(shared: str, output: str) -> str:
    """The folder above the partitions that the input lies in, but for those that the output names itself."""
    named, root = partition_fields(storage.join(output, "")), shared
    while (fields := partition_fields(f"{posixpath.basename(root[:-1])}/")) and not fields.keys() & named:
        root = root[: root.rfind("/", 0, -1) + 1]
    return root


class Scope:
    """A run's input beside that of earlier runs, whose sources are known by their names and partitions.

    Args:
        patterns, folders: The paths as the user gave them, and those of them that are folders.
        root, old_root: The folder that the table mirrors, now and in the last run.
    """

    def __init__(
        self, sources: list[Source], patterns: list[str], folders: list[str], root: str, old_root: str
    ) -> None:
        self.root, self.old_root = root, old_root
        self._patterns = list(map(storage.absolute, patterns))
        self._listed = tuple(storage.join(folder, "") for folder in folders)
        self._paths = {source.file.path for source in sources}
        self._partitions = {folder_of(source.partition) for source in sources}
        data = [one for one in sources if not (one.file.is_about_the_data or one.file.beside_data)]
        self._layouts = {tuple(source.partition) for source in data}

    def leaves_out(self, name: str, partition: Partition) -> bool:
        """Whether an earlier source is in a partition about which this run says nothing."""
        paths = [self.root + name, self.old_root + name]
        return self.has_no_rows_in(name, partition) and not any(
            storage.matching(paths, pattern, literal_brackets)
            for pattern in self._patterns
            for literal_brackets in {True, "[" not in pattern}
        )

    def has_no_rows_in(self, name: str, partition: Partition) -> bool:
        """Whether the input lacks the whole partition of an earlier source, and has not rearranged it."""
        is_alike = not self._layouts or tuple(partition) in self._layouts
        has_moved = self.old_root + name in self._paths
        return bool(partition) and is_alike and not has_moved and folder_of(partition) not in self._partitions

    def refuse_to_drop(self, dropped: dict[str, Partition], keeps_expired: bool, output: str) -> None:
        """Refuses to drop the output of a file that this command left out, or that may have expired."""
        for name, partition in sorted(dropped.items()):
            path = self.old_root + name
            if path not in self._paths and not path.startswith(self._listed) and storage.is_file(path):
                raise ExistingDataError(
                    f"{output} holds the rows of {storage.shown(path)}, which --input leaves out; "
                    "name it too, choose another folder, or start again with --overwrite"
                )
            if keeps_expired and partition and self._layouts and tuple(partition) not in self._layouts:
                raise ExistingDataError(
                    f"the input is no longer partitioned by {', '.join(partition)}, so expired rows cannot "
                    "be told from moved ones; choose another output folder, or give --no-keep-expired"
                )

"""`WriteSummaries`, and the steps that it shares with `WriteDigest` and the commands."""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import apache_beam as beam

from beamsum.core.inputs import DataError, RejectedDataError
from beamsum.schemas import Reject, Summary
from beamsum.transforms.plumbing import (
    Concatenate,
    StagedFile,
    Tally,
    account_of,
    in_one_window,
    merge_tallies,
)
from beamsum.transforms.storage import PathLike, shown
from beamsum.transforms.writing._commit import Attempt, clear_staged_files, judge_counts
from beamsum.transforms.writing._folder import MANIFEST, OutputFolder
from beamsum.transforms.writing._kept import kept_type, retype
from beamsum.transforms.writing._manifest import Manifest, recorded_inputs, recorded_options, timed
from beamsum.transforms.writing._shards import FORMATS, WriteShards, stage_file


@dataclass
class Output:
    """Where and how a run is written. `WriteSummaries` describes the first four fields.

    The commit claims the folder, so two runs never mix their files. A command says that it `holds_claim`
    instead, and runs the whole pipeline within `held`, so that a second run is refused before it starts.
    `guards` are further claims that go with the folder's.
    """

    path: PathLike
    format: str
    overwrite: bool
    max_rejects: float
    holds_claim: bool = False
    guards: list[Callable[[], AbstractContextManager[None]]] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {self.format!r}")
        if not 0 <= self.max_rejects <= 1:
            raise ValueError(f"max_rejects is a share from 0 to 1, not {self.max_rejects}")
        self.folder = OutputFolder(self.path)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with ExitStack() as claims:
            for claim in (*self.guards, self.folder.claimed):
                claims.enter_context(claim())
            yield

    @contextmanager
    def held(self) -> Iterator[None]:
        """Has the folder to itself within this, and frees the space of a run that failed."""
        with self.claimed():
            Attempt(self.folder, "", self.overwrite).check()  # another run may have finished in the meantime
            clear_staged_files(self.folder)
            try:
                yield
            except Exception:
                with suppress(DataError):
                    clear_staged_files(self.folder)
                raise


@dataclass(kw_only=True)
class Contents:
    """All that goes into one folder: rows, other tables of JSON lines, whole files, and the manifest."""

    rows: beam.PCollection[Any]
    row_type: type = Summary
    command: str | None = None
    options: dict[str, Any]
    rejects: list[beam.PCollection[Reject]]
    routine_rejects: tuple[str, ...] = ()  # reasons that show no fault, and that `max_rejects` leaves out
    is_whole: bool = False  # every record that was read must be accounted for
    tables: dict[str, list[beam.PCollection[Any]]] = field(default_factory=dict)  # each in parts
    files: Sequence[beam.PCollection[tuple[str, bytes]]] = ()
    tallies: Sequence[beam.PCollection[Tally]] = ()  # further counts, details and warnings


@dataclass(frozen=True)
class _Ending:
    """The last steps of a run, with what they need of its `Contents` and `Output`."""

    run: Attempt
    manifest: Manifest
    row_type: type
    output: Output
    is_whole: bool
    routine_rejects: tuple[str, ...]
    start: float

    def judge(self, tally: Tally) -> Tally:
        try:
            tally = judge_counts(tally, self.output.max_rejects, self.is_whole, self.routine_rejects)
        except RejectedDataError as error:
            manifest = replace(self.manifest, counts=dict(tally.counts), warnings=sorted(tally.warnings))
            report = self.run.keep_rejects(manifest, tally.files, str(error))
            raise RejectedDataError(f"{error}; see the rejects in {report}") from None
        tally.ended = time.time()  # here, so that a second try of the commit writes the same manifest
        if tally.counts["summaries"]:
            return tally
        # An empty shard keeps the folder readable by pandas and DuckDB, and gives them the schema.
        empty = FORMATS[self.manifest.format](self.run.staging, "summaries", self.row_type).close()
        return replace(tally, files=tally.files + empty.files)

    def commit(self, tally: Tally, files: Iterable[StagedFile] | None = None) -> str:
        manifest = replace(
            timed(self.manifest, self.start, tally.ended),
            counts=dict(tally.counts),
            reject_reasons=dict(sorted(tally.reject_reasons.items())),
            warnings=sorted(tally.warnings),
            details=dict(sorted(tally.details.items())),
        )
        with nullcontext() if self.output.holds_claim else self.output.claimed():
            self.run.commit(manifest, tally.files if files is None else list(files))
        return shown(self.run.folder.locate(MANIFEST))


def write_run(contents: Contents, output: Output) -> beam.PCollection[str]:
    """Stages everything, checks the counts and commits the folder. Gives the manifest's path."""
    rows = contents.rows
    if not rows.is_bounded:
        raise ValueError(
            "WriteSummaries needs bounded input, since its manifest says that a run is over. "
            "Write a stream with Beam's own sinks, such as apache_beam.io.fileio.WriteToFiles."
        )
    readings = account_of(rows).readings
    for reading in readings:
        reading.refuse_as_output(output.folder.path)
    inputs = recorded_inputs(file for reading in readings for file in reading.files)
    ending = _Ending(
        Attempt(output.folder, uuid.uuid4().hex, output.overwrite),
        Manifest(command=contents.command, format=output.format, options=contents.options, inputs=inputs),
        contents.row_type,
        output,
        contents.is_whole,
        contents.routine_rejects,
        start=time.time(),
    )
    ending.run.check()
    if not output.holds_claim:
        output.folder.refuse_if_claimed()

    staging, format = ending.run.staging, ending.manifest.format
    write_rejects = partial(WriteShards, staging, "rejects")
    steps = [
        ("Summaries", rows, beam.ParDo(WriteShards(staging, "summaries", format))),
        *((f"Rejects{n}", source, beam.ParDo(write_rejects())) for n, source in enumerate(contents.rejects)),
        *(
            (f"{name}{n}", part, beam.ParDo(WriteShards(staging, name)))
            for name, parts in contents.tables.items()
            for n, part in enumerate(parts)
        ),
        *((f"Files{n}", part, beam.Map(stage_file, staging)) for n, part in enumerate(contents.files)),
    ]
    tallies = [
        in_one_window(source, label) | label >> step.with_output_types(Tally) for label, source, step in steps
    ]
    total = (
        (*tallies, *contents.tallies, *(reading.tally for reading in readings))
        | "Gather" >> Concatenate()  # so that a fused step's tallies are one output, which spares Flink
        | "Sum" >> beam.CombineGlobally(merge_tallies)
        | "Judge" >> beam.Map(ending.judge)
    )
    # A shuffle pins the names of the staged files, so a second try of the commit sees the same ones.
    pinned = total | "Pin" >> beam.Reshuffle()
    if format != "parquet":
        return pinned | "Commit" >> beam.Map(ending.commit)
    files = (
        pinned
        | "Shards" >> beam.FlatMap(_with_kept_type)
        | "SpreadShards" >> beam.Reshuffle()
        | "TypeKeptFields" >> beam.MapTuple(retype)
    )
    return pinned | "Commit" >> beam.Map(ending.commit, beam.pvalue.AsList(files))


def _with_kept_type(tally: Tally) -> Iterator[tuple[StagedFile, Any]]:
    kept = kept_type(tally)
    return ((file, kept) for file in tally.files)


class WriteSummaries(beam.PTransform):
    """Writes `Summary` rows to an output folder, and its manifest last. Gives the manifest's path.

    Args:
        path: The folder, on any Beam file system.
        format: "jsonl" or "parquet".
        overwrite: Whether to replace a finished run. It stays whole until the new one is written in full.
        rejects: The `Reject` rows that an error handler collected, to be written and counted too.
        max_rejects: The run fails, with no manifest, if more than this share of the records is rejected.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        format: str = "jsonl",
        overwrite: bool = False,
        rejects: beam.PCollection[Reject] | None = None,
        max_rejects: float = 0.5,
    ) -> None:
        self.output = Output(path, format, overwrite, max_rejects)
        self._rejects = rejects

    def expand(self, rows: beam.PCollection[Summary]) -> beam.PCollection[str]:
        options = recorded_options(account_of(rows).options)
        rejects = [] if self._rejects is None else [self._rejects]
        return write_run(Contents(rows=rows, options=options, rejects=rejects), self.output)

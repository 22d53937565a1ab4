"""The `WriteSummaries` transform, and the fuller form of it that the commands use."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from beamsum.core.records import DataError
from beamsum.schemas import Reject, Summary
from beamsum.transforms.plumbing import StagedFile, Tally, merge_tallies, options_of
from beamsum.transforms.reading import readings_behind
from beamsum.transforms.storage import PathLike, shown
from beamsum.transforms.writing._commit import Attempt
from beamsum.transforms.writing._folder import MANIFEST, OutputFolder
from beamsum.transforms.writing._kept import kept_type, retype
from beamsum.transforms.writing._manifest import Manifest, recorded_options
from beamsum.transforms.writing._shards import FORMATS, WriteShards, stage_file

_OUTCOMES = ("used", "rejected", "filtered", "seen")


@dataclass
class Extras:
    """More for the same commit: tables of JSON lines, whole files, and parts of the manifest."""

    counts: beam.PCollection[tuple[str, int]] | None = None
    tables: dict[str, beam.PCollection[Any]] = field(default_factory=dict)
    files: beam.PCollection[tuple[str, bytes]] | None = None
    details: beam.PCollection[tuple[str, Any]] | None = None
    warnings: beam.PCollection[str] | None = None
    routine_rejects: tuple[str, ...] = ()  # reasons that show no fault, and that `max_rejects` leaves out


@dataclass(frozen=True)
class _Ending:
    """The last step of a run. Under `exact`, every record that was read must be accounted for."""

    run: Attempt
    manifest: Manifest
    row_type: type
    max_rejects: float
    exact: bool
    routine_rejects: tuple[str, ...] = ()

    def judge(self, tally: Tally) -> Tally:
        counts = tally.counts
        outcomes = sum(counts[name] for name in _OUTCOMES)
        if self.exact and outcomes != counts["read"]:
            detail = ", ".join(f"{counts[name]} {name}" for name in _OUTCOMES)
            raise DataError(f"{counts['read']} records were read, but the run accounts for {detail}")
        self._check_rejects(tally, outcomes)
        ordered = {"read": outcomes, **{name: counts[name] for name in (*_OUTCOMES, "summaries")}}
        others = {name: counts[name] for name in sorted(counts.keys() - ordered.keys())}
        # An empty shard keeps the folder readable by pandas and DuckDB, and gives them the schema.
        shard = FORMATS[self.manifest.format]
        empty = (
            [] if counts["summaries"] else shard(self.run.staging, "summaries", self.row_type).close().files
        )
        return replace(tally, counts=Counter(ordered | others), files=tally.files + empty)

    def _check_rejects(self, tally: Tally, records: int) -> None:
        routine = sum(tally.reject_reasons[name] for name in self.routine_rejects)
        rejected, records = tally.counts["rejected"] - routine, records - routine
        if rejected <= self.max_rejects * records * (1 + 1e-12):
            return
        reasons = [pair for pair in tally.reject_reasons.items() if pair[0] not in self.routine_rejects]
        commonest = sorted(reasons, key=lambda pair: (-pair[1], pair[0]))[:3]
        causes = "; ".join(f"{count:,} {name}, first {tally.example(name)}" for name, count in commonest)
        raise DataError(
            f"{rejected:,} of {records:,} records were rejected, over the share that "
            f"--max-rejects allows ({self.max_rejects:g}): {causes}"
        )

    def commit(self, tally: Tally, files: Iterable[StagedFile] | None = None) -> str:
        manifest = replace(
            self.manifest,
            counts=dict(tally.counts),
            reject_reasons=dict(sorted(tally.reject_reasons.items())),
            warnings=sorted(tally.warnings),
            details=dict(sorted(tally.details.items())),
        )
        self.run.commit(manifest, tally.files if files is None else list(files))
        return shown(self.run.folder.locate(MANIFEST))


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
        if format not in FORMATS:
            raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
        if not 0 <= max_rejects <= 1:
            raise ValueError(f"max_rejects is a share from 0 to 1, not {max_rejects}")
        self._folder = OutputFolder(path)
        self._format = format
        self._overwrite = overwrite
        self._rejects = rejects
        self._max_rejects = max_rejects

    def expand(self, rows: beam.PCollection[Summary]) -> beam.PCollection[str]:
        run = Attempt(self._folder, uuid.uuid4().hex, self._overwrite)
        manifest = Manifest(format=self._format, options=recorded_options(options_of(rows)))
        # The caller's own steps may drop or add documents, so the reader's count is not binding here.
        ending = _Ending(run, manifest, Summary, self._max_rejects, exact=False)
        return _write(rows, [] if self._rejects is None else [self._rejects], Extras(), ending)


@dataclass(eq=False)
class WriteRun(beam.PTransform):
    """A command's output. `manifest` has what is known beforehand."""

    run: Attempt
    manifest: Manifest
    row_type: type
    rejects: list[beam.PCollection[Reject]]
    max_rejects: float
    extras: Extras

    def expand(self, rows: beam.PCollection[Any]) -> beam.PCollection[str]:
        routine = self.extras.routine_rejects
        ending = _Ending(self.run, self.manifest, self.row_type, self.max_rejects, True, routine)
        return _write(rows, self.rejects, self.extras, ending)


def _write(
    rows: beam.PCollection[Any], rejects: list[beam.PCollection[Reject]], extras: Extras, ending: _Ending
) -> beam.PCollection[str]:
    if not rows.is_bounded:
        raise ValueError(
            "WriteSummaries needs bounded input, since its manifest says that a run is over. "
            "Write a stream with Beam's own sinks, such as apache_beam.io.fileio.WriteToFiles."
        )
    readings = readings_behind(rows)
    for inputs, _ in readings:
        inputs.refuse_as_output(ending.run.folder.path)
    ending.run.check()

    staging, format = ending.run.staging, ending.manifest.format
    write_rejects = partial(WriteShards, staging, "rejects")
    steps = [
        ("Summaries", rows, beam.ParDo(WriteShards(staging, "summaries", format))),
        *((f"Rejects{n}", source, beam.ParDo(write_rejects())) for n, source in enumerate(rejects)),
        *((name, table, beam.ParDo(WriteShards(staging, name))) for name, table in extras.tables.items()),
        ("Files", extras.files, beam.Map(stage_file, staging)),
        ("Counts", extras.counts, beam.Map(lambda count: Tally(counts=Counter(dict([count]))))),
        ("Details", extras.details, beam.Map(lambda detail: Tally(details=dict([detail])))),
        ("Warnings", extras.warnings, beam.Map(lambda warning: Tally(warnings=[warning]))),
    ]
    tallies = [
        _unwindowed(source, label) | label >> step.with_output_types(Tally)
        for label, source, step in steps
        if source is not None
    ]
    total = (
        (*tallies, *(tally for _, tally in readings))
        | "Gather" >> beam.Flatten()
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


def _unwindowed(collection: beam.PCollection[Any], label: str) -> beam.PCollection[Any]:
    if collection.windowing.is_default():
        return collection
    return collection | f"Unwindow{label}" >> beam.WindowInto(GlobalWindows())


def _with_kept_type(tally: Tally) -> Iterator[tuple[StagedFile, Any]]:
    kept = kept_type(tally)
    return ((file, kept) for file in tally.files)

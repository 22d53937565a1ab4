"""`WriteSummaries`, and the steps that it shares with `WriteDigest` and the commands."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import apache_beam as beam

from beamsum.schemas import Reject, Summary
from beamsum.transforms import storage
from beamsum.transforms.plumbing import Concatenate, Tally, account_of, in_one_window, merge_tallies
from beamsum.transforms.writing._commit import Attempt, Output
from beamsum.transforms.writing._folder import CLAIM, Manifest, recorded_inputs, recorded_options
from beamsum.transforms.writing._shards import WriteShards, retype, stage_file, with_kept_type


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
    manifest = Manifest(
        command=contents.command, format=output.format, options=contents.options, inputs=inputs
    )
    attempt = Attempt(output, manifest)
    output.check()
    if not output.holds_claim and storage.list_files(output.folder.locate(CLAIM)):
        with output.folder.claimed():  # which fails if the run that left the claim is alive
            pass

    staging = attempt.staging
    steps = [("Summaries", rows, beam.ParDo(WriteShards(staging, "summaries", output.format)))]
    for name, parts in {"rejects": contents.rejects, **contents.tables}.items():
        steps += [
            (f"{name}{n}", part, beam.ParDo(WriteShards(staging, name))) for n, part in enumerate(parts)
        ]
    steps += [(f"Files{n}", part, beam.Map(stage_file, staging)) for n, part in enumerate(contents.files)]
    tallies = [
        in_one_window(source, label) | label >> step.with_output_types(Tally) for label, source, step in steps
    ]
    total = (
        (*tallies, *contents.tallies, *(reading.tally for reading in readings))
        | "Gather" >> Concatenate()  # so that a fused step's tallies are one output, which spares Flink
        | "Sum" >> beam.CombineGlobally(merge_tallies)
        | "Judge" >> beam.Map(attempt.judge, contents.row_type, contents.is_whole, contents.routine_rejects)
    )
    # A shuffle pins the names of the staged files, so a second try of the commit sees the same ones.
    pinned = total | "Pin" >> beam.Reshuffle()
    if output.format != "parquet":
        return pinned | "Commit" >> beam.Map(attempt.commit)
    files = (
        pinned
        | "Shards" >> beam.FlatMap(with_kept_type)
        | "SpreadShards" >> beam.Reshuffle()
        | "TypeKeptFields" >> beam.MapTuple(retype)
    )
    return pinned | "Commit" >> beam.Map(attempt.commit, beam.pvalue.AsList(files))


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
        path: storage.PathLike,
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

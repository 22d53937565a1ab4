"""What the commands that run a pipeline have in common: read, run their own steps, write, and report."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions, TestOptions
from apache_beam.runners.runner import PipelineState

from beamsum.core.inputs import DataError, ExistingDataError, fold_name, parse_json, to_json
from beamsum.pipelines._closing import Closing, Failure, wrong_usage
from beamsum.pipelines._progress import Progress, expected_records
from beamsum.pipelines._runner import pipeline_options, use_workers, workers_for
from beamsum.pipelines.local import DirectEngine, Refusal, remember_signatures
from beamsum.schemas import Summary
from beamsum.transforms.plumbing import RejectLog, Tally, account_of
from beamsum.transforms.writing import Contents, Manifest, Output, OutputFolder, recorded_options, write_run

_Cases = tuple[int, list[str]]  # how many, and the first one's spellings


def new_pipeline(args: argparse.Namespace, beam_args: list[str]) -> beam.Pipeline:
    """A command's pipeline. Making it also gives Beam's file systems their options."""
    remember_signatures()
    with wrong_usage():
        pipeline = beam.Pipeline(options=pipeline_options(beam_args, getattr(args, "workers", None)))
    if isinstance(pipeline.runner, DirectEngine):
        pipeline.runner.fail = args.closing.fail
    return pipeline


def choose_workers(args: argparse.Namespace, pipeline: beam.Pipeline, records: Callable[[], int]) -> None:
    """Settles `--workers auto`, now that there is a way to estimate how many records the job has."""
    if args.workers == "auto":
        use_workers(pipeline.options, workers_for(expected_records(records)))


def run_job(
    args: argparse.Namespace,
    pipeline: beam.Pipeline,
    read: beam.PTransform,
    summarize: beam.PTransform,
    write: beam.PTransform,
) -> Manifest | None:
    """Runs `read | summarize | write`, and says how it went. A dry run gives no manifest."""
    claim_while_running(pipeline, write.output)
    with Progress(pipeline) as progress:
        documents = pipeline | read
        with wrong_usage():  # such as a --previous that is the output
            rows = documents | summarize
        _ = rows | write
        digests = account_of(rows).digests
        milestones = digests[0].milestones if digests else {"summarized": [rows]}
        for step, collections in ({"read": [documents]} | milestones).items():
            progress.watch(collections, step, _records_in)
        records = cache(account_of(documents).readings[0].estimate_records)
        choose_workers(args, pipeline, records)
        progress.show(records)
        is_done = execute(pipeline, args.closing, write.output)
    if not is_done:
        return None
    manifest = OutputFolder(args.output).manifest()
    line = _closing_line(manifest, args.output, args.closing.seconds)
    args.closing.succeed(line, manifest.counts, manifest.warnings)
    return manifest


def is_dry_run(pipeline: beam.Pipeline) -> bool:
    """Whether running it only builds its graph."""
    view = pipeline.options.view_as
    return bool(view(GoogleCloudOptions).template_location or view(TestOptions).dry_run)


def _records_in(element: Any) -> int:
    return len(getattr(element, "documents", [element]))


def claim_while_running(pipeline: beam.Pipeline, output: Output) -> None:
    """Says, before a writer is applied, that `execute` will hold its folder. A template's job cannot."""
    output.holds_claim = not is_dry_run(pipeline)


def execute(pipeline: beam.Pipeline, closing: Closing, output: Output | None = None) -> bool:
    """Runs a pipeline to its end, with its output held. A dry run closes the command, and gives False."""
    if is_dry_run(pipeline):
        pipeline.run()
        closing.succeed(
            "The job graph was built. This was a dry run, so nothing was written.", {}, skipped=True
        )
        return False
    with output.held() if output else nullcontext():
        try:
            result = pipeline.run()
        except Refusal as refusal:
            raise Failure(str(refusal)) from None
        result.wait_until_finish()
        if result.state != PipelineState.DONE:
            raise Failure(f"the job ended as {result.state}")
    return True


def run_to_skip(args: argparse.Namespace, options: Mapping[str, Any]) -> Manifest | None:
    """Under `--skip-if-done`, the manifest of a finished run with the same `options`, if there is one."""
    folder = OutputFolder(args.output)
    if not (args.skip_if_done and folder.is_finished()):
        return None
    try:
        manifest = folder.manifest()
        _check_is_the_same_run(manifest, args, options)
    except DataError:
        if args.overwrite:
            return None
        raise
    return manifest


def skip(args: argparse.Namespace, finished: Manifest, state: str = "already holds this run") -> None:
    """Closes a command whose work was done before."""
    line = f"{args.output} {state}, so there is nothing to do."
    args.closing.succeed(line, finished.counts, skipped=True)


def with_reasons(outcome: str, reasons: Mapping[str, int]) -> str:
    """Words the counts of an outcome's reasons, as in "3 rejected (2 empty_text, 1 invalid_json)"."""
    each = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
    return f"{sum(reasons.values()):,} {outcome}" + (f" ({each})" if each else "")


def _check_is_the_same_run(manifest: Manifest, args: argparse.Namespace, options: Mapping[str, Any]) -> None:
    made = manifest.options | {"command": manifest.command, "format": manifest.format}
    asked = parse_json(to_json({**options, "command": args.command, "format": args.format}).decode())
    # An option that the manifest lacks came with a later release.
    if others := [name for name, value in asked.items() if made.get(name, value) != value]:
        raise ExistingDataError(
            f"{args.output} holds a finished run with another {', '.join(others)}; --overwrite replaces it"
        )


def _closing_line(manifest: Manifest, output: str, seconds: float) -> str:
    counts = manifest.counts
    outcomes = [
        f"{counts['used']:,} used",
        with_reasons("rejected", manifest.reject_reasons),
        *(f"{counts[name]:,} {name}" for name in ("filtered", "seen") if counts[name]),
    ]
    one, many = ("story", "stories") if manifest.command == "digest" else ("summary", "summaries")
    return (
        f"Wrote {counts['summaries']:,} {one if counts['summaries'] == 1 else many} to {output} in "
        f"{seconds:.1f} s. Records: {counts['read']:,} read, {', '.join(outcomes)}."
    )


def _lookalike_warnings(rows: beam.PCollection[Summary]) -> beam.PCollection[str]:
    return (
        rows
        | "FoldKeys" >> beam.Map(_folded)
        | "GatherSpellings" >> beam.GroupByKey()
        | "FindLookalikes" >> beam.FlatMap(_lookalikes)
        | "CountLookalikes" >> beam.CombineGlobally(_total).without_defaults()
        | "WarnOfLookalikes" >> beam.Map(_warning)
    )


def _folded(row: Summary) -> tuple[str, str]:
    return " ".join(fold_name(row.group).strip(".,;").split()), row.group


def _lookalikes(folded: tuple[str, Iterable[str]]) -> Iterator[_Cases]:
    spellings = sorted(folded[1])
    if len(spellings) > 1:
        yield 1, spellings[:2]


def _total(cases: Iterable[_Cases]) -> _Cases:
    found = [case for case in cases if case[0]]
    return sum(count for count, _ in found), min((spellings for _, spellings in found), default=[])


def _warning(cases: _Cases) -> str:
    count, (one, other) = cases
    return (
        "some groups have keys that differ only in case, spacing or a last stop, and were kept apart: "
        f"{count:,} in all, first {one!r} and {other!r}"
    )


@dataclass(eq=False)
class WriteCommandOutput(beam.PTransform):
    """`WriteSummaries`, which also accounts for every record and warns of keys that look alike.

    They are not merged, because keys such as short links differ in nothing but letter case.
    """

    output: Output
    errors: RejectLog
    group_by: str | list[str] | None
    queries: str | None

    def expand(self, rows: beam.PCollection[Summary]) -> beam.PCollection[str]:
        account = account_of(rows)
        (reading,) = account.readings
        groups = {"group_by": self.group_by, "queries": self.queries}
        contents = Contents(
            rows=rows,
            command="summarize",
            options=reading.arguments | recorded_options(account.options) | groups,
            rejects=self.errors.sources,
            is_whole=True,
            tallies=[] if self.group_by is None else [_lookalike_warnings(rows) | beam.Map(_as_tally)],
        )
        return write_run(contents, self.output)


def _as_tally(warning: str) -> Tally:
    return Tally(warnings=[warning])

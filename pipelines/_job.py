"""What `summarize` and `digest` have in common: read, run the command's own steps, write, and report."""

import argparse
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import apache_beam as beam
from apache_beam.runners.runner import PipelineState
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.methods import Options
from beamsum.core.records import DataError
from beamsum.pipelines._errors import Failure, UsageError, printable
from beamsum.pipelines._flags import reading_options, summary_options
from beamsum.pipelines._progress import Progress
from beamsum.pipelines._runner import pipeline_options
from beamsum.schemas import Document, Reject, Summary
from beamsum.transforms.reading import ReadDocuments
from beamsum.transforms.writing import (
    Attempt,
    Extras,
    Manifest,
    OutputFolder,
    WriteRun,
    clear_staged_files,
    recorded_options,
)

Build = Callable[[beam.PCollection[Document], ErrorHandler, dict[str, Any]], tuple[Any, Extras]]


class _RejectSources(ErrorHandler):
    """Keeps each step's rejects apart. To flatten them, the direct engine would hold them all in memory."""

    def __init__(self) -> None:
        super().__init__(consumer=None)
        self.sources: list[beam.PCollection[Reject]] = []

    def add_error_pcollection(self, pcoll: beam.PCollection[Reject]) -> None:
        self.sources.append(pcoll)


def run_job(
    args: argparse.Namespace,
    beam_args: list[str],
    build: Build,
    *,
    command: str,
    row_type: type = Summary,
    options: dict[str, Any] | None = None,
    reading: dict[str, Any] | None = None,
) -> Manifest | None:
    """`options` go into the manifest, and `reading` to `ReadDocuments`. A dry run gives None."""
    started = time.monotonic()
    errors = _RejectSources()
    try:
        pipeline = beam.Pipeline(options=pipeline_options(beam_args, args.workers))
        read = ReadDocuments(args.input, error_handler=errors, **reading_options(args), **(reading or {}))
    except ValueError as error:
        raise UsageError(str(error)) from None
    given = summary_options(args)
    recorded = {"input": args.input, **reading_options(args), **recorded_options(Options(**given))}
    manifest = Manifest(command=command, format=args.format, options=recorded | (options or {}))
    run = Attempt(OutputFolder(args.output), uuid.uuid4().hex, args.overwrite)

    with Progress(pipeline) as progress:
        rows, extras = build(progress.watch_reading(pipeline | read), errors, given)
        write = WriteRun(run, manifest, row_type, errors.sources, args.max_rejects, extras)
        _ = progress.watch_writing(rows) | "WriteSummaries" >> write
        if not _execute(pipeline, run.folder):
            print("The job graph was built. This was a dry run, so nothing was written.", file=sys.stderr)
            return None

    manifest = run.folder.manifest()
    for warning in manifest.warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)
    print(printable(_closing_line(manifest, args.output, time.monotonic() - started)), file=sys.stderr)
    return manifest


def _execute(pipeline: beam.Pipeline, folder: OutputFolder) -> bool:
    flags = pipeline.options.get_all_options()
    if flags.get("dry_run") or flags.get("template_location"):
        pipeline.run()
        return False
    clear_staged_files(folder)
    try:
        result = pipeline.run()
        result.wait_until_finish()
        if result.state != PipelineState.DONE:
            raise Failure(f"the job ended as {result.state}")
    except Exception:
        with suppress(DataError):
            clear_staged_files(folder)
        raise
    return True


def _closing_line(manifest: Manifest, output: str, seconds: float) -> str:
    counts = manifest.counts
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in manifest.reject_reasons.items())
    outcomes = [
        f"{counts['used']:,} used",
        f"{counts['rejected']:,} rejected" + (f" ({reasons})" if reasons else ""),
        *(f"{counts[name]:,} {name}" for name in ("filtered", "seen") if counts[name]),
    ]
    one, many = ("story", "stories") if manifest.command == "digest" else ("summary", "summaries")
    return (
        f"Wrote {counts['summaries']:,} {one if counts['summaries'] == 1 else many} to {output} in "
        f"{seconds:.1f} s. Records: {counts['read']:,} read, {', '.join(outcomes)}."
    )

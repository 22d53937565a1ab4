"""What the commands that run a pipeline have in common: read, run their own steps, write, and report."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.runner import PipelineState

from beamsum.core.records import DataError
from beamsum.pipelines._errors import Failure, UsageError, printable
from beamsum.pipelines._progress import Progress
from beamsum.transforms.writing import Manifest, OutputFolder, is_dry_run


@contextmanager
def wrong_usage() -> Iterator[None]:
    """Within this, an argument that a transform refuses is a fault of the command line."""
    try:
        yield
    except DataError:
        raise
    except ValueError as error:
        raise UsageError(str(error)) from None


def run_job(
    options: PipelineOptions,
    output: str,
    read: beam.PTransform,
    summarize: beam.PTransform,
    write: beam.PTransform,
) -> Manifest | None:
    """Runs `read | summarize | write`, and says how it went. A dry run gives no manifest."""
    started = time.monotonic()
    folder = OutputFolder(output)
    with wrong_usage():
        pipeline = beam.Pipeline(options=options)
    with Progress(pipeline) as progress:
        documents = progress.watch_reading(pipeline | read)
        with wrong_usage():  # such as a --previous that is the output
            rows = documents | summarize
        _ = progress.watch_writing(rows) | write
        is_done = _run(pipeline)
    if not is_done:
        return None
    manifest = _warn(folder.manifest())
    print(printable(_closing_line(manifest, output, time.monotonic() - started)), file=sys.stderr)
    return manifest


def execute(pipeline: beam.Pipeline, folder: OutputFolder) -> Manifest | None:
    """Runs a pipeline that fills a folder, and prints its warnings. A dry run gives no manifest."""
    return _warn(folder.manifest()) if _run(pipeline) else None


def _run(pipeline: beam.Pipeline) -> bool:
    result = pipeline.run()
    if is_dry_run(pipeline.options):
        print("The job graph was built. This was a dry run, so nothing was written.", file=sys.stderr)
        return False
    result.wait_until_finish()
    if result.state != PipelineState.DONE:
        raise Failure(f"the job ended as {result.state}")
    return True


def _warn(manifest: Manifest) -> Manifest:
    for warning in manifest.warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)
    return manifest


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

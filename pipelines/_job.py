"""Makes and runs a command's pipeline."""

import argparse
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from functools import cache

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions, TestOptions
from apache_beam.runners.runner import PipelineState

from beamsum.core.inputs import DataError
from beamsum.pipelines._closing import Closing, Failure, warn, wrong_usage
from beamsum.pipelines._runner import pipeline_options, use_workers, workers_for
from beamsum.pipelines.local import DirectEngine, Refusal, remember_signatures
from beamsum.transforms.writing import Manifest, Output


def new_pipeline(args: argparse.Namespace, beam_args: list[str]) -> beam.Pipeline:
    """A command's pipeline. Making it also gives Beam's file systems their options."""
    remember_signatures()
    with wrong_usage():
        pipeline = beam.Pipeline(options=pipeline_options(beam_args, getattr(args, "workers", None)))
    if isinstance(pipeline.runner, DirectEngine):
        pipeline.runner.fail = args.closing.fail
    return pipeline


def on_one_worker_with_a_writer(args: argparse.Namespace) -> None:
    """Each process would have a cap of its own, and the writer sets the pace anyway."""
    if args.writer and args.workers not in (None, 1):
        warn(
            "with a writer there is one worker; --writer-concurrency sets how many requests are open at once"
        )
        args.workers = None


def choose_workers(
    args: argparse.Namespace, pipeline: beam.Pipeline, estimate_records: Callable[[], int]
) -> Callable[[], int]:
    """Settles `--workers auto` by the estimate. Gives that again, in a form that is made at most once."""

    @cache
    def expected() -> int:
        with suppress(DataError):  # the pipeline is about to say the same
            return estimate_records()
        return 0

    if args.workers == "auto":
        use_workers(pipeline.options, workers_for(expected()))
    return expected


def is_dry_run(pipeline: beam.Pipeline) -> bool:
    """Whether running it only builds its graph."""
    view = pipeline.options.view_as
    return bool(view(GoogleCloudOptions).template_location or view(TestOptions).dry_run)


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


def skip(args: argparse.Namespace, finished: Manifest, state: str = "already holds this run") -> None:
    """Closes a command whose work was done before."""
    line = f"{args.output} {state}, so there is nothing to do."
    args.closing.succeed(line, finished.counts, skipped=True)


def with_reasons(outcome: str, reasons: Mapping[str, int]) -> str:
    """Words the counts of an outcome's reasons, as in "3 rejected (2 empty_text, 1 invalid_json)"."""
    each = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
    return f"{sum(reasons.values()):,} {outcome}" + (f" ({each})" if each else "")

"""`beamsum enrich`: a table again, with a summary and keyphrases in each row."""

import argparse
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace

import apache_beam as beam
from apache_beam.options.pipeline_options import DirectOptions

from beamsum.core.inputs import DataError
from beamsum.core.summary import NewColumns, options_from
from beamsum.pipelines._closing import wrong_usage
from beamsum.pipelines._flags import OF_FILES, given, summary_options
from beamsum.pipelines._job import (
    choose_workers,
    execute,
    is_dry_run,
    new_pipeline,
    on_one_worker_with_a_writer,
    progress_shown,
    skip,
    with_reasons,
)
from beamsum.pipelines.local import DirectEngine
from beamsum.transforms.enrich import EnrichedTable, EnrichFiles, Job, model_files_of
from beamsum.transforms.reading import estimate_records, read_settings
from beamsum.transforms.writing import Manifest, OutputFolder


def enrich(args: argparse.Namespace, beam_args: list[str]) -> None:
    on_one_worker_with_a_writer(args)
    pipeline = new_pipeline(args, beam_args)
    with wrong_usage():
        job = _job(args)
        if job.writer and not _has_been_written(job):
            job.writer.check()

    def run_alone(transform: beam.PTransform) -> None:
        other = new_pipeline(args, beam_args)
        _ = other | transform
        execute(other, args.closing)

    choices = {name: getattr(args, name) for name in ("overwrite", "skip_if_done", "keep_expired")}
    table = EnrichedTable(job, args.input, run_alone, **choices)
    if is_dry_run(pipeline):
        _ = pipeline | EnrichFiles(table.sources, job)
        execute(pipeline, args.closing)
        return
    with table.opened() as work:
        if finished := table.finished():
            skip(args, replace(finished, counts=finished.counts | {"reused": 0}), "is up to date")
            return
        if work.sources:
            inputs = [source.file for source in work.sources]
            expected = choose_workers(args, pipeline, lambda: estimate_records(inputs) - work.rows_kept)
            is_local = isinstance(pipeline.runner, DirectEngine)
            workers = pipeline.options.view_as(DirectOptions).direct_num_workers if is_local else None
            rows = pipeline | EnrichFiles(work.sources, job, work.index, workers or None)
            with progress_shown(pipeline, {"enriched": [rows]}, expected):
                execute(pipeline, args.closing)
        manifest, counted = table.close(work, args.max_rejects, args.reject_bad_files)
    files = {what: counted[what] for what in ("enriched", "unchanged", "removed", "skipped")}
    counts = manifest.counts | {f"files_{what}": count for what, count in files.items()}
    args.closing.succeed(_closing_line(manifest, files, args), counts, manifest.warnings)


def _job(args: argparse.Namespace) -> Job:
    names = given(args, (field.name for field in fields(NewColumns)))
    if args.keyphrases == 0:
        del names["keyphrases_field"]
    columns = NewColumns(**names)
    options = options_from(summary_options(args))
    columns = columns.with_writer(options)
    options = columns.options_for(options)
    folder, reading = OutputFolder(args.output), read_settings(**given(args, OF_FILES))
    return Job(folder, columns, options, reading, args.format, args.rows_per_file, model_files_of(options))


def _has_been_written(job: Job) -> bool:
    """Whether the table shows that its writer's settings work, so that a run with no news sends nothing."""
    with suppress(DataError):
        manifest = job.folder.read_manifest("_manifest.json")
        is_the_same = manifest.options.get("writer_model") == job.options.writer_model
        return is_the_same and manifest.counts.get("written", 0) > 0
    return False


def _closing_line(manifest: Manifest, files: Mapping[str, int], args: argparse.Namespace) -> str:
    counts = manifest.counts
    nulls = {name.removeprefix("null_"): count for name, count in counts.items() if name.startswith("null_")}
    changes = [f"{count:,} {what}" for what, count in files.items() if count or what != "skipped"]
    reused = f" ({counts['reused']:,} reused)" if counts["reused"] else ""
    outcomes = [
        f"{counts['summaries']:,} with a summary{reused}",
        with_reasons("without", nulls),
        with_reasons("rejected", manifest.reject_reasons),
    ]
    return (
        f"Brought {args.output} up to date in {args.closing.seconds:.1f} s. "
        f"Input files: {', '.join(changes)}. Rows in all: {', '.join(outcomes)}."
    )

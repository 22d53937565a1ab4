"""The commands that write a run's folder: `summarize --output`, `digest`, `roundup` and `report`."""

import argparse
import heapq
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems

from beamsum.core.inputs import (
    DataError,
    ExistingDataError,
    date_argument,
    fold_name,
    from_dict,
    parse_json,
    to_json,
)
from beamsum.core.news import INTERESTS, interests_from
from beamsum.core.summary import Options
from beamsum.pipelines._closing import UsageError, say, wrong_usage
from beamsum.pipelines._flags import OF_DOCUMENTS, given, summary_options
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
from beamsum.pipelines._runner import pipeline_options
from beamsum.schemas import Reject, Story, Summary
from beamsum.transforms import Digest, ReadDocuments, Summarize, WriteDigest
from beamsum.transforms.digest import WriteRoundup, span_of, update_index
from beamsum.transforms.pages import Envelope, report_page
from beamsum.transforms.plumbing import RejectLog, Tally, account_of
from beamsum.transforms.reading import arguments_of
from beamsum.transforms.stages import REPLIES
from beamsum.transforms.writing import (
    REPORT,
    Contents,
    Manifest,
    Output,
    OutputFolder,
    recorded_options,
    write_run,
)

_OF_PAGES = ("top", "page_title", "page_language", "site_url")
_Cases = tuple[int, list[str]]  # how many, and the spellings of the first

_OF_DIGEST = ("previous", "remember", "story_similarity")
_OF_ROUNDUP = ("digests", "top", "page_title", "max_words", "writer_model")  # what its manifest records


def write_summaries(args: argparse.Namespace, beam_args: list[str]) -> None:
    on_one_worker_with_a_writer(args)
    pipeline, errors = new_pipeline(args, beam_args), RejectLog()
    fields = args.group_by[0] if args.group_by and len(args.group_by) == 1 else args.group_by
    with wrong_usage():
        reading = given(args, (*OF_DOCUMENTS, "reject_bad_files", "queries"))
        read = ReadDocuments(args.input, group_field=fields, error_handler=errors, **reading)
        group_by = None if args.group_by is None else "group"  # the reader puts the field's value there
        options = summary_options(args)
        output = Output(args.output, args.format, args.overwrite, args.max_rejects)
        replies = output.folder.locate(REPLIES)
        summarize = Summarize(group_by=group_by, error_handler=errors, writer_replies=replies, **options)
    asked = arguments_of(read) | recorded_options([Options(**options)])
    if finished := _run_to_skip(args, asked):
        skip(args, finished)
    else:
        _run_job(args, pipeline, read, summarize, _WriteAccounted(output, errors, fields, args.queries))


@dataclass(eq=False)
class _WriteAccounted(beam.PTransform):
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
            tallies=[] if self.group_by is None else [_lookalike_warning(rows)],
        )
        return write_run(contents, self.output)


def _lookalike_warning(rows: beam.PCollection[Summary]) -> beam.PCollection[Tally]:
    def folded(row: Summary) -> tuple[str, str]:
        return " ".join(fold_name(row.group).strip(".,;").split()), row.group

    def lookalikes(_: str, spellings: Iterable[str]) -> Iterator[_Cases]:
        if len(first := sorted(spellings)[:2]) > 1:
            yield 1, first

    def total(cases: Iterable[_Cases]) -> _Cases:
        found = [case for case in cases if case[0]]
        return sum(count for count, _ in found), min((first for _, first in found), default=[])

    def warning(count: int, first: list[str]) -> Tally:
        keys = "some groups have keys that differ only in case, spacing or a last stop, and were kept apart"
        return Tally(warnings=[f"{keys}: {count:,} in all, first {first[0]!r} and {first[1]!r}"])

    return (
        rows
        | "FoldKeys" >> beam.Map(folded)
        | "GatherSpellings" >> beam.GroupByKey()
        | "FindLookalikes" >> beam.FlatMapTuple(lookalikes)
        | "CountLookalikes" >> beam.CombineGlobally(total).without_defaults()
        | "WarnOfLookalikes" >> beam.MapTuple(warning)
    )


def digest(args: argparse.Namespace, beam_args: list[str]) -> None:
    pipeline, errors = new_pipeline(args, beam_args), RejectLog()
    with wrong_usage():
        options = summary_options(args)
        interests = given(args, INTERESTS)
        interests["outlet_weights"] = dict(args.outlet_weights or ())
        wanted = interests_from(**interests)
        reading = given(args, OF_DOCUMENTS)
        reading["keep"] = [*(args.keep or ()), *wanted.kept_fields()]
        read = ReadDocuments(args.input, error_handler=errors, **reading)
        settings = given(args, _OF_DIGEST) | interests | options
        stories = Digest(output=args.output, error_handler=errors, **settings)
        writing = (*_OF_PAGES, "index", "mail_from", "mail_to", "format", "overwrite", "max_rejects")
        write = WriteDigest(args.output, **given(args, writing))
    asked = arguments_of(read) | recorded_options([Options(**options)]) | asdict(wanted)
    asked |= {name: getattr(args, name) for name in (*_OF_DIGEST, "top", "page_title")}
    if finished := _run_to_skip(args, asked):
        if args.index:  # it follows the manifest, so the run may have been killed between the two
            update_index(write.output.folder)
        skip(args, finished)
    elif (manifest := _run_job(args, pipeline, read, stories, write)) and args.previous is not None:
        previous = manifest.details["night"]["previous"]
        first = f"{args.previous} has no finished digest from before this night, so every story is new."
        say(f"Went on from {previous}." if previous else first)


def _run_to_skip(args: argparse.Namespace, options: Mapping[str, Any]) -> Manifest | None:
    """Under `--skip-if-done`, the manifest of a finished run with the same `options`, if there is one."""
    folder = OutputFolder(args.output)
    if not (args.skip_if_done and folder.is_finished()):
        return None
    try:
        manifest = folder.manifest()
        made = manifest.options | {"command": manifest.command, "format": manifest.format}
        asked = parse_json(to_json({**options, "command": args.command, "format": args.format}).decode())
        # An option that the manifest lacks came with a later release.
        if others := ", ".join(name for name, value in asked.items() if made.get(name, value) != value):
            raise ExistingDataError(
                f"{args.output} holds a finished run with another {others}; --overwrite replaces it"
            )
    except DataError:
        if args.overwrite:
            return None
        raise
    return manifest


def _run_job(
    args: argparse.Namespace,
    pipeline: beam.Pipeline,
    read: beam.PTransform,
    summarize: beam.PTransform,
    write: beam.PTransform,
) -> Manifest | None:
    """Runs `read | summarize | write`, and says how it went. A dry run gives no manifest."""
    write.output.holds_claim = not is_dry_run(pipeline)  # a template's job runs without this command
    documents = pipeline | read
    with wrong_usage():  # such as a --previous that is the output
        rows = documents | summarize
    _ = rows | write
    digests = account_of(rows).digests
    steps = {"read": [documents]} | (digests[0].milestones if digests else {"summarized": [rows]})
    expected = choose_workers(args, pipeline, account_of(documents).readings[0].estimate_records)
    with progress_shown(pipeline, steps, expected):
        is_done = execute(pipeline, args.closing, write.output)
    if not is_done:
        return None
    manifest = OutputFolder(args.output).manifest()
    counts = manifest.counts
    outcomes = [
        f"{counts['read']:,} read, {counts['used']:,} used",
        with_reasons("rejected", manifest.reject_reasons),
        *(f"{counts[name]:,} {name}" for name in ("filtered", "seen") if counts[name]),
    ]
    wrote = f"Wrote {_rows_of(manifest)} to {args.output} in {args.closing.seconds:.1f} s."
    args.closing.succeed(f"{wrote} Records: {', '.join(outcomes)}.", counts, manifest.warnings)
    return manifest


def _rows_of(manifest: Manifest) -> str:
    one, many = ("summary", "summaries") if manifest.command == "summarize" else ("story", "stories")
    return f"{manifest.counts['summaries']:,} {one if manifest.counts['summaries'] == 1 else many}"


def roundup(args: argparse.Namespace, beam_args: list[str]) -> None:
    with wrong_usage():
        since, until = date_argument("--since", args.since), date_argument("--until", args.until)
        if since and until and since > until:
            raise UsageError(f"--since ({since}) must not be after --until ({until})")
        pipeline = new_pipeline(args, beam_args)
        write = WriteRoundup(
            envelope=Envelope(args.mail_from, tuple(args.mail_to or ())),
            span=span_of(args.digests, since, until),
            output=Output(args.output, args.format, args.overwrite, 0, holds_claim=not is_dry_run(pipeline)),
            telling=Options(**summary_options(args)),
            options={name: getattr(args, name) for name in _OF_ROUNDUP} | {"since": since, "until": until},
            **{name: getattr(args, name) for name in _OF_PAGES},
        )
    _ = pipeline | write
    choose_workers(args, pipeline, lambda: write.span.stories)
    if execute(pipeline, args.closing, write.output):
        manifest, nights = write.output.folder.manifest(), len(write.span.runs)
        line = f"Wrote {_rows_of(manifest)} of {nights:,} night{'s' * (nights > 1)} to {args.output}."
        args.closing.succeed(line, manifest.counts, manifest.warnings + write.join_index())


def report(args: argparse.Namespace, beam_args: list[str]) -> None:
    with wrong_usage():
        FileSystems.set_options(pipeline_options(beam_args, workers=None))  # as a `Pipeline` would
    folder = OutputFolder(args.folder)
    manifest = folder.manifest()
    shown = heapq.nsmallest(
        args.top,
        folder.rows("summaries"),
        key=lambda row: (row.get("rank", 0), -len(row["documents"]), row["group"], row["summary"]),
    )
    rejects = (from_dict(Reject, row) for row in folder.rows("rejects"))
    rows = [from_dict(Story if "rank" in row else Summary, row) for row in shown]
    say(f"Wrote {folder.add_file(REPORT, report_page(manifest, rows, rejects))}")

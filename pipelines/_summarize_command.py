"""`beamsum summarize`: one summary for each document, or for each group of documents."""

import argparse

from beamsum.core.summary import Options
from beamsum.pipelines._closing import UsageError
from beamsum.pipelines._flags import add_job_flags, reading_options, summary_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_job_flags(parser, default_method="coverage")
    add = parser.add_argument_group("summarize").add_argument
    add(
        "--group-by",
        nargs="+",
        action="extend",
        metavar="FIELD",
        help="one summary for each value of this field, or of these together (default: each document)",
    )
    add("--queries", metavar="FILE", help="JSON lines of `group` and `query`")
    add(
        "--reject-bad-files", action="store_true", help="a file that cannot be read is a reject, not an error"
    )


def run(args: argparse.Namespace, beam_args: list[str]) -> None:
    if args.query is not None and args.queries is not None:
        raise UsageError("give --query or --queries, not both")

    # These import Beam, which --help must not wait for.
    from beamsum.pipelines._job import new_pipeline, run_job, run_to_skip, skip, wrong_usage
    from beamsum.pipelines._summarize_output import WriteCommandOutput
    from beamsum.transforms import ReadDocuments, Summarize
    from beamsum.transforms.plumbing import RejectLog
    from beamsum.transforms.reading import arguments_of
    from beamsum.transforms.writing import Output, recorded_options

    errors = RejectLog()
    fields = args.group_by[0] if args.group_by and len(args.group_by) == 1 else args.group_by
    pipeline = new_pipeline(args, beam_args)
    with wrong_usage():
        read = ReadDocuments(
            args.input,
            group_field=fields,
            reject_bad_files=args.reject_bad_files,
            queries=args.queries,
            error_handler=errors,
            **reading_options(args),
        )
        group_by = None if args.group_by is None else "group"  # the reader puts the field's value there
        options = summary_options(args)
        summarize = Summarize(group_by=group_by, error_handler=errors, **options)
        output = Output(args.output, args.format, args.overwrite, args.max_rejects)
    if finished := run_to_skip(args, arguments_of(read) | recorded_options([Options(**options)])):
        skip(args, finished)
        return
    write = WriteCommandOutput(output, errors, fields, args.queries)
    run_job(args, pipeline, read, summarize, write)

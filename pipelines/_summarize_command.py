"""`beamsum summarize`: one summary for each document, or for each group of documents."""

import argparse

from beamsum.pipelines._errors import UsageError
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
    from beamsum.pipelines._job import run_job, wrong_usage
    from beamsum.pipelines._runner import pipeline_options
    from beamsum.pipelines._summarize_output import WriteCommandOutput
    from beamsum.transforms import ReadDocuments, Summarize
    from beamsum.transforms.plumbing import RejectLog
    from beamsum.transforms.writing import Output

    errors = RejectLog()
    fields = args.group_by[0] if args.group_by and len(args.group_by) == 1 else args.group_by
    with wrong_usage():
        beam_options = pipeline_options(beam_args, args.workers)
        read = ReadDocuments(
            args.input,
            group_field=fields,
            reject_bad_files=args.reject_bad_files,
            queries=args.queries,
            error_handler=errors,
            **reading_options(args),
        )
        group_by = None if args.group_by is None else "group"  # the reader puts the field's value there
        summarize = Summarize(group_by=group_by, error_handler=errors, **summary_options(args))
        output = Output(args.output, args.format, args.overwrite, args.max_rejects)
    write = WriteCommandOutput(output, errors, fields, args.queries)
    run_job(beam_options, args.output, read, summarize, "WriteSummaries" >> write)

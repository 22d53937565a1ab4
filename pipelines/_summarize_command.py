"""`beamsum summarize`: one summary for each document, or for each group of documents."""

import argparse

from beamsum.pipelines._errors import UsageError
from beamsum.pipelines._flags import add_job_flags, reading_options, summary_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("groups").add_argument
    add(
        "--group-by",
        metavar="FIELD",
        help="one summary for each value of this field (default: each document)",
    )
    add("--queries", metavar="FILE", help="JSON lines of `group` and `query`")
    add_job_flags(parser)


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
    with wrong_usage():
        beam_options = pipeline_options(beam_args, args.workers)
        read = ReadDocuments(
            args.input,
            group_field=args.group_by,
            queries=args.queries,
            error_handler=errors,
            **reading_options(args),
        )
        group_by = None if args.group_by is None else "group"  # the reader puts the field's value there
        summarize = Summarize(group_by=group_by, error_handler=errors, **summary_options(args))
        output = Output(args.output, args.format, args.overwrite, args.max_rejects)
    write = WriteCommandOutput(output, errors, args.group_by, args.queries)
    run_job(beam_options, args.output, read, summarize, "WriteSummaries" >> write)

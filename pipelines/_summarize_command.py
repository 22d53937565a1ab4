"""`beamsum summarize`: one summary for each document, or for each group of documents."""

import argparse

from beamsum.core.summary import Options
from beamsum.pipelines._closing import UsageError, wrong_usage
from beamsum.pipelines._flags import (
    add_job_flags,
    on_one_worker_with_a_writer,
    reading_options,
    summary_options,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_job_flags(parser, default_method="coverage")
    parser.usage = "%(prog)s FILE [FILE ...] [options]\n       " + str(parser.usage)
    parser.description = (
        "Prints a summary of each FILE, or with - of standard input. With --output, it runs a pipeline."
    )
    parser.set_defaults(files=[])
    flags = parser._option_string_actions
    flags["--input"].required = flags["--output"].required = False
    flags["--json"].help = "print the rows as JSON lines or, with --output, a closing status object"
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
    if args.files:
        if "--input" in args.typed_flags:
            raise UsageError(f"{args.files[0]} stands apart from --input; name all the files in one place")
        # Files that were typed replace the input of --config, and so are not meant for its output.
        args.input, args.output = args.files, args.output if "--output" in args.typed_flags else None
    if not args.input:
        raise UsageError("name a file first, or give - for standard input (see beamsum summarize --help)")
    if args.output in (None, "-"):
        from beamsum.pipelines._summarize_printed import print_summaries

        print_summaries(args, beam_args)
    elif "-" in args.input:
        raise UsageError("a pipeline cannot read standard input; save it to a file, or leave out --output")
    else:
        _run_pipeline(args, beam_args)


def _run_pipeline(args: argparse.Namespace, beam_args: list[str]) -> None:
    # These import Beam, which --help must not wait for.
    from beamsum.pipelines._job import WriteCommandOutput, new_pipeline, run_job, run_to_skip, skip
    from beamsum.transforms import ReadDocuments, Summarize
    from beamsum.transforms.plumbing import RejectLog
    from beamsum.transforms.reading import arguments_of
    from beamsum.transforms.stages import REPLIES
    from beamsum.transforms.writing import Output, recorded_options

    on_one_worker_with_a_writer(args)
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
        output = Output(args.output, args.format, args.overwrite, args.max_rejects)
        replies = output.folder.locate(REPLIES)
        summarize = Summarize(group_by=group_by, error_handler=errors, writer_replies=replies, **options)
    if finished := run_to_skip(args, arguments_of(read) | recorded_options([Options(**options)])):
        skip(args, finished)
        return
    write = WriteCommandOutput(output, errors, fields, args.queries)
    run_job(args, pipeline, read, summarize, write)

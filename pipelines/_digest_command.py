"""`beamsum digest`: a night's feed as ranked stories, and what is new in them."""

import argparse
import sys

from beamsum.pipelines._flags import add_job_flags, reading_options, summary_options, whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_job_flags(parser, default_method="briefing")
    group = parser.add_argument_group("digest")
    group.add_argument(
        "--previous",
        metavar="DIR",
        help="last night's output, or a folder of runs, of which the latest before this night is taken",
    )
    group.add_argument(
        "--remember",
        type=whole_number(1),
        default=7,
        metavar="NIGHTS",
        help="forget a story or an article that this many runs in a row did not have (default: %(default)s)",
    )
    group.add_argument(
        "--top",
        type=whole_number(1),
        default=20,
        metavar="N",
        help="stories on the pages; the rows have them all (default: %(default)s)",
    )
    group.add_argument(
        "--page-title", default="News digest", metavar="TEXT", help="heads the pages (default: %(default)s)"
    )


def run(args: argparse.Namespace, beam_args: list[str]) -> None:
    # These import Beam, which --help must not wait for.
    from beamsum.pipelines._job import run_job, wrong_usage
    from beamsum.pipelines._runner import pipeline_options
    from beamsum.transforms import Digest, ReadDocuments, WriteDigest
    from beamsum.transforms.plumbing import RejectLog

    errors = RejectLog()
    with wrong_usage():
        beam_options = pipeline_options(beam_args, args.workers)
        read = ReadDocuments(args.input, error_handler=errors, **reading_options(args))
        digest = Digest(
            previous=args.previous,
            remember=args.remember,
            output=args.output,
            error_handler=errors,
            **summary_options(args),
        )
        write = WriteDigest(
            args.output,
            top=args.top,
            page_title=args.page_title,
            format=args.format,
            overwrite=args.overwrite,
            max_rejects=args.max_rejects,
        )
    manifest = run_job(beam_options, args.output, read, digest, write)
    if manifest and args.previous is not None:
        previous = manifest.details["night"]["previous"]
        first = f"{args.previous} has no finished digest from before this night, so every story is new."
        print(f"Went on from {previous}." if previous else first, file=sys.stderr)

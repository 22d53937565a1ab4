"""`beamsum digest`: a night's feed as ranked stories, and what is new in them."""

import argparse
import sys

from beamsum.pipelines._flags import add_job_flags, whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_job_flags(parser)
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
    from functools import partial

    from beamsum.pipelines._digest import build_digest
    from beamsum.pipelines._job import run_job
    from beamsum.schemas import Story

    options = {name: getattr(args, name) for name in ("previous", "remember", "top", "page_title")}
    manifest = run_job(
        args, beam_args, partial(build_digest, args), command="digest", row_type=Story, options=options
    )
    if manifest and args.previous is not None:
        previous = manifest.details["night"]["previous"]
        first = f"{args.previous} has no finished digest from before this night, so every story is new."
        print(f"Went on from {previous}." if previous else first, file=sys.stderr)

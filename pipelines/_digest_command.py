"""`beamsum digest`: a night's feed as ranked stories, and what is new in them."""

import argparse
import sys
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from beamsum.core.news import INTERESTS, KINDS, STORY_SIMILARITY, interests_from
from beamsum.core.summary import Options
from beamsum.pipelines._flags import (
    add_job_flags,
    flag_group,
    reading_options,
    summary_options,
    whole_number,
)

_MAIN_FLAGS = "--input --output --previous --since --until --html --top --max-words --index --mute --workers"
_RECORDED = ("previous", "remember", "story_similarity", "top", "page_title")  # in the manifest, as typed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(main_flags=_MAIN_FLAGS.split())
    add_job_flags(parser, default_method="briefing")
    add = flag_group(parser, "digest")
    add(
        "--previous",
        metavar="DIR",
        help="last night's output, or a folder of runs, of which the latest before this night is taken",
    )
    add(
        "--remember",
        type=whole_number(1),
        default=7,
        metavar="NIGHTS",
        help="forget a story or an article that this many runs in a row did not have (default: %(default)s)",
    )
    add(
        "--story-similarity",
        type=float,
        default=STORY_SIMILARITY,
        metavar="X",
        help="how alike articles must be to tell one story; higher splits more (default: %(default)s)",
    )
    many: dict[str, Any] = {"nargs": "+", "action": "extend"}
    add("--mute", **many, metavar="TERM", help="leave out the stories that are about these")
    add("--mute-outlets", **many, metavar="NAME", help="leave out these sources or sites")
    add(
        "--mute-addresses",
        **many,
        metavar="PART",
        help="leave out articles whose address has one, as /sport/",
    )
    add("--mute-kinds", **many, metavar="KIND", help=f"leave out these of: {', '.join(KINDS)}")
    add("--pin", **many, metavar="STORY", help="put these first: a story's id, or an article's address")
    add("--drop", **many, metavar="STORY", help="leave these out: a story's id, or an article's address")
    add("--watch", **many, metavar="TERM", help="rank the stories on these higher")
    add(
        "--outlet-weights",
        **many,
        type=_weighted,
        metavar="KEY=VALUE",
        help="what a source or site counts for in a story's rank, as wire.example=2; others count 1",
    )
    add(
        "--index",
        action="store_true",
        help="keep an index of nights, with search and feeds, beside the output folder",
    )
    add_edition_flags(parser, default_title="News digest")
    parser.set_defaults(sections=None)  # only a --config file can give them


def add_edition_flags(parser: argparse.ArgumentParser, default_title: str) -> None:
    add = flag_group(parser, "pages")
    add(
        "--top",
        type=whole_number(1),
        default=20,
        metavar="N",
        help="stories in full on the front page, and in each section (default: %(default)s)",
    )
    add("--page-title", default=default_title, metavar="TEXT", help="heads the pages (default: %(default)s)")
    add("--page-language", metavar="CODE", help="of the pages' own words (default: that of most stories)")
    add("--site-url", metavar="URL", help="the web address of the folder of nights, for the mail's links")
    add("--mail-from", metavar="ADDRESS", help="the sender that digest.eml names")
    add("--mail-to", nargs="+", action="extend", metavar="ADDRESS", help="the recipients that it names")


def _weighted(text: str) -> tuple[str, float]:
    name, _, weight = text.rpartition("=")
    with suppress(ValueError):
        if name.strip():
            return name.strip(), float(weight)
    raise argparse.ArgumentTypeError(f"write an outlet and its weight, as wire.example=2, not {text!r}")


def run(args: argparse.Namespace, beam_args: list[str]) -> None:
    # These import Beam, which --help must not wait for.
    from beamsum.pipelines._job import new_pipeline, run_job, run_to_skip, skip, wrong_usage
    from beamsum.transforms import Digest, ReadDocuments, WriteDigest
    from beamsum.transforms.digest import update_index
    from beamsum.transforms.plumbing import RejectLog
    from beamsum.transforms.reading import arguments_of
    from beamsum.transforms.writing import recorded_options

    errors = RejectLog()
    pipeline = new_pipeline(args, beam_args)
    with wrong_usage():
        options = summary_options(args)
        interests: dict[str, Any] = {name: getattr(args, name) or () for name in INTERESTS}
        interests["outlet_weights"] = dict(interests["outlet_weights"])
        wanted = interests_from(**interests)
        keep = [*(args.keep or ()), *wanted.kept_fields()]
        reading: dict[str, Any] = reading_options(args) | {"keep": keep}
        read = ReadDocuments(args.input, error_handler=errors, **reading)
        digest = Digest(
            previous=args.previous,
            remember=args.remember,
            output=args.output,
            story_similarity=args.story_similarity,
            error_handler=errors,
            **interests,
            **options,
        )
        write = WriteDigest(
            args.output,
            top=args.top,
            page_title=args.page_title,
            page_language=args.page_language,
            index=args.index,
            site_url=args.site_url,
            mail_from=args.mail_from,
            mail_to=args.mail_to or (),
            format=args.format,
            overwrite=args.overwrite,
            max_rejects=args.max_rejects,
        )
    asked = arguments_of(read) | recorded_options([Options(**options)]) | asdict(wanted)
    if finished := run_to_skip(args, asked | {name: getattr(args, name) for name in _RECORDED}):
        if args.index:  # it follows the manifest, so the run may have been killed between the two
            update_index(write.output.folder)
        skip(args, finished)
        return
    manifest = run_job(args, pipeline, read, digest, write)
    if manifest and args.previous is not None:
        previous = manifest.details["night"]["previous"]
        first = f"{args.previous} has no finished digest from before this night, so every story is new."
        print(f"Went on from {previous}." if previous else first, file=sys.stderr)

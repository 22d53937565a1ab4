"""`beamsum roundup`: a span of nightly digests as one edition."""

import argparse

from beamsum.core.summary import Options
from beamsum.pipelines._closing import UsageError, add_json_flag
from beamsum.pipelines._digest_command import add_edition_flags
from beamsum.pipelines._flags import (
    LastValue,
    add_workers_flag,
    add_writer_flags,
    summary_options,
    whole_number,
)

_RECORDED = ("digests", "top", "page_title", "max_words", "writer_model")  # in the manifest, with the dates


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s --digests DIR --output DIR [options]"
    parser.register("action", None, LastValue)
    add = parser.add_argument
    add("--digests", required=True, metavar="DIR", help="the folder that has a folder for each night")
    add("--output", required=True, metavar="DIR", help="a folder on any Beam file system")
    add("--since", metavar="DATE", help="the time of the first night to take (UTC)")
    add("--until", metavar="DATE", help="the time of the last night to take (UTC)")
    add(
        "--max-words",
        type=whole_number(1),
        default=150,
        metavar="N",
        help="for each story (default: %(default)s)",
    )
    add("--format", choices=["jsonl", "parquet"], default="jsonl", help="of the rows (default: jsonl)")
    add("--overwrite", action="store_true", help="replace an earlier run in DIR")
    add_edition_flags(parser, default_title="News roundup")
    add_writer_flags(parser)
    add_workers_flag(add)
    add_json_flag(parser)


def run(args: argparse.Namespace, beam_args: list[str]) -> None:
    # These import Beam, which --help must not wait for.
    from beamsum.core.inputs import date_argument
    from beamsum.pipelines._job import choose_workers, claim_while_running, execute, new_pipeline, wrong_usage
    from beamsum.transforms.digest import WriteRoundup, span_of
    from beamsum.transforms.pages import Envelope
    from beamsum.transforms.writing import Output

    with wrong_usage():
        since, until = date_argument("--since", args.since), date_argument("--until", args.until)
        if since and until and since > until:
            raise UsageError(f"--since ({since}) must not be after --until ({until})")
        pipeline = new_pipeline(args, beam_args)
        write = WriteRoundup(
            envelope=Envelope(args.mail_from, tuple(args.mail_to or ())),
            span=span_of(args.digests, since, until),
            output=Output(args.output, args.format, args.overwrite, max_rejects=0),
            top=args.top,
            page_title=args.page_title,
            page_language=args.page_language,
            site_url=args.site_url,
            telling=Options(**summary_options(args)),
            options={name: getattr(args, name) for name in _RECORDED} | {"since": since, "until": until},
        )
    claim_while_running(pipeline, write.output)
    _ = pipeline | write
    choose_workers(args, pipeline, lambda: write.span.stories)
    if execute(pipeline, args.closing, write.output):
        manifest = write.output.folder.manifest()
        stories, nights = manifest.counts["summaries"], len(write.span.runs)
        what = f"{stories:,} {'story' if stories == 1 else 'stories'} of {nights:,} night{'s' * (nights > 1)}"
        warnings = manifest.warnings + write.join_index()
        args.closing.succeed(f"Wrote {what} to {args.output}.", manifest.counts, warnings)

"""`beamsum fetch`: from a list of feeds to a folder that `beamsum digest` reads."""

import argparse
import logging

from beamsum.core.inputs import DataError
from beamsum.pipelines._closing import Failure, UnknownFlag, UsageError, say, warn
from beamsum.pipelines.fetching import BusyFolder, Report, fetch_feeds, read_feed_list


def fetch(args: argparse.Namespace, beam_args: list[str]) -> None:
    if beam_args:
        if beam_args[0].startswith("-"):  # any other is not shown, as it may be an address with a password
            raise UnknownFlag("No part of fetch", beam_args[0])
        raise UsageError("it takes only flags; put the addresses in the file that --feeds names")
    if not args.output or "://" in args.output or "://" in args.feeds:
        raise UsageError("--feeds must be a local file, and --output a local folder")
    logging.getLogger("urllib3").setLevel(logging.CRITICAL)  # its log quotes whole addresses
    warnings: list[str] = []
    try:
        feeds = read_feed_list(args.feeds, warnings.append)
    except DataError as error:
        raise UsageError("; ".join([str(error), *warnings])) from None
    try:
        report = fetch_feeds(feeds, args.output, full_text=args.full_text, seconds=args.timeout)
    except BusyFolder:
        line = f"Another fetch is writing to {args.output}, so this one does nothing."
        args.closing.succeed(line, {}, skipped=True)
        return
    except OSError as error:
        raise Failure(f"cannot write to {args.output}: {error.strerror}", "storage") from error
    warnings += [*report.warnings, *(f"{feed}: {cause}" for feed, cause in report.failures)]
    line = _closing_line(report, len(feeds), args)
    if len(report.failures) == len(feeds):
        for warning in warnings:
            warn(warning)
        say(line)
        raise Failure("every feed failed", "no_input")
    for cause, count in report.teasers.items():
        say(f"Kept the feed's text for {_entries(count)}: {cause}.")
    counts = {"saved": report.saved, "feeds": len(feeds), "failed_feeds": len(report.failures)}
    args.closing.succeed(line, counts, warnings)


def _closing_line(report: Report, feeds: int, args: argparse.Namespace) -> str:
    changed = f" ({report.changed:,} corrected)" if report.changed else ""
    line = f"Saved {_entries(report.saved)}{changed} to {args.output}."
    line += f" Feeds: {feeds - len(report.failures):,} read, {len(report.failures):,} failed."
    if args.full_text:
        line += f" Pages: {report.pages:,} used, {report.waiting:,} left for a later run."
    return line


def _entries(count: int) -> str:
    return "1 entry" if count == 1 else f"{count:,} entries"

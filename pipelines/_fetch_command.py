"""`beamsum fetch`: from a list of feeds to a folder that `beamsum digest` reads."""

import argparse
import logging
import sys
from typing import TYPE_CHECKING

from beamsum.pipelines._closing import Failure, UsageError, add_json_flag, printable

if TYPE_CHECKING:
    from beamsum.pipelines.fetching import Report

_LONGEST_TIMEOUT = 3600  # seconds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "It runs no Beam, and takes none of Beam's options. "
        "It honours the variables http_proxy, https_proxy, all_proxy and no_proxy."
    )
    add = parser.add_argument
    add("--feeds", required=True, metavar="FILE", help="OPML, or one address on each line")
    add("--output", required=True, metavar="DIR", help="a local folder, for digest to take as --input")
    add("--full-text", action="store_true", help="get each new entry's page, and save the article's body")
    add(
        "--timeout",
        type=_seconds,
        default=30,
        metavar="SECONDS",
        help="the longest that one request may take, to its last byte (default: %(default)s)",
    )
    add_json_flag(parser)


def run(args: argparse.Namespace, beam_args: list[str]) -> None:
    # These are slow to import, and --help must not wait for them.
    from beamsum.core.inputs import DataError, require_extra

    require_extra("web", "fetching")
    from beamsum.pipelines.fetching import BusyFolder, fetch, read_feed_list

    if beam_args:
        raise UsageError(_unknown(beam_args[0]))
    if not args.output or "://" in args.output or "://" in args.feeds:
        raise UsageError("--feeds must be a local file, and --output a local folder")
    logging.getLogger("urllib3").setLevel(logging.CRITICAL)  # its log quotes whole addresses
    warnings: list[str] = []
    try:
        feeds = read_feed_list(args.feeds, warnings.append)
    except DataError as error:
        raise UsageError("; ".join([str(error), *warnings])) from None
    try:
        report = fetch(feeds, args.output, full_text=args.full_text, seconds=args.timeout)
    except BusyFolder:
        line = f"Another fetch is writing to {args.output}, so this one does nothing."
        args.closing.succeed(line, {}, skipped=True)
        return
    except OSError as error:
        raise Failure(f"cannot write to {args.output}: {error.strerror}", "storage") from error
    warnings += [*report.warnings, *(f"{feed}: {cause}" for feed, cause in report.failures)]
    line = _closing_line(report, len(feeds), args)
    if len(report.failures) == len(feeds):
        for each in (*(f"Warning: {warning}" for warning in warnings), line):
            _say(each)
        raise Failure("every feed failed", "no_input")
    for cause, count in report.teasers.items():
        _say(f"Kept the feed's text for {_entries(count)}: {cause}.")
    counts = {"saved": report.saved, "feeds": len(feeds), "failed_feeds": len(report.failures)}
    args.closing.succeed(line, counts, warnings)


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) <= _LONGEST_TIMEOUT:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected over 0 and up to {_LONGEST_TIMEOUT} seconds, not {text!r}")


def _unknown(argument: str) -> str:
    if not argument.startswith("-"):  # it is not shown, as it may be an address with a password
        return "it takes only flags; put the addresses in the file that --feeds names"
    return f"No part of fetch knows the argument {argument.partition('=')[0]}."


def _closing_line(report: "Report", feeds: int, args: argparse.Namespace) -> str:
    changed = f" ({report.changed:,} corrected)" if report.changed else ""
    line = f"Saved {_entries(report.saved)}{changed} to {args.output}."
    line += f" Feeds: {feeds - len(report.failures):,} read, {len(report.failures):,} failed."
    if args.full_text:
        line += f" Pages: {report.pages:,} used, {report.waiting:,} left for a later run."
    return line


def _entries(count: int) -> str:
    return "1 entry" if count == 1 else f"{count:,} entries"


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr)

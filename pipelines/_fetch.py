"""`beamsum fetch`: from a list of feeds to a folder that `beamsum digest` reads."""

import argparse
import logging
import time
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

from beamsum.core.inputs import FAILURES_FILE, STATE_FILE, DataError, FailureLog
from beamsum.pipelines._closing import Failure, UnknownFlag, UsageError, say, warn
from beamsum.pipelines.fetching import (
    BusyFolder,
    Client,
    Feed,
    Folder,
    State,
    get_pages,
    poll_feeds,
    read_feed_list,
    take_unsaved,
)

_MOST_WAITING = 200  # pages of one feed that wait for a later run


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
    folder = Folder(args.output, warnings.append)
    try:
        with folder.locked():
            _run(args, feeds, folder, warnings)
    except BusyFolder:
        line = f"Another fetch is writing to {args.output}, so this one does nothing."
        args.closing.succeed(line, {}, skipped=True)
    except OSError as error:
        raise Failure(f"cannot write to {args.output}: {error.strerror}", "storage") from error


def _run(args: argparse.Namespace, feeds: list[Feed], folder: Folder, warnings: list[str]) -> None:
    """Works in an order that lets it be killed at any point without the loss of an entry."""
    state = folder.load(STATE_FILE, State.from_json) or State()
    log = folder.load(FAILURES_FILE, FailureLog.from_json) or FailureLog()
    log.last_run = log.last_run or max((feed.listed_at for feed in state.feeds.values()), default=None)

    client = Client(args.timeout)
    reaches = poll_feeds(feeds, state, client, _now())
    named = (replace(feed, title=feed.title or state.feeds[feed.key].title) for feed in feeds)
    failed = [(feed, cause) for feed in named if (cause := state.feeds[feed.key].failure)]
    log.add_run(time.time(), [(feed.key, feed.name, cause) for feed, cause in failed])
    folder.keep(FAILURES_FILE, log)

    teasers: Counter[str | None] = Counter()
    if args.full_text:
        # Pages take minutes, and by the next run an entry may have left its feed.
        folder.keep(STATE_FILE, state)
        teasers = get_pages(reaches, state, client)

    # The records go first: a kill between the two files then repeats them, which the digest forgives.
    now = _now()  # not the run's start, which a digest that ran meanwhile has passed
    if records := [record for feed in state.feeds.values() for record in take_unsaved(feed, now)]:
        folder.add(records)
    state.prune(_MOST_WAITING if args.full_text else 0)
    folder.keep(STATE_FILE, state)

    for feed, cause in failed:
        warnings.append(f"{feed.name} ({feed.place}): {cause}" if feed.url else f"{feed.place}: {cause}")
    corrected = sum(bool(record["corrected"]) for record in records)
    line = f"Saved {_entries(len(records))}" + (f" ({corrected:,} corrected)" if corrected else "")
    line += f" to {args.output}. Feeds: {len(feeds) - len(failed):,} read, {len(failed):,} failed."
    if args.full_text:
        waiting = sum(len(state.feeds[feed.key].queue) for feed in feeds)
        line += f" Pages: {teasers.pop(None, 0):,} used, {waiting:,} left for a later run."
    if len(failed) == len(feeds):
        for warning in warnings:
            warn(warning)
        say(line)
        raise Failure("every feed failed", "no_input")
    for reason, count in teasers.most_common():
        say(f"Kept the feed's text for {_entries(count)}: {reason}.")
    counts = {"saved": len(records), "feeds": len(feeds), "failed_feeds": len(failed)}
    args.closing.succeed(line, counts, warnings)


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}Z"


def _entries(count: int) -> str:
    return "1 entry" if count == 1 else f"{count:,} entries"

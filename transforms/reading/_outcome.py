"""What reading came to: first for each file, and then for the whole input."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from beamsum.core.inputs import DataError, MissingInput, NoDataError, Tally, merge_tallies
from beamsum.schemas import Reject
from beamsum.transforms.reading._choose import describe_formats
from beamsum.transforms.reading.base import InputFile, Part, ReadSettings, read_head
from beamsum.transforms.storage import shown

_ABOUT_THE_DATA = ("readme", "license", "licence")  # skipped like any unknown file, but nobody misses them
_SMALL_FILE = 10_000  # bytes; an unreadable file up to this size weighs as one record and no more
TROUBLES = {
    "bad_file": "some files could not be read",
    "empty_file": "some files were empty",
    "wrong_encoding": "some lines were rejected for their encoding",
    "unreadable_dates": "some dates were ambiguous or unreadable, so their articles count as undated",
    "misdated": "some dates cannot be right, so their articles count as undated",
    "unreadable_updates": "some times of update were ambiguous or unreadable, and were left out",
    "unreadable_values": "some values were lists or objects where text is expected, and were left out",
    "without_query": "some documents have no query in the queries file, and got a general summary",
    "faulty_files": "some files were read in spite of a fault",
    "unknown_languages": "some language codes are unknown, and were ignored",
    "markup": "some texts have HTML tags, which only --html removes",
    "skipped_files": "some files were skipped",
}


@dataclass
class PartOutcome:
    """What came of reading one part.

    Attributes:
        problem: Why the part could not be read to its end, if that is to be a reject.
        is_bad_feed: Whether the format itself gave one reject for the whole file.
        unread_bytes: About how many of the file's stored bytes were lost to either.
    """

    part: Part
    tally: Tally = field(default_factory=Tally)
    problem: str | None = None
    is_bad_feed: bool = False
    unread_bytes: int = 0


def close_file(outcomes: Iterable[PartOutcome], settings: ReadSettings) -> Iterator[Reject | Tally]:
    """Gives a file's tally, and one reject if it could not be read, however many of its parts failed."""
    parts = sorted(outcomes, key=lambda outcome: (outcome.part.first, outcome.part.share))
    part, tally = parts[0].part, merge_tallies(outcome.tally for outcome in parts)
    name, counts = shown(part.path), tally.counts
    problem = next((outcome.problem for outcome in parts if outcome.problem), None)
    if problem:
        yield _file_reject(tally, name, "bad_file", problem)
        cause = "it could be read only in part" if counts["records"] else "it could not be read"
        tally.miss(MissingInput(name, cause, in_part=bool(counts["records"])))
    elif parts[0].is_bad_feed:
        tally.miss(MissingInput(name, "it could not be read"))
    elif part.format is None:
        tally.count(
            "skipped_files", name, None, part.skipped or f"not {describe_formats(settings.input_format)}"
        )
        if not (part.is_own or PurePath(name).name.lower().startswith(_ABOUT_THE_DATA)):
            why = "it only lies beside the data" if part.input.beside_data else "beamsum cannot read it"
            why = why if part.skipped else "its format is unknown"
            tally.miss(MissingInput(name, f"it was skipped, since {why}"))
    elif part.is_blank and settings.reject_bad_files:
        if not settings.allow_empty:
            yield _file_reject(tally, name, "empty_file", "the file is empty")
        tally.miss(MissingInput(name, "it is empty"))
    elif rejected := counts["bad_records"]:
        cause = "1 record was rejected" if rejected == 1 else f"{rejected:,} records were rejected"
        tally.miss(MissingInput(name, cause, in_part=True))

    counts["files"] += 1
    if part.format or problem:
        size = sum(outcome.part.size for outcome in parts)
        unread = sum(outcome.unread_bytes for outcome in parts) if settings.reject_bad_files else 0
        if unread > _SMALL_FILE and not _is_web_page(part.path):
            tally.unread_bytes = unread
            tally.note("unread_bytes", name, None, problem or "the feed is broken")
        tally.input_bytes = size - unread + tally.unread_bytes
    yield tally


def _file_reject(tally: Tally, name: str, reason: str, message: str) -> Reject:
    tally.counts["read"] += 1
    tally.count(reason, name, None, message)
    return Reject(name, None, None, reason, message, None)


def _is_web_page(path: str) -> bool:
    """Tells a server's error page, whose size says nothing about how much input was lost."""
    try:
        return read_head(InputFile(path, 0, named=True)).is_web_page
    except DataError:
        return False


def close_tally(
    tally: Tally,
    settings: ReadSettings,
    paths: list[str],
    unmatched: list[str],
    failed_feeds: list[MissingInput],
) -> Tally:
    """Turns the tally of all files into the manifest's counts and warnings. Fails if nothing was read."""
    counts = tally.counts
    warnings = tally.warnings_of(TROUBLES)
    if failed_feeds:
        first = f"{failed_feeds[0].name}: {failed_feeds[0].cause}"
        warnings.append(f"some feeds could not be fetched: {len(failed_feeds):,} in all, first {first}")
    if not counts["records"]:
        _check_quiet(tally, settings, paths, warnings)
    if counts["valid"]:
        absent = sorted(name for name in settings.names.asked_for() if not counts[f"has {name}"])
        warnings += [f"no record has the field {name!r}" for name in absent]
    result = Tally(
        examples={kind: case for kind, case in tally.examples.items() if kind == "unread_bytes"},
        warnings=[f"no input at {pattern}" for pattern in unmatched] + warnings,
        declared_types=tally.declared_types,
        missing=tally.missing,
        missing_total=tally.missing_total,
        input_bytes=tally.input_bytes,
        unread_bytes=tally.unread_bytes,
    )
    result.counts.update({name: counts[name] for name in ("read", "filtered", "unreadable_dates")})
    for feed in failed_feeds:
        result.miss(feed)
    for pattern in unmatched:
        result.miss(MissingInput(shown(pattern), "no file was found there"))
    if not counts["records"] and not result.missing:
        for path in paths:
            result.miss(MissingInput(shown(path), "it has no records"))
    return result


def _check_quiet(tally: Tally, settings: ReadSettings, paths: list[str], warnings: list[str]) -> None:
    """Raises unless input that gave no record is really empty, and may be."""
    counts, where = tally.counts, ", ".join(paths)
    details = "".join(f"; {warning}" for warning in warnings)
    if counts["bad_file"]:
        raise DataError(f"no record could be read in {where}{details}")
    if counts["files"] and counts["skipped_files"] == counts["files"]:
        raise NoDataError(f"the input is empty: every file in {where} was skipped{details}")
    if not settings.allow_empty:
        raise NoDataError(f"the input is empty: no record in {where} (--allow-empty accepts that){details}")

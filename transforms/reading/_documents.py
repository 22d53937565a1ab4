"""Every record becomes a document, a reject or a count of the filtered. Then each file's tally is closed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from beamsum.core.inputs import (
    MISSING,
    BadRecord,
    DataError,
    Lookup,
    MissingInput,
    NoDataError,
    Tally,
    address_of_record,
    as_label,
    clean_text,
    date_of_record,
    document_from_record,
    id_of_record,
    is_fetched,
    is_misdated,
    merge_tallies,
    time_of_fetch,
    times_of_arrival,
    to_json,
    without_credentials,
    without_feed_address,
)
from beamsum.core.text import language_code
from beamsum.schemas import Document, Reject
from beamsum.transforms.reading._choose import file_problem, why_unknown
from beamsum.transforms.reading.base import (
    EXCERPT,
    DamagedStream,
    Format,
    InputFile,
    Part,
    ReadSettings,
    is_longer,
    kept_types,
    partition_fields,
    prepare_text,
    read_head,
    too_large,
)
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

_UNREADABLE_KINDS = {"published": "unreadable_dates", "updated": "unreadable_updates"}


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
        tally.count("skipped_files", name, None, part.skipped or why_unknown(settings.input_format))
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
    result = replace(
        tally,
        counts=Counter({name: counts[name] for name in ("read", "filtered", "unreadable_dates")}),
        examples={kind: case for kind, case in tally.examples.items() if kind == "unread_bytes"},
        warnings=[f"no input at {pattern}" for pattern in unmatched] + warnings,
    )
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


def read_part(
    part: Part, settings: ReadSettings, queries: dict[str, str]
) -> Iterator[Document | Reject | PartOutcome]:
    """Gives a part's documents and rejects, and last the outcome of reading it."""
    if part.format is None:
        yield PartOutcome(part, problem=part.problem, unread_bytes=part.size)
        return
    reader = _PartReader(part, part.format, settings, queries)
    outcome = reader.outcome
    try:
        yield from reader.read()
    except DataError as error:
        outcome.problem = file_problem(error, part.path, settings)
        outcome.unread_bytes = part.size
        if isinstance(error, DamagedStream) and outcome.tally.counts["records"]:
            outcome.unread_bytes -= error.sound_bytes // part.shares
    reader.note_fields()
    yield outcome


class _PartReader:
    """Reads one part, and keeps its outcome up to date, so that damage loses nothing that came before it."""

    def __init__(self, part: Part, format: Format, settings: ReadSettings, queries: dict[str, str]) -> None:
        self.outcome = PartOutcome(part)
        self._part, self._format, self._settings, self._queries = part, format, settings, queries
        self._tally = self.outcome.tally
        self._file = shown(part.path)
        self._position: int | None = None
        self._names = settings.names.without_renaming() if format.fixed_fields else settings.names
        self._unseen = self._names.asked_for()
        self._partition = partition_fields(part.path)
        self._saved = time_of_fetch(part.path)

    def read(self) -> Iterator[Document | Reject]:
        counts = self._tally.counts
        for position, record, source in self._format.records(self._part, self._settings, self._warn):
            self._position = position
            counts["read"] += 1
            counts["records"] += 1  # unlike "read", without the rejects that stand for a file
            if (cleaned := without_feed_address(record)) is not record:
                record, source = cleaned, _excerpt(cleaned)
            fields = record.record if isinstance(record, BadRecord) else record
            try:
                self._add_partition(fields)
                date, is_wrong = self._date_of(fields)
                if date and self._is_outside(date, fields):
                    counts["filtered"] += 1
                    continue
                if isinstance(record, BadRecord):
                    raise record
                document = self._document(record, has_source=source is not None)
                if is_wrong:
                    self._note("misdated", f"{document.published} (id {document.id!r})")
                    document.published, document.updated = date, None
            except BadRecord as error:
                yield self._reject(error, fields, source)
            else:
                yield document

    def note_fields(self) -> None:
        """Records which of the fields that the user named were there, and the types of the kept ones."""
        counts = self._tally.counts
        counts.update(f"has {name}" for name in self._names.asked_for() - self._unseen)
        if self._names.keep and (counts["valid"] or counts["filtered"]):
            self._tally.declared_types = kept_types(self._part, self._settings)

    def _add_partition(self, record: Any) -> None:
        if self._partition and isinstance(record, dict):
            fields = Lookup(record)
            record |= {name: value for name, value in self._partition.items() if fields.get(name) is MISSING}

    def _date_of(self, record: Any) -> tuple[str | None, bool]:
        """Gives the date that `since` and `until` go by, and whether the record's own cannot be right."""
        night = self._settings.until or self._settings.since
        if night is None:
            return None, False
        date = date_of_record(record if isinstance(record, dict) else self._partition, self._names)
        # An older fetch saved any date. Were its entry undated, it would be in every night's input.
        saved = self._saved if is_fetched(record) else None
        if date and is_misdated(date, saved or night, saved or self._settings.now):
            return saved, True
        return date, False

    def _is_outside(self, date: str, record: Any) -> bool:
        since, until = self._settings.since, self._settings.until
        # A late entry or a correction is news on the night that it comes, however old its date is.
        times = date, *times_of_arrival(record)
        return all(time < (since or "") or (until is not None and time >= until) for time in times)

    def _document(self, record: Any, has_source: bool) -> Document:
        settings, names = self._settings, self._names
        document = document_from_record(record, names, self._on_unreadable)
        if not has_source and is_longer(document.text, settings.max_record_bytes):
            raise too_large(settings.max_record_bytes)
        if prepare_text(document, self._format, settings):
            self._note("markup", f"id {document.id!r}")
        if document.language and language_code(document.language) is None:
            self._note("unknown_languages", repr(document.language[:20]))
        if self._unseen:
            self._unseen = {name for name in self._unseen if Lookup(record).get(name) is MISSING}
        self._tally.counts["valid"] += 1
        if self._queries:
            key = as_label(document.group if names.needs_group else document.id)
            document.query = self._queries.get(key or "")
            if document.query is None:
                self._note("without_query", f"id {document.id!r}")
        document.file, document.position = self._file, self._position
        document.snapshot = self._file if self._format.is_snapshot else None
        return document

    def _reject(self, error: BadRecord, record: Any, source: str | None) -> Reject:
        message = clean_text(error.message)
        if error.reason == "no_text_field":
            message += _fields_in_lists(record)
        self._tally.counts["bad_records"] += 1
        if error.reason == "wrong_encoding":
            self._note(error.reason, message)
        if self._position is None:
            self.outcome.is_bad_feed, self.outcome.unread_bytes = True, self._part.size
        if source is None:
            source = _excerpt(record)[: EXCERPT if error.reason == "too_large" else None]
        source = without_credentials(source, address_of_record(record, self._names))
        key = id_of_record(record, self._names)
        return Reject(self._file, self._position, key, error.reason, message, source)

    def _on_unreadable(self, attribute: str, value: Any) -> None:
        kind = _UNREADABLE_KINDS.get(attribute, "unreadable_values")
        self._note(kind, f"{attribute} is {_excerpt(value)[:80]}")

    def _note(self, kind: str, what: str) -> None:
        self._tally.count(kind, self._file, self._position, what)

    def _warn(self, position: int | None, message: str) -> None:
        self._tally.count("faulty_files", self._file, position, message)


def _fields_in_lists(record: dict[str, Any]) -> str:
    """Words the fields of the objects in a record's longest list, since it may be an API's whole answer."""
    lists = [(name, items) for name, items in Lookup(record).lists() if items and isinstance(items[0], dict)]
    if not lists:
        return ""
    name, items = max(lists, key=lambda pair: len(pair[1]))
    return f"; those in {name[:60]!r} are: {Lookup(items[0]).names()}"


def _excerpt(value: Any) -> str:
    try:
        return to_json(value).decode()
    except (TypeError, RecursionError):
        return "(nested too deeply to show)"

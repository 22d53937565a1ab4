"""Every record of a part becomes a document, a reject or a count of the filtered."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from beamsum.core.inputs import (
    MISSING,
    PLAIN_NAMES,
    BadRecord,
    DataError,
    FieldNames,
    Lookup,
    address_of_record,
    as_label,
    clean_text,
    date_of_record,
    document_from_record,
    id_of_record,
    is_misdated,
    to_json,
    without_credentials,
)
from beamsum.core.text import language_code
from beamsum.schemas import Document, Reject
from beamsum.transforms.reading._choose import file_problem
from beamsum.transforms.reading._fetched import (
    is_fetched,
    time_of_fetch,
    times_of_arrival,
    without_feed_address,
)
from beamsum.transforms.reading._outcome import PartOutcome
from beamsum.transforms.reading.base import (
    EXCERPT,
    DamagedStream,
    Format,
    Part,
    ReadSettings,
    is_longer,
    lists_in,
    partition_fields,
    prepare_text,
    too_large,
)
from beamsum.transforms.storage import shown

_UNREADABLE_KINDS = {"published": "unreadable_dates", "updated": "unreadable_updates"}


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
        self._names = _names_for_feeds(settings.names) if format.fixed_fields else settings.names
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
        counts, keep = self._tally.counts, self._names.keep
        counts.update(f"has {name}" for name in self._names.asked_for() - self._unseen)
        if keep and (counts["valid"] or counts["filtered"]):
            declare = self._format.column_types
            undeclared: dict[str, set[Any]] = {name: {None} for name in keep}
            self._tally.declared_types = declare(self._part, keep) if declare else undeclared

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


def _names_for_feeds(names: FieldNames) -> FieldNames:
    """Leaves out the field flags, which are for the run's other files."""
    return replace(
        PLAIN_NAMES,
        group=names.group,
        more_groups=names.more_groups,
        needs_group=names.needs_group,
        keep=names.keep,
    )


def _fields_in_lists(record: dict[str, Any]) -> str:
    """Words the fields of the objects in a record's longest list, since it may be an API's whole answer."""
    lists = [(name, items) for name, items in lists_in(record) if items and isinstance(items[0], dict)]
    if not lists:
        return ""
    name, items = max(lists, key=lambda pair: len(pair[1]))
    return f"; those in {name[:60]!r} are: {Lookup(items[0]).names()}"


def _excerpt(value: Any) -> str:
    try:
        return to_json(value).decode()
    except (TypeError, RecursionError):
        return "(nested too deeply to show)"

"""Every record of a part becomes a document, a reject or a count of the filtered."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from apache_beam.metrics import Metrics

from beamsum.core.records import (
    MISSING,
    BadRecord,
    DataError,
    FieldNames,
    Lookup,
    as_label,
    clean_text,
    document_from_record,
    id_of_record,
    to_json,
)
from beamsum.core.text import language_code
from beamsum.schemas import Document, Reject
from beamsum.transforms.plumbing import Tally
from beamsum.transforms.reading._choose import describe_formats
from beamsum.transforms.reading.base import (
    EXCERPT,
    FileWarning,
    Part,
    ReadSettings,
    partition_fields,
    too_large,
)
from beamsum.transforms.storage import shown

PLAIN_NAMES = FieldNames(sentences=None, language=None, query=None)
_UNREADABLE_KINDS = {"published": "unreadable_dates", "updated": "unreadable_updates"}


def read_part(
    part: Part, settings: ReadSettings, queries: dict[str, str]
) -> Iterator[Document | Reject | Tally]:
    """Gives a part's documents and rejects, and last the tally of what was read."""
    file, tally, names = shown(part.path), Tally(), settings.names
    format = part.format
    if format is None:
        tally.counts["skipped_files"] += 1
        tally.note("skipped_files", file, None, f"not {describe_formats(settings.input_format)}")
        yield tally
        return
    if format.fixed_fields:  # the field flags are for the run's other files
        names = replace(PLAIN_NAMES, group=names.group, needs_group=names.needs_group, keep=names.keep)
    unseen, partition = _asked_for(names), partition_fields(part.path)
    read = Metrics.counter("beamsum", "read")

    def on_unreadable(attribute: str, value: Any) -> None:
        kind = _UNREADABLE_KINDS.get(attribute, "unreadable_values")
        tally.counts[kind] += 1
        tally.note(kind, file, position, f"{attribute} is {_excerpt(value)[:80]}")

    for position, record, source in format.read(part, settings):
        if isinstance(record, FileWarning):
            tally.counts["faulty_files"] += 1
            tally.note("faulty_files", file, position, record.message)
            continue
        tally.counts["read"] += 1
        read.inc()
        try:
            if isinstance(record, BadRecord):
                raise record
            if partition and isinstance(record, dict):
                record |= {name: partition[name] for name in partition if Lookup(record).get(name) is MISSING}
            document = document_from_record(record, names, on_unreadable)
            if source is None and _is_longer(document.text, settings.max_record_bytes):
                source = document.text[:EXCERPT]
                raise too_large(settings.max_record_bytes)
            if settings.html and not format.fixed_fields and not document.sentences:
                document.text = _without_markup(document.text)
            if unseen:
                unseen = {name for name in unseen if Lookup(record).get(name) is MISSING}
        except BadRecord as error:
            message = clean_text(error.message)
            yield Reject(
                file, position, id_of_record(record, names), error.reason, message, source or _excerpt(record)
            )
            continue
        tally.counts["valid"] += 1
        if _is_outside(document.published, settings):
            tally.counts["filtered"] += 1
            continue
        if not (format.fixed_fields or settings.html) and (
            "</p>" in document.text or "</div>" in document.text
        ):
            tally.counts["markup"] += 1
            tally.note("markup", file, position, f"id {document.id!r}")
        if document.language and language_code(document.language) is None:
            tally.counts["unknown_languages"] += 1
            tally.note("unknown_languages", file, position, repr(document.language[:20]))
        if queries:
            document.query = queries.get(as_label(document.group if names.needs_group else document.id) or "")
            if document.query is None:
                tally.counts["without_query"] += 1
                tally.note("without_query", file, position, f"id {document.id!r}")
        document.file, document.position = file, position
        yield document

    tally.counts.update(f"has {name}" for name in _asked_for(names) - unseen)
    if names.keep and tally.counts["valid"]:
        undeclared: dict[str, set[Any]] = {name: {None} for name in names.keep}
        tally.declared_types = (
            format.column_types(part.path, names.keep) if format.column_types else undeclared
        )
    yield tally


def close_tally(
    tally: Tally, settings: ReadSettings, paths: list[str], allow_empty: bool, notes: list[str]
) -> Tally:
    """Turns the tally of all parts into the manifest's counts and warnings."""
    counts = tally.counts
    troubles = {
        "unreadable_dates": "some dates were ambiguous or unreadable, so their articles count as undated",
        "unreadable_updates": "some times of update were ambiguous or unreadable, and were left out",
        "unreadable_values": "some values were lists or objects where text is expected, and were left out",
        "without_query": "some documents have no query in the queries file, and got a general summary",
        "faulty_files": "some files were read in spite of a fault",
        "unknown_languages": "some language codes are unknown, and were ignored",
        "markup": "some texts have HTML tags, which only --html removes",
        "skipped_files": "some files were skipped",
    }
    warnings = [
        f"{what}: {counts[kind]:,} in all, first {tally.example(kind)}"
        for kind, what in troubles.items()
        if counts[kind]
    ]
    if not counts["read"] and not allow_empty:
        skipped = "".join(f"; {warning}" for warning in warnings)
        raise DataError(
            f"the input is empty: no record in {', '.join(paths)} (--allow-empty accepts that){skipped}"
        )
    if counts["valid"]:
        absent = sorted(name for name in _asked_for(settings.names) if not counts[f"has {name}"])
        warnings += [f"no record has the field {name!r}" for name in absent]
    result = Tally(warnings=notes + warnings, declared_types=tally.declared_types)
    result.counts.update({name: counts[name] for name in ("read", "filtered", "unreadable_dates")})
    return result


def _asked_for(names: FieldNames) -> set[str]:
    """Lists the fields that the user named, and may have mistyped."""
    return set(names.wanted()) - set(PLAIN_NAMES.wanted()) | set(names.keep)


def _without_markup(html: str) -> str:
    from beamsum.core.markup import html_to_text  # slow to import

    text = html_to_text(html)
    if not text:
        raise BadRecord("empty_text", "the HTML shows no text")
    return text


def _is_longer(text: str, limit: int) -> bool:
    return len(text) * 4 > limit and (len(text) > limit or len(text.encode()) > limit)


def _is_outside(published: str | None, settings: ReadSettings) -> bool:
    if published is None:
        return False
    return published < (settings.since or "") or (settings.until is not None and published >= settings.until)


def _excerpt(value: Any) -> str:
    try:
        return to_json(value).decode()
    except (TypeError, RecursionError):
        return "(nested too deeply to show)"

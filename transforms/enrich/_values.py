"""The new columns of a source's rows, and the counts of how they came out."""

from dataclasses import replace
from typing import Any

from beamsum.core.inputs import BadRecord, DataError, Lookup, clean_text, fold_name
from beamsum.core.summary import summarize_batch
from beamsum.schemas import Document
from beamsum.transforms.enrich._job import Job
from beamsum.transforms.enrich._rows import Row
from beamsum.transforms.plumbing import Tally
from beamsum.transforms.reading.base import (
    Format,
    has_markup,
    is_longer,
    partition_fields,
    too_large,
    without_markup,
)
from beamsum.transforms.storage import shown


class NewValues:
    """Summarizes rows of one file, and counts in `tally`."""

    def __init__(self, path: str, format: Format, job: Job, tally: Tally) -> None:
        self._file, self._job, self._tally = shown(path), job, tally
        self._partition = partition_fields(path)
        self._columns = replace(job.columns, text_field="text") if format.fixed_fields else job.columns
        self._is_html = job.reading.html and not format.fixed_fields
        self._genre = format.genre
        self._unseen = set(self._columns.read[1:])
        self._new_names = {fold_name(name) for name in self._columns.types}
        self._checked: set[str] = set()
        self.check_are_new(list(self._partition))

    def of(self, rows: list[Row]) -> list[dict[str, Any]]:
        """The added columns of each row, which are null where its text is unusable."""
        outcomes = summarize_batch(list(map(self._document, rows)), self._job.options, is_whole=False)
        values = []
        for row, outcome in zip(rows, outcomes, strict=True):
            if isinstance(outcome, BadRecord):
                self._note(f"null_{outcome.reason}", row, clean_text(outcome.message))
                values.append(self._columns.nulls())
            else:
                self._tally.counts["summaries"] += 1
                values.append(self._columns.values(outcome))
        self._tally.counts["used"] += len(rows)
        return values

    def check_are_new(self, names: list[str]) -> None:
        """Refuses a column that a new one would repeat. Spark and DuckDB ignore the case of names."""
        for name in set(names) - self._checked:
            if fold_name(name) in self._new_names:
                raise DataError(
                    f"{self._file} already has a column {name!r}; give the new one another name, "
                    "with --output-field or --keyphrases-field"
                )
            self._checked.add(name)

    def _document(self, row: Row) -> Document | BadRecord:
        self.check_are_new(list(row.record))
        record = self._partition | row.record
        for name in [name for name in self._unseen if Lookup(record).has(name)]:
            self._unseen.remove(name)
            self._tally.counts[f"has {name}"] = 1
        try:
            document = self._columns.document(record)
            document.genre = document.genre or self._genre
            if is_longer(document.text, self._job.reading.max_record_bytes):
                raise too_large(self._job.reading.max_record_bytes)
            if self._is_html:
                document.text = without_markup(document.text)
            elif has_markup(document.text):
                self._note("markup", row, "the text has HTML tags")
        except BadRecord as error:
            return error
        return document

    def _note(self, kind: str, row: Row, what: str) -> None:
        self._tally.counts[kind] += 1
        self._tally.note(kind, self._file, row.position, what)

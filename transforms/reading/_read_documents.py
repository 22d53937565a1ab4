"""The `ReadDocuments` transform."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.options.pipeline_options import DirectOptions
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.schemas import Document
from beamsum.transforms.plumbing import (
    Account,
    FlatMapOrReject,
    Reading,
    RejectLog,
    Tally,
    merge_tallies,
    with_account,
)
from beamsum.transforms.reading._choose import count_records, estimate_records, number_parts, plan_parts
from beamsum.transforms.reading._directly import read_queries, read_settings
from beamsum.transforms.reading._documents import PartOutcome, close_file, close_tally, read_part
from beamsum.transforms.reading._find import failed_feeds, find_inputs
from beamsum.transforms.reading.base import MAX_RECORD_BYTES, InputFile, Part, ReadSettings
from beamsum.transforms.storage import PathLike

_MOST_SHARES = 8  # each worker that shares a compressed file unpacks all of it
_NOT_RECORDED = ("self", "path", "error_handler")  # the other arguments go into the manifest as they are


class ReadDocuments(beam.PTransform):
    """Reads JSON, tables, text files, PDF, Word, mail, feeds, web pages and WARC as `Document`s.

    Args:
        path: A file, folder or glob on any Beam file system, or a list of them.
        input_format: The format of every file, such as `jsonl`, `csv` or `warc`. By default,
            each file's content tells its format.
        text_field, id_field, title_field, date_field, url_field, source_field: The input's names
            for these, dotted for nested fields.
        updated_field: The time of a record's last change, which decides between versions of an article.
        group_field: Fills `Document.group`, and a record without it is bad. By default, `group` is
            read where there is one. A list of fields gives a JSON array of their values.
        sentences_field: A list of sentences that is used as given.
        language_field: Each document's language code.
        html: Whether the text is HTML, to be turned into plain text. Feeds and pages need no flag.
        keep: Fields to copy into `Document.fields`.
        queries: JSON lines of `group` and `query`, matched with `group_field`, or else with the id.
        since, until: Keep documents with `since <= published < until`, undated and misdated ones, and
            those that `beamsum fetch` got in that span from a feed that it knew.
        encoding: Of JSON, CSV and text files. XML feeds and web pages declare their own.
        max_record_bytes: A larger record is bad.
        allow_empty: Whether input with no records is fine.
        reject_bad_files: Whether a file that cannot be read is one `Reject` for the error handler, as in
            `beamsum digest`. If this is false, or there is no handler, such a file fails the pipeline.
        error_handler: Receives a `Reject` for each bad record. Without one, a bad record fails the pipeline.
    """

    def __init__(
        self,
        path: PathLike | Sequence[PathLike],
        *,
        input_format: str | None = None,
        text_field: str = "text",
        id_field: str = "id",
        title_field: str = "title",
        date_field: str = "published",
        updated_field: str = "updated",
        url_field: str = "url",
        source_field: str = "source",
        group_field: str | Sequence[str] | None = None,
        sentences_field: str | None = None,
        language_field: str | None = None,
        html: bool = False,
        keep: Iterable[str] = (),
        queries: PathLike | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        encoding: str = "utf-8",
        max_record_bytes: int = MAX_RECORD_BYTES,
        allow_empty: bool = False,
        reject_bad_files: bool = True,
        error_handler: ErrorHandler | None = None,
    ) -> None:
        given = {name: value for name, value in locals().items() if name not in _NOT_RECORDED}
        settings = {name: value for name, value in given.items() if name != "queries"}
        settings["reject_bad_files"] = reject_bad_files and error_handler is not None
        self._settings = read_settings(**settings)
        self._paths = [os.fspath(one) for one in ([path] if isinstance(path, str | os.PathLike) else path)]
        self._queries = None if queries is None else os.fspath(queries)
        dates = {"since": self._settings.since, "until": self._settings.until}
        as_json = {"keep": list(self._settings.names.keep), "queries": self._queries, **dates}
        self._arguments = {"input": self._paths, **given, **as_json}
        self._error_handler = error_handler

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[Document]:
        inputs = find_inputs(self._paths, self._settings.allow_empty)
        failed = failed_feeds(inputs.fetch_folders, self._settings.until, self._settings.now)
        queries = {} if self._queries is None else read_queries(self._queries)
        parts = (
            begin
            | PlanParts(inputs.files, self._settings, local_shares(begin.pipeline))
            | "EachPart" >> beam.FlatMap().with_output_types(Part)
            | "SpreadReading" >> beam.Reshuffle()
        )
        read = partial(read_part, settings=self._settings, queries=queries)
        errors = RejectLog(then=self._error_handler)
        handler = errors if self._error_handler else None
        results = parts | "Read" >> FlatMapOrReject(read, Any, handler)
        separate = beam.FlatMap(_tag_outcomes).with_output_types(Document)
        outputs = results | "Separate" >> separate.with_outputs("outcomes", main="documents")
        outputs.outcomes.element_type = beam.typehints.KV[bytes, PartOutcome]
        tally = (
            outputs.outcomes
            | "OutcomesByFile" >> beam.GroupByKey()
            | "Outcomes" >> beam.Values()
            | "CloseFiles" >> FlatMapOrReject(partial(close_file, settings=self._settings), Tally, handler)
            | "Tally" >> beam.CombineGlobally(merge_tallies)
            | "Check" >> beam.Map(close_tally, self._settings, self._paths, inputs.unmatched, failed)
        )
        reading = Reading(
            self._arguments,
            inputs.files,
            inputs.refuse_as_output,
            partial(estimate_records, inputs.files),
            tally,
            errors.sources,
        )
        return with_account(outputs.documents, Account(readings=(reading,), is_whole=True))


@dataclass(eq=False, repr=False)
class PlanParts(beam.PTransform):
    """Gives a list for each file, which has its parts in order. `shares` workers read a streamed file."""

    files: list[InputFile]
    settings: ReadSettings
    shares: int

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[list[Part]]:
        return (
            begin
            | "Files" >> beam.Create(self.files).with_output_types(InputFile)
            | "Plan" >> beam.FlatMap(plan_parts, self.settings, self.shares)
            | "SpreadCounting" >> beam.Reshuffle()
            | "CountLines" >> beam.Map(_keyed_count)
            | "ByFile" >> beam.GroupByKey()
            | "NumberLines" >> beam.Map(_numbered)
        )


def local_shares(pipeline: beam.Pipeline) -> int:
    """How many workers should share a file that can only be read from its start."""
    workers = pipeline.options.view_as(DirectOptions).direct_num_workers or os.cpu_count() or 1
    return min(workers, _MOST_SHARES)


def _keyed_count(part: Part) -> tuple[bytes, tuple[Part, int]]:
    return os.fsencode(part.path), (part, count_records(part))


def _numbered(counted: tuple[bytes, Iterable[tuple[Part, int]]]) -> list[Part]:
    return list(number_parts(counted[1]))


def arguments_of(reader: ReadDocuments) -> dict[str, Any]:
    """A reader's arguments as the manifest records them."""
    return reader._arguments


def _tag_outcomes(result: Any) -> Iterator[Any]:
    if isinstance(result, PartOutcome):
        Metrics.counter("beamsum", "read").inc(result.tally.counts["records"])
        yield beam.pvalue.TaggedOutput("outcomes", (os.fsencode(result.part.path), result))
    else:
        yield result

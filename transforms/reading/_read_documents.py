"""The `ReadDocuments` transform."""

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.inputs import FieldNames, date_argument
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
from beamsum.transforms.reading._choose import estimate_records, formats_named
from beamsum.transforms.reading._documents import read_part
from beamsum.transforms.reading._fetched import failed_feeds
from beamsum.transforms.reading._find import find_inputs
from beamsum.transforms.reading._json_lines import read_queries
from beamsum.transforms.reading._outcome import PartOutcome, close_file, close_tally
from beamsum.transforms.reading._plan import PlanParts, local_shares
from beamsum.transforms.reading.base import MAX_RECORD_BYTES, Part, ReadSettings
from beamsum.transforms.storage import PathLike

_BURST_RECORDS, _BURST_CHARACTERS = 32, 200_000
_LARGEST_ELEMENT = 2_000_000_000  # what Beam's coders and Arrow's strings can hold
_NOT_RECORDED = ("self", "path", "error_handler")  # the other arguments go into the manifest as they are


class ReadDocuments(beam.PTransform):
    """Reads JSON, CSV, Parquet, Avro, Delta tables, text files, feeds, web pages and WARC as `Document`s.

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
        group, *more_groups = _distinct(group_field or "group")
        names = FieldNames(
            text=text_field,
            id=id_field,
            title=title_field,
            published=date_field,
            updated=updated_field,
            url=url_field,
            source=source_field,
            group=group,
            more_groups=tuple(more_groups),
            needs_group=group_field is not None,
            sentences=sentences_field,
            language=language_field,
            query=None,
            keep=_distinct(keep),
        )
        first, last = date_argument("since", since), date_argument("until", until)
        if first and last and first >= last:
            raise ValueError(f"since ({first}) must be before until ({last})")
        if not 1 <= max_record_bytes <= _LARGEST_ELEMENT:
            raise ValueError(f"max_record_bytes must be 1 to {_LARGEST_ELEMENT:,}, not {max_record_bytes}")
        formats_named(input_format)  # refuses an unknown name before the pipeline starts
        self._settings = ReadSettings(
            names,
            _encoding(encoding),
            max_record_bytes,
            first,
            last,
            html,
            input_format,
            allow_empty,
            reject_bad_files=reject_bad_files and error_handler is not None,
            now=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        )
        self._paths = [os.fspath(one) for one in ([path] if isinstance(path, str | os.PathLike) else path)]
        self._queries = None if queries is None else os.fspath(queries)
        as_json = {"keep": list(names.keep), "queries": self._queries, "since": first, "until": last}
        self._arguments = {"input": self._paths, **given, **as_json}
        self._error_handler = error_handler

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[Document]:
        inputs = find_inputs(self._paths, self._settings.allow_empty)
        failed = failed_feeds(inputs.fetch_folders, self._settings.until, self._settings.now)
        queries = {} if self._queries is None else read_queries(self._queries)
        parts = (
            begin
            | PlanParts(inputs.files, self._settings, local_shares(begin.pipeline))
            | "EachPart" >> beam.FlatMap(_each)
            | "SpreadReading" >> beam.Reshuffle()
        )
        read = partial(_read_ahead, settings=self._settings, queries=queries)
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


def read_settings(**arguments: Any) -> ReadSettings:
    """Checks arguments of `ReadDocuments`, and gives them as the formats take them. Bad files are rejects."""
    return ReadDocuments([], error_handler=RejectLog(), **arguments)._settings


def arguments_of(reader: ReadDocuments) -> dict[str, Any]:
    """A reader's arguments as the manifest records them."""
    return reader._arguments


def _each(parts: list[Part]) -> Iterator[Part]:
    return iter(parts)


def _read_ahead(part: Part, settings: ReadSettings, queries: dict[str, str]) -> Iterator[Any]:
    """Reads in bursts. Summarizing an article empties the CPU's caches, which makes the next read slow."""
    burst, size = [], 0
    for result in read_part(part, settings, queries):
        burst.append(result)
        size += len(result.text) if isinstance(result, Document) else _BURST_CHARACTERS
        if size >= _BURST_CHARACTERS or len(burst) >= _BURST_RECORDS:
            yield from burst
            burst, size = [], 0
    yield from burst


def _tag_outcomes(result: Any) -> Iterator[Any]:
    if isinstance(result, PartOutcome):
        yield beam.pvalue.TaggedOutput("outcomes", (os.fsencode(result.part.path), result))
    else:
        yield result


def _distinct(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(names))


def _encoding(name: str) -> str:
    try:
        b"{}  ".decode(name, errors="replace")  # refuses codecs that are not for text, too
    except LookupError:
        raise ValueError(f"unknown encoding {name!r}") from None
    return codecs.lookup(name).name.removesuffix("-sig")

"""What a format must provide, and the parts and settings that it is given."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from beamsum.core.inputs import BadRecord, DataError, FieldNames, Origin, body_text, html_to_text
from beamsum.schemas import Document
from beamsum.transforms.reading.base._content import ZIP_MARK, Head, InputFile, estimate_count, read_at_most
from beamsum.transforms.storage import one_line, shown

MAX_RECORD_BYTES = 10_000_000
EXCERPT = 1000  # characters kept of a record that is too large to keep whole
_RECORDS_PER_WHOLE_FILE = 10
_LARGEST_WHOLE_FILE = 2_000_000_000
_PDF_STREAM = re.compile(rb">>\s*stream\r?\n")
_NOT_UNPACKED = re.compile(rb"/Subtype\s*/Image|/EmbeddedFile")  # to find a PDF's text

# Each record's position from 1, the record or why it is bad, and its source text where there is one.
Records = Iterator[tuple[int | None, Any, str | None]]
# Rows that follow each other, after the position of the first.
Batches = Iterator[tuple[int, pa.RecordBatch]]


@dataclass(frozen=True)
class FileWarning:
    """What a format gives in place of a record, to tell the manifest of a fault that it read past."""

    message: str


@dataclass(frozen=True)
class ReadSettings:
    """The arguments of `ReadDocuments` that every part is read with."""

    names: FieldNames = field(default_factory=FieldNames)
    encoding: str = "utf-8"
    max_record_bytes: int = MAX_RECORD_BYTES
    since: str | None = None
    until: str | None = None
    html: bool = False
    input_format: str | None = None
    allow_empty: bool = False
    reject_bad_files: bool = False
    now: str = ""  # when the run began, so that all workers judge a date alike


@dataclass(frozen=True)
class Part:
    """What one worker reads in one go. Parts are shuffled, so that the text need not be.

    Attributes:
        start, end: The range to read, in the format's own unit, such as bytes or rows. None is the end.
        first: The position of the part's first record in its file.
        block: Which of the file's blocks holds the range, such as a Parquet row group.
        streamed: Whether the file can only be read from its start, as when it is compressed.
        share, shares: A streamed file is read by `shares` workers, and each keeps its `share` of the records.
        format: Filled in after planning. It stays None for a file that is skipped or has a problem.
        size: Filled in after planning: about how many of the file's stored bytes the part stands for.
        is_blank: Whether the file has no content, though a download or an export should have given it some.
        problem: Why the file cannot be read, if planning found that out and it is to be a reject.
        skipped: Why the file is skipped, if that is not for an unknown format.
        is_own: Whether it is skipped because beamsum wrote it, so that no input is missing.
        file, encoding: Filled in after planning, from the `Head`. A format takes the first from `input`.
    """

    path: str
    start: int = 0
    end: int | None = None
    first: int = 1
    block: int = 0
    streamed: bool = False
    share: int = 0
    shares: int = 1
    format: "Format | None" = None
    size: int = 0
    is_blank: bool = False
    problem: str | None = None
    skipped: str | None = None
    is_own: bool = False
    file: InputFile | None = None
    encoding: str = "utf-8"

    @property
    def input(self) -> InputFile:
        return self.file or InputFile(self.path, self.size, named=True)


def _one_part(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    return [Part(head.file.path)]


@dataclass(frozen=True, kw_only=True)
class Format:
    """Everything that the reader knows about one kind of file.

    It is pickled with each part, so its functions must be named ones at the top of a module.

    Attributes:
        name: What `--input-format` calls it.
        title: What messages call it, to follow "this is not".
        suffixes: Extensions that mark a file as data, so that it is never skipped as a README is.
            A format of single documents has none.
        recognises: Tells whether a file looks like this format.
        objection: Says why a file cannot be in this format, or gives None if it may be. This lets
            `--input-format` accept a file that is not recognised. Without it, such a file is refused.
        plan: Cuts a file into parts, given the number of local workers. By default it is one part.
            A part may name another format, if a closer look shows that the file is in that.
        count: Counts a part's records, for a format whose `plan` cannot know `Part.first`.
        read: Gives a part's records. A bad record is given as a `BadRecord`; a bad file raises `DataError`.
        batches: For a format that declares types, gives a part's rows with every column, or with those of the
            fields in a third argument. A file with no rows, or a part that ends at 0, gives one empty batch.
        estimate: Says about how many records a file has, for the progress bar. By default it counts `marks`.
        marks: What occurs once in each record. A file with neither has one record.
        fixed_fields: Whether `read` gives plain text under beamsum's own field names, so that
            the field flags and `--html` do not apply.
        is_snapshot: Whether a file shows a source at one moment, so that a later file has later versions.
        is_prose: Whether a file that was only found in a folder may be a note beside the data.
        genre: Gives a text's genre, where the format shows it or rules some out.
        extra: That which `read` needs. Without it, a file that was only found in a folder is skipped.
    """

    name: str
    title: str
    suffixes: frozenset[str] = frozenset()
    recognises: Callable[[Head], bool]
    objection: Callable[[Head], str | None] | None = None
    plan: Callable[[Head, ReadSettings, int], list[Part]] = _one_part
    count: Callable[[Part], int] | None = None
    read: Callable[[Part, ReadSettings], Records]
    batches: Callable[..., Batches] | None = None
    estimate: Callable[[InputFile], float] | None = None
    marks: tuple[bytes, ...] = ()
    fixed_fields: bool = False
    is_snapshot: bool = False
    is_prose: bool = False
    genre: Callable[[str], str] | None = None
    extra: str | None = None

    def estimate_records(self, file: InputFile) -> float:
        if self.estimate:
            return self.estimate(file)
        return max(estimate_count(file.path, file.size, *self.marks), 1) if self.marks else 1

    def records(self, part: Part, settings: ReadSettings, warn: Callable[[int | None, str], None]) -> Records:
        """Gives what `read` does, and hands the position and message of each `FileWarning` to `warn`."""
        for position, record, source in self.read(part, settings):
            if isinstance(record, FileWarning):
                warn(position, record.message)
            else:
                yield position, record, source


def prepare_text(document: Document, format: Format, settings: ReadSettings) -> bool:
    """Applies a file's genre and `--html`. Tells whether the text should have been read with that flag."""
    document.genre = document.genre or (format.genre(document.text) if format.genre else None)
    if format.fixed_fields:
        return False
    if not settings.html:
        return "</p>" in document.text or "</div>" in document.text
    if document.url and document.title:  # an article, which may have been saved from a feed
        origin = Origin(document.title or "", document.url, document.source or "")
        document.text = document.text if document.sentences else body_text(document.text, True, origin)
    elif document.text and not document.sentences:
        document.text = html_to_text(document.text)
        if not document.text:
            raise BadRecord("empty_text", "the HTML shows no text")
    return False


def too_large(limit: int, record: Any = None) -> BadRecord:
    """Makes the reject for a record that is over the limit."""
    message = f"the record is over the limit of {limit:,} bytes (--max-record-bytes)"
    return BadRecord("too_large", message, record)


def excerpt_of(data: bytes, encoding: str = "utf-8") -> str:
    return data[:EXCERPT].decode(encoding, errors="replace")


def whole_file_limit(settings: ReadSettings) -> int:
    """The most bytes of a file that is parsed whole, as a feed is."""
    return min(settings.max_record_bytes * _RECORDS_PER_WHOLE_FILE, _LARGEST_WHOLE_FILE)


def is_longer(text: str, limit: int) -> bool:
    """Tells whether a text has more than `limit` bytes in UTF-8, and encodes it only if in doubt."""
    return len(text) * 4 > limit and (len(text) > limit or len(text.encode()) > limit)


@contextmanager
def open_document(path: str, settings: ReadSettings, title: str) -> Iterator[io.BytesIO]:
    """Gives a PDF's or an Office file's bytes, unless it unpacks past the limit. Words any damage."""
    limit, name = whole_file_limit(settings), shown(path)
    data = read_at_most(path, limit)
    try:
        size = len(data)
        if size <= limit and data.startswith(ZIP_MARK):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                size = sum(member.file_size for member in archive.infolist())
                # A size may be a lie. This finds that out piece by piece, where a reader would hold it all.
                if size <= limit and (member := archive.testzip()):
                    raise zipfile.BadZipFile(f"{member} fails its checksum")
        elif size <= limit:
            size = max(_pdf_stream_sizes(data, limit), default=0)
        if size > limit:
            raise DataError(f"{name}: it unpacks to over {limit:,} bytes, ten times --max-record-bytes")
        yield io.BytesIO(data)
    except (DataError, BadRecord, ImportError):
        raise
    except Exception as error:  # the libraries have no common class of error
        if "password" in str(error):
            raise DataError(f"{name}: it needs a password; save a copy without one") from error
        cause = one_line(error) or type(error).__name__
        raise DataError(f"{name}: as {title}, it is cut short or damaged ({cause})") from error


def _pdf_stream_sizes(data: bytes, limit: int) -> Iterator[int]:
    """Unpacks each Flate stream to just past the limit. PDFium would hold and parse all of it."""
    for piece in data.split(b"endstream"):
        start = _PDF_STREAM.search(piece)
        if start and not _NOT_UNPACKED.search(piece[: start.start()].rpartition(b"endobj")[2]):
            with suppress(zlib.error):  # it has another filter, or is encrypted
                yield len(zlib.decompressobj().decompress(piece[start.end() :], limit + 1))

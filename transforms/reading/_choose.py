"""Which format a file is read in, and in which parts. The steps shuffle the parts, never the text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from beamsum.core.inputs import DataError, MissingExtra, is_own_page, require_extra
from beamsum.transforms.reading.base import (
    COMPRESSED,
    Format,
    Head,
    InputFile,
    NoTextDataError,
    Part,
    ReadSettings,
    read_head,
)
from beamsum.transforms.reading.formats import (
    CSV,
    FORMATS,
    HTML,
    JSON_LINES,
    PDF,
    TEXT,
    WORD,
    WORKBOOK,
    has_mail_headers,
)
from beamsum.transforms.storage import shown

_OTHER_DATA = {".xz", ".zip"}  # no format reads these, but to skip them would lose records
_DOCUMENTS = {".pdf": PDF, ".docx": WORD, ".xlsx": WORKBOOK}
_NOTES = {".md", ".html", ".htm", ".py", ".sh", ".log", ".yaml", ".yml"}
_SHORTEST_COMPRESSED = 4  # even nothing, once compressed, has more bytes
FILES_SAMPLED = 8
_BESIDE_DATA = "it is text beside data files; to read such files, give a pattern for them, such as '*.txt'"

# Files that no format reads, by their first bytes. The first that fits counts.
_ZIP, _OLE = rb"PK\x03\x04.{26}", rb"\xd0\xcf\x11\xe0"
_OPEN_DOCUMENT = _ZIP + rb"mimetypeapplication/vnd\.oasis\.opendocument\."
_FOREIGN = {
    _OPEN_DOCUMENT + b"text": "an OpenDocument text; save it as .docx or PDF",
    _OPEN_DOCUMENT + b"spreadsheet": "an OpenDocument spreadsheet; save it as .xlsx or CSV",
    _OPEN_DOCUMENT: "an OpenDocument presentation or drawing; export it as PDF",
    _ZIP + rb"mimetypeapplication/epub": "an EPUB book; convert it to text, such as with pandoc",
    _ZIP + rb"(Index|Data)/.*\.iwa": "a file of Pages, Numbers or Keynote; export it as .docx, .xlsx or PDF",
    rb"PK\x03\x04|\xfd7zXZ|7z\xbc\xaf|\x04\x22\x4d\x18|Rar!\x1a|.{257}ustar(  )?\0": (
        "an archive; unpack it, or compress with gzip, bzip2 or zstd"
    ),
    rb"\{\\rtf": "an RTF document; save it as .docx or text",
    rb"%!PS": "PostScript; convert it to PDF, such as with ps2pdf",
    rb"!BDN": "an Outlook mailbox; convert it to mbox, such as with readpst",
    rb"SQLite format 3\0": "an SQLite database; export the table as CSV or JSON lines",
    rb"ORC[\0-\x1f]": "an ORC table; convert it to Parquet",
    rb"\x80[\x02-\x05][\x95c}\]]": "a Python pickle; save the table as Parquet",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|....ftyphei": "a picture; use OCR on it",
    rb"ID3[\x02-\x04]|OggS\0|fLaC|RIFF....(WAVE|AVI)|\0...ftyp|\x1aE\xdf\xa3": "a recording; transcribe it",
}
# Microsoft's older files all start alike, and so does a newer one that has a password.
_OLDER_OFFICE = {
    ".doc": "a Word 97 file; save it as .docx",
    ".xls": "an Excel 97 workbook; save it as .xlsx or CSV",
    ".ppt": "a PowerPoint file; export it as PDF",
    ".msg": "an Outlook message; save it as .eml",
}


class OwnPageDataError(DataError):
    """A file is a page, a feed or a mail that beamsum wrote."""


class ForeignDataError(DataError):
    """A file that was only found in a folder is of a kind that beamsum can name, but not read."""


def format_named(name: str) -> Format:
    formats = {format.name: format for format in FORMATS}
    if name not in formats:
        raise ValueError(f"unknown input format {name!r}; choose from {', '.join(sorted(formats))}")
    return formats[name]


def why_unknown(name: str | None) -> str:
    """Says that a file is not in the named format, or for None in any: "not CSV, Parquet or a feed"."""
    *others, last = sorted(format.title for format in FORMATS)
    return f"not {format_named(name).title}" if name else f"not {', '.join(others)} or {last}"


def _guess_format(head: Head) -> Format:
    """Picks the first format that recognises a file, or else JSON lines, whose first line may be broken."""
    format = _first_to_recognise(head)
    if format in (TEXT, JSON_LINES) and head.is_named(*_DOCUMENTS):  # what a failed download has left
        return _marked_format(head) or _DOCUMENTS[head.file.extension]
    # Where the name suggests one format and the content shows another, the content is right.
    # But a page may hold a feed's tags, as in the RDF that blogs add for trackbacks, and so may a text.
    return format if format in (JSON_LINES, HTML, TEXT) else _marked_format(head) or format


def counts_lines(path: str) -> bool:
    """Tells whether a position in a file is a line. Of a file that is gone, only the name can tell."""
    file = InputFile(path, 0, named=True)
    try:
        return _guess_format(read_head(file)) in (JSON_LINES, CSV)
    except DataError:
        return bool(file.suffixes & (JSON_LINES.suffixes | CSV.suffixes))


def _first_to_recognise(head: Head) -> Format:
    return next((format for format in FORMATS if format.recognises(head)), JSON_LINES)


def choose_format(file: InputFile, encoding: str, name: str | None = None) -> tuple[Format, Head] | None:
    """Chooses a file's format, unless `name` gives it.

    A file that cannot be read raises `DataError`. But one that only lay beside the data and is
    plainly something else, such as a README, gives None.
    """
    may_skip = not file.named and not file.suffixes & (data_suffixes() | COMPRESSED | _OTHER_DATA)
    is_note = may_skip and bool(file.suffixes & _NOTES)
    head = read_head(file, encoding)
    if is_own_page(head.data, PurePosixPath(file.path).name):
        raise OwnPageDataError(f"{shown(file.path)}: it is a page that beamsum wrote")
    # A name such as www.paper.md.2026-03-04 only looks like a note's. JSON lines may well be a log.
    candidates = [format_named(name)] if name else [format for format in FORMATS if format is not JSON_LINES]
    if is_note and not any(format.recognises(head) for format in candidates):
        return None
    format = format_named(name) if name else _guess_format(head)
    if kind := _foreign_kind(head):
        raise (ForeignDataError if may_skip else DataError)(f"{shown(file.path)}: this is {kind}")
    if len(head.data) < _SHORTEST_COMPRESSED and not head.compressed and head.suffixes & COMPRESSED:
        raise DataError(f"{shown(file.path)}: truncated compressed data (of {len(head.data)} bytes)")
    if (problem := _objection(format, head)) is None:
        return format, head
    starts_as_json = not (is_note and format is TEXT) and b'{"' in head.data.replace(b"\0", b"")[:8]
    marked = _marked_format(head)
    if may_skip and not starts_as_json and (name is None or marked is None or not marked.suffixes):
        return None
    raise DataError(f"{shown(file.path)}: {problem}" + (f" (--input-format is {name})" if name else ""))


def data_suffixes() -> frozenset[str]:
    return frozenset().union(*(format.suffixes for format in FORMATS))


def with_assumed_extension(file: InputFile, encoding: str) -> InputFile:
    """Lets a file's content stand in for an extension that says nothing, as with `NOTES` or standard input.

    A job that runs unattended must not do so, since it would take a failed download for an article.
    """
    if not file.named or file.is_text or file.extension in data_suffixes() | {".html", ".htm", ".xlsx"}:
        return file
    with suppress(DataError):
        head = read_head(file, encoding)
        if _marked_format(head) in (None, CSV) and head.ascii and "\0" not in head.decoded:
            prose = ".html" if head.is_web_page else ".eml" if has_mail_headers(head) else ".txt"
            return replace(file, assumed=".json" if head.ascii.startswith(b"{") else prose)
    return file


def _why_text_is_skipped(file: InputFile) -> str | None:
    """Says why a text that was only found in a folder is no document, or gives None if it is one."""
    if file.named:
        return None
    return "it is about the data" if file.is_about_the_data else _BESIDE_DATA if file.beside_data else None


def _objection(format: Format, head: Head) -> str | None:
    """Says why a file cannot be in a format, or gives None if it may be."""
    if not format.recognises(head):
        other = _marked_format(head)
        if other and other != format:
            return f"this is {other.title}, not {format.title}"
        if format.objection is None:
            return f"this is not {format.title}" + (", but a web page" if head.is_web_page else "")
    objection = format.objection(head) if format.objection else None
    return objection or (_why_text_is_skipped(head.file) if format.is_prose else None)


def _marked_format(head: Head) -> Format | None:
    """Finds the format that the content shows, whatever the file's name. JSON lines has no such mark."""
    format = _first_to_recognise(replace(head, suffixes=frozenset()))
    return None if format is JSON_LINES else format


def _foreign_kind(head: Head) -> str | None:
    """Names a file that no format reads, with the step that would help."""
    if re.match(_OLE, head.data):
        other = "an older Office file, or one with a password; save it as .docx or .xlsx, without a password"
        return _OLDER_OFFICE.get(head.file.extension, other)
    if head.office_folder == b"ppt" or head.is_named(".pptx"):
        return _OLDER_OFFICE[".ppt"]
    if head.is_named(".xlsb"):
        return "a binary Excel workbook; save it as .xlsx or CSV"
    if WORD.recognises(head) or WORKBOOK.recognises(head):
        return None
    return next((kind for mark, kind in _FOREIGN.items() if re.match(mark, head.data, re.DOTALL)), None)


def plan_parts(file: InputFile, settings: ReadSettings, workers: int) -> list[Part]:
    """Cuts a file into parts as its format says. A skipped or bad file gives one part with no format."""
    if file.is_own_shard and file.beside_data and not file.named:
        return [Part(file.path, skipped="it has rows that beamsum wrote", is_own=True)]
    if settings.input_format:  # then the user has said what the data is
        file = replace(file, beside_data=False)
    try:
        chosen = choose_format(file, settings.encoding, settings.input_format)
        if chosen is None:
            is_note = file.is_text and settings.input_format in (None, "text")
            return [Part(file.path, skipped=_why_text_is_skipped(file) if is_note else None, file=file)]
        format, head = chosen
        if format.extra:
            require_extra(format.extra, f"reading {format.title}")
        if format.batches and head.compressed:
            problem = f"{format.title} inside a compressed file cannot be read; unpack it first"
            raise DataError(f"{shown(file.path)}: {problem}")
        parts = format.plan(head, settings, workers)
    except OwnPageDataError as error:
        return [Part(file.path, skipped=_cause(error, file.path), is_own=True)]
    except MissingExtra as error:
        if file.named or settings.input_format:
            raise
        return [Part(file.path, skipped=str(error))]
    except ForeignDataError as error:
        return [Part(file.path, skipped=_cause(error, file.path))]
    except DataError as error:
        if isinstance(error, NoTextDataError) and file.beside_data and not file.named:
            return [Part(file.path, skipped=_cause(error, file.path), file=file)]
        return [Part(file.path, size=file.size, problem=file_problem(error, file.path, settings))]
    size = file.size // len(parts)
    return [
        replace(part, format=part.format or format, size=size, file=file, encoding=head.encoding)
        for part in parts
    ]


def file_problem(error: DataError, path: str, settings: ReadSettings) -> str:
    """Words why a file cannot be read, for its reject. Raises the error if such a file must end the run."""
    if not settings.reject_bad_files:
        raise error
    return _cause(error, path)


def _cause(error: DataError, path: str) -> str:
    return str(error).removeprefix("cannot read ").removeprefix(f"{shown(path)}: ")


def count_records(part: Part) -> int:
    """Counts a part's records where the parts after it need that to know their positions, else gives 0."""
    return part.format.count(part) if part.format and part.format.count else 0


def number_parts(counted: Iterable[tuple[Part, int]]) -> Iterator[Part]:
    """Moves the first position of each of a file's parts on by the records counted before it."""
    records_before = 0
    for part, records in sorted(counted, key=lambda pair: (pair[0].first, pair[0].start)):
        yield replace(part, first=part.first + records_before)
        records_before += records


def estimate_records(files: list[InputFile]) -> int:
    """Estimates the records in all files from the records per byte in a few of them."""
    sample = files[:: len(files) // FILES_SAMPLED + 1]
    records = sum(_guess_format(read_head(file)).estimate_records(file) for file in sample)
    per_byte = records / max(sum(file.size for file in sample), 1)
    return round(per_byte * sum(file.size for file in files))

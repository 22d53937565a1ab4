"""The formats of the extra `documents`. A PDF or a Word file is one record, and a workbook's row is one."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date, datetime, time
from itertools import chain, islice
from typing import Any

from beamsum.core.genres import genre_of_pages
from beamsum.core.inputs import BadRecord, DataError, fold_name, raised, without_note_marks
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import FileWarning, Format, Head, Part, ReadSettings, Records
from beamsum.transforms.storage import one_line, shown

_PDF_MARK, _ZIP_MARK = b"%PDF-", b"PK\x03\x04"
_BEFORE_PDF_MARK = 1024  # bytes, which readers allow

# The runs that Word shows once changes are accepted. A text box is stored again as a fallback.
_SHOWN_RUNS = """.//w:r[not(
    ancestor::w:del or ancestor::w:moveFrom or ancestor::w:rt or ancestor::*[local-name() = "Fallback"]
    or w:rPr/w:vanish[not(@w:val = "0" or @w:val = "false")]
    or ancestor::w:sdt[w:sdtPr/w:showingPlcHdr or w:sdtPr//w:docPartGallery[@w:val = "Table of Contents"]]
    or ancestor::w:p[starts-with(w:pPr/w:pStyle/@w:val, "TOC")]
)]"""
_ESCAPED = re.compile(r"_x(00[01][0-9A-F])_")  # a control character, such as the CR of a line end
_ROWS_SEARCHED = 50  # for the header
_LONGEST_NAME = 80  # characters of a column's name


def _is_pdf(head: Head) -> bool:
    return _PDF_MARK in head.data[: _BEFORE_PDF_MARK if head.is_named(".pdf") else len(_PDF_MARK)]


def _is_word(head: Head) -> bool:
    return _is_office(head, b"word", ".docx")


def _is_workbook(head: Head) -> bool:
    return _is_office(head, b"xl", ".xlsx", ".xlsm")


def _is_office(head: Head, folder: bytes, *extensions: str) -> bool:
    """The main folder may come too late in the archive to be seen."""
    if head.office_folder:
        return head.office_folder == folder
    return head.data.startswith(_ZIP_MARK) and head.is_named(*extensions)


@contextmanager
def _opened(path: str, settings: ReadSettings, title: str) -> Iterator[io.BytesIO]:
    """Gives a file's bytes, if they stay within the limit when unpacked. Damage becomes a `DataError`."""
    limit, name = base.whole_file_limit(settings), shown(path)
    data = base.read_at_most(path, limit)
    try:
        size = len(data)
        if size <= limit and data.startswith(_ZIP_MARK):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                size = sum(member.file_size for member in archive.infolist())
                # A size may be a lie. This finds that out piece by piece, where a reader would hold it all.
                if size <= limit and (member := archive.testzip()):
                    raise zipfile.BadZipFile(f"{member} fails its checksum")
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


def _read_pdf(part: Part, settings: ReadSettings) -> Records:
    from beamsum.transforms.reading.formats._pdf import pdf_text

    key = {"id": shown(part.input.name)}
    try:
        with _opened(part.path, settings, PDF.title) as stream:
            text, title, warning = pdf_text(stream.getvalue(), settings.max_record_bytes)
    except BadRecord as error:
        yield 1, BadRecord(error.reason, error.message, key), None
        return
    yield 1, {**key, "title": title, "text": without_note_marks(text)}, None
    if warning:
        yield None, FileWarning(warning), None


def _read_word(part: Part, settings: ReadSettings) -> Records:
    """python-docx's own `paragraphs` would leave out tables, text boxes and tracked insertions."""
    import docx
    from docx.oxml.ns import qn

    pieces: defaultdict[Any, list[str]] = defaultdict(list)
    with _opened(part.path, settings, WORD.title) as stream:
        for run in docx.Document(stream).element.body.xpath(_SHOWN_RUNS):
            is_raised = run.rPr is not None and run.rPr.superscript
            paragraph = next(run.iterancestors(qn("w:p")), run)
            pieces[paragraph].append(raised(run.text) if is_raised else run.text.replace("\xad", ""))
    texts = {paragraph: "".join(own).strip() for paragraph, own in pieces.items()}
    title = next((text for paragraph, text in texts.items() if paragraph.style == "Title"), None)
    text = without_note_marks("\n\n".join(filter(None, texts.values())))
    yield 1, {"id": shown(part.input.name), "title": title, "text": text}, None


@contextmanager
def _sheets(path: str, settings: ReadSettings) -> Iterator[list[Any]]:
    """Gives the sheets that Excel shows. A formula has the value that was saved with it."""
    import openpyxl

    with (
        _opened(path, settings, WORKBOOK.title) as stream,
        closing(openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)) as book,
    ):
        yield [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """Gives each row that is not blank, after its number."""
    sheet.reset_dimensions()  # some writers state too few rows, and the others would be lost
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if any(map(str.strip, row := list(map(_spelled, cells)))):
            yield number, row


def _spelled(cell: Any) -> str:
    """Every value is a string, as in CSV. An error such as #N/A is no value."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bool):
        return str(value).lower()
    digits = f"{value:.15g}" if isinstance(value, float) else str(value)  # Excel shows no more
    return digits.zfill(len(cell.number_format)) if set(cell.number_format) == {"0"} else digits


def _header_in(rows: list[tuple[int, list[str]]], name: str) -> int | None:
    """Finds the first row that names the text field. Further down, the name may just be a cell's value."""
    for place, (_, cells) in enumerate(rows):
        names = list(map(fold_name, cells))
        is_data = any(len(cell) > _LONGEST_NAME or cell.isdecimal() or cell.endswith(".") for cell in cells)
        is_widest = all(_filled(above) < _filled(cells) for _, above in rows[:place])
        if fold_name(name) in names and (is_widest or not is_data):
            return place
    return None


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _plan_workbook(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    """Refuses a workbook without the text field before any file is read."""
    with _sheets(head.file.path, settings) as sheets:
        starts = [rows for sheet in sheets if (rows := list(islice(_rows(sheet), _ROWS_SEARCHED)))]
    if starts and all(_header_in(rows, settings.names.text) is None for rows in starts):
        widest = (max((cells for _, cells in rows), key=_filled) for rows in starts)
        raise base.no_text_field(head.file.path, settings.names, filter(None, chain(*widest)))
    return [Part(head.file.path)]


def _read_workbook(part: Part, settings: ReadSettings) -> Records:
    """A position is the row's number. In a later sheet, it counts on from the last row of the one before."""
    position, field = 0, settings.names.text
    with _sheets(part.path, settings) as sheets:
        for sheet in sheets:
            rows, before, which = _rows(sheet), position, f"the sheet {sheet.title!r}"
            start = list(islice(rows, _ROWS_SEARCHED))
            if (place := _header_in(start, field)) is None:
                if start:
                    yield None, FileWarning(f"{which} has no field {field!r}"), None
                continue
            header = start[place][1]
            names = {at: cell.strip() for at, cell in enumerate(header) if cell.strip()}
            if len(set(names.values())) < len(names):
                raise DataError(f"{shown(part.path)}: {which} has two columns of one name; rename one")
            for number, cells in chain(start[place + 1 :], rows):
                values = {names.get(at, f"column_{at + 1}"): cell for at, cell in enumerate(cells) if cell}
                if cells != header:
                    position = before + number
                    yield position, dict.fromkeys(names.values(), "") | values, None


PDF = Format(
    name="pdf",
    title="a PDF",
    recognises=_is_pdf,
    read=_read_pdf,
    fixed_fields=True,
    is_prose=True,
    genre=genre_of_pages,
    extra="documents",
)
WORD = replace(PDF, name="docx", title="a Word file", recognises=_is_word, read=_read_word)
WORKBOOK = Format(
    name="xlsx",
    title="an Excel workbook",
    recognises=_is_workbook,
    plan=_plan_workbook,
    read=_read_workbook,
    extra="documents",
)

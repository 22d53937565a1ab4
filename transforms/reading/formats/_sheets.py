"""Sheets as people make them, with a title above the header: the layout of CSV, and Excel's workbooks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property
from itertools import chain, islice
from statistics import mode
from typing import Any

from beamsum.core.inputs import DataError, FieldNames, fold_name
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import FileWarning, Format, Head, Part, ReadSettings, Records
from beamsum.transforms.storage import shown

_SEPARATORS = ",;\t|"
_EXCEL_HINT = re.compile(r'"?sep=([^" \r\n])', re.IGNORECASE)
_NAME = re.compile(r"[^\W\d][\w .()/#-]{0,40}")
_COLUMN = re.compile(r"[a-z][a-z\d_]*")
_ROWS_SEARCHED = 50  # for the header
_TITLE_ROWS_UNASKED = 3  # in a file whose name does not say that it is a table
_ESCAPED = re.compile(r"_x(00[01][0-9A-F])_")  # a control character, such as the CR of a line end
_LONGEST_NAME = 80  # characters of a column's name


@dataclass(frozen=True)
class Layout:
    """One way to read a file.

    Attributes:
        is_spaced: Whether a space follows each separator, as in `id, text`.
        header: The header's cells as they stand.
        header_end: The number of the header's last line.
        widths: How many cells each of the first rows below the header has.
    """

    separator: str
    is_spaced: bool
    header: list[str]
    header_end: int
    widths: list[int]

    @cached_property
    def names(self) -> list[str]:
        """The columns up to the last that has a name. One without, such as pandas' index, is numbered."""
        names = [cell.strip() for cell in self.header]
        while not names[-1]:
            names.pop()
        return [name or f"column_{number}" for number, name in enumerate(names, 1)]

    @cached_property
    def width(self) -> int:
        """The most cells that a row may have. It is more than the header's if rows end with a separator."""
        return max(len(self.header), mode(self.widths or [0]))


def find_layout(head: Head, names: FieldNames) -> Layout:
    """Finds the header, which is the row that names the text field. Raises `DataError` if there is none."""
    wanted, path = fold_name(names.text), head.file.path
    layouts = list(_layouts(head, wanted))
    fitting = [layout for layout in layouts if wanted in map(fold_name, layout.header)]
    if not layouts:
        raise base.no_text_field(path, names, [])
    layout = max(fitting or layouts, key=_plausibility)
    if any("\ufffd" in cell or "\0" in cell for cell in layout.header):
        raise DataError(f"{shown(path)}: {base.not_in_encoding(head.encoding)}")
    if not fitting:
        error = base.no_text_field(path, names, layout.names)
        below = (end for end, cells in _first_rows(head, layout.separator) if _may_be_header(cells, wanted))
        if line := next(below, None):
            raise base.NoTextDataError(f"{error}; if line {line} is the header, delete the rows above it")
        raise error
    if repeated := [name for name, count in Counter(layout.names).items() if count > 1]:
        raise DataError(
            f"{shown(path)}: the header in line {layout.header_end} has {repeated[0]!r} twice; rename one"
        )
    return layout


def looks_like_table(head: Head) -> bool:
    """Tells a table from prose: near the top is a row of names, and every later row has as many cells."""
    return any(
        layout.header_end <= _TITLE_ROWS_UNASKED + 1
        and sum(bool(_NAME.fullmatch(cell)) for cell in layout.header) >= max(2, len(layout.header) - 1)
        and set(layout.widths) == {len(layout.header)}
        # "Dear Ann, dear Tom" is punctuation, unlike "id, text".
        and not (layout.is_spaced and not all(_COLUMN.fullmatch(cell) for cell in layout.header))
        for layout in _layouts(head)
    )


def _may_be_header(cells: list[str], wanted: str) -> bool:
    names = [cell.strip() for cell in cells if cell.strip()]
    return wanted in map(fold_name, names) and all(
        _NAME.fullmatch(name) and name[-1] != "." for name in names
    )


def _layouts(head: Head, wanted: str = "") -> Iterator[Layout]:
    """Gives, for each separator, every row that could be the header: one that is wider than all above it.

    So a title is passed over, but a row of data never is. After a blank line, any row of names could be.
    """
    hint = _EXCEL_HINT.match(head.decoded)
    lines = re.split(r"\r\n?|\n", head.decoded)
    for separator in hint[1] if hint else _SEPARATORS:
        rows = _first_rows(head, separator)[bool(hint) :]
        widest = -1
        for line, cells in rows:
            follows_gap = line > 1 and not lines[line - 2].strip(_SEPARATORS + " ")
            filled = _count_filled(cells, separator)
            if filled > widest or (follows_gap and filled > 1 and _may_be_header(cells, wanted)):
                widest = max(widest, filled)
                is_spaced = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
                parsed = dict(_first_rows(head, separator, is_spaced) if is_spaced else rows)
                widths = [len(below) for end, below in parsed.items() if end > line]
                unquoted = _first_rows(head, separator, has_quoting=False)
                plain_widths = [len(below) for end, below in unquoted if end > line]
                if set(plain_widths) == {len(cells)}:  # then a lone quote must not hide the table's shape
                    widths = plain_widths
                yield Layout(separator, is_spaced, parsed.get(line, cells), line, widths)


def _count_filled(cells: list[str], separator: str) -> int:
    # A comma that a space follows may be a title's own.
    filled = sum(bool(cell.strip()) and not (separator == "," and cell[0] == " ") for cell in cells)
    has_unnamed_index = filled > 1 and not cells[0]
    return filled + has_unnamed_index


def _first_rows(
    head: Head, separator: str, is_spaced: bool = False, has_quoting: bool = True
) -> list[tuple[int, list[str]]]:
    """Gives the first whole rows that are not blank, each after the number of its last line."""
    reader = csv.reader(
        io.StringIO(head.decoded, newline=""),
        delimiter=separator,
        skipinitialspace=is_spaced,
        quoting=csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE,
    )
    rows = list(islice(((reader.line_num, row) for row in reader if "".join(row).strip()), _ROWS_SEARCHED))
    return rows if head.is_whole_file else rows[:-1] or rows


def _plausibility(layout: Layout) -> tuple[bool, int, int]:
    width = len(layout.header)
    return width > 1, layout.widths.count(width), width


def _is_workbook(head: Head) -> bool:
    return head.is_office(b"xl", ".xlsx", ".xlsm")


@contextmanager
def _sheets(path: str, settings: ReadSettings) -> Iterator[list[Any]]:
    """Gives the sheets that Excel shows. A formula has the value that was saved with it."""
    import openpyxl

    with (
        base.open_document(path, settings, WORKBOOK.title) as stream,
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


WORKBOOK = Format(
    name="xlsx",
    title="an Excel workbook",
    recognises=_is_workbook,
    plan=_plan_workbook,
    read=_read_workbook,
    extra="documents",
)

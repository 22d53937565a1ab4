"""Where the header of delimited text stands, and what separates its cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import mode

from beamsum.core.inputs import DataError, FieldNames, fold_name
from beamsum.transforms.reading.base import Head, NoTextDataError, no_text_field, not_in_encoding
from beamsum.transforms.storage import shown

_SEPARATORS = ",;\t|"
_EXCEL_HINT = re.compile(r'"?sep=([^" \r\n])', re.IGNORECASE)
_NAME = re.compile(r"[^\W\d][\w .()/#-]{0,40}")
_COLUMN = re.compile(r"[a-z][a-z\d_]*")
_ROWS_SAMPLED = 50
_TITLE_ROWS_UNASKED = 3  # in a file whose name does not say that it is a table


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
        raise no_text_field(path, names, [])
    layout = max(fitting or layouts, key=_plausibility)
    if any("\ufffd" in cell or "\0" in cell for cell in layout.header):
        raise DataError(f"{shown(path)}: {not_in_encoding(head.marked_encoding)}")
    if not fitting:
        error = no_text_field(path, names, layout.names)
        below = (end for end, cells in _first_rows(head, layout.separator) if _may_be_header(cells, wanted))
        if line := next(below, None):
            raise NoTextDataError(f"{error}; if line {line} is the header, delete the rows above it")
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
    hint = _EXCEL_HINT.match(head.marked_text)
    lines = re.split(r"\r\n?|\n", head.marked_text)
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
        io.StringIO(head.marked_text, newline=""),
        delimiter=separator,
        skipinitialspace=is_spaced,
        quoting=csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE,
    )
    rows = list(islice(((reader.line_num, row) for row in reader if "".join(row).strip()), _ROWS_SAMPLED))
    return rows if head.is_whole_file else rows[:-1] or rows


def _plausibility(layout: Layout) -> tuple[bool, int, int]:
    width = len(layout.header)
    return width > 1, layout.widths.count(width), width

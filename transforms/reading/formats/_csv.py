"""CSV and TSV. Every value is a string, and a position is a row's first line.

Where a row ends depends on whether its writer quoted cells. Spreadsheets do. Database dumps and scripts often
do not, and then a text that opens with a quotation would be taken for a cell that runs on over later rows.
Arrow's reader is not used: it gives no line numbers, and reads past a quote that is never closed.
"""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import TextIO

from beamsum.core.inputs import BadRecord, DataError, fold_name
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import FileWarning, Format, Head, InputFile, Part, ReadSettings, Records
from beamsum.transforms.reading.formats._json import LINE_SUFFIXES
from beamsum.transforms.reading.formats._sheets import Layout, find_layout, looks_like_table
from beamsum.transforms.storage import shown

_RARE_IN_TEXT = "\t|"  # only with these separators can a table of texts do without quoting
_LONGEST_CELL = 2**31 - 1
_CHUNK = 1 << 20
_NUMBER = re.compile(r"(\d{1,30})")

_SUFFIXES = frozenset({".csv", ".tsv"})
_PADDING = " \t\r\n\xa0\x1a"  # with the mark that DOS tools put at a file's end


@dataclass
class Row:
    """A row's first line, its cells or why it has none, and its lines as they stand.

    `neighbours` has, for a row of several lines, the line with the key of the row before, and the next line.
    """

    number: int
    cells: list[str] | BadRecord
    lines: list[str]
    neighbours: tuple[str, str] = ("", "")

    @property
    def source(self) -> str:
        return "".join(self.lines).rstrip("\r\n")


@dataclass
class _Signs:
    """What a whole file shows of its writer.

    Attributes:
        needs_quoting: Whether the header is quoted, or a row has the right cells only if quotes count.
        balance: How many more rows have quotes as a quoting writer gives them than as it never would.
    """

    needs_quoting: bool = False
    balance: int = 0

    @property
    def is_unquoted(self) -> bool:
        return self.balance < 0 and not self.needs_quoting


@dataclass
class Table:
    """A file of delimited text. `key` is a column at its edge that is not the text, such as an id."""

    path: str
    open: Callable[[], AbstractContextManager[TextIO]]
    layout: Layout
    key: int
    limit: int

    def rows(self) -> Iterator[Row]:
        """Gives the rows below the header. Raises `DataError` at one whose end cannot be told."""
        may_be_unquoted = self.layout.separator in _RARE_IN_TEXT
        is_quoted = not (may_be_unquoted and self._signs.is_unquoted)
        with self.open() as stream:
            lines = _Lines(stream, self.limit, self.layout.header_end)
            for row in self._parsed(lines, is_quoted):
                error = row.cells if isinstance(row.cells, BadRecord) else None
                if error and error.reason == "too_large":
                    if self._has_other_rows(row) or not lines.skip_row(is_quoted):
                        raise self._open_quote(row)
                elif error and (len(row.lines) > 1 or row.source.count('"') % 2):
                    raise self._open_quote(row)
                elif error and may_be_unquoted:
                    row.cells = row.source.split(self.layout.separator)
                elif self._has_other_rows(row):
                    raise DataError(
                        f"{shown(self.path)}: a quote opens in line {row.number} and closes in line "
                        f"{row.number + len(row.lines) - 1}, but each of these lines also looks like a row; "
                        "export the table with every cell quoted, or as JSON lines"
                    )
                yield row

    def _parsed(self, lines: "_Lines", is_quoted: bool) -> Iterator[Row]:
        csv.field_size_limit(_LONGEST_CELL)  # the module has no limit for one reader, so `_Lines` keeps ours
        reader = csv.reader(
            lines,
            delimiter=self.layout.separator,
            skipinitialspace=self.layout.is_spaced,
            quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
            strict=True,
        )
        before = ""
        while True:
            number = lines.start_row()
            cells: list[str] | BadRecord
            try:
                cells = next(reader)
            except StopIteration:
                return
            except BadRecord as error:
                cells = error
            except csv.Error:
                cells = BadRecord("invalid_csv", "a quote within a quoted cell is not doubled")
            row = Row(number, cells, lines.row)
            if len(row.lines) > 1 and isinstance(cells, list):
                row.neighbours = before, lines.peek()
            yield row
            before = row.lines[self.key]

    @cached_property
    def _signs(self) -> _Signs:
        """May read the whole file, since the one row that shows its writer may be anywhere."""
        signs = _Signs()
        with suppress(DataError), self.open() as stream:  # `rows` meets the same damage, and reports it
            lines = _Lines(stream, self.limit, self.layout.header_end)
            signs.needs_quoting = f'"{self.layout.names[-1]}"' in lines.header
            for row in self._parsed(lines, is_quoted=True):
                if isinstance(row.cells, BadRecord) and row.cells.reason == "too_large":
                    lines.skip_row(is_quoted=not self._looks_like_rows(row.lines))
                if any('"' in line for line in row.lines):
                    self._weigh(row, signs)
                if signs.needs_quoting:
                    break
        return signs

    def _weigh(self, row: Row, signs: _Signs) -> None:
        is_rows = len(row.lines) > 1 and self._looks_like_rows(row.lines)
        if self._keys_count_on(row):
            signs.balance -= 1
        elif isinstance(row.cells, BadRecord) or not self._is_full(row.cells):
            signs.balance -= self._looks_like_rows(row.lines)
        else:
            source = row.source
            with_quotes = [cell.replace('"', '""') for cell in row.cells if '"' in cell]
            if with_quotes:
                signs.balance += 1 if all(f'"{cell}"' in source for cell in with_quotes) else -1
            if not is_rows and (len(row.lines) > 1 or not self._is_full(self._split(source))):
                signs.needs_quoting = True

    def _has_other_rows(self, row: Row) -> bool:
        """Whether what is parsed as one row of several lines may be a lone quote and the rows after it."""
        if len(row.lines) < 2:
            return False
        if self._keys_count_on(row):
            return True
        if not self._looks_like_rows(row.lines):
            return False
        if len(self.layout.header) == 1:  # then any line looks like a row
            return self._signs.is_unquoted
        if isinstance(row.cells, BadRecord) or not self._is_full(row.cells):
            return True
        return not (self._signs.needs_quoting or self._signs.balance > 0)

    def _looks_like_rows(self, lines: list[str]) -> bool:
        """Whether lines would be rows if quotes were text. Some may be ragged, as in any file."""
        rows = [self._split(line) for line in lines if line.strip()]
        if len(self.layout.header) == 1:
            return True
        if not rows or len(rows[0]) < 2 or len(rows[-1]) < 2:
            return False
        # The key that lies outside the quotes shows what the others must be like.
        keys = [cells[self.key].strip() for cells in rows]
        if len(keys) > 1 and keys[self.key].isdecimal() and sum(map(str.isdecimal, keys)) == 1:
            return False
        return 2 * sum(self._is_full(cells) and not self._is_prose(cells) for cells in rows) > len(rows)

    def _keys_count_on(self, row: Row) -> bool:
        """Whether each line has a key like the line before, with a higher number: an id, say, or a date."""
        before, after = row.neighbours
        rows = [self._split(line) for line in (before, *row.lines, after) if line.strip()]
        if sum(bool(line.strip()) for line in row.lines) < 2 or any(len(cells) < 2 for cells in rows):
            return False
        keys = [_NUMBER.split(cells[self.key].strip()) for cells in rows]
        return all(
            one[::2] == other[::2] and list(map(int, one[1::2])) < list(map(int, other[1::2]))
            for one, other in pairwise(keys)
        )

    def _split(self, line: str) -> list[str]:
        return line.split(self.layout.separator)

    def _is_full(self, cells: list[str]) -> bool:
        return len(self.layout.names) <= len(cells) <= self.layout.width

    def _is_prose(self, cells: list[str]) -> bool:
        """A space after a comma or a semicolon shows it to be punctuation."""
        is_telling = self.layout.separator not in _RARE_IN_TEXT and not self.layout.is_spaced
        return is_telling and any(cell.startswith(" ") for cell in cells[1:])

    def _open_quote(self, row: Row) -> DataError:
        """No row after such a quote can be trusted, since nothing tells where its own row ends."""
        return DataError(
            f"{shown(self.path)}: the row in line {row.number} has a quote that is not closed, or one within "
            "a cell that is not doubled"
        )


class _Lines:
    """Feeds lines to the parser, and keeps those of the current row. Raises `BadRecord` at the limit."""

    def __init__(self, stream: TextIO, limit: int, header_end: int) -> None:
        self.header = [stream.readline(_CHUNK) for _ in range(header_end)][-1]
        self.row: list[str] = []
        self._number = header_end
        self._stream, self._limit = stream, limit
        self._size = 0
        self._ahead = ""

    def start_row(self) -> int:
        """Gives the number of the next line."""
        self.row, self._size = [], 0
        return self._number + 1

    def peek(self) -> str:
        """Gives the next line, and leaves it to be read."""
        self._ahead = self._ahead or self._stream.readline(self._limit + len("\r\n") + 1)
        return self._ahead

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line, self._ahead = self.peek(), ""
        if not line:
            raise StopIteration
        self._number += 1
        self.row.append(line if self.row else line.removeprefix("\ufeff"))
        self._size += len(line.encode(errors="replace"))
        if self._size - (len(line) - len(line.rstrip("\r\n"))) > self._limit:
            raise base.too_large(self._limit)
        return self.row[-1]

    def skip_row(self, is_quoted: bool) -> bool:
        """Passes over the rest of a row without holding it. Tells whether its quotes were closed."""
        last = self.row[-1]
        is_open = is_quoted and sum(line.count('"') for line in self.row) % 2 == 1
        while (is_open or not last.endswith(("\n", "\r"))) and (piece := self._stream.readline(_CHUNK)):
            self._number += last.endswith("\n") or (last.endswith("\r") and piece != "\n")
            is_open, last = is_open != (is_quoted and piece.count('"') % 2 == 1), piece
        return not is_open


def _recognises(head: Head) -> bool:
    if not head.ascii or _is_other_data(head) or head.suffixes & LINE_SUFFIXES:
        return False
    if head.suffixes & _SUFFIXES:
        return True
    # Excel saves "Unicode Text" as .txt. But Markdown with a table in it is prose.
    file = head.file
    is_wanted = file.named or (".txt" in head.suffixes and not file.beside_data)
    return is_wanted and ".md" not in file.suffixes and looks_like_table(head)


def _is_other_data(head: Head) -> bool:
    return head.ascii.startswith(b"{") or head.is_web_page


def _objection(head: Head) -> str | None:
    may_be = head.file.named or head.suffixes & _SUFFIXES or looks_like_table(head)
    return None if may_be and not _is_other_data(head) else "this is not CSV"


def _plan(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    if not head.ascii:
        return [Part(head.file.path, end=0, is_blank=True)]
    find_layout(head, settings.names)  # refuses a file before any is read
    return base.plan_shares(head, settings, workers)


def _read(part: Part, settings: ReadSettings) -> Records:
    if part.is_blank:
        return
    head = base.read_head(part.input, settings.encoding)
    layout = find_layout(head, settings.names)
    names, width, encoding = layout.names, layout.width, head.encoding
    text_column = [fold_name(name) for name in names].index(fold_name(settings.names.text))
    should_warn = part.share == 0
    opener = partial(base.open_text, part.path, encoding, checked=settings.reject_bad_files, newline="")
    table = Table(part.path, opener, layout, key=0 if text_column else -1, limit=settings.max_record_bytes)
    header = [cell.strip() for cell in layout.header]
    for count, row in enumerate((row for row in table.rows() if _is_data(row, header)), 1):
        cells, source = row.cells, row.source
        if isinstance(cells, BadRecord):
            record: dict[str, str] | BadRecord = cells
            source = source[: base.EXCERPT]
        elif not text_column < len(cells) <= width or "".join(cells[len(names) :]).strip(_PADDING):
            record = BadRecord("invalid_csv", _miscount(cells, names))
        else:
            if should_warn and len(cells) < len(names):
                should_warn = False
                yield row.number, FileWarning(_miscount(cells, names)), None
            record = dict(zip(names, cells + [""] * len(names), strict=False))
        if base.BAD_BYTE in source:
            record = BadRecord("wrong_encoding", base.not_in_encoding(encoding))
        if base.is_own_turn(count, part):
            yield row.number, record, source.replace(base.BAD_BYTE, "\ufffd")


def _miscount(cells: list[str], names: list[str]) -> str:
    cause = "a separator is not quoted" if len(cells) > len(names) else "it may be cut short"
    return f"the header has {len(names)} cells, and the row {len(cells)}: {cause}"


def _is_data(row: Row, header: list[str]) -> bool:
    """Blank rows are not, and nor is the header again, as in joined files."""
    if isinstance(row.cells, BadRecord):
        return True
    return any(cell.strip(_PADDING) for cell in row.cells) and [cell.strip() for cell in row.cells] != header


def _estimate(file: InputFile) -> float:
    """Counts line ends, less the share of them that the first rows have within their cells."""
    text = base.read_head(file).decoded
    outside_quotes = "".join(text.split('"')[::2])
    share = max(outside_quotes.count("\n"), 1) / max(text.count("\n"), 1)
    return max(base.estimate_count(file.path, file.size, b"\n") * share - 1, 1)


CSV = Format(
    name="csv",
    title="CSV",
    suffixes=_SUFFIXES,
    recognises=_recognises,
    objection=_objection,
    plan=_plan,
    read=_read,
    estimate=_estimate,
)

"""CSV and TSV as spreadsheets save them. Every value is a string, and a position is a row's first line.

Arrow's reader is not used: it gives no line numbers, and reads past a quote that is never closed.
"""

import csv
from collections.abc import Iterator
from typing import TextIO

from beamsum.core.records import BadRecord, DataError, fold_name
from beamsum.transforms.reading.base import (
    BAD_BYTE,
    EXCERPT,
    FileWarning,
    Format,
    Head,
    InputFile,
    Layout,
    Part,
    ReadSettings,
    Records,
    estimate_count,
    find_layout,
    is_own_turn,
    looks_like_table,
    not_in_encoding,
    open_text,
    plan_shares,
    read_head,
    too_large,
)
from beamsum.transforms.reading.formats._jsonl import LINE_SUFFIXES
from beamsum.transforms.storage import shown

_SUFFIXES = frozenset({".csv", ".tsv"})
_PADDING = " \t\r\n\xa0\x1a"  # with the mark that DOS tools put at a file's end
_LONGEST_CELL = 2**31 - 1
_CHUNK = 1 << 20

# A row's first line, its cells or why it has none, and its source text.
_Rows = Iterator[tuple[int, list[str] | BadRecord, str]]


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
    return plan_shares(head.file, workers)


def _read(part: Part, settings: ReadSettings) -> Records:
    if part.is_blank:
        return
    head = read_head(part.input, settings.encoding)
    layout = find_layout(head, settings.names)
    names, width, encoding = layout.names, layout.width, head.marked_encoding
    text_column = [fold_name(name) for name in names].index(fold_name(settings.names.text))
    should_warn = part.share == 0
    with open_text(part.path, encoding, checked=settings.reject_bad_files, newline="") as stream:
        for count, (line, cells, source) in enumerate(_rows(stream, layout, part, settings), 1):
            if isinstance(cells, BadRecord):
                record: dict[str, str] | BadRecord = cells
            elif not text_column < len(cells) <= width or "".join(cells[len(names) :]).strip(_PADDING):
                record = BadRecord("invalid_csv", _miscount(cells, names))
            else:
                if should_warn and len(cells) < len(names):
                    should_warn = False
                    yield line, FileWarning(_miscount(cells, names)), None
                record = dict(zip(names, cells + [""] * len(names), strict=False))
            if BAD_BYTE in source:
                record = BadRecord("wrong_encoding", not_in_encoding(encoding))
            if is_own_turn(count, part):
                yield line, record, source.replace(BAD_BYTE, "\ufffd")


def _miscount(cells: list[str], names: list[str]) -> str:
    cause = "a separator is not quoted" if len(cells) > len(names) else "it may be cut short"
    return f"the header has {len(names)} cells, and the row {len(cells)}: {cause}"


def _rows(stream: TextIO, layout: Layout, part: Part, settings: ReadSettings) -> _Rows:
    """Gives the rows below the header, but for blank ones and the header again, as in joined files."""
    csv.field_size_limit(_LONGEST_CELL)  # the module has no limit for one reader, so `_Lines` keeps ours
    for _ in range(layout.header_end):
        stream.readline(_CHUNK)
    lines = _Lines(stream, settings.max_record_bytes, layout.header_end)
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=layout.is_spaced, strict=True)
    header = [cell.strip() for cell in layout.header]
    while True:
        first = lines.start_row()
        cells: list[str] | BadRecord
        try:
            cells = next(reader)
        except StopIteration:
            return
        except BadRecord as error:
            cells = error
            if not lines.skip_row():
                raise _open_quote(part, first) from None
        except csv.Error:
            if lines.number > first or lines.source.count('"') % 2:
                raise _open_quote(part, first) from None
            cells = _misquoted(lines.source, layout.separator)
        if isinstance(cells, BadRecord):
            yield first, cells, lines.source[:EXCERPT]
        elif any(cell.strip(_PADDING) for cell in cells) and [cell.strip() for cell in cells] != header:
            yield first, cells, lines.source


def _open_quote(part: Part, line: int) -> DataError:
    """No row after such a quote can be trusted, since nothing tells where its own row ends."""
    return DataError(
        f"{shown(part.path)}: the row in line {line} has a quote that is not closed, or one within a cell "
        "that is not doubled"
    )


def _misquoted(line: str, separator: str) -> list[str] | BadRecord:
    if separator == "\t":  # databases write TSV with no quoting, so a cell may start with a quotation
        return line.split(separator)
    return BadRecord("invalid_csv", "a quote within a quoted cell is not doubled")


class _Lines:
    """Feeds lines to the parser, and keeps those of the current row. Raises `BadRecord` at the limit."""

    def __init__(self, stream: TextIO, limit: int, lines_before: int) -> None:
        self.number = lines_before
        self._stream, self._limit = stream, limit
        self._row: list[str] = []
        self._size = 0

    @property
    def source(self) -> str:
        return "".join(self._row).rstrip("\r\n")

    def start_row(self) -> int:
        """Gives the number of the next line."""
        self._row, self._size = [], 0
        return self.number + 1

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._stream.readline(self._limit + len("\r\n") + 1)
        if not line:
            raise StopIteration
        self.number += 1
        self._row.append(line if self._row else line.removeprefix("\ufeff"))
        self._size += len(line.encode(errors="replace"))
        if self._size - (len(line) - len(line.rstrip("\r\n"))) > self._limit:
            raise too_large(self._limit)
        return self._row[-1]

    def skip_row(self) -> bool:
        """Passes over the rest of a row without holding it. Tells whether its quotes were closed."""
        quotes, last = self.source.count('"'), self._row[-1]
        while (quotes % 2 or not last.endswith(("\n", "\r"))) and (piece := self._stream.readline(_CHUNK)):
            self.number += last.endswith("\n") or (last.endswith("\r") and piece != "\n")
            quotes, last = quotes + piece.count('"'), piece
        return quotes % 2 == 0


def _estimate(file: InputFile) -> float:
    """Counts line ends, less the share of them that the first rows have within their cells."""
    text = read_head(file).marked_text
    outside_quotes = "".join(text.split('"')[::2])
    share = max(outside_quotes.count("\n"), 1) / max(text.count("\n"), 1)
    return max(estimate_count(file.path, file.size, b"\n") * share - 1, 1)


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

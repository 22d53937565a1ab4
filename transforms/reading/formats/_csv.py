"""CSV and TSV as spreadsheets save them. Every value is a string, and a position is a row's first line.

Arrow's reader is not used: it gives no line numbers, and reads past a quote that is never closed.
"""

from functools import partial

from beamsum.core.inputs import BadRecord, fold_name
from beamsum.transforms.reading.base import (
    BAD_BYTE,
    EXCERPT,
    FileWarning,
    Format,
    Head,
    InputFile,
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
)
from beamsum.transforms.reading.formats._csv_rows import Row, Table
from beamsum.transforms.reading.formats._json import LINE_SUFFIXES

_SUFFIXES = frozenset({".csv", ".tsv"})
_PADDING = " \t\r\n\xa0\x1a"  # with the mark that DOS tools put at a file's end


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
    opener = partial(open_text, part.path, encoding, checked=settings.reject_bad_files, newline="")
    table = Table(part.path, opener, layout, key=0 if text_column else -1, limit=settings.max_record_bytes)
    header = [cell.strip() for cell in layout.header]
    for count, row in enumerate((row for row in table.rows() if _is_data(row, header)), 1):
        cells, source = row.cells, row.source
        if isinstance(cells, BadRecord):
            record: dict[str, str] | BadRecord = cells
            source = source[:EXCERPT]
        elif not text_column < len(cells) <= width or "".join(cells[len(names) :]).strip(_PADDING):
            record = BadRecord("invalid_csv", _miscount(cells, names))
        else:
            if should_warn and len(cells) < len(names):
                should_warn = False
                yield row.number, FileWarning(_miscount(cells, names)), None
            record = dict(zip(names, cells + [""] * len(names), strict=False))
        if BAD_BYTE in source:
            record = BadRecord("wrong_encoding", not_in_encoding(encoding))
        if is_own_turn(count, part):
            yield row.number, record, source.replace(BAD_BYTE, "\ufffd")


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

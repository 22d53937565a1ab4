"""A PDF's text as paragraphs. PDFium finds the characters, and their places show how the lines join."""

import ctypes
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median, mode
from threading import Lock
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from beamsum.core.inputs import BadRecord, raised
from beamsum.transforms.reading.base import too_large

_ONE_AT_A_TIME = Lock()  # PDFium must not be called by two threads, even for two documents

_BREAK = "\x02"  # PDFium's sign for a hyphen at the end of a line
_LINE = re.compile(f"[^\\s{_BREAK}](?:[^\r\n{_BREAK}]*[^\\s{_BREAK}])?{_BREAK}?")
_FIGURE = re.compile(r"[\d−]")
_UNREADABLE = re.compile("[\0\x01\x03-\x08\x0b\x0c\x0e-\x1f\ue000-\uf8ff\ufffd-\uffff]")
_PAGE_NUMBER = re.compile(r"\W*(?:(?:\w+\.? )?\d{1,4}(?: ?(?:/|\w{1,3}) ?\d{1,4})?|[ivxlc]{1,6})\W*")
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){4}\s*[\divxlc]+$")
_BULLET = re.compile(r"[•◦▪●■‣∙\ue000-\uf8ff]|[-–*] |\(?\d{1,2}[.)] [A-Z]")
_FINISHED = re.compile(r"""[.!?:。！？][\])"'”’»」⁰¹²³⁴-⁹]*$""")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")  # Thai, Chinese, Japanese
_BROKEN_WORD = re.compile(f"(?<![\\w-])([\\w-]*){_BREAK}([\\w-]*)")
_FIRST_HALVES = {
    "well",
    "self",
    "non",
    "long",
    "short",
    "high",
    "low",
    "full",
    "half",
    "two",
    "three",
    "third",
}

# Lengths are in ems, the size of the line's font.
_SAME_SIZE = 0.08
_RAISED = 0.2
_LETTER = 0.55
_NARROWEST_COLUMN = 12
_USUAL_PITCH = 1.2  # from one baseline to the next
_PARAGRAPH_GAP = 1.25  # times the document's pitch
_LINES_AT_EDGE = 3


@dataclass(frozen=True)
class _Line:
    """Places are in points, along the text's own direction. `base` rises towards the top of the page."""

    text: str
    page: int
    left: float
    right: float
    base: float
    size: float


def pdf_text(data: bytes, limit: int) -> tuple[str, str | None, str | None]:
    """Gives the text, the title and a warning. Raises `BadRecord` if there is no text, or over `limit`."""
    pages: list[list[_Line]] = []
    size = scans = 0
    with _ONE_AT_A_TIME, pypdfium2.PdfDocument(data) as document:
        title = " ".join(document.get_metadata_value("Title").split())
        for number, page in enumerate(document):
            pages.append(_joined_pieces(_pieces(page.get_textpage(), number)))
            scans += len(pages[-1]) <= 1 and any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
            page.close()
            if (size := size + sum(len(line.text) for line in pages[-1])) > limit:
                raise too_large(limit)
    text = "\n\n".join(_paragraphs(_body(pages)))
    text, unreadable = _UNREADABLE.subn("", _with_whole_words(text))
    if not text.strip() or 2 * unreadable > len(text):
        fault = "a text layer that cannot be read" if unreadable else "no text layer, as with a scan"
        raise BadRecord("empty_text", f"the PDF has {fault}; add one with OCR, such as ocrmypdf")
    warning = f"{scans:,} of its {len(pages):,} pages are pictures with no text layer" if scans else None
    return text, title if title and title in text else None, warning  # many a title is only a file's name


def _pieces(page: Any, number: int) -> Iterator[_Line]:
    """Gives the lines as PDFium cuts them, which may be at a superscript."""
    handle, matrix, x, y = page.raw, pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()

    def place(index: int) -> tuple[complex, float]:
        """A character's origin, turned so that its line runs to the right, and its size."""
        pdfium.FPDFText_GetMatrix(handle, index, matrix)
        pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
        along = complex(matrix.a, matrix.b) or 1
        size = abs(pdfium.FPDFText_GetFontSize(handle, index) * complex(matrix.c, matrix.d))
        return complex(x.value, y.value) * abs(along) / along, size or 1

    codes = (pdfium.FPDFText_GetUnicode(handle, index) for index in range(page.count_chars()))
    characters = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    for line in _LINE.finditer(characters):
        letters, start = list(line[0]), line.start()
        marks = [start + at for at, letter in enumerate(letters) if not letter.isspace()]
        places = [place(marks[(len(marks) - 1) * quarter // 4]) for quarter in range(5)]
        base, size = median(at.imag for at, _ in places), median(size for _, size in places)
        for figure in _FIGURE.finditer(line[0]):
            at, own_size = place(start + figure.start())
            if at.imag - base > _RAISED * size and own_size < size:
                letters[figure.start()] = raised(figure[0])
        text = "".join(letters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        left, right = sorted((places[0][0].real, places[-1][0].real))
        yield _Line(text.replace("\xad", ""), number, left, right + _LETTER * size, base, size)


def _joined_pieces(pieces: Iterator[_Line]) -> list[_Line]:
    lines: list[_Line] = []
    for piece in pieces:
        last = lines[-1] if lines else None
        if (
            last
            and abs(piece.base - last.base) < last.size * _LETTER
            and abs(piece.left - last.right) < last.size
        ):
            is_raised = piece.base - last.base > _RAISED * last.size and piece.size < last.size
            space = "" if is_raised or not piece.text[:1].isalnum() else " "
            text = last.text + space + (raised(piece.text) if is_raised else piece.text)
            lines[-1] = replace(
                max(last, piece, key=lambda one: one.size), text=text, left=last.left, right=piece.right
            )
        elif piece.text:
            lines.append(piece)
    return lines


def _body(pages: list[list[_Line]]) -> list[_Line]:
    """Leaves out page numbers, running heads and feet, and the table of contents."""
    edges = [line for lines in pages for line in _set_apart(lines)]
    wordings = Counter(key for _, key in {(line.page, _wording(line)) for line in edges})
    # A head may change on every page, but the number in it keeps step with the page.
    steps = Counter(step for line in edges for step in _steps(line))
    furniture = {
        line
        for line in edges
        if wordings[_wording(line)] > 1
        or _PAGE_NUMBER.fullmatch(line.text)
        or any(steps[step] > 2 for step in _steps(line))
    }
    lines = (line for lines in pages for line in lines if line not in furniture)
    return [line for line in lines if not _CONTENTS_ENTRY.search(line.text[-20:])]


def _set_apart(lines: list[_Line]) -> Iterator[_Line]:
    """Gives the few lines at the top and at the bottom of a page that a gap parts from the rest."""
    ordered = sorted(lines, key=lambda line: line.base)
    for edge in (ordered[: _LINES_AT_EDGE + 1], ordered[::-1][: _LINES_AT_EDGE + 1]):
        gaps = [abs(a.base - b.base) > _PARAGRAPH_GAP * _USUAL_PITCH * a.size for a, b in pairwise(edge)]
        yield from edge[: max((count for count, is_gap in enumerate(gaps, 1) if is_gap), default=1)]


def _wording(line: _Line) -> tuple[str, int]:
    """Figures may differ in a head, but those of a sentence make it another."""
    return line.text if _FINISHED.search(line.text) else re.sub(r"\d+", "0", line.text), round(line.base)


def _steps(line: _Line) -> set[tuple[int, int]]:
    numbers = re.findall(r"^\d{1,4}(?= )|(?<= )\d{1,4}$", line.text)
    return {(int(number) - line.page, round(line.base)) for number in numbers}


def _paragraphs(lines: list[_Line]) -> Iterator[str]:
    drops = [
        round((a.base - b.base) / a.size, 1)
        for a, b in pairwise(lines)
        if not _FINISHED.search(a.text) and b.text[0].islower()
    ]
    pitch = mode([drop for drop in drops if drop > 0] or [_USUAL_PITCH])
    paragraphs: list[list[_Line]] = []
    latest: list[_Line] = []
    by_size: dict[int, list[_Line]] = {}  # the latest of each size, which a footnote may have interrupted
    for line in lines:
        open_ones = (latest, by_size.get(round(line.size)) if line.text[0].islower() else None)
        latest = next((own for own in open_ones if own and _goes_on(own, line, pitch)), [])
        if not latest:
            paragraphs.append(latest)
        latest.append(line)
        by_size[round(line.size)] = latest
    for own in paragraphs:
        yield own[0].text + "".join(_space_between(a.text, b.text) + b.text for a, b in pairwise(own))


def _goes_on(paragraph: list[_Line], below: _Line, pitch: float) -> bool:
    above = paragraph[-1]
    is_open = not _FINISHED.search(above.text)
    if abs(above.size - below.size) > _SAME_SIZE * above.size or _BULLET.match(below.text):
        return False
    drop, is_same_page = (above.base - below.base) / above.size, above.page == below.page
    if is_same_page and drop > _PARAGRAPH_GAP * pitch:
        return False
    if is_open and below.text[0].islower():
        return True
    # A line was wrapped if the next word would not have fitted on it.
    if is_same_page and drop > 0:
        room = max(line.right for line in (*paragraph[-2:], below)) - above.right
    else:  # the top of a column
        room = max(line.right - line.left for line in (*paragraph[-2:], below)) - (above.right - above.left)
    word = 2 if _UNSPACED.match(below.text) else len(below.text.split()[0]) + 1
    is_full = (
        room < (word + 2) * _LETTER * above.size and above.right - above.left > _NARROWEST_COLUMN * above.size
    )
    return is_full and (is_open or (is_same_page and drop > 0))


def _space_between(above: str, below: str) -> str:
    is_unspaced = _UNSPACED.match(above[-1]) and _UNSPACED.match(below)
    return "" if is_unspaced or above.endswith(_BREAK) or re.search(r"\S[-–—/]$", above[-2:]) else " "


def _with_whole_words(text: str) -> str:
    """Drops the hyphen at a line's end, unless the rest of the text shows that the word has one."""
    words = set(re.findall(r"[\w-]+", _BROKEN_WORD.sub("", text).lower()))

    def whole(found: re.Match[str]) -> str:
        first, last = found[1].lower(), found[2].lower()
        are_words = first in _FIRST_HALVES or (min(len(first), len(last)) > 2 and {first, last} <= words)
        is_compound = (
            f"{first}-{last}" in words
            or "-" in found[0]
            or are_words
            or (found[2][:1].isupper() and not found[1].isupper())
        )
        return f"{found[1]}-{found[2]}" if is_compound and first + last not in words else found[1] + found[2]

    return _BROKEN_WORD.sub(whole, text).replace(_BREAK, "")

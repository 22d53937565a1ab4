"""A PDF's text as paragraphs. PDFium finds the characters, and their places show how the lines join."""

import ctypes
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise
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
_LATIN_WORD = re.compile("[!-~\xc0-\u024f‘’“”]{2,}")
_FIGURE = re.compile(r"[\d−]")
_UNREADABLE = re.compile("[\0\x01\x03-\x08\x0b\x0c\x0e-\x1f\ue000-\uf8ff\ufffd-\uffff]")
_NUMERAL = r"(?:\d{1,4}|(?=[ivx])x{0,3}(?:i[vx]|v?i{0,3}))"
_PAGE_NUMBER = re.compile(
    rf"(?i)[-–—\[(| ]*(?:(?:p[aá]g\w*|p|seite|sid[ae]|str\w*|стр\w*|第)\.? ?)?{_NUMERAL}"
    r"(?: ?(?:/|[^\W\d]{1,3}) ?\d{1,4})?[-–—\])| 页頁]*"
)
_NUMBERS = re.compile(rf"\d+|\b{_NUMERAL}\b|[\s/]")
_CONTENTS_ENTRY = re.compile(rf"(?:\. ?){{4}}\s*{_NUMERAL}$")
_BULLET = re.compile(r"[•◦▪●■‣∙\ue000-\uf8ff]|\(?\d{1,2}[.)] [A-Z]")
_PROSE_END = re.compile(r"[^\W\d][.。]$")
_DASH = re.compile("[-–*] ")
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
_NARROWEST_SPACE = 0.17
_NARROWEST_COLUMN = 7
_USUAL_PITCH = 1.2  # from one baseline to the next
_PARAGRAPH_GAP = 1.25  # times the document's pitch

_HYPHENATED_LINES = 0.02  # a smaller share ends in a hyphen only where a word has one
_LINES_AT_EDGE = 3
_SLACK = 4  # letters, since a word's width is only estimated
_CHAPTER_NAME = 20  # characters that tell one
_FEWEST_HEADS = 3
_FEWEST_ENTRIES = 3  # of a table of contents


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
    pitch = _pitch(pages)
    text = "\n\n".join(_paragraphs(_body(pages, pitch), pitch))
    text, unreadable = _UNREADABLE.subn("", _with_whole_words(text, sum(map(len, pages))))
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
        for at in _unmarked_gaps(handle, start, line[0], size) if matrix.a > abs(matrix.b) else ():
            letters[at] += " "
        text = "".join(letters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        left, right = sorted((places[0][0].real, places[-1][0].real))
        yield _Line(text.replace("\xad", ""), number, left, right + _LETTER * size, base, size)


def _unmarked_gaps(handle: Any, start: int, line: str, size: float) -> Iterator[int]:
    """Finds the spaces that PDFium misses where a file parts two words by its spacing of letters."""
    box, right = pdfium.FS_RECTF(), 0.0
    for word in _LATIN_WORD.finditer(line):
        for at in range(*word.span()):
            pdfium.FPDFText_GetLooseCharBox(handle, start + at, box)
            if at > word.start() and box.left - right > _NARROWEST_SPACE * size:
                yield at - 1
            right = box.right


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


def _pitch(pages: list[list[_Line]]) -> float:
    """The usual drop from a line to the next within a sentence."""
    pairs = (pair for lines in pages for pair in pairwise(lines) if pair[1].text[0].islower())
    drops = [round((a.base - b.base) / a.size, 1) for a, b in pairs if a.base > b.base]
    return mode(drops or [_USUAL_PITCH])


def _body(pages: list[list[_Line]], pitch: float) -> list[_Line]:
    """Leaves out page numbers, running heads and feet, and the table of contents."""
    edges = {line for lines in pages for line in _set_apart(lines, pitch)}
    signs = Counter(sign for _, sign in {(line.page, sign) for line in edges for sign in _signs(line)})
    furniture = {
        line
        for line in edges
        if _PAGE_NUMBER.fullmatch(line.text) or any(signs[one] > 1 for one in _signs(line))
    }
    levels = defaultdict(list)
    for line in chain(*pages):
        levels[round(line.base)].append(line)
    for level in levels.values():
        found = furniture.intersection(level)
        if len(found) >= max(_FEWEST_HEADS, len(level) / 4) and edges.issuperset(level):
            sizes = {line.size for line in found}  # a head may name its section, and so be unlike any other
            furniture.update(line for line in level if line.size in sizes)
        elif 2 * len(found) < len(level):  # where other pages have their text, a line repeats by chance
            furniture -= found
    return [line for lines in pages for line in _without_contents(lines) if line not in furniture]


def _without_contents(lines: list[_Line]) -> list[_Line]:
    """Chapters and long titles stand among the entries, with no dots of their own."""
    entries = [place for place, line in enumerate(lines) if _CONTENTS_ENTRY.search(line.text[-20:])]
    if len(entries) < _FEWEST_ENTRIES:
        return lines
    is_whole_page = 2 * len(entries) > len(lines)
    inside = range(len(lines)) if is_whole_page else range(entries[0], entries[-1] + 1)
    return [line for place, line in enumerate(lines) if place not in inside or _PROSE_END.search(line.text)]


def _set_apart(lines: list[_Line], pitch: float) -> Iterator[_Line]:
    """Gives the few lines at the top and at the bottom of a page that a gap parts from the rest."""
    ordered = sorted(lines, key=lambda line: line.base)
    for edge in (ordered[: _LINES_AT_EDGE + 1], ordered[::-1][: _LINES_AT_EDGE + 1]):
        gaps = [abs(a.base - b.base) > _PARAGRAPH_GAP * pitch * a.size for a, b in pairwise(edge)]
        yield from edge[: max((count for count, is_gap in enumerate(gaps, 1) if is_gap), default=1)]


def _signs(line: _Line) -> set[tuple[int, str | int]]:
    """What a head shares with those of other pages: its words, or a number that keeps step with the page."""
    wording = line.text if _FINISHED.search(line.text) else _NUMBERS.sub("", line.text)
    wording = line.text[:_CHAPTER_NAME] if line.text.isupper() else wording  # a section's name may follow
    steps = (int(number) - line.page for number in re.findall(r"^\d{1,4}(?= )|(?<= )\d{1,4}$", line.text))
    return {(round(line.base), wording), *((round(line.base), step) for step in steps)}


def _paragraphs(lines: list[_Line], pitch: float) -> Iterator[str]:
    paragraphs: list[list[_Line]] = []
    latest: list[_Line] = []
    by_size: dict[int, list[_Line]] = {}  # the latest of each size, which a footnote may have interrupted
    for line in lines:
        follows_notes = latest and latest[-1].size < line.size and latest[-1].base < line.base
        earlier = by_size.get(round(line.size)) if follows_notes or line.text[0].islower() else None
        latest = next((own for own in (latest, earlier) if own and _goes_on(own, line, pitch)), [])
        if not latest:
            paragraphs.append(latest)
        latest.append(line)
        by_size[round(line.size)] = latest
    for own in paragraphs:
        yield own[0].text + "".join(_space_between(a.text, b.text) + b.text for a, b in pairwise(own))


def _goes_on(paragraph: list[_Line], below: _Line, pitch: float) -> bool:
    above = paragraph[-1]
    is_open = not _FINISHED.search(above.text)
    is_item = _DASH.match(below.text) and (_DASH.match(paragraph[0].text) or not is_open)
    if is_item or _BULLET.match(below.text) or abs(above.size - below.size) > _SAME_SIZE * above.size:
        return False
    drop, is_same_page = (above.base - below.base) / above.size, above.page == below.page
    if is_same_page and drop > _PARAGRAPH_GAP * pitch:
        return False
    if is_open and below.text[0].islower():
        return True
    # A line was wrapped if the next word would not have fitted on it.
    if is_same_page and drop > 0:
        room = max(line.right for line in (*paragraph[-2:], below) if line.left <= above.right) - above.right
    else:  # the top of a column
        room = max(line.right - line.left for line in (*paragraph[-2:], below)) - (above.right - above.left)
    word = 2 if _UNSPACED.match(below.text) else len(below.text.split()[0]) + 1
    is_wide = len(paragraph) > 1 or above.right - above.left > _NARROWEST_COLUMN * above.size
    return (
        is_wide and room < (word + _SLACK) * _LETTER * above.size and (is_open or (is_same_page and drop > 0))
    )


def _space_between(above: str, below: str) -> str:
    is_unspaced = _UNSPACED.match(above[-1]) and _UNSPACED.match(below)
    return (
        "" if is_unspaced or above.endswith(_BREAK) or re.search(r"\S[-–—/]$|https?:$", above[-6:]) else " "
    )


def _with_whole_words(text: str, lines: int) -> str:
    """Drops the hyphen at a line's end, unless the rest of the text shows that the word has one."""
    words = set(re.findall(r"[\w-]+", _BROKEN_WORD.sub("", text).lower()))
    hyphenates = text.count(_BREAK) > _HYPHENATED_LINES * lines

    def whole(found: re.Match[str]) -> str:
        first, last = found[1].lower(), found[2].lower()
        known = [half in words and (len(half) > 2 or not hyphenates) for half in (first, last)]
        are_words = first in _FIRST_HALVES or (all(known) if hyphenates else any(known))
        is_compound = (
            f"{first}-{last}" in words
            or "-" in found[0]
            or are_words
            or (found[2][:1].isupper() and not found[1].isupper())
        )
        return f"{found[1]}-{found[2]}" if is_compound and first + last not in words else found[1] + found[2]

    return _BROKEN_WORD.sub(whole, text).replace(_BREAK, "")

"""Blocks of running text, with hard-wrapped lines kept together, and offsets in composed text (NFC)."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, pairwise

from beamsum.core.inputs import normalized

Span = tuple[int, int]

_RARE_LINE_ENDS = "\r\v\f\x85\u2028\u2029"
_LINE_ENDS = ("\n", "\r\n", "\r")
BULLET = re.compile(r"\s*(?:(?:[-*·–]|#{1,6}|\(?(?:\d{1,2}|[a-z])\)|\d{1,2}\.)\s+|[•▪●◦]\s*)(?=\S)")
_WRAP_WIDTHS = range(36, 133)


def composed(text: str) -> str:
    return text if text.isascii() else normalized("NFC", text)


def offsets_in(source: str, offsets: Iterable[int]) -> list[int]:
    """Where offsets into the composed form of `source` lie in it. Both have one decomposed form."""
    source_ends = list(accumulate(map(_decomposed_length, source)))
    composed_ends = [0, *accumulate(map(_decomposed_length, composed(source)))]
    return [bisect_right(source_ends, composed_ends[offset]) for offset in offsets]


@lru_cache(1 << 14)
def _decomposed_length(character: str) -> int:
    return len(unicodedata.normalize("NFD", character))


def stripped(text: str, span: Span) -> Span:
    """A span without the white space at its ends."""
    piece = text[slice(*span)]
    return span[1] - len(piece.lstrip()), span[0] + len(piece.rstrip())


def blocks(text: str) -> Iterator[Span]:
    """The spans that no sentence crosses."""
    for lines in paragraphs(text):
        start = lines[0][0]
        if len(lines) > 1:
            width = max(end - start for start, end in lines)
            for above, below in pairwise(lines):
                if not _is_wrapped(text[above[0] : above[1]], text[below[0] : below[1]], width):
                    yield start, above[1]
                    start = below[0]
        yield start, lines[-1][1]


def lines_of(text: str) -> Iterator[Span]:
    """The lines that are not blank, without their line ends."""
    for ending in _RARE_LINE_ENDS:
        text = text.replace(ending, "\n")
    start = 0
    for line in text.split("\n"):
        end = start + len(line)
        if line and not line.isspace():
            yield start, end
        start = end + 1


def paragraphs(text: str) -> Iterator[list[Span]]:
    """The lines of each run of lines that has no blank one."""
    lines: list[Span] = []
    for start, end in lines_of(text):
        if lines and _are_apart(text, lines[-1], start):
            yield lines
            lines = []
        lines.append((start, end))
    if lines:
        yield lines


def _are_apart(text: str, above: Span, below: int) -> bool:
    """Whether a blank line parts two lines, and not just those of one sentence, as in text from a PDF."""
    if text[above[1] : below] in _LINE_ENDS:
        return False
    may_go_on = text[below].islower() and above[1] - above[0] in _WRAP_WIDTHS
    return not (may_go_on and text[slice(*above)].rstrip()[-1].isalpha())


def _is_wrapped(above: str, below: str, width: int) -> bool:
    """Whether a line ends only because it ran out of room."""
    first_word = below.split(maxsplit=1)[0]
    is_full = width in _WRAP_WIDTHS and len(above) + len(first_word) >= 0.9 * width
    if BULLET.match(below):
        # "…rose by\n12. Analysts" is a wrapped number, where "Steps:\n1. Open" is a list.
        return is_full and first_word[0].isdigit() and above[-1].isalpha() and not BULLET.match(above)
    is_lower_case = first_word[0].islower() and not first_word[1:2].isupper()  # not "eBay"
    if is_lower_case or above.rstrip().endswith(","):
        return True
    return is_full and not (BULLET.match(above) and not below[0].isspace())

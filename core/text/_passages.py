"""Text that has more in it than prose: speakers' labels, markup, quoted replies.

A genre's `Layout` says which parts of the source are running text. Sentences are then found in those parts
as they read, and traced back to the source:

    source    Thumbly resizes [JPEG](https://jpeg.example) images. It is fast.
    spans     |--------------| |--|                       |------------------|
    reads     Thumbly resizes JPEG images. It is fast.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate

from beamsum.core.text._grades import BOILERPLATE
from beamsum.core.text._layout import Span
from beamsum.core.text._sentences import find_sentences

_LINE_ENDS = str.maketrans("\r\n", "  ")


@dataclass(frozen=True, slots=True)
class Passage:
    """A stretch that no sentence crosses. It reads as its `spans` of the source, put together.

    Attributes:
        grade: That of all its sentences, where the layout knows it. Boilerplate is not split into any.
        wording: How the passage reads, as one sentence, if not as its spans do.
        is_one_block: Whether its line ends mean nothing, as those of subtitles do.
        past_marks: From a place where text meets marks that enclose it, as `**` does, to their other side.
            A sentence that starts or ends at such a place has those marks in its slice of the source.
    """

    spans: list[Span]
    speaker: str | None = None
    grade: int | None = None
    wording: str | None = None
    is_one_block: bool = False
    past_marks: Mapping[int, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Unit:
    """A sentence, or another line: where it is in the source, and how it reads."""

    span: Span
    wording: str
    speaker: str | None
    grade: int | None


def _as_it_is(sentence: str, language: str) -> str:
    return sentence


def _same_grade(sentence: str, words: int, grade: int) -> int:
    return grade


@dataclass(frozen=True)
class Layout:
    """How the text of one genre is read.

    Attributes:
        passages: Finds the running text in the source.
        tidy: Takes from a sentence, given its language, what a reader does not need.
        regrade: Corrects the grade of a tidied sentence, given its number of words.
        has_site_furniture: Whether credits, captions and calls to action are expected, as in news.
        stop_words: English words that say nothing in this genre.
    """

    passages: Callable[[str], Iterable[Passage]]
    tidy: Callable[[str, str], str] = _as_it_is
    regrade: Callable[[str, int, int], int] = _same_grade
    has_site_furniture: bool = False
    stop_words: tuple[str, ...] = ()


def whole_text(text: str) -> list[Passage]:
    return [Passage([(0, len(text))])]


def units_of(text: str, layout: Layout, language: str) -> Iterator[Unit]:
    """Gives the units in reading order. One that tidying leaves empty is left out."""
    for passage in layout.passages(text):
        for span, wording, grade in _split(text, passage, language):
            if tidied := " ".join(layout.tidy(wording, language).split()):
                yield Unit(span, tidied, passage.speaker, grade)


def _split(text: str, passage: Passage, language: str) -> Iterator[tuple[Span, str, int | None]]:
    spans = [(start, end) for start, end in passage.spans if start < end]
    joined = "".join(text[start:end] for start, end in spans)
    if not joined.strip():
        return
    offsets = [0, *accumulate(end - start for start, end in spans)]

    def source_of(offset: int) -> int:
        piece = bisect_right(offsets, offset) - 1
        return spans[piece][0] + offset - offsets[piece]

    if passage.wording or passage.grade == BOILERPLATE:
        found, labels = [(len(joined) - len(joined.lstrip()), len(joined.rstrip()))], set[int]()
    else:
        found, labels = find_sentences(
            joined.translate(_LINE_ENDS) if passage.is_one_block else joined, language
        )
    for index, (start, end) in enumerate(found):
        first, last = source_of(start), source_of(end - 1) + 1
        span = passage.past_marks.get(first, first), passage.past_marks.get(last, last)
        yield span, passage.wording or joined[start:end], BOILERPLATE if index in labels else passage.grade

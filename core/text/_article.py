"""A document after splitting and tokenizing, and the layouts by which a genre finds its running text.

A genre's `Layout` says which parts of the source are running text. Sentences are then found in those parts
as they read, and traced back to the source:

    source    Thumbly resizes [JPEG](https://jpeg.example) images. It is fast.
    spans     |--------------| |--|                       |------------------|
    reads     Thumbly resizes JPEG images. It is fast.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np

from beamsum.core.inputs import BadRecord, clean_text, content_id, iso_date
from beamsum.core.numerics import Ints
from beamsum.core.text._grades import BOILERPLATE, FRAGMENT, SentenceTable, find_junk, grade_sentences
from beamsum.core.text._junk_rules import Junk
from beamsum.core.text._language import AUTO, code_or_auto, detect_language
from beamsum.core.text._lexicon import Lexicon, lexicon_for
from beamsum.core.text._sentences import Span, blocks, composed, find_sentences, stripped
from beamsum.core.text._tokens import CONTENT, terms_of
from beamsum.schemas import Document

NEWS = "news"  # the kind of article that reports

_LINE_ENDS = str.maketrans("\r\n", "  ")

_HAS_WORD = re.compile(r"[^\W_]").search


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
class _Unit:
    """A sentence, or another line: where it is in the source, and how it reads."""

    span: Span
    wording: str
    speaker: str | None
    grade: int | None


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
    tidy: Callable[[str, str], str]
    regrade: Callable[[str, int, int], int]
    has_site_furniture: bool = False
    stop_words: tuple[str, ...] = ()


def _units_of(text: str, passage: Passage, layout: Layout, language: str) -> Iterator[_Unit]:
    """Gives the units in reading order. One that tidying leaves empty is left out."""
    spans = [(start, end) for start, end in passage.spans if start < end]
    joined = "".join(text[start:end] for start, end in spans)
    if not joined.strip():
        return
    offsets = [0, *accumulate(end - start for start, end in spans)]

    def source_of(offset: int) -> int:
        piece = bisect_right(offsets, offset) - 1
        return spans[piece][0] + offset - offsets[piece]

    if passage.wording or passage.grade == BOILERPLATE:
        found, labels = [stripped(joined, (0, len(joined)))], set[int]()
    else:
        lines = joined.translate(_LINE_ENDS) if passage.is_one_block else joined
        found, labels = find_sentences(lines, language)
    for index, (start, end) in enumerate(found):
        first, last = source_of(start), source_of(end - 1) + 1
        span = passage.past_marks.get(first, first), passage.past_marks.get(last, last)
        if tidied := " ".join(layout.tidy(passage.wording or joined[start:end], language).split()):
            yield _Unit(span, tidied, passage.speaker, BOILERPLATE if index in labels else passage.grade)


@dataclass(eq=False)
class Article:
    """`spans`, `words` and `grades` have one entry per sentence.

    So has `units` where a genre's layout has changed how the sentences read. The tokens are of that wording.
    """

    document: Document
    language: str
    stemmer: str
    spans: Ints
    words: Ints
    grades: Ints
    tokens: Ints
    text_replaced: bool = False  # offsets refer to a text that the caller did not give
    duplicate_of: str | None = None
    genre: str = "news"
    units: list[_Unit] | None = None
    stop_words: tuple[str, ...] = ()  # the genre's own, and the speakers' names
    junk: dict[int, Junk] = field(default_factory=dict)  # why sentences are boilerplate, where a rule says
    kind: str | None = None  # which only a digest finds out
    text_start: int = 0  # of the caller's text, if a digest has put the title before it to be quoted

    @property
    def opens_with_title(self) -> bool:
        return self.text_start > 0

    @property
    def lexicon(self) -> Lexicon:
        return lexicon_for(self.language, self.stemmer)

    def sentence(self, index: int) -> str:
        """A sentence as it reads, which in plain prose is as it stands in the text."""
        if self.units:
            return self.units[index].wording
        start, end = self.spans[index].tolist()
        return self.document.text[start:end]

    def sentences(self) -> list[str]:
        if self.units:
            return [each.wording for each in self.units]
        return [self.document.text[start:end] for start, end in self.spans.tolist()]

    def prose(self) -> list[int]:
        """The places of the sentences that are prose, or else of the best that it has."""
        places: list[int] = (self.grades <= max(FRAGMENT, self.grades.min())).nonzero()[0].tolist()
        return places

    def speaker(self, index: int) -> str | None:
        return self.units[index].speaker if self.units else None

    def content_terms(self) -> Ints:
        """Hashes of the stems in text order, without stop words."""
        return _content_terms(self.tokens)

    def title_terms(self) -> Ints:
        return self.terms_in(self.document.title or "")

    def terms_in(self, text: str) -> Ints:
        """The content terms of another text in this article's language."""
        return _content_terms(self.lexicon.tokenize([clean_text(text)]))


def _content_terms(tokens: Ints) -> Ints:
    content: Ints = tokens[tokens & CONTENT != 0]
    return terms_of(content)


class Split(NamedTuple):
    """A document that has been cut into sentences."""

    document: Document
    language: str
    genre: str
    spans: list[Span]
    sentences: list[str]
    labels: set[int]  # the sentences that are datelines or bullets
    is_given: bool  # the caller has cut it
    text_replaced: bool
    layout: Layout | None
    units: list[_Unit]


def split_text(document: Document, language: str, unit: str, genre: str, layout: Layout | None) -> Split:
    """Finds a document's language and sentences in linear time. Without a layout it is plain prose."""
    if not isinstance(document.text, str):
        raise BadRecord("wrong_type", f"the text is {type(document.text).__name__}, not a string")
    spans = _locate(document.sentences, document.text) if document.sentences else None
    text_replaced = bool(document.sentences) and spans is None
    if document.sentences and text_replaced:
        document = replace(document, text="\n".join(document.sentences))
        spans = _locate(document.sentences or [], document.text)
    document = _cleaned(document)
    text, is_given = document.text, spans is not None
    if not _HAS_WORD(" ".join(document.sentences) if document.sentences else text):
        raise BadRecord("empty_text", "the text has no word in it")
    if language == AUTO and document.language:
        language = code_or_auto(document.language)
    if language == AUTO:
        language = detect_language(composed(text))

    labels: set[int] = set()
    units: list[_Unit] = []
    if layout:
        units = [each for part in layout.passages(text) for each in _units_of(text, part, layout, language)]
    if not any(_HAS_WORD(each.wording) for each in units):  # what the layout left out is all there is
        layout, units = None, []
    if units:
        spans = [each.span for each in units]
    elif spans is None and unit == "paragraph":
        spans = [stripped(text, block) for block in blocks(text)]
    elif spans is None:
        spans, labels = find_sentences(text, language)
    sentences = [each.wording for each in units] or [text[start:end] for start, end in spans]
    return Split(document, language, genre, spans, sentences, labels, is_given, text_replaced, layout, units)


def read_articles(splits: list[Split], stemmer: str) -> list[Article]:
    """Tokenizes and grades the sentences of a batch of documents."""
    if not splits:
        return []
    lexicons = [lexicon_for(each.language, stemmer) for each in splits]
    table = SentenceTable([each.sentences for each in splits], lexicons)
    is_all_content = np.array(
        [each.is_given or bool(each.layout and not each.layout.has_site_furniture) for each in splits]
    )
    junk = find_junk(table, is_all_content)
    grades = grade_sentences(table, is_all_content, junk)
    edges = chain.from_iterable(chain.from_iterable([each.spans for each in splits]))
    spans = np.fromiter(edges, np.int64, 2 * len(grades)).reshape(-1, 2)
    rows = pairwise([*table.starts.tolist(), len(grades)])
    places = pairwise([*table.firsts[table.starts].tolist(), len(table.tokens)])
    articles = []
    for split, (start, end), (first, last) in zip(splits, rows, places, strict=True):
        columns = spans[start:end], table.words[start:end], grades[start:end], table.tokens[first:last]
        article = Article(
            split.document, split.language, stemmer, *columns, split.text_replaced, genre=split.genre
        )
        for index in split.labels:
            article.grades[index] = BOILERPLATE
        if split.layout:
            _apply_layout(article, split.layout, split.units)
        articles.append(article)
    for row, reason in junk.items():
        doc = table.doc.item(row)
        articles[doc].junk[row - table.starts.item(doc)] = reason
    return articles


def _apply_layout(article: Article, layout: Layout, units: list[_Unit]) -> None:
    article.grades[:] = [
        layout.regrade(each.wording, count, grade) if each.grade is None else each.grade
        for each, count, grade in zip(units, article.words.tolist(), article.grades.tolist(), strict=True)
    ]
    speakers = sorted({each.speaker for each in units if each.speaker})
    article.units = units
    article.stop_words = (*speakers, *(layout.stop_words if article.language == "en" else ()))


def _cleaned(document: Document) -> Document:
    """Gives it an id, a date in one form, and text that can be written."""
    text, title = clean_text(document.text), document.title and clean_text(document.title)
    published = None if document.published is None else iso_date(document.published)
    if document.id and (text, title, published) == (document.text, document.title, document.published):
        return document
    return replace(document, id=document.id or content_id(text), text=text, title=title, published=published)


def _locate(sentences: list[str], text: str) -> list[Span] | None:
    """Where the caller's sentences stand in the text, if they all do."""
    spans, end = [], 0
    for sentence in sentences:
        start = text.find(sentence, end)
        if start < 0:
            return None
        end = start + len(sentence)
        spans.append((start, end))
    return spans

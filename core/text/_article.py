"""A document after splitting and tokenizing."""

import re
from dataclasses import dataclass, replace

import numpy as np

from beamsum.core.numerics import Ints
from beamsum.core.records import BadRecord, clean_text, content_id, iso_date
from beamsum.core.text._codes import AUTO, code_or_auto
from beamsum.core.text._forms import composed
from beamsum.core.text._languages import detect_language
from beamsum.core.text._layout import Span, blocks
from beamsum.core.text._lexicon import Lexicon, lexicon_for
from beamsum.core.text._passages import Layout, Unit, units_of
from beamsum.core.text._prose import BOILERPLATE, grade_sentences
from beamsum.core.text._sentences import find_sentences
from beamsum.core.text._tokens import CONTENT, COUNTED, END, WORD, terms_of
from beamsum.schemas import Document

_HAS_WORD = re.compile(r"[^\W_]").search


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
    units: list[Unit] | None = None
    stop_words: tuple[str, ...] = ()  # the genre's own, and the speakers' names

    @property
    def lexicon(self) -> Lexicon:
        return lexicon_for(self.language, self.stemmer)

    def sentence(self, index: int) -> str:
        """A sentence as it reads, which in plain prose is as it stands in the text."""
        if self.units:
            return self.units[index].wording
        start, end = self.spans[index].tolist()
        return self.document.text[start:end]

    def speaker(self, index: int) -> str | None:
        return self.units[index].speaker if self.units else None

    def content_terms(self) -> Ints:
        """Hashes of the stems in text order, without stop words."""
        return terms_of(self.tokens[self.tokens & CONTENT != 0])

    def title_terms(self) -> Ints:
        return self.terms_in(self.document.title or "")

    def terms_in(self, text: str) -> Ints:
        """The content terms of another text in this article's language."""
        tokens = self.lexicon.tokenize([clean_text(text)])
        return terms_of(tokens[tokens & CONTENT != 0])


def read_article(
    document: Document, *, language: str, stemmer: str, unit: str, layout: Layout | None = None
) -> Article:
    """Split and tokenize a document, in time linear in its length. Without a layout it is plain prose."""
    if not isinstance(document.text, str):
        raise BadRecord("wrong_type", f"the text is {type(document.text).__name__}, not a string")
    spans = _locate(document.sentences, document.text) if document.sentences else None
    text_replaced = bool(document.sentences) and spans is None
    if document.sentences and text_replaced:
        document = replace(document, text="\n".join(document.sentences))
        spans = _locate(document.sentences or [], document.text)
    text = clean_text(document.text)
    plain = composed(text)
    if language == AUTO and document.language:
        language = code_or_auto(document.language)
    if language == AUTO:
        language = detect_language(plain)

    labels: set[int] = set()
    given = spans is not None
    units = list(units_of(text, layout, language)) if layout else []
    if not any(_HAS_WORD(each.wording) for each in units):  # what the layout left out is all there is
        layout, units = None, []
    if units:
        spans = [each.span for each in units]
    elif spans is None:
        spans, labels = (_paragraphs(text), labels) if unit == "paragraph" else find_sentences(text, language)
    sentences = [each.wording for each in units] or [text[start:end] for start, end in spans]
    tokens = lexicon_for(language, stemmer).tokenize(sentences)
    if not (tokens & WORD).any():
        raise BadRecord("empty_text", "the text has no word in it")
    ends = (tokens == END).nonzero()[0] + 1
    starts = np.concatenate(([0], ends[:-1]))
    words = np.add.reduceat(tokens & COUNTED, starts) // COUNTED
    plain_sentences = sentences if plain == text else list(map(composed, sentences))
    is_all_content = given or bool(layout and not layout.has_site_furniture)
    grades = grade_sentences(plain_sentences, tokens, starts, words, is_all_content)
    for index in labels:
        grades[index] = BOILERPLATE
    if layout:
        grades = [
            layout.regrade(each.wording, count, grade) if each.grade is None else each.grade
            for each, count, grade in zip(units, words.tolist(), grades, strict=True)
        ]

    published = None if document.published is None else iso_date(document.published)
    title = document.title and clean_text(document.title)
    if not document.id or (text, title, published) != (document.text, document.title, document.published):
        document = replace(
            document, id=document.id or content_id(text), text=text, title=title, published=published
        )
    article = Article(
        document, language, stemmer, np.array(spans), words, np.array(grades), tokens, text_replaced
    )
    if layout:
        speakers = sorted({each.speaker for each in units if each.speaker})
        article.units, article.stop_words = (
            units,
            (*speakers, *(layout.stop_words if language == "en" else ())),
        )
    return article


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


def _paragraphs(text: str) -> list[Span]:
    found = [(start, text[start:end]) for start, end in blocks(text)]
    return [(start + len(block) - len(block.lstrip()), start + len(block.rstrip())) for start, block in found]

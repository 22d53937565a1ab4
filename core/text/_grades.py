"""The sentence table, and from it how well each sentence would read in a summary."""

import re
from collections.abc import Callable
from itertools import groupby

import numpy as np
import regex

from beamsum.core.numerics import Bools, Ints
from beamsum.core.text._junk_rules import Junk, reason_among
from beamsum.core.text._language import Language
from beamsum.core.text._lexicon import Lexicon
from beamsum.core.text._sentences import HEBREW_ACRONYM_MARK, composed
from beamsum.core.text._tokens import (
    CAPITAL,
    COUNTED,
    CUE,
    END,
    OPENER,
    PAIRED,
    PERSONAL,
    TENSED,
    WORD,
    terms_of,
)

# From best to worst.
STANDS_ALONE = 0
DEPENDENT = 1  # reads well only after the sentence before it
FRAGMENT = 2
HEADING = 3  # any line that is not a sentence
BOILERPLATE = 4

_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…;][\p{Pe}\p{Pf}\p{Pi}\"'*_~\s]*$")
_CITATION_END = re.compile(r"\.\s?(?:\[\w+\])+$")
_QUESTION_MARKS = ("?", "？", "؟")
_OPEN_SINGLE_QUOTE = re.compile(r"[:,] ['‘][A-Z]")
_CLOSING_SINGLE_QUOTE = re.compile(r"['’](?!\w)")
_ELLIPSES = ("...", "…")
_FEWEST_WORDS = 7


class SentenceTable:
    """What the rules ask of each sentence in a batch, in which each document has at least one.

    Attributes:
        texts: Each sentence, composed (NFC).
        lexicons: Each sentence's.
        doc: Each sentence's document, and `starts` each document's first sentence.
        tokens: Of all sentences, and `firsts` the place of each sentence's first.
        flags: Those that any token of each sentence has.
        words: Each sentence's count.
    """

    def __init__(self, documents: list[list[str]], lexicons: list[Lexicon]) -> None:
        sizes = np.array(list(map(len, documents)))
        self.doc, self.starts = np.arange(len(sizes)).repeat(sizes), sizes.cumsum() - sizes
        self.texts = [text if text.isascii() else composed(text) for own in documents for text in own]
        self.lexicons = [lexicon for lexicon, own in zip(lexicons, documents, strict=True) for _ in own]
        alike = groupby(zip(lexicons, documents, strict=True), key=lambda pair: pair[0])
        self.tokens = np.concatenate(
            [lexicon.tokenize([text for _, own in pairs for text in own]) for lexicon, pairs in alike]
        )
        self.lasts = (self.tokens == END).nonzero()[0]
        self.firsts = np.concatenate(([0], self.lasts[:-1] + 1))
        self._first_tokens = self.tokens[self.firsts]
        self.flags = np.bitwise_or.reduceat(self.tokens, self.firsts)
        self.words = np.add.reduceat(self.tokens & COUNTED, self.firsts) // COUNTED

    def has(self, flags: int) -> Bools:
        """Says which sentences have a token with any of these flags."""
        has: Bools = self.flags & flags != 0
        return has

    def opens_with(self, flags: int) -> Bools:
        """Says the same of each sentence's first token."""
        opens: Bools = self._first_tokens & flags != 0
        return opens

    def matching(self, rule: Callable[[str, Language], object], among: Bools) -> Bools:
        """Says which of some sentences meet a rule. Patterns are slow, so flags should choose few."""
        found = among.copy()
        if rows := among.nonzero()[0].tolist():
            texts, lexicons = self.texts, self.lexicons
            found[among] = [bool(rule(texts[row], lexicons[row].language)) for row in rows]
        return found

    def in_document(self, values: Bools | Ints) -> Ints:
        """Gives each sentence the sum of its document's values."""
        totals: Ints = np.add.reduceat(values, self.starts, dtype=np.int64)[self.doc]
        return totals


def find_junk(table: SentenceTable, is_all_content: Bools) -> dict[int, Junk]:
    """Gives the rows that are surely junk, with the reason. A document that `is_all_content` has none."""
    junk: dict[int, Junk] = {}
    is_exempt: list[bool] = is_all_content[table.doc].tolist()
    places = (table.tokens & CUE != 0).nonzero()[0]
    cues = zip(
        table.lasts.searchsorted(places).tolist(), terms_of(table.tokens[places]).tolist(), strict=True
    )
    for row, cue in dict.fromkeys(cues):
        if not (is_exempt[row] or row in junk):
            rules = table.lexicons[row].junk_rules.get(cue, [])
            if reason := reason_among(rules, table.texts[row]):
                junk[row] = reason
    return junk


def grade_sentences(table: SentenceTable, is_all_content: Bools, junk: dict[int, Junk]) -> Ints:
    """Gives each sentence a grade. A document that `is_all_content` does not report.

    A rule about full stops, tense, capitals or length holds only where the document follows it.
    """
    is_text, is_tensed = table.has(WORD), table.has(TENSED)
    is_text[list(junk)] = False
    size = table.in_document(np.ones_like(is_text))
    reports = ~is_all_content[table.doc] & (
        4 * table.in_document(is_tensed & is_text) > 3 * table.in_document(is_text)
    )
    # Most sentences open and close so plainly that no rule about their marks can apply.
    has_plain_end = np.array([text[-1:] == "." and text[-2:-1].islower() for text in table.texts])
    has_odd_marks = ~(has_plain_end & table.opens_with(CAPITAL))

    grades = np.where(_lean(table, has_odd_marks, reports, size), DEPENDENT, STANDS_ALONE)
    grades[_are_fragments(table, has_odd_marks, size)] = FRAGMENT
    is_unfinished = table.matching(_is_unfinished, ~has_plain_end)
    is_punctuated = 10 * table.in_document(table.words * ~is_unfinished) > table.in_document(table.words)
    grades[is_unfinished & is_punctuated] = HEADING
    has_no_tense = reports & ~is_tensed & is_text  # as a caption has none
    grades[table.matching(lambda text, language: language.scene.search(text), has_no_tense)] = HEADING
    grades[table.matching(_has_caption_date, reports & is_tensed & ~has_plain_end)] = HEADING
    for row, reason in junk.items():
        if reason is Junk.PICTURE_CREDIT and reports[row] and row > table.starts[table.doc[row]]:
            grades[row - 1] = grades[row - 1] if is_tensed[row - 1] else HEADING  # its caption
    grades[~is_text] = BOILERPLATE
    return grades


def _are_fragments(table: SentenceTable, has_odd_marks: Bools, size: Ints) -> Bools:
    has_capital = table.opens_with(CAPITAL)
    is_capitalized = 2 * table.in_document(has_capital) > size
    is_shouted = (
        4 * table.in_document(table.matching(lambda text, _: text.isupper(), has_odd_marks)) > 3 * size
    )
    are_fragments: Bools = (
        _are_too_short(table, size)
        | table.matching(lambda text, _: text[:2].islower(), is_capitalized & ~has_capital)
        | table.matching(
            lambda text, _: text.startswith(_ELLIPSES) or text.endswith(_ELLIPSES), has_odd_marks
        )
        | table.matching(lambda text, _: text.isupper() and text.isascii(), has_odd_marks & ~is_shouted)
        | table.matching(_is_incomplete, table.has(PAIRED))
    )
    return are_fragments


def _are_too_short(table: SentenceTable, size: Ints) -> Bools:
    """Says which have few words, and under half as many as their document's median."""
    words = table.words
    are_short: Bools = words < _FEWEST_WORDS
    if np.count_nonzero(are_short):
        medians = words[np.lexsort((words, table.doc))][table.starts[table.doc] + (size - 1) // 2]
        are_short &= words < medians // 2
    return are_short


def _lean(table: SentenceTable, has_odd_marks: Bools, reports: Bools, size: Ints) -> Bools:
    """Amid reporting, one with no such verb, or in the first person, is an aside or a quotation."""
    is_minor = reports & ((np.arange(len(size)) > table.starts[table.doc]) | (table.words < _FEWEST_WORDS))
    is_personal = table.flags & (PERSONAL | PAIRED) == PERSONAL
    leans: Bools = (
        table.opens_with(OPENER)
        | table.matching(lambda text, _: text[-1:] in _QUESTION_MARKS, has_odd_marks)
        | (is_minor & ~table.has(TENSED))
        | table.matching(lambda text, _: text[-1:] == "!", is_minor & has_odd_marks)
        | (reports & is_personal & (4 * table.in_document(is_personal) <= size))
    )
    return leans | table.matching(lambda text, language: language.leaning_phrase.match(text), ~leans)


def with_full_stop(sentence: str, language: Language) -> str:
    """A title or a teaser, so that another sentence can follow it."""
    return sentence + language.full_stop if _is_unfinished(sentence, language) else sentence


def _is_unfinished(text: str, language: Language) -> bool:
    return not (text[-1:] == "." or _SENTENCE_END.search(text[-8:]) or _CITATION_END.search(text[-20:]))


def _has_caption_date(text: str, language: Language) -> bool:
    """A caption tacks its date on, where a report says "on Monday, May 4, 2031."."""
    ending = text[-45:]
    is_dated = text[-2:-1].isdigit() and language.caption_date.search(ending)
    return bool(is_dated) and not language.reported_date.search(ending)


def _is_incomplete(text: str, language: Language) -> bool:
    """Whether it holds part of a quotation or of an aside, or is an aside."""
    if text[0] in "([" or text.count("(") != text.count(")"):
        return True
    quotes = text.count('"') + text.count("``") + text.count("''")
    if not text.isascii():
        quotes -= len(HEBREW_ACRONYM_MARK.findall(text))
        quotes += sum(map(text.count, "“”„«»「」"))
    if quotes % 2 == 1:
        return True
    has_single = " '" in text or " ‘" in text
    return has_single and bool(_OPEN_SINGLE_QUOTE.search(_CLOSING_SINGLE_QUOTE.split(text)[-1]))

"""How well each sentence would read in a summary."""

import re

import numpy as np
import regex

from beamsum.core.numerics import Bools, Ints
from beamsum.core.text._boilerplate import LONGEST_BYLINE, is_boilerplate, is_byline
from beamsum.core.text._repairs import HEBREW_ACRONYM_MARK
from beamsum.core.text._table import SentenceTable
from beamsum.core.text._tokens import CAPITAL, CUE, OPENER, OPENING_CUE, PAIRED, PERSONAL, TENSED, WORD

# From best to worst.
STANDS_ALONE = 0
DEPENDENT = 1  # reads well only after the sentence before it
FRAGMENT = 2
HEADING = 3  # any line that is not a sentence
BOILERPLATE = 4

_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…;][\p{Pe}\p{Pf}\p{Pi}\"'*_~\s]*$")
_CITATION_END = re.compile(r"\.\s?(?:\[\w+\])+$")
_QUESTION_MARKS = ("?", "？", "؟")
_LEANING_PHRASE = re.compile(
    r"(?:In (?:addition|fact|other words|response|contrast|turn|that|this)|For (?:example|instance|that|this)"
    r"|As a result|At the same time|On the other hand|Even so|Since then|After (?:that|all)|Of course|If so"
    r"|The (?:latter|former,|other|same|move)|(?:Some|Many|Most|All|None|One) of (?:them|these|those)|Asked"
    r"|In (?:exchange|return)|Turns out|Before(?=,)"
    r"|(?:On|In|At|By|For|Last|Once|When|If|After|Before|Since|Now|Today|Yesterday)(?:,? \w+){0,2},? "
    r"(?:he|she|it|they|we|I))\b"
)
_SCENE = re.compile(
    r" (?:during|near|outside|after|following|ahead of|as (?:he|she|they)|at the|in front of) "
)
_FULL_DATE = re.compile(r"(?:\b[A-Z][a-z]+\.? \d\d?,|\b\d\d? [A-Z][a-z]+) \d{4}\.$")
# A caption tacks its date on, where a report says "on Monday, May 4, 2031."
_CAPTION_DATE = re.compile(r"(?:day|[A-Z][a-z]+\.?), [A-Z][a-z]+\.? \d\d?, \d{4}\.$")
_REPORTED_DATE = re.compile(r"\b(?:on|by|for|from|since|to|until|is|was) \w+\.?, \w+\.? \d\d?, \d{4}\.$")
_CREDIT = re.compile(r"photo|image|credit", re.IGNORECASE)
_OPEN_SINGLE_QUOTE = re.compile(r"[:,] ['‘][A-Z]")
_CLOSING_SINGLE_QUOTE = re.compile(r"['’](?!\w)")
_ELLIPSES = ("...", "…")
_FEWEST_WORDS = 7
_OPENING_TOKENS = 4


def grade_sentences(table: SentenceTable, is_all_content: Bools) -> Ints:
    """Gives each sentence a grade. A document that `is_all_content` has no boilerplate, and does not report.

    A rule about full stops, tense, capitals or length holds only where the document follows it.
    """
    everywhere, may_be_junk = np.ones(len(table.doc), dtype=bool), ~is_all_content[table.doc]
    size, is_tensed = table.in_document(everywhere), table.has(TENSED)
    has_cue = table.has(CUE) | table.has_early(OPENING_CUE, _OPENING_TOKENS)
    reports = may_be_junk & (4 * table.in_document(is_tensed & ~has_cue) > 3 * table.in_document(~has_cue))
    # Most sentences open and close so plainly that no rule about their marks can apply.
    has_plain_end = np.array([text[-1:] == "." and text[-2:-1].islower() for text in table.texts])
    has_odd_marks = ~(has_plain_end & table.opens_with(CAPITAL))

    grades = np.where(_lean(table, has_odd_marks, reports, size), DEPENDENT, STANDS_ALONE)
    grades[_are_fragments(table, has_odd_marks, size)] = FRAGMENT
    is_unfinished = table.matching(_is_unfinished, ~has_plain_end)
    is_punctuated = 10 * table.in_document(table.words * ~is_unfinished) > table.in_document(table.words)
    grades[is_unfinished & is_punctuated] = HEADING
    grades[table.matching(_is_scene, reports & ~is_tensed)] = HEADING
    grades[table.matching(_has_caption_date, reports & is_tensed & ~has_plain_end)] = HEADING

    is_junk = ~table.has(WORD) | table.matching(is_boilerplate, may_be_junk & has_cue)
    is_junk |= table.matching(is_byline, may_be_junk & (table.words <= LONGEST_BYLINE))
    is_credit = table.matching(_CREDIT.search, is_junk & reports)
    grades[:-1][is_credit[1:] & ~is_tensed[:-1] & (table.doc[1:] == table.doc[:-1])] = HEADING  # its caption
    grades[is_junk] = BOILERPLATE
    return grades


def _are_fragments(table: SentenceTable, has_odd_marks: Bools, size: Ints) -> Bools:
    has_capital = table.opens_with(CAPITAL)
    is_capitalized = 2 * table.in_document(has_capital) > size
    is_shouted = 4 * table.in_document(table.matching(str.isupper, has_odd_marks)) > 3 * size
    are_fragments: Bools = (
        _are_too_short(table, size)
        | table.matching(lambda text: text[:2].islower(), is_capitalized & ~has_capital)
        | table.matching(lambda text: text.startswith(_ELLIPSES) or text.endswith(_ELLIPSES), has_odd_marks)
        | table.matching(lambda text: text.isupper() and text.isascii(), has_odd_marks & ~is_shouted)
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
        | table.matching(lambda text: text[-1:] in _QUESTION_MARKS, has_odd_marks)
        | (is_minor & ~table.has(TENSED))
        | table.matching(lambda text: text[-1:] == "!", is_minor & has_odd_marks)
        | (reports & is_personal & (4 * table.in_document(is_personal) <= size))
    )
    return leans | table.matching(_LEANING_PHRASE.match, ~leans)


def _is_unfinished(text: str) -> bool:
    return not (text[-1:] == "." or _SENTENCE_END.search(text[-8:]) or _CITATION_END.search(text[-20:]))


def _is_scene(text: str) -> bool:
    """Whether a sentence in the bare present tense is a caption."""
    return bool(_SCENE.search(text) or _FULL_DATE.search(text[-25:]))


def _has_caption_date(text: str) -> bool:
    ending = text[-45:]
    return text[-2:-1].isdigit() and bool(_CAPTION_DATE.search(ending)) and not _REPORTED_DATE.search(ending)


def _is_incomplete(text: str) -> bool:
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

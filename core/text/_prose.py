"""How well each sentence would read in a summary."""

import re
from dataclasses import dataclass
from itertools import compress

import numpy as np
import regex

from beamsum.core.numerics import Ints
from beamsum.core.text._boilerplate import is_boilerplate, is_byline
from beamsum.core.text._repairs import HEBREW_ACRONYM_MARK
from beamsum.core.text._tokens import CAPITAL, CUE, OPENER, PAIRED, PERSONAL, TENSED, WORD

# From best to worst.
STANDS_ALONE = 0
DEPENDENT = 1  # reads well only after the sentence before it
FRAGMENT = 2
HEADING = 3  # any line that is not a sentence
BOILERPLATE = 4

_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…;][\p{Pe}\p{Pf}\p{Pi}\"'*_~\s]*$")
_CITATION_END = re.compile(r"\.\s?(?:\[\w+\])+$")
_OPENING_QUOTES = "\"“‘'`«„「『—–-"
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


@dataclass(slots=True)
class _Style:
    """A rule about full stops, tense, capitals or length holds only where the document follows it."""

    punctuated: bool
    reports: bool
    impersonal: bool
    capitalized: bool
    shouted: bool
    fewest_words: int


def grade_sentences(sentences: list[str], tokens: Ints, starts: Ints, words: Ints, given: bool) -> list[int]:
    """A grade for each sentence. Sentences that the caller gave are never taken for boilerplate."""
    flags = np.bitwise_or.reduceat(tokens, starts).tolist()
    firsts, lengths = tokens[starts].tolist(), words.tolist()
    finished = [text[-1:] == "." or _is_finished(text) for text in sentences]
    plain = [flag for flag in flags if not flag & CUE]
    style = _Style(
        punctuated=10 * sum(compress(lengths, finished)) > sum(lengths),
        reports=not given and 4 * len([flag for flag in plain if flag & TENSED]) > 3 * len(plain),
        impersonal=4 * len([flag for flag in flags if flag & (PERSONAL | PAIRED) == PERSONAL]) <= len(flags),
        capitalized=2 * len([token for token in firsts if token & CAPITAL]) > len(flags),
        shouted=4 * sum(map(str.isupper, sentences)) > 3 * len(flags),
        fewest_words=min(_FEWEST_WORDS, sorted(lengths)[(len(lengths) - 1) // 2] // 2),
    )
    grades: list[int] = []
    for text, flag, first, length, ends in zip(sentences, flags, firsts, lengths, finished, strict=True):
        if _is_ordinary(text, flag, first) and length >= _FEWEST_WORDS:  # as most are
            grades.append(STANDS_ALONE)
        elif not flag & WORD or (not given and ((flag & CUE and is_boilerplate(text)) or is_byline(text))):
            if style.reports and grades and not flags[len(grades) - 1] & TENSED and _CREDIT.search(text):
                grades[-1] = max(grades[-1], HEADING)  # its caption
            grades.append(BOILERPLATE)
        elif (style.punctuated and not ends) or (style.reports and _is_caption(text, flag)):
            grades.append(HEADING)
        elif _is_fragment(text, flag, first, length, style):
            grades.append(FRAGMENT)
        else:
            grades.append(
                DEPENDENT
                if _leans(text, flag, first, style, bool(grades) or length < _FEWEST_WORDS)
                else STANDS_ALONE
            )
    return grades


def _is_ordinary(text: str, flags: int, first: int) -> bool:
    """No other rule applies to such a sentence, in any style."""
    return (
        flags & (TENSED | PAIRED | CUE | PERSONAL) == TENSED
        and first & (CAPITAL | OPENER) == CAPITAL
        and text[-1] == "."
        and text[-2].islower()
        and not _LEANING_PHRASE.match(text)
    )


def _is_fragment(text: str, flags: int, first: int, length: int, style: _Style) -> bool:
    return bool(
        length < style.fewest_words
        or (style.capitalized and not first & CAPITAL and text[:2].islower())
        or text.startswith(_ELLIPSES)
        or text.endswith(_ELLIPSES)
        or (not style.shouted and text.isupper() and text.isascii())
        or (flags & PAIRED and _is_incomplete(text))
    )


def _leans(text: str, flags: int, first: int, style: _Style, minor: bool) -> bool:
    """Amid reporting, one with no such verb, or in the first person, is an aside or a quotation."""
    return bool(
        first & OPENER
        or text[0] in _OPENING_QUOTES
        or text[-1] in "?？؟"
        or (style.reports and minor and (not flags & TENSED or text[-1] == "!"))
        or (style.reports and style.impersonal and flags & (PERSONAL | PAIRED) == PERSONAL)
        or _LEANING_PHRASE.match(text)
    )


def _is_finished(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-8:]) or _CITATION_END.search(text[-20:]))


def _is_caption(text: str, flags: int) -> bool:
    """Amid reporting: a scene in the bare present tense, or one that closes on a full date."""
    if not flags & TENSED:
        return bool(_SCENE.search(text) or _FULL_DATE.search(text[-25:]))
    return (
        text[-2:-1].isdigit()
        and bool(_CAPTION_DATE.search(text[-45:]))
        and not _REPORTED_DATE.search(text[-45:])
    )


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

"""Sentence boundaries: sentencex's, within each block of running text, with its known faults repaired."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, chain, pairwise

import regex
import sentencex

from beamsum.core.inputs import normalized
from beamsum.core.text._heads import sure_dateline
from beamsum.core.text._language import ENGLISH, Language, fold_word, language_for

Span = tuple[int, int]

# Blocks of running text, with hard-wrapped lines kept together, and offsets in composed text (NFC).

_RARE_LINE_ENDS = "\r\v\f\x85\u2028\u2029"
_LINE_ENDS = ("\n", "\r\n", "\r")
_BULLET = re.compile(r"\s*(?:(?:[-*·–]|#{1,6}|\(?(?:\d{1,2}|[a-z])\)|\d{1,2}\.)\s+|[•▪●◦]\s*)(?=\S)")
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
    if _BULLET.match(below):
        # "…rose by\n12. Analysts" is a wrapped number, where "Steps:\n1. Open" is a list.
        return is_full and first_word[0].isdigit() and above[-1].isalpha() and not _BULLET.match(above)
    is_lower_case = first_word[0].islower() and not first_word[1:2].isupper()  # not "eBay"
    if is_lower_case or above.rstrip().endswith(","):
        return True
    return is_full and not (_BULLET.match(above) and not below[0].isspace())


# The sentences within a block.

_MASK = "_"
_QUOTES_AND_BRACKETS = str.maketrans(dict.fromkeys("\"'`“”‘’„«»‹›「」『』()[]（）", _MASK))

_OPENER = r"(?<![\w'`])['‘`](?![\s'`])"
_ELIDED = r"\d0s|\d\d(?![\w%])|(?i:em|n|s|t|tis|twas|till?|cause|bout)\b"  # '90s, 'em, 's ochtends
_INSIDE = rf"(?:(?!{_OPENER}).)*?"
_CLOSER = r"(?:[.,!?…]['’]|['’][.,;:!?])(?!\w)"
_BARE_CLOSER = r"(?<![s\s]|in)['’](?!\w)"  # but not the singers' or rockin'
_QUOTATION_OR_STRAY = regex.compile(
    rf"""{_OPENER}(?!{_ELIDED})(?:\p{{Lu}}{_INSIDE}(?:{_CLOSER}|{_BARE_CLOSER})|{_INSIDE}{_CLOSER})
       | ``|''|(?<!\d)"[^"]*"|‚[^‚‘]*‘
       | (?P<stray>{_OPENER}|(?<=\d)")""",
    regex.VERBOSE,
)
_MAY_HAVE_STRAY = re.compile(r"""['‘`"](?:(?<![\w'`].)(?<!")\w|(?<=\d"))""").search

_STOP_BEFORE_WORD = re.compile(
    r"""\.\s+["“‘'`«„¿¡]{0,2}(?=(?P<first>[^\W\d_a-z][^\W\d_]*)(?P<then>.{0,3}))"""
)
_LONGEST_ABBREVIATION = 6
_SHORT_WORD = re.compile(rf"(?<![\w./])[^\W\d_]{{2,{_LONGEST_ABBREVIATION}}}$")
_ROMAN_NUMERAL = re.compile(r"[IVX]+")
_LOWER_CASE_WORD = regex.compile(r"(?:,? |['’])\p{Ll}")

_LONGEST_SENTENCE = 1200
HEBREW_ACRONYM_MARK = re.compile('(?<=[א-ת])"(?=[א-ת]{1,2}(?![א-ת]))')  # typed as a quotation mark
# Most boundaries are like this, and need no closer look.
_PLAIN_BOUNDARY = re.compile(r"""[a-z ]{3}[a-z]{3}\.["']{0,2} [A-Z`"]\Z""").search
_DOTTED = regex.compile(
    r"(?:^|[^\p{L}])(?:\p{L}\p{M}*\.){2,}$|(?:^|[\s(-])[\p{Lu}\p{Arabic}\p{Hebrew}]\p{M}*\.$"
)
_NO_SPACE_AFTER_STOP = regex.compile(
    r"(?:[\p{Ll}\p{M}]{2}|\d|[)\"”])[.!?][\"”]?\0[\"“]?(?:\p{Lu}\p{M}*\p{Ll}|[AI] |\p{Lu}{2,4} )"
)
_CITATION = regex.compile(r"(?P<word>\p{L}*)\. ?(?:\[[\w ,;–-]+\])+$")
_NUMBER = re.compile(r"[(\[]?[A-Z]?\d")
_YEAR = re.compile(r"\d{4}\b")
_DAY_AND_MONTH = regex.compile(r"\b\d\d?(?:\.|er)? (?:de )?\p{L}{3,5}\.$")
_ENGLISH_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}"
_AFTER_WEEKDAY = regex.compile(rf"\d|{_ENGLISH_MONTH}\.? \d|[-–—&/] ?(?P<day>\p{{L}}+)")

_MARKS = re.compile(r"(?<![*_~])(?:(?<=\S)[*_~]{1,5}|[*_~]{1,5}(?=\S))(?![*_~])")

_WINDOW = 3000  # sentencex is quadratic in a paragraph's length
_LONGEST_QUOTATION = 320  # a shorter one stays whole, with its speaker
_PIECE_OF_RUN_ON = re.compile(r".{200,400}?[;,:，；、](?=\s|[^\x00-\xff])|.{1,400}(?!\S)|.{1,400}", re.DOTALL)
# Thai has no full stop: a space ends a clause or a sentence.
_THAI_SENTENCE = re.compile(r".{60,}?[ก-ๅ็-๎]\s+(?=[ก-ฮเ-ไ])(?!และ|หรือ|ซึ่ง|ที่|ว่า|เพื่อ)(?=.{25})|.+", re.DOTALL)
_INNER_STOP = re.compile(r"[.?!]\W{0,3}\s+[^\sa-z]").search
_CLOSERS = re.compile(r"[\"'”’»」』)\]）]*\s*")


def _without_final_words(piece: str, language: str) -> str:
    """Hides words that end a sentence, though sentencex knows an abbreviation of the same spelling."""
    for stop in _STOP_BEFORE_WORD.finditer(piece):
        end = stop.start()
        word = _SHORT_WORD.search(piece, max(end - _LONGEST_ABBREVIATION, 0), end)
        if word and _ends_sentence(word[0], stop["first"], stop["then"], language_for(language)):
            piece = piece[: word.start()] + _MASK * len(word[0]) + piece[end:]
    return piece


def _ends_sentence(word: str, first: str, then: str, language: Language) -> bool:
    """Judges the stop between `word` and the word `first`, after which `then` comes."""
    is_reference = then[:1].isdigit()  # "Fig. S1"
    if word in language.titles or word in language.introducing or not first[0].isupper() or is_reference:
        return False
    goes_on_as_prose = bool(_LOWER_CASE_WORD.match(then))
    if len(first) == 1 or _ROMAN_NUMERAL.fullmatch(first):
        if len(first) > 1 or not goes_on_as_prose:  # "Art. IV", but "voted no. A crowd"
            return False
    elif word.isupper() and first.isupper():  # "EE. UU.", or text in capitals
        return False
    if word.isupper():  # an acronym
        is_title = word in language.shouted_titles or word in map(str.upper, language.titles)
        return not is_title and not _ROMAN_NUMERAL.fullmatch(word)
    stop_words = language.stop_words
    if word in language.final_words or word in stop_words:
        return True
    # A function word opens a sentence, unless it opens a name, as in "dhr. De Vries".
    return word.islower() and first.lower() in stop_words and goes_on_as_prose


def _rejoined(pieces: list[str], language: Language) -> list[str]:
    sentences = pieces[:1]
    for piece in pieces[1:]:
        sentence = sentences[-1]
        if _PLAIN_BOUNDARY(sentence[-10:] + piece[0]):
            sentences.append(piece)
            continue
        if sentence.endswith(" '") and piece[0].isupper():  # it opens a quotation that is never closed
            sentence, piece = sentence[:-1], "'" + piece
        is_apart = len(sentence) > _LONGEST_SENTENCE or not _runs_on(sentence, piece, language)
        sentences[-1:] = (sentence, piece) if is_apart else (sentence + piece,)
    return sentences


def _runs_on(before: str, after: str, language: Language) -> bool:
    ending, opening = before[-40:].rstrip(), after[:40].lstrip()
    if not ending or not opening or opening[0] in ",;:.!?)]":
        return True
    if ending[-1] == "]":
        return _goes_on_after_citation(ending, opening, language)
    if ending[-1] not in ".!?\"”’')":
        return False
    if not before[-1].isspace() and not after[0].isspace():
        cased = opening[0].isupper() or opening[0].islower() or opening[0].isdigit() or opening[0] == "-"
        return cased and not _NO_SPACE_AFTER_STOP.search(f"{ending[-6:]}\0{opening[:6]}")
    last_word = ending.rsplit(maxsplit=1)[-1]
    is_plain = last_word[:-1].isalpha() and last_word.islower() and last_word[-1] == "."
    if opening[0].islower():
        # After a plain word, lower case may be the writer's style. Other languages abbreviate more.
        return not (is_plain and (language is ENGLISH or before.lstrip()[0].islower()))
    if ending[-1] != ".":
        return False
    word = last_word[:-1].lstrip("([\"“‘'`")
    if word in language.titles or _opens_date(word, ending, opening, language):
        return True
    if word == "al" and opening[0] in "([":  # "et al. (Vale, 2031)"
        return True
    if word.lower() in language.numbering and _NUMBER.match(opening):  # "Eq. (3)", "Figs. 2 and 3"
        return True
    if language is not ENGLISH and opening[0].isdigit() and is_plain and len(last_word) <= 4:
        return True
    is_ordinal = language.has_dotted_ordinals and len(last_word) <= 3 and last_word[:-1].isdigit()
    if is_ordinal or ((len(last_word) < 4 or "." in last_word[:-1]) and _DOTTED.search(ending)):
        return opening[0].isalnum() and not _starts_sentence(opening, language)
    return False


def _goes_on_after_citation(ending: str, opening: str, language: Language) -> bool:
    """sentencex cuts after any stop with a number in square brackets, as if that were a footnote."""
    cited = _CITATION.search(ending)
    if cited and cited["word"].lower() in language.numbering and not _starts_sentence(opening, language):
        return True
    return bool(cited) and opening[0].islower()


def _opens_date(word: str, ending: str, opening: str, language: Language) -> bool:
    """As in "Sun. Mar. 1", "Mon. - Fri." and "3 févr. 2031"."""
    if language is not ENGLISH and _YEAR.match(opening) and _DAY_AND_MONTH.search(ending):
        return True
    weekdays, day = language.short_weekdays, word.rpartition("-")[2]
    if day.lower() not in weekdays:
        return False
    if language is ENGLISH and (day.islower() or ending.lower().endswith("the sun.")):  # "There they sat."
        return False
    rest = _AFTER_WEEKDAY.match(opening)
    return rest is not None and (not rest["day"] or rest["day"].lower() in weekdays)


def _starts_sentence(opening: str, language: Language) -> bool:
    word, starters = opening.split(maxsplit=1)[0].rstrip(","), language.sentence_starters
    return word in starters if starters else fold_word(word) in language.stop_words


def _may_have_emphasis(text: str) -> bool:
    """A lone "_" between spaces is a dash."""
    return "*" in text or "~" in text or ("_" in text and text.count("_") > text.count(" _ "))


def _split_around_emphasis(block: str, language: str) -> list[str]:
    """Cuts a block where the same block without its marks is cut."""
    if not _may_have_emphasis(block):
        return _split(block, language)
    between = _MARKS.split(block)
    plain = "".join(between)
    places = list(accumulate(map(len, between[:-1])))  # of each run of marks, in the plain text
    removed = [0, *accumulate(map(len, _MARKS.findall(block)))]  # before each run
    cuts = []
    for cut in list(accumulate(map(len, _split(plain, language))))[:-1]:
        runs = bisect_left(places, cut)
        # With no space to show its side, as in Chinese, every second run closes the sentence before it.
        if places[runs : runs + 1] == [cut] and not plain[cut - 1].isspace() and runs % 2:
            runs += 1
        cuts.append(cut + removed[runs])
    return [block[start:end] for start, end in pairwise([0, *cuts, len(block)])]


def find_sentences(text: str, language: str) -> tuple[list[Span], set[int]]:
    """Gives what `split_sentences` finds in the composed form of a text, as spans of the text itself."""
    plain = composed(text)
    spans, labels = split_sentences(plain, language)
    if plain != text:
        edges = offsets_in(text, chain.from_iterable(spans))
        spans = list(zip(edges[::2], edges[1::2], strict=True))
    return spans, labels


def split_sentences(text: str, language: str) -> tuple[list[Span], set[int]]:
    """Spans that cover every character but white space, and which of them are datelines or list bullets."""
    spans: list[Span] = []
    labels: set[int] = set()
    split = _split_around_emphasis if _may_have_emphasis(text) else _split
    for start, end in blocks(text):
        label = _BULLET.match(text, start, end) or sure_dateline(text, start, end)
        if label:
            labels.add(len(spans))
            spans.append(stripped(text, label.span()))
            start = label.end()
        block = text[start:end].replace("\n", " ").replace("\r", " ")
        if language == "he":
            block = HEBREW_ACRONYM_MARK.sub("״", block)
        for sentence in split(block, language):
            end = start + len(sentence)
            if trimmed := sentence.lstrip():
                spans.append((end - len(trimmed), start + len(sentence.rstrip())))
            start = end
    return spans, labels


def _split(block: str, language: str) -> list[str]:
    if len(block) <= _LONGEST_QUOTATION and block.isascii() and not _has_inner_mark(block):
        return [block]  # as many paragraphs of news are
    pieces = _cut(block, language) if len(block) <= _WINDOW else _cut_by_windows(block, language)
    return _rejoined(pieces, language_for(language)) if len(pieces) > 1 else pieces


def _cut_by_windows(block: str, language: str) -> list[str]:
    """Pieces that join to give the block."""
    pieces: list[str] = []
    start = 0
    while start < len(block):
        found = _cut(block[start : start + _WINDOW], language)
        if start + _WINDOW < len(block) and len(found) > 1:
            found.pop()  # the window's edge is no boundary
        pieces += found
        start += sum(map(len, found))
    return pieces


def _cut(window: str, language: str) -> list[str]:
    found: list[str] = sentencex.segment(language, window)
    pieces: list[str] = []
    for piece in found if "".join(found) == window else _aligned(window, window, found):
        if language == "th":
            pieces += _THAI_SENTENCE.findall(piece)
        elif len(piece) > _LONGEST_QUOTATION or (_has_inner_mark(piece) and _INNER_STOP(piece)):
            pieces += _cut_again(piece, language)
        else:
            pieces.append(piece)
    if len(window) <= _LONGEST_SENTENCE or max(map(len, pieces)) <= _LONGEST_SENTENCE:
        return pieces
    return [
        part
        for piece in pieces
        for part in (_PIECE_OF_RUN_ON.findall(piece) if len(piece) > _LONGEST_SENTENCE else [piece])
    ]


def _has_inner_mark(text: str) -> bool:
    """Whether it has a full stop, a question mark or an exclamation mark before its very end."""
    body = text[:-3]
    return "." in body or "?" in body or "!" in body


def _cut_again(piece: str, language: str) -> list[str]:
    """Cuts a piece that may be several sentences, with what misled sentencex hidden."""
    masked = piece
    if len(piece) > _LONGEST_QUOTATION:  # sentencex never cuts between quotation marks or brackets
        masked = piece.translate(_QUOTES_AND_BRACKETS)
    elif _MAY_HAVE_STRAY(piece):  # an apostrophe or an inch mark, which it takes for the start of a quotation
        masked = _QUOTATION_OR_STRAY.sub(lambda found: _MASK if found["stray"] else found[0], piece)
    masked = _without_final_words(masked, language)
    return [piece] if masked == piece else _aligned(piece, masked, sentencex.segment(language, masked))


def _aligned(text: str, masked: str, found: list[str]) -> list[str]:
    """Cuts `text` where sentencex has cut `masked`, a copy of the same length."""
    pieces, start, end = [], 0, 0
    for sentence in found[:-1]:
        end = masked.index(sentence, end) + len(sentence)
        closers = _CLOSERS.match(text, end) if not sentence[-1:].isspace() else None
        cut = closers.end() if closers else end
        if cut > start:
            pieces.append(text[start:cut])
            start = cut
    return [*pieces, text[start:]] if start < len(text) else pieces

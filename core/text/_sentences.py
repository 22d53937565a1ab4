"""Sentence boundaries: sentencex's, within each block of text, with its known faults repaired."""

import re
from collections.abc import Iterator

import regex
import sentencex

from beamsum.core.text._layout import BULLET, Span, blocks
from beamsum.core.text._tokens import word_set

_WINDOW = 3000  # sentencex is quadratic in a paragraph's length
_LONGEST_QUOTATION = 320  # a shorter one stays whole, with its speaker
_LONGEST_SENTENCE = 1200
_PIECE_OF_RUN_ON = re.compile(r".{200,400}?[;,:，；、](?=\s|[^\x00-\xff])|.{1,400}(?!\S)|.{1,400}", re.DOTALL)
# Thai has no full stop: a space ends a clause or a sentence.
_THAI_SENTENCE = re.compile(r".{60,}?[ก-ๅ็-๎]\s+(?=[ก-ฮเ-ไ])(?!และ|หรือ|ซึ่ง|ที่|ว่า|เพื่อ)(?=.{25})|.+", re.DOTALL)
_NO_QUOTES = str.maketrans(dict.fromkeys("\"'`“”‘’„«»‹›「」『』()[]（）", "_"))
_CLOSERS = re.compile(r"[\"'”’»」』)\]）]*\s*")

_NAME = r"\p{Lu}[\p{L}\p{M}.'’-]*"
_PLACE = rf"(?:{_NAME}|\d\d?)"
_DATELINES = (
    rf"[^()\n!?]{{0,60}}?\({_NAME}(?:[ /]{_NAME}){{0,3}}\)\s*(?:[-–—_]{{1,3}}|:)",  # Oslo (AP) -
    r"(?:\p{Lu}[\p{Lu}\p{M} .,'’/-]{2,40})?\((?:\p{Lu}{2,8}\w{0,6}|Reuters)\)(?=\s*[\"“]?\p{Lu})",  # (CNN)
    r"\p{Lu}[\p{Lu}\p{M}.'’/ -]{3,30}?"  # OSLO, Norway —
    rf"(?:, ?{_PLACE}(?: {_PLACE}){{0,2}}){{0,2}}(?:\s*(?:[–—]|--+)|\s+[-_](?=\s))",
    r"\p{Lu}\p{Ll}+day, \p{Lu}\p{Ll}+ \d\d?, \d{4}(?= ?\p{Lu}[\p{Ll} ])",  # Monday, May 4, 2020
)
_DATELINE = regex.compile(rf"(?:{'|'.join(_DATELINES)})\s*(?=[\"“‘'`]*[\p{{Lu}}\d])")
_DATELINE_HINT = re.compile(r"[)–—_]|--| - |day, ")

_TITLES = word_set("""
    Mr Mrs Ms Mx Dr Drs Prof Rev Fr Hon Gov Rep Reps Sens Gen Lt Col Maj Capt Cmdr Adm Sgt Cpl Pvt Pfc Spc
    Brig Det Insp Supt Atty Pres Messrs Mme Mlle Sra Srta Dra Sig Dott Mgr Ing Mt Ft vs v
""")
_DOTTED = regex.compile(r"(?:^|[^\p{L}])(?:\p{L}\p{M}*\.){2,}$|(?:^|[\s(-])\p{Lu}\p{M}*\.$")
_SENTENCE_STARTERS = word_set("""
    A After Although An And As At But By For He Her His However I If In It Its Many Meanwhile Most Mr. Now
    On One Our She Since So Some That The Their Then There These They This Those We What When While With Yet
    You
""")
_GERMAN_ORDINAL = re.compile(
    r"\b(?:am|im|zum|vom|beim|de[rnms]|das|die|zur|ihre\w*|seine\w*) \d{1,3}\.$", re.I
)
_NO_SPACE_AFTER_STOP = regex.compile(
    r"(?:[\p{Ll}\p{M}]{2}|\d|[)\"”])[.!?][\"”]?\0[\"“]?(?:\p{Lu}\p{M}*\p{Ll}|[AI] |\p{Lu}{2,4} )"
)


def split_sentences(text: str, language: str) -> tuple[list[Span], set[int]]:
    """Spans that cover every character but white space, and which of them are datelines or list bullets."""
    spans: list[Span] = []
    labels: set[int] = set()
    for start, end in blocks(text):
        label: re.Match[str] | regex.Match[str] | None = BULLET.match(text, start, end)
        if not label and _DATELINE_HINT.search(text, start, min(start + 80, end)):
            label = _DATELINE.match(text, end - len(text[start:end].lstrip()), end)
        if label:
            labels.add(len(spans))
            spans.append(_stripped(label[0], label.start()))
            start = label.end()
        block = text[start:end].replace("\n", " ").replace("\r", " ")
        for sentence in _repair(_segment(block, language), language):
            if not sentence.isspace():
                spans.append(_stripped(sentence, start))
            start += len(sentence)
    return spans, labels


def _stripped(piece: str, start: int) -> Span:
    return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())


def _segment(block: str, language: str) -> list[str]:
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
    pieces: list[str] = []
    for piece in _by_sentencex(window, window, language):
        if language == "th":
            pieces += _THAI_SENTENCE.findall(piece)
        elif len(piece) > _LONGEST_QUOTATION:
            pieces += _by_sentencex(piece, piece.translate(_NO_QUOTES), language)
        else:
            pieces.append(piece)
    if max(map(len, pieces)) <= _LONGEST_SENTENCE:
        return pieces
    return [
        part
        for piece in pieces
        for part in (_PIECE_OF_RUN_ON.findall(piece) if len(piece) > _LONGEST_SENTENCE else [piece])
    ]


def _by_sentencex(text: str, masked: str, language: str) -> list[str]:
    """Cut `text` where sentencex cuts `masked`, a copy of the same length."""
    found: list[str] = sentencex.segment(language, masked)
    if masked is text and sum(map(len, found)) == len(text):
        return found
    pieces, start, end = [], 0, 0
    for sentence in found[:-1]:
        end = masked.index(sentence, end) + len(sentence)
        closers = _CLOSERS.match(text, end) if not sentence[-1:].isspace() else None
        cut = closers.end() if closers else end
        if cut > start:
            pieces.append(text[start:cut])
            start = cut
    return [*pieces, text[start:]] if start < len(text) else pieces


def _repair(pieces: list[str], language: str) -> Iterator[str]:
    """Join the pieces that sentencex should not have parted."""
    sentence = ""
    for piece in pieces:
        if sentence and (len(sentence) > _LONGEST_SENTENCE or not _runs_on(sentence, piece, language)):
            yield sentence
            sentence = ""
        sentence += piece
    if sentence:
        yield sentence


def _runs_on(before: str, after: str, language: str) -> bool:
    if after[0].isupper() and before[-2:] == ". " and before[-6:-2].isalpha() and before[-8:].islower():
        return False  # as most do
    ending, opening = before[-40:].rstrip(), after[:40].lstrip()
    if not ending or not opening or opening[0] in ",;:.!?)]":
        return True
    if ending[-1] not in ".!?\"”’')":
        return False
    if not before[-1].isspace() and not after[0].isspace():
        cased = opening[0].isupper() or opening[0].islower() or opening[0].isdigit()
        return cased and not _NO_SPACE_AFTER_STOP.search(f"{ending[-6:]}\0{opening[:6]}")
    last_word = ending.rsplit(maxsplit=1)[-1]
    if opening[0].islower():
        # After a plain word and a full stop, lower case is only the writer's style.
        return not (last_word[:-1].isalpha() and last_word.islower() and last_word[-1] == ".")
    if ending[-1] != ".":
        return False
    if last_word[:-1].lstrip("(\"“‘'`") in _TITLES:
        return True
    if language == "de" and _GERMAN_ORDINAL.search(ending):
        return True
    if language == "en" and (len(last_word) < 3 or last_word[-3] in ".-") and _DOTTED.search(ending):
        return opening[0].isalnum() and opening.split(maxsplit=1)[0].rstrip(",") not in _SENTENCE_STARTERS
    return False

"""Sentence boundaries: sentencex's, within each block of text, with its known faults repaired."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import accumulate, chain, pairwise

import sentencex

from beamsum.core.text._datelines import sure_dateline
from beamsum.core.text._language import language_for
from beamsum.core.text._layout import BULLET, Span, blocks, composed, offsets_in
from beamsum.core.text._repairs import (
    HEBREW_ACRONYM_MARK,
    LONGEST_SENTENCE,
    rejoined,
    without_final_words,
    without_quotes,
    without_strays,
)

_MARKS = re.compile(r"(?<![*_~])(?:(?<=\S)[*_~]{1,5}|[*_~]{1,5}(?=\S))(?![*_~])")

_WINDOW = 3000  # sentencex is quadratic in a paragraph's length
_LONGEST_QUOTATION = 320  # a shorter one stays whole, with its speaker
_PIECE_OF_RUN_ON = re.compile(r".{200,400}?[;,:，；、](?=\s|[^\x00-\xff])|.{1,400}(?!\S)|.{1,400}", re.DOTALL)
# Thai has no full stop: a space ends a clause or a sentence.
_THAI_SENTENCE = re.compile(r".{60,}?[ก-ๅ็-๎]\s+(?=[ก-ฮเ-ไ])(?!และ|หรือ|ซึ่ง|ที่|ว่า|เพื่อ)(?=.{25})|.+", re.DOTALL)
_INNER_STOP = re.compile(r"[.?!]\W{0,3}\s+[^\sa-z]").search
_CLOSERS = re.compile(r"[\"'”’»」』)\]）]*\s*")


def _may_have_emphasis(text: str) -> bool:
    return (
        "*" in text or "~" in text or ("_" in text and text.count("_") > text.count(" _ "))
    )  # " _ " is a dash


def split_around_emphasis(block: str, split: Callable[[str], Iterable[str]]) -> list[str]:
    """Cuts a block where `split` cuts the same block without its marks."""
    between = _MARKS.split(block)
    plain = "".join(between)
    places = list(accumulate(map(len, between[:-1])))  # of each run of marks, in the plain text
    removed = [0, *accumulate(map(len, _MARKS.findall(block)))]  # before each run
    cuts = []
    for cut in list(accumulate(map(len, split(plain))))[:-1]:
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
        label = BULLET.match(text, start, end) or sure_dateline(text, start, end)
        if label:
            labels.add(len(spans))
            spans.append(_stripped(label[0], label.start()))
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
    return rejoined(pieces, language_for(language)) if len(pieces) > 1 else pieces


def _split_around_emphasis(block: str, language: str) -> Iterable[str]:
    if not _may_have_emphasis(block):
        return _split(block, language)
    return split_around_emphasis(block, lambda plain: _split(plain, language))


def _stripped(piece: str, start: int) -> Span:
    return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())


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
    if len(window) <= LONGEST_SENTENCE or max(map(len, pieces)) <= LONGEST_SENTENCE:
        return pieces
    return [
        part
        for piece in pieces
        for part in (_PIECE_OF_RUN_ON.findall(piece) if len(piece) > LONGEST_SENTENCE else [piece])
    ]


def _has_inner_mark(text: str) -> bool:
    """Whether it has a full stop, a question mark or an exclamation mark before its very end."""
    body = text[:-3]
    return "." in body or "?" in body or "!" in body


def _cut_again(piece: str, language: str) -> list[str]:
    """Cuts a piece that may be several sentences, with what misled sentencex hidden."""
    masked = without_quotes(piece) if len(piece) > _LONGEST_QUOTATION else without_strays(piece)
    masked = without_final_words(masked, language)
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

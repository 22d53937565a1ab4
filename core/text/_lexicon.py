"""Text to tokens. Kernels cut it into pieces and number them, and a new piece's tokens are worked out once.

A piece is a run of non-space characters. Most runs are a plain word with a mark or two, as in `("word",`.
Those are cut into the word and its marks, since each of them has been seen far more often than the whole.
"""

import re
import secrets
import string
import sys
from array import array
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate, chain, pairwise
from threading import Lock
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from beamsum.core.numerics import Bools, Ints, chained, for_kernels, kernel
from beamsum.core.text._junk_rules import Rule, rules_by_cue
from beamsum.core.text._language import ENGLISH, language_for
from beamsum.core.text._sentences import composed, offsets_in
from beamsum.core.text._tokens import (
    CAPITAL,
    CONTENT,
    COUNTED,
    CUE,
    END,
    HYPHENATED,
    LINK,
    OPENER,
    PAIRED,
    PHRASAL,
    UNSPACED,
    WIDTH_SHIFT,
    WORD,
    Kind,
    Words,
    terms_of,
    token_for,
)

_Codes = NDArray[np.uint32]
_Classes = NDArray[np.uint8]

_LONGEST_WORD = 99  # characters, so that a token has room for its width

_SPACE_BEFORE = COUNTED + (1 << WIDTH_SHIFT)  # what a run's first token gets

_LETTER, _SPACE, _OPENING, _CLOSING, _OTHER = 0, 1, 2, 4, 8  # classes of characters, as bits
_OPENING_MARKS = '(["“‘`$'
_CLOSING_MARKS = ",.;:!?)]%'\"’”"  # at the end of a run, these never belong to the word before them
_LAST_SPACE = 0x3000  # the highest code point that `str.split` cuts at
_ENCODING = "utf-32-le" if sys.byteorder == "little" else "utf-32-be"


def _classes() -> _Classes:
    """Gives the class of each code point. The last entry stands for all higher ones."""
    characters = UNSPACED.sub("_", "".join(map(chr, range(_LAST_SPACE + 2))))
    classes = np.where(list(map(str.isalnum, characters)), _LETTER, _OTHER).astype(np.uint8)
    classes[list(map(str.isspace, characters))] = _SPACE
    classes[list(map(ord, _OPENING_MARKS))] |= _OPENING
    classes[list(map(ord, _CLOSING_MARKS))] |= _CLOSING
    return classes


_CLASSES = _classes()


class _Pieces(NamedTuple):
    """A hash table of the pieces seen so far. Number 0 is kept for the end of a sentence.

    A piece is known by a hash of 64 bits. Its seed is secret, so that no one can write two that collide.
    """

    slots: NDArray[np.int32]  # a piece's number, or 0
    hashes: Ints  # by number. The first, being that of no characters, is the seed


@kernel
def _cut(codes: _Codes, lengths: Ints, classes: _Classes) -> tuple[Ints, Ints, Bools]:
    """Gives the start and end of each piece, and whether it touches the last. An empty one is an end."""
    most, count, start = len(codes) + len(lengths), 0, 0
    starts, ends, touches = np.empty(most, np.int64), np.empty(most, np.int64), np.zeros(most, np.bool_)
    for length in lengths:
        found = _LETTER
        for place in range(start, start + length + 1):  # with the space after the sentence
            own = classes[min(codes[place], _LAST_SPACE + 1)]
            if own != _SPACE:
                found |= own
                continue
            first, last = _word_within(codes, classes, start, place) if found else (start, place)
            for low, high in ((start, first), (first, last), (last, place)):
                starts[count], ends[count], touches[count] = low, high, low > start
                count += high > low
            start, found = place + 1, _LETTER
        starts[count], ends[count], touches[count] = 0, 0, False
        count += 1
    return starts[:count], ends[:count], touches[:count]


@for_kernels
def _word_within(codes: _Codes, classes: _Classes, start: int, end: int) -> tuple[int, int]:
    """Gives the span of the plain word that a run has between its marks, or else the whole run."""
    first, last = start, end
    while first < last and classes[min(codes[last - 1], _LAST_SPACE + 1)] & _CLOSING:
        last -= 1
    while first < last and classes[min(codes[first], _LAST_SPACE + 1)] & _OPENING:
        first += 1
    found = _LETTER if 0 < last - first <= _LONGEST_WORD else _OTHER
    for place in range(first, last):
        found |= classes[min(codes[place], _LAST_SPACE + 1)]
    return (start, end) if found else (first, last)


@kernel
def _number(codes: _Codes, starts: Ints, ends: Ints, pieces: _Pieces, known: int) -> tuple[Ints, Ints]:
    """Gives each piece's number, and the places of those that are not among the `known` ones."""
    slots, hashes, seed = pieces.slots, pieces.hashes, pieces.hashes[0]
    numbers, new, count = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64), 0
    for piece in range(len(starts)):  # apart from the look-ups, so that those can overlap
        key = seed
        for place in range(starts[piece], ends[piece]):
            key = chained(key, int(codes[place]))
        numbers[piece] = key
    for piece in range(len(starts)):
        key = numbers[piece]
        slot = (chained(key, key >> 32) >> 32) & len(slots) - 1
        while slots[slot] and hashes[slots[slot]] != key:
            slot = (slot + 1) & len(slots) - 1
        if not slots[slot] and key != seed:
            slots[slot], hashes[known + count], new[count] = known + count, key, piece
            count += 1
        numbers[piece] = slots[slot]
    return numbers, new[:count]


@kernel
def _gather(numbers: Ints, bounds: Ints, tokens: Ints, touches: Bools) -> Ints:
    """Puts end to end the tokens of each piece, which lie between its number's bound and the next."""
    size = 0
    for number in numbers:
        size += bounds[number + 1] - bounds[number]
    gathered, size = np.empty(size, np.int64), 0
    for piece in range(len(numbers)):
        first = bounds[numbers[piece]]
        gathered[size] = tokens[first] - _SPACE_BEFORE * touches[piece]
        size += 1
        for place in range(first + 1, bounds[numbers[piece] + 1]):
            gathered[size] = tokens[place]
            size += 1
    return gathered


_HYPHENS = "-‐‑"
_LETTERS = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d\u00ad]{0,99}"
_CLITIC = r"(?i:s|re|ve|ll|d|m)\b"
_AFTER_APOSTROPHE = rf"(?:['’](?!{_CLITIC})\p{{L}}[\p{{L}}\p{{M}}]{{0,29}}){{1,2}}"
_ELIDED = r"(?i:\p{L}*(?:qu|ll)|un|quest|nessun|tutt|senz|anch|com|cos|dov)['’]"  # qu'il, dell'arte

# What an apostrophe between letters means depends on the language.
_IN_ANY_WORD = rf"\p{{L}}[\p{{L}}\p{{M}}]{{0,29}}{_AFTER_APOSTROPHE}"  # d'Ivoire, м'ясо
_IN_NAMES = rf"(?:[MNT](?=['’]\p{{Lu}})|(?!{_ELIDED})\p{{Lu}}[\p{{L}}\p{{M}}]{{1,29}}){_AFTER_APOSTROPHE}"
_BEFORE_ENDINGS = (
    r"\p{Lu}[\p{L}\p{M}]{0,29}['’]\p{Lu}\p{M}*\p{Ll}[\p{L}\p{M}]{0,29}"  # Ankara'da is two words
)
_WITH_APOSTROPHE = {
    "inside words": _IN_ANY_WORD,
    "inside names": _IN_NAMES,
    "before endings": _BEFORE_ENDINGS,
}

_KNOWN_RUNS, _KNOWN_TOKENS = 250_000, 1_000_000  # past either, a lexicon starts afresh
_SPARE_RUNS = 200_000  # room for the next text's
_KNOWN_WORDS, _KNOWN_MARKS = 125_000, 1024
_MARK_FLAGS = {
    CUE: "".join(cue for cue in rules_by_cue(ENGLISH) if len(cue) == 1),
    PAIRED: "()[\"'`‘“”„«»「」",
    Kind.OPENING_MARK.value: "([‘“„«「",
    OPENER: "\"“‘'`«„「『—–-",
}
_TYPOGRAPHIC_MARKS = "‘’“”–—"
_JOINING_DASH = re.compile(r"(?<=[^\W\d]{2})–[^\W\d]{2}")  # between words, and not in "3–8"


@cache
def _piece_pattern(with_apostrophe: str) -> regex.Pattern[str]:
    """Gives a pattern whose matches tile a run. Its groups are the piece, `word` and `joint`.

    A word includes its `joint`, the hyphen or dot that joins it to the word before.
    """
    return regex.compile(
        rf"""( (?P<word>
                (?P<joint>(?<=[\p{{L}}\p{{M}}\p{{N}}])
                    (?:[{_HYPHENS}]|\.(?=(?:js|com|org|net|io|ai)\b))     # Node.js
                )?
                (?: [A-Za-z]{{2,99}}+(?=[-,;:!?)”]|['’]s\b|\.?"?$)         # a plain word, first for speed
                  | (?:\p{{L}}\.){{2,9}}(?!\p{{L}})                      # U.S.
                  | \d{{1,15}}(?:[.,:]\d{{1,15}}){{1,5}}[a-z]{{0,3}}     # 1,250.5 or 1.2bn
                  | \p{{L}}{{1,9}}[nN]['’][tT]\b                         # do not, as one stop word
                  | (?:O|[DL][ae])['’]\p{{Lu}}[\p{{L}}\p{{M}}]{{1,30}}   # O'Brien, where l'Europe is two
                  | {with_apostrophe}                                    # Chang'e
                  | \p{{Lu}}[{_HYPHENS}]\d{{1,4}}\p{{L}}?\b               # F-16
                  | A[{_HYPHENS}]\p{{L}}{{3,30}}\b                       # A-level, though "A" is a stop word
                  | \p{{L}}{{1,15}}(?:\d{{1,4}}\.\d{{1,4}}|\$\p{{L}}{{1,15}})\b    # PM2.5, Ke$ha
                  | (?<![\w{_HYPHENS}])\d[{_HYPHENS}]\p{{Lu}}\p{{Ll}}{{1,30}}\b    # 7-Eleven
                  | \p{{L}}[\p{{L}}\p{{M}}\d]{{0,29}}(?:\+\+\d{{0,2}}|[+\#])(?![\w+\#])  # C++, C#
                  | (?<![\w.])\.NET\b
                  | {_LETTERS}(?:[&״]\p{{L}}{{1,9}}|(?<=[א-ת])"[א-ת]{{1,2}}\b)?
                )
              | (?<=[\p{{L}}\p{{M}}\p{{N}}.+\#])['’]{_CLITIC}
            )
            | [^\p{{L}}\p{{N}}] )""",
        regex.VERBOSE,
    )


class Lexicon:
    """The tokens of each run of non-space characters in one language, worked out when first seen."""

    def __init__(self, language: str, stemmer: str) -> None:
        self.language = language_for(language)
        self._word = lru_cache(_KNOWN_WORDS)(Words(self.language, stemmer).token)
        self._pieces = _piece_pattern(_WITH_APOSTROPHE[self.language.apostrophe]).findall
        self._unspaced_word = lru_cache(_KNOWN_WORDS)(self._counted_word)
        self._lock = Lock()  # Beam runs bundles in threads
        self._runs: _Pieces | None = None
        self.junk_rules: dict[int, list[Rule]] = {}  # by their cues' terms
        for cue, rules in rules_by_cue(self.language).items():
            known = self.junk_rules.setdefault(terms_of(self.tokens_of(cue)[0]), [])
            known += [rule for rule in rules if rule not in known]

    def tokenize(self, sentences: Sequence[str]) -> Ints:
        """The tokens of the sentences, with an END token after each."""
        text = " ".join(sentences) + " "
        codes = np.frombuffer(text.encode(_ENCODING, "surrogatepass"), np.uint32)
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        starts, ends, touches = _cut(codes, lengths, _CLASSES)
        with self._lock:
            runs, self._runs = self._runs, None  # so that an interrupted call leaves no half-filled table
            if runs is None or not self._has_room(runs, len(starts)):
                runs = self._start_afresh(_KNOWN_RUNS + max(len(starts), _SPARE_RUNS))
            tokens, bounds = self._tokens, self._bounds
            numbers, new = _number(codes, starts, ends, runs, len(bounds) - 1)
            for start, end in zip(starts[new].tolist(), ends[new].tolist(), strict=True):
                tokens.extend(self.tokens_of(text[start:end]))
                bounds.append(len(tokens))
            self._runs = runs
            # No view may outlive the lock, since an array cannot grow while it has one.
            return _gather(numbers, np.frombuffer(bounds, np.int64), np.frombuffer(tokens, np.int64), touches)

    def _start_afresh(self, room: int) -> _Pieces:
        self._tokens, self._bounds = array("q", [END]), array("q", [0, 1])
        runs = _Pieces(np.zeros(1 << room.bit_length(), np.int32), np.zeros(room, np.int64))
        runs.hashes[0] = secrets.randbits(62)
        return runs

    def _has_room(self, runs: _Pieces, most_new: int) -> bool:
        known = len(self._bounds)
        return known <= min(_KNOWN_RUNS, len(runs.hashes) - most_new) and len(self._tokens) <= _KNOWN_TOKENS

    def tokens_of(self, run: str) -> list[int]:
        """The tokens of one run, with the space before it."""
        if not run.isascii() and UNSPACED.search(run):
            tokens = list(chain.from_iterable(map(self._unspaced_word, _break_words(run))))
            if any(token & COUNTED for token in tokens):
                return [tokens[0] + (1 << WIDTH_SHIFT), *tokens[1:]]
        elif run.isalnum() and len(run) <= _LONGEST_WORD:
            tokens = [self._word(run) + (len(run) << WIDTH_SHIFT)]
        else:
            tokens = self._pieces_of(run)
        tokens[0] += _SPACE_BEFORE
        return tokens

    def _counted_word(self, word: str) -> tuple[int, ...]:
        """In a script with no spaces, each word counts for the budget."""
        tokens = self._pieces_of(word)
        first = next((place for place, token in enumerate(tokens) if token & WORD), None)
        return tuple(token | COUNTED if place == first else token for place, token in enumerate(tokens))

    def _pieces_of(self, run: str) -> list[int]:
        tokens: list[int] = []
        start = 0
        for piece, word, joint in self._pieces(run):
            if not word:
                token = _mark_token(piece)
                if piece == "–" and _JOINING_DASH.match(run, start):
                    token |= LINK | HYPHENATED | Kind.DASH
            elif joint:
                token = self._word(piece[1:]) | HYPHENATED
                if _is_name(tokens[-1], token, run[max(start - 2, 0) : start], piece[1:]):
                    tokens[-1] |= PHRASAL
                    token |= PHRASAL
            else:
                token = self._word(piece)
            tokens.append(token + (len(piece) << WIDTH_SHIFT))
            start += len(piece)
        return tokens


@lru_cache(_KNOWN_MARKS)
def _mark_token(mark: str) -> int:
    """The token of a punctuation mark, with no width."""
    return token_for(mark) + sum(flags for flags, marks in _MARK_FLAGS.items() if mark in marks)


def _is_name(left: int, right: int, left_end: str, right_text: str) -> bool:
    """Says whether a hyphen joins a word to a number or a letter, neither of which is a keyphrase alone.

    So it does in "COVID-19", "Jay-Z" and "X-ray".
    """
    if not left & right & CONTENT:
        return False
    if left & PHRASAL:
        return right_text[0].isdigit() or (len(right_text) == 1 and bool(right & CAPITAL))
    return len(left_end) == 1 and left_end.isalpha() and bool(right & PHRASAL)


@lru_cache(64)
def lexicon_for(language: str, stemmer: str) -> Lexicon:
    return Lexicon(language, stemmer)


def _break_words(chunk: str) -> Iterable[str]:
    """Cut text in a script that has no spaces at ICU's dictionary word boundaries."""
    from icu4py.breakers import WordBreaker

    words = WordBreaker(plain := composed(chunk), "und")
    if plain == chunk:
        return words
    return [chunk[start:end] for start, end in pairwise(offsets_in(chunk, [0, *accumulate(map(len, words))]))]


# Quick ways to cut words, for callers that need no tokens.


def keeping(characters: str) -> bytes:
    """A table for `bytes.translate`, which turns all but these characters into spaces."""
    return bytes(code if chr(code) in characters else ord(" ") for code in range(256))


_LETTERS_IN_LOWER_CASE = keeping(string.ascii_letters).lower()


def in_ascii(text: str) -> bytes | None:
    """The text with a space for each curly quotation mark or dash, or None if it is still not ASCII."""
    for mark in () if text.isascii() else _TYPOGRAPHIC_MARKS:
        text = text.replace(mark, " ")
    return text.encode() if text.isascii() else None


def ascii_words(text: str) -> list[str]:
    """The runs of the letters a to z in any text, in lower case."""
    return text.encode("ascii", "replace").translate(_LETTERS_IN_LOWER_CASE).decode().split()

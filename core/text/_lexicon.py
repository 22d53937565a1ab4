"""Text to tokens: the words and marks in each run of non-space characters, worked out once."""

import re
from array import array
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate, chain, pairwise
from threading import Lock

import numpy as np
import regex

from beamsum.core.numerics import Ints
from beamsum.core.text._junk_rules import Rule, rules_by_cue
from beamsum.core.text._language import ENGLISH, language_for
from beamsum.core.text._layout import composed, offsets_in
from beamsum.core.text._scanner import LONGEST_WORD, UNSPACED, Pieces, gather, scan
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
    WIDTH_SHIFT,
    WORD,
    Kind,
    terms_of,
    token_for,
)
from beamsum.core.text._words import Words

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
_SPACE_BEFORE = COUNTED + (1 << WIDTH_SHIFT)  # what a run's first token gets
_JOINING_DASH = re.compile(r"(?<=[^\W\d]{2})–[^\W\d]{2}")  # between words, and not in "3–8"


def _piece_pattern(language: str) -> regex.Pattern[str]:
    """Gives a pattern whose matches tile a run. Its groups are the piece, `word` and `joint`.

    A word includes its `joint`, the hyphen or dot that joins it to the word before.
    """
    return _compiled(_WITH_APOSTROPHE[language_for(language).apostrophe])


@cache
def _compiled(with_apostrophe: str) -> regex.Pattern[str]:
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
        self._word = lru_cache(_KNOWN_WORDS)(Words(language, stemmer).token)
        self._pieces = _piece_pattern(language).findall
        self._unspaced_word = lru_cache(_KNOWN_WORDS)(self._counted_word)
        self._lock = Lock()  # Beam runs bundles in threads
        self._runs: Pieces | None = None
        self.language = language_for(language)
        self.junk_rules: dict[int, list[Rule]] = {}  # by their cues' terms
        for cue, rules in rules_by_cue(self.language).items():
            known = self.junk_rules.setdefault(terms_of(self.tokens_of(cue)[0]), [])
            known += [rule for rule in rules if rule not in known]

    def tokenize(self, sentences: Sequence[str]) -> Ints:
        """The tokens of the sentences, with an END token after each."""
        most_new = sum(map(len, sentences)) + 1
        with self._lock:
            runs, self._runs = self._runs, None  # so that an interrupted call leaves no half-filled table
            if runs is None or not self._has_room(runs, most_new):
                runs = Pieces.with_room(_KNOWN_RUNS + max(most_new, _SPARE_RUNS))
                self._tokens, self._bounds = array("q", [END]), array("q", [0, 1])
            tokens, bounds = self._tokens, self._bounds
            numbers, touches, new = scan(sentences, runs, len(bounds) - 1)
            for run in new:
                tokens.extend(self.tokens_of(run))
                bounds.append(len(tokens))
            self._runs = runs
            # No view may outlive the lock, since an array cannot grow while it has one.
            return gather(
                numbers,
                np.frombuffer(bounds, np.int64),
                np.frombuffer(tokens, np.int64),
                touches,
                _SPACE_BEFORE,
            )

    def _has_room(self, runs: Pieces, most_new: int) -> bool:
        known = len(self._bounds)
        return known <= min(_KNOWN_RUNS, len(runs.hashes) - most_new) and len(self._tokens) <= _KNOWN_TOKENS

    def tokens_of(self, run: str) -> list[int]:
        """The tokens of one run, with the space before it."""
        if not run.isascii() and UNSPACED.search(run):
            tokens = list(chain.from_iterable(map(self._unspaced_word, _break_words(run))))
            if any(token & COUNTED for token in tokens):
                return [tokens[0] + (1 << WIDTH_SHIFT), *tokens[1:]]
        elif run.isalnum() and len(run) <= LONGEST_WORD:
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

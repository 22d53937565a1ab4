"""Text to tokens, with one dictionary look-up per run of non-space characters.

A token is one integer: a hash of its stem, its width in characters, and flags. The hash is the same in every
process, so tokens can cross a shuffle. The tokens of a sentence tile its text with white space collapsed,
so their widths lead back to the source's spelling.
"""

import struct
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import blake2b

import numpy as np
import regex

from beamsum.core._arrays import Ints
from beamsum.core.text import _english
from beamsum.core.text._languages import stemmer_for
from beamsum.core.text._stop_words import DANGLING_OPENERS, STOP_WORDS

# The low byte is a token's part in a keyphrase.
PHRASAL = 1 << 0  # may be part of a keyphrase
MODIFIER = 1 << 1  # may be part of a keyphrase, but not its last word
GERUND = 1 << 2  # ends in -ing
LINK = 1 << 3  # a stop word that may stand inside a keyphrase
CAPITAL = 1 << 4
HYPHENATED = 1 << 5  # joined to the word before
BEFORE_VERB = 1 << 6  # the next word is often a verb
AFTER_VERB = 1 << 7  # the word before is often a verb

WORD = 1 << 8  # not punctuation
CONTENT = 1 << 9  # a word that is not a stop word
COUNTED = 1 << 10  # opens a word of the budget
OPENER = 1 << 11  # leans on the sentence before, as a first word
CUE = 1 << 12  # is often found in boilerplate
END = 1 << 13  # closes every sentence, and has no width
STOPPED = 1 << 14  # is part of one of the user's stop phrases
TENSED = 1 << 15  # an auxiliary, or a verb that reports or is in the past tense
_WIDTH_SHIFT, _WIDTH_MASK, _TERM_SHIFT = 16, 0x7F, 23

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_HAS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_LETTERS = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d\u00ad]{0,99}"
_PIECE = regex.compile(
    rf"""(?P<word>
            (?:(?<=[\p{{L}}\p{{M}}\p{{N}}])[-‐‑])?
            (?: (?:\p{{L}}\.){{2,9}}(?!\p{{L}})                 # U.S.
              | \d{{1,15}}(?:[.,:]\d{{1,15}}){{1,5}}            # 1,250.5
              | \p{{L}}{{1,9}}[nN]['’][tT]\b                 # do not, as one stop word
              | (?:O|[DL][ae])['’]\p{{Lu}}\p{{L}}{{1,30}}        # O'Brien, where l'Europe is two words
              | {_LETTERS}(?:[&״]\p{{L}}{{1,9}})?
            )
          | (?<=[\p{{L}}\p{{M}}\p{{N}}.])['’](?i:s|re|ve|ll|d|m)\b
        )
        | [^\p{{L}}\p{{N}}]""",
    regex.VERBOSE,
)
_LINKS = {"en": "of 's", "de": "von", "nl": "van", "ja": "の", "zh": "的"}
_ROMANCE = ("ca", "es", "fr", "it", "pt", "ro")
_ROMANCE_LINKS = "de del della di du des da do dos das"  # which make compounds: "tremblement de terre"
_CUES = frozenset(
    """
    © advertisement ad ads alamy app archive below browser caption center centre click close comments contact
    contributed cookies left loaded pose poses right seen shown skip story try
    copyright courtesy crawl credit download e-mail editing email enlarge file follow getty http https image
    images inbox javascript log login more newsletter newsletters photo photograph photos pic picture pictured
    read redistributed related reporting reserved share sign slideshow subscribe subscriber subscribers
    subscription updated video watch wayback www @ |
    """.split()
)
_CACHED_CHUNKS = 400_000
_CACHED_LENGTH = 40


def terms_of(tokens: Ints) -> Ints:
    return tokens >> _TERM_SHIFT


def widths_of(tokens: Ints) -> Ints:
    return (tokens >> _WIDTH_SHIFT) & _WIDTH_MASK


def fold(word: str) -> str:
    """One spelling for every case and Unicode form of a word."""
    if word.isascii():
        return word.lower()
    folded = unicodedata.normalize("NFKC", word).lower()
    return folded.replace("’", "'").replace("\u00ad", "").replace("i\u0307", "i")


class Lexicon(dict[str, bytes]):
    """The packed tokens of each run of non-space characters in one language, worked out when first seen."""

    def __init__(self, language: str, stemmer: str) -> None:
        self._language = language
        self._stem = stemmer_for(language, stemmer)
        english = language == "en"
        self._stop_words = _words(_english.STOP_WORDS if english else STOP_WORDS.get(language, ""))
        self._openers = _words(_english.DANGLING_OPENERS if english else DANGLING_OPENERS.get(language, ""))
        self._not_phrasal = _words(_english.NOT_IN_PHRASES if english else "")
        self._not_verbs = _words(_english.NOT_VERBS_OR_ADVERBS)
        self._tensed = _words(_english.TENSED if english else "")
        self._before_verb = _words(_english.BEFORE_VERBS if english else "")
        self._after_verb = _words(_english.AFTER_VERBS if english else "")
        self._links = dict.fromkeys(_LINKS.get(language, "").split(), LINK)
        if language in _ROMANCE:
            self._links = dict.fromkeys(_ROMANCE_LINKS.split(), LINK | MODIFIER)
        self._word = lru_cache(_CACHED_CHUNKS // 2)(self._describe_word)

    def tokenize(self, sentences: Iterable[str]) -> Ints:
        """The tokens of the sentences, with an END token after each."""
        look_up, end = self.__getitem__, struct.pack("q", END)
        packed = [b"".join(map(look_up, sentence.split())) for sentence in sentences]
        return np.frombuffer(end.join([*packed, b""]), dtype=np.int64)

    def stem(self, word: str) -> str:
        return self._stem(fold(word).replace(".", "") if word[-1] == "." else fold(word))

    def __missing__(self, chunk: str) -> bytes:
        if len(chunk) <= _CACHED_LENGTH and chunk.isascii() and chunk.isalpha():
            tokens = [self._word(chunk) + (len(chunk) << _WIDTH_SHIFT)]
        else:
            tokens = list(self._split(chunk))
        if not any(token & COUNTED for token in tokens):
            tokens[0] |= COUNTED
        tokens[0] += 1 << _WIDTH_SHIFT  # the space before
        packed = struct.pack(f"{len(tokens)}q", *tokens)
        if len(chunk) <= _CACHED_LENGTH:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[chunk] = packed
        return packed

    def _split(self, chunk: str) -> Iterator[int]:
        unspaced = not chunk.isascii() and _HAS_UNSPACED.search(chunk)
        for part in _break_words(chunk) if unspaced else [chunk]:
            counted = COUNTED if unspaced else 0
            for match in _PIECE.finditer(part):
                piece = match[0]
                if not match.lastgroup:
                    token = _hash(piece) | (CUE if piece in _CUES else 0)
                elif piece[0] in "-‐‑":
                    token = self._word(piece[1:]) | HYPHENATED
                else:
                    token, counted = self._word(piece) | counted, 0
                yield token + (len(piece) << _WIDTH_SHIFT)

    def _describe_word(self, word: str) -> int:
        folded = fold(word)
        flags = WORD | (CAPITAL if word[0].isupper() else 0)
        flags |= (OPENER if folded in self._openers else 0) | (CUE if folded in _CUES else 0)
        if folded in self._tensed or (self._tensed and word.endswith("ed") and folded not in self._not_verbs):
            flags |= TENSED
        flags |= BEFORE_VERB * (folded in self._before_verb) | AFTER_VERB * (folded in self._after_verb)
        if folded in self._stop_words and not (self._language == "en" and word in _english.NAMES):
            return _hash(folded) | flags | self._links.get(folded, 0)
        return _hash(self.stem(word)) | flags | CONTENT | self._phrase_role(folded, word)

    def _phrase_role(self, folded: str, word: str) -> int:
        if (folded in self._not_phrasal and word not in _english.ENDS_OF_NAMES) or not any(
            map(str.isalpha, folded)
        ):
            return 0
        if len(folded) == 1 and not _HAS_UNSPACED.match(folded):
            return 0
        if not self._stop_words and len(folded) <= 3 and not word.isupper():
            return 0  # in a language with no list, short words are likely function words
        if self._language == "en" and word.islower() and folded not in self._not_verbs:
            if folded.endswith("ly"):
                return 0
            if folded.endswith("ed"):
                return PHRASAL | MODIFIER
            if folded.endswith("ing"):
                return PHRASAL | GERUND
        return PHRASAL


@lru_cache(64)
def lexicon_for(language: str, stemmer: str) -> Lexicon:
    return Lexicon(language, stemmer)


def _words(listing: str) -> frozenset[str]:
    return frozenset(map(fold, listing.split()))


def _hash(stem: str) -> int:
    digest = blake2b(stem.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest) >> (_TERM_SHIFT + 1) << _TERM_SHIFT


def _break_words(chunk: str) -> Iterable[str]:
    """Cut text in a script that has no spaces at ICU's dictionary word boundaries."""
    from icu4py.breakers import WordBreaker

    return WordBreaker(chunk, "und")

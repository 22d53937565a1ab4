"""A token is one integer: a hash of its stem, its width in characters, and flags.

The hash is the same in every process, so tokens can cross a shuffle. The tokens of a sentence tile its text
with white space collapsed, so their widths lead back to the source's spelling.
"""

from enum import IntEnum
from zlib import crc32

from beamsum.core.inputs import normalized
from beamsum.core.numerics import Keys, for_kernels

# The low byte is a token's part in a keyphrase.
KIND = 0b1111  # holds a `Kind`
PHRASAL = 1 << 4  # may be part of a keyphrase
LINK = 1 << 5  # is not phrasal, but may stand inside a keyphrase
CAPITAL = 1 << 6
HYPHENATED = 1 << 7  # joined to the word before

WORD = 1 << 8  # not punctuation
CONTENT = 1 << 9  # a word that is not a stop word
COUNTED = 1 << 10  # opens a word of the budget
OPENER = 1 << 11  # leans on the sentence before, as a first token
CUE = 1 << 12  # calls for a rule of junk to be tried
END = 1 << 13  # closes every sentence, and has no width
STOPPED = 1 << 14  # is part of one of the user's stop phrases
TENSED = 1 << 15  # an auxiliary, or a verb that reports or is in the past tense
PAIRED = 1 << 16  # a bracket or a quotation mark
PERSONAL = 1 << 17  # a pronoun of the first or second person
NEGATION = 1 << 18
NEGATES_NEXT = 1 << 19  # a negation that stands before what it negates
NUMBER = 1 << 20  # has a digit, or spells a number
WIDTH_SHIFT = 21
_WIDTH_MASK, _TERM_SHIFT, _TERM_MASK = 0x7F, 28, (1 << 35) - 1


class Kind(IntEnum):
    """What lists and spelling suggest about a token's part of speech. Only keyphrases use it."""

    OTHER = 0  # if it is phrasal, it is taken for a noun
    # Content words:
    PLURAL = 1
    GENERAL_NOUN = 2  # names no subject on its own: "approach"
    ACRONYM = 3  # or a formula: "CO2"
    ADJECTIVE = 4
    VAGUE_ADJECTIVE = 5  # fits any subject: "significant"
    PARTICIPLE = 6  # ends in -ed
    GERUND = 7  # ends in -ing
    VERB = 8
    BOUND = 9  # is part of a keyphrase only with a hyphen: "two" in "two-phase flow"
    # Stop words and marks:
    BEFORE_VERB = 10  # the next word is often a verb
    AFTER_VERB = 11  # the word before is often a verb, and the next opens a noun phrase
    PREPOSITION = 12
    COMPOUND_LINK = 13  # makes compounds in the Romance languages: "tremblement de terre"
    OPENING_MARK = 14  # a bracket or a quotation mark
    DASH = 15  # joins two words as a hyphen does: "liquid–solid"


def token_for(stem: str) -> int:
    """With no width and no flags."""
    data = stem.encode("utf-8", "surrogatepass")
    return ((crc32(data) | len(data) << 32) & _TERM_MASK) << _TERM_SHIFT


@for_kernels
def terms_of(tokens: Keys) -> Keys:
    return tokens >> _TERM_SHIFT


@for_kernels
def widths_of(tokens: Keys) -> Keys:
    return (tokens >> WIDTH_SHIFT) & _WIDTH_MASK


def fold_word(word: str) -> str:
    """One spelling for every case and Unicode form of a word."""
    if word.isascii():
        return word.lower()
    folded = normalized("NFKC", word).lower()
    return folded.replace("’", "'").replace("\u00ad", "").replace("i\u0307", "i")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())

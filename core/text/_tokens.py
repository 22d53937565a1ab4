"""A token is one integer: a hash of its stem, its width in characters, and flags.

The hash is the same in every process, so tokens can cross a shuffle. The tokens of a sentence tile its text
with white space collapsed, so their widths lead back to the source's spelling.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from enum import IntEnum
from functools import partial
from threading import local
from zlib import crc32

import regex
import Stemmer

from beamsum.core.numerics import Keys, for_kernels
from beamsum.core.text._junk_rules import rules_by_cue
from beamsum.core.text._language import ENGLISH, Language, fold_word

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


UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_DIGIT = re.compile(r"\d")
_PREFIX_LENGTH = 6  # letters that serve as a stem, where a language has no stemmer
_LONGEST_FUNCTION_WORD = 3  # in a language with no list of them
_LONGEST_ACRONYM = 5  # a longer word in capitals is more likely a heading's, or stressed
_SHORTEST_ROOT = 3  # letters before an ending, so that "five" is no adjective and "gas" no plural
_VERB_ENDINGS = ("ize", "izes", "ify", "ifies")
_ADJECTIVE_ENDINGS = ("ous", "ive", "able", "ible", "less", "ful", "ic", "al", "ar")


class Words:
    """Gives a word its token: its stem, what its language's lists say of it, and a guess at its kind."""

    def __init__(self, language: Language, stemmer: str) -> None:
        self._language = language
        self._stem = _stemmer_for(language, stemmer)
        self._flags = _listed_flags(language)
        self._kinds = {
            **dict.fromkeys(language.false_verbs, Kind.OTHER),
            **dict.fromkeys(_with_s_forms(language.verbs), Kind.VERB),
            **dict.fromkeys(_with_s_forms(language.general_nouns), Kind.GENERAL_NOUN),
            **dict.fromkeys(language.vague_adjectives, Kind.VAGUE_ADJECTIVE),
            **dict.fromkeys(language.asides, Kind.BOUND),
        }
        self._kinds_of_stop_words = {
            **dict.fromkeys(language.prepositions, Kind.PREPOSITION),
            **dict.fromkeys(language.before_verbs, Kind.BEFORE_VERB),
            **dict.fromkeys(language.after_verbs, Kind.AFTER_VERB),
        }

    def token(self, word: str) -> int:
        """With no width."""
        language, folded = self._language, fold_word(word)
        flags = self._flags.get(folded, 0) | (WORD | CAPITAL if word[0].isupper() else WORD)
        if not word.isalpha() and _DIGIT.search(word):
            flags |= NUMBER
        if folded in language.stop_words and word not in language.names_like_stop_words:
            return token_for(folded) | flags | self._kinds_of_stop_words.get(folded, Kind.OTHER)
        if language is ENGLISH and word[-2:] == "ed" and folded not in language.false_verbs:
            flags |= TENSED
        stem = self._stem(folded.replace(".", "") if word[-1] == "." else folded)
        return token_for(stem) | flags | CONTENT | self._part_in_phrases(folded, word)

    def _part_in_phrases(self, folded: str, word: str) -> int:
        language = self._language
        if folded in language.not_in_phrases and word not in language.ends_of_names:
            return LINK | Kind.BOUND
        has_letter = folded.isalpha() or any(map(str.isalpha, folded))
        if not has_letter or (len(folded) == 1 and not UNSPACED.match(folded)):
            return 0
        if "ぁ" <= folded[-1] <= "ゖ":
            return 0  # a Japanese word that ends in hiragana is seldom a noun
        if not language.stop_words and len(folded) <= _LONGEST_FUNCTION_WORD and not word.isupper():
            return 0
        has_telling_end = language is ENGLISH and word.islower()  # a name's ending says nothing
        if has_telling_end and word[-2:] == "ly" and word not in language.false_verbs:
            return LINK | Kind.BOUND
        if not word[1:].islower() and _is_acronym(word):
            return PHRASAL | Kind.ACRONYM
        if word in language.spelled_asides:
            return PHRASAL | Kind.BOUND
        if folded in self._kinds:
            return PHRASAL | self._kinds[folded]
        return PHRASAL | _kind_by_ending(word) if has_telling_end else PHRASAL


def _listed_flags(language: Language) -> dict[str, int]:
    lists = {
        CUE: frozenset(rules_by_cue(language)),
        OPENER: language.leaning_openers,
        NEGATION if language.negates_last else NEGATION | NEGATES_NEXT: language.negations,
        LINK: language.links,
        LINK | Kind.COMPOUND_LINK: language.compound_links,
        TENSED: language.tensed,
        NUMBER: frozenset(language.numbers),
        PERSONAL: language.personal,
    }
    flags: defaultdict[str, int] = defaultdict(int)
    for flag, words in lists.items():
        for word in words:
            flags[word] |= flag
    return dict(flags)


def _with_s_forms(words: frozenset[str]) -> frozenset[str]:
    """Gives each English word, and its regular form in -s."""
    stems = (re.sub("(?<=[^aeiou])y$", "ie", re.sub("([sxo]|[cs]h)$", r"\1e", word)) for word in words)
    return words | {stem + "s" for stem in stems}


def _kind_by_ending(word: str) -> Kind:
    """Guesses the kind of an English word in lower case."""
    if word.endswith("ed"):
        return Kind.PARTICIPLE
    if word.endswith("ing"):
        return Kind.GERUND
    after_root = word[_SHORTEST_ROOT:]
    if after_root.endswith(_VERB_ENDINGS):
        return Kind.VERB
    if after_root.endswith(_ADJECTIVE_ENDINGS):
        return Kind.ADJECTIVE
    return Kind.PLURAL if after_root.endswith("s") and word[-2] not in "isu" else Kind.OTHER


def _is_acronym(word: str) -> bool:
    """Says whether a word is written like "DNA", "mRNA" or "NaCl", and not like "McCoy"."""
    if word.isupper() and len(word) > _LONGEST_ACRONYM:
        return False
    capitals = sum(map(str.isupper, word))
    return capitals > 1 and capitals >= sum(map(str.islower, word))


class _Snowball(local):
    """A Snowball stemmer for each thread, since one is not safe to share."""

    def __init__(self, algorithm: str) -> None:
        self._stem: Callable[[str], str] = Stemmer.Stemmer(algorithm, maxCacheSize=0).stemWord

    def stem(self, word: str) -> str:
        return self._stem(word)


def _stemmer_for(language: Language, name: str) -> Callable[[str], str]:
    """The stemmer that `name` asks for. Porter's is for English; other languages then use Snowball's."""
    if name == "none":
        return str
    if name == "porter" and language is ENGLISH:
        from nltk.stem.porter import PorterStemmer

        porter: Callable[[str], str] = PorterStemmer().stem
        return porter
    if language.stemmer:
        return _Snowball(language.stemmer).stem
    if language.affixes:
        return partial(re.compile(language.affixes).sub, "")
    return lambda word: word[:_PREFIX_LENGTH] if word.isalpha() else word

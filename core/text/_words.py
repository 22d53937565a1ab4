"""A word's token: its stem, what its language's lists say of it, and a guess at its part of speech."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from threading import local

import Stemmer

from beamsum.core.text._junk_rules import rules_by_cue
from beamsum.core.text._language import ENGLISH, Language, language_for
from beamsum.core.text._scanner import UNSPACED
from beamsum.core.text._tokens import (
    CAPITAL,
    CONTENT,
    CUE,
    LINK,
    NEGATES_NEXT,
    NEGATION,
    NUMBER,
    OPENER,
    PERSONAL,
    PHRASAL,
    TENSED,
    WORD,
    Kind,
    fold_word,
    token_for,
)

_DIGIT = re.compile(r"\d")
_PREFIX_LENGTH = 6  # letters that serve as a stem, where a language has no stemmer
_LONGEST_FUNCTION_WORD = 3  # in a language with no list of them
_LONGEST_ACRONYM = 5  # a longer word in capitals is more likely a heading's, or stressed
_SHORTEST_ROOT = 3  # letters before an ending, so that "five" is no adjective and "gas" no plural
_VERB_ENDINGS = ("ize", "izes", "ify", "ifies")
_ADJECTIVE_ENDINGS = ("ous", "ive", "able", "ible", "less", "ful", "ic", "al", "ar")


class Words:
    """Gives the token of any word in one language."""

    def __init__(self, code: str, stemmer: str) -> None:
        self._language = language = language_for(code)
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

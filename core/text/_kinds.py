"""Guesses a word's part of speech from its spelling, and in English from word lists too."""

import re

import beamsum.core.text._english as _english
from beamsum.core.text._tokens import Kind, word_set

_LONGEST_ACRONYM = 5  # a longer word in capitals is more likely a heading's, or stressed
_SHORTEST_ROOT = 3  # letters before an ending, so that "five" is no adjective and "gas" no plural
_VERB_ENDINGS = ("ize", "izes", "ify", "ifies")
_ADJECTIVE_ENDINGS = ("ous", "ive", "able", "ible", "less", "ful", "ic", "al", "ar")


def _with_s_forms(words: str) -> frozenset[str]:
    """Gives each word, and its regular form in -s."""
    plain = word_set(words)
    stems = (re.sub("(?<=[^aeiou])y$", "ie", re.sub("([sxo]|[cs]h)$", r"\1e", word)) for word in plain)
    return plain | {stem + "s" for stem in stems}


_ENGLISH_LISTS = {
    **dict.fromkeys(word_set(_english.NOT_VERBS_OR_ADVERBS), Kind.OTHER),
    **dict.fromkeys(_with_s_forms(_english.VERBS), Kind.VERB),
    **dict.fromkeys(_with_s_forms(_english.GENERAL_NOUNS), Kind.GENERAL_NOUN),
    **dict.fromkeys(word_set(_english.VAGUE_ADJECTIVES), Kind.VAGUE_ADJECTIVE),
    **dict.fromkeys(word_set(_english.ASIDES), Kind.BOUND),
}
_ENGLISH_STOP_WORDS = {
    **dict.fromkeys(word_set(_english.PREPOSITIONS), Kind.PREPOSITION),
    **dict.fromkeys(word_set(_english.BEFORE_VERBS), Kind.BEFORE_VERB),
    **dict.fromkeys(word_set(_english.AFTER_VERBS), Kind.AFTER_VERB),
}


def kind_of_stop_word(folded: str, is_english: bool) -> Kind:
    return _ENGLISH_STOP_WORDS.get(folded, Kind.OTHER) if is_english else Kind.OTHER


def kind_of(word: str, folded: str, is_english: bool) -> Kind:
    """Gives the kind of a phrasal word."""
    if not word[1:].islower() and _is_acronym(word):
        return Kind.ACRONYM
    if not is_english:
        return Kind.OTHER
    if word in _english.SPELLED_ASIDES:
        return Kind.BOUND
    if folded in _ENGLISH_LISTS:
        return _ENGLISH_LISTS[folded]
    return _kind_by_ending(word) if word.islower() else Kind.OTHER  # a name's ending says nothing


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

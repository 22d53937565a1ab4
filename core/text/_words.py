"""A word's token: its stem, and what its language's word lists say of it."""

from collections import defaultdict

import regex

import beamsum.core.text._english as _english
from beamsum.core.text._boilerplate import CUES, OPENING_CUES
from beamsum.core.text._kinds import kind_of, kind_of_stop_word
from beamsum.core.text._languages import stemmer_for
from beamsum.core.text._openers import DANGLING_OPENERS
from beamsum.core.text._stop_words import NEGATION_LAST, STOP_WORDS, negations_of
from beamsum.core.text._tokens import (
    CAPITAL,
    CONTENT,
    CUE,
    LINK,
    NEGATES_NEXT,
    NEGATION,
    OPENER,
    OPENING_CUE,
    PERSONAL,
    PHRASAL,
    TENSED,
    WORD,
    Kind,
    fold_word,
    token_for,
)

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_LINKS = {"en": "of 's", "de": "von", "nl": "van", "ja": "の", "zh": "的"}
_NOT_IN_PHRASES = "dr dra prof sr sra mme ing ca mio mln mil млн млрд"
_ROMANCE = ("ca", "es", "fr", "it", "pt", "ro")
_ROMANCE_LINKS = "de del della di du des da do dos das"  # which make compounds: "tremblement de terre"


class Words:
    def __init__(self, language: str, stemmer: str) -> None:
        self._english = language == "en"
        self._stem = stemmer_for(language, stemmer)
        self._stop_words = _listed(_english.STOP_WORDS if self._english else STOP_WORDS.get(language, ""))
        self._not_phrasal = _listed(_english.NOT_IN_PHRASES if self._english else _NOT_IN_PHRASES)
        self._not_verbs = _listed(_english.NOT_VERBS_OR_ADVERBS)
        self._flags = _listed_flags(language, self._stop_words)

    def token(self, word: str) -> int:
        folded = fold_word(word)
        flags = self._flags.get(folded, 0) | (WORD | CAPITAL if word[0].isupper() else WORD)
        if folded in self._stop_words and not (self._english and word in _english.NAMES):
            return token_for(folded) | flags | kind_of_stop_word(folded, self._english)
        if self._english and word.endswith("ed") and folded not in self._not_verbs:
            flags |= TENSED
        stem = self._stem(folded.replace(".", "") if word[-1] == "." else folded)
        return token_for(stem) | flags | CONTENT | self._part_in_phrases(folded, word)

    def _part_in_phrases(self, folded: str, word: str) -> int:
        if folded in self._not_phrasal and word not in _english.ENDS_OF_NAMES:
            return LINK | Kind.BOUND
        has_letter = folded.isalpha() or any(map(str.isalpha, folded))
        if not has_letter or (len(folded) == 1 and not UNSPACED.match(folded)):
            return 0
        if "ぁ" <= folded[-1] <= "ゖ":
            return 0  # a Japanese word that ends in hiragana is seldom a noun
        if not self._stop_words and len(folded) <= 3 and not word.isupper():
            return 0  # in a language with no list, short words are likely function words
        if self._english and word.endswith("ly") and word.islower() and word not in self._not_verbs:
            return LINK | Kind.BOUND
        return PHRASAL | kind_of(word, folded, self._english)


def _listed_flags(language: str, stop_words: frozenset[str]) -> dict[str, int]:
    lists = {CUE: CUES, OPENING_CUE: OPENING_CUES, OPENER: _listed(DANGLING_OPENERS.get(language, ""))}
    lists[NEGATION if language in NEGATION_LAST.split() else NEGATION | NEGATES_NEXT] = negations_of(language)
    if language in _ROMANCE:
        lists[LINK | Kind.COMPOUND_LINK] = _listed(_ROMANCE_LINKS) & stop_words
    lists[LINK] = _listed(_LINKS.get(language, "")) & stop_words
    if language == "en":
        lists[OPENER], lists[TENSED] = _listed(_english.DANGLING_OPENERS), _listed(_english.TENSED)
        lists[PERSONAL] = _listed(_english.PERSONAL)
    flags: defaultdict[str, int] = defaultdict(int)
    for flag, words in lists.items():
        for word in words:
            flags[word] |= flag
    return dict(flags)


def _listed(words: str) -> frozenset[str]:
    return frozenset(map(fold_word, words.split()))

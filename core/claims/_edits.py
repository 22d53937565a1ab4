"""The edits that turn one sentence into another which keeps its frame.

A rewording moves a sentence's parts about. A writer who leaves most of them in place means what is changed.
"""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache

from beamsum.core.claims._claim import Claim
from beamsum.core.claims._words import Word
from beamsum.core.text import Language

_IN_PLACE = 0.5  # the share of the two sentences' words that a frame keeps in order


@dataclass(frozen=True)
class Edit:
    """The words that are taken out at one place, and those that are put in. Either may be none."""

    old: list[Word]
    new: list[Word]

    @property
    def is_substitution(self) -> bool:
        return bool(self.old and self.new)

    @property
    def swaps_nouns(self) -> bool:
        return any(word.is_noun for word in self.old) and any(word.is_noun for word in self.new)


def edits_between(old: Claim, new: Claim) -> list[Edit]:
    """The edits in reading order, or none if the two have no frame in common. Neutral words do not count."""
    before, after = ([word for word in claim.words if not word.is_neutral] for claim in (old, new))
    matcher = SequenceMatcher(None, _keys(before, old.lists), _keys(after, new.lists), autojunk=False)
    if matcher.quick_ratio() < _IN_PLACE or matcher.ratio() < _IN_PLACE:
        return []
    return [Edit(before[a:b], after[c:d]) for kind, a, b, c, d in matcher.get_opcodes() if kind != "equal"]


def _keys(words: list[Word], language: Language) -> list[int | str]:
    synonyms = _small_synonyms(language)
    return [
        word.term
        if word.is_content
        else "not"
        if word.text.endswith("n't")
        else synonyms.get(word.text, word.text)
        for word in words
    ]


@cache
def _small_synonyms(language: Language) -> dict[str, str]:
    return {word: min(kind) for kind in language.small_synonyms for word in kind}

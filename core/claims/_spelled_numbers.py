"""Numbers that are written in letters, in any language that ICU can spell them in."""

from functools import cache

from beamsum.core.claims._claim import Claim
from beamsum.core.claims._words import words_of

_NUMBERS = (*range(2, 100), *range(100, 1000, 100), *range(1000, 10_000, 1000), 10**6, 10**9, 10**12)
_SOFT_HYPHEN = "\u00ad"


def spelled_numbers(claim: Claim) -> set[int]:
    """The terms of a sentence's words such as "cinco" and "million"."""
    return {word.term for word in claim.words} & _number_terms(claim.language)


@cache
def _number_terms(language: str) -> frozenset[int]:
    """The word for 1 is left out, as many languages also have it for "a"."""
    from icu4py.messageformat import MessageFormat  # only runs with a model load ICU's spellings

    spelling = MessageFormat("{number, spellout}", language)

    def terms_of(number: int) -> set[int]:
        words = words_of(spelling.format({"number": number}).replace(_SOFT_HYPHEN, ""), language)
        return {word.term for word in words[-1:] if not word.is_figure}

    return frozenset().union(*map(terms_of, _NUMBERS)) - terms_of(1)

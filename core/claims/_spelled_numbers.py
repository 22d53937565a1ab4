"""Numbers that are written in letters, in any language that ICU can spell them in."""

from functools import cache

from beamsum.core.claims._words import words_of

_NUMBERS = (*range(2, 100), *range(100, 1000, 100), *range(1000, 10_000, 1000), 10**6, 10**9, 10**12)
_SOFT_HYPHEN = "\u00ad"


@cache
def number_terms(language: str) -> frozenset[int]:
    """The terms of words such as "cinco" and "million". The word for 1 is left out: it is often "a" too."""
    from icu4py.messageformat import MessageFormat  # most texts never need ICU's spellings

    spelling = MessageFormat("{number, spellout}", language)

    def terms_of(number: int) -> set[int]:
        words = words_of(spelling.format({"number": number}).replace(_SOFT_HYPHEN, ""), language)
        return {word.term for word in words[-1:] if not word.is_figure}

    return frozenset().union(*map(terms_of, _NUMBERS)) - terms_of(1)

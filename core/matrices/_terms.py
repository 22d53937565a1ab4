"""Which tokens count as terms: the user's stop words and phrases do not, and a phrase may count as one."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from beamsum.core.numerics import Floats, Ints, chained
from beamsum.core.text import CONTENT, LINK, PHRASAL, STOPPED, Article, lexicon_for, terms_of


def without_stop_phrases(article: Article, phrases: tuple[str, ...]) -> Ints:
    """The article's tokens, in which each phrase, in any case or inflection, has become stop words."""
    if not phrases:
        return article.tokens
    terms = keys = terms_of(article.tokens)
    stopped = np.zeros(len(terms), dtype=bool)
    listed = _keys_by_length(phrases, article.language, article.stemmer)
    for length in range(1, min(max(listed, default=0), len(terms)) + 1):
        if length > 1:
            keys = chained(keys[:-1], terms[length - 1 :])
        if length in listed:
            starts = np.isin(keys, listed[length]).nonzero()[0]
            stopped[starts[:, None] + np.arange(length)] = True
    return np.where(stopped, article.tokens & ~(CONTENT | PHRASAL | LINK) | STOPPED, article.tokens)


@lru_cache(64)
def _keys_by_length(phrases: tuple[str, ...], language: str, stemmer: str) -> dict[int, Ints]:
    keys = defaultdict(list)
    for phrase in phrases:
        terms = terms_of(lexicon_for(language, stemmer).tokenize([phrase])[:-1])
        key = terms[:1]
        for place in range(1, len(terms)):
            key = chained(key, terms[place : place + 1])
        keys[len(terms)].append(key)
    return {length: np.concatenate(found) for length, found in keys.items()}


def find_terms(tokens: Ints, phrases: bool) -> tuple[Ints, Ints, Floats]:
    """The places of the content words, the term that each belongs to, and 1 for each that opens a use of it.

    Under `phrases`, a run of words that may stand in a keyphrase is one term (Zha, footnote 1).
    """
    places = (tokens & CONTENT != 0).nonzero()[0]
    terms = terms_of(tokens[places])
    if not phrases or not len(places):
        return places, terms, np.ones(len(places))
    opens = tokens[places] & tokens[places - 1] & PHRASAL == 0
    firsts, runs = opens.nonzero()[0], opens.cumsum() - 1
    in_order = terms * (2 * (np.arange(len(places)) - firsts[runs]) + 1)
    return places, np.add.reduceat(in_order, firsts)[runs], opens.astype(np.float64)

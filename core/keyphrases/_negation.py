"""Which words a negation governs. Taken out of "no power adapter", a phrase would say the opposite."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from beamsum.core.claims import negation_follows, negations_of
from beamsum.core.matrices import Graph
from beamsum.core.numerics import Bools, Ints
from beamsum.core.text import (
    END,
    HYPHENATED,
    KIND,
    PAIRED,
    PHRASAL,
    WORD,
    Kind,
    fold_word,
    lexicon_for,
    terms_of,
    token_for,
)

_LONGEST_SCOPE = 20  # tokens
_CACHED_LANGUAGES = 64


def negated_tokens(graph: Graph) -> Bools:
    """Says which tokens a negation governs: those after it, or before it where the language puts it last."""
    negated = np.zeros(len(graph.tokens), dtype=bool)
    for language in {article.language for article in graph.articles}:
        step = -1 if negation_follows(language) else 1
        for place in _negations_in(graph, language):
            following = graph.tokens[place::step][1:_LONGEST_SCOPE].tolist()
            negated[place::step][1 : 1 + _length_of_scope(following)] = True
    return negated


def _negations_in(graph: Graph, language: str) -> list[int]:
    """Their places in the articles of one language. In "no-deal talks", the hyphen ends the negation."""
    tokens, terms = graph.tokens, terms_of(graph.tokens)
    listed = _negation_terms(language, graph.lexicon_of.stemmer)
    places = (listed[listed.searchsorted(terms)] == terms).nonzero()[0]
    places = places[(tokens[places] | tokens[places + 1]) & HYPHENATED == 0]
    found = zip(
        places.tolist(), graph.spellings(places, places), graph.doc[graph.token_rows[places]], strict=True
    )
    return [
        place
        for place, word, doc in found
        if fold_word(word) in negations_of(language)  # "hard" has the stem of "hardly"
        if graph.articles[doc].language == language
    ]


def _length_of_scope(following: list[int]) -> int:
    """It takes in the first phrase of the clause, and the next too if that is one word, and so maybe a verb.

    A list counts as one phrase: "no charger, cable or case".
    """
    words, gap = 0, list[int]()  # the phrasal words so far, and the tokens since the last
    for place, (token, after) in enumerate(pairwise([*following, END])):
        if token & PHRASAL:
            is_listed = len(gap) == 1 and gap[0] & KIND == Kind.OTHER
            if gap and not is_listed and words > 1:
                return place
            words, gap = words + 1, []
        elif token & (WORD | PAIRED) or (not gap and after & PHRASAL and _is_comma(token)):
            gap.append(token)
        else:
            return place
    return len(following)


def _is_comma(token: int) -> bool:
    own, comma = terms_of(np.array([token, token_for(",")]))
    return bool(own == comma)


@lru_cache(_CACHED_LANGUAGES)
def _negation_terms(language: str, stemmer: str) -> Ints:
    """Sorted, and closed by a number above all terms, so that a search always lands on one."""
    terms = terms_of(lexicon_for(language, stemmer).tokenize([" ".join(negations_of(language))]))[:-1]
    return np.append(np.sort(terms), np.iinfo(np.int64).max)

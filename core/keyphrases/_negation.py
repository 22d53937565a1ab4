"""Which words a negation governs. Taken out of "no power adapter", a phrase would say the opposite."""

import numpy as np

from beamsum.core.numerics import Bools, Ints, kernel
from beamsum.core.text import (
    HYPHENATED,
    KIND,
    NEGATES_NEXT,
    NEGATION,
    PAIRED,
    PHRASAL,
    WORD,
    Kind,
    terms_of,
    token_for,
)

_LONGEST_SCOPE = 19  # tokens
_COMMA = terms_of(token_for(","))


@kernel
def negated_tokens(tokens: Ints) -> Bools:
    """Says which tokens a negation governs: those after it, or before it where the language puts it last.

    That is the first phrase of the clause, and the next too if the first is one word, and so maybe a verb.
    A list counts as one phrase: "no charger, cable or case". In "no-deal talks", the hyphen ends it.
    """
    negated = np.zeros(len(tokens), np.bool_)
    for negation in range(len(tokens)):
        if not tokens[negation] & NEGATION or (tokens[negation] | tokens[negation + 1]) & HYPHENATED:
            continue
        step = 1 if tokens[negation] & NEGATES_NEXT else -1
        words = gap = 0  # the phrasal words so far, and the tokens since the last
        for distance in range(1, _LONGEST_SCOPE + 1):
            place = negation + step * distance
            token = tokens[place]
            if token & PHRASAL:
                is_listed = gap == 1 and tokens[place - step] & KIND == Kind.OTHER
                if gap and not is_listed and words > 1:
                    break
                words, gap = words + 1, 0
            elif token & (WORD | PAIRED) or (
                not gap and terms_of(token) == _COMMA and tokens[place + step] & PHRASAL
            ):
                gap += 1
            else:
                break
            negated[place] = True
    return negated

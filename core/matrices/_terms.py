"""Which tokens count as terms: the user's stop words and phrases do not, and a phrase may count as one."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beamsum.core.matrices._matrix import Matrix, tally
from beamsum.core.numerics import Ints, chained, kernel, numbered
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


class Terms(NamedTuple):
    """The terms of each group in turn, in order of appearance, and their uses."""

    hashes: Ints
    groups: Ints
    counts: Matrix
    # For each token, or -1 unless it is a content word:
    token_columns: Ints
    token_entries: Ints  # in `counts`


@kernel
def count_terms(tokens: Ints, token_rows: Ints, group: Ints, phrases: bool) -> Terms:
    """`group` has each sentence's. Under `phrases`, a run of phrasal words is one term (Zha, footnote 1)."""
    size, count = len(tokens), 0
    hashes, keys, rows = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    token_columns, token_entries, ones = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size)
    for place in range(size):
        token, row = tokens[place], token_rows[place]
        token_columns[place] = token_entries[place] = -1
        if token & CONTENT:
            if phrases and token & tokens[place - 1] & PHRASAL:
                hashes[count - 1] = chained(hashes[count - 1], terms_of(token))
            else:
                hashes[count], rows[count], ones[count] = terms_of(token), row, 1.0
                count += 1
            keys[count - 1], token_entries[place] = chained(hashes[count - 1], group[row]), count - 1
    columns, distinct = numbered(keys[:count])
    counts, entries = tally(Matrix(rows[:count], columns, ones[:count], len(group), len(distinct)))
    terms, groups = np.empty(len(distinct), np.int64), np.empty(len(distinct), np.int64)
    for place in range(size):
        use = token_entries[place]
        if use >= 0:
            token_columns[place], token_entries[place] = columns[use], entries[use]
            terms[columns[use]], groups[columns[use]] = hashes[use], group[rows[use]]
    return Terms(terms, groups, counts, token_columns, token_entries)

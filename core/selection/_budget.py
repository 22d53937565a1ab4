"""What each sentence costs, how much room there is, and where to cut a sentence that does not fit."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from beamsum.core.matrices import Graph
from beamsum.core.numerics import Ints
from beamsum.core.settings import Budget
from beamsum.core.text import COUNTED, Article, widths_of

_CHUNK = re.compile(r"\S+")


def costs_and_room(graph: Graph, budget: Budget) -> tuple[Ints, int]:
    """Each sentence's cost with its speaker's label, and the room for all, in the budget's unit."""
    rows = range(len(graph.words))
    if budget.bytes:  # each sentence pays for a space, and the last needs none
        costs = np.array([len(graph.labelled(row).encode()) + 1 for row in rows])
        room = budget.bytes + 1
    elif budget.tokens:
        frame = budget.count_tokens("")  # such as [CLS] and [SEP], which a summary has only once
        costs = np.array([max(budget.count_tokens(graph.labelled(row)) - frame, 1) for row in rows])
        room = max(budget.tokens - frame - budget.held_back, 0)
    elif budget.sentences:
        costs, room = np.ones(len(rows), dtype=np.int64), budget.sentences
    else:
        costs = graph.words
        if any(article.units for article in graph.articles):
            costs = costs + np.array([len(graph.label(row).split()) for row in rows])
        room = budget.words or int((budget.ratio or 0) * costs.sum() + 1e-9)
    return costs, room


def fitting_length(article: Article, text: str, budget: Budget) -> int:
    """How many characters of a sentence fit, ending on a word. A first word that is too long is cut."""
    words, bytes_ = budget.words, budget.bytes
    if budget.tokens:
        ends = list(_word_ends(article, text))
        return _last_that_fits(text, ends, budget) or _last_that_fits(
            text, range(1, min(ends, default=0)), budget
        )
    length = used = 0
    for count, end in enumerate(_word_ends(article, text), start=1):
        word = text[length:end].lstrip()
        used += len(word.encode()) + (length > 0 and text[length].isspace())
        if (words and count > words) or (bytes_ and used > bytes_):
            return length or end - len(word) + len(word.encode()[:bytes_].decode(errors="ignore"))
        length = end
    return length


def tokens_over(text: str, budget: Budget) -> int:
    """By how many tokens a text is too long, with its white space collapsed as in a summary."""
    return max(budget.count_tokens(" ".join(text.split())) - budget.tokens, 0) if budget.tokens else 0


def _last_that_fits(text: str, ends: Sequence[int], budget: Budget) -> int:
    """The last of these ends at which the text fits a budget of tokens, or 0. It has itself been counted."""
    fitting = bisect_right(ends, 0, key=lambda end: tokens_over(text[:end], budget))
    return ends[fitting - 1] if fitting else 0


def _word_ends(article: Article, text: str) -> Iterator[int]:
    for chunk in _CHUNK.finditer(text):
        tokens = article.lexicon.tokenize([chunk[0]])
        starts = chunk.start() - 1 + widths_of(tokens).cumsum() - widths_of(tokens)
        yield from starts[tokens & COUNTED != 0][1:].tolist()
        yield chunk.end()

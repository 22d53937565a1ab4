"""What each sentence costs, how much room there is, and where to cut a sentence that does not fit."""

import re
from collections.abc import Iterator

import numpy as np

from beamsum.core.matrices import Graph
from beamsum.core.numerics import Ints
from beamsum.core.settings import Budget
from beamsum.core.text import COUNTED, Article, widths_of

_CHUNK = re.compile(r"\S+")


def costs_and_room(graph: Graph, budget: Budget) -> tuple[Ints, int]:
    """Each sentence's cost, and the room for all, in the budget's unit."""
    if budget.bytes:  # each sentence pays for a space, and the last needs none
        costs = np.array([len(graph.text(row).encode()) + 1 for row in range(len(graph.doc))])
        room = budget.bytes + 1
    elif budget.sentences:
        costs, room = np.ones(len(graph.doc), dtype=np.int64), budget.sentences
    else:
        costs, room = graph.words, budget.words or int((budget.ratio or 0) * graph.words.sum() + 1e-9)
    return costs, room


def fitting_length(article: Article, index: int, budget: Budget) -> int:
    """How many characters of a sentence fit, ending on a word. A first word that is too long is cut."""
    text, words, bytes_ = article.sentence(index), budget.words, budget.bytes
    length = used = 0
    for count, end in enumerate(_word_ends(article, text), start=1):
        word = text[length:end].lstrip()
        used += len(word.encode()) + (length > 0 and text[length].isspace())
        if (words and count > words) or (bytes_ and used > bytes_):
            return length or end - len(word) + len(word.encode()[:bytes_].decode(errors="ignore"))
        length = end
    return length


def _word_ends(article: Article, text: str) -> Iterator[int]:
    for chunk in _CHUNK.finditer(text):
        tokens = article.lexicon.tokenize([chunk[0]])
        starts = chunk.start() - 1 + widths_of(tokens).cumsum() - widths_of(tokens)
        yield from starts[tokens & COUNTED != 0][1:].tolist()
        yield chunk.end()

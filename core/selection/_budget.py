"""What each sentence costs, how much room there is, and where to cut a sentence that does not fit."""

import re
from collections.abc import Iterator

import numpy as np

from beamsum.core._arrays import Ints
from beamsum.core.matrices import Graph
from beamsum.core.text import Article
from beamsum.core.text._tokens import COUNTED, widths_of

_CHUNK = re.compile(r"\S+")


def costs_and_room(
    graph: Graph, words: int | None, bytes_: int | None, sentences: int | None, ratio: float | None
) -> tuple[Ints, int]:
    if bytes_:  # each sentence pays for a space, and the last needs none
        costs = np.array([len(graph.text(row).encode()) + 1 for row in range(len(graph.doc))])
        room = bytes_ + 1
    elif sentences:
        costs, room = np.ones(len(graph.doc), dtype=np.int64), sentences
    else:
        costs, room = graph.words, words or int((ratio or 0) * graph.words.sum() + 1e-9)
    return costs, room


def fitting_length(article: Article, index: int, words: int | None, bytes_: int | None) -> int:
    """How many characters of a sentence fit, ending on a word. A first word that is too long is cut."""
    text = article.sentence(index)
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

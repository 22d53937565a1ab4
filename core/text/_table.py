"""The sentence table: what the rules ask of each sentence in a batch of documents, worked out once."""

from collections.abc import Callable
from itertools import groupby

import numpy as np

from beamsum.core.numerics import Bools, Ints
from beamsum.core.text._language import Language
from beamsum.core.text._layout import composed
from beamsum.core.text._lexicon import Lexicon
from beamsum.core.text._tokens import COUNTED, END, terms_of


class SentenceTable:
    """Each document has a lexicon, and at least one sentence.

    Attributes:
        texts: Each sentence, composed (NFC).
        lexicons: Each sentence's.
        doc: Each sentence's document, and `starts` each document's first sentence.
        tokens: Of all sentences, and `firsts` the place of each sentence's first.
        flags: Those that any token of each sentence has.
        words: Each sentence's count.
    """

    def __init__(self, documents: list[list[str]], lexicons: list[Lexicon]) -> None:
        sizes = np.array(list(map(len, documents)))
        self.doc, self.starts = np.arange(len(sizes)).repeat(sizes), sizes.cumsum() - sizes
        self.texts = [text if text.isascii() else composed(text) for own in documents for text in own]
        self.lexicons = [lexicon for lexicon, own in zip(lexicons, documents, strict=True) for _ in own]
        alike = groupby(zip(lexicons, documents, strict=True), key=lambda pair: pair[0])
        self.tokens = np.concatenate(
            [lexicon.tokenize([text for _, own in pairs for text in own]) for lexicon, pairs in alike]
        )
        self.lasts = (self.tokens == END).nonzero()[0]
        self.firsts = np.concatenate(([0], self.lasts[:-1] + 1))
        self._first_tokens = self.tokens[self.firsts]
        self.flags = np.bitwise_or.reduceat(self.tokens, self.firsts)
        self.words = np.add.reduceat(self.tokens & COUNTED, self.firsts) // COUNTED

    def has(self, flags: int) -> Bools:
        """Says which sentences have a token with any of these flags."""
        has: Bools = self.flags & flags != 0
        return has

    def opens_with(self, flags: int) -> Bools:
        """Says the same of each sentence's first token."""
        opens: Bools = self._first_tokens & flags != 0
        return opens

    def uses(self, flags: int) -> list[tuple[int, int]]:
        """Gives the sentence and the term of each token that has any of these flags, and no pair twice."""
        places = (self.tokens & flags != 0).nonzero()[0]
        rows, terms = self.lasts.searchsorted(places), terms_of(self.tokens[places])
        return list(dict.fromkeys(zip(rows.tolist(), terms.tolist(), strict=True)))

    def matching(self, rule: Callable[[str], object], among: Bools) -> Bools:
        """Says which of some sentences meet a rule. Patterns are slow, so flags should choose few."""
        found = among.copy()
        if rows := among.nonzero()[0].tolist():
            texts = self.texts
            found[among] = [bool(rule(texts[row])) for row in rows]
        return found

    def meeting(self, rule: Callable[[str, Language], object], among: Bools) -> Bools:
        """As `matching`, for a rule that also takes the sentence's language."""
        found = among.copy()
        if rows := among.nonzero()[0].tolist():
            texts, lexicons = self.texts, self.lexicons
            found[among] = [bool(rule(texts[row], lexicons[row].language)) for row in rows]
        return found

    def in_document(self, values: Bools | Ints) -> Ints:
        """Gives each sentence the sum of its document's values."""
        totals: Ints = np.add.reduceat(values, self.starts, dtype=np.int64)[self.doc]
        return totals

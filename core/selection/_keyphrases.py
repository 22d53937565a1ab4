"""Keyphrases: runs of content words, ranked by the saliency of their terms."""

from dataclasses import dataclass

import numpy as np

from beamsum.core._arrays import Floats, Ints, best_first, chained, divide, factorize, maxima, sums
from beamsum.core.matrices import Graph
from beamsum.core.text._prose import HEADING
from beamsum.core.text._tokens import CAPITAL, HYPHENATED, LINK, MODIFIER, PHRASAL, terms_of
from beamsum.schemas import Keyphrase
from beamsum.core._tune import P

_LONGEST = 4


class Phrases:
    """Every use of every candidate phrase in a group."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        tokens = np.concatenate((graph.tokens, np.zeros(_LONGEST, dtype=np.int64)))
        starts = (tokens & (PHRASAL | HYPHENATED) == PHRASAL).nonzero()[0]
        window = tokens[starts + np.arange(_LONGEST + 1)[:, None]]
        inside = np.logical_and.accumulate(window[:-1] & (PHRASAL | LINK) != 0)
        closes = (window[:-1] & (PHRASAL | MODIFIER) == PHRASAL) & (window[1:] & HYPHENATED == 0)
        keys = (terms_of(window[:-1]) * _PRIMES).cumsum(axis=0)
        extra, start = (inside & closes).nonzero()
        self.firsts, self.extra = starts[start], extra
        distinct, self.ids = factorize(keys[extra, start])
        size = len(distinct)
        self.rows = graph.token_rows[self.firsts]
        linked = np.logical_or.accumulate(window[:-1] & LINK != 0)[extra, start]
        names = np.logical_and.accumulate(window[:-1] & (CAPITAL | LINK) != 0)[extra, start]
        before, after = tokens[self.firsts - 1], window[extra + 1, start]
        open_left, open_right = before & PHRASAL != 0, after & (PHRASAL | MODIFIER) == PHRASAL
        inname = (open_left & (before & window[0, start] & CAPITAL != 0)) | (
            open_right & (after & window[extra, start] & CAPITAL != 0)
        )
        uses = np.bincount(self.ids, minlength=size)
        whole = (
            np.where(open_left, P["k_left"], 1)
            * np.where(open_right, P["k_right"], 1)
            * np.where(inname, P["k_inname"], 1)
        )
        self.weights = whole * (P["k_shift"] + graph.position[self.rows]) ** -P["k_pos"]
        self.weights *= np.array([1, 1, 1, P["k_head"], 0])[graph.grades[self.rows]]
        self.shape = np.zeros(size)
        self.shape[self.ids] = np.array([P["k_1"], 1, P["k_3"], P["k_4"]])[extra] * np.where(
            linked, P["k_link"] * (uses[self.ids] > 1), 1
        )
        self.shape *= np.where(sums(self.ids, names, size) == uses, P["k_name"], 1) * np.where(
            uses == 1, P["k_once"], 1
        )
        self.shape *= np.where(maxima(self.ids, whole, size) < 1, P["k_never"], 1)
        # The use to quote: the first that is in running text and does not open its sentence.
        order = (
            (graph.grades[self.rows] >= HEADING) * 2 + (graph.token_rows[self.firsts - 1] != self.rows)
        ) * len(tokens) + self.firsts
        quoted = np.full(size, 4 * len(tokens))
        np.minimum.at(quoted, self.ids, order)
        self.quoted = quoted % len(tokens)
        self.lengths = np.zeros(size, dtype=np.int64)
        self.lengths[self.ids] = extra
        columns = np.concatenate((graph.token_columns, np.full(_LONGEST, -1)))[
            self.quoted[:, None] + np.arange(_LONGEST)
        ]
        self.columns = np.where(np.arange(_LONGEST) <= self.lengths[:, None], columns, -1)

    def best(self, labels: Ints, support: Floats, count: int) -> list[list[Keyphrase]]:
        graph = self._graph
        themes = int(labels.max()) + 1
        size, width = len(self.shape), graph.counts.width + 1
        cells, places = factorize(labels[self.rows] * size + self.ids)
        theme, phrase = np.divmod(cells, max(size, 1))
        frequency = sums(places, self.weights, len(cells))
        pairs, entry = factorize(labels[graph.counts.rows] * width + graph.counts.columns)
        saliency = sums(entry, support, len(pairs)) ** P["k_sal"]
        columns = self.columns[phrase]
        found = pairs.searchsorted(theme[:, None] * width + columns).clip(max=len(pairs) - 1)
        scores = (
            (saliency[found] * (columns >= 0)).sum(axis=1) * frequency ** P["k_freq"] * self.shape[phrase]
        )
        scores = divide(scores, maxima(theme, scores, themes)[theme]).round(6)
        order = np.lexsort((self.quoted[phrase], -scores, theme))
        bounds = theme[order].searchsorted(np.arange(themes + 1)).tolist()
        chosen, sizes = [], []
        for start, end in zip(bounds, bounds[1:]):
            part = order[start : min(end, start + 4 * count + 10)]
            taken = []
            for cell, terms, score in zip(part.tolist(), columns[part].tolist(), scores[part].tolist()):
                terms = {t for t in terms if t >= 0}
                if score > 0 and not any(_variant(terms, other) for other in taken):
                    taken.append(terms)
                    chosen.append(cell)
                    if len(taken) == count:
                        break
            sizes.append(len(taken))
        picked = phrase[chosen]
        texts = graph.spellings(self.quoted[picked], self.quoted[picked] + self.lengths[picked])
        made = iter(map(Keyphrase, texts, scores[chosen].tolist()))
        return [[next(made) for _ in range(n)] for n in sizes]


def _variant(terms, other):
    shared = len(terms & other)
    return shared >= 2 or shared == len(terms) or (shared == len(other) and P["k_super"] > 0.5)


_PRIMES = np.array([[1], [0x2545F4914F6CDD1D], [0x1B03738712FAD5C9], [0x5851F42D4C957F2D]])

"""The bipartite graph of a group's sentences and terms (Zha, section 2; Cai et al., section 3.1)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from beamsum.core.models import Meanings
from beamsum.core.numerics import Floats, Ints, Matrix, divide, places_among
from beamsum.core.text._article import Article
from beamsum.core.text._batch import Batch, build_batch, count_terms, locate
from beamsum.core.text._lexicon import Lexicon
from beamsum.core.text._tokens import PHRASAL, fold_word


@dataclass(eq=False)
class Graph:
    """One group's part of a `Batch`, with its rows and columns counted from 0. Each is cut on first use."""

    batch: Batch
    place: int  # among the batch's groups
    articles: list[Article]
    lexicon_of: Article  # one in the group's language
    query_text: str | None
    query: Floats | None = None  # a unit vector; None where the group has none of the query's terms
    # With a model:
    meanings: Meanings | None = None
    answers: Sequence[int] = ()  # the rows on the query, the nearest first
    nearness: float = 0.0  # of the first of those to the query, from 0 (barely on it) to 1

    def __post_init__(self) -> None:
        self.start, self.end = self.batch.row_bounds[self.place : self.place + 2]
        self.rows = slice(self.start, self.end)
        self.language = self.lexicon_of.language
        self.words, self.grades = self.batch.words[self.rows], self.batch.grades[self.rows]

    def __reduce__(self) -> tuple[Any, ...]:
        """The other groups stay behind. Building the batch again is cheaper than sending its arrays."""
        own = [getattr(self, field.name) for field in fields(self)[2:]]
        return _alone, (self.batch.stop_words, self.batch.phrases, *own)

    @property
    def lexicon(self) -> Lexicon:
        return self.lexicon_of.lexicon

    @cached_property
    def doc(self) -> Ints:
        docs: Ints = self.batch.doc[self.rows] - self.batch.doc[self.start]
        return docs

    @property
    def index(self) -> Ints:
        return self.batch.index[self.rows]

    @property
    def position(self) -> Ints:
        return self.batch.position[self.rows]

    @property
    def tokens(self) -> Ints:
        return self.batch.tokens[self._part(self.batch.token_bounds)]

    @property
    def token_rows(self) -> Ints:
        return self.batch.token_rows[self._part(self.batch.token_bounds)] - self.start

    @property
    def terms(self) -> Ints:
        """In order of appearance."""
        return self.batch.terms.hashes[self._part(self.batch.column_bounds)]

    @property
    def idf(self) -> Floats:
        return self.batch.idf[self._part(self.batch.column_bounds)]

    @property
    def entries(self) -> slice:
        """Of the batch's matrices."""
        return self._part(self.batch.entry_bounds)

    @cached_property
    def vectors(self) -> Matrix:
        rows, columns, values, _, _ = self.batch.vectors
        entries, own = self.entries, self._part(self.batch.column_bounds)
        height, width = self.end - self.start, own.stop - own.start
        return Matrix(
            rows[entries] - self.start, columns[entries] - own.start, values[entries], height, width
        )

    @cached_property
    def counts(self) -> Matrix:
        return self.vectors.with_values(self.batch.terms.counts.values[self.entries])

    def _part(self, bounds: list[int]) -> slice:
        return slice(bounds[self.place], bounds[self.place + 1])

    def vectorize(self, texts: Sequence[str]) -> Matrix:
        """Other texts as unit tf-idf rows, less the terms that the group lacks."""
        tokens = self.lexicon.tokenize(texts)
        found = count_terms(tokens, locate(tokens)[0], np.zeros(len(texts), np.int64), self.batch.phrases)
        counts, ours = found.counts, places_among(self.terms, found.hashes)
        known = ours >= 0
        idf = np.full(len(ours), np.log1p(len(self.words)))
        idf[known] = self.idf[ours[known]]
        shared = (
            counts.with_values(counts.values * idf[counts.columns]).unit_rows().entries(known[counts.columns])
        )
        return Matrix(shared.rows, ours[shared.columns], shared.values, len(texts), len(self.terms))

    def relevance(self) -> Floats | None:
        """Each sentence's cosine to the query, as a share of the highest."""
        if self.query is None:
            return None
        cosines = self.vectors.times(self.query)
        return divide(cosines, cosines.max())

    def source_of(self, row: int) -> tuple[Article, int]:
        return self.batch.sources[self.start + row]

    def text(self, row: int) -> str:
        return self.batch.text(self.start + row)

    def speaker(self, row: int) -> str | None:
        article, index = self.source_of(row)
        return article.speaker(index)

    def label(self, row: int) -> str:
        return self.batch.label(self.start + row)

    def labelled(self, row: int) -> str:
        return self.label(row) + self.text(row)

    def term_names(self) -> list[str]:
        """Each term as the source first spells it, in lower case."""
        batch, tokens, own = self.batch, self.tokens, self._part(self.batch.token_bounds)
        columns, firsts = np.unique(batch.terms.token_columns[own], return_index=True)
        firsts = firsts[columns >= 0]
        continues = np.zeros(len(tokens), dtype=bool)
        continues[:-1] = batch.phrases & (tokens[:-1] & tokens[1:] & PHRASAL != 0)
        ends = (~continues).nonzero()[0]
        names = batch.spellings(own.start + firsts, own.start + ends[ends.searchsorted(firsts)])
        return [fold_word(name).lstrip("-‐‑") for name in names]


def build_graphs(
    groups: list[list[Article]], queries: list[str | None], stop_words: tuple[str, ...], phrases: bool
) -> list[Graph]:
    """Gives each group's graph. They share one batch."""
    batch, graphs = build_batch(groups, stop_words, phrases), []
    for place, (articles, query) in enumerate(zip(groups, queries, strict=True)):
        graph = Graph(batch, place, articles, _in_main_language(articles), query)
        if query and len((found := graph.vectorize([query]).unit_rows()).values):
            graph.query = found.transposed_times(np.ones(1))
        graphs.append(graph)
    return graphs


def in_one_batch(graphs: list[Graph]) -> list[Graph]:
    """Gives the graphs as the groups of one batch, in order. Mostly they already are."""
    batch = graphs[0].batch
    places = [graph.place for graph in graphs if graph.batch is batch]
    if len(places) == len(graphs) and places == list(range(len(batch.starts))):
        return graphs
    batch = build_batch([graph.articles for graph in graphs], batch.stop_words, batch.phrases)
    return [replace(graph, batch=batch, place=place) for place, graph in enumerate(graphs)]


def _alone(stop_words: tuple[str, ...], phrases: bool, articles: list[Article], *others: Any) -> Graph:
    return Graph(build_batch([articles], stop_words, phrases), 0, articles, *others)


def _in_main_language(articles: list[Article]) -> Article:
    if len(articles) == 1:
        return articles[0]
    lengths: Counter[str] = Counter()
    for article in articles:
        lengths[article.language] += len(article.tokens)
    return max(articles, key=lambda article: lengths[article.language])

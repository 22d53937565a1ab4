"""The bipartite graph of a group's sentences and terms (Zha, section 2; Cai et al., section 3.1).

The graphs of many groups lie in one `Batch` of arrays, so that a stage works on all in one call.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from beamsum.core.models import Meanings
from beamsum.core.numerics import Floats, Ints, Matrix, chained, divide, kernel, numbered, places_among, tally
from beamsum.core.text._article import Article
from beamsum.core.text._grades import BOILERPLATE, DEPENDENT, HEADING
from beamsum.core.text._language import fold_word
from beamsum.core.text._lexicon import lexicon_for
from beamsum.core.text._tokens import CONTENT, END, LINK, PHRASAL, STOPPED, WORD, terms_of, widths_of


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


class _Terms(NamedTuple):
    """The terms of each group in turn, in order of appearance, and their uses."""

    hashes: Ints
    groups: Ints
    counts: Matrix
    # For each token, or -1 unless it is a content word:
    token_columns: Ints
    token_entries: Ints  # in `counts`


@kernel
def _count_terms(tokens: Ints, token_rows: Ints, group: Ints, phrases: bool) -> _Terms:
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
    return _Terms(terms, groups, counts, token_columns, token_entries)


class Batch:
    """Sentences are rows, in reading order, and terms are columns. Boilerplate has no terms.

    No two groups share a column, so the matrices are block-diagonal, and none can change another's result.
    """

    def __init__(self, groups: list[list[Article]], stop_words: tuple[str, ...], phrases: bool) -> None:
        """Takes time in step with the number of tokens."""
        self.articles = articles = [article for group in groups for article in group]
        self.stop_words, self.phrases = stop_words, phrases
        self._texts: dict[int, str] = {}

        # For each sentence:
        self.doc: Ints = np.arange(len(articles)).repeat([len(article.grades) for article in articles])
        self.group: Ints = np.arange(len(groups)).repeat(list(map(len, groups)))[self.doc]
        first_rows = self.doc.searchsorted(self.doc)
        self.index: Ints = np.arange(len(self.doc)) - first_rows  # in its document
        self.words: Ints = np.concatenate([article.words for article in articles])
        self.grades: Ints = np.concatenate([article.grades for article in articles])

        # For each token:
        tokens = [without_stop_phrases(article, stop_words + article.stop_words) for article in articles]
        self.tokens: Ints = np.concatenate(tokens)
        self.token_rows, self._token_ends = _locate(self.tokens)

        self.starts: Ints = self.group.searchsorted(np.arange(len(groups)))  # each group's first row
        best_grade = np.minimum.reduceat(self.grades, self.starts)[self.group]
        _set_boilerplate_aside(self.tokens, self.token_rows, self.grades, best_grade)
        prose = self.grades <= np.maximum(np.minimum(best_grade, HEADING), DEPENDENT)
        prose_before = prose.cumsum() - prose
        self.position: Ints = prose_before - prose_before[first_rows]  # among its document's prose

        self.terms = _count_terms(self.tokens, self.token_rows, self.group, phrases)
        counts = self.terms.counts
        self.idf: Floats = np.log1p(np.bincount(self.group)[self.terms.groups] / np.bincount(counts.columns))
        self.vectors = counts.with_values(counts.values * self.idf[counts.columns]).unit_rows()

        # Where each group starts, and then where the last one ends:
        self.row_bounds: list[int] = [*self.starts.tolist(), len(self.group)]
        self.token_bounds: list[int] = self.token_rows.searchsorted(self.row_bounds).tolist()
        self.entry_bounds: list[int] = counts.rows.searchsorted(self.row_bounds).tolist()
        self.column_bounds: list[int] = self.terms.groups.searchsorted(np.arange(len(groups) + 1)).tolist()

    @cached_property
    def sources(self) -> list[tuple[Article, int]]:
        """Each sentence's article, and its index there."""
        return [(article, index) for article in self.articles for index in range(len(article.grades))]

    def highest(self, values: Floats) -> Floats:
        """Gives each sentence the highest of its group's values."""
        highest: Floats = np.maximum.reduceat(values, self.starts)[self.group]
        return highest

    def text(self, row: int) -> str:
        """A sentence with its white space collapsed."""
        text = self._texts.get(row)
        if text is None:
            article, index = self.sources[row]
            text = article.sentence(index)
            if not text.isprintable() or "  " in text or text != text.strip():
                text = " ".join(text.split())
            self._texts[row] = text
        return text

    def label(self, row: int) -> str:
        """What stands before a sentence in a summary, to say who said it."""
        article, index = self.sources[row]
        speaker = article.speaker(index)
        return f"{speaker}: " if speaker else ""

    def spellings(self, firsts: Ints, lasts: Ints) -> list[str]:
        """The source's text from each first token to its last, which lie in one sentence."""
        starts = np.maximum(self._token_ends[firsts - 1], 0).tolist()
        spans = zip(self.token_rows[firsts].tolist(), starts, self._token_ends[lasts].tolist(), strict=True)
        return [self.text(row)[start:end].lstrip() for row, start, end in spans]


@kernel
def _locate(tokens: Ints) -> tuple[Ints, Ints]:
    """Gives each token's sentence, and where in its collapsed text the token ends. An END has -1."""
    rows, ends = np.zeros(len(tokens), np.int64), np.zeros(len(tokens), np.int64)
    row, end = 0, -1  # a first token counts a space before it
    for place in range(len(tokens)):
        is_last = tokens[place] == END
        end = -1 if is_last else end + widths_of(tokens[place])
        rows[place], ends[place] = row, end
        row += is_last
    return rows, ends


def _set_boilerplate_aside(tokens: Ints, token_rows: Ints, grades: Ints, best_grade: Ints) -> None:
    """Takes the words out of boilerplate. Where that is all there is to say, it becomes headings."""
    places = (grades == BOILERPLATE)[token_rows].nonzero()[0]
    if not len(places):
        return
    rows = token_rows[places]
    is_kept = (best_grade[rows] == BOILERPLATE) & (tokens[places] & WORD != 0)
    grades[rows[is_kept]] = HEADING
    tokens[places[grades[rows] == BOILERPLATE]] &= ~(WORD | CONTENT | PHRASAL | LINK)


@dataclass(eq=False)
class Graph:
    """One group's part of a `Batch`, with its rows and columns counted from 0. Each is cut on first use."""

    batch: Batch
    place: int  # among the batch's groups
    articles: list[Article]
    query_text: str | None
    query: Floats | None = None  # a unit vector; None where the group has none of the query's terms
    # With a model:
    meanings: Meanings | None = None
    answers: Sequence[int] = ()  # the rows on the query, the nearest first
    nearness: float = 0.0  # of the first of those to the query, from 0 (barely on it) to 1

    def __post_init__(self) -> None:
        self.start, self.end = self.batch.row_bounds[self.place : self.place + 2]
        self.rows = slice(self.start, self.end)
        main = _in_main_language(self.articles)
        self.language, self.lexicon = main.language, main.lexicon
        self.words, self.grades = self.batch.words[self.rows], self.batch.grades[self.rows]

    def __reduce__(self) -> tuple[Any, ...]:
        """The other groups stay behind. Building the batch again is cheaper than sending its arrays."""
        own = [getattr(self, field.name) for field in fields(self)[2:]]
        return _alone, (self.batch.stop_words, self.batch.phrases, *own)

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
        shape = self.end - self.start, own.stop - own.start
        return Matrix(rows[entries] - self.start, columns[entries] - own.start, values[entries], *shape)

    @cached_property
    def counts(self) -> Matrix:
        return self.vectors.with_values(self.batch.terms.counts.values[self.entries])

    def _part(self, bounds: list[int]) -> slice:
        return slice(bounds[self.place], bounds[self.place + 1])

    def vectorize(self, texts: Sequence[str]) -> Matrix:
        """Other texts as unit tf-idf rows, less the terms that the group lacks."""
        tokens = self.lexicon.tokenize(texts)
        found = _count_terms(tokens, _locate(tokens)[0], np.zeros(len(texts), np.int64), self.batch.phrases)
        counts, ours = found.counts, places_among(self.terms, found.hashes)
        known = ours >= 0
        idf = np.full(len(ours), np.log1p(len(self.words)))
        idf[known] = self.idf[ours[known]]
        vectors = counts.with_values(counts.values * idf[counts.columns]).unit_rows()
        shared = vectors.entries(known[counts.columns])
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
    batch, graphs = Batch(groups, stop_words, phrases), []
    for place, (articles, query) in enumerate(zip(groups, queries, strict=True)):
        graph = Graph(batch, place, articles, query)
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
    batch = Batch([graph.articles for graph in graphs], batch.stop_words, batch.phrases)
    return [replace(graph, batch=batch, place=place) for place, graph in enumerate(graphs)]


def _alone(stop_words: tuple[str, ...], phrases: bool, articles: list[Article], *others: Any) -> Graph:
    return Graph(Batch([articles], stop_words, phrases), 0, articles, *others)


def _in_main_language(articles: list[Article]) -> Article:
    if len(articles) == 1:
        return articles[0]
    lengths: Counter[str] = Counter()
    for article in articles:
        lengths[article.language] += len(article.tokens)
    return max(articles, key=lambda article: lengths[article.language])

"""The bipartite graph of a group's sentences and terms (Zha, section 2; Cai et al., section 3.1)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from beamsum.core.matrices._matrix import Matrix
from beamsum.core.matrices._terms import find_terms, without_stop_phrases
from beamsum.core.meaning import Meanings
from beamsum.core.numerics import Floats, Ints, divide, opens_run, sums
from beamsum.core.text import (
    BOILERPLATE,
    CONTENT,
    DEPENDENT,
    END,
    HEADING,
    LINK,
    PHRASAL,
    WORD,
    Article,
    Lexicon,
    fold_word,
    widths_of,
)


@dataclass(eq=False)
class Graph:
    """Sentences are rows, in reading order, and terms are columns. Boilerplate has no terms."""

    articles: list[Article]
    language: str
    lexicon_of: Article  # one in the group's language
    phrases: bool
    # For each sentence:
    doc: Ints  # its place in `articles`
    index: Ints
    position: Ints  # the sentences of prose before it in its document
    words: Ints
    grades: Ints
    # For each token:
    tokens: Ints
    token_rows: Ints
    token_columns: Ints  # -1 unless it is a content word
    token_entries: Ints  # its entry in `counts`, likewise
    # For each term:
    terms: Ints
    idf: Floats
    counts: Matrix  # with its entries by column, and then by row
    vectors: Matrix  # tf-idf, with rows of unit length
    query_text: str | None
    query: Floats | None = None  # a unit vector; None where the group has none of the query's terms
    # With a model:
    meanings: Meanings | None = None
    answers: list[int] = field(default_factory=list)  # the rows on the query, the nearest first
    nearness: float = 0.0  # of the first of those to the query, from 0 (barely on it) to 1
    _texts: dict[int, str] = field(default_factory=dict)

    @property
    def lexicon(self) -> Lexicon:
        return self.lexicon_of.lexicon

    def __post_init__(self) -> None:
        if self.query_text:
            found = self.vectorize([self.query_text]).unit_rows()
            self.query = found.transposed_times(np.ones(1)) if len(found.values) else None

    def vectorize(self, texts: Sequence[str]) -> Matrix:
        """Other texts as unit tf-idf rows, less the terms that the group lacks."""
        tokens = self.lexicon.tokenize(texts)
        places, terms, uses = find_terms(tokens, self.phrases)
        distinct, counts, _ = _count(_rows_of(tokens)[places], terms, uses, len(texts))
        known = np.isin(distinct, self.terms)
        ours = self.terms.searchsorted(distinct)
        idf = np.full(len(distinct), np.log1p(len(self.doc)))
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

    def text(self, row: int) -> str:
        """A sentence with its white space collapsed."""
        text = self._texts.get(row)
        if text is None:
            text = self.articles[self.doc.item(row)].sentence(self.index.item(row))
            if not text.isprintable() or "  " in text or text != text.strip():
                text = " ".join(text.split())
            self._texts[row] = text
        return text

    def speaker(self, row: int) -> str | None:
        return self.articles[self.doc.item(row)].speaker(self.index.item(row))

    def label(self, row: int) -> str:
        """What stands before a sentence in a summary, to say who said it."""
        speaker = self.speaker(row)
        return f"{speaker}: " if speaker else ""

    def labelled(self, row: int) -> str:
        return self.label(row) + self.text(row)

    def spellings(self, firsts: Ints, lasts: Ints) -> list[str]:
        """The source's text from each first token to its last, which lie in one sentence."""
        rows, widths = self.token_rows[firsts], widths_of(self.tokens)
        ends = widths.cumsum()
        opening = self.token_rows.searchsorted(rows)
        origins = ends[opening] - widths[opening] + 1
        starts = np.maximum(ends[firsts] - widths[firsts] - origins, 0)
        spans = zip(
            map(self.text, rows.tolist()), starts.tolist(), (ends[lasts] - origins).tolist(), strict=True
        )
        return [text[start:end].lstrip() for text, start, end in spans]

    def term_names(self) -> list[str]:
        """Each term as the source first spells it, in lower case."""
        columns, firsts = np.unique(self.token_columns, return_index=True)
        firsts = firsts[columns >= 0]
        continues = np.zeros(len(self.tokens), dtype=bool)
        continues[:-1] = self.phrases & (self.tokens[:-1] & self.tokens[1:] & PHRASAL != 0)
        ends = (~continues).nonzero()[0]
        return [
            fold_word(name).lstrip("-‐‑") for name in self.spellings(firsts, ends[ends.searchsorted(firsts)])
        ]


def build_graph(
    articles: list[Article], stop_words: tuple[str, ...], phrases: bool, query: str | None
) -> Graph:
    """Takes time in step with the number of tokens, but for one sort."""
    doc = np.arange(len(articles)).repeat([len(article.grades) for article in articles])
    first_rows = doc.searchsorted(doc)
    grades = np.concatenate([article.grades for article in articles])
    tokens = np.concatenate([without_stop_phrases(each, stop_words + each.stop_words) for each in articles])
    token_rows = _rows_of(tokens)
    present = set(grades.tolist())
    if present == {BOILERPLATE}:  # it is all that there is to say
        grades[token_rows[tokens & WORD != 0]] = HEADING
        present.add(HEADING)
    if BOILERPLATE in present:
        tokens[(grades == BOILERPLATE)[token_rows]] &= ~(WORD | CONTENT | PHRASAL | LINK)
    prose = grades <= max(DEPENDENT, min(present))
    prose_before = prose.cumsum() - prose

    places, hashes, uses = find_terms(tokens, phrases)
    terms, counts, entries = _count(token_rows[places], hashes, uses, len(doc))
    token_entries = np.full(len(tokens), -1)
    token_entries[places] = entries
    idf = np.log1p(len(doc) / np.bincount(counts.columns))
    main = _in_main_language(articles)
    return Graph(
        articles=articles,
        language=main.language,
        lexicon_of=main,
        phrases=phrases,
        doc=doc,
        index=np.arange(len(doc)) - first_rows,
        position=prose_before - prose_before[first_rows],
        words=np.concatenate([article.words for article in articles]),
        grades=grades,
        tokens=tokens,
        token_rows=token_rows,
        token_columns=np.concatenate((counts.columns, [-1]))[token_entries],
        token_entries=token_entries,
        terms=terms,
        idf=idf,
        counts=counts,
        vectors=counts.with_values(counts.values * idf[counts.columns]).unit_rows(),
        query_text=query,
    )


def _count(rows: Ints, hashes: Ints, uses: Floats, height: int) -> tuple[Ints, Matrix, Ints]:
    """The distinct terms, their matrix, and each word's entry in it."""
    order = hashes.argsort(kind="stable")
    rows, hashes = rows[order], hashes[order]
    new_term = opens_run(hashes)
    new_entry = new_term | opens_run(rows)
    entries = np.empty(len(order), dtype=np.int64)
    entries[order] = new_entry.cumsum() - 1
    terms, columns = hashes[new_term], new_term[new_entry].cumsum() - 1
    return terms, Matrix(rows[new_entry], columns, sums(entries, uses, 0), height, len(terms)), entries


def _rows_of(tokens: Ints) -> Ints:
    ends = (tokens == END).nonzero()[0] + 1
    ends[1:] -= ends[:-1].copy()
    return np.arange(len(ends)).repeat(ends)


def _in_main_language(articles: list[Article]) -> Article:
    if len(articles) == 1:
        return articles[0]
    lengths: Counter[str] = Counter()
    for article in articles:
        lengths[article.language] += len(article.tokens)
    return max(articles, key=lambda article: lengths[article.language])

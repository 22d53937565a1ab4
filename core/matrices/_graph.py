"""The bipartite graph of a group's sentences and terms (Zha, section 2; Cai et al., section 3.1)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beamsum.core._arrays import Floats, Ints, divide, factorize
from beamsum.core.matrices._matrix import Matrix
from beamsum.core.matrices._terms import find_terms, without_stop_phrases
from beamsum.core.text import Article
from beamsum.core.text._prose import BOILERPLATE, DEPENDENT, HEADING
from beamsum.core.text._tokens import CONTENT, END, LINK, PHRASAL, WORD, Lexicon, fold, widths_of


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
    token_entries: Ints  # a content word's entry in `counts`
    # For each term:
    terms: Ints
    idf: Floats
    counts: Matrix
    vectors: Matrix  # tf-idf, with rows of unit length
    query_text: str | None

    @property
    def lexicon(self) -> Lexicon:
        return self.lexicon_of.lexicon

    @cached_property
    def query(self) -> Floats | None:
        """The query as a unit vector, or None where there is none or the group has none of its terms."""
        if not self.query_text:
            return None
        found = self.vectorize([self.query_text]).unit_rows()
        return found.transposed_times(np.ones(1)) if len(found.values) else None

    def vectorize(self, texts: Sequence[str]) -> Matrix:
        """Other texts as unit tf-idf rows, less the terms that the group lacks."""
        tokens = self.lexicon.tokenize(texts)
        places, terms, opening = find_terms(tokens, self.phrases)
        distinct, columns = factorize(terms[opening])
        counts = Matrix.summing(_rows_of(tokens)[places[opening]], columns, None, len(texts), len(distinct))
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
        texts = self._texts
        if row not in texts:
            texts[row] = " ".join(self.articles[self.doc[row]].sentence(self.index[row]).split())
        return texts[row]

    def spellings(self, firsts: Ints, lasts: Ints) -> list[str]:
        """The source's text from each first token to its last, which lie in one sentence."""
        rows = self.token_rows[firsts]
        origins = self._offsets[self.token_rows.searchsorted(rows)] + 1
        starts, ends = np.maximum(self._offsets[firsts] - origins, 0), self._offsets[lasts + 1] - origins
        spans = zip(rows.tolist(), starts.tolist(), ends.tolist(), strict=True)
        return [self.text(row)[start:end].lstrip() for row, start, end in spans]

    def term_names(self) -> list[str]:
        """Each term as the source first spells it, in lower case."""
        columns, firsts = np.unique(self.token_columns, return_index=True)
        firsts = firsts[columns >= 0]
        continues = np.zeros(len(self.tokens), dtype=bool)
        continues[:-1] = self.phrases & (self.tokens[:-1] & self.tokens[1:] & PHRASAL != 0)
        ends = (~continues).nonzero()[0]
        return [fold(name).lstrip("-‐‑") for name in self.spellings(firsts, ends[ends.searchsorted(firsts)])]

    @cached_property
    def _texts(self) -> dict[int, str]:
        return {}

    @cached_property
    def _offsets(self) -> Ints:
        return np.concatenate(([0], widths_of(self.tokens).cumsum()))


def build_graph(
    articles: list[Article], stop_words: tuple[str, ...], phrases: bool, query: str | None
) -> Graph:
    """Takes time in step with the number of tokens, but for two sorts."""
    sizes = [len(article.grades) for article in articles]
    doc = np.arange(len(articles)).repeat(sizes)
    first_rows = doc.searchsorted(doc)
    grades = np.concatenate([article.grades for article in articles])
    tokens = np.concatenate([without_stop_phrases(article, stop_words) for article in articles])
    token_rows = _rows_of(tokens)
    if grades.min() == BOILERPLATE:  # it is all that there is to say
        grades[token_rows[tokens & WORD != 0]] = HEADING
    prose = grades <= max(DEPENDENT, grades.min())
    prose_before = prose.cumsum() - prose

    tokens[(grades == BOILERPLATE)[token_rows]] &= ~(WORD | CONTENT | PHRASAL | LINK)
    places, hashes, opening = find_terms(tokens, phrases)
    terms, columns = factorize(hashes)
    token_columns = np.full(len(tokens), -1)
    token_columns[places] = columns

    cells, entries = factorize(token_rows[places] * len(terms) + columns)
    token_entries = np.zeros(len(tokens), dtype=np.int64)
    token_entries[places] = entries
    uses = np.bincount(entries[opening], minlength=len(cells)).astype(np.float64)
    counts = Matrix(*np.divmod(cells, max(len(terms), 1)), uses, len(doc), len(terms))
    idf = np.log1p(len(doc) / np.bincount(counts.columns, minlength=len(terms)))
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
        token_columns=token_columns,
        token_entries=token_entries,
        terms=terms,
        idf=idf,
        counts=counts,
        vectors=counts.with_values(counts.values * idf[counts.columns]).unit_rows(),
        query_text=query,
    )


def _rows_of(tokens: Ints) -> Ints:
    ends = tokens == END
    return ends.cumsum() - ends


def _in_main_language(articles: list[Article]) -> Article:
    lengths: Counter[str] = Counter()
    for article in articles:
        lengths[article.language] += len(article.tokens)
    return max(articles, key=lambda article: lengths[article.language])

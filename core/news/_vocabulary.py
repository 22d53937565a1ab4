"""A vector as words, and back.

Terms are hashes of stems, and change with the stemmer, the stop words and the release. So the state keeps a
word for each, and every night stems the words anew.
"""

import math
from collections.abc import Iterable, Iterator, Set
from itertools import chain

import numpy as np

from beamsum.core.inputs import clean_text
from beamsum.core.news._embeddings import share_of_language
from beamsum.core.news._vectors import UNIT, as_vectors, short_terms
from beamsum.core.numerics import Floats, Ints, factorize, sums
from beamsum.core.text import CONTENT, END, Article, lexicon_for, terms_of, widths_of

Vocabulary = dict[str, dict[str, int]]  # each language's words, with their weights

_Passage = tuple[str, list[str], Ints]  # a language, texts, and their tokens


def as_words(vector: bytes, articles: list[Article], earlier: list[Vocabulary], stemmer: str) -> Vocabulary:
    """Each term as the first of the articles that has it spells it, or else as an earlier night did."""
    (record,) = as_vectors([vector])
    used = record["weights"] > 0
    missing = dict(zip(record["terms"][used].tolist(), record["weights"][used].tolist(), strict=True))
    found: Vocabulary = {}
    passages = chain(map(_passage_of, articles), *(_passages_in(words, stemmer) for words in earlier))
    for language, texts, tokens in passages:
        for term, word in _spellings(texts, tokens, missing.keys()):
            found.setdefault(language, {})[word] = missing.pop(term)
        if not missing:
            break
    return found


def as_terms(vocabulary: Vocabulary, stemmer: str) -> tuple[Ints, Floats]:
    """A word that has become a stop word drops out, and words that now share a stem add up."""
    terms, weights = [np.zeros(0, dtype=np.int64)], [np.zeros(0)]
    for language, _, tokens in _passages_in(vocabulary, stemmer):
        content = tokens & CONTENT != 0
        terms.append(short_terms(terms_of(tokens[content])))
        weights.append(np.array(list(vocabulary[language].values()))[(tokens == END).cumsum()[content]])
    distinct, places = factorize(np.concatenate(terms))
    return distinct, sums(places, np.concatenate(weights), len(distinct))


def each_language_in_full(vocabulary: Vocabulary, embedding: bytes) -> Vocabulary:
    """The words of a story in several languages, each weighed as if it were the story's only one."""
    full = {}
    for language, words in vocabulary.items():
        share = max(share_of_language(embedding, language), math.hypot(*words.values()) / UNIT)
        full[language] = {word: round(weight / share) for word, weight in words.items()}
    return full


def _passage_of(article: Article) -> _Passage:
    title = clean_text(article.document.title or "")
    sentences = article.sentences()
    tokens = np.concatenate((article.lexicon.tokenize([title]), article.tokens))
    return article.language, [title, *sentences], tokens


def _passages_in(vocabulary: Vocabulary, stemmer: str) -> Iterator[_Passage]:
    for language, words in vocabulary.items():
        yield language, list(words), lexicon_for(language, stemmer).tokenize(list(words))


def _spellings(texts: list[str], tokens: Ints, wanted: Set[int]) -> Iterable[tuple[int, str]]:
    """Tokens tile their text, with a space before each run of other characters."""
    content = (tokens & CONTENT).nonzero()[0][::-1]  # backwards, so that a term's first place is kept
    place_of = dict(zip(short_terms(terms_of(tokens[content])).tolist(), content.tolist(), strict=True))
    terms = sorted(wanted & place_of.keys())
    if not terms:
        return []
    places = [place_of[term] for term in terms]
    widths = widths_of(tokens)
    ends = widths.cumsum()[places]
    text = " " + " ".join(" ".join(texts).split())
    spans = zip(terms, (ends - widths[places]).tolist(), ends.tolist(), strict=True)
    return [(term, text[start:end].lstrip(" -‐‑")) for term, start, end in spans]

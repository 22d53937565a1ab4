"""What an article or a cluster is about: its strongest terms as a record in bytes, and as words.

An article's vector has unit length and a cluster's is the mean of its members', so the product of two is the
mean cosine between their articles. Weights are whole numbers, so that every machine gets the same products.
With a model, a record goes on with an embedding: see `_embeddings`.

Terms are hashes of stems, and change with the stemmer, the stop words and the release. So the state keeps a
word for each, and every night stems the words anew.
"""

import math
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.inputs import clean_text
from beamsum.core.news._embeddings import mean_embedding, share_of_language
from beamsum.core.news._tables import EVERY_ARTICLE, Table, uid_of
from beamsum.core.numerics import Floats, Ints, best_first, divide, factorize, sums
from beamsum.core.text import (
    BOILERPLATE,
    CONTENT,
    END,
    Article,
    language_for,
    lexicon_for,
    terms_of,
    widths_of,
)

UNIT = 65535  # the weight that stands for 1
_TERMS = 112
_KEY_TERMS = 32
_TERMS_OF_A_TEASER = 60
_TITLE_WEIGHT = 3
_LEAD_TERMS = 30
_DECAY = 0.25
_IDF_OF_SUBJECT = 3  # at least: that of a term which one article in seven has
_FEW_ARTICLES = 5
_UNSEEN_ARTICLES = 100  # added to the feed's size: what two articles out of three share is not common

# Where an article first has a term, and how often.
_USE = np.dtype([("term", "<u4"), ("first", "<u2"), ("count", "<u2")])
_MOST = np.iinfo(np.uint16).max

# `day` is NaN if no member has a date, and terms go by falling weight.
VECTOR = np.dtype(
    [
        ("uid", "<i8"),
        ("size", "<u4"),
        ("day", "<f8"),
        ("remembered", "?"),
        ("of_teasers", "?"),
        ("terms", "<u4", _TERMS),
        ("weights", "<u2", _TERMS),
    ]
)

Vocabulary = dict[str, dict[str, int]]  # each language's words, with their weights

_Passage = tuple[str, list[str], Ints]  # a language, texts, and their tokens


def as_vectors(records: list[bytes]) -> NDArray[Any]:
    """One array, in an order that does not depend on the order given."""
    return np.frombuffer(b"".join(record[: VECTOR.itemsize] for record in sorted(records)), VECTOR)


def embeddings_in(records: list[bytes]) -> list[bytes]:
    """Each record's embedding, which may be empty, in the order of `as_vectors`."""
    return [record[VECTOR.itemsize :] for record in sorted(records)]


@dataclass
class ArticleTerms:
    """All that an article's vector needs but the feed's frequencies, so that its text need not wait."""

    uid: int
    day: float
    uses: bytes  # rows of `_USE`
    has_stop_words: bool  # its language has a list of them
    embedding: bytes = b""

    def counted(self) -> Ints:
        """What the article adds to the feed's frequencies."""
        return np.append(np.frombuffer(self.uses, _USE)["term"].astype(np.int64), EVERY_ARTICLE)


def article_terms(article: Article, uid: int) -> ArticleTerms:
    terms, firsts, counts = np.unique(_terms_in(article), return_index=True, return_counts=True)
    uses = np.empty(len(terms), _USE)
    uses["term"], uses["first"], uses["count"] = terms, np.minimum(firsts, _MOST), np.minimum(counts, _MOST)
    has_stop_words = bool(language_for(article.language).stop_words)
    return ArticleTerms(uid, day_of(article.document.published), uses.tobytes(), has_stop_words)


def article_vector(article: ArticleTerms, frequencies: Table) -> bytes:
    """Sublinear tf-idf, lower for a term that first comes late, since the lead names the event."""
    uses, terms = np.frombuffer(article.uses, _USE), article.counted()
    firsts, counts = uses["first"].astype(np.int64), uses["count"].astype(np.int64)
    found = frequencies.of(terms)
    articles, users = found[-1], np.minimum(found[:-1], found[-1])
    idf = 1 + np.log((articles + _UNSEEN_ARTICLES) / (users + 1))
    # A term that most articles have belongs to a footer, or to a story that fills the feed. An article that
    # repeats it shows which, unless its language has no list of stop words to drop what every text repeats.
    subject = (counts > 1) & article.has_stop_words
    idf = np.where(subject, np.maximum(idf, _IDF_OF_SUBJECT), idf * (1 - users / (articles + _FEW_ARTICLES)))
    weights = (1 + np.log(counts)) * (1 + firsts / _LEAD_TERMS) ** -_DECAY * idf
    terms, weights = _strongest(terms[:-1], weights)
    weights = divide(UNIT * weights, np.sqrt(np.square(weights).sum()))
    return (
        make_vector(article.uid, 1, article.day, False, terms, weights, len(terms) <= _TERMS_OF_A_TEASER)
        + article.embedding
    )


def vectors_alone(articles: list[Article], cluster: list[bytes]) -> list[bytes]:
    """The vectors of articles that were taken out of their cluster, made without the feed's frequencies.

    They keep the cluster's embedding.
    """
    embedding = mean_embedding(embeddings_in(cluster), as_vectors(cluster)["size"].astype(np.int64))
    terms = (article_terms(article, uid_of(article.document)) for article in articles)
    return [article_vector(each, Table(others=1)) + embedding for each in terms]


def mean_vector(uid: int, records: list[bytes], *, remembered: bool) -> bytes:
    """The vector of several clusters together."""
    vectors = as_vectors(records)
    sizes = vectors["size"].astype(np.int64)
    size = int(sizes.sum())
    terms, places = factorize(vectors["terms"].ravel().astype(np.int64))
    weights = sums(places, (vectors["weights"] * sizes[:, None]).ravel(), len(terms)) / size
    dated = ~np.isnan(vectors["day"])
    days = np.repeat(vectors["day"][dated], sizes[dated])
    # A story goes on from its latest night. Within a night, the median disregards a wrong date.
    day = float((np.max if remembered else np.median)(days)) if len(days) else np.nan
    of_teasers = not remembered and 2 * sizes[vectors["of_teasers"]].sum() > size
    return make_vector(uid, size, day, remembered, terms, weights, of_teasers) + mean_embedding(
        embeddings_in(records), sizes
    )


def make_vector(
    uid: int, size: int, day: float, remembered: bool, terms: Ints, weights: Floats, of_teasers: bool = False
) -> bytes:
    terms, weights = _strongest(terms, weights)
    vector = np.array([(uid, size, day, remembered, of_teasers, 0, 0)], VECTOR)
    vector["terms"][0, : len(terms)] = terms
    vector["weights"][0, : len(terms)] = np.minimum(weights.round(), UNIT)
    return vector.tobytes()


def key_terms(record: bytes) -> Ints:
    """The terms under which a vector may meet similar ones, strongest first."""
    vector = np.frombuffer(record, VECTOR, count=1)[0]
    return np.asarray(vector["terms"][:_KEY_TERMS][vector["weights"][:_KEY_TERMS] > 0], dtype=np.int64)


def is_remembered(record: bytes) -> bool:
    return bool(np.frombuffer(record, VECTOR, count=1)["remembered"][0])


def uid_in(record: bytes) -> int:
    """The uid that opens a vector or a fingerprint."""
    return int.from_bytes(record[:8], "little")


def day_of(published: str | None) -> float:
    """Days since 1970, or NaN."""
    return datetime.fromisoformat(published).timestamp() / 86400 if published else np.nan


def short_terms(terms: Ints) -> Ints:
    """Terms as vectors hold them."""
    return terms & 0xFFFFFFFF


def _terms_in(article: Article) -> Ints:
    """The title's, the text's without its boilerplate, and the title's again."""
    tokens, title = article.tokens, article.title_terms()
    ends = tokens == END
    content = tokens & CONTENT != 0
    prose = content & (article.grades[ends.cumsum() - ends] != BOILERPLATE)
    body = terms_of(tokens[prose if prose.any() else content])
    return short_terms(np.concatenate((title, body, *[title] * (_TITLE_WEIGHT - 1))))


def _strongest(terms: Ints, weights: Floats) -> tuple[Ints, Floats]:
    kept = best_first(weights.round(9))[:_TERMS]
    return terms[kept], weights[kept]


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

"""What an article or a cluster is about: its strongest terms and, with a model, its embedding, in bytes.

An article's vector has unit length and a cluster's is the mean of its members', so the product of two is the
mean cosine between their articles. Weights are whole numbers, so that every machine gets the same products.
The embedding follows the vector, and can be compared across languages. It is a mean too.

Terms are hashes of stems, and change with the stemmer, the stop words and the release. So the state keeps a
word for each, and every night stems the words anew.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.inputs import clean_text
from beamsum.core.models import Encoder, Vectors, cosines
from beamsum.core.news._tables import EVERY_ARTICLE, Table, products, scramble, short_hash, uid_of
from beamsum.core.numerics import Floats, Ints, best_first, divide, factorize, sums, unit_length
from beamsum.core.text import (
    BOILERPLATE,
    CONTENT,
    END,
    Article,
    language_for,
    lexicon_for,
    name_keys,
    terms_of,
    widths_of,
    words_of,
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

_LANGUAGES, _NAMES = 12, 16  # the most that an embedding keeps
_DIRECTIONS, MEANING_KEYS = 2048, 16

# A cosine of meanings counts as much as a cosine of words of _WORTH * (cosine / _AT) ** _POWER.
_AT, _WORTH, _POWER = 0.48, 0.18, 3
# Two earthquakes mean much the same. So where names differ it counts for less, and never for enough.
_SHARED_NAMES, _WITH_OTHER_NAMES, _MOST_WITH_OTHER_NAMES = 0.1, 0.3, 0.15
# Within one language it has this share. Unless names agree, it has a limit too, so that words must.
_SHARE_IN_A_LANGUAGE, _MOST_WITHOUT_NAMES = 0.25, 0.45
_DAYS_TO_HALF_SHARE = 90  # last year's launch means the same as today's, so there the words decide

_LEAD_SENTENCES = 6  # as many as a sentence model reads
_NAME_SENTENCES = 12
_NAME_DECAY = 3  # sentences, after which a name counts half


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
    is_teaser = len(terms) <= _TERMS_OF_A_TEASER
    return make_vector(article.uid, 1, article.day, False, terms, weights, is_teaser) + article.embedding


def vectors_alone(articles: list[Article], cluster: list[bytes]) -> list[bytes]:
    """The vectors of articles that were taken out of their cluster, made without the feed's frequencies.

    They keep the cluster's embedding.
    """
    embedding = _mean_embedding(cluster)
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
    return make_vector(uid, size, day, remembered, terms, weights, of_teasers) + _mean_embedding(records)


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
    (record,), full = _as_embeddings([embedding]), {}
    for language, words in vocabulary.items():
        of_articles = float(record["shares"][record["languages"] == short_hash(language)].sum())
        share = max(of_articles, math.hypot(*words.values()) / UNIT)
        full[language] = {word: round(weight / share) for word, weight in words.items()}
    return full


def _passage_of(article: Article) -> _Passage:
    title = clean_text(article.document.title or "")
    tokens = np.concatenate((article.lexicon.tokenize([title]), article.tokens))
    return article.language, [title, *article.sentences()], tokens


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


def _embedding_type(width: int) -> np.dtype[Any]:
    """Languages and names are hashes, each with its weight. The state stores this layout as it is."""
    return np.dtype(
        [
            ("languages", "<u4", _LANGUAGES),
            ("shares", "<f4", _LANGUAGES),
            ("names", "<u4", _NAMES),
            ("weights", "<f4", _NAMES),
            ("meaning", "i1", (width,)),
        ]
    )


_FIXED_BYTES = _embedding_type(1).itemsize - 1


def _mean_embedding(records: list[bytes]) -> bytes:
    """The embedding of several clusters together, of those that have one."""
    embeddings = embeddings_in(records)
    if not any(embeddings):
        return b""
    sizes = as_vectors(records)["size"] * np.array(list(map(bool, embeddings)))
    members, shares = _as_embeddings(embeddings), (sizes / sizes.sum())[:, None]

    def mean_of(keys: str, weights: str) -> tuple[Ints, Floats]:
        distinct, places = factorize(members[keys].ravel().astype(np.int64))
        return distinct, sums(places, (members[weights] * shares).ravel(), len(distinct))

    meaning = np.rint((members["meaning"] * shares).sum(axis=0)).astype(np.int8)
    return make_embedding(mean_of("languages", "shares"), mean_of("names", "weights"), meaning)


def _as_embeddings(embeddings: list[bytes]) -> NDArray[Any]:
    """One array. A missing embedding is all zeros there, as is one of another model with the same name."""
    size = Counter(map(len, filter(None, embeddings))).most_common(1)[0][0]
    padded = (embedding if len(embedding) == size else bytes(size) for embedding in embeddings)
    return np.frombuffer(b"".join(padded), _embedding_type(size - _FIXED_BYTES))


def meaning_in(embedding: bytes) -> Vectors:
    return np.frombuffer(embedding, np.int8, offset=_FIXED_BYTES)


def with_meaning(by_words: Floats, embeddings: list[bytes], days_apart: Floats) -> Floats:
    """Each two clusters' similarity by words and meaning together, on the scale of words alone."""
    each = _as_embeddings(embeddings)
    meaning = _WORTH * (np.maximum(cosines(each["meaning"], each["meaning"]), 0) / _AT) ** _POWER
    names_agree = np.minimum(products(each["names"], each["weights"]) / _SHARED_NAMES, 1)
    has_names = np.count_nonzero(each["weights"], axis=1) > 1
    doubted = np.minimum(meaning * _WITH_OTHER_NAMES, _MOST_WITH_OTHER_NAMES)
    across = np.where(np.outer(has_names, has_names), doubted + (meaning - doubted) * names_agree, meaning)
    limited = np.minimum(meaning, _MOST_WITHOUT_NAMES)
    within = limited + (meaning - limited) * names_agree
    share = _SHARE_IN_A_LANGUAGE / (1 + days_apart / _DAYS_TO_HALF_SHARE)
    in_one_language = products(each["languages"], each["shares"])  # the share of their pairs of articles
    both = (1 - share) * by_words + in_one_language * share * within + (1 - in_one_language) * across
    has_embedding = each["shares"].any(axis=1)
    return np.where(np.outer(has_embedding, has_embedding), both.round(6), by_words)


def meaning_keys(embedding: bytes) -> Ints:
    """The keys under which like meanings meet: the nearest few of many fixed, random directions."""
    meaning = meaning_in(embedding)
    if not meaning.any():
        return np.zeros(0, np.int64)
    nearness = (_directions(len(meaning)) @ meaning.astype(np.float32)).astype(np.float64)
    return scramble(best_first(nearness)[:MEANING_KEYS].astype(np.int64) + 1)


@cache
def _directions(width: int) -> NDArray[np.float32]:
    """Rows of 1 and -1, whose products with whole numbers are exact."""
    signs = scramble(np.arange(1, _DIRECTIONS * width + 1)) >> 32 & 1
    return (2 * signs - 1).astype(np.float32).reshape(_DIRECTIONS, width)


def make_embedding(languages: tuple[Ints, Floats], names: tuple[Ints, Floats], meaning: Vectors) -> bytes:
    """An embedding from its languages and its names, each as hashes with their weights, and its vector."""
    keys, weights = _heaviest(*names, _NAMES)
    fields = (*_heaviest(*languages, _LANGUAGES), keys, unit_length(weights), meaning)
    return np.array([fields], _embedding_type(len(meaning))).tobytes()


def _heaviest(keys: Ints, weights: Floats, count: int) -> tuple[Ints, Floats]:
    """Exactly so many keys and their weights, padded with zeros."""
    kept = best_first(weights.round(6))[:count]
    padding = (0, count - len(kept))
    return np.pad(keys[kept], padding), np.pad(weights[kept], padding)


def embeddings_of(articles: list[Article], encoder: Encoder) -> list[bytes]:
    """Each article's embedding, by its title and its lead."""
    meanings = encoder.encode([_title_and_lead(article) for article in articles])
    return [
        make_embedding((np.array([short_hash(article.language)]), np.ones(1)), _names(article), meaning)
        for article, meaning in zip(articles, meanings, strict=True)
    ]


def _title_and_lead(article: Article) -> str:
    title = " ".join((article.document.title or "").split())
    lead = (" ".join(article.sentence(index).split()) for index in article.prose()[:_LEAD_SENTENCES])
    return " ".join((f"{title}.", *lead) if title else lead)


def _names(article: Article) -> tuple[Ints, Floats]:
    """The names of its opening, with their weights. Those in another script cannot be compared."""
    names: defaultdict[int, float] = defaultdict(float)
    opening = article.prose()[:_NAME_SENTENCES] if _is_in_latin_letters(article) else []
    for place, index in enumerate(opening):
        words = words_of(article.sentence(index), article.language)[1:]
        for key in name_keys([word for word in words if word.is_capital and word.is_content]):
            names[short_hash(key)] += _NAME_DECAY / (_NAME_DECAY + place)
    return np.array(list(names), np.int64), np.array(list(names.values()))


def _is_in_latin_letters(article: Article) -> bool:
    letters = [each for each in article.sentence(article.prose()[0]) if each.isalpha()]
    return 2 * sum(map(str.isascii, letters)) > len(letters)

"""What an article or a cluster means, in a form that can be compared across languages.

With a model, each record of `_vectors` is followed by an embedding. A cluster's is its members' mean.
"""

from collections import Counter, defaultdict
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.models import Encoder, Vectors, cosines
from beamsum.core.news._tables import products, scramble, short_hash
from beamsum.core.numerics import Floats, Ints, best_first, divide, factorize, sums, unit_length
from beamsum.core.text import Article, name_keys, words_of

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


def mean_embedding(embeddings: list[bytes], sizes: Ints) -> bytes:
    """The embedding of several clusters together, of those that have one."""
    has_one = np.array([bool(embedding) for embedding in embeddings])
    if not has_one.any():
        return b""
    members, shares = (
        _as_embeddings(embeddings),
        divide(sizes * has_one * 1.0, float(sizes[has_one].sum()))[:, None],
    )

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


def share_of_language(embedding: bytes, language: str) -> float:
    """The share of a cluster's articles that are in a language."""
    (record,) = _as_embeddings([embedding])
    return float(record["shares"][record["languages"] == short_hash(language)].sum())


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

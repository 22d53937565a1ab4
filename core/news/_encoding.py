"""An article's embedding: its language, the names in its opening, and the vector of its title and lead."""

from collections import defaultdict

import numpy as np

from beamsum.core.models import Encoder
from beamsum.core.news._embeddings import make_embedding
from beamsum.core.news._tables import short_hash
from beamsum.core.numerics import Floats, Ints
from beamsum.core.text import Article, name_keys, words_of

_LEAD_SENTENCES = 6  # as many as a sentence model reads
_NAME_SENTENCES = 12
_NAME_DECAY = 3  # sentences, after which a name counts half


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

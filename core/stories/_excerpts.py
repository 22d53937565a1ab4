"""Single sentences of an article, kept with their source."""

from beamsum.core.records import outlet_of, time_of
from beamsum.core.stories._state import Excerpt
from beamsum.core.text import FRAGMENT, Article, split_dateline
from beamsum.schemas import Document, Source

_LONGEST = 600  # characters of any one value, so that one huge title cannot swell the state


def prose_of(article: Article) -> list[int]:
    """The places of the sentences that are prose, or else of the best that it has."""
    places: list[int] = (article.grades <= max(FRAGMENT, article.grades.min())).nonzero()[0].tolist()
    return places


def lead_of(article: Article) -> Excerpt:
    """Its first sentence of prose, with its dateline if that names a place."""
    first = prose_of(article)[0]
    text = article.sentence(first)
    if first:
        dated = f"{article.sentence(first - 1)} {text}"
        place, rest = split_dateline(dated)
        text = dated if place and rest == text else text
    return excerpt_of(article.document, text, article.language)


def excerpt_of(document: Document | Source, sentence: str, language: str) -> Excerpt:
    """A sentence of this document."""
    time = time_of(document) if isinstance(document, Document) else document.published
    title, outlet = (text and shortened(text) for text in (document.title, outlet_of(document)))
    url = document.url if len(document.url or "") <= _LONGEST else None
    return Excerpt(shortened(sentence), shortened(document.id), title, url, outlet, time, language)


def shortened(text: str) -> str:
    """On one line, and of a bounded length."""
    return " ".join(text[:_LONGEST].split()) + ("…" if len(text) > _LONGEST else "")

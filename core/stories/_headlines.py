"""What a story is called, and how high it stands."""

import math
import textwrap
from collections import Counter

from beamsum.core.stories._excerpts import outlet_of
from beamsum.core.stories._vectors import day_of
from beamsum.core.text import CONTENT, lexicon_for, terms_of
from beamsum.schemas import Summary

_SHORT_TITLE = 5  # in content words; shorter ones gain nothing more by their brevity
_LONGEST_HEADLINE = 200
_LONGEST_READ = 1000  # characters of a title
_COPY_WEIGHT = 0.25
_AGE_OF_UNDATED = 1.0  # days


def headline_of(row: Summary, stemmer: str) -> str:
    """The title that agrees best with the other titles and the summary; with none, an opening sentence."""
    lexicon = lexicon_for(row.language, stemmer)

    def terms_in(text: str) -> set[int]:
        tokens = lexicon.tokenize([text])
        return set(terms_of(tokens[tokens & CONTENT != 0]).tolist())

    titled = [document for document in row.documents if document.title and document.title.strip()]
    titles = [
        (each.title or "")[:_LONGEST_READ]
        for each in [each for each in titled if not each.duplicate_of] or titled
    ]
    if not titles:
        earliest = min(row.sentences, key=lambda sentence: sentence.index, default=None)
        return _shortened(earliest.text if earliest else row.documents[0].id)
    terms = {title: terms_in(title) for title in titles}
    uses = Counter(term for title in titles for term in terms[title])
    told = terms_in(row.summary)

    def agreement(title: str) -> float:
        in_others = sum(uses[term] - 1 for term in terms[title]) / max(len(titles) - 1, 1)
        length = math.pow(max(len(terms[title]), _SHORT_TITLE), 0.7)
        score = (in_others + len(terms[title] & told) / 2) / length
        return score / 2 if title.rstrip().endswith(("...", "…")) else score

    return _shortened(max(terms, key=agreement))


def prominence(row: Summary, night: str | None) -> float:
    """Breadth times freshness. An outlet's further articles add less and less, and so do days of age."""
    articles: dict[str, float] = {}
    for document in row.documents:
        outlet = outlet_of(document) or document.id
        articles[outlet] = articles.get(outlet, 0) + (_COPY_WEIGHT if document.duplicate_of else 1)
    breadth = sum(map(math.sqrt, articles.values()))
    newest = max((document.published for document in row.documents if document.published), default=None)
    age = max(day_of(night) - day_of(newest), 0) if night and newest else _AGE_OF_UNDATED
    return breadth / (1 + age)


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return (
        text
        if len(text) <= _LONGEST_HEADLINE
        else textwrap.wrap(text[:_LONGEST_READ], _LONGEST_HEADLINE - 1)[0] + "…"
    )

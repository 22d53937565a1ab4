"""How high a story stands."""

import math

from beamsum.core.records import outlet_of
from beamsum.core.stories._vectors import day_of
from beamsum.schemas import Source, Summary

_COPY_WEIGHT = 0.25
_AGE_OF_UNDATED = 1.0  # days


def prominence(row: Summary, night: str | None) -> float:
    """Breadth times freshness. Days of age take away less and less."""
    newest = max((document.published for document in row.documents if document.published), default=None)
    age = max(day_of(night) - day_of(newest), 0) if night and newest else _AGE_OF_UNDATED
    return breadth(row.documents) / (1 + age)


def breadth(documents: list[Source]) -> float:
    """How widely a story is reported. An outlet's further articles add less and less."""
    articles: dict[str, float] = {}
    for document in documents:
        outlet = outlet_of(document) or document.id
        articles[outlet] = articles.get(outlet, 0) + (_COPY_WEIGHT if document.duplicate_of else 1)
    return sum(map(math.sqrt, articles.values()))

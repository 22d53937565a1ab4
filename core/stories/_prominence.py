"""How high a story stands."""

import math

from beamsum.core.records import outlet_of
from beamsum.core.stories._vectors import day_of
from beamsum.schemas import Summary

_COPY_WEIGHT = 0.25
_AGE_OF_UNDATED = 1.0  # days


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

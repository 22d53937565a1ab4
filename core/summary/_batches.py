"""Which groups a stage works on together."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import wraps
from typing import Any, TypeVar

from beamsum.core.genres import genre_of_group
from beamsum.core.summary._group import Group, in_its_language
from beamsum.core.summary._methods import METHODS

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_SIZE = 200_000  # characters, so that its arrays fit a processor's cache. A longer text is alone
_LEAST_SIZE = 200  # that any text counts for


def size_of(text: object) -> int:
    """What a text counts for in a batch."""
    return max(len(text) if isinstance(text, str) else 0, _LEAST_SIZE)


def size_of_row(row: Mapping[Any, Any]) -> int:
    """What a row counts for: as much as its longest text."""
    return max(map(size_of, row.values()), default=_LEAST_SIZE)


def size_of_group(group: Group) -> int:
    return sum([size_of(article.document.text) for article in group.articles])


def batches_of(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Cuts a stream into batches."""
    batch: list[Item] = []
    total = 0
    for item in items:
        own = size(item)
        if batch and total + own > BATCH_SIZE:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += own
    if batch:
        yield batch


def in_batches(stage: Callable[[list[Group]], list[Result]]) -> Callable[[Sequence[Group]], list[Result]]:
    """Lets a stage for groups of like options and genre take any groups. The results keep their order."""

    @wraps(stage)
    def for_any(groups: Sequence[Group]) -> list[Result]:
        if len(groups) == 1:
            return stage(list(groups))
        alike: dict[object, list[int]] = {}
        for place, group in enumerate(groups):
            alike.setdefault(_kind_of(group), []).append(place)
        results: list[Any] = [None] * len(groups)
        for places in alike.values():
            for place, result in zip(places, stage([groups[place] for place in places]), strict=True):
                results[place] = result
        return results

    return for_any


def _kind_of(group: Group) -> object:
    """Groups of one kind can share a batch. The papers' rankings, and so sub-themes, take one group."""
    options = group.options
    if not METHODS[options.method].batched or options.depth > 1:
        return object()
    articles = group.graph.articles if group.graph else in_its_language(group).originals()
    return id(options), genre_of_group(articles).name

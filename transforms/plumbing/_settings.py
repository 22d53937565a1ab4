"""How options flow down a chain of stages while the pipeline is built, so that no two can disagree."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import apache_beam as beam

from beamsum.core.methods import Options, options_from

_MARK = "_beamsum_settings"


@dataclass(frozen=True)
class _Settings:
    """The options `given` so far, and for each that a stage has acted on, that stage's name."""

    given: dict[str, Any] = field(default_factory=dict)
    used_by: dict[str, str] = field(default_factory=dict)


def options_of(elements: beam.PCollection[Any]) -> Options:
    """The options that the stages before a collection were given."""
    return options_from(_settings_of(elements).given)


def settle(
    elements: beam.PCollection[Any], stage: str, given: dict[str, Any], uses: tuple[str, ...]
) -> _Settings:
    """Adds a stage's options to those before it. Refuses one that comes too late or differs."""
    before = _settings_of(elements)
    earlier, merged = options_from(before.given), options_from(before.given | given)
    for name in given:
        if getattr(earlier, name) != getattr(merged, name):
            if name in before.given:
                raise ValueError(
                    f"{stage} was given {name}={given[name]!r}, but an earlier stage {before.given[name]!r}"
                )
            if name in before.used_by:
                raise ValueError(
                    f"{name} comes too late for {stage}: give it to {before.used_by[name]} or before"
                )
    return _Settings(before.given | given, dict.fromkeys(uses, stage) | before.used_by)


def mark(elements: beam.PCollection[Any], settings: _Settings) -> beam.PCollection[Any]:
    setattr(elements, _MARK, settings)
    return elements


def start(given: dict[str, Any], stage: str, uses: tuple[str, ...]) -> _Settings:
    """The settings of a new chain, whatever came before it."""
    return _Settings(given, dict.fromkeys(uses, stage))


def _settings_of(elements: beam.PCollection[Any]) -> _Settings:
    found = list(_nearest(elements))
    if any(options_from(other.given) != options_from(found[0].given) for other in found[1:]):
        raise ValueError(
            "these groups come from chains with different options; give the chains the same ones"
        )
    return found[0] if found else _Settings()


def _nearest(elements: beam.PCollection[Any]) -> Iterator[_Settings]:
    """Looks back past the caller's own steps."""
    waiting, seen = [elements], {id(elements)}
    while waiting:
        collection = waiting.pop()
        if hasattr(collection, _MARK):
            yield getattr(collection, _MARK)
        elif getattr(collection, "producer", None):
            sources = [source for source in collection.producer.inputs if id(source) not in seen]
            seen.update(map(id, sources))
            waiting += sources

"""How beamsum's own classes cross shuffles: rows as Beam schema rows, and options with their functions."""

import copyreg
from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import Any

from apache_beam import coders

from beamsum import schemas
from beamsum.core.summary import Options, options_from
from beamsum.schemas import Document, Reject, Story, Summary

_ROWS = (Document, Reject, Story, Summary)
_ROW_CLASSES = {  # by the names of their fields
    tuple(field.name for field in fields(each)): each
    for each in vars(schemas).values()
    if isinstance(each, type) and is_dataclass(each)
}


def register_coders() -> None:
    for row_type in _ROWS:
        coders.registry.register_coder(row_type, coders.RowCoder)
    copyreg.pickle(Options, _reduced)


def _reduced(options: Options) -> tuple[Any, ...]:
    """Every group takes its options across a shuffle, so they are pickled, and checked, only once."""
    if "pickled" not in vars(options):  # a ranker may be a lambda, which Python's own pickle refuses
        vars(options)["pickled"] = coders.CloudpickleCoder().encode(options.given)
    return _unpickled, (vars(options)["pickled"],)


@lru_cache(32)
def _unpickled(given: bytes) -> Options:
    return options_from(coders.CloudpickleCoder().decode(given))


def restored(element: Any) -> Any:
    """A row of beamsum's as an instance of its class again. Any other element is left as it is.

    A cluster's worker knows only a row's schema, and so decodes it as a named tuple with the same fields.
    That can happen wherever the runner ends a fused step.
    """
    return _rebuilt(element) if _class_of(element) in _ROWS else element


def _class_of(value: Any) -> type | None:
    return _ROW_CLASSES.get(getattr(value, "_fields", ())) if isinstance(value, tuple) else None


def _rebuilt(value: Any) -> Any:
    if isinstance(value, list):
        return [_rebuilt(each) for each in value]
    row_type = _class_of(value)
    return row_type(**{name: _rebuilt(each) for name, each in value._asdict().items()}) if row_type else value

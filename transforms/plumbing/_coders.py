"""How beamsum's classes cross shuffles and reach Beam's sinks: rows as schema rows, and options pickled."""

import copyreg
from dataclasses import fields, is_dataclass
from functools import cache, lru_cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, Optional, Union, get_args, get_origin, get_type_hints

import apache_beam as beam
from apache_beam import coders

from beamsum import schemas
from beamsum.core.inputs import parse_json, to_json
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


class ToBeamRows(beam.PTransform):
    """Gives `Summary`, `Story`, `Document` or `Reject` rows in a form that `WriteToParquet` can take.

    Arrow builds a nested row only from a tuple or a dict, and has no type for kept fields, which may hold
    anything. So nested rows become dicts, and kept values become strings. Put it directly before the sink.
    """

    def expand(self, rows: beam.PCollection[Any]) -> beam.PCollection[Any]:
        if rows.element_type not in _ROWS:
            raise TypeError(
                f"ToBeamRows needs to know its rows' class, but has {rows.element_type}. "
                "Give the step before it a type, as in beam.Map(f).with_output_types(Summary)."
            )
        return rows | beam.Map(_as_row).with_output_types(_plain_type(rows.element_type))


class _Struct(dict[str, Any]):
    """A nested row. Arrow and pandas read it as a dict, and Beam's coder by its attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@cache
def _plain_type(hint: Any) -> Any:
    """The same type, in the terms that Beam can turn into Arrow's."""
    inner = get_args(hint)
    if is_dataclass(hint):
        fields = [(name, _plain_type(each)) for name, each in get_type_hints(hint).items()]
        return NamedTuple(hint.__name__, fields)  # type: ignore[union-attr]
    if get_origin(hint) in (Union, UnionType) and NoneType in inner:
        return Optional[_plain_type(inner[0])]  # noqa: UP045
    if get_origin(hint) is list:
        return list[_plain_type(inner[0])]  # type: ignore[misc]
    return dict[str, Optional[str]] if get_origin(hint) is dict else hint  # noqa: UP045


def _as_row(row: Any) -> Any:
    return beam.Row(**_plain(restored(row)))


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {name: _as_text(kept) for name, kept in value.items()}
    return (
        _Struct({name: _plain(each) for name, each in vars(value).items()}) if is_dataclass(value) else value
    )


def _as_text(value: Any) -> str | None:
    """A kept value as JSON spells it, but with no quotes around a string or a date."""
    text = to_json(value).decode()
    parsed = parse_json(text)
    return parsed if parsed is None or isinstance(parsed, str) else text

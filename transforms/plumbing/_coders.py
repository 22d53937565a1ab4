"""Makes the rows cross shuffles as Beam schema rows rather than as pickles, and come back as themselves."""

from dataclasses import fields, is_dataclass
from typing import Any

from apache_beam import coders

from beamsum import schemas
from beamsum.schemas import Document, Reject, Story, Summary

_ROWS = (Document, Reject, Story, Summary)
ROW_CLASSES = {  # by the names of their fields
    tuple(field.name for field in fields(each)): each
    for each in vars(schemas).values()
    if isinstance(each, type) and is_dataclass(each)
}


def register_row_coders() -> None:
    for row_type in _ROWS:
        coders.registry.register_coder(row_type, coders.RowCoder)


def restored(element: Any) -> Any:
    """A row of beamsum's as an instance of its class again. Any other element is left as it is.

    A cluster's worker knows only a row's schema, and so decodes it as a named tuple with the same fields.
    That can happen wherever the runner ends a fused step.
    """
    return _rebuilt(element) if _class_of(element) in _ROWS else element


def _class_of(value: Any) -> type | None:
    return ROW_CLASSES.get(getattr(value, "_fields", ())) if isinstance(value, tuple) else None


def _rebuilt(value: Any) -> Any:
    if isinstance(value, list):
        return [_rebuilt(each) for each in value]
    row_type = _class_of(value)
    return row_type(**{name: _rebuilt(each) for name, each in value._asdict().items()}) if row_type else value

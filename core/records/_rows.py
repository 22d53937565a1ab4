"""A row as nested dicts, and back."""

from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, TypeVar, get_args, get_origin

Row = TypeVar("Row")


def to_dict(row: Any) -> dict[str, Any]:
    """Like `dataclasses.asdict`, without its deep copy of every value, which costs ten times as much."""
    values = dict(vars(row))
    for name, _ in _nested(row.__class__):
        values[name] = [to_dict(item) for item in values[name]]
    return values


def from_dict(row_type: type[Row], values: dict[str, Any]) -> Row:
    """The reverse of `to_dict`. Keys that the class does not know are ignored."""
    key: Any = row_type
    known = {field.name: values[field.name] for field in fields(key) if field.name in values}
    for name, inner in _nested(key):
        known[name] = [from_dict(inner, item) for item in known.get(name) or ()]
    return row_type(**known)


@cache
def _nested(row_type: Any) -> list[tuple[str, Any]]:
    """The fields that are lists of rows, with those rows' class."""
    lists = [
        (each.name, get_args(each.type)[0]) for each in fields(row_type) if get_origin(each.type) is list
    ]
    return [(name, inner) for name, inner in lists if is_dataclass(inner)]

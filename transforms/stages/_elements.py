"""The caller's elements, which may be `Document`s, dicts or schema rows, as documents, keys and rejects."""

from collections.abc import Callable
from typing import Any

from beamsum.core.records import (
    BadRecord,
    Lookup,
    as_label,
    as_mapping,
    document_from_record,
    id_of_record,
    to_json,
)
from beamsum.core.stages import rejected
from beamsum.schemas import Document, Reject

GroupBy = str | Callable[[Any], Any]


def as_document(element: Any) -> Document:
    if isinstance(element, Document):
        return element
    return Document("", element) if isinstance(element, str) else document_from_record(element)


def check_group_by(by: Any) -> None:
    if not (callable(by) or (isinstance(by, str) and by.strip())):
        raise ValueError(f"group_by must be the name of a field or a function, not {by!r}")


def key_of(element: Any, by: GroupBy) -> str:
    if callable(by):
        value = by(element)
    elif isinstance(element, Document):
        value = vars(element)[by] if by in vars(element) else Lookup(element.fields or {}).get(by)
    else:
        value = Lookup(as_mapping(element) or {}).get(by)
    try:
        key = as_label(value)
    except TypeError:
        raise BadRecord(
            "wrong_type", f"the group is {type(value).__name__}, not a string or a number"
        ) from None
    if key is None:
        name = "the group_by function" if callable(by) else f"the field {by!r}"
        raise BadRecord("no_group", f"{name} gives no value to group by")
    return key


def reject_of(element: Any, error: BadRecord) -> Reject:
    if isinstance(element, Document):
        return rejected(element, error)
    record = to_json(as_mapping(element) or element).decode()
    return Reject(None, None, id_of_record(element), error.reason, error.message, record)

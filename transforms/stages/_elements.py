"""The caller's elements, which may be `Document`s, dicts or schema rows, as documents, keys and rejects."""

from collections.abc import Callable, Sequence
from typing import Any

from beamsum.core.records import (
    BadRecord,
    FieldNames,
    Lookup,
    address_of_record,
    as_label,
    as_mapping,
    document_from_record,
    document_without_credentials,
    group_key,
    id_of_record,
    to_json,
    without_credentials,
)
from beamsum.core.stages import rejected
from beamsum.schemas import Document, Reject

GroupBy = str | Sequence[str] | Callable[[Any], Any]


def field_names(text_field: str) -> FieldNames:
    """The fields of a dict or schema row that make its document."""
    if not _is_a_name(text_field):
        raise ValueError(f"text_field must be the name of a field, not {text_field!r}")
    if text_field == FieldNames.text:
        return FieldNames()
    return FieldNames(text=text_field, sentences=None)  # or a row's `sentences` would stand in for the field


def check_text_field(names: FieldNames, element_type: Any) -> None:
    """Refuses a `text_field` for `Document`s and strings, which have one text and no choice of it."""
    if names.text != FieldNames.text and element_type in (Document, str):
        raise BadRecord(
            "wrong_type",
            f"text_field={names.text!r} is for dicts and schema rows, not for a {element_type.__name__}; "
            "leave it out, or give it to ReadDocuments",
        )


def as_document(element: Any, names: FieldNames) -> Document:
    if isinstance(element, Document):
        check_text_field(names, Document)
        return document_without_credentials(element)
    if isinstance(element, str):
        check_text_field(names, str)
        return Document("", element)
    return document_from_record(element, names)


def check_group_by(by: Any) -> None:
    names = by if isinstance(by, list | tuple) else [by]
    if not (callable(by) or (names and all(map(_is_a_name, names)))):
        raise ValueError(f"group_by must be the name of a field, a list of names or a function, not {by!r}")


def key_of(element: Any, by: GroupBy) -> str:
    if callable(by):
        keys = [_as_key(by(element), "the group_by function")]
    else:
        names = [by] if isinstance(by, str) else dict.fromkeys(by)  # each counts once, as in `ReadDocuments`
        keys = [_as_key(_value_of(element, name), f"the field {name!r}") for name in names]
    return group_key(without_credentials(keys, address_of_record(element)))


def reject_of(element: Any, error: BadRecord) -> Reject:
    if isinstance(element, Document):
        return rejected(document_without_credentials(element), error)
    record = without_credentials(to_json(as_mapping(element) or element).decode(), address_of_record(element))
    return Reject(None, None, id_of_record(element), error.reason, error.message, record)


def _is_a_name(name: Any) -> bool:
    return isinstance(name, str) and bool(name.strip())


def _value_of(element: Any, name: str) -> Any:
    if isinstance(element, Document):
        return vars(element)[name] if name in vars(element) else Lookup(element.fields or {}).get(name)
    return Lookup(as_mapping(element) or {}).get(name)


def _as_key(value: Any, origin: str) -> str:
    try:
        key = as_label(value)
    except TypeError:
        raise BadRecord(
            "wrong_type", f"{origin} gives {type(value).__name__} to group by, not a string or a number"
        ) from None
    if key is None:
        raise BadRecord("no_group", f"{origin} gives no value to group by")
    return key

"""The caller's elements, which may be `Document`s, dicts or schema rows, as documents, keys and rejects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from beamsum.core.inputs import (
    MISSING,
    PLAIN_NAMES,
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
from beamsum.core.summary import rejected, size_of, size_of_row
from beamsum.schemas import Document, Reject

GroupBy = str | Sequence[str] | Callable[[Any], Any]


@dataclass(kw_only=True, eq=False, repr=False)
class FieldArguments:
    """The arguments that name the fields of a dict or schema row."""

    text_field: str = "text"
    id_field: str = "id"
    query_field: str | None = None
    language_field: str | None = None
    sentences_field: str | None = None

    def _named_fields(self) -> dict[str, Any]:
        """The arguments that are not defaults."""
        given = {field: getattr(self, field.name) for field in fields(FieldArguments)}
        return {field.name: name for field, name in given.items() if name != field.default}

    def _field_names(self, query: str | None) -> FieldNames:
        named = self._named_fields()
        for argument, name in named.items():
            if not _is_a_name(name):
                raise ValueError(f"{argument} must be the name of a field, not {name!r}")
        if query and self.query_field:
            raise ValueError("give query or query_field, not both")
        return FieldNames(**{argument.removesuffix("_field"): name for argument, name in named.items()})


def check_has_fields(names: FieldNames, element_type: Any) -> None:
    """Refuses named fields for `Document`s and strings, which leave no choice of them."""
    if names != PLAIN_NAMES and element_type in (Document, str):
        role, name = next(pair for pair in vars(names).items() if pair not in vars(PLAIN_NAMES).items())
        raise BadRecord(
            "wrong_type",
            f"{role}_field={name!r} is for dicts and schema rows, not for a {element_type.__name__}; "
            f"leave it out, or give {'queries' if role == 'query' else 'it'} to ReadDocuments",
        )


def as_document(element: Any, names: FieldNames) -> Document:
    if isinstance(element, Document):
        check_has_fields(names, Document)
        return document_without_credentials(element)
    if isinstance(element, str):
        check_has_fields(names, str)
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


def reject_of(element: Any, error: BadRecord, names: FieldNames = PLAIN_NAMES) -> Reject:
    if isinstance(element, Document):
        return rejected(document_without_credentials(element), error)
    record = without_credentials(to_json(as_mapping(element) or element).decode(), address_of_record(element))
    return Reject(None, None, id_of_record(element, names), error.reason, error.message, record)


def _is_a_name(name: Any) -> bool:
    return isinstance(name, str) and bool(name.strip())


def _value_of(element: Any, name: str) -> Any:
    if not isinstance(element, Document):
        return Lookup(as_mapping(element) or {}).get(name)
    if name in PLAIN_NAMES.wanted() and name != PLAIN_NAMES.tags:
        return getattr(element, name)
    # A kept `genre` or `position` is the user's own column, and not what beamsum calls so.
    kept = Lookup(element.fields or {}).get(name)
    return vars(element).get(name, MISSING) if kept is MISSING else kept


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


def size_of_element(element: Any) -> int:
    """What a string, a document or a row counts for in a batch."""
    if isinstance(element, str | Document):
        return size_of(element if isinstance(element, str) else element.text)
    return size_of_row(as_mapping(element) or {})

"""Finding a value in a record, and making it safe to pass on."""

import re
from collections.abc import Mapping
from dataclasses import is_dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any
from uuid import UUID

from beamsum.core.records._errors import BadRecord
from beamsum.core.records._unicode import normalized

MISSING: Any = object()
MAX_DEPTH = 32
_SURROGATE = re.compile("[\ud800-\udfff]")


class Unreadable:
    """Stands for a stored value that Python cannot represent."""

    def __str__(self) -> str:
        return "(unreadable)"


def clean_text(text: str) -> str:
    """Replaces each lone surrogate, which no coder or file can hold, by U+FFFD. Offsets stay as they were."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return _SURROGATE.sub("\ufffd", text)
    return text


def clean_value(value: Any, depth: int = 0) -> Any:
    """A nested value with all its strings cleaned."""
    if depth > MAX_DEPTH:
        raise BadRecord("too_deep", f"a field is nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, Unreadable):
        raise BadRecord("wrong_type", "a kept field is damaged or out of range")
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, dict):
        return {clean_value(key): clean_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [clean_value(item, depth + 1) for item in value]
    return value


def as_mapping(record: Any) -> Mapping[Any, Any] | None:
    """The fields of a mapping, a named tuple, a Beam row or a dataclass; None for anything else."""
    if isinstance(record, dict | Mapping):
        return record
    if hasattr(record, "_asdict"):
        return dict(record._asdict())
    return vars(record) if is_dataclass(record) else None


def fold_name(name: object) -> str:
    """What two spellings of one field name have in common."""
    return normalized("NFKC", str(name)).strip().casefold()


@lru_cache(maxsize=32)  # the records of a file mostly have the same keys
def _spellings(keys: tuple[Any, ...], name: str) -> list[Any]:
    return [key for key in keys if fold_name(key) == fold_name(name)]


class Lookup:
    """Finds a record's fields by name: as spelled, else in another letter case, else as a dotted path."""

    def __init__(self, record: Mapping[Any, Any]) -> None:
        self._record = record

    def get(self, name: str) -> Any:
        """The value, or `MISSING`."""
        if name in self._record:
            return self._record[name]
        keys = _spellings(tuple(self._record), name)
        if len(keys) > 1:
            raise BadRecord("ambiguous_field", f"several fields are spelled like {name!r}")
        if keys:
            return self._record[keys[0]]
        head, dot, rest = name.partition(".")
        inner = as_mapping(self.get(head)) if dot else None
        return MISSING if inner is None else Lookup(inner).get(rest)

    def has(self, name: str) -> bool:
        """Whether the name finds a field, or several. One within a null counts: it cannot be ruled out."""
        try:
            return self.get(name) is not MISSING or (
                "." in name and self.get(name.rpartition(".")[0]) is None
            )
        except BadRecord:
            return True

    def names(self) -> str:
        """The record's fields, for a message."""
        names = [clean_text(str(key))[:60] for key in self._record]
        return ", ".join(sorted(names)[:30]) or "none"


def as_label(value: Any) -> str | None:
    """A key or title as text, with its accents composed, so that both spellings of "é" are one label."""
    label = as_identifier(value)
    return label and normalized("NFC", label)


def as_identifier(value: Any) -> str | None:
    """An id or address as text, so that 7, 7.0 and " 7" are the same. Blank and NaN give None.

    Raises TypeError for a value that has no plain spelling.
    """
    if isinstance(value, str):
        return clean_text(value).strip() or None
    if value is None or value is MISSING:
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | UUID):
        return str(value)
    if isinstance(value, float | Decimal):
        number = Decimal(str(value))
        if not number.is_finite():
            return None
        return str(int(number)) if number == int(number) else format(number, "f").rstrip("0")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return as_identifier(value.decode(errors="backslashreplace"))
    raise TypeError(kind_of(value))


def kind_of(value: Any) -> str:
    """The type of a value in JSON's words."""
    kinds = {dict: "an object", list: "a list", str: "a string", bool: "a boolean", type(None): "null"}
    if isinstance(value, Unreadable):
        return "damaged"
    return "a number" if type(value) in (int, float) else kinds.get(type(value), type(value).__name__)

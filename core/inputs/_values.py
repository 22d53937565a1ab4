"""The values of records and rows: finding one, making it safe to pass on, and writing it as JSON."""

import base64
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cache, lru_cache
from itertools import groupby
from typing import Any, Literal, TypeVar, get_args, get_origin
from uuid import UUID

import orjson
import regex

from beamsum.core.inputs._errors import BadRecord
from beamsum.schemas import Written

# No language stacks over 30 marks (Unicode's annex 15). The two half-width kana signs are marks in NFKC.
_LONG_RUN_OF_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{31,}")
_ACCENT = regex.compile(r"[\u0300-\u036f]")

MISSING: Any = object()
_MAX_DEPTH = 32
_SURROGATE = re.compile("[\ud800-\udfff]")

# The standard parser, because orjson refuses lone surrogates, NUL and NaN, and rounds long numeric ids.
parse_json = json.JSONDecoder(strict=False).decode

_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
_LINE_BREAKS = [(mark.encode(), b"\\u%04x" % ord(mark)) for mark in "\x85\u2028\u2029"]

Row = TypeVar("Row")


def normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Gives what `unicodedata.normalize` does, without its quadratic sort of a long run of marks."""
    if unicodedata.is_normalized(form, text):
        return text
    decomposed: Literal["NFD", "NFKD"] = "NFD" if form == "NFC" else "NFKD"
    return unicodedata.normalize(form, _LONG_RUN_OF_MARKS.sub(lambda run: _sorted(decomposed, run[0]), text))


def without_accents(text: str) -> str:
    """The text decomposed, and without the accents of Latin, Greek and Cyrillic letters."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text))


def _sorted(form: Literal["NFD", "NFKD"], marks: str) -> str:
    """Decomposes marks and puts them in canonical order, in which none passes a mark of class 0."""
    parts = "".join(unicodedata.normalize(form, mark) for mark in marks)
    runs = groupby(parts, key=lambda mark: unicodedata.combining(mark) == 0)
    return "".join(mark for _, run in runs for mark in sorted(run, key=unicodedata.combining))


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
    if depth > _MAX_DEPTH:
        raise BadRecord("too_deep", f"a field is nested more than {_MAX_DEPTH} levels deep")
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

    def lists(self) -> Iterator[tuple[str, list[Any]]]:
        """Gives each list in the record, or in the objects within it, with its dotted name."""
        pending = [("", self._record)]
        while pending:
            prefix, record = pending.pop()
            for name, value in record.items():
                if isinstance(value, list):
                    yield f"{prefix}{name}", value
                elif isinstance(value, dict):
                    pending.append((f"{prefix}{name}.", value))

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


def to_json(value: Any) -> bytes:
    """One line of UTF-8, even for a reader that also breaks lines at Unicode's separators."""
    try:
        line = orjson.dumps(value, default=_spell, option=_OPTIONS)
    except TypeError:
        line = orjson.dumps(_portable(value), default=_spell, option=_OPTIONS)
    if not line.isascii():
        for mark, escape in _LINE_BREAKS:
            line = line.replace(mark, escape)
    return line


def _spell(value: Any) -> Any:
    if isinstance(value, Decimal):
        return orjson.Fragment(format(value, "f")) if value.is_finite() else None
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, timedelta):
        return value.total_seconds()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _portable(value: Any) -> Any:
    """Without what orjson refuses: integers beyond 64 bits and lone surrogates."""
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {clean_text(str(key)): _portable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_portable(item) for item in value]
    if type(value) is int:
        return orjson.Fragment(str(value))
    return clean_text(value) if isinstance(value, str) else value


def to_dict(row: Any) -> dict[str, Any]:
    """Like `dataclasses.asdict`, without its deep copy of every value, which costs ten times as much."""
    values = dict(vars(row))
    for name, _ in _nested(row.__class__):
        values[name] = [to_dict(item) for item in values[name]]
    if values.get("written"):
        values["written"] = to_dict(values["written"])
    return values


def from_dict(row_type: type[Row], values: dict[str, Any]) -> Row:
    """The reverse of `to_dict`. Keys that the class does not know are ignored."""
    key: Any = row_type
    known = {field.name: values[field.name] for field in fields(key) if field.name in values}
    for name, inner in _nested(key):
        known[name] = [from_dict(inner, item) for item in known.get(name) or ()]
    if known.get("written"):
        known["written"] = from_dict(Written, known["written"])
    return row_type(**known)


@cache
def _nested(row_type: Any) -> list[tuple[str, Any]]:
    """The fields that are lists of rows, with those rows' class."""
    lists = [
        (each.name, get_args(each.type)[0]) for each in fields(row_type) if get_origin(each.type) is list
    ]
    return [(name, inner) for name, inner in lists if is_dataclass(inner)]

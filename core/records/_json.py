"""Rows and records as JSON, whatever values they hold."""

import base64
import json
from dataclasses import is_dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

import orjson

from beamsum.core.records._values import clean_text

# The standard parser, because orjson refuses lone surrogates, NUL and NaN, and rounds long numeric ids.
parse_json = json.JSONDecoder(strict=False).decode

_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
_LINE_BREAKS = [(mark.encode(), b"\\u%04x" % ord(mark)) for mark in "\x85\u2028\u2029"]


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

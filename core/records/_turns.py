"""A conversation that comes as a list of turns, such as `[{"speaker": "Ana", "text": "Hello."}]`."""

from typing import Any

from beamsum.core.records._errors import BadRecord
from beamsum.core.records._values import MISSING, Lookup, as_label, as_mapping, kind_of

_SPEAKER_FIELDS = ("speaker", "speaker_name", "name", "author", "sender", "from", "user", "role")
_TEXT_FIELDS = ("text", "content", "utterance", "message", "body", "value")
_UNNAMED = "?"
_LONGEST_NAME = 80  # characters


def is_list_of_turns(value: Any) -> bool:
    first = as_mapping(value[0]) if isinstance(value, list | tuple) and value else None
    return first is not None and any(Lookup(first).has(name) for name in _SPEAKER_FIELDS)


def transcript_of(turns: list[Any], field: str) -> str:
    """Gives a line "speaker: text" for each turn that has any text."""
    lines = []
    for number, turn in enumerate(turns, 1):
        values = Lookup(as_mapping(turn) or {})
        text, speaker = _first_of(values, _TEXT_FIELDS), _first_of(values, _SPEAKER_FIELDS)
        if not isinstance(text, str | None):
            what = (
                f"none of the fields {', '.join(_TEXT_FIELDS)}"
                if text is MISSING
                else f"{kind_of(text)} as text"
            )
            raise BadRecord("wrong_type", f"turn {number} of field {field!r} has {what}")
        try:
            name = " ".join((as_label(speaker) or "").replace(":", " ").split())[:_LONGEST_NAME]
        except TypeError as kind:
            raise BadRecord("wrong_type", f"turn {number} of field {field!r} has {kind} as speaker") from None
        if text and not text.isspace():
            lines.append(f"{name or _UNNAMED}: {' '.join(text.split())}")
    return "\n".join(lines)


def _first_of(values: Lookup, names: tuple[str, ...]) -> Any:
    """The first of these fields that is not null, or else None if the turn has any of them."""
    found = [value for value in map(values.get, names) if value is not MISSING]
    return next((value for value in found if value is not None), None) if found else MISSING

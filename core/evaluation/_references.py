"""What one row of a references file says should have been found."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from beamsum.core.evaluation._tokens import phrase_key
from beamsum.core.records import MISSING, Lookup, as_label, clean_text, kind_of


@dataclass(frozen=True)
class Reference:
    """With no summaries, keyphrases or labels, it says that document `id` belongs to the story `group`."""

    group: str
    id: str
    summaries: tuple[str, ...] = ()
    keyphrases: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()

    @property
    def names_a_story(self) -> bool:
        return not (self.summaries or self.keyphrases or self.labels)


def reference_from_record(record: Mapping[str, Any]) -> Reference:
    """Raises `ValueError`, with a message for users, if the record is no reference."""
    fields = Lookup(record)
    group, document = _label(fields.get("group"), "group"), _label(fields.get("id"), "id")
    key = group or document
    if key is None:
        raise ValueError(f"it has no group or id. Its fields are: {fields.names()}")
    reference = Reference(
        group=key,
        id=document or key,
        summaries=_texts(fields, "summaries") + _texts(fields, "summary"),
        keyphrases=_texts(fields, "keyphrases"),
        labels=_labels(fields),
    )
    if reference.names_a_story:
        for name in ("summaries", "summary", "keyphrases", "labels"):
            if fields.get(name) is not MISSING:
                raise ValueError(f"{name} is empty, so there is nothing to score against")
        if group is None or document is None:
            raise ValueError(
                "it needs summaries, summary, keyphrases or labels, or both an id and a group for stories. "
                f"Its fields are: {fields.names()}"
            )
    return reference


def _label(value: Any, name: str) -> str | None:
    try:
        return as_label(value)
    except TypeError:
        raise ValueError(f"{name} must be a string or a number, not {kind_of(value)}") from None


def _list(fields: Lookup, name: str) -> list[Any]:
    value = fields.get(name)
    if value is MISSING or value is None:
        return []
    if name == "summary":
        # A list there could be one summary's sentences, or several summaries.
        if not isinstance(value, str):
            raise ValueError(f"summary must be a string, not {kind_of(value)}. Several go in summaries")
        return [value]
    if not isinstance(value, list):
        raise ValueError(f"{name} must be a list, not {kind_of(value)}")
    return value


def _texts(fields: Lookup, name: str) -> tuple[str, ...]:
    texts = _list(fields, name)
    for text in texts:
        if not isinstance(text, str):
            raise ValueError(f"{name} must hold strings, not {kind_of(text)}")
    return tuple(clean_text(text) for text in texts if phrase_key(text, language=""))


def _labels(fields: Lookup) -> tuple[str, ...]:
    labels = [_label(label, "each label") for label in _list(fields, "labels")]
    if None in labels:
        raise ValueError(f"the label of sentence {labels.index(None)} is null or blank")
    return tuple(map(str, labels))

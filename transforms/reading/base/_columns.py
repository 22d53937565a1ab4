"""Whether a table has the fields that a run needs."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from beamsum.core.inputs import MISSING, DataError, FieldNames, Lookup
from beamsum.transforms.reading.base._arrow import find_columns
from beamsum.transforms.reading.base._partitions import partition_fields
from beamsum.transforms.storage import one_line, shown


class NoTextDataError(DataError):
    """A table lacks the text field. Beside other data it is likely a table of something else."""


def no_text_field(path: str, names: FieldNames, found: Iterable[str]) -> NoTextDataError:
    """Makes the error for a table whose fields are `found`."""
    fields = one_line(Lookup(dict.fromkeys(found)).names())
    return NoTextDataError(f"{shown(path)}: there is no text field {names.text!r}; the fields are: {fields}")


def require_columns(path: str, schema: pa.Schema, names: FieldNames) -> None:
    """Raises `DataError` if a schema lacks the text, or a field to group by that no folder's name gives."""
    if not any(find_columns(schema, name) for name in (names.text, names.sentences) if name):
        raise no_text_field(path, names, schema.names)
    partition = Lookup(partition_fields(path))
    for name in names.group_by():
        if partition.get(name) is MISSING and not find_columns(schema, name):
            found = ", ".join(sorted(schema.names))
            raise DataError(f"{shown(path)}: there is no group field {name!r}; the fields are: {found}")


def lists_in(record: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    """Gives each list in an object, or in the objects within it, with its dotted name."""
    pending = [("", record)]
    while pending:
        prefix, fields = pending.pop()
        for name, value in fields.items():
            if isinstance(value, list):
                yield f"{prefix}{name}", value
            elif isinstance(value, dict):
                pending.append((f"{prefix}{name}.", value))

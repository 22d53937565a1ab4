"""Small files of JSON lines that are read whole, outside a pipeline, such as a file of queries."""

from collections.abc import Iterator
from typing import Any

from beamsum.core.inputs import BadRecord, DataError, Lookup, as_label, group_key
from beamsum.transforms import storage
from beamsum.transforms.reading._choose import choose_format
from beamsum.transforms.reading.base import InputFile, Part, ReadSettings
from beamsum.transforms.reading.formats import JSON, JSON_LINES
from beamsum.transforms.storage import PathLike

_SETTINGS = ReadSettings(max_record_bytes=1 << 30)


def read_json_lines(path: storage.PathLike) -> Iterator[tuple[int, dict[str, Any]]]:
    """Gives each line's number and object. A bad line is a `DataError`."""
    path = storage.absolute(path)
    if not storage.is_file(path):
        raise DataError(f"there is no file {storage.shown(path)}")
    chosen = choose_format(InputFile(path, 0, named=True), "utf-8")
    # One line with a list in it looks like an API's answer.
    if chosen is None or not (
        chosen[0] is JSON_LINES or (chosen[0] is JSON and JSON_LINES.recognises(chosen[1]))
    ):
        raise DataError(f"{storage.shown(path)}: this is not JSON lines")
    for number, record, _ in JSON_LINES.read(Part(path, streamed=True), _SETTINGS):
        if not isinstance(record, dict):
            problem = record if isinstance(record, BadRecord) else "the line is not a JSON object"
            raise DataError(f"{storage.shown(path)}:{number}: {problem}")
        yield number or 0, record


def read_queries(path: PathLike) -> dict[str, str]:
    """Reads JSON lines of `group` and `query` into a query for each group."""
    queries: dict[str, str] = {}
    fields = Lookup({})
    for number, row in read_json_lines(path):
        fields = Lookup(row)
        try:
            group, query = _group(fields.get("group")), as_label(fields.get("query"))
        except (TypeError, BadRecord):
            raise DataError(f"{path}:{number}: 'group' and 'query' must each be one string") from None
        if query is None:
            continue
        if group is None:
            raise DataError(f"{path}:{number}: the query has no 'group'; the fields are: {fields.names()}")
        if queries.setdefault(group, query) != query:
            raise DataError(f"{path}:{number}: group {group!r} already has another query")
    if not queries:
        raise DataError(f"{path}: no row has a 'query'; the fields are: {fields.names()}")
    return queries


def _group(value: object) -> str | None:
    """Reads one value, or a list with a value for each field that the run groups by."""
    labels = [as_label(one) or "" for one in (value if isinstance(value, list) else [value])]
    return group_key(labels) if labels and all(labels) else None

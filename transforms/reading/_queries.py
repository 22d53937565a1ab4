"""The file that gives each group its query."""

from beamsum.core.inputs import BadRecord, DataError, Lookup, as_label, group_key
from beamsum.transforms.reading._json_lines import read_json_lines
from beamsum.transforms.storage import PathLike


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

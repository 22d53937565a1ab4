"""The Arrow schema and the JSON schema of a row, both read off its dataclass."""

from dataclasses import is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Union, get_args, get_origin, get_type_hints

if TYPE_CHECKING:
    import pyarrow as pa

# Rows of earlier releases lack these, and are still valid.
_ADDED_TO_SUMMARY = {"relevance", "genre", "written", "unwritten"}
_ADDED_LATER = {
    "Sentence": {"reason", "speaker"},
    "Document": {"genre", "tags"},
    "Source": {"language", "kind"},
    "Story": {"sections", "matches", "first_seen", "timeline", "untranslated", *_ADDED_TO_SUMMARY}
    | {"kind", "headline_doc_id", "doubts", "parent", "angles"},
    "Summary": _ADDED_TO_SUMMARY,
}


@cache
def _columns(row_type: Any) -> list[tuple[str, Any, bool]]:
    """Each field's name, its type without `| None`, and whether it may be null."""
    columns = []
    for name, hint in get_type_hints(row_type).items():
        choices = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        columns.append((name, choices[0], NoneType in choices))
    return columns


def _is_row(hint: Any) -> bool:
    return is_dataclass(hint)


def arrow_schema(row_type: type, kept: "pa.DataType | None" = None) -> "pa.Schema":
    """The schema of a row class in Parquet output. `kept` is the struct of the fields that `keep` names."""
    import pyarrow as pa

    plain = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}

    def convert(hint: Any) -> pa.DataType:
        if _is_row(hint):
            return pa.struct([(name, convert(inner)) for name, inner, _ in _columns(hint)])
        if get_origin(hint) is list:
            return pa.list_(convert(get_args(hint)[0]))
        if get_origin(hint) is dict:
            return pa.binary() if kept is None else kept  # Parquet has no struct without fields
        return plain[hint]

    return pa.schema(convert(row_type))


def json_schema(row_type: type) -> dict[str, Any]:
    """The JSON Schema of a row class in JSONL output. It allows the fields of later releases."""
    plain = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object"}

    def convert(hint: Any, nullable: bool = False) -> dict[str, Any]:
        schema: dict[str, Any]
        if _is_row(hint):
            properties = {name: convert(inner, optional) for name, inner, optional in _columns(hint)}
            required = [name for name in properties if name not in _ADDED_LATER.get(hint.__name__, ())]
            schema = {"type": "object", "properties": properties, "required": required}
        elif get_origin(hint) is list:
            schema = {"type": "array", "items": convert(get_args(hint)[0])}
        else:
            schema = {"type": plain[get_origin(hint) or hint]}
        return {**schema, "type": [schema["type"], "null"]} if nullable else schema

    return {"title": row_type.__name__, **convert(row_type)}

"""The recipes of docs/etl.md for pandas, Polars and PySpark, on an invented table."""

from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet
import pytest
from invented import FERRY, FLOOD
from recipes import recipe

from beamsum.core import summarize

LONG = " ".join([FERRY, *(document.text for document in FLOOD)])
UNUSABLE = [None, "", "..."]
TEXTS = {"mixed": [None, FERRY, "", LONG, "...", "Le bac est arrêté."], "unusable": UNUSABLE, "no rows": []}
SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "body": pa.string(),
        "day": pa.date32(),
        "price": pa.decimal128(5, 2),
        "meta": pa.struct({"tags": pa.list_(pa.string())}),
    }
)


def added_to(text):
    if text in UNUSABLE:
        return {"summary": None, "keyphrases": None}
    row = summarize(text, max_words=50, keyphrases=5)
    return {"summary": row.summary, "keyphrases": [phrase.text for phrase in row.keyphrases]}


@pytest.mark.parametrize("texts", TEXTS.values(), ids=TEXTS)
@pytest.mark.parametrize("tool", ["pandas", "Polars", "PySpark"])
def test_the_table_gains_two_columns(tool, texts, request, tmp_path):
    others = {"day": date(2026, 3, 2), "price": Decimal("1.10"), "meta": {"tags": ["port"]}}
    rows = [{"id": number, "body": text, **others} for number, text in enumerate(texts)]
    pyarrow.parquet.write_table(pa.Table.from_pylist(rows, SCHEMA), tmp_path / "articles.parquet")
    code = recipe(tool)
    if tool == "PySpark":
        request.getfixturevalue("spark")  # the recipe then gets this session
    for name in ("articles.parquet", "summarized.parquet"):  # Spark's working folder cannot be changed
        code = code.replace(f'"{name}"', repr(str(tmp_path / name)))

    exec(code, {"__name__": "__main__"})

    table = pyarrow.parquet.read_table(tmp_path / "summarized.parquet")
    assert table.column_names == [*SCHEMA.names, "summary", "keyphrases"]
    assert table["summary"].type in (pa.string(), pa.large_string())
    assert table.sort_by("id").to_pylist() == [row | added_to(row["body"]) for row in rows]

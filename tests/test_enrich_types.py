"""The reads that docs/enrich.md shows give the source's values and types. All texts are invented."""

import json
import re
from pathlib import Path

import duckdb
import pandas
import polars
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest
from enrich_support import NEW, as_parquet, data_files, enriched, records
from reading_support import jsonl, parquet

PAGE = (Path(__file__).parents[1] / "docs/enrich.md").read_text(encoding="utf-8")
READS = re.findall(r"^(?!.*lake)((?:pandas|pyarrow|polars|duckdb)\..*)$", PAGE, re.MULTILINE)


def reads_of(folder):
    """The rows that each read on the page gives of a folder, by the read."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    names = {"pandas": pandas, "pyarrow": pa, "polars": polars, "duckdb": database}
    assert {line.partition(".")[0] for line in READS} == names.keys()
    for line in READS:
        table = eval(line.replace("enriched", str(folder)), names)
        table = table.collect() if hasattr(table, "collect") else table
        table = table.to_table() if isinstance(table, pyarrow.dataset.Dataset) else table
        yield line, pa.table(table)


def as_csv(rows):
    return "".join(",".join(map(str, line)) + "\n" for line in [rows[0], rows[0].values()]).encode()


def test_each_read_gives_of_the_output_what_it_gives_of_the_input(enrich, save):
    for number, desk in enumerate(["port", "__HIVE_DEFAULT_PARTITION__"]):
        save(as_parquet(records(number)), f"in/dt=2031-03-01/desk={desk}/a.parquet")
    enrich()
    for (line, given), (_, made) in zip(reads_of(enrich.input), reads_of(enrich.output), strict=True):
        assert made.drop_columns(NEW).equals(given), line
        assert set(made["desk"].to_pylist()) == {"port", None}, line


@pytest.mark.parametrize(("extension", "as_bytes"), [("csv", as_csv), ("parquet", as_parquet)])
@pytest.mark.parametrize("runs", [1, 2])
def test_a_column_that_a_later_file_adds_is_seen(enrich, save, summarized, extension, as_bytes, runs):
    save(as_bytes([{"n": "1", "text": "Buses ran."}]), f"in/a.{extension}")
    if runs == 2:
        enrich()
    save(as_bytes([{"n": "2", "text": "Trams ran.", "author": "Ann"}]), f"in/b.{extension}")
    enrich()
    for line, table in reads_of(enrich.output):
        assert table["author"].to_pylist() == [None, "Ann"], line
    assert len(summarized) == 2 and enrich()["status"] == "skipped"


def test_a_later_file_adds_a_field_to_a_struct_and_a_type_to_nulls(enrich, save):
    save(as_parquet([records(1)[0] | {"by": {"name": "Ann"}, "note": None}]), "in/a.parquet")
    enrich()
    save(as_parquet([records(2)[0] | {"by": {"name": "Bo", "age": 7}, "note": "late"}]), "in/b.parquet")
    assert enrich()["warnings"] == []
    made = pq.read_table(enrich.output, columns=["by", "note"]).to_pydict()
    assert made == {"by": [{"name": "Ann", "age": None}, {"name": "Bo", "age": 7}], "note": [None, "late"]}


@pytest.mark.parametrize("name", ["a", "c"])
def test_a_file_that_lacks_a_vector_can_still_be_read(enrich, save, name):
    vector = pa.array([[1, 2]], pa.list_(pa.float32(), 2))
    save(parquet(pa.Table.from_pylist(records(2)).append_column("vector", vector)), f"in/{name}.parquet")
    assert enrich()["warnings"] == []
    save(as_parquet(records(1)), "in/b.parquet")
    assert "'vector' is fixed_size_list" in enrich()["warnings"][0]
    for line, table in reads_of(enrich.output):
        assert {row["n"]: row["vector"] for row in table.to_pylist()} == {1: None, 2: [1, 2]}, line


def test_sparks_note_gains_the_columns_too(enrich, save):
    key = b"org.apache.spark.sql.parquet.row.metadata"
    for name, types in {"a": {"text": "string"}, "b": {"text": "string", "term": "interval year"}}.items():
        fields = [
            {"name": column, "type": kind, "nullable": True, "metadata": {}} for column, kind in types.items()
        ]
        table = pa.table({"text": ["Buses ran."], "term": pa.array([12], pa.int32())}).select(list(types))
        save(
            parquet(table.replace_schema_metadata({key: json.dumps({"fields": fields})})),
            f"in/{name}.parquet",
        )
        enrich()
    for path in data_files(enrich.output).values():
        noted = json.loads(pq.read_metadata(path).metadata[key])["fields"]
        assert noted[:2] == fields and [each["name"] for each in noted] == pq.read_schema(path).names


def test_files_that_disagree_keep_their_types_and_the_column_is_named(enrich, save):
    rows = [records(1)[0] | {"zip": 7}, records(2)[0] | {"zip": "007"}]
    for number, row in enumerate(rows):
        save(as_parquet([row]), f"in/{number}.parquet")
    [warning] = enrich()["warnings"]
    assert "1.parquet: the column 'zip' is string, but in other files int64" in warning
    assert enrich.rows() == enriched(rows)


def test_a_partition_that_arrow_would_hide_becomes_a_column(enrich, save):
    save(as_parquet(records(1)), "in/_day=01/a.parquet")
    save(jsonl(records(2)), "in/_day=02/a.jsonl")
    save(as_parquet(records(3)), "in/_temporary/a.parquet")
    enrich("--format", "parquet")
    for line, table in reads_of(enrich.output):
        assert table["_day"].to_pylist() == ["01", "02"], line
    enrich("--format", "jsonl", "--overwrite")
    assert sorted(path.parent.name for path in enrich.output.rglob("*.jsonl")) == ["_day=01", "_day=02"]


def test_an_enum_stays_text_and_an_interval_is_named(enrich):
    enrich.input.mkdir()
    path, database = (
        enrich.input / "a.parquet",
        duckdb.connect(config={"autoinstall_known_extensions": False}),
    )
    columns = "1 as n, 'Buses ran.' as text, 'PORT' as desk, {'grade': 'TOP'} as job, interval 3 day as wait"
    database.sql(f"copy (select {columns}) to '{path}'")
    data = path.read_bytes()
    for name in (b"desk", b"grade"):  # no library here writes an ENUM, so the footer's UTF8 becomes one
        assert data.count(name + b"\x25\x00") == 1
        data = data.replace(name + b"\x25\x00", name + b"\x25\x08")
    path.write_bytes(data)
    assert [leaf.logical_type.type for leaf in pq.read_metadata(path).schema][2:4] == ["ENUM"] * 2
    [warning] = enrich()["warnings"]
    assert "the column 'wait' loses its Parquet type Interval" in warning
    for line, table in reads_of(enrich.output):
        assert table.select(["desk", "job"]).to_pylist() == [{"desk": "PORT", "job": {"grade": "TOP"}}], line


def test_a_row_group_is_decoded_once_in_batches_of_many_rows(enrich, save, monkeypatch):
    monkeypatch.setattr("beamsum.transforms.reading.formats._parquet._WORST_BATCH_BYTES", 1 << 16)
    table = pa.table({"text": [None] * 4999 + ["Buses ran."], "code": [f"{n:020}" for n in range(5000)]})
    save(parquet(table.append_column("n", [range(5000)])), "in/a.parquet")
    decoded, iter_batches = [], pq.ParquetFile.iter_batches

    def counting(*arguments, **named):
        for batch in iter_batches(*arguments, **named):
            decoded.extend([len(batch)] * ("n" in batch.schema.names))
            yield batch

    monkeypatch.setattr(pq.ParquetFile, "iter_batches", counting)
    enrich()
    assert sum(decoded) == 5000 and len(decoded) < 50
    assert [row["n"] for row in enrich.rows()] == list(range(5000))

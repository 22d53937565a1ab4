"""`beamsum enrich --format delta`. All texts are invented."""

import json
import multiprocessing
import shutil
import signal
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import count

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from delta_support import actions_of
from deltalake import DeltaTable, write_deltalake
from enrich_support import BUDGET, NEW, as_parquet, enriched, records, run_and_die, text_of, typed_table
from reading_support import jsonl, parquet
from storage_support import only_on

from beamsum.transforms import storage
from beamsum.transforms.enrich import _pieces

DELTA = ("--format", "delta")


def read(path, version=None):
    table = pa.table(DeltaTable(path, version=version).scan())
    return sorted(table.to_pylist(), key=lambda row: row["n"])


def append(path, *numbers, more=None, **options):
    rows = [row | {"dt": row["n"] % 2} | (more or {}) for row in records(*numbers)]
    write_deltalake(path, pa.Table.from_pylist(rows), mode="append", **options)


def partitioned_table():
    """Values that a folder's name cannot give back."""
    partitions = {
        "zip": ["007", "a/b=5% é", None],
        "open": [True, False, None],
        "_day": [date(2031, 3, 1), None, date(2031, 3, 2)],
        "at": [datetime(2031, 3, 1, 6, 0, 0, 5, UTC), None, datetime(2031, 3, 1, tzinfo=UTC)],
        "fee": [Decimal("1.50"), Decimal("10.00"), None],
    }
    table = typed_table([1, 2, 4]).drop_columns(["kind"])
    return pa.table({**dict(zip(table.schema.names, table.columns, strict=True)), **partitions}), list(
        partitions
    )


def test_every_reader_gets_the_sources_values_and_types(enrich):
    table, partition_by = partitioned_table()
    write_deltalake(enrich.input, table, partition_by=partition_by)
    assert enrich(*DELTA)["warnings"] == []
    given, made = DeltaTable(enrich.input), DeltaTable(enrich.output)
    assert made.schema().fields[:-2] == given.schema().fields
    assert made.metadata().partition_columns == partition_by
    assert read(enrich.output) == enriched(read(enrich.input))
    one, other = (
        each.to_pandas(engine="datafusion").sort_values("n", ignore_index=True) for each in (given, made)
    )
    pd.testing.assert_frame_equal(other.drop(columns=NEW), one)
    one, other = (pl.scan_delta(str(path)).sort("n").collect() for path in (enrich.input, enrich.output))
    assert other.drop(NEW).equals(one) and other.drop(NEW).schema == one.schema
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    one, other = (database.from_arrow(pa.table(each.scan())) for each in (given, made))
    assert other.types[:-2] == one.types
    assert len(one.except_(other.select("* exclude (summary, keyphrases)"))) == 0


def test_as_parquet_the_partitions_are_typed_columns_for_every_reader(enrich):
    table, partition_by = partitioned_table()
    write_deltalake(enrich.input, table, partition_by=partition_by)
    enrich()
    expected = table.select(["n", *partition_by]).to_pylist()
    pattern = f"{enrich.output}/**/*.parquet"
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    for made in (
        pa.Table.from_pandas(pd.read_parquet(enrich.output)[["n", *partition_by]]),
        pl.scan_parquet(pattern, hive_partitioning=True).collect().to_arrow(),
        pa.table(database.read_parquet(pattern)),
    ):
        assert made.select(["n", *partition_by]).sort_by("n").to_pylist() == expected


def test_each_change_of_the_source_is_one_commit_that_summarizes_only_new_text(enrich, summarized):
    def source():
        return DeltaTable(enrich.input)

    changes = [
        (lambda: append(enrich.input, 1, 2, 3, 4, partition_by=["dt"]), [1, 2, 3, 4]),
        (lambda: append(enrich.input, 5, 6), [5, 6]),
        (lambda: source().delete("n = 2"), []),
        (lambda: source().update(new_values={"dt": 7}, predicate="n = 3"), []),
        (lambda: source().update(new_values={"text": text_of(9)}, predicate="n = 4"), [9]),
        (lambda: source().optimize.z_order(["n"]), []),
        (lambda: append(enrich.input, 8, more={"by": "Ann"}, schema_mode="merge"), [8]),
        (lambda: source().delete(), []),
    ]
    history = []
    for version, (change, new) in enumerate(changes):
        change()
        summarized.clear()
        enrich(*DELTA, "--rows-per-file", 2, "--allow-empty")
        history.append(enriched(read(enrich.input)))
        assert sorted(summarized) == sorted(map(text_of, new))
        assert (DeltaTable(enrich.output).version(), read(enrich.output)) == (version, history[-1])
    assert enrich(*DELTA, "--rows-per-file", 2, "--allow-empty")["status"] == "skipped"
    assert [read(enrich.output, version) for version in range(len(changes))] == history
    assert len({each["id"] for each in actions_of(enrich.output, "metaData")}) == 1


@pytest.mark.parametrize(
    ("more", "partition_by"), [({"local": datetime(2031, 3, 1)}, ["dt"]), ({"desk": "port"}, ["desk"])]
)
def test_a_table_that_needs_a_new_feature_or_other_partitions_is_replaced(enrich, more, partition_by):
    append(enrich.input, 1, 2, partition_by=["dt"])
    enrich(*DELTA)
    shutil.rmtree(enrich.input)
    append(enrich.input, 1, 2, more=more, partition_by=partition_by)
    assert enrich(*DELTA)["counts"]["reused"] == 2
    made = DeltaTable(enrich.output)
    assert (made.version(), made.metadata().partition_columns) == (1, partition_by)
    assert read(enrich.output) == enriched(read(enrich.input))


def test_plain_files_become_a_table_a_partition_at_a_time(enrich, save):
    rows = [records(1)[0] | {"by": None}, records(2)[0] | {"by": 7, "late": True}]
    save(parquet(pa.Table.from_pylist(rows[:1])), "in/zip=007/a.parquet")
    enrich(*DELTA, input=[enrich.input / "zip=007"])
    shutil.rmtree(enrich.input)
    save(jsonl(rows[1:]), "in/zip=8/a.jsonl")
    assert enrich(*DELTA, input=[enrich.input / "zip=8"])["warnings"] == []
    assert read(enrich.output) == enriched([rows[0] | {"zip": "007", "late": None}, rows[1] | {"zip": "8"}])
    assert DeltaTable(enrich.output).version() == 1


def test_a_partition_that_a_run_left_unfinished_is_not_committed_by_another(enrich, save):
    save(jsonl(records(1)), "in/dt=1/a.jsonl")
    enrich(*DELTA)
    save(jsonl(records(2)), "in/dt=1/a.jsonl")
    bad = save(b"PAR1 and no more", "in/dt=1/b.parquet")
    enrich.fails("bad_data", *DELTA)
    save(jsonl(records(3)), "in/dt=2/a.jsonl")
    assert "did not finish dt=1" in enrich(*DELTA, input=[enrich.input / "dt=2"])["warnings"][-1]
    assert [row["n"] for row in read(enrich.output)] == [1, 3]
    bad.unlink()
    assert enrich(*DELTA, input=[enrich.input / "dt=1"])["warnings"] == []
    assert [row["n"] for row in read(enrich.output)] == [2, 3]


def test_a_type_that_delta_widens_is_named(enrich, save):
    columns = {
        "n": pa.array([255], pa.uint8()),
        "text": pa.array([text_of(1)], pa.large_string()),
        "at": pa.array([1000], pa.timestamp("ns", "Asia/Tokyo")),
        "kind": pa.array(["brief"]).dictionary_encode(),
    }
    save(parquet(pa.table(columns)), "in/a.parquet")
    at, n = enrich(*DELTA)["warnings"]
    assert "'n' is uint8, and becomes int16" in n and "'at' is timestamp[ns, tz=Asia/Tokyo]" in at
    expected = {"n": 255, "text": text_of(1), "at": datetime(1970, 1, 1, 0, 0, 0, 1, UTC), "kind": "brief"}
    assert read(enrich.output) == enriched([expected])


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([pa.array([1], pa.time64("us"))], "'odd' holds time64[us], which Delta lacks"),
        ([pa.array([1], pa.timestamp("ns"))], "'odd' has values that timestamp[us] cannot hold"),
        ([pa.array([1]), pa.array(["1"])], "'odd' is int64 and string in different files"),
        ([pa.array([1]), pa.array([0.5])], "'odd' is double and int64 in different files"),
    ],
)
def test_what_delta_cannot_hold_is_refused_by_name(enrich, save, values, words):
    for number, column in enumerate(values):
        save(parquet(pa.table({"text": [text_of(1)], "odd": column})), f"in/{number}.parquet")
    assert words in enrich.fails("bad_data", *DELTA)
    assert not (enrich.output / "_delta_log").exists()


def test_unlike_partitions_are_refused(enrich, save):
    for name in ("dt=1/a", "b"):
        save(jsonl(records(1)), f"in/{name}.jsonl")
    assert "same partitions for all rows" in enrich.fails("bad_data", *DELTA)


def test_another_writers_rows_and_tables_are_not_dropped_unasked(enrich):
    append(enrich.input, 1)
    append(enrich.output, 2)
    assert "did not write" in enrich.fails("output_exists", *DELTA, "--overwrite")
    shutil.rmtree(enrich.output)
    enrich(*DELTA)
    theirs = pa.Table.from_pylist(enriched([records(3)[0] | {"dt": 1}]))
    write_deltalake(enrich.output, theirs, mode="append")
    assert "another writer has added" in enrich.fails("output_exists", *DELTA)
    assert "is a Delta table" in enrich.fails("output_exists", "--overwrite")
    enrich(*DELTA, "--overwrite")
    assert read(enrich.output) == enriched(read(enrich.input))


def test_a_checkpoint_is_written_and_a_vacuum_does_no_harm(enrich, summarized):
    append(enrich.input, 1, 2)
    enrich(*DELTA)
    DeltaTable(enrich.output).alter.set_table_properties({"delta.checkpointInterval": "1"})
    for number in (1, 3):
        DeltaTable(enrich.input).update(new_values={"n": number + 2}, predicate=f"n = {number}")
        enrich(*DELTA)
        DeltaTable(enrich.output).vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)
    assert list(enrich.output.glob("_delta_log/*.checkpoint.parquet")) and len(summarized) == 2
    assert read(enrich.output) == enriched(read(enrich.input))


@only_on("s3", "hdfs")
def test_on_other_file_systems(store, beamsum, tmp_path):
    root = storage.absolute(store.root)
    for day in (1, 2):
        storage.write_bytes(f"{root}/in/dt={day}/a.jsonl", jsonl(records(day)))
        result = beamsum(
            "enrich", "--input", f"{root}/in", "--output", f"{root}/out", *BUDGET, *DELTA, *store.flags
        )
        assert result.status == 0, result.stderr
    for path in storage.list_files(f"{root}/out"):
        storage.write_bytes(f"{tmp_path}/copy{path.removeprefix(f'{root}/out')}", storage.read_bytes(path))
    assert read(tmp_path / "copy") == enriched([row | {"dt": str(row["n"])} for row in records(1, 2)])


@pytest.mark.slow
def test_a_kill_at_any_moment_leaves_a_whole_version(enrich, save, summarized, tmp_path):
    """The run replaces a piece, and gives the piece of an unchanged file a new column."""
    save(jsonl(records(1, 2)), "in/dt=1/a.jsonl")
    save(jsonl(records(3)), "in/dt=2/a.jsonl")
    enrich(*DELTA)
    yesterday, old = shutil.copytree(enrich.output, tmp_path / "yesterday"), read(enrich.output)
    save(jsonl([row | {"late": True} for row in records(2, 4)]), "in/dt=1/a.jsonl")
    enrich(*DELTA)
    new = read(enrich.output)
    assert [(row["n"], row["late"]) for row in new] == [(2, True), (3, None), (4, True)]

    command = list(map(str, ["enrich", "--input", enrich.input, "--output", enrich.output, *BUDGET, *DELTA]))
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["beamsum.pipelines._job"])
    versions = []
    for moment in count():
        shutil.rmtree(enrich.output)
        shutil.copytree(yesterday, enrich.output)
        process = processes.Process(target=run_and_die, args=(command, moment))
        process.start()
        process.join(120)
        if process.exitcode != -signal.SIGKILL:
            break
        versions.append(DeltaTable(enrich.output).version())
        assert read(enrich.output) == [old, new][versions[-1]]
        summarized.clear()
        enrich(*DELTA)
        assert (DeltaTable(enrich.output).version(), read(enrich.output)) == (1, new)
        assert summarized in ([], [text_of(4)])
        assert json.loads((enrich.output / "_manifest.json").read_text())["counts"]["used"] == 3
    assert process.exitcode == 0 and versions.count(0) > 10 and versions.count(1) > 1


@pytest.mark.parametrize(("name", "as_bytes"), [("jsonl", jsonl), ("parquet", as_parquet)])
def test_a_passing_fault_in_the_first_look_loses_no_column(enrich, save, monkeypatch, name, as_bytes):
    save(as_bytes(records(1)), f"in/a.{name}")
    with monkeypatch.context() as patch:
        patch.setattr(_pieces, "see_columns", lambda *_: _pieces.merge_seen([]))
        assert "'n' was not there when the input was first read" in enrich.fails("bad_data", *DELTA)
    enrich(*DELTA)
    assert read(enrich.output) == enriched(records(1))


def test_what_polars_wrote_keeps_the_type_of_its_partition(enrich):
    more = [
        pl.Series("kind", ["brief", "feature"], pl.Enum(["brief", "feature"])),
        pl.Series("vector", [[1, 2], [3, 4]], pl.Array(pl.Float32, 2)),
    ]
    given = pl.DataFrame(records(1, 2)).with_columns(more)
    given.write_parquet(enrich.input, partition_by="n")
    [warning] = enrich(*DELTA)["warnings"]
    assert "'vector' is fixed_size_list" in warning and read(enrich.output) == enriched(given.to_dicts())

"""Delta tables. All texts are invented."""

import sys
from datetime import date

import pyarrow as pa
import pyarrow.dataset as ds
import pytest
from delta_support import commit, delete_rows, last_added, rename
from deltalake import DeltaTable, WriterProperties, write_deltalake
from reading_support import Reading
from storage_support import only_on

from beamsum.core.inputs import DataError, NoDataError
from beamsum.transforms import storage
from beamsum.transforms.reading import find_inputs
from beamsum.transforms.reading.formats import _parquet

DAY = date(2031, 3, 1)


def write(path, ids, desk="port/sea 5%", more=None, **options):
    rows = [{"id": key, "_desk": desk, "day": DAY, "text": f"Bus {key} ran.", **(more or {})} for key in ids]
    write_deltalake(path, pa.Table.from_pylist(rows), mode="append", **options)


@pytest.fixture
def table(tmp_path):
    """Rows 1 and 3 are live, and a removed file holds 1 and 2."""
    path = tmp_path / "in"
    write(path, [1, 2], partition_by=["day"])
    DeltaTable(path).delete("id = 2")
    write(path, [3])
    return path


def ids(path, **arguments):
    return sorted(document.id for document in Reading(path, **arguments).documents)


@pytest.mark.parametrize("given", [".", "in", "in/day=2031-03-01", "**/*.parquet", "i*", "_link"])
def test_only_live_rows_are_read(table, given):
    (table.parent / "_link").symlink_to(table)
    assert ids(table.parent / given) == ["1", "3"]


def test_a_removed_file_is_refused_by_name_and_a_lost_one_is_an_error(table):
    live = DeltaTable(table).file_uris()
    [removed] = [path for path in table.rglob("*.parquet") if str(path) not in live]
    with pytest.raises(DataError, match="is not a live file of the Delta table"):
        Reading(removed)
    assert len(ids(live[0])) == 1
    storage.delete_files(live[:1])
    with pytest.raises(DataError, match=r"cannot read .*parquet"):
        Reading(table)


def test_a_table_with_no_live_rows_is_empty(table):
    DeltaTable(table).delete()
    with pytest.raises(NoDataError, match="no live"):
        Reading(table)
    assert ids(table, allow_empty=True) == []


def test_partition_values_come_from_the_log(tmp_path):
    write(tmp_path, [1], partition_by=["_desk", "day"])  # a folder that would otherwise be hidden
    write(tmp_path, [2], desk="farm")
    added = last_added(tmp_path)
    moved = tmp_path / "x7.parquet"
    (tmp_path / added["path"]).rename(moved)
    commit(
        tmp_path,
        {"remove": {"path": added["path"], "dataChange": True}},
        {"add": added | {"path": moved.name}},
    )
    documents = Reading(tmp_path, group_field="_desk", keep=["day"]).documents
    assert [(each.group, each.fields) for each in documents] == [
        ("port/sea 5%", {"day": DAY}),
        ("farm", {"day": DAY}),
    ]


@pytest.mark.skipif(pa.cpp_version_info.major < 19, reason="older Arrow cannot add a field to a struct")
def test_older_files_get_the_columns_that_the_table_gained(table, enrich):
    write(table, [4], more={"by": {"name": "Ann"}}, schema_mode="merge")
    enrich()
    before = {file.path: file.revision for file in find_inputs([str(table)], False).files}
    write(table, [5], more={"by": {"name": "Bo", "age": 7}, "body": "Trams ran."}, schema_mode="merge")
    assert all(file.revision != before.get(file.path) for file in find_inputs([str(table)], False).files)
    reading = Reading(table, text_field="body", id_field="none")
    assert (len(reading.documents), [each.reason for each in reading.rejects]) == (1, ["empty_text"] * 3)

    DeltaTable(table).delete("id = 3")
    enrich()
    made = ds.dataset(enrich.output, partitioning="hive").to_table().sort_by("id")
    assert made.select(["id", "by", "body", "day"]).to_pydict() == {
        "id": [1, 4, 5],
        "by": [None, {"name": "Ann", "age": None}, {"name": "Bo", "age": 7}],
        "body": [None, None, "Trams ran."],
        "day": [DAY] * 3,
    }


@only_on("s3", "hdfs", "windows")
def test_a_table_with_a_checkpoint_on_any_file_system(table, store):
    DeltaTable(table).create_checkpoint()
    write(table, [4])
    root = storage.absolute(store.root)
    for path in filter(lambda path: path.is_file(), table.rglob("*")):
        storage.write_bytes(storage.join(root, path.relative_to(table).as_posix()), path.read_bytes())
    assert ids(store.root) == ["1", "3", "4"]


def test_a_shallow_clone_is_refused_by_name(table, tmp_path):
    write(tmp_path / "clone", [1])
    added = last_added(table)
    commit(tmp_path / "clone", {"add": added | {"path": (table / added["path"]).as_uri()}})
    with pytest.raises(DataError, match=r"clone is a Delta Lake table with .*shallow clone"):
        Reading(tmp_path / "clone")


@pytest.mark.parametrize("storage_type", ["u", "i"])
@pytest.mark.parametrize("deleted", [[0, 7], [*range(4, 16), 18], range(20)], ids=["few", "part", "all"])
def test_rows_in_a_deletion_vector_are_left_out(tmp_path, enrich, monkeypatch, storage_type, deleted):
    monkeypatch.setattr(_parquet, "ROWS_PER_PART", 3)
    layout = WriterProperties(max_row_group_size=8)
    vectors = {"delta.enableDeletionVectors": "true"}
    write(enrich.input, range(20), partition_by=["_desk"], configuration=vectors, writer_properties=layout)
    enrich("--rows-per-file", 3)
    delete_rows(enrich.input, deleted, storage_type)
    write(enrich.input, [20])
    live = [key for key in range(21) if key not in deleted]
    assert sorted(pa.table(DeltaTable(enrich.input).scan())["id"].to_pylist()) == live
    assert ids(enrich.input) == sorted(map(str, live))
    assert enrich("--rows-per-file", 3)["counts"]["reused"] == len(live) - 1
    assert sorted(row["id"] for row in enrich.rows()) == live


@pytest.mark.parametrize("mode", ["name", "id"])
def test_mapped_columns_have_their_present_names(enrich, mode):
    nested = {"by": {"name": "Ann", "posts": [{"desk": "port"}]}}
    mapping = {"delta.columnMapping.mode": mode}
    write(enrich.input, [1], more=nested, partition_by=["day"], configuration=mapping)
    rename(enrich.input, {"text": "body", "name": "text", "desk": "name", "day": "dt"})
    row = {"id": 1, "body": "Bus 1 ran.", "dt": DAY, "by": {"text": "Ann", "posts": [{"name": "port"}]}}
    [document] = Reading(enrich.input, text_field="body", keep=["dt", "by"]).documents
    assert (document.text, document.fields) == (row["body"], {"dt": DAY, "by": row["by"]})
    enrich("--text-field", "body", "--format", "delta")
    made = DeltaTable(enrich.output)
    assert pa.table(made.scan(list(row))).to_pylist() == [row]
    assert "columnMapping" not in made.schema().to_json() and made.metadata().partition_columns == ["dt"]
    assert len({find_inputs([str(enrich.input)], False).files[0].revision for _ in range(5)}) == 1


def test_without_the_extra_the_message_says_what_to_install(table, monkeypatch):
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(DataError, match=r"pip install 'beamsum\[delta\]'"):
        Reading(table)

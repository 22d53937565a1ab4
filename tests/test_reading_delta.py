"""Delta tables. All texts are invented."""

import json
import sys
from datetime import date

import pyarrow as pa
import pyarrow.dataset as ds
import pytest
from deltalake import DeltaTable, write_deltalake
from reading_support import Reading
from storage_support import only_on

from beamsum.core.inputs import DataError, NoDataError
from beamsum.transforms import storage
from beamsum.transforms.reading import find_inputs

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


def commit(table, *actions):
    log = table / "_delta_log" / f"{DeltaTable(table).version() + 1:020}.json"
    log.write_text("\n".join(map(json.dumps, actions)))


def last_added(table):
    lines = max((table / "_delta_log").glob("*.json")).read_text().splitlines()
    return next(action["add"] for action in map(json.loads, lines) if "add" in action)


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
        "day": ["2031-03-01"] * 3,
    }


@only_on("s3", "hdfs", "windows")
def test_a_table_with_a_checkpoint_on_any_file_system(table, store):
    DeltaTable(table).create_checkpoint()
    write(table, [4])
    root = storage.absolute(store.root)
    for path in filter(lambda path: path.is_file(), table.rglob("*")):
        storage.write_bytes(storage.join(root, path.relative_to(table).as_posix()), path.read_bytes())
    assert ids(store.root) == ["1", "3", "4"]


def test_what_would_give_wrong_rows_is_refused_by_name(tmp_path):
    write(tmp_path / "mapped", [1], configuration={"delta.columnMapping.mode": "name"})
    for name in ("vectors", "clone"):
        write(tmp_path / name, [1, 2], configuration={"delta.enableDeletionVectors": "true"})
    assert ids(tmp_path / "vectors") == ["1", "2"]
    added = last_added(tmp_path / "vectors")
    vector = {
        "storageType": "u",
        "pathOrInlineDv": "0" * 20,
        "offset": 1,
        "sizeInBytes": 34,
        "cardinality": 1,
    }
    removal = {"remove": {"path": added["path"], "dataChange": True}}
    commit(tmp_path / "vectors", removal, {"add": added | {"deletionVector": vector}})
    commit(tmp_path / "clone", {"add": added | {"path": (tmp_path / "vectors" / added["path"]).as_uri()}})
    for name, cause in {"mapped": "column mapping", "vectors": "deletion vectors", "clone": "clone"}.items():
        with pytest.raises(DataError, match=f"{name} is a Delta Lake table with .*{cause}"):
            Reading(tmp_path / name)


def test_without_the_extra_the_message_says_what_to_install(table, monkeypatch):
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(DataError, match=r"pip install 'beamsum\[delta\]'"):
        Reading(table)

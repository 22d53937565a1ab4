"""One contract for the local disk, a simulated Windows, S3 and HDFS. All the data is invented."""

import gzip
import json

import pytest
from apache_beam.io.filesystems import FileSystems
from digest_support import record_on
from storage_support import only_on

from beamsum.core.inputs import DataError
from beamsum.transforms import storage
from beamsum.transforms.reading._find import find_inputs
from beamsum.transforms.reading.base._columns import partition_fields
from beamsum.transforms.writing import OutputFolder

TREE = [
    "news.jsonl",
    "fake-news.jsonl",
    "a/news.jsonl",
    "a/fake-news.jsonl",
    "a/b/news.jsonl",
    "a/_temporary/news.jsonl",
    "a/notes.txt",
    "ab/1.jsonl",
    "c [1]/2.jsonl",
]


@pytest.fixture
def root(store):
    return storage.absolute(store.root)


def put(root, files):
    for name, data in files.items():
        storage.write_bytes(f"{root}/{name}", data)


def content(root):
    return {path.removeprefix(f"{root}/"): storage.read_bytes(path) for path in storage.list_files(root)}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def test_files_are_stored_and_listed_as_given(root):
    files = {"a/b/c.gz": b"not gzip", "a/empty": b"", "a [1]/*.txt": b"star", "a 1/x.txt": b"x", "ab": b"ab"}
    put(root, files)
    assert content(root) == files
    assert storage.list_files(f"{root}/a") == {f"{root}/a/b/c.gz": 8, f"{root}/a/empty": 0}
    assert storage.list_files(f"{root}/a [1]") == {f"{root}/a [1]/*.txt": 4}
    assert storage.list_folders(root) == ["a", "a 1", "a [1]"]
    assert [name for name in ("a", "a/b", "a/empty", "absent") if storage.is_file(f"{root}/{name}")] == [
        "a/empty"
    ]
    for name in ("absent", "ab"):
        assert not storage.list_files(f"{root}/{name}") and not storage.list_folders(f"{root}/{name}")
    with storage.open_file(f"{root}/a/b/c.gz") as stream:
        stream.seek(4)
        assert (stream.read(), storage.size_of(f"{root}/a/b/c.gz")) == (b"gzip", 8)
    for use in (storage.read_bytes, storage.size_of):
        with pytest.raises(DataError, match=r"cannot read .*/absent: "):
            use(f"{root}/absent")


def test_a_move_replaces_its_target_and_makes_its_folder(root):
    put(root, {"one": b"1", "two": b"2", "old": b"old"})
    storage.move([(f"{root}/one", f"{root}/old"), (f"{root}/two", f"{root}/new/folder/two")])
    with pytest.raises(DataError, match="cannot write"):
        storage.move([(f"{root}/absent", f"{root}/old")])
    assert content(root) == {"old": b"1", "new/folder/two": b"2"}


def test_only_what_is_named_is_deleted(root):
    put(root, dict.fromkeys(["a[1]", "a1", "b[1]/c/d", "b1/e", "b[1]x/f"], b"x"))
    storage.delete_files([f"{root}/a[1]", f"{root}/absent"])
    for name in ("b[1]", "absent"):
        storage.delete_folder(f"{root}/{name}")
    storage.delete_folder_if_empty(f"{root}/b1")
    assert sorted(content(root)) == ["a1", "b1/e", "b[1]x/f"]


def test_input_paths_find_the_same_files(store, root):
    put(root, dict.fromkeys(TREE, b"{}"))
    visible = set(TREE) - {"a/_temporary/news.jsonl"}
    in_a = {name for name in visible if name.startswith("a/")}
    for pattern, expected in {
        "": visible,
        "a": in_a,
        "*.jsonl": {"news.jsonl", "fake-news.jsonl"},
        "**/*.jsonl": visible - {"a/notes.txt"},
        "**/news.jsonl": {"news.jsonl", "a/news.jsonl", "a/b/news.jsonl"},
        "a/**/b/*": {"a/b/news.jsonl"},
        "a/**": in_a,
        "*/news.jsonl": {"a/news.jsonl"},
        "a?": {"ab/1.jsonl"},
        "*/": visible - {"news.jsonl", "fake-news.jsonl"},
        "a?news.jsonl": set(),
        "a[!x]news.jsonl": set(),
        "ab/[0-9].jsonl": {"ab/1.jsonl"},
        "c [1]/*": {"c [1]/2.jsonl"},
        "a/_temporary/*": {"a/_temporary/news.jsonl"},
        "absent/*": set(),
    }.items():
        found = find_inputs([f"{store.root}/{pattern}"], allow_empty=True).files
        assert {file.path.removeprefix(f"{root}/") for file in found} == expected, pattern


@only_on("s3", "hdfs")
def test_beams_own_spelling_of_a_deep_pattern_holds_on_remote_paths(root):
    put(root, dict.fromkeys(TREE, b"{}"))
    assert list(storage.match_pattern(f"{root}/**.txt", literal_brackets=True)) == [f"{root}/a/notes.txt"]


def test_an_output_within_the_input_is_refused(store, root):
    put(root, {"in/news.jsonl": b"{}"})
    with pytest.raises(DataError, match="overlaps"):
        find_inputs([f"{store.root}/in"], False).refuse_as_output(OutputFolder(f"{store.root}/in/out").path)


@only_on("windows")
def test_partitions_are_read_between_backslashes(store):
    assert partition_fields(r"C:\news\desk=sport\day=3\part-0.parquet") == {"desk": "sport", "day": "3"}


@pytest.fixture
def command(beamsum, store):
    def run(*arguments):
        FileSystems.set_options(None)  # as in a new process
        result = beamsum(*arguments, *store.flags)
        assert result.status == 0, result.stderr
        return result

    return run


def test_a_run_is_written_reported_and_replaced(command, store, root):
    put(root, {"in/desk=sea/news.jsonl.gz": gzip.compress(lines(record_on("ferry", "boats"), {"id": "bad"}))})
    job = ["summarize", "--input", f"{store.root}/in", "--output", f"{store.root}/out", "--language", "en"]
    folder = OutputFolder(f"{root}/out")
    command(*job, "--group-by", "desk", "--format", "parquet")
    assert [row["group"] for row in folder.rows("summaries")] == ["sea"]
    command("report", f"{store.root}/out")
    assert b"sea" in storage.read_bytes(folder.locate("report.html"))

    put(root, {"none/news.jsonl": b""})
    command(*job[:2], f"{store.root}/none", *job[3:], "--overwrite", "--allow-empty")
    assert set(folder.sizes()) == {"_manifest.json", "summaries/beamsum-00000.jsonl"}
    assert list(folder.rows("summaries")) == []


@only_on("s3", "hdfs")
@pytest.mark.slow
def test_a_digest_goes_on_from_the_night_before(command, store, root):
    put(root, {"in/news.jsonl": lines(record_on("ferry", "boats"))})
    for night in ("1", "2"):
        paths = ["--input", f"{root}/in", "--previous", f"{root}/runs", "--output", f"{root}/runs/{night}"]
        command("digest", *paths, "--language", "en")
    assert OutputFolder(f"{root}/runs/2").manifest().counts["seen"] == 1
    if root.startswith("s3://"):
        command("report", f"{root}/runs/1")
        expected = {
            "digest.html": "text/html; charset=utf-8",
            "report.html": "text/html; charset=utf-8",
            "digest.md": "text/markdown; charset=utf-8",
            "digest.atom": "application/atom+xml",
            "_manifest.json": "application/json",
        }
        for name, kind in expected.items():
            assert store.client.head_object(Bucket="news", Key=f"store/runs/1/{name}")["ContentType"] == kind


@only_on("hdfs")
def test_hdfs_without_its_options_names_them(beamsum, root):
    result = beamsum("report", root)
    assert result.status == 1 and "--hdfs_host" in result.stderr


@pytest.mark.parametrize(("argument", "message"), [("--topp=3", "Did you mean --top?"), ("stray", "stray")])
def test_report_refuses_what_beam_does_not_know(beamsum, tmp_path, argument, message):
    result = beamsum("report", tmp_path, argument)
    assert result.status == 2 and message in result.stderr

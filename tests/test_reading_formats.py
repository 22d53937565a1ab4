"""The table of formats, and naming a format instead of guessing it. All texts are invented."""

import gzip
import io
import json
import tarfile
from dataclasses import replace

import pyarrow as pa
import pytest
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.yaml.yaml_provider import parse_providers
from apache_beam.yaml.yaml_transform import YamlTransform
from reading_support import CLEAN, EXPECTED, RECORDS, Reading, jsonl, parquet

from beamsum.core.inputs import DataError
from beamsum.schemas import Document
from beamsum.transforms.reading import ReadDocuments
from beamsum.transforms.reading._choose import estimate_records
from beamsum.transforms.reading.base import Format, InputFile, estimate_count, open_content
from beamsum.transforms.reading.formats import FORMATS
from beamsum.transforms.writing import OutputFolder

PARQUET = parquet(pa.Table.from_pylist(RECORDS))
RSS = (
    b"<rss><channel><item><guid>a</guid><description>The ferry stopped.</description></item></channel></rss>"
)
ITEMS = [{"id": "a", "content_text": "The ferry stopped.", "date_published": "2026-03-01"}]
JSON_FEED = json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": ITEMS}).encode()


def read_memos(part, settings):
    with open_content(part.path) as (content, _):
        for position, memo in enumerate(content.read().decode().split("MEMO ")[1:], 1):
            key, _, text = memo.strip().partition("\n")
            yield position, {"id": key, "text": text}, memo


def is_memos(head):
    return head.text.startswith("MEMO ")


def estimate_memos(file):
    return estimate_count(file.path, file.size, b"MEMO ")


MEMO = Format(
    name="memo",
    title="a file of memos",
    suffixes=frozenset({".log"}),
    recognises=is_memos,
    read=read_memos,
    estimate=estimate_memos,
)
MEMOS = b"MEMO a\nThe ferry stopped.\nMEMO b\nMEMO c\nBuses ran instead.\n"


@pytest.fixture
def memo_format():
    FORMATS.append(MEMO)
    yield
    FORMATS.remove(MEMO)


def estimate(path):
    return estimate_records([InputFile(str(path), path.stat().st_size, named=True)])


@pytest.mark.parametrize("flags", [[], ["--input-format", "memo"]])
def test_a_new_format_is_one_record_and_one_row(memo_format, save, beamsum, tmp_path, flags):
    path = save(MEMOS, "in/monday.log")  # an extension that is skipped until a format claims it
    save(gzip.compress(b"MEMO d\nThe port reopened.\n"), "in/tuesday")
    out = OutputFolder(tmp_path / "out")
    result = beamsum("summarize", "--input", path.parent, "--output", out.path, "--language", "en", *flags)
    assert result.status == 0, result.stderr
    summaries = {row["group"]: row["summary"] for row in out.rows("summaries")}
    assert summaries == {"a": "The ferry stopped.", "c": "Buses ran instead.", "d": "The port reopened."}
    assert [(row["position"], row["reason"]) for row in out.rows("rejects")] == [(2, "empty_text")]
    assert estimate(path) == 3


def test_a_new_format_shows_in_the_messages(memo_format, save):
    with pytest.raises(ValueError, match=r"choose from arrow, avro, .* mbox, memo, parquet, .* xlsx"):
        ReadDocuments("news", input_format="mem")
    with pytest.raises(DataError, match="this is a file of memos, not JSON lines"):
        Reading(save(MEMOS), input_format="jsonl")


@pytest.mark.parametrize(
    ("data", "records"), [(CLEAN, 3), (gzip.compress(CLEAN), 3), (PARQUET, 3), (RSS, 1), (JSON_FEED, 1)]
)
def test_each_format_estimates_its_records(save, data, records):
    assert estimate(save(data, "news")) == records


MISGUESSED = {
    "export.xml": ("jsonl", b"Exported on Monday\n" + CLEAN, ["1", "2", "3"]),
    "export.parquet": ("jsonl", b"\n" + CLEAN, ["1", "2", "3"]),
    "server.log": ("jsonl", CLEAN, ["1", "2", "3"]),
    "about-feeds": ("jsonl", jsonl([{**RECORDS[0], "version": "https://jsonfeed.org/version/1"}]), ["1"]),
    "no-version.json": ("feed", json.dumps({"items": ITEMS}).encode(), ["a"]),
    "long-comment": ("feed", b"<!--" + b" " * 70_000 + b"-->" + RSS, ["a"]),
}


@pytest.mark.parametrize("name", MISGUESSED)
def test_a_named_format_is_read_where_the_guess_fails(save, tmp_path, name):
    input_format, data, ids = MISGUESSED[name]
    save(data, name)
    assert [document.id for document in Reading(tmp_path, input_format=input_format).documents] == ids
    try:
        guessed = Reading(tmp_path).documents
    except DataError:
        guessed = []
    assert guessed == []


def test_feed_names_both_kinds_and_a_readme_is_still_skipped(save, tmp_path):
    save(RSS, "one")
    save(JSON_FEED, "two")
    save(b"# Notes\n" + JSON_FEED, "README.md")
    reading = Reading(tmp_path, input_format="feed")
    assert [document.text for document in reading.documents] == ["The ferry stopped."] * 2
    [warning] = reading.tally.warnings
    assert warning.endswith("README.md: not a feed")


@pytest.mark.parametrize(
    ("input_format", "data", "problem"),
    [
        ("jsonl", PARQUET, "this is Parquet, not JSON lines"),
        ("jsonl", RSS, "this is a feed, not JSON lines"),
        ("parquet", CLEAN, "this is not Parquet"),
        ("parquet", JSON_FEED, "this is a feed, not Parquet"),
        ("feed", CLEAN, "this is not a feed"),
        ("feed", PARQUET, "this is Parquet, not a feed"),
    ],
)
def test_data_in_another_format_is_refused_and_never_skipped(save, input_format, data, problem):
    path = save(data, "part-0")
    for given in (path, path.parent):
        with pytest.raises(DataError, match=rf"part-0: {problem} \(--input-format is {input_format}\)"):
            Reading(given, input_format=input_format)


def test_the_exit_status_tells_a_wrong_name_from_a_wrong_file(save, beamsum, tmp_path):
    command = ("summarize", "--input", save(CLEAN), "--output", tmp_path / "out", "--input-format")
    result = beamsum(*command, "orc")
    assert result.status == 2 and "unknown input format 'orc'; choose from arrow, avro" in result.stderr
    result = beamsum(*command, "parquet")
    assert result.status == 1 and "news.jsonl: this is not Parquet" in result.stderr


def test_yaml_names_the_format(save, new_pipeline):
    path = save(b"\n" + CLEAN, "news.parquet")
    provider = {"ReadDocuments": "beamsum.transforms._yaml.read_documents"}
    spec = {
        "type": "ReadDocuments",
        "config": {"path": str(path), "input_format": "jsonl"},
    }
    providers = parse_providers(".", [{"type": "python", "config": {}, "transforms": provider}])
    with new_pipeline() as pipeline:
        documents = pipeline | YamlTransform(json.dumps(spec), providers=list(providers))
        expected = [replace(row, file=str(path), position=line) for line, row in enumerate(EXPECTED, 2)]
        assert_that(documents, equal_to(expected))


@pytest.mark.parametrize("variant", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_tar_is_refused_but_not_a_text_with_its_mark_in_the_same_place(save, variant):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=variant) as archive:
        archive.add(save(CLEAN), "news.jsonl")
    with pytest.raises(DataError, match="archive"):
        Reading(save(packed.getvalue(), "news.tar"))
    text = "x" * 234 + " mustard"
    data = jsonl([{"id": "a", "text": text}])
    assert data.index(b"ustar") == 257
    assert Reading(save(data)).documents == [Document("a", text)]

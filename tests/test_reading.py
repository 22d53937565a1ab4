"""Files and JSON lines as they really come. All texts are invented."""

import bz2
import gzip
import json
import os
import tracemalloc
from dataclasses import replace
from datetime import datetime

import pyarrow as pa
import pytest
import zstandard
from apache_beam import coders
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.error_handling import CollectingErrorHandler
from hypothesis import given, settings
from hypothesis import strategies as st
from reading_support import CLEAN, EXPECTED, RECORDS, Reading, jsonl, parquet, seeded

from beamsum.core.inputs import DataError
from beamsum.schemas import Reject
from beamsum.transforms.reading import ReadDocuments, read_queries
from beamsum.transforms.reading._find import find_inputs
from beamsum.transforms.reading.base import _lines


def zstd_with_long_window(data):
    """What `zstd --long=31` makes of a pipe."""
    parameters = zstandard.ZstdCompressionParameters(window_log=31)
    packer = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    packed = packer.compress(data) + packer.flush()
    assert zstandard.get_frame_parameters(packed).window_size == 1 << 31
    return packed


SAME_AS_CLEAN = {
    "bom.jsonl": b"\xef\xbb\xbf" + CLEAN,
    "joined-boms.jsonl": b"".join(b"\xef\xbb\xbf" + jsonl([record]) for record in RECORDS),
    "powershell.jsonl": jsonl(RECORDS, "\r\n").decode().encode("utf-16"),
    "big-endian.jsonl.gz": gzip.compress(f"\ufeff{CLEAN.decode()}".encode("utf-16-be")),
    "crlf.jsonl": jsonl(RECORDS, "\r\n"),
    "cr.jsonl": jsonl(RECORDS, "\r"),
    "blank-lines.jsonl": b"\n \n" + jsonl(RECORDS, " \n\t\n"),
    "no-final-newline.jsonl": CLEAN.rstrip(),
    "key-order.jsonl": jsonl(dict(reversed(record.items())) for record in RECORDS),
    "extra-keys.jsonl": jsonl(
        {**r, "items": [], "query": "x", "sentences": 2, "language": "xx"} for r in RECORDS
    ),
    "numbers.jsonl": jsonl({**r, "id": int(r["id"]), "group": float(r["group"])} for r in RECORDS),
    "letter-case.jsonl": jsonl({key.title(): value for key, value in r.items()} for r in RECORDS),
    "padded.jsonl": jsonl({**r, "id": f" {r['id']}", "group": f"{r['group']}  "} for r in RECORDS),
    "nan-for-null.jsonl": CLEAN.replace(b"null", b"NaN"),
    "NEWS.JSONL.GZ": gzip.compress(CLEAN),
    "members.jsonl.gz": gzip.compress(CLEAN[:50]) + gzip.compress(CLEAN[50:]),
    "zero-padded.jsonl.gz": gzip.compress(CLEAN[:50]) + bytes(9) + gzip.compress(CLEAN[50:]) + bytes(20_000),
    "long-window.jsonl.zst": zstd_with_long_window(CLEAN),
    "skippable-frame.jsonl.zst": b"\x50\x2a\x4d\x18\2\0\0\0ab" + zstandard.compress(CLEAN),
    "unpacked.jsonl.gz": CLEAN,
    "news.jsonl.bz2": bz2.compress(CLEAN),
    "news.jsonl.zst": zstandard.compress(CLEAN[:50]) + zstandard.compress(CLEAN[50:]),
    "part-00000": CLEAN,
    "my news [1]/новости [2] *.json": CLEAN,
    "NEWS.PARQUET": parquet(pa.Table.from_pylist(RECORDS)),
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_the_same_result_as_a_clean_file(save, name):
    path = save(SAME_AS_CLEAN[name], name)
    for given_path in (path, path.parent, path.parent / "*"):
        reading = Reading(given_path)
        assert (reading.documents, reading.rejects, reading.tally.warnings) == (EXPECTED, [], [])


def test_a_folder_as_spark_leaves_it(save, tmp_path):
    save(jsonl(RECORDS[:1]), "day=1/part-0.json")
    save(jsonl(RECORDS[1:]), "day=2/part-0.json")
    for name in ("_SUCCESS", ".DS_Store", "day=1/.part-0.json.crc", "_temporary/0/part-1.json"):
        save(b"\0\1", name)
    save(b"", "day=2/part-1.json")
    save(b"# Notes\n", "README.md")
    for path in (tmp_path, tmp_path / "*", tmp_path / "**"):
        reading = Reading(path)
        assert reading.documents == EXPECTED
        assert len(reading.tally.warnings) == 1 and "README.md" in reading.tally.warnings[0]


@pytest.mark.parametrize("pack", [jsonl, lambda records: parquet(pa.Table.from_pylist(records))])
def test_partition_folders_give_the_fields_that_records_lack(save, tmp_path, pack):
    save(pack([{"text": "One.", "Source": "Post"}]), "desk=port%2Fsea/source=x/published=2026-03-01/part-0")
    save(pack([{"text": "Two."}]), "desk=__HIVE_DEFAULT_PARTITION__/part-0")
    reading = Reading(tmp_path, group_field="desk")
    [document] = reading.documents
    assert (document.group, document.source, document.published) == (
        "port/sea",
        "Post",
        "2026-03-01T00:00:00Z",
    )
    assert [reject.reason for reject in reading.rejects] == ["no_group"]


def test_patterns(save, tmp_path, monkeypatch):
    paths = [save(CLEAN, name) for name in ("a1.jsonl", "a2.jsonl", "_raw/b.jsonl")]
    monkeypatch.chdir(tmp_path)

    def found(*patterns):
        return [file.path for file in find_inputs(list(patterns), False).files]

    assert found("*.jsonl") == found("a[12].jsonl") == found(".", "a1.jsonl") == list(map(str, paths[:2]))
    assert found("_raw/*.jsonl") == found("_raw") == found(f"file://{paths[2]}") == [str(paths[2])]


UNUSABLE = {
    "array-by-line.jsonl": (b"[\n" + b",\n".join(CLEAN.splitlines()) + b"\n]\n", "JSON array"),
    "pretty.json": (json.dumps(RECORDS[0], indent=2).encode(), "many lines"),
    "csv.jsonl": (b"id;text\r\n1;The ferry stopped.\r\n", "CSV"),
    "dotted.jsonl": (b'\xef\xbb\xbf,"id","body.text"\r\n0,"1","One."\r\n', "CSV"),
    "nothing.jsonl.gz": (b"", "truncated"),
    "cut.jsonl.gz": (gzip.compress(CLEAN)[:-5], "truncated or damaged gzip"),
    "cut.jsonl.bz2": (bz2.compress(CLEAN)[:-5], "truncated or damaged bz2"),
    "cut.jsonl.zst": (zstandard.compress(CLEAN)[:-5], "truncated or damaged zstd"),
    "cut.parquet": (SAME_AS_CLEAN["NEWS.PARQUET"][:-20], "truncated or damaged Parquet"),
    "body.parquet": (
        parquet(pa.table({"body": ["x"], "key": [1]})),
        "no text field 'text'; the fields are: body, key",
    ),
    "utf16le.jsonl": (CLEAN.decode().encode("utf-16-le"), "not UTF-8.*--encoding"),
    "news.zip": (b"PK\x03\x04", "archive"),
    "empty.jsonl": (b"\n\n", "--allow-empty"),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_an_unusable_file_is_named_with_the_cause(save, name):
    data, cause = UNUSABLE[name]
    with pytest.raises(DataError, match=f"{name}.*{cause}"):
        Reading(save(data, name))


def test_paths_that_give_nothing(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in (("no.jsonl", "nothing matches"), ("*.jsonl", "nothing matches"), ("pipe", "pipe or")):
        with pytest.raises(DataError, match=cause):
            Reading(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "utf-16-be", "gb18030", "UTF8", "utf-8-sig"])
def test_a_named_encoding(save, encoding):
    assert Reading(save(CLEAN.decode().encode(encoding)), encoding=encoding).documents == EXPECTED


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_bad_records_are_placed_and_the_rest_goes_on(save, pack):
    lines = [
        b"[" * 100_000,
        b'{"id": "a", "text": "Half a pair \\ud83d and a \\u0000 and a raw \0."}',
        b"",
        b'{"id": "b", "text": "Broken',
        b'{"id": "c", "text": null}',
        b"42",
        b'{"id": "d", "body": "Elsewhere."}',
        b'{"id": 123456789012345678901234567890, "text": "A long id."}',
        b'{"id": "e", "text": "Cut within a letter: \xc3',
    ]
    reading = Reading(save(pack(b"\n".join(lines))))
    assert [(document.position, document.id, document.text) for document in reading.placed] == [
        (2, "a", "Half a pair \ufffd and a \0 and a raw \0."),
        (8, "123456789012345678901234567890", "A long id."),
    ]
    assert [(reject.position, reject.id, reject.reason) for reject in reading.rejects] == [
        (1, None, "too_deep"),
        (4, None, "invalid_json"),
        (5, "c", "empty_text"),
        (6, None, "wrong_type"),
        (7, "d", "no_text_field"),
        (9, None, "invalid_json"),
    ]
    assert reading.rejects[4].record == lines[6].decode()
    assert reading.rejects[4].message.endswith("the fields are: body, id")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_surrogate_written_as_bytes_does_not_cost_the_article(save, pack):
    [document] = Reading(save(pack(b'{"text": "Half \xed\xa0\xbd a pair."}\n'))).documents
    assert document.text == "Half \ufffd a pair."


def test_html_becomes_text_on_request_and_is_reported_otherwise(save):
    path = save(jsonl([{"text": "<p>Fish &amp; chips.</p><p>Sold.</p>"}, {"text": "<img src=a.png>"}]))
    reading = Reading(path, html=True)
    assert [document.text for document in reading.documents] == ["Fish & chips.\n\nSold."]
    assert ([reject.reason for reject in reading.rejects], reading.tally.warnings) == (["empty_text"], [])
    [warning] = Reading(path).tally.warnings
    assert "--html" in warning and "news.jsonl:1" in warning


@settings(seeded, max_examples=300)
@given(
    st.sampled_from(sorted(SAME_AS_CLEAN)), st.lists(st.tuples(st.integers(0, 999), st.binary()), max_size=3)
)
def test_any_damage_gives_documents_rejects_or_one_line(save, name, changes):
    data = bytearray(SAME_AS_CLEAN[name])
    for place, replacement in changes:
        start = place * len(data) // 1000
        data[start : start + len(replacement)] = replacement
    try:
        reading = Reading(save(data, name))  # which checks that the counts add up
    except DataError as error:
        assert name in str(error) and "\n" not in str(error)
        return
    for row in (*reading.placed, *reading.rejects):
        coder = coders.registry.get_coder(type(row))
        assert coder.decode(coder.encode(row)) == row


@pytest.mark.parametrize("pack", [bytes, zstandard.compress, gzip.compress])
def test_a_huge_line_is_rejected_without_being_held(save, pack):
    path = save(pack(b'{"text": "' + b"a" * 40_000_000 + b'"}\n' + CLEAN))
    tracemalloc.start()
    reading = Reading(path, max_record_bytes=100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert reading.documents == EXPECTED
    assert [(reject.position, reject.reason) for reject in reading.rejects] == [(1, "too_large")]
    assert peak < 8_000_000


def test_the_record_limit_is_exact_and_ignores_the_line_ending(save):
    line = b'{"text": "Twenty bytes and more."}'
    path = save(line + b"\r\n" + line + b" \n")
    assert [reject.position for reject in Reading(path, max_record_bytes=len(line)).rejects] == [2]
    path = save(parquet(pa.table({"text": ["éé", "ééé"]})), "news.parquet")
    assert [reject.position for reject in Reading(path, max_record_bytes=5).rejects] == [2]


@pytest.mark.parametrize(
    ("date", "night", "is_kept"),
    [
        ("2962-03-01", 2020, True),
        ("1969-12-31T19:00", 2020, True),
        ("0020-03-01", 2020, True),
        ("2024-03-01", 2020, False),  # an archive has true dates after the night that is run again
        ("1912-04-15", 2020, False),
        ("1900-01-01", 1912, False),
        ("2500-04-01", 2500, False),  # the night is itself ahead of the clock
        ("2962-03-01", 2500, True),
    ],
)
def test_a_date_that_cannot_be_right_is_none_under_since_and_until(save, date, night, is_kept):
    path = save(jsonl([{"text": "The ferry stopped.", "published": date}]))
    reading = Reading(path, since=f"{night}-03-01", until=f"{night}-03-02")
    assert [each.published for each in reading.documents] == [None] * is_kept
    assert ["cannot be right" in warning for warning in reading.tally.warnings] == [True] * is_kept


def test_since_and_until_are_half_open_and_keep_the_undated(save):
    path = save(CLEAN + jsonl([{"id": "4", "text": "When?", "published": "01/02/2026"}]))
    reading = Reading(path, since="2026-03-01T09:00+01:00", until=datetime(2026, 3, 2, 8))
    assert [document.id for document in reading.documents] == ["1", "3", "4"]
    assert reading.tally.counts == {"read": 4, "filtered": 1, "unreadable_dates": 1}
    assert 'news.jsonl:4: published is "01/02/2026"' in reading.tally.warnings[0]


def test_a_field_that_no_record_has_is_reported(save):
    reading = Reading(save(CLEAN), title_field="headlin", keep=["title", "score"])
    assert reading.tally.warnings == ["no record has the field 'headlin'", "no record has the field 'score'"]


@seeded
@given(
    texts=st.lists(st.none() | st.text().map("x".__add__), max_size=80),
    part_size=st.integers(1, 200),
    ending=st.sampled_from(["\n", "\r\n"]),
    packed=st.booleans(),
)
def test_any_split_gives_each_line_once_with_its_number(save, monkeypatch, texts, part_size, ending, packed):
    monkeypatch.setattr(_lines, "SMALLEST_PART", part_size)
    monkeypatch.setattr(_lines, "_LINES_PER_TURN", 2)
    texts = [*texts, "The last line has no ending."]
    data = ending.join(
        "" if text is None else json.dumps({"text": text}, ensure_ascii=False) for text in texts
    )
    reading = Reading(save(gzip.compress(data.encode()) if packed else data.encode()), workers=3)
    expected = [(number, text) for number, text in enumerate(texts, 1) if text is not None]
    assert sorted((document.position, document.text) for document in reading.placed) == expected
    assert packed or len(reading.parts) > 1 or len(data.encode()) <= part_size


@seeded
@given(st.sampled_from([gzip.compress, bz2.compress, zstandard.compress]), st.data())
def test_a_compressed_file_cut_anywhere_is_never_taken_for_whole(save, pack, data):
    first, second = pack(CLEAN), pack(CLEAN)
    cut = data.draw(st.integers(1, len(first + second) - 1).filter(lambda cut: cut != len(first)))
    with pytest.raises(DataError):
        Reading(save((first + second)[:cut], "news.jsonl.gz"))


def test_queries(save):
    rows = [{"Group": 7, "query": "ferry", "summaries": []}, {"group": "8"}]
    assert read_queries(save(gzip.compress(jsonl(rows)), "q.jsonl.gz")) == {"7": "ferry"}
    assert read_queries(save(jsonl(rows).decode().encode("utf-16"), "q.jsonl")) == {"7": "ferry"}
    for rows, cause in (
        ([{"group": 7, "query": "a"}, {"group": "7", "query": "b"}], "q.jsonl:2: group '7' already"),
        ([{"topic": 7, "query": "a"}], "q.jsonl:1: the query has no 'group'"),
        ([{"group": 7, "question": "a"}], "the fields are: group, question"),
    ):
        with pytest.raises(DataError, match=cause):
            read_queries(save(jsonl(rows), "q.jsonl"))


def test_the_transform_numbers_lines_across_parts_and_counts(save, new_pipeline, monkeypatch):
    monkeypatch.setattr(_lines, "SMALLEST_PART", 50)
    path = save(CLEAN + b"broken\n")
    queries = save(jsonl([{"group": 7, "query": "ferry"}]), "q.jsonl")
    with new_pipeline() as pipeline:
        with CollectingErrorHandler() as errors:
            documents = pipeline | ReadDocuments(
                path, group_field="group", queries=queries, error_handler=errors
            )
        expected = [
            replace(document, file=str(path), position=line, query="ferry" if line < 3 else None)
            for line, document in enumerate(EXPECTED, 1)
        ]
        assert_that(documents, equal_to(expected))
        reject = Reject(
            str(path), 4, None, "invalid_json", "broken JSON at column 1: Expecting value", "broken"
        )
        assert_that(errors.output(), equal_to([reject]), label="Rejects")
    counters = {c.key.metric.name: c.committed for c in pipeline.result.metrics().query()["counters"]}
    assert (counters["read"], counters["rejected"]) == (4, 1)


def test_without_a_handler_a_bad_record_fails_the_pipeline(save, new_pipeline):
    with pytest.raises(ValueError, match=r"invalid_json .*position 4"), new_pipeline() as pipeline:
        _ = pipeline | ReadDocuments(save(CLEAN + b"broken\n"))


def test_the_time_of_an_update_is_read_and_only_a_named_field_warns(tmp_path):
    path = tmp_path / "news.jsonl"
    values = ["1 March 2026 09:00 +0100", True, "by the night desk"]
    path.write_bytes(jsonl({"text": "Buses ran.", "updated": value, "edit": value} for value in values))
    unasked, asked = Reading(path), Reading(path, updated_field="edit")
    for reading in (unasked, asked):
        assert [document.updated for document in reading.documents] == ["2026-03-01T08:00:00Z", None, None]
    assert unasked.tally.warnings == []
    assert "times of update were ambiguous or unreadable, and were left out: 2" in asked.tally.warnings[0]

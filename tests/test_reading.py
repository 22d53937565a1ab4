"""Input as it really comes. All texts are invented.

Most tests plan and read the parts directly, as the transform's steps do, to spare a pipeline's start-up.
"""

import bz2
import gzip
import json
import os
import tracemalloc
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.error_handling import CollectingErrorHandler
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from beamsum.core.records import DataError
from beamsum.schemas import Document, Reject
from beamsum.transforms._tally import Tally, merge_tallies
from beamsum.transforms.reading import ReadDocuments, _jsonl, _parquet
from beamsum.transforms.reading._documents import close_tally, read_part
from beamsum.transforms.reading._find import find_inputs
from beamsum.transforms.reading._queries import read_queries
from beamsum.transforms.reading._read_documents import plan_parts

seeded = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
RECORDS = [
    {
        "id": "1",
        "group": "7",
        "title": "Café",
        "text": "The café reopened.",
        "published": "2026-03-01T08:00:00Z",
    },
    {"id": "2", "group": "7", "title": "Паром", "text": "Паром стоит.", "published": "2026-03-02T08:00:00Z"},
    {"id": "3", "group": "8", "title": None, "text": "Buses ran instead.", "published": None},
]
EXPECTED = [Document(**record) for record in RECORDS]


def jsonl(records, ending="\n"):
    return "".join(json.dumps(record, ensure_ascii=False) + ending for record in records).encode()


CLEAN = jsonl(RECORDS)


class Reading:
    def __init__(self, path, workers=1, **arguments):
        settings = ReadDocuments(path, **arguments)._settings
        self.parts = []
        for file in find_inputs([str(path)], False).files:
            planned = plan_parts(file, settings, workers)
            self.parts += _jsonl.number_lines((part, _jsonl.count_lines(part)) for part in planned)
        results = [result for part in self.parts for result in read_part(part, settings, {})]
        self.placed = [result for result in results if isinstance(result, Document)]
        self.documents = [replace(document, file=None, position=None) for document in self.placed]
        self.rejects = [result for result in results if isinstance(result, Reject)]
        tally = merge_tallies(result for result in results if isinstance(result, Tally))
        self.tally = close_tally(tally, settings, [str(path)], False, [])
        assert (
            self.tally.counts["read"] == len(self.placed) + len(self.rejects) + self.tally.counts["filtered"]
        )


@pytest.fixture
def save(tmp_path):
    def write(data, name="news.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    return write


def parquet(table, **options):
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, **options)
    return sink.getvalue().to_pybytes()


SAME_AS_CLEAN = {
    "bom.jsonl": b"\xef\xbb\xbf" + CLEAN,
    "joined-boms.jsonl": b"".join(b"\xef\xbb\xbf" + jsonl([record]) for record in RECORDS),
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


def test_patterns(save, tmp_path, monkeypatch):
    paths = [save(CLEAN, name) for name in ("a1.jsonl", "a2.jsonl", "_raw/b.jsonl")]
    monkeypatch.chdir(tmp_path)

    def found(*patterns):
        return [file.path for file in find_inputs(list(patterns), False).files]

    assert found("*.jsonl") == found("a[12].jsonl") == found(".", "a1.jsonl") == list(map(str, paths[:2]))
    assert found("_raw/*.jsonl") == found("_raw") == found(f"file://{paths[2]}") == [str(paths[2])]


UNUSABLE = {
    "array.json": (json.dumps(RECORDS).encode(), "JSON array"),
    "array-pretty.json": (json.dumps(RECORDS, indent=2).encode(), "JSON array"),
    "array-by-line.jsonl": (b"[\n" + b",\n".join(CLEAN.splitlines()) + b"\n]\n", "JSON array"),
    "pretty.json": (json.dumps(RECORDS[0], indent=2).encode(), "many lines"),
    "news.csv": (b"id,text\n1,The ferry stopped.\n", "CSV"),
    "csv.jsonl": (b"id;text\r\n1;The ferry stopped.\r\n", "CSV"),
    "cut.jsonl.gz": (gzip.compress(CLEAN)[:-5], "truncated or damaged gzip"),
    "cut.jsonl.bz2": (bz2.compress(CLEAN)[:-5], "truncated or damaged bz2"),
    "cut.jsonl.zst": (zstandard.compress(CLEAN)[:-5], "truncated or damaged zstd"),
    "cut.parquet": (SAME_AS_CLEAN["NEWS.PARQUET"][:-20], "truncated or damaged Parquet"),
    "body.parquet": (
        parquet(pa.table({"body": ["x"], "key": [1]})),
        "no text field 'text'; the fields are: body, key",
    ),
    "utf16.jsonl": (CLEAN.decode().encode("utf-16"), "not UTF-8.*--encoding"),
    "utf16le.jsonl": (CLEAN.decode().encode("utf-16-le"), "not UTF-8.*--encoding"),
    "latin.jsonl": (CLEAN + '{"text": "café"}\n'.encode("cp1252"), ":4: the text is not UTF-8"),
    "latin.jsonl.gz": (
        gzip.compress(CLEAN + '{"text": "café"}\n'.encode("cp1252")),
        ":4: the text is not UTF-8",
    ),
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


@pytest.mark.parametrize("pack", [bytes, zstandard.compress])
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


def test_since_and_until_are_half_open_and_keep_the_undated(save):
    path = save(CLEAN + jsonl([{"id": "4", "text": "When?", "published": "01/02/2026"}]))
    reading = Reading(path, since="2026-03-01T09:00+01:00", until=datetime(2026, 3, 2, 8))
    assert [document.id for document in reading.documents] == ["1", "3", "4"]
    assert reading.tally.counts == {"read": 4, "filtered": 1, "unreadable_dates": 1}
    assert 'news.jsonl:4: published is "01/02/2026"' in reading.tally.warnings[0]


def test_a_field_that_no_record_has_is_reported(save):
    reading = Reading(save(CLEAN), title_field="headlin", keep=["title", "score"])
    assert reading.tally.warnings == ["no record has the field 'headlin'", "no record has the field 'score'"]


def test_parquet_types_and_only_the_needed_columns(save, monkeypatch):
    table = pa.table(
        {
            "ID": pa.array([Decimal(1), Decimal(2)], pa.decimal128(10, 0)),
            "body": pa.array([{"text": "One.", "html": "<p>"}, {"text": None, "html": ""}]),
            "title": pa.array(["A", "B"], pa.large_string()),
            "source": pa.array(["Post", "Post"]).dictionary_encode(),
            "published": pa.array([1772721000123456789] * 2, pa.timestamp("ns", "Asia/Tokyo")),
            "tags": pa.array([[("desk", "port")], []], pa.map_(pa.string(), pa.string())),
            "image": [b"\xff", b"\xfe"],
        }
    )
    reading = Reading(
        save(parquet(table), "a.parquet"), text_field="Body.Text", keep=["tags.desk", "published"]
    )
    kept = {"tags.desk": "port", "published": datetime(2026, 3, 5, 14, 30, 0, 123456, UTC)}
    assert reading.documents == [
        Document("1", "One.", "A", published="2026-03-05T14:30:00Z", source="Post", fields=kept)
    ]
    [reject] = reading.rejects
    assert (reject.position, reject.id, reject.reason) == (2, "2", "empty_text")
    assert json.loads(reject.record)["body"] == {"text": None} and "image" not in reject.record


@pytest.mark.parametrize(("time", "zone"), [(2**62, None), (0, "Nowhere/Land")])
def test_parquet_values_that_python_cannot_hold_cost_only_themselves(save, time, zone):
    texts = pa.array([b"One.", b"\xff"]).view(pa.string())
    table = pa.table({"text": texts, "published": pa.array([time, 0], pa.timestamp("us", zone))})
    reading = Reading(save(parquet(table), "a.parquet"))
    assert [(document.text, document.published) for document in reading.documents] == [("One.", None)]
    assert [reject.reason for reject in reading.rejects] == ["wrong_type"]
    assert reading.tally.counts["unreadable_dates"] == 1


@seeded
@given(rows=st.integers(1, 60), per_group=st.integers(1, 60))
def test_parquet_parts_give_each_row_once_with_its_number(save, monkeypatch, rows, per_group):
    monkeypatch.setattr(_parquet, "ROWS_PER_PART", 3)
    monkeypatch.setattr(_parquet, "_BATCH_ROWS", 4)
    table = pa.table({"id": range(1, rows + 1), "text": ["Text."] * rows})
    reading = Reading(save(parquet(table, row_group_size=per_group), "a.parquet"))
    assert [(int(d.id), d.position) for d in reading.placed] == [(row, row) for row in range(1, rows + 1)]
    assert len(reading.parts) > 1 or rows <= 3


@seeded
@given(
    texts=st.lists(st.none() | st.text().map("x".__add__), max_size=80),
    part_size=st.integers(1, 200),
    ending=st.sampled_from(["\n", "\r\n"]),
    packed=st.booleans(),
)
def test_any_split_gives_each_line_once_with_its_number(save, monkeypatch, texts, part_size, ending, packed):
    monkeypatch.setattr(_jsonl, "SMALLEST_PART", part_size)
    monkeypatch.setattr(_jsonl, "_LINES_PER_TURN", 2)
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


RSS = """<?xml version="1.0" encoding="windows-1252"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Port Post</title>
<item><guid>a</guid><title>Café &amp; ferry</title><link>https://post.example/a</link>
<pubDate>Thu, 05 Mar 2026 09:30:00 EST</pubDate><description>A teaser.</description>
<content:encoded><![CDATA[<p>The <b>café</b> reopened.</p>
<script>x()</script><p>Fish &amp; chips<br>sold.</p>]]></content:encoded>
<card><image>a.png</image></card><author><name>A. Writer</name><title>Port reporter</title></author></item>
<item><title>Only a headline</title><link>https://post.example/b</link></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Port Post</title>
<entry><id>a</id><title type="html">Café &amp;amp; ferry</title><link href="https://post.example/a"/>
<updated>2026-03-09T00:00:00Z</updated><published>2026-03-05T15:30:00+01:00</published>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>The café reopened.</p>
<p>Fish &amp; chips<br/>sold.</p></div></content></entry>
<entry><title>Only a headline</title><link href="https://post.example/b"/></entry></feed>"""
JSON_FEED = {
    "title": "Port Post",
    "feed_url": "https://post.example/feed",
    "items": [
        {
            "id": "a",
            "title": "Café & ferry",
            "url": "https://post.example/a",
            "date_published": "2026-03-05T14:30:00Z",
            "content_html": "<p>The café reopened.</p><p>Fish &amp; chips<br>sold.</p>",
        },
        {"title": "Only a headline", "url": "https://post.example/b"},
    ],
    "version": "https://jsonfeed.org/version/1.1",
}
FEEDS = {
    "post.rss": RSS.encode("cp1252"),
    "post.xml": RSS.replace("windows-1252", "utf-16").encode("utf-16"),
    "post": ATOM.encode(),
    "post.json": json.dumps(JSON_FEED).encode(),
    "pretty.json": b"\xef\xbb\xbf" + json.dumps(JSON_FEED, indent=1).encode(),
}


@pytest.mark.parametrize("name", FEEDS)
def test_feeds_become_text_whatever_the_field_flags(save, name):
    text = "The café reopened.\n\nFish & chips\nsold."
    a, b = "https://post.example/a", "https://post.example/b"
    for pack in (bytes, gzip.compress):
        assert Reading(save(pack(FEEDS[name]), name), text_field="maintext").documents == [
            Document("a", text, "Café & ferry", published="2026-03-05T14:30:00Z", url=a, source="Port Post"),
            Document(b, "Only a headline", "Only a headline", url=b, source="Port Post"),
        ]


@pytest.mark.parametrize("name", FEEDS)
def test_a_truncated_feed_is_one_reject(save, name):
    reading = Reading(save(FEEDS[name][:-90], name))
    assert (reading.documents, [reject.reason for reject in reading.rejects]) == ([], ["bad_feed"])


def test_a_malformed_feed_is_read_and_an_error_page_is_not(save):
    assert len(Reading(save(RSS.replace("A teaser", "R&D&nbsp;").encode("cp1252"), "a.rss")).documents) == 2
    for name in ("b.rss", "b.xml", "b.json"):
        assert [reject.reason for reject in Reading(save(b"<html>502</html>", name)).rejects] == ["bad_feed"]


def test_nested_lists_give_paragraphs_without_indents(save):
    feed = {**JSON_FEED, "items": [{"content_html": "<UL><li>Item" * 1000}]}
    [document] = Reading(save(json.dumps(feed).encode(), "a.json")).documents
    assert document.text == "\n\n".join(["Item"] * 1000)


def test_a_feed_cannot_pull_in_a_local_file(save):
    private = save(b"not for the feed", "private.txt")
    doctype = f'<!DOCTYPE feed [<!ENTITY x SYSTEM "{private.as_uri()}">]>\n'
    reading = Reading(save((doctype + ATOM.replace("reopened", "&x;")).encode(), "a.atom"))
    assert len(reading.documents) == 2 and "not for the feed" not in str(reading.documents)


def test_queries(save):
    rows = [{"Group": 7, "query": "ferry", "summaries": []}, {"group": "8"}]
    assert read_queries(save(gzip.compress(jsonl(rows)), "q.jsonl.gz")) == {"7": "ferry"}
    for rows, cause in (
        ([{"group": 7, "query": "a"}, {"group": "7", "query": "b"}], "q.jsonl:2: group '7' already"),
        ([{"topic": 7, "query": "a"}], "q.jsonl:1: the query has no 'group'"),
        ([{"group": 7, "question": "a"}], "the fields are: group, question"),
    ):
        with pytest.raises(DataError, match=cause):
            read_queries(save(jsonl(rows), "q.jsonl"))


def test_the_transform_numbers_lines_across_parts_and_counts(save, new_pipeline, monkeypatch):
    monkeypatch.setattr(_jsonl, "SMALLEST_PART", 50)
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

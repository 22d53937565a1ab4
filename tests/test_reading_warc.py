"""WARC files as input. All texts are invented."""

import base64
import gzip
import hashlib
import io
import tracemalloc
import zlib

import brotli
import pytest
import zstandard
from reading_support import CLEAN, EXPECTED, Reading
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter
from web_support import BODY, HEADLINE, TEXT, page

from beamsum.core.inputs import DataError
from beamsum.transforms.plumbing import RejectLog
from beamsum.transforms.writing import OutputFolder

URL = "https://post.example/ferry"
PAGE = page().encode()
ZIPPED = gzip.compress(PAGE)


def response(body=PAGE, *headers, status="200 OK", media="text/html; charset=utf-8"):
    lines = [f"HTTP/1.1 {status}", *([f"Content-Type: {media}"] if media else []), *headers]
    return "\r\n".join(lines).encode() + b"\r\n\r\n" + body


def record(block=None, *headers, url=URL, kind="response"):
    """A record as wget writes it, with the address in brackets."""
    block = response() if block is None else block
    lines = ["WARC/1.0", f"WARC-Type: {kind}", f"WARC-Target-URI: <{url}>", *headers]
    return "\r\n".join([*lines, f"Content-Length: {len(block)}"]).encode() + b"\r\n\r\n" + block + b"\r\n\r\n"


def checksum(block):
    return f"WARC-Block-Digest: sha1:{base64.b32encode(hashlib.sha1(block).digest()).decode()}"


def chunked(body, trailer=b""):
    pieces = (body[start : start + 100] for start in range(0, len(body), 100))
    return b"".join(b"%x\r\n%s\r\n" % (len(each), each) for each in pieces) + b"0\r\n" + trailer + b"\r\n"


def night(path, **arguments):
    return Reading(path, error_handler=RejectLog(), **arguments)


THREE = [record(url=f"{URL}/{number}") for number in range(3)]
PACKINGS = {
    "plain": b"".join,
    "gzip by record": lambda records: b"".join(map(gzip.compress, records)),
    "gzip as a whole": lambda records: gzip.compress(b"".join(records), compresslevel=0),
}


def test_a_crawl_that_warcio_wrote_is_summarized(beamsum, tmp_path):
    with (tmp_path / "crawl.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        writer.write_record(writer.create_warcinfo_record("crawl.warc.gz", {"software": "a test"}))
        headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
        body = {"payload": io.BytesIO(PAGE), "length": len(PAGE), "http_headers": headers}
        writer.write_record(writer.create_warc_record(URL, "response", **body))
    out = OutputFolder(tmp_path / "out")
    result = beamsum("summarize", "--input", file.name, "--output", out.path, "--keep-text")
    assert result.status == 0 and "1 read, 1 used" in result.stderr
    [[source]] = [row["documents"] for row in out.rows("summaries")]
    found = [source[name] for name in ("id", "url", "source", "title", "text")]
    assert found == [URL, URL, "post.example", HEADLINE, TEXT]


@pytest.mark.parametrize("packing", PACKINGS)
def test_only_successful_responses_with_a_page_are_articles(save, packing):
    others = [
        record(b"software: a test", kind="warcinfo"),
        record(b"GET /ferry HTTP/1.1\r\n\r\n", kind="request"),
        record(kind="revisit"),
        record(b"", kind="metadata"),
        record(b""),
        record(b"20260302\npost.example. 300 IN A 192.0.2.1", url="dns:post.example"),
        *(record(response(status=status)) for status in ("301 Moved", "404 Not Found", "503")),
        record(response(media="text/plain")),
        record(response(b"\x89PNG" + THREE[0], media="image/png")),
        record(response(b"User-agent: *", media=None)),
    ]
    reading = Reading(save(PACKINGS[packing]([THREE[0], *others, THREE[1]]), "crawl"))
    assert [(each.position, each.url) for each in reading.placed] == [(1, f"{URL}/0"), (14, f"{URL}/1")]
    assert (reading.rejects, reading.tally.warnings) == ([], [])


def test_an_archive_with_no_page_says_so(save, tmp_path):
    save(record(response(status="403 Forbidden")), "crawl.warc")
    save(CLEAN)
    [warning] = Reading(tmp_path).tally.warnings
    assert "crawl.warc" in warning and "no successful response" in warning


CHUNKED, GZIP = "Transfer-Encoding: chunked", "Content-Encoding: gzip"
SERVED = {
    "gzip": response(ZIPPED, GZIP, f"Content-Length: {len(ZIPPED)}"),
    "deflate": response(zlib.compress(PAGE), "Content-Encoding: deflate"),
    "bare deflate": response(zlib.compress(PAGE, wbits=-15), "Content-Encoding: deflate"),
    "brotli": response(brotli.compress(PAGE), "content-encoding: BR"),
    "zstd": response(zstandard.compress(PAGE), "Content-Encoding: zstd"),
    "chunks": response(chunked(PAGE, b"Expires: 0\r\n"), CHUNKED),
    "gzip in chunks": response(chunked(ZIPPED), CHUNKED, GZIP),
    "stored decoded": response(PAGE, CHUNKED, GZIP, "Content-Length: 99999"),
    "no type": response(ZIPPED, GZIP, media=None),
    "xhtml": response(media="application/xhtml+xml"),
    "the header's charset": response(
        page('<meta charset="utf-8">').encode("mac-roman"), media="TEXT/HTML; charset=macintosh"
    ),
    "the page's charset": response(page('<meta charset="macintosh">').encode("mac-roman"), media="text/html"),
    "HTTP/2": response().replace(b"HTTP/1.1 200 OK", b"HTTP/2 200"),
}


@pytest.mark.parametrize("way", SERVED)
def test_a_page_is_the_same_however_it_was_served(save, way):
    reading = Reading(save(record(SERVED[way], checksum(SERVED[way])), "crawl.warc"))
    assert [each.text for each in reading.documents] == [TEXT]


@pytest.mark.parametrize("digest", ["blake9:AAAA", "sha1:A", "none"])
def test_a_checksum_of_an_unknown_kind_is_no_fault(save, digest):
    assert len(Reading(save(record(None, f"WARC-Block-Digest: {digest}"), "crawl.warc")).documents) == 1


BAD_PAGES = [
    ("empty_text", "no main text", record(response(b"<html><nav>Home</nav></html>"))),
    ("wrong_type", "binary", record(response(b"%PDF-1.7"))),
    ("bad_page", "WARC-Truncated: length", record(None, "WARC-Truncated: length")),
    ("bad_page", "several records", record(None, "WARC-Segment-Number: 1")),
    ("bad_page", "checksum", record(None, checksum(response())).replace(b"140", b"740")),
    ("bad_page", "checksum", record(None, checksum(response())).replace(b"200 OK", b"300 OK")),
    ("bad_page", "HTTP 206", record(response(status="206 Partial Content"))),
    ("bad_page", "cut short", record(response(PAGE[:-300], f"Content-Length: {len(PAGE)}"))),
    ("bad_page", "gzip data is truncated", record(response(ZIPPED[:-100], GZIP))),
    ("bad_page", "chunked data is truncated", record(response(chunked(PAGE)[:-300], CHUNKED))),
    ("bad_page", "br data is truncated or damaged", record(response(ZIPPED, "Content-Encoding: br"))),
    ("bad_page", "unknown encoding, 'sdch'", record(response(ZIPPED, "Content-Encoding: sdch"))),
    ("too_large", "--max-record-bytes", record(response(PAGE + b" " * 10_000))),
    ("too_large", "--max-record-bytes", record(response(chunked(PAGE + b" " * 400_000), CHUNKED))),
]


@pytest.mark.parametrize(("reason", "cause", "bad"), BAD_PAGES, ids=[cause for _, cause, _ in BAD_PAGES])
def test_a_bad_page_is_a_reject_that_names_it_and_the_cause(save, reason, cause, bad):
    reading = Reading(save(THREE[0] + bad + THREE[2], "crawl.warc"), max_record_bytes=10_000)
    [reject] = reading.rejects
    assert (reject.position, reject.id, reject.reason) == (2, URL, reason) and cause in reject.message
    assert [each.position for each in reading.placed] == [1, 3]


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_cut_anywhere_in_a_record_is_a_reject_and_the_pages_before_it_are_used(save, packing):
    data = PACKINGS[packing](THREE)
    in_headers = range(len(data) - len(THREE[2]) + 1, len(data) - len(PAGE), 9) if packing == "plain" else []
    for end in (*in_headers, len(data) - 500, len(data) - 40):
        reading = night(save(data[:end], "crawl.warc"))
        assert [each.position for each in reading.placed] == [1, 2]
        [reject] = reading.rejects
        assert reject.reason == "bad_file" and "truncated or damaged" in reject.message
    with pytest.raises(DataError, match=r"crawl\.warc: truncated"):
        Reading(save(data[:-500], "crawl.warc"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (THREE[0] + b"Disk full\r\n" + THREE[2], "record 2 does not start with WARC/1.0"),
        (THREE[0] + THREE[1].replace(b"Length", b"Lengt") + THREE[2], "record 2 has no Content-Length"),
        (THREE[0] + THREE[1].replace(b"Nobody", b"Nobody at all") + THREE[2], "record 2 is not as long as"),
        (gzip.compress(THREE[0]) + gzip.compress(THREE[1], 0).replace(b"140", b"740"), "damaged gzip data"),
    ],
    ids=["stray line", "no length", "wrong length", "wrong byte"],
)
def test_damage_is_a_reject_and_gives_no_wrong_text(save, data, cause):
    reading = night(save(data, "crawl.warc"))
    assert [each.text for each in reading.documents] == [TEXT]
    [reject] = reading.rejects
    assert reject.reason == "bad_file" and cause in reject.message


def test_an_empty_archive_is_a_bad_file_and_records_taken_from_one_are_not(save, tmp_path):
    save(b"", "crawl.warc")
    save(CLEAN, "crawl.warc.jsonl")
    reading = night(tmp_path)
    assert reading.documents == EXPECTED
    assert [(each.reason, each.message) for each in reading.rejects] == [("bad_file", "the file is empty")]


def test_workers_share_the_pages_of_a_file(save, monkeypatch):
    monkeypatch.setattr("beamsum.transforms.reading.base._lines.SMALLEST_PART", 4)
    request = record(b"GET / HTTP/1.1\r\n\r\n", kind="request")
    reading = night(save(request.join(THREE * 2)[:-100], "crawl.warc"), workers=2)
    assert [each.position for each in reading.placed] == [1, 5, 9, 3, 7]
    assert [each.reason for each in reading.rejects] == ["bad_file"]


def test_memory_does_not_grow_with_a_record_or_with_what_it_unpacks_to(save):
    huge = BODY.encode() + b" " * 60_000_000
    records = [
        record(response(huge, media="video/mp4")),
        record(response(gzip.compress(huge, 1), GZIP)),
        record(response(brotli.compress(huge, quality=1), "Content-Encoding: br")),
        THREE[0],
        b"WARC/1.0\r\nWARC-Type: " + huge,
    ]
    path = save(gzip.compress(b"".join(records), 1), "crawl.warc.gz")
    Reading(save(THREE[0], "small.warc"))  # so that imports are not counted
    tracemalloc.start()
    try:
        reading = night(path, max_record_bytes=1_000_000)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [each.reason for each in reading.rejects] == ["too_large", "too_large", "bad_file"]
    assert len(reading.documents) == 1 and peak < len(huge) / 4

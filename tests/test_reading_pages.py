"""Saved web pages as input. All texts are invented."""

import gzip
import shutil
from pathlib import Path

import pytest
from digest_support import NEWS
from reading_support import CLEAN, EXPECTED, Reading
from web_support import HEADLINE, TEXT, page

from beamsum.core.inputs import DataError
from beamsum.pipelines import main
from beamsum.schemas import Document
from beamsum.transforms.plumbing import RejectLog

URL = "https://post.example/ferry"
HEAD = f"""<title>{HEADLINE} | Harbour Post</title><link rel="canonical" href="{URL}">
<meta property="article:published_time" content="2026-03-02T09:30:00+01:00">"""
PAGE = page(HEAD).encode()
ARTICLE = Document(URL, TEXT, HEADLINE, published="2026-03-02T08:30:00Z", url=URL, source="Harbour Post")
TRACKBACK = '<!-- <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"></rdf:RDF> -->'
SAVED = {
    "ferry.html": PAGE,
    "FERRY.HTM": PAGE,
    "ferry.html.gz": gzip.compress(PAGE),
    "ferry.html.1": PAGE,
    "licence-fees.html": PAGE,
    "wide.html": page(HEAD).encode("utf-16"),
    "latin.html": page(f'<meta charset="iso-8859-1">{HEAD}').encode("latin-1"),
    "blog.html": page(HEAD + TRACKBACK).encode(),
    "blog.htm": page(HEAD + TRACKBACK).encode(),
    "warning.html": b"Notice: undefined index\n" + PAGE,
}


@pytest.mark.parametrize("name", SAVED)
def test_a_page_gives_its_article_beside_other_formats(save, tmp_path, name):
    save(SAVED[name], name)
    save(CLEAN, "z.jsonl")
    reading = Reading(tmp_path)
    assert reading.documents == [ARTICLE, *EXPECTED]
    assert (reading.rejects, reading.tally.warnings) == ([], [])


def test_field_flags_do_not_apply_to_a_page_but_dates_do(save):
    path = save(PAGE, "ferry.html")
    assert Reading(path, text_field="body", html=True).documents == [ARTICLE]
    assert Reading(path, since="2026-03-03").tally.counts["filtered"] == 1


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"<html><body><nav><a href='/'>Home</a></nav></body></html>", "empty_text"),
        (b"", "empty_text"),
        (PAGE.replace(b"</body>", b" " * 5000), "too_large"),
    ],
)
def test_a_page_with_no_article_is_a_reject(save, data, reason):
    path = save(data, "page.html")
    reading = Reading(path.parent, max_record_bytes=5000)
    assert [(each.file, each.reason) for each in reading.rejects] == [(str(path), reason)]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("feed.xml", "bad_feed"),
        ("feed.rss", "bad_feed"),
        ("index.html.xml", "bad_feed"),
        ("feed.json", "bad_feed"),
        ("pages.html.jsonl", "bad_file"),
        ("crawl.warc", "bad_file"),
    ],
)
def test_a_page_under_the_name_of_data_is_a_failed_download(save, tmp_path, name, reason):
    save(PAGE, name)
    save(CLEAN)
    reading = Reading(tmp_path, error_handler=RejectLog())
    assert (reading.documents, [each.reason for each in reading.rejects]) == (EXPECTED, [reason])


def test_a_page_with_no_extension_is_read_only_if_the_format_is_named(save, tmp_path):
    save(PAGE, "ferry")
    save(b"# Notes", "README.md")
    with pytest.raises(DataError, match="was skipped"):
        Reading(tmp_path)
    assert Reading(tmp_path, input_format="html").documents == [ARTICLE]
    with pytest.raises(DataError, match="this is not a web page"):
        Reading(save(CLEAN), input_format="html")


@pytest.mark.parametrize(("name", "input_format"), [("README.html", None), ("ferry.htm", "jsonl")])
def test_a_page_that_only_lies_beside_the_data_is_skipped(save, tmp_path, name, input_format):
    save(PAGE, name)
    save(CLEAN)
    reading = Reading(tmp_path, input_format=input_format)
    assert (reading.documents, reading.rejects) == (EXPECTED, [])
    assert name in reading.tally.warnings[0]


def test_data_under_the_name_of_a_page_is_still_data(save):
    assert Reading(save(CLEAN, "news.html")).documents == EXPECTED
    feed = b"<rss><channel><item><description>Buses ran.</description></item></channel></rss>"
    assert [each.text for each in Reading(save(feed, "feed.htm")).documents] == ["Buses ran."]


def test_the_pages_that_beamsum_wrote_are_not_news(beamsum, save, tmp_path):
    nights, folder = tmp_path / "nights", save(PAGE, "in/ferry.html").parent
    flags = "--input", NEWS / "night-1.jsonl", "--output", nights / "1", "--index", "--top", 1
    assert beamsum("digest", *flags).status == beamsum("report", nights / "1").status == 0
    own = [*nights.rglob("*.html"), Path(__file__).parent / "format-1/digest/digest.html"]
    assert {"digest.html", "report.html", "index.html", "latest.html"} <= {path.name for path in own}
    for number, path in enumerate(own):
        shutil.copy(path, folder / f"{number}.html")

    for input_format in (None, "html"):
        reading = Reading(folder, input_format=input_format)
        assert (reading.documents, reading.rejects) == ([ARTICLE], [])
        assert f"some files were skipped: {len(own)} in all" in reading.tally.warnings[0]
    with pytest.raises(DataError, match="a page that beamsum wrote"):
        Reading(own[0])


@pytest.fixture(scope="module")
def editions(tmp_path_factory):
    root = tmp_path_factory.mktemp("editions")
    flags = (
        "--input",
        NEWS / "night-1.jsonl",
        "--output",
        root / "nights/1",
        "--index",
        "--page-title",
        "Quay",
    )
    assert main(["digest", *map(str, flags)]) == 0
    assert main(["roundup", "--digests", str(root / "nights"), "--output", str(root / "week")]) == 0
    shutil.copytree(Path(__file__).parent / "format-1/digest", root / "older")
    return root


def test_whole_editions_within_the_input_are_skipped_and_are_not_missed(editions, save, tmp_path):
    shutil.copytree(editions, tmp_path / "in/editions")
    notes = "Shopping, 3 March 2026\n\n• Rope\n\n• Tar\n"
    save(notes.encode(), "in/notes.txt")
    for path in (tmp_path / "in", tmp_path / "in/**/*"):
        reading = Reading(path)
        assert ([each.text for each in reading.documents], reading.rejects) == ([notes], [])
        assert reading.tally.missing == []
    assert Reading(editions / "nights/*/summaries", text_field="summary").documents


def test_a_stray_copy_of_a_page_is_known_under_any_name(editions, save):
    pages = [path for path in editions.rglob("*") if path.name.startswith(("digest.", "latest."))]
    assert len(pages) == 15
    for path in pages:
        copies = {f"copy{path.suffix}": path.read_bytes(), "saved.xml.gz": gzip.compress(path.read_bytes())}
        for name, data in copies.items():
            with pytest.raises(DataError, match="a page that beamsum wrote"):
                Reading(save(data, name))


def test_a_fetched_feed_of_beamsums_is_refused_but_not_one_that_quotes_it(editions, site, desk):
    own = (editions / "nights/latest.atom").read_text()
    author = "<author><name>beamsum</name></author>"
    quoting = own.replace(author, "").replace("</entry>", f"{author}</entry>")
    assert "beamsum wrote it" in desk.fetch(site.serve("/own", own)).stderr and not desk.records
    assert desk.fetch(site.serve("/planet", quoting)).status == 0 and desk.records

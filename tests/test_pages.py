"""The digest's pages and the report, as a browser, a Markdown renderer and a feed reader see them."""

import io
import json
import os
import re
import shutil
from xml.etree import ElementTree

import feedparser
import pytest
from digest_support import NEWS, read_lines
from markdown_it import MarkdownIt
from selenium import webdriver

from beamsum.core import summarize
from beamsum.schemas import Document, Story
from beamsum.transforms.pages import Edition, digest_files

MARKUP = "</title><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\"> ]]> &amp;"
MARKDOWN = "# [link](javascript:a) ![picture](x) <b>tag</b> *stars* `code` <https://a.example> {{ 1 }} \\"
ADDRESSES = {
    "https://news.example/a?b=1&c=2": "https://news.example/a?b=1&c=2",
    'https://news.example/"><script>a</script> (b)': (
        "https://news.example/%22%3E%3Cscript%3Ea%3C/script%3E%20%28b%29"
    ),
    "javascript:document.title='ran'": None,
    " JaVa\tScript:a//https://news.example": None,
    "data:text/html,<script>a</script>": None,
    "//news.example/relative": None,
}
LINKS = set(ADDRESSES.values()) - {None}
BROWSER_FLAGS = """
    --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync
    --disable-component-update --disable-dev-shm-usage --host-resolver-rules=MAP * ~NOTFOUND
"""
ATOM = "{http://www.w3.org/2005/Atom}"


def marked_up(number, url):
    text = f"Ferry {number} carried a sign that read {MARKUP} and {MARKDOWN} on {'x' * 90} deck\x0b\x01."
    return Document(
        f"{MARKUP}{number}", title=f"{MARKDOWN} {MARKUP}", url=url, source=MARKUP, sentences=[text]
    )


@pytest.fixture(scope="module")
def stories():
    rows = [summarize(marked_up(number, url)) for number, url in enumerate(ADDRESSES)]
    ferry = [Document(**each) for each in read_lines(NEWS / "night-1.jsonl") if each["group"] == "ferry"]
    return [
        Story(
            **vars(row) | {"group": f"s{rank}"},
            rank=rank,
            headline=row.documents[0].title,
            status="new" if rank % 2 else "continuing",
        )
        for rank, row in enumerate([summarize(ferry), *rows], 1)
    ]


@pytest.fixture(scope="module")
def files(stories):
    return dict(digest_files(stories, Edition(MARKUP, "2025-03-11T00:00:00Z", 2, 30, 40)))


@pytest.mark.parametrize("name", ["digest.html", "digest.md", "digest.atom"])
def test_a_sentence_whose_today_has_passed_is_shown_with_its_date(name):
    documents = [
        Document("a", "Dockers at Selby walked out today.", published="2026-03-02T08:00:00Z"),
        Document("b", "Cranes were oiled in the rain.", published="2026-03-03T08:00:00Z"),
        Document("c", "Eleven ships are stranded today.", published="2026-03-04T08:00:00Z"),
    ]
    story = Story(**vars(summarize(documents)), rank=1, headline="Strike", status="new")
    page = dict(digest_files([story], Edition("News", None, 1, 1, 3)))[name].decode()
    assert re.findall(r"\((\d+) March 2026\)", page) == ["2"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    driver = shutil.which("chromedriver")
    if not (chromium and driver):
        stop = pytest.fail if os.environ.get("BEAMSUM_NEEDS_BROWSER") else pytest.skip
        stop("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in BROWSER_FLAGS.split("--")[1:]:
        options.add_argument(f"--{flag.strip()}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.execute_cdp_cmd("Page.setBypassCSP", {"enabled": True})  # escaping alone must be enough
        phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and gives a function that evaluates an expression for each element of a selector."""

    def select(selector, expression="e.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})"
        return browser.execute_script(script, selector)

    def open_page(content):
        (path := tmp_path / "page.html").write_bytes(content)
        browser.get(path.as_uri())
        assert browser.title != "ran"
        assert select("script, img, iframe, link, object, [src], [onerror]") == []
        return select

    return open_page


def addresses_of(stories):
    return LINKS | {each.url for each in stories[0].documents}


def test_markup_in_articles_stays_text_and_only_web_addresses_are_links(show, files, stories):
    select = show(files["digest.html"])
    assert select("h1") == [MARKUP]
    assert select("h2") == [story.headline for story in stories]
    assert all(MARKUP in text for text in select(".summary")[1:])
    assert set(select("a", "e.href")) == addresses_of(stories)
    assert select(".status") == [story.status for story in stories]


def test_each_sentence_links_to_its_source(show, files, stories):
    urls = {each.id: each.url for each in stories[0].documents}
    found = show(files["digest.html"])("#s1 .summary a", "[e.firstChild.textContent, e.href]")
    assert found == [[each.text, urls[each.doc_id]] for each in stories[0].sentences]


def test_the_page_fits_a_phone_with_its_sources_open(show, files):
    select = show(files["digest.html"])
    select("details", "e.open = true")
    assert select("html", "e.scrollWidth") == [360]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(browser, show, files, scheme):
    def luminance(colour):
        shares = [int(part) / 255 for part in colour[4:-1].split(",")]
        linear = [share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    select = show(files["digest.html"])
    (paper,) = map(luminance, select("body", "getComputedStyle(e).backgroundColor"))
    assert (paper < 0.1) == (scheme == "dark")
    for ink in map(luminance, set(select("body *", "getComputedStyle(e).color"))):
        assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) >= 4.5


def test_the_markdown_renders_as_the_same_text(show, files, stories):
    rendered = MarkdownIt("commonmark").render(files["digest.md"].decode())
    select = show(f'<meta charset="utf-8">{rendered}'.encode())
    assert select("h1") == [MARKUP]
    assert select("h2") == [story.headline for story in stories]
    assert sum(f"{MARKUP} and {MARKDOWN}" in text for text in select("p")) == len(ADDRESSES)
    assert set(select("a", "e.href")) == addresses_of(stories)


def test_the_atom_feed_has_what_its_standard_demands(files, stories):
    feed = ElementTree.fromstring(files["digest.atom"])
    entries = feed.findall(f"{ATOM}entry")
    for element in (feed, *entries):
        assert [len(element.findall(ATOM + name)) for name in ("id", "title", "updated")] == [1, 1, 1]
    assert feed.findtext(f"{ATOM}author/{ATOM}name")
    assert len({entry.findtext(f"{ATOM}id") for entry in entries}) == len(stories)
    assert [entry.findtext(f"{ATOM}title") for entry in entries] == [story.headline for story in stories]
    assert {link.get("href") for link in feed.iter(f"{ATOM}link")} == addresses_of(stories)
    parsed = feedparser.parse(io.BytesIO(files["digest.atom"]))
    assert (parsed.version, parsed.bozo) == ("atom10", False)
    assert all(entry.updated_parsed for entry in parsed.entries)


def test_the_atom_entries_content_stays_text(show, files, stories):
    contents = [each.text for each in ElementTree.fromstring(files["digest.atom"]).iter(f"{ATOM}content")]
    select = show(f'<meta charset="utf-8">{"".join(contents)}'.encode())
    assert sum(MARKUP in text for text in select(".summary")) == len(ADDRESSES)
    assert set(select("a", "e.href")) == addresses_of(stories)


def test_the_report_draws_each_documents_themes_and_marks_the_summary(beamsum, show, tmp_path):
    news = read_lines(NEWS / "night-1.jsonl")
    records = [each | {"title": MARKUP, "group": MARKUP} for each in news] + [{"id": MARKUP, "group": "a"}]
    (source := tmp_path / "news.jsonl").write_text("\n".join(map(json.dumps, records)))
    out = tmp_path / "out"
    flags = "--group-by", "group", "--explain", "--themes", 4, "--format", "parquet"
    assert beamsum("summarize", "--input", source, "--output", out, *flags).status == 0
    assert beamsum("report", out).status == 0
    row = summarize([Document(**each) for each in records[:-1]], explain=True, themes=4)

    select = show((out / "report.html").read_bytes())
    counts = dict(zip(select(".counts dt"), select(".counts dd"), strict=True))
    assert (counts["read"], counts["used"], counts["rejected"]) == ("13", "12", "1")
    assert f"id {MARKUP}" in select("td small")[0] and select("article h2") == [MARKUP]
    assert select("html", "e.scrollWidth") == [360]
    assert select(".strip b", "e.title") == [each.text for each in row.sentences]

    colours = select(".themes i", "getComputedStyle(e).backgroundColor")
    assert len(set(colours)) == len(row.themes) == 4
    stretch = "[getComputedStyle(i).backgroundColor, i.offsetWidth / e.offsetWidth]"
    strips = select(".strip", f"[...e.querySelectorAll('i')].map(i => {stretch})")
    for strip, document in zip(strips, row.documents, strict=True):
        sizes = [sum(member.doc_id == document.id for member in theme.members) for theme in row.themes]
        drawn = [sum(width for fill, width in strip if fill == colour) for colour in colours]
        assert drawn == pytest.approx([size / sum(sizes) for size in sizes], abs=0.02)


def test_a_report_needs_a_finished_run(beamsum, tmp_path):
    result = beamsum("report", tmp_path)
    assert result.status == 1 and "not a finished beamsum run" in result.stderr

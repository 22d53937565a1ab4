"""The digest's pages, as a browser, a Markdown renderer and a feed reader see them."""

import io
import re
from xml.etree import ElementTree

import feedparser
import pytest
from digest_support import NEWS, read_lines
from markdown_it import MarkdownIt
from page_support import MARKUP, files_of

from beamsum.core import summarize
from beamsum.schemas import Document, Story
from beamsum.transforms.pages import Edition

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
    return files_of(stories, Edition(MARKUP, "2025-03-11T00:00:00Z", 2))


@pytest.mark.parametrize("name", ["digest.html", "digest.md", "digest.atom"])
def test_a_sentence_whose_today_has_passed_is_shown_with_its_date(name):
    documents = [
        Document("a", "Dockers at Selby walked out today.", published="2026-03-02T08:00:00Z"),
        Document("b", "Cranes were oiled in the rain.", published="2026-03-03T08:00:00Z"),
        Document("c", "Eleven ships are stranded today.", published="2026-03-04T08:00:00Z"),
    ]
    story = Story(**vars(summarize(documents)), rank=1, headline="Strike", status="new")
    page = files_of([story], Edition("News", None, 1))[name].decode()
    assert re.findall(r"\((\d+) March 2026\)", page) == ["2"]


def addresses_of(stories):
    return LINKS | {each.url for each in stories[0].documents}


def test_markup_in_articles_stays_text_and_only_web_addresses_are_links(show, files, stories):
    select = show(files["digest.html"])
    assert select("h1") == [MARKUP]
    assert select("h2") == [story.headline for story in stories]
    assert all(MARKUP in text for text in select(".summary")[1:])
    assert set(select("a:not([href^='#'], [href^='search.html?'])", "e.href")) == addresses_of(stories)
    assert select(".status") == [story.status.capitalize() for story in stories]


def test_each_sentence_links_to_its_source(show, files, stories):
    urls = {each.id: each.url for each in stories[0].documents}
    found = show(files["digest.html"])("#s1 a.sentence", "[e.firstChild.textContent, e.href]")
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

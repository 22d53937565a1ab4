"""Saved feeds and their HTML. All texts are invented."""

import gzip
import json

import pytest
from reading_support import Reading

from beamsum.core.inputs import html_to_text
from beamsum.schemas import Document

RSS = """<?xml version="1.0" encoding="windows-1252"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Port Post</title>
<item><guid>a</guid><title>Café &amp; ferry</title><link>https://post.example/a</link>
<pubDate>Thu, 05 Mar 2026 09:30:00 EST</pubDate><description>A teaser.</description>
<content:encoded><![CDATA[<p>The <b>café</b> reopened.</p>
<script>x()</script><p>Fish &amp; chips<br>sold.</p>]]></content:encoded>
<updated xmlns="http://www.w3.org/2005/Atom">2026-03-09T00:00:00Z</updated>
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
            "date_modified": "2026-03-09T00:00:00Z",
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
    dates = {"published": "2026-03-05T14:30:00Z", "updated": "2026-03-09T00:00:00Z"}
    for pack in (bytes, gzip.compress):
        assert Reading(save(pack(FEEDS[name]), name), text_field="maintext").documents == [
            Document("a", text, "Café & ferry", url=a, source="Port Post", **dates),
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


def test_a_feed_of_no_bytes_is_a_reject(save):
    for name in ("a.rss", "a.xml"):
        assert [reject.reason for reject in Reading(save(b"", name)).rejects] == ["bad_feed"]


def test_short_entities_are_expanded_and_long_ones_refused(save):
    def feed(value):
        doctype = f'<?xml version="1.0"?>\n<!DOCTYPE feed [\n<!ENTITY x "{value}">\n]>\n'
        return Reading(save((doctype + ATOM.replace("reopened", "&x;")).encode(), "a.atom"))

    assert feed("closed").documents[0].text.startswith("The café closed.")
    assert [reject.reason for reject in feed("closed " * 30).rejects] == ["bad_feed"]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<div>One</div><div>Two <b>wo</b>rds</div>", "One\n\nTwo words"),
        ("One\nline.\n\nTwo &amp; a half", "One line.\n\nTwo & a half"),
        ("a < b and AT&T", "a < b and AT&T"),
        ("<html><head><title>Tab</title><style>p {}</style></head><body>One</body></html>", "One"),
        ("<noscript>No</noscript><div hidden><p>No</p></div><img alt=No>One", "One"),
        ("<font size=1><p>One<font size=2><p>Two", "One\n\nTwo"),
    ],
)
def test_html_gives_what_a_browser_shows(html, text):
    assert html_to_text(html) == text

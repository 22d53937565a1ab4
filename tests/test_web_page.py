"""A whole web page as a record: its main text, headline, dates, address and site. The pages are invented."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from web_support import BODY, HEADLINE, LAYOUTS, PARAGRAPHS, TEXT, page

from beamsum.core.inputs import BadRecord, page_record


def read(*args, address=None, **parts):
    return page_record(page(*args, **parts).encode(), address)


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def linked(**article):
    graph = [{"@type": "WebSite", "datePublished": "2001-01-01"}, {"@type": "NewsArticle", **article}]
    return f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_article_is_read_with_its_paragraphs_apart(layout):
    assert read(layout=layout)["text"] == TEXT


def test_a_record_has_what_the_page_states_and_nothing_is_contacted(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it made a connection"))
    head = '<link rel="canonical" href="https://example.org/ferry?a=1&copy=2">' + linked(
        headline="Ferry &amp; crew are safe",
        datePublished="2026-03-02T08:30:00+01:00",
        dateModified="2026-03-02T10:00:00Z",
        publisher={"name": "The Harbour Post"},
    )
    assert read(head) == {
        "id": "https://example.org/ferry?a=1&copy=2",
        "text": TEXT,
        "title": "Ferry & crew are safe",
        "published": "2026-03-02T07:30:00Z",
        "updated": "2026-03-02T10:00:00Z",
        "url": "https://example.org/ferry?a=1&copy=2",
        "source": "The Harbour Post",
    }


def test_the_text_means_what_a_reader_sees():
    more = "<p>It burns 10<sup>6</sup> litres<span hidden> of secrets</span> a <b>year</b>,\n  they say.</p>"
    assert read(body=BODY + more)["text"] == f"{TEXT}\n\nIt burns 10⁶ litres a year, they say."


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("block", ["{}", "<div>{}</div>"])
def test_two_line_breaks_part_paragraphs(layout, block):
    body = "<br><br>".join(PARAGRAPHS).replace("The island", "<b>The island</b>")
    assert read(body=block.format(body), layout=layout)["text"] == TEXT


def test_tags_left_open_do_not_cut_the_text_short():
    def unclosed(count):
        return "".join(f"<div><p>{PARAGRAPHS[1]} Trip {n}.</p>" for n in range(count))

    assert read(body=unclosed(300))["text"].endswith("Trip 299.")
    with pytest.raises(BadRecord, match="too deeply"):
        read(body=unclosed(3000))


def test_a_binary_file_is_no_page():
    with pytest.raises(BadRecord, match="binary"):
        page_record(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + TEXT.encode(), content_type="text/html")


def test_an_article_that_a_script_would_reveal_is_read():
    hidden = page().replace("<main>", "<div hidden><main>").replace("</main>", "</main></div>")
    assert page_record(hidden.encode())["text"] == TEXT


@pytest.mark.parametrize(
    ("title", "headline", "site"),
    [
        (f"{HEADLINE} - The Harbour Post", HEADLINE, "The Harbour Post"),
        (f"{HEADLINE} | Local | Harbour Post", HEADLINE, "Harbour Post"),
        (f"Harbour Post » {HEADLINE}", HEADLINE, "Harbour Post"),
        ("Ferry on fire - and nobody hurt", "Ferry on fire - and nobody hurt", "example.org"),
        ("Ferry on fire - again – Example", "Ferry on fire - again", "Example"),
        ("Ferry on fire in the bay | Harbour Post", "Ferry on fire in the bay", "Harbour Post"),
        ("Example", HEADLINE, "example.org"),
    ],
)
def test_the_title_loses_the_name_of_the_site_and_no_more(title, headline, site):
    record = read(f"<title>{title}</title>", address="https://www.example.org/2024/05/06/ferry")
    assert (record["title"], record["source"], record["published"]) == (headline, site, None)


@pytest.mark.parametrize(
    ("head", "markup", "published"),
    [
        ("", "", None),  # the footer has a year of copyright
        (meta("article:published_time", "2026-03-02T08:30:00-05:00"), "", "2026-03-02T13:30:00Z"),
        (
            linked(datePublished="2026-03-02") + meta("date", "2026-03-02T09:00+01:00"),
            "",
            "2026-03-02T08:00:00Z",
        ),
        (meta("date", "02/03/2026"), "", None),
        (meta("article:modified_time", "2026-03-02"), "", None),
        ("", '<p>By A. Writer, <time datetime="2026-03-02T08:30Z">today</time></p>', "2026-03-02T08:30:00Z"),
        ("", '<aside><time itemprop="datePublished" datetime="2020-01-01">old</time></aside>', None),
        ("", '<time pubdate datetime="2026-03-02"></time><time pubdate datetime="2020-01-01"></time>', None),
        ('<script type="application/ld+json">{"broken</script>', "", None),
    ],
)
def test_a_date_is_one_that_the_page_states(head, markup, published):
    assert read(head, markup + BODY)["published"] == published


def test_articles_that_all_claim_the_front_page_keep_their_own_ids():
    head = '<link rel="canonical" href="https://example.org/">'
    one, other = (
        read(head),
        read(head, f"{BODY}<p>The ferry was built in 1988, and is the island's only one.</p>"),
    )
    assert one["url"] is None and one["id"] != other["id"]


@pytest.mark.parametrize(
    ("head", "codec", "content_type"),
    [
        ("", "utf-8", "text/html"),
        ("", "utf-16", None),
        ("", "cp1252", None),
        ('<meta charset="iso-8859-1">', "cp1252", None),
        ('<meta charset="iso-8859-1">', "utf-8-sig", None),
        ('<meta charset="utf-8">', "cp1252", "text/html; charset=ISO-8859-1"),
    ],
)
def test_the_encoding_is_the_one_that_a_browser_would_use(head, codec, content_type):
    assert page_record(page(head).encode(codec), content_type=content_type)["text"] == TEXT


def test_a_page_that_is_not_in_its_declared_encoding_is_refused():
    with pytest.raises(BadRecord, match="not in utf-8"):
        page_record(page('<meta charset="utf-8">', BODY.replace("e", "é")).encode("cp1252"))


@pytest.mark.parametrize(
    "html",
    [
        "",
        page(body=""),
        page(body="", layout="blog"),
        "<html><body><div id=root></div><noscript>You need to enable JavaScript to run this app.</noscript>",
        "<html><title>404 Not Found</title><center><h1>404 Not Found</h1></center><hr><center>nginx</center>",
        "<html><frameset><frame src=a.html></frameset></html>",
    ],
    ids=range(6),
)
def test_a_page_without_an_article_is_a_bad_record(html):
    with pytest.raises(BadRecord, match="no main text"):
        page_record(html.encode())


def test_threads_get_each_their_own_page():
    endings = [f"{PARAGRAPHS[0]} That was trip number {n}." for n in range(40)]
    with ThreadPoolExecutor(8) as threads:
        texts = threads.map(lambda ending: read(body=f"{BODY}<p>{ending}</p>")["text"], endings)
    assert list(texts) == [f"{TEXT}\n\n{ending}" for ending in endings]


def test_the_headlines_article_decides_between_the_dates_of_a_page():
    dated = '<meta itemprop="datePublished" content="2026-03-0{}T08:00:00Z">'.format
    html = page(body=dated(2) + BODY).replace("</main>", f"</main><article>Most read{dated(1)}</article>")
    assert page_record(html.encode())["published"] == "2026-03-02T08:00:00Z"


def test_a_page_that_shows_only_its_title_has_no_article_and_logs_nothing(caplog):
    title = "Harbour cameras, live | Harbour Post"
    for body in (f"<p>{title}</p>", "<script>draw()</script>"):
        with pytest.raises(BadRecord, match="no main text"):
            page_record(f"<html><title>{title}</title><body>{body}</body></html>".encode())
    assert caplog.records == []

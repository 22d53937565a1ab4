"""What HTTP asks of a client, against an invented site on loopback."""

import gzip
import ssl
from dataclasses import replace

import pytest
from fetch_support import FERRY, LOCK
from site_support import Site, rss

from beamsum.pipelines.fetching._client import Client

FEED = rss("Post", [FERRY]).encode()


def test_interim_answers_are_read_past(site, desk):
    def answer(handler):
        handler.wfile.write(b"HTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n")
        handler.reply(200, {}, FEED)

    desk.fetch(site.handle("/rss", answer))
    assert desk.texts == [FERRY.text]


@pytest.mark.parametrize(
    ("header", "declared"), [("koi8-r", "iso-8859-1"), ("utf-8", "koi8-r"), ("none", "koi8-r")]
)
def test_the_responses_charset_outranks_the_declaration_if_it_fits(site, desk, header, declared):
    text = "Шлюз закрыт до пятницы."
    xml = f'<?xml version="1.0" encoding="{declared}"?>' + rss("Post", [replace(FERRY, text=text)])
    desk.fetch(
        site.serve("/rss", xml.encode("koi8-r"), headers={"Content-Type": f"text/xml; charset={header}"})
    )
    assert desk.texts == [text]


def test_a_gzipped_body_is_unpacked_within_the_limit(site, desk):
    bodies = {
        "/a": gzip.compress(FEED),
        "/b": gzip.compress(b" " * 21_000_000),
        "/c": gzip.compress(FEED)[:-9],
    }
    result = desk.fetch(*map(site.serve, bodies, bodies.values()))
    assert desk.texts == [FERRY.text]
    assert "larger than" in result.stderr and "compression is damaged" in result.stderr


def test_a_cookie_lasts_for_one_chain_and_stays_with_its_host(named, desk):
    def gate(handler):
        if handler.headers["Cookie"] == "seen=1":
            handler.reply(302, {"Location": named.address.replace("post.", "other.") + "/feed"}, b"")
        else:
            handler.reply(302, {"Location": "/rss", "Set-Cookie": "seen=1"}, b"")

    named.serve("/feed", FEED)
    for _ in range(2):
        desk.fetch(named.handle("/rss", gate))
    assert desk.texts == [FERRY.text]
    assert [request.headers["Cookie"] for request in named.requests] == [None, "seen=1", None] * 2


def test_a_permanent_move_is_remembered_but_not_shown(site, desk):
    old = site.serve("/old", status=301, headers={"Location": "/new-secret"})
    site.redirect("/new-secret", "/today")
    site.feed("/today", "Post", [FERRY])
    desk.fetch(old)
    site.dead("/old", 404)
    site.feed("/new-secret", "Post", [LOCK, FERRY])
    assert desk.fetch(old).status == 0 and len(site.asked("/old")) == len(site.asked("/today")) == 1
    assert desk.texts == [FERRY.text, LOCK.text]
    stored = b"".join(path.read_bytes() for path in desk.folder.iterdir())
    assert b"secret" not in stored and b"secret".hex().encode() not in stored

    site.dead("/new-secret", 404)
    assert desk.fetch(old).status == 1
    site.feed("/old", "Post", [LOCK])  # it has moved back
    assert desk.fetch(old).status == desk.fetch(old).status == 0 and len(site.asked("/new-secret")) == 4


def test_a_move_gives_no_right_to_another_private_address(site, desk):
    old = site.serve("/old", status=301, headers={"Location": "/new"})
    site.serve("/new", FEED)
    desk.fetch(old)
    with Site() as other:
        site.serve("/new", status=301, headers={"Location": other.serve("/rss", FEED)})
        assert "private address" in desk.fetch(old).stderr and not other.requests


def test_a_feed_that_is_gone_is_not_asked_again(site, desk):
    gone = site.dead("/rss", 410)
    for days in (0, 1, 20):
        assert "410 Gone, so it is no longer asked" in desk.fetch(gone, days_later=days).stderr
    assert len(site.requests) == 1


@pytest.mark.parametrize("parameter", ["utm_id", "a=1&fbclid", "visit"])
def test_an_id_with_a_changing_code_is_one_entry(site, desk, parameter):
    for code in range(3):
        entry = replace(FERRY, id=None, published=None, link=f"{site.address}/ferry?{parameter}={code}")
        desk.fetch(site.feed("/rss", "Post", [entry]))
    assert desk.texts == [FERRY.text]


def test_the_start_of_a_large_robots_txt_is_obeyed(site, desk):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /ferry\n" + f"# {'x' * 999}\n" * 3000)
    feed = site.feed("/rss", "Post", [replace(FERRY, link=f"{site.address}/ferry")])
    assert "robots.txt forbids it" in desk.fetch(feed, flags=["--full-text"]).stderr
    assert not site.asked("/ferry")


def test_an_included_list_is_reported(site, desk):
    include = f'<outline type="include" text="Canals" url="{site.address}/canals.opml"/>'
    result = desk.fetch(f'<opml><body><outline xmlUrl="{site.serve("/rss", FEED)}"/>{include}</body></opml>')
    assert result.status == 0 and "includes another one, Canals, which is skipped" in result.stderr


def test_there_are_root_certificates_where_python_finds_none(monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setattr(ssl.SSLContext, "load_default_certs", lambda *_: None)
    assert Client(1)._tls.get_ca_certs()

"""Where a feed may lead. The rule is tried as a function; every connection goes to a site of the test's."""

import json
import socket
import ssl
from base64 import b64encode
from dataclasses import replace
from html import escape

import pytest
import trustme
from fetch_support import FERRY, LOCK
from site_support import Entry, Site, rss

from beamsum.pipelines.fetching._addresses import Reach, login_for, web_address

PUBLIC = ["11.1.2.3", "172.32.0.1", "2a00::1", "::ffff:11.1.2.3", "64:ff9b::11.1.2.3"]
PRIVATE = [
    *("127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1"),
    *("100.64.0.1", "224.0.0.1", "255.255.255.255", "::", "::1", "fd00::1", "fe80::1%eth0", "fec0::1"),
    *("ff0e::1", "::ffff:10.1.2.3", "::10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::"),  # IPv4 within IPv6
]
REFUSED = "it leads to a private address other than the feed's own"


def reached_at(*ips):
    reach = Reach(web_address("https://post.example/rss"))
    assert reach.allowed(list(ips), 443) == list(ips)
    reach.connected(list(ips), 443)
    reach.connected(["10.9.9.9"], 443)  # only the first connection counts
    return reach


@pytest.mark.parametrize("ip", PUBLIC)
def test_any_feed_may_lead_to_a_public_address(ip):
    assert reached_at(PUBLIC[0]).allowed([ip], 8080) == reached_at(PRIVATE[0]).allowed([ip], 80) == [ip]


@pytest.mark.parametrize("ip", PRIVATE)
def test_a_private_address_must_be_the_one_at_which_the_feed_was_reached(ip):
    assert reached_at(ip).allowed(["10.9.9.9", ip], 443) == [ip]
    assert reached_at(ip).allowed([ip], 8443) == []
    assert reached_at(PUBLIC[0]).allowed([PUBLIC[0], ip], 443) == []
    assert reached_at(PUBLIC[0], ip).allowed([ip], 443) == []


@pytest.mark.parametrize(
    "text", ["file:///a", "ftp://post.example/", "javascript:a()", "//post.example/", "http://", "http://[/"]
)
def test_only_http_and_https_are_web_addresses(text):
    assert web_address(text) is None


@pytest.mark.parametrize(
    ("scheme", "address", "login"),
    [
        ("http", "http://post.example:80/a", "ann:p@ss"),
        ("http", "https://post.example/a", "ann:p@ss"),
        ("https", "http://post.example/a", None),
        ("https", "https://post.example:8443/a", None),
        ("https", "https://www.post.example/a", None),
    ],
)
def test_a_login_is_for_its_own_site_and_never_leaves_https(scheme, address, login):
    assert login_for(web_address(address), web_address(f"{scheme}://ann:p%40ss@post.example/rss")) == login


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_followed_and_links_start_from_where_it_ends(site, desk, status):
    site.feed("/caf%C3%A9/rss", "Harbour Post", [replace(FERRY, link="ferry")])
    as_sent = "café/rss".encode().decode("latin-1")
    feed = site.serve("/old", status=status, headers={"Location": as_sent})
    desk.fetch(feed), desk.fetch(feed)
    [record] = desk.records
    assert record["url"] == f"{site.address}/caf%C3%A9/ferry"
    assert site.requests[-1].status == 304


def test_five_redirects_are_followed_and_six_are_not(site, desk):
    site.feed("/0", "Harbour Post", [FERRY])
    *_, five, six = [site.redirect(f"/{number + 1}", f"/{number}") for number in range(6)]
    assert "(line 2 of the list): it redirects more than 5 times" in desk.fetch(five, six).stderr
    assert desk.texts == [FERRY.text]


def test_a_feed_is_not_followed_to_another_private_host_port_or_scheme(named, desk, save):
    with Site() as inner:
        inner.feed("/rss", "Intranet", [LOCK])
        port = inner.address.rpartition(":")[2]
        schemes = "it leads to something other than an http or https address"
        targets = {
            f"http://post.example:{port}/rss": REFUSED,
            f"http://localhost:{port}/rss": REFUSED,
            f"http://inner.example:{port}/rss": REFUSED,
            f"http://2130706433:{port}/rss": REFUSED,  # 127.0.0.1 as one number
            f"ftp://127.0.0.1:{port}/rss": schemes,
            save(rss("Disk", [LOCK]).encode(), "disk.rss").as_uri(): schemes,
        }
        causes = {named.redirect(f"/{n}", to): cause for n, (to, cause) in enumerate(targets.items())}
        warnings = desk.fetch(*causes).stderr.splitlines()[: len(causes)]
    assert warnings == [
        f"Warning: post.example (line {n} of the list): {cause}" for n, cause in enumerate(causes.values(), 1)
    ]
    assert (inner.requests, desk.records) == ([], [])


def test_a_page_is_not_got_from_a_private_host_that_only_another_feed_has(named, desk):
    with Site() as inner:
        address = inner.address.replace("127.0.0.1", "inner.example")
        inner.feed("/rss", "Intranet", [])
        named.redirect("/robots.txt", f"{address}/robots.txt")
        named.redirect("/lock", f"{address}/lock")
        feed = named.feed("/rss", "Harbour Post", [replace(FERRY, link=f"{address}/ferry"), LOCK])
        result = desk.fetch(feed, f"{address}/rss", flags=["--full-text"])
    assert f"Kept the feed's text for 2 entries: {REFUSED}." in result.stderr
    assert [request.path for request in inner.requests] == ["/rss"]


def test_the_feeds_own_name_is_refused_once_it_leads_elsewhere(named, desk, monkeypatch):
    look_up, asked = socket.getaddrinfo, []

    def moving(host, *arguments, **settings):
        asked.append(host)
        return look_up("127.0.0.2" if host in asked[:-1] else host, *arguments, **settings)

    monkeypatch.setattr(socket, "getaddrinfo", moving)
    result = desk.fetch(named.feed("/rss", "Harbour Post", [FERRY]), flags=["--full-text"])
    assert "0 left" in result.stderr and [request.path for request in named.requests] == ["/rss"]
    assert REFUSED in result.stderr


def test_a_name_is_not_looked_up_again_after_its_check(named, desk, monkeypatch):
    look_up, hosts = socket.getaddrinfo, []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *a, **k: hosts.append(a[0]) or look_up(*a, **k))
    desk.fetch(named.feed("/rss", "Harbour Post", [FERRY]))
    assert (desk.texts, hosts.count("post.example")) == ([FERRY.text], 1)


def test_a_login_is_sent_to_its_site_alone_and_is_never_saved(named, desk):
    moved = named.feed("/moved", "Harbour Post", [FERRY]).replace("post.example", "other.example")
    desk.fetch(named.redirect("/rss", moved).replace("://", "://ann:hush@"))
    logins = [request.headers["Authorization"] for request in named.requests]
    assert (logins, desk.texts) == ([f"Basic {b64encode(b'ann:hush').decode()}", None], [FERRY.text])
    assert [path for path in desk.folder.iterdir() if b"hush" in path.read_bytes()] == []


def test_https_needs_a_trusted_certificate_for_the_host_and_has_the_same_deadline(
    desk, tmp_path, monkeypatch
):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    with Site(tls=tls) as site:
        feed = site.feed("/rss", "Harbour Post", [FERRY])
        misnamed = feed.replace("127.0.0.1", "localhost")
        assert "127.0.0.1 (line 1 of the list): its certificate is not trusted" in desk.fetch(feed).stderr
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        assert (
            "localhost (line 2 of the list): its certificate is not trusted"
            in desk.fetch(feed, misnamed).stderr
        )
        assert "no whole answer" in desk.fetch(site.slow("/slow"), flags=["--timeout", 1]).stderr
    assert desk.texts == [FERRY.text]


def test_a_proxy_is_used_unless_no_proxy_names_the_host_and_the_rule_holds(named, desk, monkeypatch):
    feed, moved = named.feed("/rss", "Harbour Post", [LOCK]), f"{named.address}/moved"
    with Site() as proxy:
        proxy.feed(feed, "Harbour Post", [FERRY])
        proxy.redirect(moved, proxy.refusing.replace("127.0.0.1", "post.example"))
        monkeypatch.setenv("http_proxy", proxy.address)
        assert f"(line 2 of the list): {REFUSED}" in desk.fetch(feed, moved).stderr
        monkeypatch.setenv("no_proxy", "post.example")
        desk.fetch(feed)
    assert sorted(request.path for request in proxy.requests) == [moved, feed]
    assert desk.texts == [FERRY.text, LOCK.text]


def test_a_public_feed_cannot_lead_to_a_name_that_only_the_proxy_knows(named, desk, monkeypatch):
    def look_up(url):
        if url.host == "inner.example":
            raise socket.gaierror
        return [PUBLIC[0] if url.host == "post.example" else url.host]  # only the proxy is connected to

    monkeypatch.setattr("beamsum.pipelines.fetching._client._look_up", look_up)
    with Site() as proxy:
        proxy.redirect("http://post.example/rss", "http://inner.example/rss")
        monkeypatch.setenv("http_proxy", proxy.address)
        assert "its host name was not found" in desk.fetch("http://post.example/rss").stderr
    assert [request.path for request in proxy.requests] == ["http://post.example/rss"]


PRIVATE_PATH = "/u/hush0path/all.xml?ticket=hush0query&l=en"


def leaks(root, *messages):
    files = [path for path in root.rglob("*") if path.is_file() and path.name != "feeds.txt"]
    texts = {path: path.read_bytes().replace(b"=\r\n", b"") for path in files}
    return [path for path, data in texts.items() if b"hush0" in data] + [m for m in messages if "hush0" in m]


def test_no_part_of_a_feeds_address_but_its_host_is_saved_or_published(site, desk, tmp_path, caplog):
    own = site.address + PRIVATE_PATH
    with_login = own.replace("://", "://ann:hush0word@")
    links = {
        "ferry.html": "ferry.html",
        "../hush0path/./lock": "lock",
        "#third": None,
        "?item=4": None,
        own: None,
        "/tide?key=hush0query&l=en": f"{site.address}/tide?l=en",
        "https://bo:hush0word@post.example/a?id=7": "https://post.example/a?id=7",
    }
    entries = [
        Entry(f"{with_login}#{n}", f"Notice {n}", f"Berth {n} is shut, as {own} has it.", link=link)
        for n, link in enumerate(links)
    ]
    site.serve(PRIVATE_PATH, rss("", entries).replace("<item>", f"<link>{escape(own)}</link><item>", 1))
    site.handle("/bad/hush0path", lambda asked: asked.wfile.write(b"HTTP/1.0 500 No\r\nNo colon\r\n\r\n"))
    bad = f"{site.address}/bad/hush0path"
    titles = {with_login: own, bad: bad.removeprefix("http://")}
    outlines = "".join(f'<outline text="{escape(titles[url])}" xmlUrl="{escape(url)}"/>' for url in titles)

    result = desk.fetch(f"<opml>{outlines}</opml>", flags=["--full-text", "--json", "--verbose"])
    assert [record["url"] for record in desk.records] == list(links.values())
    assert len({record["id"] for record in desk.records}) == len(links)
    assert site.asked("/u/hush0path/ferry.html")
    night = desk.digest("nights/1", "--index", "--keep", "feed", "--keep-text")
    assert "127.0.0.1: it has failed since" in (night.folder / "digest.md").read_text()
    assert leaks(tmp_path, result.stdout, result.stderr, caplog.text) == []


def test_links_that_a_feed_writes_in_full_keep_the_folders_that_they_share_with_it(site, desk):
    link = f"{site.address}/shipping/fähre?page=2"
    items = [{"id": link, "url": link, "title": "Ferry stops"}]
    desk.fetch(site.serve("/shipping/feed", json.dumps({"items": items}).replace("/", "\\/")))
    assert [(one["url"], one["id"].partition(":")[2]) for one in desk.records] == [(link, link)]


def test_a_failing_feed_is_named_by_the_title_that_it_had(site, desk):
    desk.fetch(site.feed("/rss", "Harbour Post", [FERRY]))
    assert "Harbour Post (line 1 of the list): HTTP 500" in desk.fetch(site.dead("/rss")).stderr


def test_addresses_that_an_older_release_stored_are_not_published_again(desk, save, tmp_path):
    own = f"https://post.example{PRIVATE_PATH}"
    record = {"id": f"0a1b2c3d4e:{own}#1", "url": "https://post.example/u/hush0path/ferry", "source": own}
    lines = (json.dumps(record | {"text": text, "feed": own, "folder": []}) for text in (FERRY.text, ""))
    save("\n".join(lines).encode(), "feeds/2026-03-02T080000.000000Z.jsonl")
    failure = {"key": "0a1b2c3d4e", "name": own, "address": own, "cause": "HTTP 500", "since": 9, "start": 9}
    log = {"version": 1, "first_run": 9, "failures": [failure | {"end": None}]}
    save(json.dumps(log).encode(), "feeds/_fetch-failures.json")

    first = desk.digest("nights/1", "--keep", "feed", "--until", "2026-03-03")
    assert first.counts == [2, 1, 1, 0, 0] and leaks(first.folder) == []
    atom = first.folder / "digest.atom"
    atom.write_text(atom.read_text().replace("it has failed", f"{escape(escape(own))} has failed"))
    desk.digest("nights/2", "--index", "--until", "2026-03-04")
    assert leaks(tmp_path / "nights") == [atom]

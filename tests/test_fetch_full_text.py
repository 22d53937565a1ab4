"""`beamsum fetch --full-text` against an invented site on loopback."""

import gzip
import time
from dataclasses import replace
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from fetch_support import FERRY, LOCK
from site_support import Entry

BODY = (
    "The island ferry stopped on Monday after a fire in its engine room, the harbour master said.\n\n"
    "Buses will take passengers over the causeway for two weeks, while the yard at Wend fits a new engine."
    "\n\nNobody was hurt, and the crew put the fire out before the boat had reached the outer harbour wall."
)


@pytest.fixture
def fetch(site, desk):
    """Serves a feed of the entries, fetches it with its pages, and gives the messages."""

    def run(*entries, flags=(), days_later=0):
        feed = site.feed("/rss", "Harbour Post", entries)
        result = desk.fetch(feed, flags=["--full-text", *flags], days_later=days_later)
        assert result.status == 0, result.stderr
        return result.stderr

    site.article("/ferry", FERRY.title, BODY)
    return run


def tides(count):
    return [
        Entry(str(n), f"Tide {n}", "High.", f"2026-03-02T08:{n // 60:02}:{n % 60:02}Z", f"/{n}")
        for n in range(count)
    ]


def pages_asked(site):
    return [request.path for request in site.requests if request.path not in ("/rss", "/robots.txt")]


def test_the_body_replaces_the_teaser_and_the_page_is_got_once(site, desk, fetch):
    assert "Pages: 1 used, 0 left" in fetch(FERRY)
    fetch(FERRY), fetch(replace(LOCK, link=None), FERRY)
    assert (desk.texts, pages_asked(site)) == ([BODY, LOCK.text], ["/ferry"])
    assert (desk.records[0]["title"], desk.records[0]["source"]) == (FERRY.title, "Harbour Post")
    agents = {request.path: request.headers["User-Agent"].partition("/")[0] for request in site.requests}
    assert agents == dict.fromkeys(["/rss", "/robots.txt", "/ferry"], "beamsum")


def test_a_page_that_two_feeds_link_to_is_got_once(site, desk, fetch):
    desk.fetch(site.feed("/a", "Post", [FERRY]), site.feed("/b", "Post", [FERRY]), flags=["--full-text"])
    assert (desk.texts, len(site.asked("/ferry"))) == ([BODY, BODY], 1)


def test_entries_that_are_parts_of_one_page_keep_their_own_text(site, desk, fetch):
    fetch(replace(FERRY, link="/ferry#1"), replace(LOCK, link="/ferry#2"))
    assert (desk.texts, pages_asked(site)) == ([FERRY.text, LOCK.text], [])


def test_a_corrected_entrys_page_is_got_again(site, desk, fetch):
    fetch(FERRY)
    site.article("/ferry", FERRY.title, BODY.replace("Monday", "Sunday"))
    fetch(replace(FERRY, text="The island ferry stopped on Sunday."))
    assert desk.texts == [BODY, BODY.replace("Monday", "Sunday")]


def test_a_page_gives_the_title_that_the_feed_lacks(desk, fetch):
    fetch(replace(FERRY, title=None))
    assert desk.records[0]["title"] == FERRY.title


@pytest.mark.parametrize(
    ("serve", "cause"),
    [
        (lambda site: site.dead("/ferry", 404), "HTTP 404 Not Found"),
        (lambda site: site.serve("/ferry", b"%PDF-1.7 ..."), "the page has no readable text"),
        (lambda site: site.serve("/ferry", BODY, headers={"Content-Type": "audio/mpeg"}), "a recording"),
        (lambda site: site.article("/ferry", FERRY.title, "The ferry has stopped."), "no more text"),
        (
            lambda site: site.article(
                "/ferry", FERRY.title, "Subscribe to continue reading. Already a subscriber? Sign in."
            ),
            "a paywall",
        ),
        (lambda site: site.redirect("/ferry", "/ferry"), "it redirects more than 5 times"),
        (lambda site: site.serve("/ferry", b" " * 5_000_001), "larger than 5,000,000 bytes"),
        (
            lambda site: site.serve(
                "/ferry", gzip.compress(b" " * 5_000_001), headers={"Content-Encoding": "gzip"}
            ),
            "larger than 5,000,000 bytes",
        ),
    ],
)
def test_a_page_that_is_no_use_leaves_the_teaser_and_is_not_tried_again(site, desk, fetch, serve, cause):
    serve(site)
    assert cause in fetch(FERRY)
    asked = pages_asked(site)
    fetch(FERRY)
    assert (desk.texts, pages_asked(site)) == ([FERRY.text], asked)


def test_a_feed_has_a_limit_of_size_too(site, desk):
    feed = site.serve("/rss", gzip.compress(b" " * 20_000_001), headers={"Content-Encoding": "gzip"})
    assert "larger than 20,000,000 bytes" in desk.fetch(feed).stderr


def test_a_slow_page_is_cut_off_and_its_body_later_outranks_the_teaser(site, desk, fetch):
    site.slow("/ferry")
    messages = fetch(FERRY, flags=["--timeout", 1])
    assert "no whole answer within 1 s" in messages and "1 left for a later run" in messages
    site.article("/ferry", FERRY.title, BODY)
    fetch()  # the entry has left the feed
    assert desk.texts == [FERRY.text, BODY]
    [story] = desk.digest("night", "--keep-text").rows
    assert [document["text"] for document in story["documents"]] == [BODY]


def test_a_failing_page_is_tried_in_three_runs(site, desk, fetch):
    site.dead("/ferry")
    for _ in range(4):
        fetch(FERRY)
    assert (desk.texts, pages_asked(site)) == ([FERRY.text], ["/ferry"] * 3)


@pytest.mark.parametrize(
    "rules",
    [
        "User-agent: *\nDisallow: /lock",
        "\ufeffUser-agent: Beamsum\r\nDisallow: /\r\nAllow: /f*y$\r\n\r\nUser-agent: *\r\nDisallow: /",
    ],
)
def test_robots_txt_is_read_once_and_obeyed(site, desk, fetch, rules):
    site.serve("/robots.txt", rules)
    assert "1 entry: robots.txt forbids it" in fetch(FERRY, LOCK)
    assert (desk.texts, pages_asked(site)) == ([BODY, LOCK.text], ["/ferry"])
    assert len(site.asked("/robots.txt")) == 1


def test_robots_txt_holds_for_where_a_redirect_leads(site, desk, fetch):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /ferry")
    site.redirect("/lock", "/ferry")
    fetch(LOCK)
    assert (desk.texts, pages_asked(site)) == ([LOCK.text], ["/lock"])


def test_no_page_is_got_while_robots_txt_cannot_be_reached(site, desk, fetch):
    site.dead("/robots.txt", 503)
    assert "for robots.txt" in fetch(FERRY) and pages_asked(site) == []
    site.dead("/robots.txt", 404)
    fetch(FERRY)
    assert desk.texts == [FERRY.text, BODY]


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_for_the_whole_site_and_across_runs(site, desk, fetch, as_date):
    wait = formatdate(time.time() + 7200, usegmt=True) if as_date else "7200"
    site.serve("/lock", status=429, headers={"Retry-After": wait})
    fetch(FERRY, LOCK), fetch(FERRY, LOCK)
    assert pages_asked(site) == ["/lock"]
    site.article("/lock", LOCK.title, BODY)
    fetch(FERRY, LOCK, days_later=1)
    assert desk.texts == [FERRY.text, LOCK.text, BODY, BODY]


def test_a_retry_after_of_years_lasts_a_week(site, fetch):
    site.serve("/ferry", status=503, headers={"Retry-After": "999999999"})
    asked = [fetch(FERRY, days_later=days) and len(pages_asked(site)) for days in (0, 6, 8)]
    assert asked == [1, 1, 2]


def test_a_host_gets_a_hundred_requests_in_a_run_the_newest_first(site, desk, fetch):
    assert "3 left for a later run" in fetch(*tides(103))
    assert (len(pages_asked(site)), len(desk.records)) == (100, 103)
    fetch(*tides(103))
    assert pages_asked(site) == [f"/{number}" for number in reversed(range(103))]


def test_a_host_that_keeps_failing_is_left_alone_and_only_so_many_pages_wait(site, fetch):
    for entry in tides(210):
        site.dead(entry.link)
    assert "200 left for a later run" in fetch(*tides(210))
    assert len(pages_asked(site)) == 5


@pytest.mark.parametrize(("rules", "pause"), [("", 1), ("User-agent: *\nCrawl-delay: 20", 20)])
def test_requests_to_a_host_have_pauses_between_them(named, fetch, monkeypatch, rules, pause):
    pauses = []
    monkeypatch.setattr(
        "beamsum.pipelines.fetching._full_text.time",
        SimpleNamespace(time=time.time, monotonic=lambda: sum(pauses), sleep=pauses.append),
    )
    named.serve("/robots.txt", rules)
    fetch(*tides(3))
    assert pauses == [pause, pause]


def test_pages_that_would_take_over_ten_minutes_wait_for_a_later_run(site, fetch):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 601")
    assert "2 left for a later run" in fetch(*tides(3))
    assert pages_asked(site) == ["/2"]

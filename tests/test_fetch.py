"""`beamsum fetch` against an invented site on loopback, and the digest of what it saves."""

import json
import os
import subprocess
import sys
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to
from fetch_support import FERRY, LOCK
from reading_support import Reading
from site_support import Entry, rss

from beamsum.transforms import ReadDocuments
from beamsum.transforms.plumbing import account_of


def day(offset):
    return f"{datetime.now(UTC) + timedelta(days=offset):%Y-%m-%dT%H:%M:%S}Z"


def test_an_entry_is_saved_with_the_default_fields(site, desk):
    feed = site.feed("/rss", "Harbour Post", [FERRY])
    result = desk.fetch(feed)
    assert (result.status, result.stdout) == (0, "")
    assert result.stderr == f"Saved 1 entry to {desk.folder}. Feeds: 1 read, 0 failed.\n"
    (record,) = desk.records
    assert record.pop("id").endswith(":1")
    assert record == {
        "title": FERRY.title,
        "text": FERRY.text,
        "published": "2026-03-02T08:00:00Z",
        "updated": None,
        "corrected": None,
        "arrived": None,
        "url": f"{site.address}/ferry",
        "source": "Harbour Post",
        "author": None,
        "tags": [],
        "feed": "127.0.0.1",
        "folder": [],
    }
    assert [request.path for request in site.requests] == ["/rss"]
    assert site.requests[0].headers["User-Agent"].startswith("beamsum/")


def test_atom_json_feed_and_the_servers_charset_are_read(site, desk):
    atom = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>a</id><title>One</title></entry></feed>'
    items = [{"id": 7, "content_text": "Two"}, "stray", {"id": [], "content_text": "Three", "tags": 3}]
    polish = rss("Port", [Entry("1", None, "Łódź wypłynęła")]).encode("iso-8859-2")
    desk.fetch(
        site.serve("/atom", atom),
        site.serve("/json", json.dumps({"items": items})),
        site.serve("/pl", polish, headers={"Content-Type": "text/xml; charset=ISO-8859-2"}),
    )
    assert desk.texts == ["One", "Two", "Three", "Łódź wypłynęła"]


@pytest.mark.parametrize("header", [{"ETag": '"v1"'}, {"Last-Modified": "Mon, 02 Mar 2026 08:00:00 GMT"}])
def test_requests_are_conditional(site, desk, header):
    feed = site.serve("/rss", rss("Harbour Post", [FERRY]), headers=header)
    assert [desk.fetch(feed).status for _ in range(3)] == [0, 0, 0]
    assert [request.status for request in site.requests] == [200, 304, 304]
    assert len(desk.files) == 1


def test_only_a_new_or_changed_entry_is_saved_again_even_after_pruning(site, desk):
    nameless = Entry(None, None, "The tide tables are out.")
    feed = site.feed("/rss", "Harbour Post", [FERRY, nameless])
    desk.fetch(feed)
    desk.files[0].unlink()
    for entries in ([nameless], [LOCK, nameless, replace(FERRY, link="/ferry?visit=2", updated=day(0))]):
        site.feed("/rss", "Harbour Post", entries)
        desk.fetch(feed)
    assert desk.texts == [LOCK.text]


def test_every_run_renews_the_bookkeeping_so_that_pruning_by_age_spares_it(site, desk):
    feed = site.feed("/rss", "Harbour Post", [FERRY])
    desk.fetch(feed)
    for path in desk.folder.iterdir():
        os.utime(path, (0, 0))
    desk.fetch(feed)
    assert [path for path in desk.folder.iterdir() if path.stat().st_mtime == 0] == desk.files


def test_two_versions_in_one_feed_give_the_later_once(site, desk):
    later = replace(FERRY, text="The ferry runs again.", updated="2026-03-02T12:00:00Z")
    feed = site.serve("/rss", rss("Harbour Post", [FERRY, later]))
    desk.fetch(feed), desk.fetch(feed)
    assert desk.texts == [later.text]


@pytest.mark.slow
def test_the_digest_reads_the_folder_and_notes_a_dead_feed_alike_on_a_rerun(site, desk, tmp_path):
    feeds = [site.feed("/a", "Post", [FERRY]), site.feed("/b", "Post", [replace(LOCK, id="1")])]
    dead = site.dead("/news/dead?token=hush").replace("://", "://ann:hush@")
    assert desk.fetch(*feeds, dead).status == 0
    until = day(1)
    night = desk.digest("first", "--until", until)
    assert night.counts == [2, 2, 0, 0, 0]  # one guid in two feeds is two articles
    page = (night.folder / "digest.html").read_text()
    assert "it has failed since" in page and "HTTP 500" in page
    assert not [path for path, data in night.files().items() if b"hush" in data]

    site.feed("/news/dead?token=hush", "Late", [])
    desk.fetch(*feeds, dead, days_later=2)
    assert (desk.digest("again", "--until", until).folder / "digest.html").read_text() == page
    assert "has failed" not in (desk.digest("later", "--until", day(3)).folder / "digest.html").read_text()


@pytest.mark.slow
def test_a_correction_with_an_unchanged_date_wins_and_reaches_a_later_night(site, desk):
    wrong = replace(FERRY, text="Three people were hurt in a fire on the island ferry.", published=day(-5))
    right = replace(wrong, text="Nine people were hurt in a fire on the island ferry.")
    feed = site.feed("/rss", "Harbour Post", [wrong])
    desk.fetch(feed)
    first = desk.digest("1", "--since", day(-6), "--until", day(-4))
    site.feed("/rss", "Harbour Post", [right])
    assert "1 entry (1 corrected)" in desk.fetch(feed).stderr
    later = desk.digest("2", "--since", day(-1), "--until", day(1), "--previous", first.folder)
    assert [(row["summary"], row["status"]) for row in later.rows] == [(right.text, "continuing")]
    assert [row["summary"] for row in desk.digest("all").rows] == [right.text]
    assert {record["published"] for record in desk.records} == {wrong.published}


@pytest.mark.parametrize("published", [None, "soon", "2026-03-02", "2999-01-01"])
def test_each_version_is_later_than_the_last_whatever_the_feed_says(site, desk, published):
    for text in ("Three were hurt.", "Nine were hurt.", "Three were hurt."):
        desk.fetch(site.feed("/rss", "Harbour Post", [Entry("1", "Fire", text, published)]))
    times = [max(record["published"], record["updated"] or "") for record in desk.records]
    assert len(times) == 3 and times == sorted(set(times))
    assert len({record["published"] for record in desk.records}) == 1


def test_an_undated_entry_is_dated_when_it_is_first_seen(site, desk):
    before = day(0)
    desk.fetch(site.feed("/rss", "Harbour Post", [replace(FERRY, published=None)]))
    assert before <= desk.records[0]["published"] <= day(0)


def within(desk, since, until):
    return sorted(each.text for each in Reading(desk.folder, since=day(since), until=day(until)).documents)


def test_what_a_known_feed_delivers_late_is_news_but_a_new_feeds_archive_is_not(site, desk):
    old, late = replace(FERRY, published=day(-9)), replace(LOCK, published=day(-5))
    amended = replace(old, text="The island ferry stopped on Sunday.", updated=day(-8))
    known, quiet = site.feed("/known", "Post", [old]), site.feed("/quiet", "Voice", [])
    dead = site.dead("/dead")
    desk.fetch(known, quiet, dead)
    site.feed("/known", "Post", [amended])
    site.feed("/quiet", "Voice", [late])
    archive = [Entry("3", None, "The pier was painted.", day(-4))]
    desk.fetch(known, quiet, site.feed("/dead", "Star", archive), site.feed("/new", "Echo", archive))
    assert within(desk, -3, 0.1) == [late.text, amended.text]
    assert within(desk, 0.1, 3) == []


def test_entries_that_only_get_new_ids_are_not_late_but_a_notice_that_is_given_again_is(site, desk):
    again = replace(LOCK, id="again", published="2026-03-04T09:00Z")
    for entries in ([FERRY, LOCK], [replace(FERRY, id="moved"), again]):
        desk.fetch(site.feed("/rss", "Harbour Post", entries))
    assert within(desk, -1, 1) == [LOCK.text]


def test_a_feed_in_the_state_of_an_older_release_is_known(site, desk):
    desk.fetch(site.feed("/rss", "Harbour Post", [FERRY]))
    path = desk.folder / "_fetch-state.json"
    state = json.loads(path.read_text())
    for feed in state["feeds"].values():
        del feed["first_listed"], feed["is_known"], feed["title"]
    path.write_text(json.dumps(state))
    desk.fetch(site.feed("/rss", "Harbour Post", [LOCK, FERRY]))
    assert (desk.texts, within(desk, -1, 1)) == ([FERRY.text, LOCK.text], [LOCK.text])


@pytest.mark.parametrize(
    "date",
    [
        "2062-03-02",
        pytest.param(day(30), id="next month"),  # parallel workers must collect the same names
        "1970-01-01T00:00+01:00",
        "1970-01-21",
        "0001-01-03",
    ],
)
def test_a_misdated_entry_is_in_the_night_that_fetched_it_and_in_no_other(site, desk, date):
    desk.fetch(site.feed("/rss", "Harbour Post", [replace(FERRY, published=date)]))
    (record,) = desk.records
    older = record | {"id": "older", "text": LOCK.text, "published": date}  # as an older release saved it
    desk.files[0].write_text(f"{json.dumps(record)}\n{json.dumps(older)}\n")
    assert within(desk, -1, 1) == [LOCK.text, FERRY.text]
    assert within(desk, -3, -1) == within(desk, 1, 40) == []


def test_failing_feeds_stop_no_other_and_each_is_named_with_its_cause(site, desk):
    whole = rss("Harbour Post", [FERRY])
    causes = {
        site.dead("/gone", 404): "HTTP 404 Not Found",
        site.refusing: "the connection was refused",
        site.slow("/body", b"HTTP/1.0 200 OK\r\n\r\n" + whole.encode()): "no whole answer within 1 s",
        site.slow("/head", b"HTTP/1.0 200 OK\r\nX-Wait:"): "no whole answer within 1 s",
        site.serve("/page", "<html><body>Moved</body></html>"): "it is not a whole RSS, Atom or JSON feed",
        site.serve("/cut", whole, headers={"Content-Length": 9999}): "the connection failed",
        site.serve("/zip", whole, headers={"Content-Encoding": "gzip"}): "its compression is damaged",
        site.redirect("/loop", "/loop"): "it redirects more than 5 times",
        site.redirect("/odd", "http://[/"): "it leads to a malformed address",
    }
    result = desk.fetch(
        *causes, "post.example/rss", site.feed("/rss", "Post", [LOCK]), flags=["--timeout", 1]
    )
    assert (result.status, desk.texts) == (0, [LOCK.text])
    assert result.stderr.splitlines() == [
        *(
            f"Warning: 127.0.0.1 (line {n} of the list): {cause}"
            for n, cause in enumerate(causes.values(), 1)
        ),
        "Warning: line 10 of the list: it is not an http or https address",
        f"Saved 1 entry to {desk.folder}. Feeds: 1 read, 10 failed.",
    ]


def test_the_run_fails_if_every_feed_does(site, desk):
    result = desk.fetch(site.dead("/a"), site.refusing)
    assert (result.status, result.stderr.splitlines()[-1]) == (1, "beamsum fetch: every feed failed")
    # The first run speaks for the nights before it too.
    night = desk.digest("night", "--allow-empty", "--until", "2026-03-03")
    assert (night.folder / "digest.html").read_text().count("has failed since") == 2


@pytest.mark.parametrize("until", [None, 0, -2])
def test_the_pages_say_that_fetching_has_stopped_and_not_that_nothing_is_new(site, desk, until):
    feed = site.feed("/rss", "Harbour Post", [FERRY])
    desk.fetch(feed, days_later=-5)
    if until == -2:  # a night that is run again, after fetching has resumed
        desk.fetch(feed)
    night = desk.digest("night", "--since", day(-3), *([] if until is None else ["--until", day(until)]))
    page = (night.folder / "digest.md").read_text()
    assert "nothing has been fetched since" in page and "Nothing new." not in page


@pytest.mark.parametrize("form", ["folder", "pattern", "files", "older log"])
def test_a_stale_folder_is_named_beside_other_news_however_it_is_given(site, desk, save, new_pipeline, form):
    feed, other = site.feed("/rss", "Harbour Post", [FERRY]), save(b'{"text": "The pier was painted."}')
    desk.fetch(feed, days_later=-5)
    if form == "older log":
        (desk.folder / "_fetch-failures.json").write_text('{"version": 1, "first_run": 9, "failures": []}')
    paths = {"pattern": [desk.folder / "*.jsonl"], "files": desk.folder.iterdir()}.get(form, [desk.folder])
    with new_pipeline() as pipeline:
        (reading,) = account_of(pipeline | ReadDocuments([other, *paths])).readings
        names = reading.tally | beam.FlatMap(lambda tally: [each.name for each in tally.missing])
        assert_that(names, equal_to(["feeds"]))


def test_a_daily_fetch_that_finds_nothing_is_a_quiet_night(site, desk):
    for days in (-9, -0.9):
        desk.fetch(site.feed("/rss", "Harbour Post", [FERRY]), days_later=days)
    night = desk.digest("night", "--since", day(-0.5), "--until", day(-0.01))
    assert "Nothing new." in (night.folder / "digest.txt").read_text()


def test_a_feeds_retry_after_holds_across_runs_and_for_that_feed_alone(site, desk):
    feeds = site.serve("/busy", status=429, headers={"Retry-After": "7200"}), site.feed("/rss", "Post", [])
    desk.fetch(*feeds)
    site.feed("/busy", "Busy", [FERRY])
    assert "(line 1 of the list): HTTP 429" in desk.fetch(*feeds).stderr
    assert (len(site.asked("/busy")), len(site.asked("/rss"))) == (1, 2)
    desk.fetch(*feeds, days_later=1)
    assert desk.texts == [FERRY.text]


@pytest.mark.parametrize("writes", range(4))
def test_a_run_that_dies_at_any_write_loses_no_entry(site, desk, monkeypatch, writes):
    feed, move, allowed = site.feed("/rss", "Harbour Post", [FERRY]), Path.replace, iter(range(writes))

    def move_or_die(path, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return move(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", move_or_die)
        assert desk.fetch(feed, flags=["--full-text"]).status == 130
    if writes > 1:  # the entry was queued, so it may leave the feed
        site.feed("/rss", "Harbour Post", [])
    desk.fetch(feed)
    assert set(desk.texts) == {FERRY.text}


def test_a_second_run_leaves_the_folder_to_the_first_and_a_kill_frees_it(site, desk):
    asked, done = threading.Event(), threading.Event()
    feed = site.handle("/rss", lambda handler: (asked.set(), done.wait()))
    with subprocess.Popen([sys.executable, "-P", "-m", "beamsum.pipelines", *desk.arguments(feed)]) as first:
        try:
            assert asked.wait(60)
            site.feed("/rss", "Harbour Post", [FERRY])
            second = desk.fetch(feed)
        finally:
            first.kill(), done.set()
    assert (second.status, desk.texts) == (0, []) and "Another fetch" in second.stderr
    desk.fetch(feed)
    assert desk.texts == [FERRY.text]


def test_damaged_bookkeeping_is_started_afresh_and_a_later_releases_is_refused(site, desk):
    feed = site.feed("/rss", "Harbour Post", [FERRY])
    desk.fetch(feed)
    for name in ("_fetch-state.json", "_fetch-failures.json"):
        (desk.folder / name).write_text('{"version": 1, "fe')
    assert "feeds may have failed" in (desk.digest("night").folder / "digest.md").read_text()
    assert desk.fetch(feed).stderr.count("was damaged") == 2
    (desk.folder / "_fetch-state.json").write_text('{"version": 3}')
    result = desk.fetch(feed)
    assert result.status == 1 and "a later release" in result.stderr


def test_the_state_forgets_old_entries_and_feeds_that_left_the_list(site, desk):
    desk.fetch(site.feed("/old", "Old", [FERRY]))
    for start in (0, 600, 1200):
        items = [{"id": number, "title": "Tide"} for number in range(start, start + 600)]
        desk.fetch(site.serve("/json", json.dumps({"items": items})), days_later=31)
    (feed,) = json.loads((desk.folder / "_fetch-state.json").read_text())["feeds"].values()
    assert (len(feed["entries"]), feed["queue"]) == (600 + 500, {})


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--fulltext"], "Did you mean --full-text?"),
        (["--runner=FlinkRunner"], "--runner"),
        (["--timeout", "nan"], "expected over 0"),
        (["--feeds", "absent.opml"], "cannot read absent.opml"),
        (["--output", ""], "a local folder"),  # a variable that cron does not set
        (["--output", "s3://bucket/feeds"], "a local folder"),
    ],
)
def test_wrong_usage_contacts_nothing(site, desk, flags, message):
    result = desk.fetch(site.feed("/rss", "Harbour Post", [FERRY]), flags=flags)
    assert (result.status, site.requests) == (2, []) and message in result.stderr


def test_fetching_does_not_import_beam(site, desk):
    arguments = [*desk.arguments(site.feed("/rss", "Harbour Post", [FERRY])), "--full-text"]
    check = (
        f"import sys, beamsum.pipelines as p; sys.exit(p.main({arguments}) or 'apache_beam' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-P", "-c", check]).returncode == 0

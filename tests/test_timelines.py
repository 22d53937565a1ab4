"""A story's earlier nights, the index of nights, and the roundup of several. The news is invented."""

import io
import json
import shutil
from pathlib import Path

import feedparser
import pytest
from digest_support import Night, record_on

from beamsum.core.news._state import joined
from beamsum.pipelines import _job, main
from beamsum.schemas import TimelineEntry

MARKUP = "<script>document.title='ran'</script><img src=x> & co"
DAYS = ["2026-03-02", "2026-03-03", "2026-03-04"]


def report(id, day, title, text, outlet="Harbour Post"):
    fields = {"published": f"{DAYS[day]}T09:00:00Z", "url": f"https://news.example/{id}", "source": outlet}
    return {"id": id, "title": title, "text": text, **fields}


def on_topics(id, day, *topics, outlet="Harbour Post"):
    return report(id, day, None, record_on(id, *topics)["text"], outlet)


FIRE = "A fire at the Norvik timber mill in Averly has injured {} workers, the Averly fire brigade said."
NIGHTS = [
    [
        report(
            "fire", 0, f"Fire at Norvik mill {MARKUP}", FIRE.format("three") + " The mill's roof fell in."
        ),
        *(on_topics(f"flash-{outlet}", 0, "flash", outlet=outlet) for outlet in "AB"),
    ],
    [
        report("toll", 1, "Seven hurt in Norvik mill fire", FIRE.format("seven"), "Valley Voice"),
        on_topics("aside", 1, "aside"),
    ],
    [
        report(
            "cause",
            2,
            "Norvik mill fire began in a kiln",
            "The fire at the Norvik timber mill in Averly began in a faulty kiln, the fire brigade says.",
            "Radio Skerry",
        ),
        *(on_topics(f"late-{outlet}", 2, "late", outlet=outlet) for outlet in "AB"),
    ],
]


def run(*arguments):
    assert main(list(map(str, arguments))) == 0


def digest(root, day, records, *flags):
    (source := root / f"{day}.jsonl").write_text("\n".join(map(json.dumps, records)))
    output = root / "digests" / day
    run(
        "digest",
        "--input",
        source,
        "--output",
        output,
        "--previous",
        output.parent,
        "--until",
        f"{day}T23:00Z",
        *flags,
    )
    return Night(output)


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    root = tmp_path_factory.mktemp("nights")
    flags = "--index", "--page-title", MARKUP
    return [digest(root, day, records, *flags) for day, records in zip(DAYS, NIGHTS, strict=True)]


@pytest.fixture(scope="module")
def digests(nights):
    return nights[0].folder.parent


@pytest.fixture(scope="module")
def week(digests):
    run("roundup", "--digests", digests, "--output", digests.parent / "week")
    return Night(digests.parent / "week")


def test_a_row_has_its_earlier_headlines_and_leads(nights):
    first, second, third = (
        night.story(id) for night, id in zip(nights, ("fire", "toll", "cause"), strict=True)
    )
    assert first["timeline"] == []
    assert {row["first_seen"] for row in (first, second, third)} == {"2026-03-02T23:00:00Z"}
    assert [
        (each["date"][:10], each["headline"], each["lead"], each["url"]) for each in third["timeline"]
    ] == [
        (DAYS[0], first["headline"], FIRE.format("three"), "https://news.example/fire"),
        (DAYS[1], second["headline"], FIRE.format("seven"), "https://news.example/toll"),
    ]
    assert [each["outdated"] for each in third["timeline"]] == [True, False]
    assert nights[2].story("late-A")["first_seen"] == "2026-03-04T23:00:00Z"


def test_the_page_shows_the_timeline_as_text_and_leads_to_each_night(nights, browser, show):
    select = show(nights[2].folder / "digest.html")
    assert select(".timeline b") == [f"Fire at Norvik mill {MARKUP}", "Seven hurt in Norvik mill fire"]
    assert ["since updated" in text for text in select(".timeline small")] == [True, False]
    assert select(".timeline span") == [FIRE.format("seven")]
    assert select("a[rel=prev]", "e.href") == [(nights[1].folder / "digest.html").as_uri()]
    browser.find_element("css selector", ".timeline small a").click()
    assert select("article:target .headline") == [f"Fire at Norvik mill {MARKUP}"]


def test_stories_that_merge_keep_both_pasts(tmp_path):
    first = digest(tmp_path, DAYS[0], [on_topics("a", 0, "a"), on_topics("b", 0, "b")])
    second = digest(tmp_path, DAYS[1], [on_topics(f"both-{n}", 1, "a", "b") for n in range(3)])
    (row,) = second.rows
    assert len(first.rows) == 2
    assert {each["story"] for each in row["timeline"]} == {each["group"] for each in first.rows}
    run("roundup", "--digests", tmp_path / "digests", "--output", tmp_path / "week")
    assert [len(row["documents"]) for row in Night(tmp_path / "week").rows] == [5]


def test_a_long_timeline_keeps_its_first_night_and_its_latest():
    entries = [TimelineEntry(None, night, "s1", "h", "l", "a", None, None, "en") for night in range(1, 101)]
    assert [each.night for each in joined([entries[50:], entries[:60]])] == [1, *range(72, 101)]


def test_the_index_lists_every_night_and_keeps_stable_addresses(nights, digests, browser, show):
    select = show(digests / "index.html")
    assert select("h1") == [MARKUP]
    assert select("h2 a", "e.href") == [(night.folder / "digest.html").as_uri() for night in nights[::-1]]
    assert f"Fire at Norvik mill {MARKUP}" in select(".headlines a")
    assert f'href="{DAYS[2]}/digest.html"' in (digests / "latest.html").read_text()
    feed = feedparser.parse(io.BytesIO((digests / "latest.atom").read_bytes()))
    assert not feed.bozo
    assert len({entry.id for entry in feed.entries}) == sum(len(night.rows) for night in nights)


def test_running_an_old_night_again_leaves_the_latest_in_place(digests, tmp_path):
    shutil.copytree(digests, tmp_path / "digests")
    digest(tmp_path, DAYS[1], NIGHTS[1], "--index", "--overwrite", "--page-title", MARKUP)
    for name in ("index.html", "latest.html", "latest.atom"):
        assert (tmp_path / "digests" / name).read_bytes() == (digests / name).read_bytes()


def test_the_index_never_replaces_a_file_of_the_users_own(beamsum, save, tmp_path):
    own, source = save(b"<h1>Mine</h1>", "site/index.html"), save(json.dumps(NIGHTS[0][0]).encode())
    result = beamsum("digest", "--input", source, "--output", tmp_path / "site/night", "--index")
    assert result.status == 1 and "was not written by beamsum" in result.stderr
    assert own.read_bytes() == b"<h1>Mine</h1>"


def test_a_roundup_ranks_by_the_whole_spans_coverage(nights, week):
    assert [
        night.rows[0]["group"] == night.story(id)["group"]
        for night, id in ((nights[0], "fire"), (nights[2], "cause"))
    ] == [False, False]
    assert [each["id"] for each in week.rows[0]["documents"]] == ["fire", "toll", "cause"]
    assert [len(row["documents"]) for row in week.rows] == [3, 2, 2, 1]


def test_a_roundup_leaves_out_what_was_corrected_and_has_the_latest_headline(week, show):
    row = week.story("fire")
    assert row["headline"] == "Norvik mill fire began in a kiln"
    assert "seven workers" in row["summary"] and "faulty kiln" in row["summary"]
    assert "three workers" not in row["summary"]
    select = show(week.folder / "digest.html")
    assert "2 March 2026 to 4 March 2026" in select("header p")[0]
    assert all(
        Path(link.removeprefix("file://")).is_file() for link in select(".timeline small a", "e.pathname")
    )


def test_a_roundup_takes_the_nights_between_its_dates(beamsum, digests, tmp_path):
    result = beamsum(
        "roundup", "--digests", digests, "--output", tmp_path, "--since", DAYS[1], "--until", DAYS[2]
    )
    assert result.status == 0
    assert {each["id"] for row in Night(tmp_path).rows for each in row["documents"]} == {"toll", "aside"}


def test_a_roundup_chooses_its_workers_by_the_stories_of_its_nights(beamsum, digests, tmp_path, monkeypatch):
    chosen = []
    monkeypatch.setattr(_job, "workers_for", lambda records: records)
    monkeypatch.setattr(_job, "use_workers", lambda options, count: chosen.append(count))
    assert beamsum("roundup", "--digests", digests, "--output", tmp_path, "--workers", "auto").status == 0
    assert chosen == [sum(len(Night(digests / day).rows) for day in DAYS)]


def test_a_roundup_of_no_night_says_which_there_are(beamsum, digests, tmp_path):
    result = beamsum("roundup", "--digests", digests, "--output", tmp_path, "--since", "2027-01-01")
    assert result.status == 1 and "its nights run from 2026-03-02" in result.stderr


def test_a_damaged_night_is_left_out_of_a_roundup_and_the_page_says_so(beamsum, digests, tmp_path):
    shutil.copytree(digests, tmp_path / "digests")
    next((tmp_path / "digests" / DAYS[1] / "summaries").glob("*.jsonl")).write_text("")
    result = beamsum("roundup", "--digests", tmp_path / "digests", "--output", tmp_path / "week")
    assert result.status == 0 and "a night is left out" in result.stderr
    assert Night(tmp_path / "week").story("aside") is None
    assert "Some input is missing" in (tmp_path / "week/digest.md").read_text()

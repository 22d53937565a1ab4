"""Four nights of `beamsum digest` in one folder of runs, as a cron line would make them."""

import html
import json
import random
import shutil

import pytest
from digest_support import NEWS, Night, read_lines, record_on

from beamsum.pipelines import main

TRAM = (
    "The hillside tram stopped running on Monday after a cable snapped. "
    "Mechanics said the tram cable needs new pulleys. The borough hired minibuses to replace the tram."
)
FROM_TWO_FEEDS = [
    {"id": "1", "source": "top", "url": "https://news.example/tram?src=top", "text": TRAM},
    {
        "id": "2",
        "source": "local",
        "url": "https://news.example/tram?src=local",
        "text": f"{TRAM} Sign up for our newsletter.",
    },
]
FERRY_RETURNS = {
    "id": "ferry-returns",
    "title": "Ferry Marigold returns to Skerry Island",
    "text": "The ferry Marigold returned to Skerry Island on Thursday with a new crankshaft in its engine. "
    "Sound Ferries said that the freight barge would no longer cross Wendle Sound.",
}
RETOLD = record_on("retold", "retold")


def digest(runs, day, files, *flags):
    inputs = runs.parent / f"input-{day}"
    shutil.rmtree(inputs, ignore_errors=True)
    inputs.mkdir()
    for number, records in enumerate(files):
        (inputs / f"{number}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    output = runs / f"2025-03-{day}"
    arguments = ["--input", inputs, "--output", output, "--previous", runs, "--until", f"2025-03-{day}"]
    assert main(["digest", *map(str, arguments), *flags]) == 0
    return Night(output)


def second_feed():
    return [
        *read_lines(NEWS / "night-2.jsonl"),
        *(record_on(f"both-{n}", "large", "small") for n in range(3)),
        *(record_on(f"near-{n}", "left") for n in range(4)),
        *(record_on(f"far-{n}", "right", "elsewhere") for n in range(2)),
        {"id": "tram-elsewhere", "text": f"{TRAM} Thank you for reading the Evening Star, est. 1887."},
    ]


# Another stemmer gives every term another hash, as a later release may.
SECOND_FLAGS = "--method-option", "stemmer=none", "--top", "3"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return tmp_path_factory.mktemp("digest") / "runs"


@pytest.fixture(scope="module")
def first(runs):
    news = read_lines(NEWS / "night-1.jsonl")
    others = [
        *(record_on(f"large-{n}", "large") for n in range(2)),
        record_on("small", "small"),
        *(record_on(f"whole-{n}", "left", "right") for n in range(2)),
        RETOLD | {"text": RETOLD["text"].partition(". ")[0] + "."},
        {"id": "blank", "text": " "},
        record_on("tomorrow", "large") | {"published": "2025-03-11T00:00:00Z"},
    ]
    return digest(runs, 11, [news + FROM_TWO_FEEDS + others, [FROM_TWO_FEEDS[0]] * 30])


@pytest.fixture(scope="module")
def second(runs, first):
    before = first.files()
    told = {"id": "retold-again", "text": first.story("retold")["summary"] + " Read more at example.com"}
    night = digest(runs, 12, [[*second_feed(), told]], *SECOND_FLAGS)
    assert first.files() == before
    return night


@pytest.fixture(scope="module")
def empty(runs, second):
    return digest(runs, 13, [], "--allow-empty", "--remember", "2")


@pytest.fixture(scope="module")
def fourth(runs, empty):
    old = [each for each in read_lines(NEWS / "night-1.jsonl") if each["group"] in ("bakery", "otters")]
    return digest(runs, 14, [[FERRY_RETURNS, *old]])


def test_articles_on_one_event_form_one_story(first):
    news = read_lines(NEWS / "night-1.jsonl")
    pairs = {(each["group"], first.story(each["id"])["group"]) for each in news}
    assert len(pairs) == len(dict(pairs)) == len({story for _, story in pairs}) == 6
    for each in news:
        row = first.story(each["id"])
        assert row["headline"] in [source["title"] for source in row["documents"]]
        assert row["summary"] and row["keyphrases"] and row["status"] == "new"


def test_every_record_is_accounted_for_and_repeated_entries_do_not_fail_the_run(first):
    assert first.counts == [52, 20, 31, 1, 0]
    assert sum(len(row["documents"]) for row in first.rows) == 20
    assert [reject["reason"] for reject in first.table("rejects")].count("duplicate_id") == 30


def test_an_article_from_two_feeds_is_one_story_that_lists_both(first):
    row = first.story("1")
    assert [(each["source"], each["duplicate_of"]) for each in row["documents"]] == [
        ("top", None),
        ("local", "1"),
    ]
    texts = [sentence["text"] for sentence in row["sentences"]]
    assert texts and len(set(texts)) == len(texts) and all(text in TRAM for text in texts)


def test_stories_are_ranked_and_the_pages_show_the_top(second):
    assert [row["rank"] for row in second.rows] == list(range(1, len(second.rows) + 1))
    assert second.story("courier-332")["rank"] < second.story("estuarypost-646")["rank"]
    for name in ("digest.html", "digest.md", "digest.atom"):
        page = html.unescape((second.folder / name).read_text())
        assert [row["rank"] for row in second.rows if row["sentences"][0]["text"] in page] == [1, 2, 3]
    front_page = html.unescape((second.folder / "digest.html").read_text())
    assert all(row["headline"] in front_page for row in second.rows)


def test_a_continuing_story_keeps_its_id_under_another_stemmer_and_repeats_nothing(first, second):
    before, after = first.story("courier-318"), second.story("courier-339")
    assert (after["group"], after["status"]) == (before["group"], "continuing")
    assert after["sentences"] and not any(each["text"] in before["summary"] for each in after["sentences"])
    fire = second.story("courier-332")
    assert fire["status"] == "new" and fire["group"] not in [row["group"] for row in first.rows]


def test_what_was_seen_or_told_is_no_news(second):
    for id in ("valleyvoice-725", "gazette-418", "tram-elsewhere", "retold-again"):
        assert second.story(id) is None
    assert second.counts == [24, 20, 0, 0, 4]


def test_a_corrected_article_tells_only_the_correction(first, second):
    row = second.story("valleyvoice-718")
    assert (row["group"], row["status"]) == (first.story("valleyvoice-718")["group"], "continuing")
    assert len(row["sentences"]) == 1 and "21 May" in row["summary"]


def test_merged_stories_go_on_under_the_id_of_the_larger(first, second):
    large, small = first.story("large-0")["group"], first.story("small")["group"]
    assert large != small and second.story("both-0")["group"] == large
    remembered = {row["id"]: row for row in second.table("state") if row["kind"] == "story"}
    assert small not in remembered
    assert first.story("small")["sentences"][0]["text"] in [text for text, _ in remembered[large]["said"]]


def test_of_a_split_story_the_nearer_part_keeps_the_id(first, second):
    assert second.story("near-0")["group"] == first.story("whole-0")["group"]
    assert second.story("far-0")["status"] == "new"


def test_an_empty_night_carries_the_state_forward(first, empty, fourth):
    assert empty.rows == [] and "Some input is missing" in (empty.folder / "digest.html").read_text()
    row = fourth.story("ferry-returns")
    assert (row["group"], row["status"]) == (first.story("courier-318")["group"], "continuing")


def test_what_stays_away_for_long_is_forgotten(first, second, empty, fourth):
    assert len(empty.table("state")) == sum(row["age"] == 0 for row in second.table("state"))
    (bakery,) = (each["id"] for each in read_lines(NEWS / "night-1.jsonl") if each["group"] == "bakery")
    assert fourth.story(bakery)["status"] == "new"
    assert fourth.story(bakery)["group"] != first.story(bakery)["group"]
    assert fourth.story("valleyvoice-725") is None  # it was in the second night's feed too


def test_a_night_run_again_is_the_same_in_any_order_and_after_later_nights(runs, second, fourth):
    def result():
        state = sorted(map(json.dumps, second.table("state")))
        return second.rows, state, [path.read_bytes() for path in sorted(second.folder.glob("digest.*"))]

    before = result()
    records = read_lines(runs.parent / "input-12" / "0.jsonl")
    random.Random(0).shuffle(records)
    digest(runs, 12, [records[:9], records[9:]], *SECOND_FLAGS, "--overwrite")
    assert result() == before


def test_the_report_of_a_digest_shows_its_stories_and_rejects(beamsum, first, tmp_path):
    copy = shutil.copytree(first.folder, tmp_path / "copy")
    assert beamsum("report", copy, "--top", 2).status == 0
    page = html.unescape((copy / "report.html").read_text())
    assert [row["rank"] for row in first.rows if row["headline"] in page] == [1, 2]
    assert "duplicate_id" in page and "empty_text" in page


def test_a_previous_run_that_cannot_be_continued_is_refused(beamsum, first, tmp_path):
    def refusal(previous, output=tmp_path / "out"):
        result = beamsum(
            "digest", "--input", NEWS / "night-2.jsonl", "--output", output, "--previous", previous
        )
        return result.status, result.stderr

    def edited(name, old, new):
        manifest = shutil.copytree(first.folder, tmp_path / name) / "_manifest.json"
        manifest.write_text(manifest.read_text().replace(old, new))
        return manifest.parent

    unfinished, damaged = (shutil.copytree(first.folder, tmp_path / name) for name in ("a", "b"))
    (unfinished / "_manifest.json").unlink()
    next((damaged / "state").iterdir()).unlink()
    for (status, message), expected_status, cause in [
        (refusal(first.folder, first.folder), 2, "same folder"),
        (refusal(first.folder, first.folder / "inside"), 2, "must not change"),
        (refusal(first.folder / "digest.md"), 2, "is a file"),
        (refusal(unfinished), 1, "not a finished"),
        (refusal(damaged), 1, "is missing"),
        (refusal(edited("c", '"state_version": 4', '"state_version": 99')), 1, "Upgrade beamsum"),
        (refusal(edited("d", '"command": "digest"', '"command": "summarize"')), 1, "no stories to continue"),
    ]:
        assert status == expected_status and cause in message

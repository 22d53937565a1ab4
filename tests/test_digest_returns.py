"""A story that goes back to an earlier state is told so: four nights, with a story of each kind.

All text is invented.
"""

import json

import pytest
from digest_support import Night

from beamsum.pipelines import main

MORE = (
    " Inspectors have walked its whole length twice. A diversion is signed through the villages. Hauliers"
    " have complained about the delays. The council will review its maintenance budget in the autumn."
)


def report(id, text, day, hour=8, **fields):
    return {"id": id, "text": text, "published": day and f"2031-05-0{day}T{hour:02}:00:00Z", **fields}


def in_turn(id, first, second, days=(1, 2, 3), **fields):
    """Three reports, one for each night."""
    texts = zip((first, second, first), days, strict=True)
    return [[report(f"{id}-{n}", text, day, **fields)] for n, (text, day) in enumerate(texts)]


def edits(id, first, second, *, timed):
    """Three versions of one entry."""
    updates = [{"updated": f"2031-05-0{day}T09:00:00Z"} if timed else {} for day in (1, 2, 3)]
    texts = zip((first, second, first), updates, strict=True)
    return [report(id, text, 1, url=f"https://post.example/{id}", **update) for text, update in texts]


PASS = "The Kelder mountain pass is {} to coaches, the highways office said."
SLUICE = "The Lode sluice is releasing {} tonnes of water a second."
FUNICULAR = "Le funiculaire de Vals {} en service pour les skieurs."
WELL = edits(
    "well", *(f"Water from the Tarn well is {word} to drink." for word in ("safe", "not safe")), timed=True
)
LIFT = edits("lift", *(f"The Orde boat lift is {word} for barges." for word in ("shut", "open")), timed=False)
MAST = edits(
    "mast", "The Hallin radio mast is broadcasting.", "Lightning has silenced the Hallin mast.", timed=True
)
KILN = edits("kiln", *(f"The Selby lime kiln employs {count} stokers." for count in (12, 30)), timed=True)
AIRFIELD = in_turn("airfield", *(f"Farrow airfield is {word} to gliders." for word in ("closed", "open")))
DUNES = in_turn(
    "dunes", *(f"Bathing at Wick dunes is {word} by lifeguards." for word in ("banned", "allowed")), (1, 1, 1)
)
TOLL = "The collapse of the Stennet silo has injured {} dockers."
STORIES = {
    "pass": in_turn("pass", PASS.format("closed"), PASS.format("open"), source="Post"),
    "sluice": in_turn("sluice", SLUICE.format(40) + MORE, SLUICE.format(65) + MORE, source="Post"),
    "undated": in_turn("undated", FUNICULAR.format("est"), FUNICULAR.format("n'est pas"), [None] * 3),
    "reworded": in_turn(
        "reworded", "The Ardle canal tunnel is closed.", "Boats use the Ardle canal tunnel again."
    ),
    "well": [WELL[:1], WELL[:2], WELL],  # as a fetched folder keeps every version
    "lift": [[each] for each in LIFT],
    "mast": [[each] for each in MAST],
    "airfield": [AIRFIELD[0], [], AIRFIELD[1] + AIRFIELD[2]],
    "dunes": [[], [], [each | {"published": f"2031-05-03T0{n}:00:00Z"} for n, (each,) in enumerate(DUNES)]],
}
NO_RETURNS = {
    "kiln": [KILN[:1], [], KILN],
    "reprint": [
        [report("reprint-0", TOLL.format(4), 1, title="Silo collapses", source="Post")],
        [report("reprint-1", TOLL.format(9), 2, title="More hurt at silo", source="Post")],
        [report("reprint-2", TOLL.format(4), 3, title="Silo collapses", source="Echo")],
    ],
    "again": [[report(f"again-{day}", "The Corvina airship is grounded by fog.", day)] for day in (1, 2, 3)],
}


def digest(runs, day, source):
    arguments = [
        "--input",
        source,
        "--output",
        runs / str(day),
        "--previous",
        runs,
        "--until",
        f"2031-05-0{day + 1}",
    ]
    assert main(["digest", *map(str, arguments)]) == 0
    return Night(runs / str(day))


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    folder, nights = tmp_path_factory.mktemp("returns"), []
    for day in (1, 2, 3, 4):
        records = [each for story in (STORIES | NO_RETURNS).values() for each in story[min(day, 3) - 1]]
        (folder / "feeds").mkdir(exist_ok=True)
        (folder / "feeds" / "wire.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
        if day < 4:  # the saves of this feed pile up, and have no times
            state = ("moored", "adrift", "moored")[day - 1]
            text = f"The Skerrin weather buoy is {state}."
            entry = f"<item><guid>buoy</guid><description>{text}</description></item>"
            feed = f"<rss version='2.0'><channel><title>Coast</title>{entry}</channel></rss>"
            (folder / "feeds" / f"coast-{day}.xml").write_text(feed)
        nights.append(digest(folder / "runs", day, folder / "feeds"))
    return nights


@pytest.mark.parametrize("kind", STORIES)
def test_the_third_report_is_told(nights, kind):
    third = STORIES[kind][2][-1]
    assert nights[2].story(third["id"])["summary"] == third["text"].removesuffix(MORE)


def test_the_third_save_of_an_entry_is_told(nights):
    assert [night.story("buoy")["summary"].split()[-1] for night in nights[:3]] == [
        "moored.",
        "adrift.",
        "moored.",
    ]


@pytest.mark.parametrize("kind", NO_RETURNS)
def test_a_reprint_a_mere_repeat_and_an_edit_that_was_never_told_stay_copies(nights, kind):
    third = NO_RETURNS[kind][2][-1]
    assert nights[2].story(third["id"]) is None
    assert {row["reason"] for row in nights[2].table("seen") if row["id"] == third["id"]} == {"copy"}


def test_a_return_is_told_once_and_every_record_is_counted(nights):
    assert nights[3].rows == []
    assert all(night.counts[0] == sum(night.counts[1:]) for night in nights)

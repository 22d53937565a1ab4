"""No news is lost or turned around: two nights with one story of each kind. All text is invented."""

import html
import json
import random
import re

import pytest
from digest_support import FOOTER, Night, words_of

from beamsum.pipelines import main

FIRST, SECOND = "2026-04-06", "2026-04-07"


def article(id, text, title=None, *, at=f"{FIRST}T08:00:00Z", **fields):
    return {"id": id, "title": title, "text": text, "published": at, **fields}


def later(id, text, title=None, **fields):
    return article(id, text, title, at=f"{SECOND}T08:00:00Z", **fields)


def frost(valley, **when):
    text = (
        f"Forecasters have issued a frost warning for {valley} Valley until dawn. Growers should "
        "cover seedlings and drain outdoor pipes before dusk. Untreated lanes may be icy, and gritters "
        "will treat main routes only."
    )
    return article(f"frost-{valley}", text, f"Frost warning for {valley} Valley", source="Met", **when)


def outage(district, **when):
    text = (
        "The water company will cut the supply overnight to flush a corroded main. Households should fill "
        "kettles beforehand and run their taps afterwards until the water is clear."
    )
    return article(f"water-{district}", text, f"Water cut overnight: {district}", source="Utility", **when)


def recall(product):
    text = (
        f"Hartwell is recalling its {product} because a loose wire can overheat. Owners should unplug the "
        "appliance and return it to any retailer for a full refund."
    )
    return article(f"recall-{product}", text, f"Hartwell recalls {product}", source="Safety")


def match(home, away, score, scorer):
    text = (
        f"{home} beat {away} {score} in the county hockey league on Sunday. {scorer} scored the opening goal "
        f"from a penalty corner. {home} move up the table, and {away} travel again next weekend."
    )
    return article(f"match-{home}", text, f"{home} {score} {away}")


LONG = (
    "The quarry at Stennet has halted blasting after a landslip buried its access road. Geologists mapped "
    "fissures along the northern rim. Lorries queued for six miles on the bypass. Villagers heard it. "
    "The quarry supplies limestone to three cement kilns. Its licence comes up for renewal soon. "
    "Ramblers were warned off the ridge path. A drone survey found the spoil heap intact. Insurers sent "
    "assessors to the site. Nobody was trapped."
)
AIRSHIP = (
    "The airship Corvina broke from its mooring at Hallin airfield in a gale. The owners said that its "
    "envelope was not damaged. Ground crew chased the trailing ropes across two fields."
)
SNOW = "All schools will stay shut on Tuesday because of heavy snow. Buses are running only on cleared roads."
MINE = "Rescuers said that {} miners are trapped in the Kesh copper shaft after a rockfall."
CANAL = "The Ardle canal lock failed and drained the upper basin. Engineers said that {} narrowboats sank."

ONE = [
    article(
        "jury", "A jury is expected to convict the jockey Bram Oller of race fixing.", "Oller trial nears end"
    ),
    article("tunnel", "Le tunnel du Grand Vallon est ouvert aux camions depuis lundi matin.", language="fr"),
    article("rat", "Der Stadtrat von Selbach stimmt für den Neubau des Hallenbades.", language="de"),
    article("abbey", "Selwick abbey has sold its medieval psalter to a museum for £40,000."),
    article("quarry", LONG),
    article("airship", AIRSHIP, "Airship breaks loose", url="https://wire.example/airship"),
    article("mine-2", MINE.format("four"), at=f"{FIRST}T12:00:00Z"),
    frost("Cobb"),
    *(
        article("pilot", f"Police named the balloon pilot as {name}.", updated=f"{FIRST}T{hour}:00Z")
        for name, hour in (("Karl Denby", 10), ("Ivo Ash", 11))
    ),
    article(
        "probe-1",
        "The Lyra space probe has lost contact with mission control near Jupiter. Engineers fear a leak.",
    ),
    article(
        "probe-2",
        "Mission control regains contact with the Lyra space probe.",
        at=f"{FIRST}T14:00:00Z",
    ),
    outage("Northgate"),
    *(
        article(f"snow-{town}", f"{town.upper()} (Wire) - {SNOW}", f"Snow shuts {town}")
        for town in ("Ely", "Wick")
    ),
    *map(recall, ("kettles", "toasters", "blenders")),
    match("Lindow", "Marbury", "3-1", "Ines Kato"),
    match("Oakhanger", "Pelsall", "2-0", "Ruth Amadi"),
    article("canal-1", CANAL.format("nine") + " Anglers rescued stranded carp from the mud.", source="Post"),
    article("canal-2", CANAL.format("no"), at=f"{FIRST}T15:00:00Z", source="Echo"),
    article(
        "zoo",
        "A keeper was mauled by a lynx at Farrow zoo and has died of his wounds.",
        updated=f"{FIRST}T08:00Z",
    ),
    article(
        "zoo", "A keeper was mauled by a lynx at Farrow zoo and is recovering.", updated=f"{FIRST}T11:00Z"
    ),
    article("7", "The Brindle choir won the national madrigal prize on Sunday.", source="Alpha"),
    article("7", "Singers of the Brindle choir took the madrigal prize with a Flemish piece.", source="Beta"),
    article(
        "comet", "Amateur astronomers photographed a green comet over Tarn Fell.", at="2062-04-06T08:00:00Z"
    ),
]
ONE_BY_ID = {each["id"]: each for each in ONE}
TWO = [
    later("jury-2", "A jury has acquitted the jockey Bram Oller of race fixing.", "Oller cleared"),
    later(
        "tunnel-2",
        "Le tunnel du Grand Vallon n'est pas ouvert aux camions depuis lundi matin.",
        language="fr",
    ),
    later("rat-2", "Der Stadtrat von Selbach stimmt gegen den Neubau des Hallenbades.", language="de"),
    later("abbey-2", "For £40,000, the abbey at Selwick sold its medieval psalter to a museum."),
    later("quarry-2", LONG.replace("Nobody was trapped.", "Two drivers were trapped.")),
    later(
        "airship-footer",
        "HALLIN (Wire) - " + AIRSHIP.replace("said", "stated") + FOOTER,
        "Gale frees airship",
    ),
    later("airship-copy", AIRSHIP.replace("said", "stated") + " Tell us what you saw."),
    article("mine-1", MINE.format("thirty"), at=f"{FIRST}T09:00:00Z"),
    article("zoo", "A keeper was mauled by a lynx at Farrow zoo and is critical.", updated=f"{FIRST}T10:00Z"),
    *(frost(valley, at=f"{SECOND}T08:00:00Z") for valley in ("Wendle", "Lode")),
    outage("Southmead", at=f"{SECOND}T08:00:00Z"),
]


def digest(runs, day, records, *flags):
    source = runs / f"{day}.jsonl"
    source.write_text("".join(json.dumps(record) + "\n" for record in records))
    arguments = ["--input", source, "--output", runs / "runs" / day, "--previous", runs / "runs", *flags]
    assert main(["digest", "--language-field", "language", *map(str, arguments)]) == 0
    return Night(runs / "runs" / day)


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    runs = tmp_path_factory.mktemp("news")
    return digest(runs, FIRST, ONE, "--top", 1), digest(runs, SECOND, TWO)


@pytest.mark.parametrize(
    ("id", "news"),
    [
        ("jury", "has acquitted"),
        ("tunnel", "n'est pas ouvert"),
        ("rat", "gegen den Neubau"),
        ("quarry", "Two drivers were trapped."),
    ],
)
def test_a_reversal_is_told_the_next_night(nights, id, news):
    first, second = nights
    row = second.story(f"{id}-2")
    assert news in row["summary"] and len(row["sentences"]) == 1
    assert (row["group"], row["status"]) == (first.story(id)["group"], "continuing")


def test_within_a_night_the_later_figure_replaces_the_earlier(nights):
    row = nights[0].story("canal-1")
    assert "no narrowboats sank" in row["summary"] and "nine" not in row["summary"]
    assert [each["duplicate_of"] for each in row["documents"]] == [None, None]


def test_within_a_night_a_reversal_in_other_words_is_told(nights):
    assert nights[0].story("probe-1")["summary"].endswith(ONE_BY_ID["probe-2"]["text"])


def test_the_version_that_was_updated_last_is_told_though_it_is_shorter(nights):
    assert nights[0].story("zoo")["summary"].endswith("is recovering.")
    assert nights[0].story("pilot")["summary"].endswith("Ivo Ash.")


def test_what_arrives_late_does_not_undo_a_correction(nights):
    assert nights[1].story("mine-1") is None and nights[1].story("zoo") is None


def test_two_feeds_may_use_one_id(nights):
    row = nights[0].story("7")
    assert sorted((each["id"], each["source"]) for each in row["documents"]) in (
        [("7", "Alpha"), ("7~2", "Beta")],
        [("7", "Beta"), ("7~2", "Alpha")],
    )


@pytest.mark.parametrize(
    ("night", "id"),
    [
        *((0, f"recall-{product}") for product in ("kettles", "toasters", "blenders")),
        *((0, f"match-{team}") for team in ("Lindow", "Oakhanger")),
        *((0, f"snow-{town}") for town in ("Ely", "Wick")),
        *((1, id) for id in ("frost-Wendle", "frost-Lode", "water-Southmead")),
    ],
)
def test_each_filling_of_a_template_is_a_story_of_its_own(nights, night, id):
    row = nights[night].story(id)
    assert (len(row["documents"]), row["status"], bool(row["summary"])) == (1, "new", True)
    assert id.partition("-")[2] in row["headline"]


def test_every_seen_article_is_listed_with_what_it_repeats(nights):
    first, second = nights
    seen = {row["id"]: row for row in second.table("seen")}
    assert seen.keys() == {"abbey-2", "airship-copy", "airship-footer", "mine-1", "zoo"}
    assert second.counts[-1] == len(seen)
    copy, retelling = seen["airship-copy"], seen["abbey-2"]
    assert (copy["reason"], copy["repeats_id"], copy["repeats_url"]) == (
        "copy",
        "airship",
        ONE_BY_ID["airship"]["url"],
    )
    assert (retelling["reason"], retelling["repeats_id"]) == ("retelling", "abbey")
    assert retelling["story"] == first.story("abbey")["group"]


def test_a_story_that_was_on_no_page_comes_with_its_beginning_but_not_with_what_was_corrected(nights):
    for name in ("digest.html", "digest.md", "digest.atom"):
        before, after = (html.unescape((night.folder / name).read_text()) for night in nights)
        assert "has halted blasting" not in before and "has halted blasting" in after
        assert "est ouvert aux camions" not in after
    assert "has halted blasting" not in nights[1].story("quarry-2")["summary"]
    shown = {row["group"] for row in nights[1].rows}
    stories = [row for row in nights[1].table("state") if row["kind"] == "story"]
    assert all(not row["unshown"] for row in stories if row["id"] in shown)
    assert any(row["unshown"] for row in stories)


def test_a_date_far_ahead_neither_dates_the_night_nor_ranks_first(nights):
    manifest = json.loads((nights[0].folder / "_manifest.json").read_text())
    assert manifest["details"]["night"]["time"] == f"{FIRST}T15:00:00Z"
    assert nights[0].story("comet")["rank"] > 1 and "2062-04-06" in " ".join(manifest["warnings"])


def test_changing_the_name_figure_or_polarity_of_a_lead_never_leaves_an_article_seen(tmp_path):
    rng = random.Random(12)
    originals, changed = [], []
    for number in range(90):
        words = words_of(f"topic-{number}")
        names = [f"{words.pop().title()} {words.pop().title()}" for _ in range(2)]
        figures = rng.sample([*map(str, range(2, 999)), "seven", "sixty", "1,200"], 2)
        slots = {"name": names, "figure": figures, "not": rng.sample(["", rng.choice(["not ", "never "])], 2)}
        frame = rng.choice(
            [
                "{name} has {not}moved {figure} crates of {0} to the {1} {2} depot.",
                "The {0} {1} has {not}paid {figure} pounds for {2} to {name}.",
                "Officials said that {name} had {not}seen the {0} {1} {2} rise to {figure}.",
            ]
        )
        lead = [*rng.sample(words, 3)]
        body = " ".join(
            "The {} {} have {} that {} {}.".format(*rng.sample(words, 5))
            for _ in range(rng.choice([0, 3, 25]))
        )
        before = {slot: values[0] for slot, values in slots.items()}
        slot = rng.choice(list(slots))
        old, new = (frame.format(*lead, **values) for values in (before, before | {slot: slots[slot][1]}))
        originals.append(article(f"a{number}", f"{old} {body}", language="en"))
        changed.append(later(rng.choice("ab") + str(number), f"{new} {body}", language="en") | {"lead": new})
    digest(tmp_path, FIRST, originals)
    second = digest(tmp_path, SECOND, changed)
    assert second.table("seen") == []
    assert [each["lead"] for each in changed if each["lead"] not in second.story(each["id"])["summary"]] == []


def test_the_pages_name_missing_input_and_do_not_call_the_night_quiet(nights, tmp_path):
    feeds = tmp_path / "feeds"
    (feeds / "<b>").mkdir(parents=True)
    (feeds / "good.jsonl").write_text(json.dumps(ONE_BY_ID["abbey"]) + "\n")

    def pages():
        flags = [
            "--input",
            feeds,
            "--output",
            tmp_path / "out",
            "--previous",
            nights[0].folder,
            "--overwrite",
        ]
        assert main(["digest", *map(str, flags)]) == 0
        return [(tmp_path / "out" / f"digest.{kind}").read_text() for kind in ("html", "md", "atom")]

    assert all("Nothing new." in page and "is missing" not in page for page in pages()[:2])
    (feeds / "<b>" / "wire.json").write_text("Slow down")
    for page in pages():
        assert "Nothing new" not in page and re.search("lt;b&.*gt;/wire.json", page)
        assert str(tmp_path) not in page


@pytest.mark.parametrize("tolls", [("Six", "No"), ("No", "Six")])
def test_of_an_rss_entry_with_no_time_of_update_the_last_save_is_told(tmp_path, tolls):
    for hour, toll in zip((9, 10), tolls, strict=True):
        entry = f"<guid>weir</guid><description>{toll} canoeists were hurt at Marl weir.</description>"
        feed = f"<rss version='2.0'><channel><title>Post</title><item>{entry}</item></channel></rss>"
        (tmp_path / f"post-{hour}.xml").write_text(feed)
    assert main(["digest", "--input", str(tmp_path / "*.xml"), "--output", str(tmp_path / "out")]) == 0
    assert [row["summary"] for row in Night(tmp_path / "out").rows] == [
        f"{toll} canoeists were hurt at Marl weir."
    ]


def test_a_huge_title_fills_no_page_and_does_not_swell_the_state(tmp_path):
    huge = ONE_BY_ID["airship"] | {"title": "Airship " * 100_000, "source": "Wire " * 100_000}
    night = digest(tmp_path, FIRST, [huge])
    assert main(["report", str(night.folder)]) == 0
    files = [*night.folder.glob("digest.*"), night.folder / "report.html"]
    assert len(files) == 6 and max(path.stat().st_size for path in files) < 20_000
    assert 0 < len(json.dumps(night.table("state"))) < 20_000

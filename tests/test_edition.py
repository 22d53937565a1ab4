"""What a desk asks of an edition from raw feeds. All outlets and their news are invented."""

import json
from itertools import count

import pytest
from digest_support import Night

from beamsum.core.news import Interests, plan_edition, standing_of
from beamsum.core.news._kinds import kind_of_article
from beamsum.schemas import Document, Source, Story

OUTLETS = ("Wire", "Courier", "Bugle", "Ledger", "Clarion", "Gazette")
NUMBERS = count(1)


def entry(outlet, title, text="", hour=8, day=2, path="news", **fields):
    number = next(NUMBERS)
    return {
        "id": f"e{number}",
        "source": outlet,
        "url": f"https://{outlet.lower()}.example/{path}/{number}",
        "published": f"2026-03-{day:02}T{hour:02}:00:00Z",
        "title": title,
        "text": text,
        **fields,
    }


def reports(*pairs, hour=8, **fields):
    """One article from each outlet in turn, an hour apart."""
    return [entry(OUTLETS[n], *pair, hour=hour + n, **fields) for n, pair in enumerate(pairs)]


CRASH = reports(
    ("Cargo plane crashes near Vellmark airport", "A cargo plane crashed near Vellmark airport on Monday."),
    ("Two pilots die as cargo plane crashes at Vellmark", "Both pilots of a cargo plane died at Vellmark."),
    ("Vellmark cargo plane crash kills two pilots", "A cargo plane came down short of Vellmark airport."),
    ("Cargo plane crash at Vellmark airport kills pilots", "Two pilots were killed in a crash at Vellmark."),
)
CHEESE = reports(
    (
        "Dairy recalls goat cheese over listeria",
        "Hollin Dairy recalled its goat cheese after finding listeria.",
    ),
    ("Listeria prompts goat cheese recall", "Goat cheese from Hollin Dairy is being recalled over listeria."),
)


@pytest.fixture
def digest(beamsum, tmp_path):
    """Runs a night. The last one of another day is its `--previous`."""

    def run(entries, *flags, day=3):
        source, output = tmp_path / f"{day}.jsonl", tmp_path / "nights" / str(day)
        source.write_text("".join(json.dumps(each) + "\n" for each in entries))
        flags = ["--until", f"2026-03-{day:02}T06:00:00Z", "--previous", output.parent, "--overwrite", *flags]
        run.result = beamsum("digest", "--input", source, "--output", output, *flags)
        assert run.result.status == 0, run.result.stderr
        return Night(output)

    return run


def shown(row):
    return f"{row['headline']} {row['summary']}"


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("opinion", {"url": "https://courier.example/opinion/2026/port-plan"}),
        ("opinion", {"url": "https://bote.example/meinung/hafen", "language": "de"}),
        ("opinion", {"tags": ["Editorials"]}),
        ("opinion", {"title": "Opinion: The port plan is a folly"}),
        ("live", {"title": "Port vote live: councillors begin their debate"}),
        ("media", {"url": "https://courier.example/video/port-plan"}),
        ("deal", {"url": "https://courier.example/deals/kettles"}),
        ("deal", {"title": "Save $80 on this cordless vacuum, now 40% off at its lowest price"}),
        ("service", {"title": "Precio del trigo hoy, lunes 2 de marzo", "language": "es"}),
        ("newsletter", {"title": "Monday Briefing: the port plan and more"}),
        ("news", {"url": "https://courier.example/business/deals/norvik-buys-mill"}),
        ("news", {"url": "https://courier.example/news/video"}),
        ("news", {}),
    ],
)
def test_an_articles_kind_is_what_its_outlet_calls_it(kind, fields):
    given = {"title": "Council approves the port plan", "published": "2026-03-02T08:00:00Z", "language": "en"}
    document = Document("a", **given | fields)
    assert kind_of_article(document, document.language) == kind


def test_only_news_leads_or_headlines_a_story_that_has_any(digest):
    verdict = "The council's shameful bridge toll is a tax on the poor of Kelm, and deserves to fail."
    columns = [
        entry(name, "Kelm's bridge toll is shameful", f"{verdict} {name} says no.", 20, path="opinion")
        for name in OUTLETS[:2]
    ]
    report = entry(
        "Ledger", "Kelm council approves bridge toll", "Kelm council approved a bridge toll on Monday."
    )
    (row,) = digest([*columns, report]).rows
    assert (row["headline"], row["summary"], row["kind"]) == (report["title"], report["text"], "news")
    assert sorted(each["kind"] for each in row["documents"]) == ["news", "opinion", "opinion"]


def test_a_story_with_no_news_is_labelled_and_ranks_below_the_news_unless_it_is_muted(digest):
    offers = reports(
        *[
            (f"Toaster bargain number {n} for spring", f"This toaster is a spring bargain at {n}9 crowns.")
            for n in range(4)
        ],
        path="deals",
    )
    kinds = [row["kind"] for row in digest([*offers, CHEESE[0]]).rows]
    assert kinds[0] == "news" and set(kinds[1:]) == {"deal"}
    for flags in (["--mute-kinds", "deal"], ["--mute-addresses", "/deals/"]):
        night = digest([*offers, CHEESE[0]], *flags)
        assert [row["kind"] for row in night.rows] == ["news"] and night.counts[3] == len(offers)


def test_a_title_that_an_outlet_prints_every_day_is_a_service(digest):
    tides = [
        entry("Courier", f"Gezeiten am {name} in Kelm", text, day=day, language="de")
        for day, name, text in [
            (1, "Sonntag", "Das Wasser steigt früh."),
            (2, "Montag", "Die Flut kommt spät."),
        ]
    ]
    assert {row["kind"] for row in digest(tides).rows} == {"service"}


def test_the_figure_that_outlets_agree_on_is_told(digest):
    (row,) = digest(
        reports(
            (
                "Norvik fined 40 million over dumped sludge",
                "The regulator fined Norvik 40 million crowns for dumping sludge in the Aune.",
            ),
            (
                "Regulator fines Norvik 40 million for sludge",
                "Norvik must pay 40 million crowns over sludge that it dumped.",
            ),
            ("Norvik gets 40 million fine over sludge", "Anglers had complained for years."),
            ("Norvik fined over sludge", "Paper maker Norvik was fined on Monday over sludge."),
        )
    ).rows
    assert "40 million" in row["summary"]


def test_the_outcome_beats_the_preview_even_if_only_titles_have_it(digest):
    early = reports(
        ("Le Sénat votera la loi sur les phares", "Le Sénat votera ce soir la loi sur les phares."),
        (
            "Loi sur les phares : vote incertain au Sénat",
            "Le gouvernement cherche des voix pour la loi sur les phares.",
        ),
        ("Le Sénat examine la loi sur les phares", "Le débat sur la loi sur les phares a commencé au Sénat."),
        language="fr",
    )
    late = reports(
        ("Le Sénat adopte la loi sur les phares", "La séance a duré dix heures."),
        ("Le Sénat adopte de justesse la loi sur les phares", "Les gardiens applaudissent."),
        ("Phares : le Sénat adopte la loi", "Le texte part en commission."),
        hour=20,
        language="fr",
    )
    top = digest(early + late).rows[0]
    assert "adopte" in top["summary"] and "votera" not in shown(top)
    (quoted,) = [each for each in top["sentences"] if each["index"] == -1]
    title = next(each["title"] for each in late if each["id"] == quoted["doc_id"])
    assert title[quoted["start"] : quoted["end"]] == quoted["text"]


def test_a_report_is_not_passed_on_once_its_source_has_become_the_news(digest):
    rumour = "Norvik is about to sell its Aune paper mill to Orbix, according to the Examiner."
    top = digest(
        reports(
            ("Norvik to sell Aune paper mill to Orbix", rumour),
            ("Norvik silent on Aune paper mill sale", "A spokesman would not be drawn."),
            ("Examiner retracts Aune paper mill sale story", "An editor apologised to readers."),
            ("Norvik weighs future of Aune paper mill", "Workers fear a sale of the mill."),
            ("Union seeks talks on Norvik's Aune paper mill", "A meeting is planned."),
        )
    ).rows[0]
    assert len(top["documents"]) == 5 and "about to sell" not in top["summary"]


def test_a_quoted_title_becomes_the_headline_of_its_own_standfirst(digest):
    deck = (
        "La decisión llegó tras doce horas de reunión con los gremios del puerto de Almira y afecta a "
        "cuatrocientos estibadores."
    )
    (row,) = digest(
        reports(
            ("El gobernador cerró el puerto de Almira", deck),
            ("Cerró el puerto de Almira por orden del gobernador", "Crece el malestar en Almira."),
            ("Almira: el gobernador cerró el puerto", "Los barcos esperan fuera de Almira."),
            language="es",
        )
    ).rows
    assert row["summary"] == deck and "cerró el puerto" in row["headline"]


def test_a_headline_is_a_reports_title_and_no_teaser_or_question(digest):
    teasers = [
        entry(
            "Clarion",
            "Watch: the moment a cargo plane crashes at Vellmark",
            "Watch the Vellmark cargo plane crash.",
            20,
        ),
        entry(
            "Gazette",
            "Why did the cargo plane crash at Vellmark?",
            "Our reporter looks at the Vellmark crash.",
            21,
        ),
    ]
    top = digest(CRASH + teasers).rows[0]
    (own,) = [each for each in CRASH if each["id"] == top["headline_doc_id"]]
    assert top["headline"] == own["title"] and "Watch" not in top["summary"]


@pytest.mark.parametrize(
    ("text", "doubt"), [("", "no_text"), ("Would you have gone out in such weather?", "junk")]
)
def test_with_no_sentence_to_trust_a_story_is_its_headline(digest, text, doubt):
    lone = entry("Wire", "Lifeboat rescues three kayakers off Skarn Head", text)
    night = digest([lone, *CHEESE])
    row = night.story(lone["id"])
    assert (row["headline"], row["summary"], row["sentences"], row["doubts"]) == (
        lone["title"],
        "",
        [],
        [doubt],
    )
    assert not digest([lone, *CHEESE], day=4).rows


def test_two_events_that_look_alike_are_both_told(digest):
    banks = [
        entry(
            outlet,
            f"{bank} {verb} quarterly profit",
            f"{bank} {verb} a quarterly profit on Monday, as lending grew.",
        )
        for bank in ("Orbix Bank", "Tessaly Bank")
        for outlet, verb in zip(OUTLETS, ("reports", "posts"), strict=False)
    ]
    assert sorted(row["summary"].split()[0] for row in digest(banks).rows) == ["Orbix", "Tessaly"]


def test_a_newsletter_has_no_earlier_nights(digest):
    def letter(day, name, text):
        return entry("Courier", f"{name} Briefing: what you need for the day", text, 5, day)

    digest([letter(3, "Tuesday", "Also: a beekeeper retires after fifty summers.")])
    night = digest([letter(4, "Wednesday", "Also: the ferry company names its new boat.")], day=4)
    assert night.rows and "beekeeper" not in (night.folder / "digest.html").read_text()


def story(id, title, *outlets, day=10, copies=()):
    documents = [
        Source(
            f"{id}{n}",
            title,
            source=name,
            published=f"2026-03-{day:02}T00:00:00Z",
            duplicate_of="x" if n in copies else None,
        )
        for n, name in enumerate(outlets)
    ]
    return Story(id, "", [], [], [], documents, "en", [], headline=title)


def planned(rows, **interests):
    standings = [standing_of(row, "2026-03-10T06:00:00Z", Interests(**interests)) for row in rows]
    places = dict(plan_edition(standings))
    return {row.group: places[each.id] for row, each in zip(rows, standings, strict=True)}


def order(rows, **interests):
    places = planned(rows, **interests)
    return sorted(places, key=lambda id: places[id].rank)


def test_more_outlets_and_fresher_articles_rank_higher():
    falling = [
        story("three", "Dam opens", *"abc"),
        story("copies", "Mill shuts", *"abc", copies=(1, 2)),
        story("one outlet", "Ferry sinks", *"aaa"),
        story("one", "Bees swarm", "a"),
        story("old", "Choir wins", "a", day=9),
    ]
    assert order(falling[::-1]) == [row.group for row in falling]


def test_a_desk_can_weigh_outlets_and_watch_names():
    rows = [story("dam", "Dam opens", *"ab"), story("mill", "Norvik shuts a mill", "c")]
    assert order(rows) == ["dam", "mill"]
    assert order(rows, outlet_weights={"c": 3}) == order(rows, watch=("Norvik",)) == ["mill", "dam"]


def test_angles_are_folded_under_their_happening_and_count_for_its_rank():
    rows = [
        story("crash", "A cargo plane crashes at Vellmark airport", *"abc"),
        story("grief", "Town of Vellmark mourns crew of cargo plane", *"de"),
        story("budget", "Ministers agree on a budget", *"abcd"),
        story("choir", "Choir from Vellmark wins a prize", "a"),
        story("other", "A cargo plane lands safely at Ostrel airport", "a"),
    ]
    places = planned(rows)
    assert {id: place.parent for id, place in places.items() if place.parent} == {"grief": "crash"}
    assert [each.story for each in places["crash"].angles] == ["grief"]
    assert (order(rows)[:2], order(rows)[-1]) == (["crash", "budget"], "grief")
    assert order(rows, pin=("grief",))[0] == "grief"


def test_a_term_of_the_headline_always_counts(digest, tmp_path):
    pilots = [*CRASH, entry("Clarion", "Cargo plane crash at Vellmark", "A cargo plane has crashed.")]
    config = tmp_path / "desk.toml"
    config.write_text(
        """
        outlet-weights = { "wire.example" = 2 }
        sections = [
            {name = "Both", all = ["cheese", "listeria"]},
            {name = "Neither", all = ["cheese", "plane"]},
            {name = "Passing", include = ["short"], anywhere = true},
            {name = "Subject", include = ["short"]},
            {name = "Columns", kinds = ["opinion"]},
        ]
        """
    )
    night = digest(pilots + CHEESE, "--config", config)
    assert [row["sections"] for row in night.rows] == [["Passing"], ["Both"]]
    rare = next(
        word for word in night.rows[0]["headline"].split() if word.lower() in ("pilots", "airport", "plane")
    )
    assert [row["sections"] for row in digest(pilots + CHEESE, "--mute", rare).rows] == [[]]


def test_an_editor_can_pin_a_story_by_its_id_or_an_address(digest):
    last = digest(CRASH + CHEESE).rows[-1]
    assert "cheese" in last["summary"]
    for name in (last["group"], CHEESE[1]["url"].replace("https", "http") + "/?utm_source=mail#top"):
        assert digest(CRASH + CHEESE, "--pin", name).rows[0]["group"] == last["group"]
        assert "no story" not in digest.result.stderr
    digest(CRASH + CHEESE, "--pin", CHEESE[1]["url"] + "0", "--drop", "s123")
    assert digest.result.stderr.count("no story of this night has") == 2


def test_a_dropped_story_comes_back_only_with_news(digest):
    night = digest(CRASH + CHEESE, "--drop", CRASH[0]["url"])
    assert len(night.rows) == 1 and "Vellmark" not in (night.folder / "digest.html").read_text()
    assert night.counts[3] == len(CRASH) and "no story" not in digest.result.stderr
    assert not digest(CRASH + CHEESE, day=4).rows
    found = "Investigators found ice on the wings of the cargo plane that crashed at Vellmark airport."
    (row,) = digest(
        [*CRASH, entry("Wire", "Ice found on crashed Vellmark cargo plane", found, day=4)], day=5
    ).rows
    assert (row["summary"], row["timeline"]) == (found, [])


def test_a_feature_that_comes_late_to_its_point_still_has_a_text(digest):
    musing = "Have you ever lost a glove? We all have. You stand there. I did, last week. So did you."
    point = "Orbix has built a heated glove that rings when it is dropped."
    (row,) = digest(
        [entry("Wire", "At last, a glove that cannot get lost", f"{musing} Would you pay? {point}")]
    ).rows
    assert (row["summary"], row["doubts"]) == (point, [])


@pytest.mark.parametrize(("first", "is_shown"), [("fireworks", False), ("Orbix in schools", True)])
def test_a_like_event_of_the_night_before_is_not_shown_as_earlier(digest, first, is_shown):
    law = "Skarn governor Ida Quill signed a law that bans {} across the province, {}."
    earlier = entry("Wire", f"Governor of Skarn signs law banning {first}", law.format(first, "to applause"))
    digest([*CRASH, earlier], "--top", 1)
    ends = ["her office said", "despite protests", "from next spring", "as expected", "with large fines"]
    second = [(f"Governor of Skarn signs law banning Orbix {end}", law.format("Orbix", end)) for end in ends]
    night = digest(reports(*second, day=3), "--top", 1, day=4)
    assert night.rows[0]["status"] == "continuing"
    assert (first in (night.folder / "digest.html").read_text()) == is_shown

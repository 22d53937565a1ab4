"""What an editor asks of a briefing, one kind of defect at a time. All text is invented."""

import pytest

from beamsum.core import news, summarize
from beamsum.schemas import Document

FIRE = "A fire destroyed a timber warehouse in Harwick on Monday, the fire service said."
CREWS = "Forty firefighters kept the flames from a fuel depot beside the warehouse."


def article(title, *paragraphs, day=2, hour=8, **fields):
    published = f"2026-03-{day:02}T{hour:02}:00:00Z"
    return Document(f"{day}-{hour}", "\n\n".join(paragraphs), title=title, published=published, **fields)


def brief(*documents, **options):
    row = summarize(list(documents), method="briefing", explain=True, **options)
    texts = {document.id: document.text for document in documents}
    assert all(texts[each.doc_id][each.start : each.end] == each.text for each in row.sentences)
    return row


def headline_of(row):
    return news.headline_of(row).text


def told(*documents, **options):
    return [sentence.text for sentence in brief(*documents, **options).sentences]


def of_the_fire(*paragraphs, **options):
    return told(article("Fire destroys Harwick timber warehouse", *paragraphs), **options)


def test_a_run_of_one_article_is_kept_in_its_order_with_a_reason_for_each_sentence():
    owner = '"The whole winter stock of the warehouse is gone," owner Ida Quill said.'
    past = "The warehouse was built in 1911 as a rope works."
    cause = "Investigators suspect that a faulty heater started the fire."
    row = brief(article("Fire destroys Harwick timber warehouse", FIRE, CREWS, cause, owner, past))
    assert [(each.text, each.reason) for each in row.sentences] == [
        (FIRE, "lead"),
        (CREWS, "new figure"),
        (cause, "detail"),
        (owner, "reaction"),
        (past, "background"),
    ]


def test_reasons_are_given_only_when_asked_for():
    assert summarize(FIRE, method="briefing").sentences[0].reason is None


def test_the_latest_event_leads_and_gives_the_headline():
    arrest = "Police arrested a night watchman on Wednesday over the Harwick warehouse fire."
    row = brief(
        article("Fire destroys Harwick timber warehouse", FIRE, CREWS),
        article("Watchman arrested over Harwick fire", arrest, day=4),
    )
    assert (row.sentences[0].text, headline_of(row)) == (arrest, "Watchman arrested over Harwick fire")


def test_a_turn_leads_even_if_it_is_badly_put():
    ban = "Harwick council banned street music in its market square on Monday."
    reversal = "The decision on street music in Harwick was overturned within hours."
    row = brief(article("Harwick bans street music", ban), article("Buskers cheer", reversal, hour=15))
    assert row.sentences[0].text == reversal
    assert "bans" not in headline_of(row)


def test_a_late_sidelight_does_not_lead_a_large_story():
    leads = [
        FIRE,
        "A timber warehouse in Harwick was destroyed by fire on Monday.",
        "Fire destroyed a large Harwick timber warehouse on Monday morning.",
        "Harwick lost its biggest timber warehouse when a fire destroyed it on Monday.",
        "A huge fire has destroyed a timber warehouse at Harwick docks.",
    ]
    main = [article("Fire destroys Harwick timber warehouse", lead, hour=n) for n, lead in enumerate(leads)]
    cat = "A ginger cat named Biscuit has turned up at a Harwick bakery after two nights away."
    row = brief(*main, article("Ginger cat turns up at bakery", cat, day=4))
    assert row.sentences[0].text in leads


def test_a_teaser_is_passed_over_for_the_sentence_that_tells_the_title():
    assert of_the_fire("Nobody in Harwick slept much that night.", FIRE)[0] == FIRE


def test_a_lead_that_needs_no_introduction_is_preferred():
    vague = "The building collapsed on Monday after a fire destroyed its timber, Harwick officials said."
    first = told(
        article("Harwick warehouse fire destroys timber", vague, CREWS),
        article("Fire destroys Harwick timber warehouse", FIRE, hour=9),
    )[0]
    assert first == FIRE


def test_a_lead_with_the_full_name_is_preferred_to_one_with_the_surname():
    short = "Brandvold is retiring after nine seasons as captain of Harwick Rovers."
    whole = "Harwick Rovers captain Oskar Brandvold is retiring after nine seasons with the team."
    title = "Rovers captain Brandvold is retiring after nine seasons"
    more = "Brandvold scored 61 goals for Rovers and won two cups as captain."
    assert told(article(title, short, more, hour=9), article(title, whole))[0] == whole


def test_a_lead_that_only_sets_a_scene_gives_way():
    scene = "Heading into spring, the Harwick timber warehouse was full when a fire destroyed it."
    title = "Fire destroys Harwick timber warehouse"
    assert told(article(title, scene, CREWS, hour=9), article(title, FIRE))[0] == FIRE


def test_the_day_of_most_articles_leads_though_their_titles_are_loose():
    old = article("Timber price rises on new tariff", "The timber price rose after a new tariff was set.")
    falls = ["Timber lost a fifth of its value on Monday.", "Traders sold timber heavily on Monday."]
    new = [article("Timber takes a battering", lead, day=9, hour=n) for n, lead in enumerate(falls)]
    assert told(old, *new)[0] in falls


def test_each_outlets_lead_is_told_once_and_another_article_earns_its_place_with_a_new_fact():
    loss = "Insurers put the cost of the warehouse fire at 3 million pounds."
    reworded = "Flames gutted a Harwick lumber depot on Monday and left only its walls standing."
    sentences = told(
        article("Fire destroys Harwick timber warehouse", FIRE, CREWS),
        article("Harwick warehouse fire guts timber store", reworded, loss, hour=7),
    )
    assert (FIRE in sentences) != (reworded in sentences)
    assert {CREWS, loss} <= set(sentences)


@pytest.mark.parametrize(
    "again",
    [
        "The timber warehouse in Harwick was completely destroyed by the fire.",
        "Forty firefighters were sent to the warehouse from nearby towns.",
        "A fuel depot was spared when flames turned north, to general relief in Harwick.",
    ],
)
def test_a_writers_own_repeat_is_left_out(again):
    assert of_the_fire(FIRE, CREWS, again) == [FIRE, CREWS]


def test_a_superseded_toll_is_left_out_however_often_it_was_given():
    early = "At least 3 hikers died in an avalanche above Skarn on Monday, rescuers said."
    other = "An avalanche above Skarn killed 3 hikers on Monday."
    late = "The number of dead in the Skarn avalanche has climbed to 11, rescuers said."
    row = brief(
        article("Skarn avalanche kills 3", early),
        article("3 dead in Skarn avalanche", other, hour=9),
        article("Skarn avalanche toll climbs to 11", late, hour=20),
    )
    assert (row.summary, headline_of(row)) == (late, "Skarn avalanche toll climbs to 11")


@pytest.mark.parametrize(
    ("day", "when", "is_told"),
    [(2, "today", True), (3, "today", False), (3, "last year", True), (4, "yesterday", False)],
)
def test_a_word_for_a_day_is_left_out_once_it_would_mislead(day, when, is_told):
    inspected = f"Safety inspectors visited the Harwick warehouse {when} and found broken sprinklers."
    title = "Fire destroys Harwick timber warehouse"
    older = [article(title, FIRE, inspected, hour=hour) for hour in range(1, 5)]
    later = "Fire has razed a timber warehouse in Harwick, and police have sealed off its ruins."
    sentences = told(*older, article("Fire razes Harwick timber warehouse", later, day=day, hour=12))
    assert (inspected in sentences) == is_told


@pytest.mark.parametrize(
    ("introduction", "dangling"),
    [
        ("Warehouse manager Oskar Brandvold", "Brandvold said the warehouse had no insurance."),
        ("A barge moored there", "The barge was towed away from the warehouse."),
        ("A guard", "He had left the warehouse before midnight."),
        ("A dredger, Silver Heron,", "Silver Heron was towed away from the warehouse."),
    ],
)
def test_nothing_is_told_without_its_introduction(introduction, dangling):
    filler = "and a long line of neighbours, dockers, clerks, drivers and passers-by who stood all night"
    introducing = f"{introduction} {filler} in the cold wind were seen near the Harwick warehouse."
    assert of_the_fire(FIRE, introducing, dangling, max_words=30) == [FIRE]
    assert of_the_fire(FIRE, introducing, dangling) == [FIRE, introducing, dangling]


@pytest.mark.parametrize(
    "junk",
    [
        ["Smoke is seen rising over the Harwick warehouse district."],
        ["Crews hosed down a roof in Harwick. (Photo: Ada Voss/Courier)"],
        ["In other news, a pensioner has grown the heaviest leek in Harwick."],
        ["Our readers can send us their pictures of the warehouse."],
        ['"It was the worst warehouse blaze in years."'],
        ["The mayor of Harwick wrote on her page:", "Such a sad night for the warehouse staff was had."],
        ["Sad night for Harwick, as the warehouse was loved.", "— Ida Quill (@quill) March 2, 2026"],
        ["The warehouse's owners didn't immediately reply to a request for comment."],
        ["A new thriller by Mona Reeve has topped the charts."],
    ],
)
def test_what_is_not_the_story_is_left_out_though_there_is_room(junk):
    assert of_the_fire(FIRE, *junk) == [FIRE]


@pytest.mark.parametrize(
    "opening",
    [
        "Firefighter Tom Reyes (4) is helped from a Harwick warehouse, Monday, March 2, 2026, in Essex.",
        "Ida Quill is a Harwick timber and warehouse enthusiast who lives by the sea.",
        "Celebrating a century of the Courier! Readers have saved thousands with weekly coupons.",
    ],
)
def test_a_caption_a_promotion_or_a_note_on_the_author_does_not_lead(opening):
    assert of_the_fire(opening, FIRE) == [FIRE]


@pytest.mark.parametrize(
    "label", ["HARWICK (Wire) - ", "NIGHT OF FLAMES ", "Harwick, Essex (HBC) ", "Monday, 2 March 2026 "]
)
def test_the_start_moves_past_a_dateline_or_a_glued_heading(label):
    assert of_the_fire(label + FIRE) == [FIRE]


def test_a_bodys_own_initials_are_no_agency():
    named = "Harwick Fire Service (HFS) Chief Ada Voss said a fire destroyed a furniture warehouse on Monday."
    assert of_the_fire(named) == [named]


def test_the_start_moves_past_a_connective_whose_sentence_is_left_out():
    rest = "Harwick council has offered the warehouse a new site."
    assert of_the_fire(FIRE, "Did anyone see it coming?", f"However, {rest}") == [FIRE, rest]


def test_a_french_story_drops_what_points_to_a_sentence_that_is_left_out():
    lead = "Un incendie a détruit lundi un entrepôt de bois à Valmont, selon les pompiers."
    long = "Un gardien " + "très fatigué et " * 10 + "inquiet a signalé une odeur dans l'entrepôt."
    pointing = "La police de Valmont a entendu cet homme mardi."
    document = article("Un incendie détruit un entrepôt à Valmont", lead, long, pointing)
    assert told(document, max_words=30, language="fr") == [lead]


@pytest.mark.parametrize(("between", "is_told"), [(" ", False), ("\n\n", True)])
def test_after_a_gap_a_language_with_unspoken_subjects_goes_on_only_at_a_paragraph(between, is_told):
    lead = "Požár v pondělí zničil sklad dřeva v Lipnici, uvedli hasiči."
    long = "Hlídač " + "velmi unavený a " * 10 + "vyděšený ucítil kouř ve skladu."
    unspoken = "Podle policie opustil sklad v Lipnici před půlnocí."
    document = article("Požár zničil sklad dřeva v Lipnici", lead, long + between + unspoken)
    assert (unspoken in told(document, max_words=30, language="cs")) == is_told


def test_a_mr_whom_the_article_never_introduces_is_left_out():
    assert of_the_fire(FIRE, "Mr Brandvold said the warehouse had no insurance.") == [FIRE]


def test_a_quotation_that_is_not_closed_is_left_out():
    said = "'The warehouse was my life,' owner Ida Quill said."
    assert of_the_fire(FIRE, f"{said} 'Nobody can rebuild a warehouse in a week.") == [FIRE, said]


def test_a_query_brings_in_its_answer():
    answer = "Buses will avoid the Harwick waterfront until Friday."
    assert of_the_fire(FIRE, CREWS, answer, max_sentences=2) == [FIRE, CREWS]
    assert of_the_fire(FIRE, CREWS, answer, max_sentences=2, query="buses") == [FIRE, answer]


def test_a_story_with_no_good_lead_is_still_told_within_the_budget():
    assert of_the_fire("It burned down, and we saw it!") == ["It burned down, and we saw it!"]
    (cut,) = of_the_fire(f"NIGHT OF FLAMES {FIRE}", max_words=3)
    assert cut and len(cut.split()) <= 3


@pytest.mark.parametrize(
    ("title", "fields"),
    [
        ("Fire destroys Q&A's warehouse | The Courier", {}),
        ("Local news | Fire destroys Q&amp;A&#39;s warehouse", {}),
        ("Fire destroys Q&A's warehouse - Radio North", {}),
        ("Fire destroys Q&A's warehouse (VIDEO)", {}),
        ("Courier - Fire destroys Q&A's warehouse", {"url": "https://www.courier.example/1"}),
        ("Fire destroys Q&A's warehouse – harwick.example", {"source": "harwick.example"}),
    ],
)
def test_a_headline_is_without_what_its_site_has_added(title, fields):
    assert headline_of(brief(article(title, FIRE, **fields))) == "Fire destroys Q&A's warehouse"


@pytest.mark.parametrize(
    "title", ["Fire destroys warehouse - and a week of work", "The warehouse fire was ours - Norvik"]
)
def test_a_headline_keeps_its_own_dash(title):
    assert headline_of(brief(article(title, FIRE, source="Courier"))) == title


@pytest.mark.parametrize("title", [None, "Radio North", "Search : Radio North"])
@pytest.mark.parametrize("keyphrases", [0, 5])
def test_a_headline_is_never_a_sites_name(title, keyphrases):
    headline = headline_of(brief(article(title, FIRE), keyphrases=keyphrases))
    assert "timber warehouse" in headline.lower()
    assert len(headline) < len(FIRE) * 2 / 3


@pytest.mark.parametrize("poor", ["Fire destroys timber ware...", "Fire destroys timber wareh", "What a day"])
def test_a_cut_or_empty_title_gives_way_to_another_articles(poor):
    whole = "Timber warehouse burns in Harwick"
    row = brief(article(poor, FIRE, CREWS), article(whole, "Photo", hour=9))
    assert headline_of(row) == whole


def test_an_earlier_title_that_says_the_opposite_is_never_the_headline():
    row = brief(
        article("Regulator approves Orbix takeover", "A regulator approved the Orbix takeover of Lumen."),
        article(None, "A regulator has blocked the Orbix takeover of Lumen after all.", hour=17),
    )
    assert "blocked" in row.summary
    assert "approves" not in headline_of(row)


def test_a_huge_title_is_cut():
    assert len(headline_of(brief(article("warehouse " * 500, FIRE)))) <= 200

"""Sections, watchlists and mutes. The news is invented."""

import json

import pytest
from digest_support import NEWS, Night, group_of, read_lines, record_on

from beamsum.core.news import interests_from, place_story
from beamsum.schemas import TimelineEntry
from beamsum.transforms import Digest, ReadDocuments, WriteDigest

FILLER = " ".join(f"The committee met in room {number} of the town hall." for number in range(12))


def article(title, text=FILLER, **fields):
    return group_of(text, title=title, **fields).articles[0]


def placed(articles, timeline=(), mute=(), **section):
    interests = interests_from(sections=[{"name": "Watch", **section}], mute=mute)
    return place_story(articles, [], "en", list(timeline), interests)


@pytest.mark.parametrize(
    ("term", "title", "is_found"),
    [
        ("Norvik", "NORVIK cuts jobs", True),
        ("norvik", "Norvik's chief resigns", True),
        ("Norvik", "Norvik-owned mill closes", True),
        ("Norvik", "Norviks merge", False),
        ("Norvik", "Norvikdale mill closes", False),
        ("ferry", "Two ferries collide", True),
        ("wind farms", "Wind-farm plan is dropped", True),
        ("wind farm", "Wind damages a farm", False),
        ("strike", "Dockers are striking again", True),
        ("universe", "University raises its fees", False),
        ("Fed", "Feds raid a mill", False),
        ("Fed", "Gulls are fed by tourists", False),
        ("Fed", "Fed raises its rate", True),
        ("Apple", "A poor apple harvest", False),
        ("apple", "Apple harvest fails", True),
        ("WHO", "Who will run the port?", False),
        ("WHO", "WHO warns of measles", True),
        ("Citroen", "Citroën recalls vans", True),
        ("US", "U.S. raises tariffs", True),
        ("C++", "C++ turns fifty", True),
        ("AT&T", "AT&T sells its masts", True),
    ],
)
def test_a_term_is_a_whole_word_or_phrase_in_any_case_and_inflection(term, title, is_found):
    assert placed([article(title)], include=[term]).sections == ["Watch"] * is_found


@pytest.mark.parametrize(
    ("language", "term", "title"),
    [
        ("de", "Fähre", "Zwei Fähren fallen aus"),
        ("ru", "паром", "Движение паромов остановлено"),
        ("fr", "usine", "L'usine ferme ses portes"),
        ("zh", "渡轮", "岛上的渡轮停航了"),
    ],
)
def test_terms_are_found_in_other_languages(language, term, title):
    assert placed([article(title, title, language=language)], include=[term]).sections == ["Watch"]


@pytest.mark.parametrize(
    ("text", "is_about"),
    [
        (f"{FILLER} The chairs came from Norvik.", False),
        (f"Unlike Norvik, the council has kept its staff. {FILLER}", False),
        (f"Norvik will close its mill in May. {FILLER} Norvik blamed the price of timber.", True),
        ("Norvik will close its mill in May. Forty people work there.", True),
        (FILLER + " Norvik has lost money again." * 3, True),
    ],
)
def test_a_passing_mention_is_not_enough(text, is_about):
    assert placed([article("Mill news", text)], include=["Norvik"]).sections == ["Watch"] * is_about


def test_a_story_needs_more_than_one_stray_article_and_names_the_term_that_matched():
    others = [article("Mill closes")] * 3
    assert not placed([article("Norvik mill closes"), *others], include=["Norvik"]).sections
    found = placed([article("Norvik mill closes")] * 2 + others, include=["Telmar", "Norvik"])
    assert [(each.section, each.term) for each in found.matches] == [("Watch", "Norvik")]


def test_a_story_stays_in_its_section_when_later_news_only_mentions_the_term():
    later = [article("Mill staff march", f"{FILLER} They have written to Norvik.")]
    entry = TimelineEntry(None, 1, "s1", "Norvik closes mill", "It shuts in May.", "a", None, None, "en")
    assert not placed(later, include=["Norvik"]).sections
    assert placed(later, [entry], include=["Norvik"]).sections == ["Watch"]


def test_a_story_is_excluded_or_muted_only_if_half_of_it_is_about_the_term():
    review, news = article("Norvik saw: a review"), article("Norvik saw goes on sale")
    for articles, is_hidden in (([review, news], True), ([review, news, news], False)):
        found = placed(articles, mute=["reviews"], include=["Norvik"], exclude=["review"])
        assert (found.is_muted, found.sections) == (is_hidden, [] if is_hidden else ["Watch"])


@pytest.mark.parametrize(
    ("section", "is_in"),
    [
        ({"fields": {"folder": ["Sport", "local"]}}, True),
        ({"fields": {"folder": "Sport"}}, False),
        ({"fields": {"tags": "mills"}}, True),
        ({"fields": {"source": "harbour post", "folder": "Local"}}, True),
        ({"fields": {"source": "Harbour Post", "folder": "Sport"}}, False),
        ({"language": "en-GB"}, True),
        ({"language": ["fr", "de"]}, False),
        ({"language": "en", "include": "ferry"}, False),
    ],
)
def test_a_section_can_ask_for_a_field_or_a_language(section, is_in):
    fields = {"folder": "Local", "tags": ["timber", "mills"]}
    found = placed([article("Mill closes", source="Harbour Post", fields=fields)], **section)
    assert found.sections == ["Watch"] * is_in


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"name": "A"}, r"start each with \[\[sections\]\]"),
        ([{"name": "A", "includes": ["x"]}], "Did you mean include"),
        ([{"name": "A", "page-title": "x"}], "other settings go above the sections"),
        ([{"include": ["x"]}], "section 1 needs a name"),
        ([{"name": "A"}, {"name": "A"}], "two sections are named 'A'"),
        ([{"name": "A", "include": "Norvik, Telmar"}], "write several terms as a list"),
        ([{"name": "A", "include": ["chip*"]}], "no wildcard"),
        ([{"name": "A", "include": [""]}], "not empty"),
        ([{"name": "A", "top": 0}], "at least 1"),
        ([{"name": "A", "language": "xx-yy-zz"}], "unknown language"),
    ],
)
def test_a_wrong_section_is_refused_with_its_cause(sections, message):
    with pytest.raises(ValueError, match=message):
        Digest(sections=sections)


def test_a_section_on_a_field_that_is_not_kept_is_refused(new_pipeline):
    documents = new_pipeline() | ReadDocuments(NEWS / "night-1.jsonl")
    with pytest.raises(ValueError, match=r"keep=\['folder'\]"):
        _ = documents | Digest(sections=[{"name": "A", "fields": {"folder": "x"}}])


def test_one_run_fills_every_section(new_pipeline, show, tmp_path):
    sections = [
        {"name": "Boats", "include": ["ferries", "submarine"]},
        {"name": "Radio", "fields": {"source": "Radio Skerry"}, "top": 1},
        {"name": "Space", "include": ["rocket"]},
    ]
    with new_pipeline() as p:
        _ = p | ReadDocuments(NEWS / "night-1.jsonl") | Digest(sections=sections) | WriteDigest(tmp_path)
    night, news = Night(tmp_path), read_lines(NEWS / "night-1.jsonl")
    (ferry,) = {night.story(each["id"])["group"] for each in news if each["group"] == "ferry"}
    radio = {night.story(each["id"])["group"] for each in news if each["source"] == "Radio Skerry"}
    assert [row["group"] for row in night.rows if "Boats" in row["sections"]] == [ferry]
    assert {row["group"] for row in night.rows if "Radio" in row["sections"]} == radio

    select = show(tmp_path / "digest.html")
    assert select("h2.name", "e.textContent.trim()") == ["Boats", "Radio", "Space", "Other top stories"]
    assert select("#section-1 article", "e.id") == [ferry]
    assert select("#section-1 .matched", "e.textContent.trim()") == ["Matched: ferries"]
    assert (
        len(select("#section-2 article"))
        <= 1
        < len(radio)
        == len(select("#section-2 :is(article, .headlines li)"))
    )
    assert sorted(select("article", "e.id")) == sorted(row["group"] for row in night.rows)


def test_muted_stories_and_outlets_are_left_out_and_accounted_for(beamsum, save, tmp_path):
    records = [
        record_on("kept", "a") | {"url": "https://notrumours.example/1"},
        record_on("by-name", "a") | {"source": "The Daily Rumour"},
        record_on("by-site", "b") | {"url": "https://live.rumours.example/1"},
        record_on("by-term", "c") | {"title": "Horoscopes for March"},
    ]
    source = save("\n".join(map(json.dumps, records)).encode())
    flags = "--mute", "horoscope", "--mute-outlets", "the daily rumour", "rumours.example"
    assert beamsum("digest", "--input", source, "--output", tmp_path / "out", *flags).status == 0
    night = Night(tmp_path / "out")
    assert [[each["id"] for each in row["documents"]] for row in night.rows] == [["kept"]]
    assert {row["id"]: row["reason"] for row in night.table("seen")} == dict.fromkeys(
        ("by-name", "by-site", "by-term"), "muted"
    )
    assert night.counts == [4, 1, 0, 3, 0]


@pytest.mark.parametrize(("similarity", "stories"), [(0.1, 1), (0.9, 2)])
def test_story_similarity_loosens_or_tightens_the_grouping(beamsum, save, tmp_path, similarity, stories):
    source = save("\n".join(map(json.dumps, [record_on("1", "a", "b"), record_on("2", "a", "c")])).encode())
    flags = "--output", tmp_path / "out", "--story-similarity", similarity
    assert beamsum("digest", "--input", source, *flags).status == 0
    assert len(Night(tmp_path / "out").rows) == stories

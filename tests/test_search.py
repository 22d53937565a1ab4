"""Searching one night, in a browser. The news is invented."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from page_support import MARKUP, fold, publish, results_in, search, story, written
from selenium.webdriver import ActionChains, Keys

from beamsum.schemas import Document, Keyphrase, Source

HEADLINES = [
    "Norvik recalls its kettles",
    "The Fed holds rates",
    "Federal tariffs rise",
    "Café on the Hauptstraße reopens",
    "U.S. envoy visits Red Harbour",
    "Harbour turns red",
    "诺维克发布新Nova手机",
    "وصلت العبّارة إلى الميناء",
    MARKUP,
]


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    stories = [story(rank, headline) for rank, headline in enumerate(HEADLINES, 1)]
    stories += [story(rank, f"Barge {rank} waits", sections=["Boats"]) for rank in range(10, 251)]
    stories[0].keyphrases = [Keyphrase("Norvik", 1.0)]
    stories[149].documents.append(Source("b", "Norvik’s barge is stuck"))
    stories[199] = story(200, "Kiln shut", Document("a", f"The NORVIK kiln was shut. It read {MARKUP}"))
    stories[209] = written(stories[209], "Gabarra de Norvik", "Sigue esperando.", "es")
    stories[0], angle = fold(stories[0], story(251, "Buyers sue Norvik", kind="opinion"))
    return publish(tmp_path_factory.mktemp("night"), [*stories, angle], top=9, sections=["Boats"]).parent


ON_NORVIK = [HEADLINES[0], "Barge 150 waits", "Kiln shut", "Gabarra de Norvik", "Buyers sue Norvik"]


@pytest.mark.parametrize("screen", ["phone", "desktop"])
def test_a_reader_finds_every_story_on_a_name_and_opens_one_by_keyboard(browser, show, night, screen):
    select = show(night / "digest.html", screen)
    ActionChains(browser).send_keys(Keys.TAB, "norvik", Keys.ENTER).perform()
    assert [headline for headline, _ in results_in(browser)] == ON_NORVIK
    assert select("#results .quiet") == ["Norvik’s barge is stuck"]
    assert select("#results .note") == ["Machine-written", "Opinion"] and len(select("mark")) == 5
    assert select("html", "e.scrollWidth <= innerWidth && innerWidth") == [360 if screen == "phone" else 1280]
    to_the_second_result = [Keys.TAB] * 6
    ActionChains(browser).send_keys(*to_the_second_result, Keys.ENTER).perform()
    assert browser.find_element("css selector", "article:target .headline").text == "Barge 150 waits"


def test_a_keyphrase_is_a_link_to_its_stories(browser, show, night):
    show(night / "digest.html")
    browser.find_element("css selector", "#s1 .phrases a").click()
    assert [headline for headline, _ in results_in(browser)] == ON_NORVIK


@pytest.mark.parametrize(
    ("query", "ranks"),
    [
        ("fed", [2]),
        ("tariff", [3]),
        ('"tariff"', []),
        ("CAFE hauptstrasse", [4]),
        ("red harbour", [5, 6]),
        ("“red harbour”", [5]),
        ("u.s.", [5]),
        ("发布", [7]),
        ("nova", [7]),
        ("ميناء العبارة", [8]),
        ("kettles fed", []),
        ("(.*) kettles\\", [1]),
    ],
)
def test_how_words_match(browser, night, query, ranks):
    assert search(browser, night, q=query) == [HEADLINES[rank - 1] for rank in ranks]


def test_the_stories_and_the_query_stay_text(browser, show, night):
    show(night / "digest.html")
    browser.find_element("name", "q").send_keys(MARKUP, Keys.ENTER)
    assert [headline for headline, _ in results_in(browser)] == [MARKUP, "Kiln shut"]
    assert MARKUP in browser.find_element("css selector", "#results article + article").text
    assert browser.find_element("name", "q").get_property("value") == MARKUP


def test_a_long_list_goes_on_when_the_reader_asks(browser, night):
    assert len(search(browser, night, section="Boats")) == 200
    browser.find_element("id", "more").send_keys(Keys.ENTER)
    assert len(results_in(browser)) == 240 and not browser.find_element("id", "more").is_displayed()
    assert browser.switch_to.active_element.text == "Barge 211 waits"


def test_it_works_from_a_web_server_that_names_the_wrong_charset(browser, night):
    class Handler(SimpleHTTPRequestHandler):
        def guess_type(self, path):
            return "text/html" if path.endswith(".html") else "text/javascript; charset=iso-8859-1"

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=night)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            assert search(browser, f"http://127.0.0.1:{server.server_port}", q="发布") == [HEADLINES[6]]
        finally:
            server.shutdown()


def test_a_file_that_is_gone_is_not_passed_over_in_silence(browser, tmp_path):
    publish(tmp_path, [story(1, "Barge waits"), story(101, "Barge sinks")])
    assert len(search(browser, tmp_path, q="barge")) == 2
    assert not browser.find_element("id", "failed").is_displayed()
    (tmp_path / "search-1.js").unlink()
    assert search(browser, tmp_path, q="barge") == ["Barge sinks"]
    assert browser.find_element("id", "failed").is_displayed()


def test_without_scripts_the_page_says_so_and_leads_back(browser, night):
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        browser.get(f"{night.as_uri()}/search.html?q=norvik")
        assert browser.find_element("css selector", "noscript .missing").size["height"] > 0
        browser.find_element("link text", "Front page").click()
        assert browser.find_element("css selector", "#s1 .headline").text == HEADLINES[0]
    finally:
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})


def test_a_story_is_found_by_a_name_that_only_its_articles_text_has(beamsum, browser, save, tmp_path):
    text = (
        "The island ferry stopped on Monday after a fire in its engine room. "
        "Engineers from Halvorsen will look at the engine, and Halvorsen may replace it."
    )
    source = save(json.dumps({"title": "Ferry stops", "text": text}).encode())
    assert (
        beamsum(
            "digest", "--input", source, "--output", tmp_path / "out", "--max-sentences", 1, "--keyphrases", 0
        ).status
        == 0
    )
    assert "Halvorsen" not in (tmp_path / "out/digest.html").read_text()
    assert search(browser, tmp_path / "out", q="halvorsen") == ["Ferry stops"]
    assert browser.find_element("css selector", "#results mark").text == "Halvorsen"

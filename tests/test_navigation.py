"""Finding one's way on a digest's pages, in a browser, in either direction. The news is invented."""

import re

import pytest
from page_support import dead_links, fold, publish, story

from beamsum.schemas import Document

ARABIC = "Apple تعلن عن هاتف جديد"


@pytest.fixture(scope="module")
def busy_night(tmp_path_factory):
    headline = "Engineers drain lock {} on the Wend canal after a gate gives way overnight"
    stories = [story(rank, headline.format(rank)) for rank in range(1, 451)]
    return publish(tmp_path_factory.mktemp("busy"), stories)


@pytest.mark.parametrize("screen", ["phone", "desktop"])
def test_five_headlines_are_on_the_first_screen(show, busy_night, screen):
    select = show(busy_night, screen)
    assert sum(select(".glance a", "e.getBoundingClientRect().bottom <= innerHeight")) >= 5


def test_every_story_is_within_two_clicks(show, busy_night):
    links = show(busy_night)("a:not([href^=http], [href^=search])", "e.getAttribute('href')")
    pages = {link.partition("#")[0] or busy_night.name for link in links}
    in_full = {name: show(busy_night.with_name(name))("article", "e.id") for name in pages}
    assert sorted(id for ids in in_full.values() for id in ids) == sorted(f"s{n}" for n in range(1, 451))
    for page, _, id in (link.partition("#") for link in links if re.search(r"#s\d+$", link)):
        assert id in in_full[page or busy_night.name]


def left_edges(select, selector, *words):
    """Where each word stands within the first element of a selector, from the left of the screen."""
    edge = """(w => {
        const texts = document.createTreeWalker(e, NodeFilter.SHOW_TEXT), range = new Range();
        while (texts.nextNode() && !texts.currentNode.data.includes(w));
        const at = texts.currentNode.data.indexOf(w);
        range.setStart(texts.currentNode, at), range.setEnd(texts.currentNode, at + w.length);
        return range.getBoundingClientRect().left;
    })"""
    return select("html", f"(e => {list(words)!r}.map({edge}))(e.querySelector({selector!r}))")[0]


def descends(edges):
    return edges == sorted(set(edges), reverse=True)


def test_an_arabic_story_runs_from_the_right_even_if_it_opens_with_a_latin_word(show, tmp_path):
    documents = [
        Document(
            str(number),
            sentences=[text],
            title=ARABIC,
            source=outlet,
            language="ar",
            url=f"https://news.example/{number}",
            published="2026-03-02T05:00:00Z",
        )
        for number, (text, outlet) in enumerate(
            [
                ("Apple تعلن عن هاتف جديد باسم Nova.", "Harbour Post"),
                ("Nova يباع في الربيع المقبل.", "صوت الوادي"),
            ]
        )
    ]
    select = show(publish(tmp_path, [story(1, ARABIC, *documents), story(2, "Lock drained")]), "desktop")
    select("details", "e.open = true")
    for selector in (".glance a", "#s1 .headline", "#s1 .sources li"):
        assert descends(left_edges(select, selector, "Apple", "تعلن", "جديد"))
    assert descends(left_edges(select, "#s1 .summary", "Apple", "باسم", "Nova", "1", "يباع", "2"))
    assert descends(left_edges(select, "#s1 .sources li small", "Post", "Harbour", "UTC", "March", "2 "))
    assert descends(left_edges(select, "#s2 .headline", "drained", "Lock"))


def test_a_direction_override_in_a_title_has_no_effect(tmp_path):
    title = "Invoice \u202efdp.exe is a fake"
    page = publish(tmp_path, [story(1, title, Document("a", "The invoice is a fake.", title=title))])
    for name in ("digest.html", "digest.md", "digest.atom", "digest.txt"):
        text = page.with_name(name).read_text(encoding="utf-8")
        assert "Invoice fdp.exe" in text and "\u202e" not in text


def test_sources_are_named_and_linked_as_well_as_they_can_be(show, tmp_path):
    documents = [
        Document("9f86d081884c7d65", "The ferry stopped on Monday.", source="Wire " * 200),
        Document("b", "Buses will run instead.", title="Buses", url="https://news.example/b"),
        Document("copy", "Cranes were oiled.", title="Ferry stops", url="https://copy.example/a"),
    ]
    row = story(1, "Ferry stops", *documents)
    by_id = {each.id: each for each in row.documents}
    by_id["copy"].duplicate_of = documents[0].id
    select = show(publish(tmp_path, [row]))
    select("details", "e.open = true")
    assert documents[0].id not in select("body")[0] and select("body")[0].count("Wire") < 50
    links = dict(select("a.sentence", "[e.textContent, e.href]"))
    assert links["The ferry stopped on Monday."] == "https://copy.example/a"
    sizes = select("sup a", "[e.getBoundingClientRect().width, e.getBoundingClientRect().height]")
    assert sizes and min(map(min, sizes)) >= 24  # the least that WCAG asks of a target


def test_a_right_to_left_headline_has_its_number_on_the_right(show, tmp_path):
    arabic = Document("a", "توقفت العبارة بعد حريق في غرفة المحرك.", language="ar")
    select = show(publish(tmp_path, [story(1, ARABIC, arabic), story(2, "Lock drained")]))
    margins = "(s => [s.direction, s.marginLeft, s.marginRight])(getComputedStyle(e))"
    assert select(".glance li", margins) == [["rtl", "0px", "24px"], ["ltr", "24px", "0px"]]


def test_on_a_phone_a_sentence_looks_like_a_link_and_one_article_is_cited_too(browser, show, tmp_path):
    select = show(publish(tmp_path, [story(1, "Lock drained")]))
    assert select("a.sentence", "getComputedStyle(e).textDecorationLine") == ["underline"]
    browser.find_element("css selector", "sup a").click()
    assert select("li:target", "e.checkVisibility() && e.querySelector('a').href") == [
        "https://news.example/1"
    ]


@pytest.mark.parametrize("screen", ["phone", "desktop"])
def test_the_ids_show_on_request(browser, show, busy_night, screen):
    select = show(busy_night, screen)
    assert not any(select(".id", "e.checkVisibility()"))
    browser.find_element("id", "show-ids").send_keys(" ")
    assert select(".id", "e.checkVisibility() && e.textContent") == [f"s{rank}" for rank in range(1, 121)]


def test_an_angle_leads_to_its_story_in_full(browser, show, tmp_path):
    select = show(publish(tmp_path, fold(story(1, "Lock drained"), story(2, "Bargees are angry"))))
    assert select("article", "e.id") == ["s1"]
    browser.find_element("link text", "More").send_keys("\n")
    assert select("article:target .sentence") == ["Lock 2 was drained on Monday."]


@pytest.mark.parametrize("stories", [0, 1, 130])
def test_no_link_is_dead_whatever_the_sections_have(tmp_path, stories):
    rows = [story(rank, "Lock drained", sections=["Locks"]) for rank in range(1, stories + 1)]
    publish(tmp_path, rows, top=2, sections=["Empty", "Locks"])
    assert dead_links(tmp_path) == []

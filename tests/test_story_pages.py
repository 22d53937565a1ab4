"""Kinds, angles, bare headlines and written text, in each of an edition's forms. The news is invented."""

import email
import email.policy
import html
from dataclasses import replace

import pytest
from page_support import MARKUP, files_of, fold, front_of, story, written

from beamsum.core import summarize
from beamsum.core.inputs import from_dict, to_dict
from beamsum.core.news import Instalment, round_up
from beamsum.schemas import Document, Member, Sentence, Source, Story, Summary
from beamsum.transforms.pages import report_page
from beamsum.transforms.writing import Manifest

WITH_SENTENCES = ["digest.html", "digest.md", "digest.atom", "plain", "html"]
FORMS = [*WITH_SENTENCES, "digest.txt"]


def text_of(form, *stories):
    files = files_of(list(stories))
    if form in files:
        return html.unescape(html.unescape(files[form].decode()))
    message = email.message_from_bytes(files["digest.eml"], policy=email.policy.strict)
    return html.unescape(message.get_body([form]).get_content())


def bare(row):
    return replace(row, sentences=[], summary="", doubts=["no_text"], headline_doc_id=row.documents[0].id)


def with_title_quoted(row, title):
    row.documents[0].title = title
    row.sentences.insert(0, Sentence(row.documents[0].id, -1, 0, len(title), title, 1.0, 0))
    return row


@pytest.mark.parametrize("form", FORMS)
def test_a_story_that_is_not_news_says_what_it_is(form):
    assert "Opinion" in text_of(form, story(1, "Mend the locks", kind="opinion"))
    assert "Opinion" not in text_of(form, story(1, "Mend the locks"))


@pytest.mark.parametrize("form", ["digest.html", "digest.md", "digest.atom"])
def test_an_article_that_is_not_news_says_what_it_is(form):
    row = story(1, "Lock drained")
    row.documents.append(Source("b", "Follow the draining", kind="live"))
    assert "Live" in text_of(form, row)


@pytest.mark.parametrize("form", FORMS)
def test_a_story_with_no_sentence_is_its_headline_and_link(form):
    text = text_of(form, bare(story(1, "Lock drained")))
    assert "Lock drained" in text and "https://news.example/1" in text


@pytest.mark.parametrize("form", WITH_SENTENCES)
def test_a_quoted_title_gets_its_full_stop(form):
    assert "Barges wait at Wend." in text_of(form, with_title_quoted(story(1, "Lock"), "Barges wait at Wend"))


def test_a_headline_opens_the_article_whose_title_it_is(show):
    row = story(1, "The lock is not safe", headline_doc_id="b")
    row.documents.append(Source("b", row.headline, "https://news.example/not-safe"))
    for form in ("digest.html", "html"):
        select = show(f'<meta charset="utf-8">{text_of(form, row)}'.encode())
        assert select(":is(h2, h3) a", "e.href") == ["https://news.example/not-safe"]
    assert "[The lock is not safe](https://news.example/not-safe)" in text_of("digest.md", row)
    assert 'rel="alternate" href="https://news.example/not-safe"' in text_of("digest.atom", row)
    for form in ("plain", "digest.txt"):
        assert "not safe\nhttps://news.example/not-safe" in text_of(form, row).replace("\r", "")


@pytest.mark.parametrize("form", WITH_SENTENCES)
def test_an_angle_is_one_linked_line(form):
    text = text_of(form, *fold(story(1, "Lock drained"), story(2, "Bargees are angry")))
    assert text.count("Bargees are angry") == 1 and "https://news.example/2" in text
    assert "Lock 2 was drained" not in text


def test_a_folded_story_is_in_full_only_in_a_section_that_lacks_its_main_story():
    main = story(1, "Lock drained", sections=["Canals"])
    stories = fold(main, story(2, "Bargees are angry", sections=["Canals", "Work"]), story(3, "Fish saved"))
    front = front_of(stories, sections=["Canals", "Work"])
    assert [(part.name, [each.rank for each in part.in_full]) for part in front.parts] == [
        ("Canals", [1]),
        ("Work", [2]),
    ]
    assert [(part.by_headline, part.unlisted) for part in front.parts] == [([], 0)] * 2


@pytest.mark.parametrize("form", FORMS)
def test_written_text_takes_the_place_of_the_quoted_and_is_marked(form):
    text = text_of(form, written(story(1, "Lock drained"), "Esclusa vaciada", "La vaciaron el lunes.", "es"))
    assert "Esclusa vaciada" in text and "Machine-written" in text and "Lock drained" not in text
    assert ("La vaciaron el lunes." in text and "https://old.example/g" in text) == (form in WITH_SENTENCES)
    assert "achine-written" not in text_of(form, story(1, "Lock drained"))


@pytest.mark.parametrize("page", ["digest", "report"])
def test_a_written_sentence_stays_text_and_opens_its_quotations_by_keyboard(browser, show, page):
    row = written(story(1, "Lock drained"), None, MARKUP, "ar")
    summary = from_dict(Summary, to_dict(row))
    report = report_page(Manifest(command="summarize", counts={"summaries": 1}), [summary], [])
    select = show(files_of([row])["digest.html"] if page == "digest" else report)
    assert select(".written summary") == [MARKUP] and "Machine-written" in select(".about")[0]
    assert select(".written", "[e.lang, e.dir]") == [["ar", "rtl"]]
    assert select("blockquote", "e.checkVisibility()") == [False, False]
    browser.find_element("css selector", ".written summary").send_keys("\n")
    assert select("blockquote", "[e.checkVisibility(), e.innerText, e.querySelector('a').href]") == [
        [True, "Lock 1 was drained on Monday. Harbour Post", "https://news.example/1"],
        [True, "A gate gave way. Wire", "https://old.example/g"],
    ]
    if page == "digest":
        assert select(".headline", "[e.textContent, e.lang]") == [["Lock drained", "en"]]


def test_the_report_draws_a_quoted_title_before_the_first_sentence(show):
    row = summarize(Document("a", "The lock was drained on Monday."), explain=True)
    with_title_quoted(row, "Barges wait").themes[0].members.append(Member("a", -1, 1.0))
    select = show(report_page(Manifest(counts={"summaries": 1}), [Story(**vars(row))], []))
    assert select(".strip b", "Math.round(2 * e.offsetLeft / e.parentElement.offsetWidth)") == [0, 1]
    assert [text.split(" · ")[2] for text in select(".chosen small")] == ["the title", "sentence 1 of 1"]


def rounded_up(*rows):
    nights = [Instalment(f"2026-03-0{night}T06:00:00Z", night, row) for night, row in enumerate(rows, 1)]
    return round_up("s1", nights, [], 150)


def test_a_roundup_of_bare_headlines_keeps_the_latest_with_its_own_article():
    row = rounded_up(bare(story(1, "Lock drained")), bare(story(2, "Lock refilled")))
    assert (row.headline, row.summary, row.doubts) == ("Lock refilled", "", ["no_text"])
    assert {each.id: each.url for each in row.documents}[row.headline_doc_id] == "https://news.example/2"


def test_a_roundup_quotes_the_news_of_its_nights_and_nothing_that_a_model_wrote():
    first = with_title_quoted(story(1, "Lock drained"), "Barges wait at Wend")
    second = replace(bare(story(2, "Lock refilled")), written=written(first, "Dry", "It is dry.").written)
    row = rounded_up(first, second, story(3, "Mend the locks", kind="opinion"))
    assert (row.headline, row.kind, row.doubts, row.written) == ("Lock refilled", "news", [], None)
    assert row.summary == "Barges wait at Wend. Lock 1 was drained on Monday."

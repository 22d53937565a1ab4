"""`beamsum report`, as a browser shows it. All texts are invented."""

import json
import random
from itertools import combinations

import pytest
from digest_support import NEWS, read_lines
from reading_support import jsonl

from beamsum.core import summarize
from beamsum.schemas import Document, Reject
from beamsum.transforms.pages import report_page
from beamsum.transforms.writing import Manifest

MARKUP = "</title><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\"> ]]> &amp;"
NIGHT = [Document(**each) for each in read_lines(NEWS / "night-1.jsonl")]
ARABIC = [
    "Apple تعلن عن افتتاح متجر جديد قرب الميناء.",
    "يفتح المتجر أبوابه يوم الاثنين أمام الزوار.",
    "توقفت العبارة بعد حريق في غرفة المحرك.",
    "ستبقى العبارة في الميناء حتى إصلاح المحرك.",
]
BOX = "e.getBoundingClientRect().toJSON()"
COLOUR = "getComputedStyle(e).backgroundColor"


def page_of(*rows, rejects=()):
    return report_page(Manifest(command="summarize", counts={"summaries": len(rows)}), list(rows), rejects)


def middle(box):
    return (box["left"] + box["right"]) / 2


def test_the_report_draws_each_documents_themes_and_marks_the_summary(beamsum, show, tmp_path):
    news = read_lines(NEWS / "night-1.jsonl")
    records = [each | {"title": MARKUP, "group": MARKUP} for each in news] + [{"id": MARKUP, "group": "a"}]
    (source := tmp_path / "news.jsonl").write_text("\n".join(map(json.dumps, records)))
    out = tmp_path / "out"
    flags = "--group-by", "group", "--explain", "--themes", 4, "--format", "parquet"
    assert beamsum("summarize", "--input", source, "--output", out, *flags).status == 0
    assert beamsum("report", out).status == 0
    row = summarize([Document(**each) for each in records[:-1]], explain=True, themes=4)

    select = show(out / "report.html")
    counts = dict(zip(select(".counts dt"), select(".counts dd"), strict=True))
    assert (counts["read"], counts["used"], counts["rejected"]) == ("13", "12", "1")
    assert f"id {MARKUP}" in select("td small")[0] and select("article h2") == [MARKUP]
    assert select("html", "e.scrollWidth") == [360]

    colours = select(".themes i", COLOUR)
    assert len(set(colours)) == len(row.themes) == 4
    stretch = "[getComputedStyle(i).backgroundColor, i.offsetWidth / e.offsetWidth]"
    strips = select(".strip", f"[...e.querySelectorAll('i')].map(i => {stretch})")
    quoted_first = dict.fromkeys(
        [each.doc_id for each in row.sentences] + [each.id for each in row.documents]
    )
    for strip, id in zip(strips, quoted_first, strict=True):
        sizes = [sum(member.doc_id == id for member in theme.members) for theme in row.themes]
        drawn = [sum(width for fill, width in strip if fill == colour) for colour in colours]
        assert drawn == pytest.approx([size / sum(sizes) for size in sizes], abs=0.02)


def test_a_report_needs_a_finished_run(beamsum, tmp_path):
    result = beamsum("report", tmp_path)
    assert result.status == 1 and "not a finished beamsum run" in result.stderr


def test_rejects_are_counted_by_reason_and_file_and_none_vanishes(beamsum, save, show, tmp_path):
    good, blank = {"text": "The ferry stopped."}, {"text": ""}
    save(jsonl([good, *[blank] * 4]) + b"{oops\n", "in/monday.jsonl")
    save(jsonl([blank] * 30), "in/late/tuesday.jsonl")
    out = tmp_path / "out"
    assert beamsum("summarize", "--input", tmp_path / "in", "--output", out, "--max-rejects", 1).status == 0
    assert beamsum("report", out).status == 0

    select = show(out / "report.html")
    assert list(zip(select(".rejects th, .file"), select(".rejects .number"), strict=True)) == [
        ("empty_text", "34"),
        ("late/tuesday.jsonl", "30"),
        ("monday.jsonl", "4"),
        ("invalid_json", "1"),
        ("monday.jsonl", "1"),
    ]
    assert select(".rejects small") == [f"line {number}" for number in (1, 2, 3, 2, 3, 4, 6)]
    assert select(".rejects .more") == [
        f"And 27 more, the first at lines {', '.join(map(str, range(4, 24)))}.",
        "And 1 more, at line 5.",
    ]
    assert f"{tmp_path}/in/" in select(".where")[0]
    linked = [out / name for name in select(".where a", "e.getAttribute('href')")]
    assert linked and set(linked) <= set(out.glob("rejects/*"))


def test_files_beyond_the_list_are_counted_in_any_order_of_the_rejects(show):
    rejects = [
        Reject(f"{MARKUP}{number}", position, None, "empty_text", MARKUP + "x" * 900, None)
        for number in range(25)
        for position in range(1, 3 + number)
    ]
    rejects += [
        Reject(None, None, f"\u202e{number}", "no_story", "only a login", None) for number in range(5)
    ]
    page = page_of(rejects=rejects)
    assert page == page_of(rejects=random.Random(1).sample(rejects, len(rejects)))

    select = show(page)
    listed = list(zip(select(".rejects th, .file"), select(".rejects .number"), strict=True))
    assert listed[0] == ("empty_text", "350") and listed[1][1] == "26"
    assert listed[-3:] == [("And 5 more files", "20"), ("no_story", "5"), ("Not from a file", "5")]
    assert select(".rejects .more")[-1] == "And 2 more." and "\u202e" not in select("body")[0]
    assert select("html", "e.scrollWidth") == [360]


def test_the_tree_has_each_theme_under_its_parent_with_its_chosen_sentences(show):
    row = summarize(NIGHT, explain=True, depth=3, themes=3)
    by_id = {theme.id: theme for theme in row.themes}
    assert any(each.parent is not None and by_id[each.parent].parent is not None for each in row.themes)

    select = show(page_of(row))
    parts = """[
        e.querySelector('b').innerText,
        e.parentElement.closest('li')?.querySelector('b').innerText ?? 'Theme None',
        e.querySelector('.gist').innerText,
        [...e.firstElementChild.querySelectorAll('.badge')].map(badge => +badge.innerText),
    ]"""
    expected = []
    for theme in row.themes:
        members = {(member.doc_id, member.index) for member in theme.members}
        numbers = [n for n, each in enumerate(row.sentences, 1) if (each.doc_id, each.index) in members]
        expected.append([f"Theme {theme.id}", f"Theme {theme.parent}", theme.summary, numbers])
    assert sorted(select(".themes li", parts)) == sorted(expected)
    assert select("html", "e.scrollWidth") == [360]


@pytest.mark.parametrize("method", ["briefing", "lead"])
def test_each_chosen_sentence_shows_its_number_theme_and_score(show, method):
    row = summarize(NIGHT[:4], explain=True, depth=2, method=method)
    select = show(page_of(row))
    shown = dict(
        select(".chosen li", "[e.querySelector('.badge').innerText, e.querySelector('p').innerText]")
    )
    assert select(".strip .badge", "e.innerText") == list(shown) and len(shown) == len(row.sentences) > 1
    for number, sentence in enumerate(row.sentences, 1):
        text, note = shown[str(number)].split("\n")
        place = sentence.doc_id, sentence.index
        path = [str(each.id) for each in row.themes if place in {(m.doc_id, m.index) for m in each.members}]
        theme, score, _, *reason = note.split(" · ")
        assert (text, theme) == (sentence.text, f"Theme {' › '.join(path)}")
        assert float(score.removeprefix("score ")) == pytest.approx(sentence.score, rel=0.01)
        assert reason == ([sentence.reason] if method == "briefing" else [])


def test_the_numbers_of_neighbours_in_a_long_document_do_not_overlap(show):
    sentences = [f"The ferry carried {number} cars on trip {number + 100}." for number in range(2, 62)]
    row = summarize(Document("long", sentences=sentences), explain=True, method="lead", max_sentences=12)
    select = show(page_of(row))
    [strip], [below], boxes = select(".strip", BOX), select(".chosen", BOX), select(".strip .badge", BOX)
    places = [(middle(box) - strip["left"]) / strip["width"] * len(sentences) for box in boxes]
    assert places == pytest.approx([each.index + 0.5 for each in row.sentences], abs=0.2) and len(boxes) == 12
    assert [each.index for each in row.sentences] == list(range(12))
    for one, other in combinations(boxes, 2):
        assert one["right"] <= other["left"] or one["top"] != other["top"]
    assert max(box["bottom"] for box in boxes) <= below["top"]


def test_a_quoted_document_has_a_strip_however_many_come_before_it(show):
    filler = [Document(f"a{number:02}", f"Gull number {number} flew.") for number in range(30)]
    row = summarize([*filler, Document("z", f"The ferry read {MARKUP} today.")], explain=True, query="ferry")
    assert "z" in {sentence.doc_id for sentence in row.sentences}
    select = show(page_of(row))
    assert len(select(".strip .badge")) == len(row.sentences)
    assert f"And {31 - len(select('.strip'))} more documents" in select("figure")[1]
    assert any(MARKUP in text for text in select(".chosen li"))


def test_a_story_in_arabic_runs_from_right_to_left(show):
    document = Document("a", title=ARABIC[0], sentences=ARABIC)
    row = summarize(document, explain=True, method="lead", max_sentences=2, language="ar")
    select = show(page_of(row))
    [strip], (first, second) = select(".strip", BOX), select(".strip .badge", BOX)
    assert middle(first) > middle(second) > middle(strip)
    assert set(select("article h2, .gist, .chosen p", "getComputedStyle(e).direction")) == {"rtl"}
    assert set(select(".chosen bdi", "getComputedStyle(e).direction")) == {"ltr"}


def test_without_explain_the_report_says_what_it_would_add(show):
    select = show(page_of(summarize(NIGHT[:2])))
    assert select("figure, .rejects") == [] and "--explain" in select("footer")[0]


def test_a_position_is_a_line_only_in_a_file_of_lines(save, show, tmp_path):
    record = b'{"text": ""}'
    files = {
        save(record + b"\n" + record, "a.json"): "line",
        save(b"[" + record + b"]", "b.json"): "record",
        save(b"id,text\n1,\n", "c.csv"): "line",
        tmp_path / "gone.jsonl.gz": "line",
        tmp_path / "gone.parquet": "record",
    }
    select = show(
        page_of(rejects=[Reject(str(path), 21, None, "empty_text", "no word", None) for path in files])
    )
    assert select(".rejects small") == [f"{unit} 21" for unit in files.values()]


def test_score_and_weight_are_explained_where_they_are_shown(show):
    row = summarize(NIGHT, explain=True, depth=2)
    assert show(page_of(row))(".legend b") == ["score", "weight"]
    assert sum(theme.weight for theme in row.themes if theme.parent is None) == pytest.approx(1, abs=1e-4)
    assert show(page_of(summarize(NIGHT[:2])))(".legend") == []


@pytest.mark.parametrize("command", ["summarize", "digest"])
def test_a_run_with_too_many_rejects_leaves_them_until_one_succeeds(beamsum, save, show, tmp_path, command):
    def run(blanks, *flags):
        source = save(jsonl([{"text": "The ferry stopped on Monday."}, *[{"text": ""}] * blanks]))
        return beamsum(command, "--input", source, "--output", tmp_path / "out", *flags)

    report = tmp_path / "out/_beamsum_failed/report.html"
    for blanks in (3, 2):
        result = run(blanks)
        assert result.status == 1 and "--max-rejects" in result.stderr and str(report) in result.stderr
        select = show(report)
        assert select(".rejects small") == [f"line {number}" for number in range(2, 2 + blanks)]
        shards = [report.parent / name for name in select(".where a", "e.getAttribute('href')")]
        assert len(read_lines(*shards)) == blanks and {*shards} == {*report.parent.glob("rejects/*")}
    assert str(report) in beamsum("report", tmp_path / "out").stderr
    assert run(2, "--max-rejects", 1).status == 0 and not report.parent.exists()


@pytest.mark.parametrize(("field", "warns"), [("published", False), ("when", True)])
def test_a_digest_warns_when_every_article_is_undated(beamsum, save, tmp_path, field, warns):
    records = [{"text": "The ferry stopped on Monday.", field: "2026-03-02"}, {"text": "A lock was drained."}]
    result = beamsum("digest", "--input", save(jsonl(records)), "--output", tmp_path / "out")
    assert ("Warning: no article has a date" in result.stderr) == warns

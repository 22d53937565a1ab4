"""Text that is not news. All of it is invented."""

import random
import re
import unicodedata

import pytest
from invented import FERRY, METHODS

from beamsum.core import summarize
from beamsum.schemas import Document

MEETING = """Ana: Okay . Um , shall we start ?
Ben: Yeah . {vocalsound}
Ana: So the pier lamps have to cost under nine hundred euros .
Cleo: Mm-hmm .
Ben: Uh , brass lamps would put the the pier over the cost limit , you know .
Cleo: Brass lamps on the pier would cost more to clean than steel lamps , Ana .
Ana: Then we have decided on painted iron .
Ben: Okay . Thanks ."""
TICKET = "Our export fails with error 504 since Tuesday."
README = """---
title: Front matter
---
# Tidewatch

[![build](https://ci.example/b.svg)](https://ci.example) <img src="logo.png">

tidewatch reads **tide gauges** &amp; plots [each level](https://a.example/level(1) "level") with `plot()`.
It needs ~~a database~~ one file\\*, see https://www.docs.example/start?x=1.

- [Install](#install)
- Warns of floods by mail

```sh
pip install tidewatch. It is quick.
```

| Plan | Gauges |
|---|---|
| Free | 2 |
| *Harbour* | 450 |
"""
ABSTRACT = (
    "Tide forecasts matter for the safety of small harbours. Existing tide models ignore the wind, and so "
    "fail in small harbours. In this paper, we propose Gust, a forecaster that learns from local gauges [3]. "
    "Section 2 describes tide models for small harbours."
)
REVIEWS = [
    "The kettle is fast and quiet.",
    "Fast kettle, and very quiet.",
    "It is fast and quiet, I love it",
    "The lid is flimsy.",
    "My lid broke in a week, the lid is flimsy.",
    "We bought it in May for the office.",
]
TEXTS = {"conversation": MEETING, "email": f"Hi Tom,\n\n{TICKET}", "markdown": README, "paper": ABSTRACT}


def told(text, **options):
    row = summarize(text, **options)
    if isinstance(text, str):
        assert all(text[each.start : each.end] == each.text for each in row.sentences)
    return row


def in_turn(texts):
    return [Document(str(day), text, published=f"2031-03-{day:02}") for day, text in enumerate(texts, 1)]


@pytest.mark.parametrize(("genre", "text"), [*TEXTS.items(), ("reviews", REVIEWS[0]), ("news", FERRY)])
def test_the_genre_is_told_and_shown(genre, text):
    assert told(text).genre == genre
    assert told(text, genre="news").genre == told(text, method="briefing").genre == "news"


@pytest.mark.parametrize(
    "text",
    [
        "The mayor of Port Averly resigned on Monday after a long row over the harbour budget.\n\n"
        + "Q: Why now?\nA: The budget failed.\n" * 6,
        "Port Averly: The ferry stopped on Monday.\nWendle: Buses ran all day.\n" + f"{FERRY}\n" * 3,
        "Name: Wendle Sound\nLength: 14 km\nDepth: 30 m\n" + FERRY,
        'The council chose its plan. "We propose a new pier, and we present it in May," the mayor said.',
        f"{FERRY}\n\nOn May 4, the minister wrote:\n\nThe ferry is safe.",
        '"The food is great and I love it," a guest of the new hotel said.',
        "Hello Kitty maker opens a shop in Port Averly\n\n" + FERRY,
    ],
    ids=["interview", "datelines", "fact box", "quoted proposal", "quoted letter", "quoted praise", "name"],
)
def test_news_is_not_taken_for_something_else(text):
    assert told(text).genre == "news"


def test_a_meeting_gives_its_decision_and_substance_under_the_right_names():
    row = told(MEETING, max_words=30)
    assert row.summary.endswith("Ana: Then we have decided on painted iron.") and "lamps" in row.summary
    assert not re.search(r"Yeah|Okay|\bU[hm]\b|vocalsound| [,.]", told(MEETING).summary)
    everything = told(MEETING, method_options={"redundancy": 1}).summary
    assert "Ben: Brass lamps would put the pier over the cost limit." in everything
    assert not {"Ana", "Ben", "Cleo", "Yeah"} & {
        word for each in row.keyphrases for word in each.text.split()
    }
    for sentence in told(MEETING).sentences:
        assert MEETING[: sentence.start].rpartition("\n")[2].startswith(f"{sentence.speaker}:")


@pytest.mark.parametrize(
    "form",
    [
        "{}: {}\n",
        "[10:02] {}: {}\r\n",
        "{} (00:01:07): {}\n\n",
        "{} (Harbour Office): {}\n",
        "02/03/2031, 10:02 - {}: {}\n",
        "**{}:** {}\n",
        "{}  0:03\n{}\n\n",
        "00:01.000 --> 00:02.000\n<v {}>{}</v>\n\n",
        "7\r\n00:00:01,000 --> 00:00:02,000\r\n{}: {}\r\n\r\n",
    ],
)
def test_every_way_to_write_turns_gives_one_summary(form):
    turns = [
        ("Ana Ruiz", "Hello. The boiler broke on Monday."),
        ("Ben", "Okay."),
        ("Ben", "Um, a plumber comes at 10:30."),
        ("Ana Ruiz", "No, the plumber can't come until Friday."),
    ]
    assert told("".join(form.format(*turn) for turn in turns)).summary == (
        "Ana Ruiz: The boiler broke on Monday. Ben: A plumber comes at 10:30. "
        "Ana Ruiz: No, the plumber can't come until Friday."
    )


def test_a_sentence_may_run_over_cues_and_a_cue_may_have_two_speakers():
    cues = ["ANA: The launch moves to\nthe <i>ninth</i>", "of May. [laughs]", "- I will tell the printers."]
    text = "WEBVTT\n\nNOTE Not spoken at all.\n\n" + "".join(
        f"00:01.000 --> 00:02.000\n{c}\n\n" for c in cues
    )
    assert told(text).summary == "ANA: The launch moves to the ninth of May. ?: I will tell the printers."


def test_english_fillers_are_words_in_other_languages():
    text = "Ana: Äh, er kommt um acht Uhr nach Hause.\nBen: Dann essen wir um neun Uhr zusammen."
    assert told(text, language="de").summary.startswith("Ana: Er kommt um acht Uhr")


def test_a_query_may_ask_what_one_speaker_said():
    for speaker in ("Ben", "Cleo"):
        row = told(MEETING, query=f"What did {speaker} say about brass?", max_sentences=1)
        assert row.sentences[0].speaker == speaker


@pytest.mark.parametrize(
    "frame",
    [
        "Hi team,\n\nHope you are well. {} Thanks for your help!\n\nBest regards,\nDana\nHead of Payroll",
        "Hello Tom, {}\n\nSent from my phone",
        "{}\n\n-- \nDana Ruiz\nThe Northern Export Company of Port Averly",
        "Dear Sir or Madam,\r\n\r\n{}\r\n\r\nDana Ruiz\r\nExport manager\r\n+44 20 7946 0000",
        "{} This message is confidential and intended only for its addressee. Delete it if that fails.",
        "{}\n\nOn Mon, 2 Mar 2031 at 09:14, Tom <tom@a.example>\nwrote:\n> It works.\n> Does it fail?",
        "{}\n\nOn 2 March 2031 at 09:14, Tom wrote:\n\nThe export works, and the export never fails.",
        "> Does the export work on Tuesday?\n\n{}",
        "{}\n\n________\nFrom: Tom\nSent: Monday\nTo: Dana\nSubject: Export\n\nThe export works on Tuesday.",
        "From: Dana\nTo: Tom,\n  Ines Varga and the export team\nSubject: Export\n\n{}",
        "FYI\n\n------ Forwarded message ------\nFrom: Dana\nDate: Monday\nSubject: Export\n\n"
        "Hi,\n\n{}\n\nCheers,\nDana",
        "Thanks!\n\nOn Mon, 2 Mar 2031 at 09:14, Dana wrote:\n> Hi,\n>\n> {}\n>\n> Dana",
    ],
)
def test_only_the_message_itself_is_told(frame):
    row = told(frame.format(TICKET))
    assert (row.genre, row.summary) == ("email", TICKET)


def test_a_mail_loses_no_content_that_only_looks_like_its_frame():
    parts = [
        "I tried to unsubscribe, but I received this invoice in error.",
        "Open the export page.",
        "The second invoice is missing.",
        "On 3 March the export failed.",
    ]
    text = "Hi,\n\nThanks!\n\n{}\n\nSteps To Reproduce\n1. {}\n\nThanks,\nDana\n\nP.S. {}\n\n{}".format(
        *parts
    )
    text += "\nOn 2 March at 09:14, Tom wrote:\n> Is anything wrong?"
    assert all(part in told(text).summary for part in parts)


def test_a_disclaimer_is_told_if_it_is_all_there_is():
    text = "This e-mail is confidential and intended solely for the addressee."
    assert told(text, genre="email").summary == text


def test_a_thread_tells_the_problem_and_how_it_ended():
    thread = [
        f"Hi,\n\nWe moved the payroll export to the new payroll plan. {TICKET}\n\nThanks,\nDana",
        "Could you send the payroll export log for the new payroll plan?",
        "Here is the payroll export log for the new payroll plan.",
        "We renewed a certificate, which fixed it.",
        "Thanks a lot!",
    ]
    row = told(in_turn(thread), max_words=20)
    assert (row.genre, row.summary) == ("email", f"{TICKET} {thread[3]}")


@pytest.mark.parametrize(
    ("lead_in", "told"),
    [
        ("The sync job crashes on start with this:", "The sync job crashes on start. "),
        ("Uploads of large photos fail, as follows:", "Uploads of large photos fail. "),
        ("We cannot open the March report:", "We cannot open the March report. "),
        ("Steps to reproduce the problem:", ""),
        ("Problem description:", ""),
    ],
)
def test_a_line_that_leads_in_to_a_log_is_told_if_it_states_the_problem(lead_in, told):
    rest = "Version 3.2 was installed on Monday."
    assert summarize(f"Hi,\n\n{lead_in}\n\n{rest}\n\nThanks,\nLee").summary == told + rest


def test_markdown_reads_as_it_is_shown():
    row = told(README)
    assert row.summary == (
        "tidewatch reads tide gauges & plots each level with plot(). It needs one file*, see docs.example. "
        "Warns of floods by mail. Plan: Free; Gauges: 2. Plan: Harbour; Gauges: 450."
    )
    assert row.sentences[0].text.endswith('"level") with `plot()`.')
    assert not re.search(r"http|img|logo|pip|build|matter", " ".join(each.text for each in row.keyphrases))
    assert told(README.replace("\n", "\r\n")).summary == row.summary


@pytest.mark.parametrize(
    "sentence",
    [
        "**The ferry is cancelled until further notice.**",
        "*The ferry is cancelled until further notice.*",
        "___The ferry is cancelled until further notice!___",
        "**Tonight** the ferry is cancelled until *further notice.*",
        "[The ferry](https://a.example/f(1)) is cancelled until **[further notice.](https://a.example)**",
        "`Marigold` is cancelled until further notice.",
    ],
)
@pytest.mark.parametrize("line", ["{} Buses will carry the people.", "* Buses will carry the people. {}"])
def test_a_sentences_slice_has_the_marks_that_enclose_its_words(line, sentence):
    row = summarize(line.format(sentence), genre="markdown")
    assert {each.text for each in row.sentences} == {sentence, "Buses will carry the people."}
    assert not set(row.summary) & set("*_[]`")


def test_marks_between_sentences_with_no_space_go_with_their_own():
    sentences = [
        "**渡轮从今天起暂时停止运行。**",
        "乘客将改乘港口提供的巴士。",
        "**维修工作将在下个星期开始。**",
    ]
    row = summarize("".join(sentences[1:]) + "\n\n" + sentences[0], genre="markdown", language="zh")
    assert {each.text for each in row.sentences} == set(sentences)


def test_a_tables_row_is_told_when_it_is_asked_for():
    assert "450" not in told(README, max_words=20).summary
    assert "Plan: Harbour; Gauges: 450." in told(README, query="harbour gauges", max_words=15).summary


def test_news_in_markdown_loses_its_markup_and_its_furniture():
    text = (
        "## Ferry\n\nThe ferry stopped, [its owner](https://a.example) said.\n\nSign up for our newsletter."
    )
    assert (told(text).genre, told(text).summary) == ("news", "The ferry stopped, its owner said.")


@pytest.mark.parametrize("heading", ["\n== History ==\n", " == History == ", "\n## History\n", "\nHistory\n"])
def test_a_heading_never_runs_into_a_sentence(heading):
    sentences = ["Port Averly is a town on Wendle Sound.", "eBay opened an office in the town."]
    assert told(heading.join(sentences)).summary == " ".join(sentences)


def test_a_paper_gives_its_contribution():
    assert (
        told(ABSTRACT, max_sentences=1).summary
        == "We propose Gust, a forecaster that learns from local gauges."
    )


def test_a_contribution_that_is_too_long_is_cut_after_a_clause():
    text = (
        "Tides matter a lot. We propose a tide forecaster for small harbours, which learns from local gauges."
    )
    assert told(text, max_words=10).summary == "We propose a tide forecaster for small harbours"


def test_a_report_is_told_by_its_findings_and_never_by_its_references():
    preamble = [
        f"The harbour board has run the {part} of the harbour since {1900 + n}."
        for n, part in enumerate("ABCD")
    ]
    finding = (
        "The results show that dredging twice a year would halve the delays to all of the ferries in a storm."
    )
    sections = {
        "Introduction": " ".join(preamble),
        "Methods": "This report examines how often the channel silts up.",
        "Conclusions": finding,
        "References": "Vale, J. We propose a harbour board for the harbour.",
    }
    row = told("\n\n".join(f"{name}\n\n{text}" for name, text in sections.items()), max_words=32)
    assert (row.genre, row.summary) == ("paper", f"{sections['Methods']} {finding}")


def test_reviews_give_each_common_point_once_and_both_sides():
    row = told(in_turn(REVIEWS), max_words=16)
    assert (row.genre, row.summary) == ("reviews", "The kettle is fast and quiet. The lid is flimsy.")


def test_a_side_that_few_take_is_told_only_if_opinion_is_split():
    praise = ["It is fast.", "It is very quiet.", "It is fast and quiet.", "It is quiet.", "It is so fast."]
    blame = ["Its spout leaks.", "A handle broke off.", "The cable isn't good."]
    assert not any(each in told(in_turn(praise + blame[:1]), max_words=10).summary for each in blame)
    assert any(each in told(in_turn(praise + blame), max_words=10).summary for each in blame)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("genre", TEXTS)
def test_every_method_keeps_every_budget(genre, method):
    for budget, size in [
        ("max_words", lambda text: len(text.split())),
        ("max_bytes", lambda text: len(text.encode())),
    ]:
        for limit in (4, 9, 40):
            assert (
                0 < size(told(TEXTS[genre], genre=genre, method=method, **{budget: limit}).summary) <= limit
            )
    assert len(told(TEXTS[genre], genre=genre, method=method, max_tokens=30, tokenizer=len).summary) <= 30


def test_any_text_can_be_read_in_any_genre():
    rng = random.Random(0)
    pieces = re.findall(r"\w+|\s+|.", " ".join([*TEXTS.values(), "WEBVTT é 漢字 \0 \r > -- ====", *REVIEWS]))
    for _ in range(150):
        start = rng.randrange(len(pieces))
        chosen = pieces[start : start + 60] + rng.choices(pieces, k=30)
        text = unicodedata.normalize("NFD", "".join(chosen) + " word")
        for genre in (*TEXTS, "reviews"):
            row = told(text, genre=genre, max_words=12)
            assert 0 < len(row.summary.split()) <= 12
            assert all(a.end <= b.start for a, b in zip(row.sentences, row.sentences[1:], strict=False))


def test_an_unknown_genre_is_refused():
    with pytest.raises(ValueError, match=r"genre.*conversation"):
        summarize(FERRY, genre="poem")

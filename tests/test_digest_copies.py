"""What counts as a copy, and when a copy of an earlier night's article is news."""

import base64
import unicodedata

import pytest
from digest_support import FOOTER, NEWS, group_of, read_lines

from beamsum.core.news import from_row, label_copies, remember_article, signature_of, sort_out_seen, to_row

FERRY, OTTERS, FERRY_RETOLD = (each["text"] for each in read_lines(NEWS / "night-1.jsonl")[:3])
JAPANESE = "港の連絡船は月曜日に機関の故障で運航を止めた。技師によると修理には三週間かかるという。"
NOTICE = (
    "A flood warning is in force for the river {} until six tonight, and people nearby should go upstairs."
)


def are_copies(one, other, titles=(None, None)):
    a, b = (
        remember_article(group_of(text, id, title=title).articles[0]).fingerprint
        for id, text, title in zip("ab", (one, other), titles, strict=True)
    )
    return bool(list(label_copies([signature_of(a, [], False), signature_of(b, [], True)])))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (FERRY, FERRY),
        (FERRY, FERRY + FOOTER),
        (FERRY, "PORT AVERLY (Wire) - By our own correspondent. " + FERRY),
        (FERRY, FERRY.replace("said", "stated").replace("forty", "40").replace("Nobody was hurt.", "")),
        (FERRY, FERRY.upper().replace("'", "’").replace("\n", "\r\n")),
        (OTTERS.replace("e", "é"), unicodedata.normalize("NFD", OTTERS.replace("e", "é"))),
        (JAPANESE, JAPANESE + "共同配信。"),
    ],
    ids=["exact", "footer", "dateline", "edits", "case", "unicode", "unspaced"],
)
def test_copies_are_found(one, other):
    assert are_copies(one, other, ("One title", "Another"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (FERRY, FERRY_RETOLD),
        (FERRY, FERRY + OTTERS + FERRY_RETOLD),
        (FERRY[:60] + FOOTER + OTTERS, FERRY_RETOLD[-60:] + FOOTER + OTTERS),
        (NOTICE.format("Cobb"), NOTICE.format("Wendle")),
        ("Read more", "Read more"),
    ],
    ids=["retold", "round-up", "shared footer", "formula", "placeholder"],
)
def test_texts_that_only_look_alike_are_no_copies(one, other):
    assert not are_copies(one, other, ("Ferry stops", "Otters return"))


def news(text, id):
    """The sentences of tonight's version that are left to tell."""
    earlier = from_row(to_row(remember_article(group_of(FERRY, "ferry").articles[0])))
    (groups, *_), _ = sort_out_seen([group_of(text, id)], [earlier])
    return [each for group in groups for each in group.sentences if each not in group.told]


@pytest.mark.parametrize("id", ["ferry", "elsewhere"])
def test_a_repeat_is_no_news_and_a_changed_figure_is(id):
    assert news(FERRY.replace("'", "’").replace("\n\n", " ") + " Sign up for our newsletter.", id) == []
    (sentence,) = news(FERRY.replace("86 passengers", "68 passengers"), id)
    assert "68 passengers" in sentence


@pytest.mark.parametrize("id", ["ferry", "elsewhere"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("cannot carry", "can carry"), ("Nobody was hurt", "A deckhand was hurt"), ("failed", "exploded")],
)
def test_a_changed_word_is_news_from_any_outlet(id, old, new):
    (sentence,) = news(FERRY.replace(old, new, 1), id)
    assert new in sentence


def test_a_negation_cut_from_the_start_of_a_sentence_is_news():
    text = FERRY + " No passengers will get a refund from the operator."
    earlier = remember_article(group_of(text, "ferry").articles[0])
    ((group,),), _ = sort_out_seen(
        [group_of(text.replace("No passengers", "Passengers"), "other")], [earlier]
    )
    assert set(group.sentences) - set(group.told) == {"Passengers will get a refund from the operator."}


def test_another_outlets_neutral_edits_and_footer_are_no_news():
    assert news(FERRY.replace("said", "stated").replace("forty", "40") + FOOTER, "elsewhere") == []


def test_more_on_the_subject_is_news_from_any_outlet():
    update = "Inspectors boarded the Marigold on Tuesday and told the operator to hand over its engine logs."
    assert news(f"{update} {FERRY}", "elsewhere") == [update]


def test_an_article_is_remembered_as_in_every_version_of_the_state():
    """If this fails, users' state no longer matches their articles: the state needs a new version."""
    row = to_row(
        remember_article(
            group_of("Der Fährmann zählte 86 Gäste. 連絡船は止まった。", title="Fähre").articles[0]
        )
    )
    assert row["names"] == [660038475]
    assert base64.b64decode(row["fingerprint"])[:20].hex() == "7900e8e0d4b1866c0c00000069654565ca4b91e9"
    assert base64.b64decode(row["fingerprint"])[-8:].hex() == "5ffa126971afeb5d"
    assert row["wording"] == "IOIBGRASchCCgQYwRYJAnzBAowBDCIAvURupfaA="


def test_an_update_at_the_end_is_news_though_it_shares_no_word_and_a_signature_is_not():
    update = "Two divers were later treated for cold."
    assert news(f"{FERRY} {update}", "elsewhere") == [update]
    assert news(f"{FERRY} Tomas Reyl is the chief maritime correspondent.", "elsewhere") == []


def test_a_date_far_ahead_does_not_outdate_the_articles_correction():
    earlier = remember_article(group_of(FERRY, "ferry", published="2062-04-06").articles[0])
    corrected = group_of(FERRY.replace("86 passengers", "68 passengers"), "ferry", published="2026-04-06")
    (groups,), seen = sort_out_seen([corrected], [earlier])
    assert (len(groups), seen) == (1, [])

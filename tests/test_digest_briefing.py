"""What a briefing needs of a digest: stubs, an outlet's furniture, and context. All text is invented."""

import json

import pytest
from digest_support import Night, group_of

from beamsum.core.news import unless_a_stub
from beamsum.pipelines import main
from beamsum.schemas import Reject

PROMOTION = "Sunday roasts at the Old Mill were voted the finest in Harwick."
FIRE = "A fire destroyed a timber warehouse in Harwick on Monday."
SPLIT = "Singers Nora Vell and Piet Adair have separated after six years, their agent said."
STUBS = {
    "paywall": "This article is for subscribers only. You have reached your limit of free articles.",
    "login": "Sign in\n\nPlease enter your password to continue.\n\nForgot it?",
    "author": "Ida Quill is a senior reporter at the Courier. She joined the paper from Radio North.",
    "french": "Cet article est réservé aux abonnés.\n\nDéjà abonné ? Connectez-vous.",
    "german": "Jetzt weiterlesen mit Ihrem Abonnement.\n\nBitte hier anmelden.",
}


def record(id, title, *paragraphs, day=2, **fields):
    published = f"2026-03-{day:02}T08:00:00Z"
    return {"id": id, "title": title, "text": "\n\n".join(paragraphs), "published": published, **fields}


def digest(folder, records, *flags):
    source = folder.with_suffix(".jsonl")
    source.write_text("".join(json.dumps(each) + "\n" for each in records))
    assert main(["digest", "--input", str(source), "--output", str(folder), *flags]) == 0
    return Night(folder)


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("briefing")
    courier = {"source": "Courier"}
    first = [
        record("fire", "Fire destroys timber warehouse", FIRE, PROMOTION, **courier),
        record(
            "otters", "Otters return to river Lenn", "Otters have returned to the Lenn.", PROMOTION, **courier
        ),
        record("empty", "Chess club marks centenary year", PROMOTION, **courier),
        record("split", "Singers Nora Vell and Piet Adair separate", SPLIT),
        *(record(name, "Council approves new harbour wall", text) for name, text in STUBS.items()),
    ]
    update = "Adair will keep their vineyard in Sicily."
    gallery = ["Famous partings", "Chef Leo Brandt and his wife parted in June. The couple have twin sons."]
    second = [
        record("split", "Singers Nora Vell and Piet Adair separate", SPLIT, update, *gallery, day=3),
        record(
            "vote",
            "Harwick elects youngest mayor",
            "Harwick elected its youngest mayor.",
            PROMOTION,
            **courier,
        ),
    ]
    one = digest(folder / "one", first, "--explain")
    return one, digest(folder / "two", second, "--previous", str(one.folder))


def test_the_digests_default_is_a_briefing(nights):
    assert nights[0].story("fire")["sentences"][0]["reason"] == "lead"


def test_pages_with_no_story_are_rejects_that_do_not_fail_the_night(nights):
    rejects = {row["id"]: row["reason"] for row in nights[0].table("rejects")}
    assert rejects == dict.fromkeys([*STUBS, "empty"], "no_story")


def test_a_night_of_mostly_stubs_says_so_and_is_not_called_quiet(nights, tmp_path, capsys):
    locked_out = [record(name, "Council approves new harbour wall", text) for name, text in STUBS.items()]
    page = (digest(tmp_path / "out", locked_out).folder / "digest.md").read_text()
    assert "5 of 5 pages had no story" in page and "Nothing new" not in page
    assert "5 of 5 pages had no story" in capsys.readouterr().err
    assert "no story" not in (nights[1].folder / "digest.md").read_text()


def test_what_an_outlet_repeats_across_unrelated_articles_is_left_out_on_later_nights_too(nights):
    assert nights[0].story("fire")["summary"] == FIRE
    assert nights[1].story("vote")["summary"] == "Harwick elected its youngest mayor."


def test_a_continuing_story_tells_what_changed_and_the_page_gives_its_context(nights):
    assert nights[1].story("split")["summary"] == "Adair will keep their vineyard in Sicily."
    page = (nights[1].folder / "digest.md").read_text()
    assert page.index("Earlier:") < page.index("have separated") < page.index("vineyard")


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Streamly loses subscribers", "Streamly lost two million subscribers after a password crackdown."),
        (None, "Streamly lost two million subscribers after a password crackdown."),
        ("Bank outage", "Customers could not log in or reset a password on Monday."),
        ("Mayor resigns after audit", "Mayor resigns after audit\n\nSubscribe now\n\nLog in"),
        ("Harbour news", "A trawler sank off Skarn.\n\nPlease subscribe to continue reading."),
        (
            "Reporter wins prize",
            "Ida Quill is a reporter who has won the Marlow prize for her floods series.",
        ),
        (None, "The oddest thing about this story is that my own dog saw it first."),
        (None, "I will disregard their roadblocks. It will be smooth - NOT!"),
        ("Change your password now", "You should change your password, police said."),
    ],
)
def test_news_that_has_a_stubs_words_is_kept(title, text):
    (result,) = unless_a_stub(group_of(text, title=title))
    assert not isinstance(result, Reject)

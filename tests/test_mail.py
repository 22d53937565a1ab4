"""`digest.eml` and `digest.txt`, as a mail program and a chat service get them. The news is invented."""

import email
import email.policy
import os
from dataclasses import replace

import pytest

from beamsum.core import summarize
from beamsum.schemas import Document, Story
from beamsum.transforms import WriteDigest
from beamsum.transforms.pages import Best, Edition, Envelope, front_files, lay_out

MARKUP = "<script>document.title='ran'</script><img src=x> &amp;"


def story(rank, headline, text="The ferry stopped on Monday."):
    row = summarize(Document("a", sentences=[text], url=f"https://news.example/{rank}", source=MARKUP))
    return Story(**vars(row) | {"group": f"s{rank}"}, rank=rank, headline=headline, status="new")


def files(stories, title="News", envelope=None):
    front = lay_out(Best(stories, len(stories), len(stories)), 20, [])
    return dict(front_files(front, Edition(title, "2026-03-02T06:00:00Z", 1), envelope=envelope))


def parsed(data):
    message = email.message_from_bytes(data, policy=email.policy.strict)
    assert data.isascii() and max(map(len, data.split(b"\r\n"))) <= 998
    assert b"\n" not in data.replace(b"\r\n", b"")
    return message


@pytest.mark.parametrize(
    ("title", "subject"),
    [
        ("Revue de presse été", "Revue de presse été"),
        ("News\r\nBcc: someone@else.example\r\n\r\nHello", "News Bcc: someone@else.example Hello"),
        ("=?utf-8?q?Hidden=0D=0ABcc:_a@b.example?=", "=?utf-8?q?Hidden=0D=0ABcc:_a@b.example?="),
        ("نشرة\u202e الصباح", "نشرة الصباح"),
    ],
)
def test_the_title_stays_text_in_the_subject(title, subject):
    message = parsed(files([story(1, "Ferry stops")], title)["digest.eml"])
    assert message["Subject"] == f"{subject}, 2 March 2026, 06:00 UTC"
    assert set(message) == {"Content-Type", "MIME-Version", "Subject", "Date", "Message-ID", "Auto-Submitted"}


def test_the_mail_names_its_sender_and_recipients():
    envelope = Envelope("Rédaction <desk@example.org>", ("a@example.org, b@example.org", "c@example.org"))
    message = parsed(files([], envelope=envelope)["digest.eml"])
    assert message["From"] == "Rédaction <desk@example.org>"
    assert [each.username for each in message["To"].addresses] == ["a", "b", "c"]
    assert "Nothing new." in message.get_body(["plain"]).get_content()


@pytest.mark.parametrize("address", ["desk", "", "a@example.org\nBcc: b@example.org"])
def test_a_wrong_address_is_refused_before_the_run(address, tmp_path):
    with pytest.raises(ValueError, match="is not a mail address"):
        WriteDigest(tmp_path, mail_to=[address])


def test_articles_stay_text_in_both_parts(show):
    text = f"A sign on the ferry read {MARKUP} in {'é' * 1200} letters.\n--=_beamsum\n.\nFrom the deck."
    message = parsed(files([story(1, MARKUP, text), story(2, "Lock drained")])["digest.eml"])
    plain, html = message.iter_parts()
    assert (plain.get_content_type(), html.get_content_type()) == ("text/plain", "text/html")
    assert " ".join(text.split()) in plain.get_content() and "https://news.example/2" in plain.get_content()
    select = show(html.get_content().encode())
    assert select("h3") == [MARKUP, "Lock drained"]
    assert " ".join(text.split()) in select("h3 + p")[0]
    assert set(select("a", "e.href")) == {"https://news.example/1", "https://news.example/2"}
    assert select("style, details") == [] and select("html", "e.scrollWidth") == [360]


def test_the_text_for_chat_fits_one_message_and_counts_what_it_leaves_out():
    stories = [story(rank, f"Паром {rank} " + "остановлен " * 20) for rank in range(1, 21)]
    text = files(stories)["digest.txt"]
    listed = text.decode().count("•")
    assert len(text) <= 2000 and listed >= 3
    assert text.decode().endswith(f"And {20 - listed} more stories.\n")


def test_only_the_same_mail_has_the_same_id():
    def id_of(edition, *headlines, to="a@example.org"):
        stories = [story(1, headline) for headline in headlines]
        front, envelope = lay_out(Best(stories, len(stories), 1), 20, []), Envelope("d@desk.example", (to,))
        return parsed(dict(front_files(front, edition, envelope=envelope))["digest.eml"])["Message-ID"]

    undated = Edition("News", None, 1)
    others = {"title": "Sport", "night": "2026-03-02T06:00:00Z", "number": 2, "is_roundup": True}
    ids = [id_of(replace(undated, **{name: value})) for name, value in others.items()]
    ids += [id_of(undated, "Ferry stops"), id_of(undated, "Lock drained"), id_of(undated, to="b@example.org")]
    assert len({*ids, id_of(undated)}) == len(ids) + 1
    assert id_of(undated) == id_of(undated) and ids[0].endswith("@desk.example>")


def test_the_mail_of_an_undated_night_is_dated_by_its_input_and_a_rerun_repeats_it(beamsum, save, tmp_path):
    source = save(b'{"text": "The island ferry stopped on Monday."}')
    os.utime(source, (1772431200, 1772431200))
    for name in "ab":
        assert beamsum("digest", "--input", source, "--output", tmp_path / name).status == 0
    first, again = ((tmp_path / name / "digest.eml").read_bytes() for name in "ab")
    assert first == again and parsed(first)["Date"] == "Mon, 02 Mar 2026 06:00:00 +0000"

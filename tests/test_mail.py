"""`digest.eml` and `digest.txt`, as a mail program and a chat service get them. The news is invented."""

import email
import email.policy
import os
import re
import smtplib
import socket
from dataclasses import replace

import pytest
from aiosmtpd.controller import Controller
from page_support import EDITION, MARKUP, files_of, fold, story, written

from beamsum.schemas import Document
from beamsum.transforms import WriteDigest
from beamsum.transforms.pages import Edition, Envelope, address_on

# By the tables of caniemail.com. Where a program lacks one of the last three styles, only the looks suffer.
SUPPORTED_TAGS = {"table", "tbody", "tr", "td", "h1", "h2", "h3", "p", "span", "a", "b"}
SUPPORTED_STYLES = {
    *("margin", "padding", "max-width", "border-bottom", "color", "background-color", "font", "font-family"),
    *("font-size", "line-height", "text-decoration", "table-layout", "word-wrap"),
}


def files(stories, title="News", envelope=None):
    return files_of(stories, replace(EDITION, title=title), envelope=envelope)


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
    assert message["Subject"] == f"Ferry stops | {subject}, 2 March 2026, 06:00 UTC"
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
    first = story(1, MARKUP, Document("a", sentences=[text], url="https://news.example/1", source=MARKUP))
    message = parsed(files([first, story(2, "Lock drained")])["digest.eml"])
    assert message["Subject"].startswith(f"{MARKUP} | News")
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
        envelope = Envelope("d@desk.example", (to,))
        return parsed(files_of(stories, edition, envelope=envelope)["digest.eml"])["Message-ID"]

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


def long_night(
    text, url, title="Engineers drain lock {} on the Wend canal after a gate gives way", sections=4
):
    names = [f"Section {number}" for number in range(sections)]

    def one(rank):
        document = Document("a", sentences=text, url=f"{url}/{rank}", source="Harbour Post")
        return story(rank, title.format(rank), document, sections=[names[rank % sections]] * (rank > 1))

    return [one(rank) for rank in range(1, 121)], names


def words_in(message):
    plain, html = (message.get_body([kind]).get_content() for kind in ("plain", "html"))
    return max(len(plain.split()), len(re.sub("<[^>]*>", " ", html).split()))


@pytest.fixture(scope="module")
def morning():
    text = [
        f"Gate {n} of the lock gave way in the night, and the water ran out into the meadow."
        for n in range(5)
    ]
    stories, names = long_night(text, "https://news.example")
    edition = replace(EDITION, address=address_on("https://desk.example/news", "2026-03-02"))
    return files_of(stories, edition, sections=names)["digest.eml"]


def test_a_long_night_has_its_top_stories_first_and_says_how_many_more_there_are(morning, show):
    message = parsed(morning)
    assert message["Subject"].startswith("Engineers drain lock 1 on the Wend canal after a gate gives way | ")
    assert 700 < words_in(message) <= 1200
    select = show(message.get_body(["html"]).get_content().encode())
    assert select("h2")[:5] == ["Top stories", *(f"Section {number}" for number in range(4))]
    links = select("a", "[e.textContent, e.href]")
    ranks = [int(text.split()[3]) for text, _ in links if text.startswith("Engineers")]
    assert ranks[:5] == [1, 2, 3, 4, 5] and len(set(ranks)) == len(ranks)
    assert [link for text, link in links if text.startswith("Engineers")] == [
        f"https://news.example/{rank}" for rank in ranks
    ]
    page = "https://desk.example/news/2026-03-02/digest.html"
    assert [f"And {30 - sum(rank % 4 == 0 for rank in ranks)} more.", f"{page}#section-1"] in links
    assert links[-1] == ["Read the whole edition", page]
    for kind in ("plain", "html"):
        assert f"And {120 - len(ranks)} more stories." in message.get_body([kind]).get_content()


@pytest.mark.parametrize(
    ("text", "url", "title", "sections"),
    [
        (["Паром остановлен " * 4000], "https://news.example", "Паром {}", 4),
        (["渡轮停航" * 200 + "。"] * 3, "https://news.example/" + "a=" * 950, "𠀀" * 900 + "{}", 4),
        (["The ferry stopped."], "https://news.example", "Ferry {} stops again at the quay", 120),
    ],
    ids=["long sentences", "long addresses", "many sections"],
)
def test_the_mail_is_never_clipped(text, url, title, sections):
    stories, names = long_night(text, url, title, sections)
    edition = replace(EDITION, title="𠀀" * 9000, missing=[("𠀀" * 900, "𠀀" * 900)] * 20)
    data = files_of(stories, edition, top=3, sections=names)["digest.eml"]
    assert len(data) < 90_000 and words_in(parsed(data)) <= 1200
    assert f"{url}/1" in parsed(data).get_body(["plain"]).get_content()


def test_the_markup_is_what_mail_programs_support_and_each_block_starts_on_its_own_side(show):
    arabic = Document("a", "توقفت العبارة بعد حريق في غرفة المحرك.", language="ar", url="https://a.example")
    stories = fold(written(story(1, "Lock drained"), "Dry", "It is dry."), story(3, "Bargees are angry"))
    stories.insert(1, story(2, "توقفت العبارة", arabic, kind="live"))
    edition = replace(EDITION, missing=[("feed.xml", "it is empty")])
    page = parsed(files_of(stories, edition)["digest.eml"]).get_body(["html"]).get_content()
    select = show(page.encode(), "desktop")
    assert set(select("body *", "e.localName")) <= SUPPORTED_TAGS
    assert set(re.findall(r"[\";]([a-z-]+):(?!//)", page)) <= SUPPORTED_STYLES
    select("[dir]", "e.removeAttribute('dir')")  # as some do
    sides = select("h1, h3, p", "[e.lang, getComputedStyle(e).textAlign.replace('-webkit-', '')]")
    assert set(map(tuple, sides)) == {("en", "left"), ("ar", "right")}
    assert select("table", "Math.round(e.offsetLeft / 20)") == [16]


def test_a_mail_server_takes_the_message_as_it_is(morning):
    class Inbox:
        async def handle_DATA(self, server, session, envelope):
            self.content = envelope.content
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    limits = {"data_size_limit": 90_000, "enable_SMTPUTF8": False, "server_hostname": "localhost"}
    server = Controller(inbox := Inbox(), hostname="127.0.0.1", port=port, **limits)
    server.start()
    try:
        with smtplib.SMTP("127.0.0.1", port, local_hostname="localhost") as client:
            client.sendmail("desk@example.org", ["editors@example.org"], morning)
    finally:
        server.stop()
    assert inbox.content == morning


@pytest.mark.parametrize(
    "site", ["https://a.example/n", "https://a.example/n/", "https://a.example/n/index.html"]
)
def test_the_sites_address_may_be_given_as_a_browser_shows_it(site):
    assert address_on(site, "2026-03-02") == "https://a.example/n/2026-03-02/digest.html"
    assert address_on(site, "../weeks/10") == "https://a.example/weeks/10/digest.html"


@pytest.mark.parametrize("site", ["a.example", "javascript:a", "https://ann:secret@a.example"])
def test_a_wrong_site_is_refused_before_the_run(site, tmp_path):
    with pytest.raises(ValueError, match="site_url must start with"):
        WriteDigest(tmp_path, site_url=site)

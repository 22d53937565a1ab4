"""Three nights of a news desk, from a list of feeds to the inbox, on an invented site."""

import email
import email.policy
import smtplib
import socket
from dataclasses import replace

import pytest
from aiosmtpd.controller import Controller
from digest_support import Night
from site_support import Entry, opml

CONFIG = """
page-title = "Morning briefing"
mail-from = "Desk <desk@example.org>"
mail-to = ["editors@example.org"]

[fetch]
feeds = "desk.opml"
output = "feeds"
full-text = true
timeout = 2

[digest]
input = "feeds"
previous = "digests"
index = true

[roundup]
digests = "digests"

[[sections]]
name = "Ferries"
include = ["ferry"]

[[sections]]
name = "Inland"
fields = { folder = "Valley" }
"""
STOPS = "The Skerry ferry Marigold stopped on Monday when its engine failed in Wendle Sound."
TOWED = "A harbour tug towed the ferry Marigold and its 86 passengers back to Port Averly."
BARGE = "A barge will supply Skerry until the engine of the ferry Marigold is mended, Port Averly said."
LIBRARY = "Millbrook library will reopen on {} May, a year after a storm tore the slates from its roof."
FERRY = Entry("1", "Skerry ferry Marigold stops", "The ferry stopped…", "2026-03-02T08:00Z", "/ferry")
BOOKS = Entry("1", "Millbrook library to reopen", LIBRARY.format(12), "2026-03-02T09:00Z")


class Inbox:
    def __init__(self):
        self.envelopes = []

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        return "250 OK"


@pytest.fixture
def send():
    """Sends a file's message to an SMTP server on loopback, and gives what the server took."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(inbox := Inbox(), hostname="127.0.0.1", port=port, server_hostname="localhost")
    server.start()

    def send_file(path):
        with smtplib.SMTP("127.0.0.1", port, local_hostname="localhost") as client:
            client.sendmail("desk@example.org", ["editors@example.org"], path.read_bytes())
        return email.message_from_bytes(inbox.envelopes.pop().content, policy=email.policy.strict)

    yield send_file
    server.stop()


@pytest.mark.slow
def test_three_nights_from_feeds_to_the_inbox(beamsum, site, send, tmp_path):
    def run(command, *flags):
        result = beamsum(command, "--config", tmp_path / "desk.toml", *flags)
        assert result.status == 0, result.stderr

    def night(day, harbour, valley):
        site.feed("/harbour", "Harbour Post", harbour)
        site.feed("/valley", "Valley Voice", valley)
        run("fetch")
        run("digest", "--until", day, "--output", tmp_path / "digests" / day)
        return Night(tmp_path / "digests" / day)

    folders = {
        "Coast": [f"{site.address}/harbour", site.dead("/dead")],
        "Valley": [f"{site.address}/valley", site.slow("/slow")],
    }
    (tmp_path / "desk.opml").write_text(opml(folders))
    (tmp_path / "desk.toml").write_text(CONFIG)
    site.article("/ferry", FERRY.title, f"{STOPS}\n\n{TOWED}")
    barge = Entry("2", "Barge to stand in for Skerry ferry Marigold", BARGE, "2026-03-04T08:00Z")
    corrected = replace(BOOKS, text=LIBRARY.format(21), updated="2026-03-03T10:00Z")

    first = night("2026-03-03", [FERRY], [BOOKS])
    second = night("2026-03-04", [FERRY], [corrected])
    third = night("2026-03-05", [barge, FERRY], [corrected])
    run("roundup", "--output", tmp_path / "week")

    def told(edition):
        return {row["summary"]: (row["status"], row["sections"]) for row in edition.rows}

    assert told(first) == {f"{STOPS} {TOWED}": ("new", ["Ferries"]), LIBRARY.format(12): ("new", ["Inland"])}
    assert told(second) == {LIBRARY.format(21): ("continuing", ["Inland"])}
    assert told(third) == {BARGE: ("continuing", ["Ferries"])}
    assert [entry["lead"] for entry in third.rows[0]["timeline"]] == [STOPS]
    assert set(told(Night(tmp_path / "week"))) == {f"{STOPS} {TOWED} {BARGE}", LIBRARY.format(21)}
    assert [request.status for request in site.asked("/harbour")] == [200, 304, 200]
    assert len(site.asked("/ferry")) == 1
    assert "2026-03-05/digest.html" in (tmp_path / "digests/latest.html").read_text()

    for folder, subject in (
        (third.folder, "Morning briefing, 5 March 2026"),
        (tmp_path / "week", "Morning briefing, 3 March 2026 to 5 March 2026"),
    ):
        message = send(folder / "digest.eml")
        assert message["Subject"].endswith(f" | {subject}") and message["To"] == "editors@example.org"
        assert all(BARGE in message.get_body([kind]).get_content() for kind in ("plain", "html"))
    note = send(third.folder / "digest.eml").get_body(["plain"]).get_content()
    assert "Some input is missing" in note and "HTTP 500" in note and "no whole answer" in note

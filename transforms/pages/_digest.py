"""An edition's files: the front page in each of its forms, the later pages, and the index of all nights."""

import re
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from email.charset import QP, Charset
from email.header import Header
from email.mime.multipart import MIMEMultipart
from email.mime.nonmultipart import MIMENonMultipart
from email.policy import compat32
from email.utils import format_datetime, formataddr, getaddresses
from urllib.parse import quote
from xml.dom import minidom

from beamsum.core.inputs import content_id, hosts_only
from beamsum.core.news import Excerpt, shortened
from beamsum.schemas import Story
from beamsum.transforms.pages._card import card_of, headline_of
from beamsum.transforms.pages._edition import STORIES_PER_PAGE, Edition, Front, page_name, rank_of
from beamsum.transforms.pages._render import cut_short, plain, render

_BOUNDARY = "=_beamsum"  # quoted-printable text never has it, and a random one would make a rerun differ
_NO_DOMAIN = "beamsum.invalid"  # for the id of a message that names no sender
_ADDRESS = re.compile(r"[!-?A-~]+@[A-Za-z0-9.-]+")

FRONT_PAGE, FEED = "digest.html", "digest.atom"

_NO_DATE = "1970-01-01T00:00:00Z"  # Atom demands a date, and the clock would make a rerun differ
_AT_A_GLANCE = 8  # headlines
_IN_MAIL = 20  # headlines of each list; Gmail cuts a message off at about 100 kB
_CHAT_BYTES = 2000  # fits one message of the common chat services

INDEX_FILES = INDEX, _LATEST_PAGE, _LATEST_FEED = "index.html", "latest.html", "latest.atom"
# In each of those files, which tells it from a file of the user's own.
INDEX_MARK = "beamsum replaces this file with each night"


@dataclass(frozen=True)
class Envelope:
    """Who a message is from and to. What is left out here is for the sending program to fill in."""

    sender: str | None = None
    recipients: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.headers()  # refuses a wrong address before the pipeline starts

    def headers(self) -> dict[str, str]:
        lists = {"From": () if self.sender is None else (self.sender,), "To": self.recipients}
        return {name: ", ".join(map(_mailboxes, given)) for name, given in lists.items() if given}


def _mail_of(edition: Edition, envelope: Envelope, text: bytes, html: bytes) -> bytes:
    """A message in 7-bit lines, with a text part and an HTML part."""
    message = MIMEMultipart("alternative", boundary=_BOUNDARY)
    for name, value in envelope.headers().items():
        message[name] = value
    message["Subject"] = _subject(", ".join(filter(None, (cut_short(plain(edition.title)), edition.dates))))
    time = edition.night or edition.input_changed
    message["Date"] = format_datetime(datetime.fromisoformat(time) if time else datetime.now(UTC))
    message["Message-ID"] = _message_id(edition, envelope, text, html)
    message["Auto-Submitted"] = "auto-generated"  # so that absent readers do not answer it
    charset = Charset("utf-8")
    charset.body_encoding = QP
    for subtype, content in (("plain", text), ("html", html)):
        part = MIMENonMultipart("text", subtype)
        part.set_payload(content.decode(), charset)
        message.attach(part)
    return message.as_bytes(policy=compat32.clone(linesep="\r\n"))


def _message_id(edition: Edition, envelope: Envelope, text: bytes, html: bytes) -> str:
    """Inboxes drop a message whose id they know. So a rerun keeps its id, unless it has other news."""
    place = edition.night, edition.number, edition.is_roundup, envelope.headers()
    domain = getaddresses([envelope.sender])[0][1].rpartition("@")[2] if envelope.sender else _NO_DOMAIN
    return f"<{content_id(repr(place), text.decode(), html.decode())}@{domain}>"


def _subject(text: str) -> str:
    """Encodes a subject also where it only looks encoded, which `EmailMessage` would decode instead."""
    charset = "us-ascii" if text.isascii() and "=?" not in text else "utf-8"
    return Header(text, charset, header_name="Subject").encode()


def _mailboxes(given: str) -> str:
    found = getaddresses([given]) if isinstance(given, str) and given.isprintable() else []
    if not found or not all(_ADDRESS.fullmatch(address) for _, address in found):
        raise ValueError(
            f"{given!r} is not a mail address, such as desk@example.org or Desk <desk@example.org>"
        )
    return ", ".join(map(formataddr, found))


def front_files(
    front: Front,
    edition: Edition,
    pages: Sequence[int] = (),
    unshown: Mapping[str, list[Excerpt]] | None = None,
    envelope: Envelope | None = None,
) -> list[tuple[str, bytes]]:
    """Each file's name and content.

    `pages` numbers the further pages. `unshown` has, by story, sentences that no front page has shown yet.
    """
    values = {
        "front": front,
        "edition": edition,
        "glance": front.shown[:_AT_A_GLANCE],
        "cards": {story.group: card_of(story, edition.is_roundup) for story in front.shown},
        "earlier": {story.group: _not_told_again(story, unshown or {}) for story in front.shown},
        "in_mail": _IN_MAIL,
        "pages": _page_links(pages),
        "updated": edition.night or _NO_DATE,
        "urn": _urn,
        "headline_of": headline_of,
        "is_written": any(story.written for story in front.shown),
    }
    mail = _mail_of(
        edition, envelope or Envelope(), render("mail.txt", **values), render("mail.html", **values)
    )
    return [
        *((name, render(name, **values)) for name in (FRONT_PAGE, "digest.md", FEED)),
        ("digest.eml", mail),
        ("digest.txt", _for_chat(values, front.shown[:_AT_A_GLANCE])),
    ]


def stories_page(
    number: int, stories: Iterable[Story], edition: Edition, neighbours: Sequence[int]
) -> tuple[str, bytes]:
    """The name and content of one of the pages that follow the front page."""
    cards = [(story, card_of(story, edition.is_roundup)) for story in sorted(stories, key=rank_of)]
    links = _page_links(neighbours)
    is_written = any(story.written for story, _ in cards)
    page = render("stories.html", cards=cards, edition=edition, pages=links, is_written=is_written)
    return page_name(number), page


def _not_told_again(story: Story, unshown: Mapping[str, list[Excerpt]]) -> list[Excerpt]:
    tonight = {shortened(sentence.text) for sentence in story.sentences}
    return [each for each in unshown.get(story.group, ()) if shortened(each.text) not in tonight]


def _page_links(pages: Iterable[int]) -> list[tuple[str, str]]:
    """Each page's name, and the ranks that it has."""
    return [
        (page_name(page), f"{(page - 1) * STORIES_PER_PAGE + 1:,}–{page * STORIES_PER_PAGE:,}")
        for page in sorted(pages)
    ]


def _for_chat(values: dict[str, object], stories: list[Story]) -> bytes:
    """As many of the stories as fit in one message."""
    texts = (render("digest.txt", **values, stories=stories[:count]) for count in range(len(stories), -1, -1))
    return next((text for text in texts if len(text) <= _CHAT_BYTES), b"")


def _urn(*parts: object) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, ":".join(map(str, ("beamsum", *parts)))).urn


@dataclass
class IndexedNight:
    """`headlines` has the `headline`, `language` and `group` of its first stories, if it recorded them."""

    folder: str
    time: str | None
    stories: int
    headlines: list[dict[str, str]]

    @property
    def link(self) -> str:
        return f"{quote(self.folder, safe='', errors='surrogateescape')}/{FRONT_PAGE}"


def index_files(title: str, nights: list[IndexedNight], feeds: list[bytes]) -> list[tuple[str, bytes]]:
    """Each file's name and content. The nights and the Atom `feeds` of the last few come latest first."""
    values = {"title": title, "nights": nights, "mark": INDEX_MARK}
    return [
        (INDEX, render(INDEX, **values)),
        (_LATEST_PAGE, render(_LATEST_PAGE, **values)),
        (_LATEST_FEED, _one_feed(feeds)),
    ]


def _one_feed(feeds: list[bytes]) -> bytes:
    """The latest feed with the entries of the others too, so that a reader who was away misses no night."""
    latest, *older = map(minidom.parseString, feeds)
    (root,) = latest.getElementsByTagName("feed")
    latest.insertBefore(latest.createComment(INDEX_MARK), root)
    for feed in older:
        for entry in feed.getElementsByTagName("entry"):
            root.appendChild(entry)
    for entry in root.getElementsByTagName("entry"):
        if not entry.getElementsByTagName("category"):
            _name_feeds_by_host(entry)
    return latest.toxml("utf-8")


def _name_feeds_by_host(note: minidom.Element) -> None:
    """An older night's note on missing input has the whole address of each feed that failed."""
    for content in note.getElementsByTagName("content"):
        for text in content.childNodes:
            if isinstance(text, minidom.Text):
                text.data = hosts_only(text.data)

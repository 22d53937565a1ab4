"""An edition as a message: its top stories first, and as much more as takes a few minutes to read."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from email.charset import QP, Charset
from email.header import Header
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.policy import compat32
from email.utils import format_datetime, formataddr, getaddresses
from itertools import accumulate
from typing import Any

from beamsum.core.inputs import content_id
from beamsum.core.news import Excerpt
from beamsum.schemas import Story
from beamsum.transforms.pages._card import Card, headline_of
from beamsum.transforms.pages._edition import Edition, Front, rank_of
from beamsum.transforms.pages._render import cut_short, plain, render, words_in

_BOUNDARY = "=_beamsum"  # quoted-printable text never has it, and a random one would make a rerun differ
_NO_DOMAIN = "beamsum.invalid"  # for the id of a message that names no sender
_ADDRESS = re.compile(r"[!-?A-~]+@[A-Za-z0-9.-]+")
_TAG = re.compile(rb"<[^>]*>")

_MOST_WORDS = 1100  # in each part: about five minutes
_MOST_BYTES = 88_000  # Gmail clips a message at 102 kB, and each server on the way adds headers
_TOP = 5  # stories that come before the sections, and headlines that each section gets before any gets more
_MOST_LISTED = 20  # in any list
_MOST_ANGLES = 3
_LONGEST_STORY = 1200  # characters, after which no further sentence starts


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


def _mailboxes(given: str) -> str:
    found = getaddresses([given]) if isinstance(given, str) and given.isprintable() else []
    if not found or not all(_ADDRESS.fullmatch(address) for _, address in found):
        raise ValueError(
            f"{given!r} is not a mail address, such as desk@example.org or Desk <desk@example.org>"
        )
    return ", ".join(map(formataddr, found))


@dataclass
class _List:
    """The top stories, a section, or the other stories. `more` counts a section's that are left out."""

    name: str
    stories: list[Story]
    more: int = 0
    anchor: str = ""


# Something that a message may have: a headline with its list's number, the text of a story, or a notice.
_Item = tuple[int | str, Any]


def mail_of(
    front: Front,
    edition: Edition,
    cards: dict[str, Card],
    earlier: dict[str, list[Excerpt]],
    envelope: Envelope,
) -> bytes:
    """The longest message that keeps to the limits. `cards` and `earlier` are of the front page's stories."""
    lists = _lists(front, edition)
    items = _by_priority(lists, front, edition)
    headlines = {story.group: headline_of(story) for each in lists for story in each.stories}

    def parts_with(count: int) -> tuple[bytes, bytes]:
        def taken(place: int | str) -> list[Any]:
            return [value for own, value in items[:count] if own == place]

        listed = [story for number in range(len(lists)) for story in taken(number)]
        in_full = {story.group: story for story in taken("text")}
        angles = {angle.story for story in in_full.values() for angle in story.angles[:_MOST_ANGLES]}
        in_section = Counter(name for story in listed for name in story.sections)
        values = {
            "front": front,
            "edition": edition,
            "lists": [
                replace(each, stories=own, more=max(each.more - in_section[each.name], 0))
                for number, each in enumerate(lists)
                if (own := taken(number))
            ],
            "more": max(front.stories - len(angles | {story.group for story in listed}), 0),
            "headlines": headlines,
            "cards": {id: _shortened(cards[id]) for id in in_full},
            "earlier": earlier,
            "most_angles": _MOST_ANGLES,
            "missing": taken("missing"),
            "more_missing": len(edition.missing) + edition.more_missing - len(taken("missing")),
            "held_back": taken("held back"),
            "is_written": any(story.written for story in listed),
        }
        return render("mail.txt", edition.language, **values), render("mail.html", edition.language, **values)

    def is_too_long(count: int) -> bool:
        text, html = parts_with(count)
        words = max(len(part.decode().split()) for part in (text, _TAG.sub(b" ", html)))
        return words > _MOST_WORDS or len(_message(front, edition, envelope, text, html)) > _MOST_BYTES

    count = bisect_left(range(1, len(items) + 1), True, key=is_too_long)
    return _message(front, edition, envelope, *parts_with(count))


def _lists(front: Front, edition: Edition) -> list[_List]:
    """Each story is in its first list, but a folded one only if the front page has it in full."""
    words, top = words_in(edition.language), front.top[:_TOP]
    lists = [_List(words("top_stories"), top)]
    taken = {story.group for story in top}

    def first_of(stories: list[Story], most: int) -> list[Story]:
        wanted = [story for story in stories if story.parent is None or story.group in front.shown_ids]
        own = [story for story in sorted(wanted, key=rank_of) if story.group not in taken][:most]
        taken.update(story.group for story in own)
        return own

    for number, part in enumerate(front.sections, 1):
        own = first_of(part.in_full + part.by_headline, _TOP)
        lists.append(_List(part.name or "", own, part.total, f"#section-{number}"))
    return [*lists, _List(words("more_stories"), first_of(front.top + front.others, _MOST_LISTED))]


def _by_priority(lists: list[_List], front: Front, edition: Edition) -> list[_Item]:
    """The top stories' texts take turns with the lists' headlines, so that neither crowds the other out."""
    top, *others = lists

    def headlines(place: int) -> list[_Item]:
        return [(n, each.stories[place]) for n, each in enumerate(others, 1) if place < len(each.stories)]

    items: list[_Item] = [(0, story) for story in top.stories]
    items += [("missing", each) for each in edition.missing[:_TOP]]
    for place in range(_TOP):
        items += [("text", story) for story in top.stories[place : place + 1]] + headlines(place)
    items += [("held back", each) for each in edition.held_back[:_MOST_LISTED]]
    items += [item for place in range(_TOP, _MOST_LISTED) for item in headlines(place)]
    listed = {story.group for each in others for story in each.stories}
    return items + [("text", story) for story in front.shown if story.group in listed]


def _shortened(card: Card) -> Card:
    starts = accumulate((len(line.text) for line in card.lines), initial=0)
    lines = [line for line, start in zip(card.lines, starts, strict=False) if start < _LONGEST_STORY]
    return replace(card, lines=[replace(one, text=cut_short(one.text, 2 * _LONGEST_STORY)) for one in lines])


def _message(front: Front, edition: Edition, envelope: Envelope, text: bytes, html: bytes) -> bytes:
    """A message in 7-bit lines, with a text part and an HTML part."""
    message = MIMEMultipart("alternative", boundary=_BOUNDARY)
    for name, value in envelope.headers().items():
        message[name] = value
    message["Subject"] = _subject(front, edition)
    time = edition.night or edition.input_changed
    message["Date"] = format_datetime(datetime.fromisoformat(time) if time else datetime.now(UTC))
    message["Message-ID"] = _message_id(edition, envelope, text, html)
    message["Auto-Submitted"] = "auto-generated"  # so that absent readers do not answer it
    charset = Charset("utf-8")
    charset.body_encoding = QP
    for subtype, content in (("plain", text), ("html", html)):
        message.attach(MIMEText(content.decode(), subtype, charset))  # type: ignore[arg-type]
    return message.as_bytes(policy=compat32.clone(linesep="\r\n"))


def _message_id(edition: Edition, envelope: Envelope, text: bytes, html: bytes) -> str:
    """Inboxes drop a message whose id they know. So a rerun keeps its id, unless it has other news."""
    place = edition.night, edition.number, edition.is_roundup, envelope.headers()
    domain = getaddresses([envelope.sender])[0][1].rpartition("@")[2] if envelope.sender else _NO_DOMAIN
    return f"<{content_id(repr(place), text.decode(), html.decode())}@{domain}>"


def _subject(front: Front, edition: Edition) -> str:
    """The top headline comes first, since a phone shows only the start."""
    text = ", ".join(filter(None, (edition.heading, edition.dates)))
    for headline in map(headline_of, front.top[:1]):
        notes = ", ".join(map(words_in(edition.language), headline.notes))
        text = f"{headline.text} ({notes}) | {text}" if notes else f"{headline.text} | {text}"
    text = plain(text)
    # Encoded also where it only looks encoded, which `EmailMessage` would decode instead.
    charset = "us-ascii" if text.isascii() and "=?" not in text else "utf-8"
    return Header(text, charset, header_name="Subject").encode()

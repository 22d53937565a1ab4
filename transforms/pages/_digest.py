"""An edition's files: the front page in each of its forms, the later pages, and the mail."""

import re
import uuid
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.charset import QP, Charset
from email.header import Header
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.policy import compat32
from email.utils import format_datetime, formataddr, getaddresses
from itertools import accumulate
from typing import Any
from urllib.parse import quote

from beamsum.core.inputs import content_id
from beamsum.core.news import Excerpt, shortened
from beamsum.schemas import Story
from beamsum.transforms.pages._card import Card, card_of, headline_of
from beamsum.transforms.pages._edition import (
    FEED,
    FRONT_PAGE,
    STORIES_PER_PAGE,
    Edition,
    Front,
    page_name,
    rank_of,
)
from beamsum.transforms.pages._render import cut_short, plain, render, words_in
from beamsum.transforms.pages._search import SEARCH_PAGE, as_script, search_file, search_page, searchable

_NO_DATE = "1970-01-01T00:00:00Z"  # Atom demands a date, and the clock would make a rerun differ
_AT_A_GLANCE = 8  # headlines
_CHAT_BYTES = 2000  # fits one message of the common chat services

# Of the mail.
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


@dataclass
class Paging:
    """What each page of an edition must know of the others."""

    numbers: list[int] = field(default_factory=list)  # of the pages after the front page
    searched: list[int] = field(default_factory=list)  # and those whose ranks have any story
    shown: set[str] = field(default_factory=set)  # the stories that the front page has in full
    folded: dict[str, int] = field(default_factory=dict)  # the page of each folded story

    def links_to(self, ids: Iterable[str]) -> dict[str, str]:
        """The address of each of these stories that is folded."""
        return {id: f"{page_name(self.folded[id])}#{quote(id)}" for id in ids if id in self.folded}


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


def front_files(
    front: Front,
    edition: Edition,
    paging: Paging | None = None,
    unshown: Mapping[str, list[Excerpt]] | None = None,
    envelope: Envelope | None = None,
) -> list[tuple[str, bytes]]:
    """Each file's name and content. `unshown` has, by story, sentences that no front page has shown yet."""
    paging, language = paging or Paging(), edition.language
    cards = {story.group: card_of(story, edition.is_roundup) for story in front.shown}
    earlier = {story.group: _not_told_again(story, unshown or {}) for story in front.shown}
    glance = [story for story in front.shown if story.parent is None][:_AT_A_GLANCE]
    span = words_in("en").dates(edition.first_night, edition.night)  # an entry keeps its id in any language
    values = {
        "front": front,
        "edition": edition,
        "glance": glance,
        "cards": cards,
        "earlier": earlier,
        "pages": _page_links(paging.numbers),
        "folded": paging.links_to(paging.folded),
        "updated": edition.night or _NO_DATE,
        "issue": span if edition.is_roundup else edition.number,
        "is_written": any(story.written for story in front.shown),
        "urn": urn,
        "headline_of": headline_of,
    }
    names = [part.name for part in front.sections]
    night = {"folder": ".", "sections": names, "files": list(map(search_file, paging.searched))}
    return [
        *((name, render(name, language, **values)) for name in (FRONT_PAGE, "digest.md", FEED)),
        ("digest.eml", _mail_of(front, edition, cards, earlier, envelope or Envelope())),
        ("digest.txt", _for_chat(language, values, glance)),
        (SEARCH_PAGE, search_page(language, [night], title=edition.heading, sections=names, edition=edition)),
    ]


def later_files(
    number: int, stories: Iterable[Story], edition: Edition, paging: Paging, names: Mapping[str, list[str]]
) -> Iterator[tuple[str, bytes]]:
    """For the stories of one page's ranks: their file for the search, and the page of those not in front.

    `names` has, by story, the main names in its articles, which its summary may lack.
    """
    cards = [(story, card_of(story, edition.is_roundup)) for story in sorted(stories, key=rank_of)]
    records = [
        searchable(story, card, 0 if story.group in paging.shown else number, names.get(story.group, ()))
        for story, card in cards
    ]
    yield search_file(number), as_script(records)
    if cards := [(story, card) for story, card in cards if story.group not in paging.shown]:
        values = {
            "edition": edition,
            "cards": cards,
            "pages": _page_links({number - 1, number + 1}.intersection(paging.numbers)),
            "folded": paging.links_to(angle.story for story, _ in cards for angle in story.angles),
            "is_written": any(story.written for story, _ in cards),
        }
        yield page_name(number), render("stories.html", edition.language, **values)


def _not_told_again(story: Story, unshown: Mapping[str, list[Excerpt]]) -> list[Excerpt]:
    tonight = {shortened(sentence.text) for sentence in story.sentences}
    return [each for each in unshown.get(story.group, ()) if shortened(each.text) not in tonight]


def _page_links(pages: Iterable[int]) -> list[tuple[str, str]]:
    """Each page's name, and the ranks that it has."""
    return [
        (page_name(page), f"{(page - 1) * STORIES_PER_PAGE + 1}–{page * STORIES_PER_PAGE}")
        for page in sorted(pages)
    ]


def _for_chat(language: str, values: dict[str, Any], stories: list[Story]) -> bytes:
    """As many of the stories as fit in one message."""
    counts = range(len(stories), -1, -1)
    texts = (render("digest.txt", language, **values, stories=stories[:count]) for count in counts)
    return next((text for text in texts if len(text) <= _CHAT_BYTES), b"")


def urn(*parts: object) -> str:
    """The id of a feed or of an entry."""
    return uuid.uuid5(uuid.NAMESPACE_URL, ":".join(map(str, ("beamsum", *parts)))).urn


@dataclass
class _List:
    """The top stories, a section, or the other stories. `more` counts a section's that are left out."""

    name: str
    stories: list[Story]
    more: int = 0
    anchor: str = ""


# Something that a message may have: a headline with its list's number, the text of a story, or a notice.
_Item = tuple[int | str, Any]


def _mail_of(
    front: Front,
    edition: Edition,
    cards: dict[str, Card],
    earlier: dict[str, list[Excerpt]],
    envelope: Envelope,
) -> bytes:
    """The top stories, and more up to the limits. `cards` and `earlier` are the front page's."""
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

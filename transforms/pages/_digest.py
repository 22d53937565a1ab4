"""An edition's files: the front page in each of its forms, and the pages of the other stories."""

import uuid
from collections.abc import Iterable, Mapping, Sequence

from beamsum.core.news import Excerpt, shortened
from beamsum.schemas import Story
from beamsum.transforms.pages._card import card_of
from beamsum.transforms.pages._edition import STORIES_PER_PAGE, Edition, Front, page_name, rank_of
from beamsum.transforms.pages._mail import Envelope, mail_of
from beamsum.transforms.pages._render import render

FRONT_PAGE, FEED = "digest.html", "digest.atom"

_NO_DATE = "1970-01-01T00:00:00Z"  # Atom demands a date, and the clock would make a rerun differ
_AT_A_GLANCE = 8  # headlines
_IN_MAIL = 20  # headlines of each list; Gmail cuts a message off at about 100 kB
_CHAT_BYTES = 2000  # fits one message of the common chat services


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
    }
    mail = mail_of(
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
    return page_name(number), render("stories.html", cards=cards, edition=edition, pages=links)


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

"""An edition's files: the front page in each of its forms, and the later pages."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from beamsum.core.news import Excerpt, shortened
from beamsum.schemas import Story
from beamsum.transforms.pages._card import card_of, headline_of
from beamsum.transforms.pages._edition import (
    FEED,
    FRONT_PAGE,
    STORIES_PER_PAGE,
    Edition,
    Front,
    page_name,
    rank_of,
)
from beamsum.transforms.pages._mail import Envelope, mail_of
from beamsum.transforms.pages._render import render, words_in
from beamsum.transforms.pages._search import SEARCH_PAGE, as_script, search_file, search_page, searchable

_NO_DATE = "1970-01-01T00:00:00Z"  # Atom demands a date, and the clock would make a rerun differ
_AT_A_GLANCE = 8  # headlines
_CHAT_BYTES = 2000  # fits one message of the common chat services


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
        ("digest.eml", mail_of(front, edition, cards, earlier, envelope or Envelope())),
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

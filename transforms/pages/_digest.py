"""The night's top stories in three forms."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field

from beamsum.core.stories import Excerpt, shortened
from beamsum.schemas import Story
from beamsum.transforms.pages._card import card_of
from beamsum.transforms.pages._render import render

_NO_DATE = "1970-01-01T00:00:00Z"  # Atom demands a date, and the clock would make a rerun differ


@dataclass
class Edition:
    """`stories` and `articles` count the whole night, and `number` the nights so far."""

    title: str
    night: str | None
    number: int
    stories: int
    articles: int
    missing: list[tuple[str, str]] = field(default_factory=list)  # input that was not read, and why
    more_missing: int = 0  # that is not listed


def digest_files(
    top: list[Story], edition: Edition, unshown: Mapping[str, list[Excerpt]] | None = None
) -> list[tuple[str, bytes]]:
    """Each file's name and content. `unshown` has, by story, sentences that no page has shown yet."""
    stories = []
    for story in sorted(top, key=lambda story: story.rank):
        tonight = {shortened(sentence.text) for sentence in story.sentences}
        earlier = [
            each for each in (unshown or {}).get(story.group, ()) if shortened(each.text) not in tonight
        ]
        stories.append((story, card_of(story), earlier))
    values = {"stories": stories, "edition": edition, "updated": edition.night or _NO_DATE, "urn": _urn}
    return [(name, render(name, **values)) for name in ("digest.html", "digest.md", "digest.atom")]


def _urn(*parts: object) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, ":".join(map(str, ("beamsum", *parts)))).urn

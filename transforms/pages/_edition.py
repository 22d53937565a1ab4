"""What an edition is, and which of its stories stand where."""

from dataclasses import dataclass, field
from urllib.parse import quote

from beamsum.core.news import Seen
from beamsum.schemas import Story, TimelineEntry
from beamsum.transforms.pages._render import date_in_words

STORIES_PER_PAGE = 100  # by rank, on the pages that follow the front page
LISTED = 100  # stories of a section, or of the rest, that the front page names by headline


@dataclass
class EarlierNight:
    """A night whose page can be reached from this edition's."""

    number: int
    time: str | None
    link: str


@dataclass
class Edition:
    """One night, or for a roundup the nights from `first_night` to `night`. `number` counts nights."""

    title: str
    night: str | None
    number: int
    missing: list[tuple[str, str]] = field(default_factory=list)  # input that was not read, and why
    more_missing: int = 0  # that is not listed
    earlier: list[EarlierNight] = field(default_factory=list)  # latest first
    index: str | None = None  # the link to the index of nights
    held_back: list[Seen] = field(default_factory=list)  # articles that a model may have taken for repeats
    is_roundup: bool = False
    first_night: str | None = None
    input_changed: str | None = None  # dates the mail of a night with no time, alike on a rerun

    @property
    def dates(self) -> str:
        """Such as "11 March 2025", or empty for a night with no time."""
        if self.first_night and self.night and self.first_night[:10] != self.night[:10]:
            return f"{date_in_words(self.first_night[:10])} to {date_in_words(self.night[:10])}"
        return date_in_words(self.night) if self.night else ""

    def link_to(self, entry: TimelineEntry) -> str | None:
        """The story on the page of that night, if it is still there."""
        links = (each.link for each in self.earlier if (each.number, each.time) == (entry.night, entry.date))
        return next((f"{link}#{quote(entry.story)}" for link in links), None)


@dataclass
class Best:
    """The first stories by rank of a section or of a whole edition, and the size of it all."""

    stories: list[Story] = field(default_factory=list)
    total: int = 0
    articles: int = 0


@dataclass
class Part:
    """A stretch of the front page. That of the stories in no section has no name."""

    name: str | None
    in_full: list[Story]
    by_headline: list[Story]
    total: int
    unlisted: int = 0


@dataclass
class Front:
    """The front page. `stories` and `articles` count the whole edition."""

    parts: list[Part]
    others: list[Story]  # the first of the main stories that no part has in full
    stories: int
    articles: int

    def __post_init__(self) -> None:
        self.shown = sorted((story for part in self.parts for story in part.in_full), key=rank_of)
        self.shown_ids = {story.group for story in self.shown}

    def link_to(self, story: Story) -> str:
        """Where a story stands in full."""
        page = "" if story.group in self.shown_ids else page_name(page_of(story))
        return f"{page}#{quote(story.group)}"


def lay_out(everything: Best, top: int, sections: list[tuple[str, int, Best]]) -> Front:
    """Gives each section its first stories, and then places the edition's `top` that are left.

    `sections` has each one's name, its own top and its stories. A story is in full only where it first comes,
    and a folded one only in a section that its main story is not in.
    """
    parts, shown = [], set[str]()
    for name, own_top, best in sections:
        ids = {story.group for story in best.stories}  # with every main story, since those rank first
        mains = [story for story in best.stories if story.parent not in ids]
        in_full = [story for story in mains[:own_top] if story.group not in shown]
        shown |= {story.group for story in in_full}
        here = {id for story in in_full for id in (story.group, *(angle.story for angle in story.angles))}
        listed = [story for story in best.stories if story.group not in here][:LISTED]
        parts.append(Part(name, in_full, listed, best.total, best.total - len(here & ids) - len(listed)))
    mains = [story for story in everything.stories if story.parent is None]
    rest = [story for story in mains[:top] if story.group not in shown]
    others = [story for story in mains[top:] if story.group not in shown][:LISTED]
    if rest:
        parts.append(Part(None, rest, [], len(rest)))
    return Front(parts, others, everything.total, everything.articles)


def rank_of(story: Story) -> tuple[int, str]:
    """The order of stories, which a user's own step may have given equal ranks."""
    return story.rank, story.group


def page_of(story: Story) -> int:
    """The number of the page that has a story, if the front page does not."""
    return max(story.rank - 1, 0) // STORIES_PER_PAGE + 1


def page_name(number: int) -> str:
    return f"stories-{number}.html"

"""What an edition is, and which of its stories stand where."""

from dataclasses import dataclass, field
from urllib.parse import quote, urljoin, urlsplit

from beamsum.core.news import Seen
from beamsum.schemas import Story, TimelineEntry
from beamsum.transforms.pages._render import cut_short, web_address, words_in

FRONT_PAGE, FEED = "digest.html", "digest.atom"
STORIES_PER_PAGE = 100  # by rank, on the pages that follow the front page
LISTED = 100  # stories of a section, or of the rest, that the front page names by headline


@dataclass
class EarlierNight:
    """A night that this edition can link to. `folder` is the relative address of its `path`."""

    number: int
    time: str | None
    path: str
    folder: str
    pages: dict[str, int] = field(default_factory=dict)  # of those of its stories that are linked to


@dataclass
class Edition:
    """One night, or for a roundup the nights from `first_night` to `night`. `number` counts nights."""

    title: str
    night: str | None
    number: int
    missing: list[tuple[str, str]] = field(default_factory=list)  # input that was not read, and why
    more_missing: int = 0  # that is not listed
    earlier: list[EarlierNight] = field(default_factory=list)  # latest first
    index: str | None = None  # the relative address of the folder that has the index of nights
    held_back: list[Seen] = field(default_factory=list)  # articles that a model may have taken for repeats
    is_roundup: bool = False
    first_night: str | None = None
    input_changed: str | None = None  # dates the mail of a night with no time, alike on a rerun
    language: str = "en"  # of the pages' own words
    earlier_language: str | None = None  # and of the last night's
    address: str | None = None  # of its front page on the web

    @property
    def heading(self) -> str:
        return cut_short(words_in(self.language).title(self.title))

    @property
    def dates(self) -> str:
        """Such as "11 March 2025", or empty for a night with no time."""
        return words_in(self.language).dates(self.first_night, self.night)

    def link_to(self, entry: TimelineEntry) -> str | None:
        """The story on the pages of that night, if it is still there."""
        for night in self.earlier:
            if (night.number, night.time) == (entry.night, entry.date):
                return f"{night.folder}/{page_name(night.pages.get(entry.story, 0))}#{quote(entry.story)}"
        return None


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
    top: list[Story]  # the edition's first main stories, in whichever part they stand
    others: list[Story]  # the next main stories that no part has in full
    stories: int
    articles: int

    def __post_init__(self) -> None:
        self.shown = sorted((story for part in self.parts for story in part.in_full), key=rank_of)
        self.shown_ids = {story.group for story in self.shown}
        self.sections = [part for part in self.parts if part.name]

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
    return Front(parts, mains[:top], others, everything.total, everything.articles)


def rank_of(story: Story) -> tuple[int, str]:
    """The order of stories, which a user's own step may have given equal ranks."""
    return story.rank, story.group


def page_of(story: Story) -> int:
    """The number of the page that has a story, if the front page does not."""
    return max(story.rank - 1, 0) // STORIES_PER_PAGE + 1


def page_name(number: int) -> str:
    """The front page has the number 0."""
    return f"stories-{number}.html" if number else FRONT_PAGE


def address_on(site_url: str | None, folder: str | None) -> str | None:
    """An edition's address, given that of the folder of nights and the way from there to its own."""
    if site_url is None:
        return None
    if not (isinstance(site_url, str) and (site := web_address(site_url))) or "@" in urlsplit(site).netloc:
        raise ValueError("site_url must start with http:// or https://, and have no user or password")
    if folder is None:
        raise ValueError("site_url needs the output to be on the same file system as the nights")
    path = urlsplit(site).path
    base = site if path.endswith(".html") else urlsplit(site)._replace(path=f"{path.rstrip('/')}/").geturl()
    return urljoin(base, f"./{folder}/{FRONT_PAGE}")
